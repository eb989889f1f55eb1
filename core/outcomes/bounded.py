"""Scores between two bounds, which are modelled on the unit interval."""

from typing import ClassVar, Self

import numpy as np

from ..arrays import Array
from ..cohort.names import label
from ..cohort.table import Cohort
from ..deferred import jax, jnp
from ..errors import DataError
from .links import LOGIT
from .outcome import Request, constant_outcome
from .scaling import Scaling
from .score import ScoreOutcome


class BoundedOutcome(ScoreOutcome):
    link = LOGIT
    holds_bounds: ClassVar[bool] = False
    """Whether a value may lie exactly on a bound."""

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        (variable,) = cls.read_columns(cohort, request)
        low, high = request.bounds or usual_bounds(variable.unit)
        values = variable.encode(cohort.frame[variable.name])
        check_bounds(variable.name, values[~np.isnan(values)], (low, high))
        on_bound = int(((values == low) | (values == high)).sum())
        if on_bound and not cls.holds_bounds:
            raise DataError(
                f"'{variable.name}' has {on_bound:,} values exactly on a bound, which the "
                f"'{cls.family}' family cannot hold. The ordered Beta can.",
                "Give family='ordered-beta' (--family ordered-beta), or none.",
            )
        return cls((variable,), Scaling(low, high - low), span=high - low)

    def scaled_for(self, y: Array) -> Self:
        return self

    def holding(self, y: Array) -> Self:
        check_inside(self.name, y[0], self.bounds)
        if not self.holds_bounds and (on_bound := int(np.isin(y[0], self.bounds).sum())):
            raise DataError(
                f"'{self.name}' has {on_bound:,} values exactly on a bound, which this model's "
                f"family ({self.label}) cannot hold. Fit the model again with the ordered Beta."
            )
        return self

    def nearest_possible(self, y: Array) -> Array:
        return y if self.holds_bounds else np.clip(y, 1e-12, 1 - 1e-12)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.scaling.origin, self.scaling.origin + self.scaling.width

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        return jax.scipy.special.logit(jnp.clip(cls.distribution(eta).mean, 1e-14, 1 - 1e-14))[None]


def usual_bounds(unit: str) -> tuple[float, float]:
    """Those of a percentage, or else of a proportion."""
    return 0.0, 100.0 if unit == "%" else 1.0


def check_inside(name: str, values: Array, bounds: tuple[float, float]) -> None:
    """Refuse bounds that are out of order, and values beyond them."""
    low, high = bounds
    if not (np.isfinite(bounds).all() and low < high):
        raise DataError(
            f"The lower bound ({low:g}) must be below the upper bound ({high:g}), and both finite."
        )
    below = int((values < low).sum())
    above = int((values > high).sum())
    if below + above:
        raise DataError(
            f"'{name}' has {below + above:,} values outside the bounds [{low:g}, {high:g}]: "
            f"{below:,} below and {above:,} above. Nothing was clipped. Widen the bounds, correct "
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
    if ((values == low) | (values == high)).all():
        raise DataError(
            f"'{name}' holds only the bounds themselves, {low:g} and {high:g}, so it is a "
            "yes-or-no outcome. Leave out the bounds and model it as one."
        )
