"""Times as people say them: 1,826 days are five years."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..applicability.follow_up import ROUNDING
from ..arrays import Array, round_step
from ..cohort.units import factor
from ..cohort.variable import Variable

_USUAL_HORIZONS = {
    "hours": (1, 2, 6, 12, 24, 48, 72),
    "days": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1096, 1826, 3652),
    "weeks": (1, 2, 4, 8, 12, 26, 52, 104.5, 156.5, 261, 522),
    "months": (1, 2, 3, 6, 12, 24, 36, 60, 120),
    "years": (0.25, 0.5, 1, 2, 3, 5, 10),
}


def usual_horizon(limit: float, unit: str) -> float:
    """The longest of the times that clinicians speak of which is within the limit."""
    within = [time for time in _USUAL_HORIZONS.get(unit, ()) if time <= ROUNDING * limit]
    return float(min(within[-1], limit)) if within else round_step(limit)


@dataclass(frozen=True)
class Clock:
    """Times are in the column's unit. They are shown in the largest that suits the horizon."""

    column: Variable
    horizon: float

    @cached_property
    def unit(self) -> str:
        for unit in ("years", "months"):
            count = self.horizon * (factor(self.column.unit, unit) or 0)
            if round(count) > 1 and _are_the_same(count, round(count)):
                return unit
        return self.column.unit

    @property
    def title(self) -> str:
        """For an axis or a control."""
        return f"{self.unit.capitalize()} from the start" if self.unit else self.column.title

    def shown(self, time: float) -> float:
        return float(f"{self._count(time):.6g}")

    def _count(self, time: float) -> float:
        count = time * self._scale
        return round(count) if self._scale != 1 and _are_the_same(count, round(count)) else count

    def time(self, shown: float) -> float:
        return self.horizon if shown == self.shown(self.horizon) else shown / self._scale

    def spoken(self, time: float) -> str:
        count = self._count(time)
        number = f"{round(count, 2 if count >= 1 else 6):,g}"
        if not self.unit:
            return f"{self.column.title} {number}"
        return f"{number} {self.unit.removesuffix('s') if count == 1 else self.unit}"

    def by(self, time: float) -> str:
        return f"by {self.spoken(time)}"

    def roughly(self, time: float) -> str:
        """To two figures."""
        count = self.shown(time)
        return self.spoken((round(count) if count >= 10 else float(f"{count:.2g}")) / self._scale)

    def rounded_down(self, time: float) -> float:
        """To two figures, as it is shown."""
        if time <= 0:
            return 0.0
        count = ROUNDING * time * self._scale
        step = 10 ** (np.floor(np.log10(count)) - 1)
        return float(np.floor(count / step) * step / self._scale)

    def steps(self, limit: float, count: int) -> Array:
        """Round times as they are shown, up to the limit: from about `count` to twice as many."""
        last = ROUNDING * limit * self._scale
        step = round_step(last / count)
        if self.unit == "years" and 0.1 <= step < 0.5:
            step = 0.25
        elif self.unit and self.unit != "years" and last >= 6:
            step = max(step, 1)
        return (step * np.arange(1, last // step + 1)).round(10)

    @cached_property
    def duration_unit(self) -> str:
        """For time gained, which is a small part of the horizon."""
        return {"years": "months", "months": "days", "weeks": "days"}.get(self.unit, self.unit)

    def duration(self, times: Array) -> Array:
        """In the `duration_unit`, to about a hundredth of the horizon."""
        scale = factor(self.column.unit, self.duration_unit) or 1
        decimals = int(np.clip(2 - np.floor(np.log10(scale * self.horizon)), 0, 6))
        return (scale * times).round(decimals) + 0.0  # Adding zero turns -0 into 0.

    @property
    def _scale(self) -> float:
        return factor(self.column.unit, self.unit) or 1.0


def _are_the_same(first: float, second: float) -> bool:
    return first <= ROUNDING * second and second <= ROUNDING * first
