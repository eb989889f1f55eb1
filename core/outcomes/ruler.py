"""What a column of amounts shows before any model: its limits, its steps and a scale for it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri

from ..applicability.groups import FEWEST_IN_GROUP
from ..arrays import Array, round_step, thinned

_MOST_ROWS = 20_000
_WILD_GAP = 3.0
_FENCE_GAP = 0.7
"""These two are in multiples of the gap that is due between the last two values of a tail."""
_TAIL = 18
_LONGEST = 1e4


@dataclass(frozen=True, eq=False)
class Ruler:
    """An amount y is at u = (y - centre) / width; or, if `is_log`, log(y + shift) is."""

    is_log: bool = False
    shift: float = 0.0
    centre: float = 0.0
    width: float = 1.0
    low: float = 0.0
    high: float = 1.0
    """These two are its stated bounds, or else just hold its values, the wild ones apart."""
    has_floor: bool = False
    has_ceiling: bool = False
    """Whether no patient can lie beyond `low` or `high`, so that they pile up there."""
    step: float = 0.0
    """Between the values that are recorded, if there is one."""
    log_spread: float = 0.0
    """Of u, which is more than 0 where a few patients lie far from most."""
    knots: tuple[float, ...] = ()
    fences: tuple[float, ...] = (-_LONGEST, _LONGEST)
    """Of a value beyond one of these places, only that much is taken as known."""

    @classmethod
    def learn(cls, values: Array, bounds: tuple[float, float] | None) -> Self:
        some = np.sort(values[thinned(len(values), _MOST_ROWS)])
        inner = some[(some > some[0]) & (some < some[-1])]
        # With fewer values, h would have pieces that no patient is in, and so no scale.
        may_bend = len(np.unique(inner)) > 2
        inner = inner if may_bend else some
        shift = _straightening_shift(some, inner)
        ruler = cls(is_log=shift is not None, shift=shift or 0.0, step=_step(some))
        low, centre, high = np.quantile(ruler._straightened(inner), ndtr([-1.5, 0, 1.5]))
        width = (high - low) / 3 or float(np.ptp(ruler._straightened(values))) or 1.0
        ruler = replace(ruler, centre=_rounded(centre, width), width=float(f"{width:.2g}"))
        ordered = np.sort(values)
        places = ruler.to_ruler(ordered)
        (below, low_fence), (above, high_fence) = _tail(-places[::-1]), _tail(places)
        tame = ordered[below : len(ordered) - above]
        ruler = ruler._holding(tame, bounds)
        count = 7 if len(inner) >= 100 else 3
        knots = np.quantile(ruler.to_ruler(inner), ndtr(np.linspace(-1, 1, count) * count**0.25))
        return replace(
            ruler,
            fences=(
                -_LONGEST if ruler.has_floor else -low_fence,
                _LONGEST if ruler.has_ceiling else high_fence,
            ),
            log_spread=round(float(np.log(np.clip(ruler.to_ruler(tame).std(), 1, 30))), 1),
            knots=tuple(np.unique(knots.round(1)).tolist()) if may_bend else (),
        )

    @property
    def tables(self) -> dict[str, Array]:
        return {name: np.array(value, float) for name, value in asdict(self).items()}

    @classmethod
    def from_tables(cls, tables: dict[str, Array]) -> Self:
        fields: dict[str, Any] = {name: values.tolist() for name, values in tables.items()}
        fields |= {name: bool(fields[name]) for name in ("is_log", "has_floor", "has_ceiling")}
        return replace(cls(**fields), knots=tuple(fields["knots"]), fences=tuple(fields["fences"]))

    def plain(self, values: Array) -> Self:
        """The amounts as they are, standardised, with nothing taken to lie beyond anything."""
        tame = values[~self.are_wild(values)]
        width = float(f"{tame.std() or 1:.2g}")
        centre = _rounded(float(tame.mean()), width)
        return type(self)(centre=centre, width=width, low=self.low, high=self.high, step=self.step)

    def stretched_over(self, values: Array) -> Self:
        """With the same places, and ends that hold a later cohort's values too."""
        own = self.learn(values, None)
        fences = self.to_ruler(own.to_amount(np.array(own.fences))[0]).round(1).tolist()
        ruler = replace(
            self, fences=(min(self.fences[0], fences[0]), max(self.fences[1], fences[1]))
        )
        if own.low < self.low:
            ruler = replace(ruler, low=own.low, has_floor=own.has_floor)
        if own.high > self.high:
            ruler = replace(ruler, high=own.high, has_ceiling=own.has_ceiling)
        return ruler

    def is_two_part(self, values: Array) -> bool:
        """Whether many lie on a floor or a ceiling that the others keep well away from."""
        inner = values[(values > self.low) & (values < self.high)]
        if len(inner) < 10:
            return False
        low, middle, high = np.quantile(inner[thinned(len(inner), _MOST_ROWS)], [0.05, 0.5, 0.95])
        on_floor = np.mean(values == self.low) > 0.02 and low - self.low > (middle - low) / 2
        on_ceiling = np.mean(values == self.high) > 0.02 and self.high - high > (high - middle) / 2
        return bool((self.has_floor and on_floor) or (self.has_ceiling and on_ceiling))

    def are_wild(self, values: Array) -> np.ndarray:
        return (values < self.low) | (values > self.high)

    def to_ruler(self, values: Array) -> Array:
        return ((self._straightened(values) - self.centre) / self.width).clip(-_LONGEST, _LONGEST)

    def _straightened(self, values: Array) -> Array:
        return np.log(np.maximum(values + self.shift, 1e-300)) if self.is_log else values

    def to_amount(self, places: Array) -> tuple[Array, Array]:
        """The amount at each place, and its slope there."""
        values = self.centre + self.width * places
        if not self.is_log:
            return values, np.full_like(values, self.width)
        values = np.exp(np.minimum(values, 300))
        return values - self.shift, self.width * values

    def _holding(self, values: Array, bounds: tuple[float, float] | None) -> Self:
        """An end that several patients share is a limit. Any other is rounded outward."""
        if bounds is not None:
            return replace(self, low=bounds[0], high=bounds[1], has_floor=True, has_ceiling=True)
        low, high = float(values.min()), float(values.max())
        has_floor = low == 0 or bool((values == low).sum() >= FEWEST_IN_GROUP)
        has_ceiling = bool((values == high).sum() >= FEWEST_IN_GROUP)
        step = round_step(((high - low) or 1) / 30)
        if not has_floor and step > self.step:
            low = float(f"{np.floor(low / step + 1e-9) * step:.12g}")
        if not has_ceiling and step > self.step:
            high = float(f"{np.ceil(high / step - 1e-9) * step:.12g}")
        return replace(self, low=low, high=high, has_floor=has_floor, has_ceiling=has_ceiling)


def _tail(ordered: Array) -> tuple[bool, float]:
    """Whether the highest place is wild, and a fence just beyond the last but one of the others.

    In an exponential tail, the i-th gap from the end is on average the last one over i (Rényi).
    Only a lone value is wild: two that lie far out together may be a kind of patient.
    """
    top = ordered[::-1][: min(_TAIL, len(ordered) // 2) + 1]
    gaps = -np.diff(top)
    if len(gaps) < 6:
        return False, _LONGEST
    due = max(float((gaps * np.arange(1, len(gaps) + 1))[3:].mean()), 0.5)
    is_wild = bool(gaps[0] > _WILD_GAP * due)
    return is_wild, round(float(top[1 + is_wild]) + _FENCE_GAP * due, 1)


def _step(ordered: Array) -> float:
    """The least distance between two values, if all the others are multiples of it."""
    gaps = np.diff(np.unique(ordered))
    step = float(f"{gaps.min():.6g}") if len(gaps) else 0.0
    multiples = ordered / (step or 1)
    return step if np.abs(multiples - multiples.round()).max() < 1e-3 else 0.0


def _straightening_shift(ordered: Array, inner: Array) -> float | None:
    """For the logarithm that is nearest to Normal. None unless that is clearly nearer."""
    if ordered[0] < 0 or len(inner) < 10:
        return None
    trimmed = inner[len(inner) // 50 : len(inner) - 1 - len(inner) // 50]
    ranks = np.searchsorted(ordered, trimmed) + np.searchsorted(ordered, trimmed, "right")
    scores = ndtri(ranks / (2 * len(ordered)))

    def crookedness(values: Array) -> float:
        return float(1 - np.corrcoef(values, scores)[0, 1] ** 2) if np.ptp(values) else 1.0

    shifts = [float(f"{share * np.median(inner):.1g}") for share in (0, 0.03, 0.1, 0.3, 1, 3)]
    logs = {shift: crookedness(np.log(trimmed + shift)) for shift in shifts if ordered[0] + shift}
    if not logs or crookedness(trimmed) < min(logs.values()) + 2 / len(ordered):
        return None
    enough = min(logs.values()) + 1 / len(ordered)
    return next(shift for shift in logs if logs[shift] <= enough)


def _rounded(value: float, width: float) -> float:
    step = round_step(width / 10)
    return float(f"{round(value / step) * step:.12g}")
