"""Scores between two bounds, which are modelled on the unit interval."""

from typing import ClassVar, Self

import numpy as np

from ..arrays import Array
from ..cohort.names import counted, label
from ..cohort.table import Cohort
from ..deferred import jax, jnp
from ..errors import DataError
from .links import LOGIT
from .outcome import Request, constant_outcome
from .scaling import Scaling
from .score import ScoreOutcome

_LARGEST_BOUND = 1e15
_SLIVER = 1e-4
_SPECK = 1e-9
"""Shares of the scale. Well below the first a Beta runs out of digits, and below the second any
family does."""


class BoundedOutcome(ScoreOutcome):
    link = LOGIT
    holds_bounds: ClassVar[bool] = False
    """Whether a value may lie exactly on a bound."""

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        (variable,) = cls.read_columns(cohort, request)
        low, high = request.bounds or usual_bounds(variable.unit)
        values = variable.encode(cohort.frame[variable.name])
        values = values[~np.isnan(values)]
        check_bounds(variable.name, values, (low, high))
        if is_a_sliver(values, (low, high)):
            raise DataError(
                f"'{variable.name}' takes up too little of the scale from {low:g} to {high:g} for "
                f"the {cls.label} family. Narrow the bounds, or model it as an amount.",
                "Give family='amount' (--family amount), or none.",
            )
        on_bound = int(((values == low) | (values == high)).sum())
        if on_bound and not cls.holds_bounds:
            raise DataError(
                f"'{variable.name}' has {counted(on_bound, 'value')} exactly on a bound, which "
                f"the '{cls.family}' family cannot hold. The ordered Beta can.",
                "Give family='ordered-beta' (--family ordered-beta), or none.",
            )
        return cls((variable,), Scaling(low, high - low), span=high - low)

    def scaled_for(self, y: Array) -> Self:
        return self

    def holding(self, y: Array) -> Self:
        check_inside(self.name, y[0], self.bounds)
        if not self.holds_bounds and (on_bound := int(np.isin(y[0], self.bounds).sum())):
            raise DataError(
                f"'{self.name}' has {counted(on_bound, 'value')} exactly on a bound, which this "
                f"model's family ({self.label}) cannot hold. "
                "Fit the model again with the ordered Beta."
            )
        return self

    def nearest_possible(self, y: Array) -> Array:
        return y if self.holds_bounds else np.clip(y, 1e-12, 1 - 1e-12)

    @property
    def bounds(self) -> tuple[float, float]:
        """The top is the shortest number that gives this width: -0.594 + 1.594 is not quite 1."""
        low, width = self.scaling.origin, self.scaling.width
        tops = (float(f"{low + width:.{digits}g}") for digits in range(1, 17))
        return low, next((top for top in tops if top - low == width), low + width)

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        return jax.scipy.special.logit(jnp.clip(cls.distribution(eta).mean, 1e-14, 1 - 1e-14))[None]


def usual_bounds(unit: str) -> tuple[float, float]:
    """Those of a percentage, or else of a proportion."""
    return 0.0, 100.0 if unit == "%" else 1.0


def is_a_sliver(values: Array, bounds: tuple[float, float]) -> bool:
    """Whether they vary, but so little that these bounds cannot be their scale."""
    low, high = bounds
    return bool(len(values) and 0 < np.ptp(values) < _SLIVER * (high - low))


def check_inside(name: str, values: Array, bounds: tuple[float, float]) -> None:
    """Refuse bounds that are out of order, and values beyond them."""
    low, high = bounds
    if not (np.isfinite(bounds).all() and low < high):
        raise DataError(
            f"The lower bound ({low:g}) must be below the upper bound ({high:g}), and both finite."
        )
    if max(-low, high) > _LARGEST_BOUND:
        raise DataError(
            f"The bounds {low:g} and {high:g} are too far out: the limit is ±{_LARGEST_BOUND:g}. "
            "Give the lowest and highest possible scores, or no bounds."
        )
    below = int((values < low).sum())
    above = int((values > high).sum())
    if below + above:
        raise DataError(
            f"'{name}' has {counted(below + above, 'value')} outside the bounds "
            f"[{low:g}, {high:g}]: {below:,} below and {above:,} above. It runs from "
            f"{values.min():g} to {values.max():g}. Nothing was clipped. Widen the bounds, correct "
            "the values, or model it with no bounds (the Normal family)."
        )


def check_bounds(name: str, values: Array, bounds: tuple[float, float]) -> None:
    """Refuse a score that cannot be modelled within these bounds."""
    check_inside(name, values, bounds)
    low, high = bounds
    if not len(values):
        raise DataError(f"'{name}' has no values. Choose another column.")
    if values.min() == values.max():
        raise constant_outcome(name, label(float(values[0])))
    if np.ptp(values) < _SPECK * (high - low):
        raise DataError(
            f"'{name}' varies by under a billionth of the scale from {low:g} to {high:g}. "
            "Give the lowest and highest possible scores, or no bounds."
        )
    if ((values == low) | (values == high)).all():
        raise DataError(
            f"'{name}' holds only the bounds themselves, {low:g} and {high:g}, so it is a "
            "yes-or-no outcome. Leave out the bounds and model it as one."
        )
