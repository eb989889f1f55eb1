"""What is known of some means on the link's scale, jointly: as a Gaussian, or as draws.

Arrays run over class, patient and treatment. `errors` has one more axis, which means the same for
every prediction of one model. That is how two predictions can be subtracted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, joined
from ..intervals import TAILS, Interval, Z

type Transform = Callable[[Array], Array]

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(12)
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


@dataclass(frozen=True, eq=False)
class Uncertain(ABC):
    centre: Array
    errors: Array

    @abstractmethod
    def treatments(self, chosen: slice) -> Self: ...

    @abstractmethod
    def minus(self, other: Self) -> Self: ...

    @property
    @abstractmethod
    def variance(self) -> Array: ...

    @abstractmethod
    def interval(self) -> Interval: ...

    @abstractmethod
    def mean_of(self, transform: Transform) -> Array: ...

    @abstractmethod
    def limits_of_difference(self, other: Self, transform: Transform) -> tuple[Array, Array]:
        """The 95% interval of transform(self) - transform(other)."""


@dataclass(frozen=True, eq=False)
class DeltaMethod(Uncertain):
    """centre + errors · z, for independent standard Normals z."""

    contrast_errors: Array
    """More errors, which count only in a difference."""

    def treatments(self, chosen: slice) -> Self:
        parts = self.centre, self.errors, self.contrast_errors
        return type(self)(*(part[:, :, chosen] for part in parts))

    def minus(self, other: Self) -> Self:
        """A patient whose measurements are known lacks the last errors, which are then zero."""
        width = max(self.errors.shape[-1], other.errors.shape[-1])
        gap = _padded(self.errors, width) - _padded(other.errors, width)
        errors = np.concatenate([gap, self.contrast_errors - other.contrast_errors], axis=-1)
        return type(self)(self.centre - other.centre, errors, errors[..., :0])

    @cached_property
    def variance(self) -> Array:
        return np.vecdot(self.errors, self.errors)

    def interval(self) -> Interval:
        half_width = Z * np.sqrt(self.variance)
        return Interval(self.centre, self.centre - half_width, self.centre + half_width)

    def mean_of(self, transform: Transform) -> Array:
        """By Gauss-Hermite quadrature."""
        deviation = np.sqrt(self.variance)
        total = np.zeros_like(self.centre)
        for node, weight in zip(_NODES, _WEIGHTS, strict=True):
            total += weight * transform(self.centre + node * deviation)
        return total / _WEIGHTS.sum()

    def limits_of_difference(self, other: Self, transform: Transform) -> tuple[Array, Array]:
        """The difference's range over the pair's 1.96-sigma ellipse.

        That is exact when either is known, and holds 0 just when the linked difference's interval
        does. The ellipse is walked from the direction in which the two differ most.
        """
        all_other_errors = other._all_errors()
        gap = self._all_errors() - all_other_errors
        gap_deviation = np.sqrt(np.vecdot(gap, gap))
        along_gap = np.vecdot(all_other_errors, gap) / np.maximum(gap_deviation, 1e-300)
        other_variance = np.vecdot(all_other_errors, all_other_errors)
        across_gap = np.sqrt(np.maximum(other_variance - along_gap**2, 0))
        cosines = Z * np.cos(_ANGLES)
        sines = Z * np.sin(_ANGLES)
        other_errors = along_gap[..., None] * cosines + across_gap[..., None] * sines
        errors = other_errors + gap_deviation[..., None] * cosines
        differences = transform(self.centre[..., None] + errors)
        differences -= transform(other.centre[..., None] + other_errors)
        return differences.min(axis=-1), differences.max(axis=-1)

    def _all_errors(self) -> Array:
        return joined([self.errors, self.contrast_errors], axis=-1)


class Draws(Uncertain):
    """centre + errors are draws from the posterior."""

    def treatments(self, chosen: slice) -> Self:
        return type(self)(self.centre[:, :, chosen], self.errors[:, :, chosen])

    def minus(self, other: Self) -> Self:
        return type(self)(self.centre - other.centre, self.errors - other.errors)

    @cached_property
    def variance(self) -> Array:
        return (self.errors**2).mean(axis=-1)

    def interval(self) -> Interval:
        low, high = np.quantile(self.errors, TAILS, axis=-1)
        lower = self.centre + np.minimum(low, 0)
        upper = self.centre + np.maximum(high, 0)
        return Interval(self.centre, lower, upper)

    def mean_of(self, transform: Transform) -> Array:
        return transform(self._draws).mean(axis=-1)

    def limits_of_difference(self, other: Self, transform: Transform) -> tuple[Array, Array]:
        low, high = np.quantile(transform(self._draws) - transform(other._draws), TAILS, axis=-1)
        return low, high

    @property
    def _draws(self) -> Array:
        return self.centre[..., None] + self.errors


def _padded(errors: Array, width: int) -> Array:
    return np.pad(errors, [(0, 0), (0, 0), (0, 0), (0, width - errors.shape[-1])])
