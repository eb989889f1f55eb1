"""Between a column's own units and the scale that its distribution is on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Array


@dataclass(frozen=True)
class Scaling:
    """The model sees (value - origin) / width."""

    origin: float = 0.0
    width: float = 1.0

    def to_model(self, values: Array) -> Array:
        return (values - self.origin) / self.width

    def to_user(self, values: Array) -> Array:
        return self.origin + self.width * values


@dataclass(frozen=True, kw_only=True)
class NormalScores(Scaling):
    """The model sees the Normal score of a value's rank."""

    quantiles: tuple[float, ...]
    """The means of equal groups of patients, in order."""

    def to_model(self, values: Array) -> Array:
        distinct, group = np.unique(self.quantiles, return_inverse=True)
        midranks = np.bincount(group, self._ranks) / np.bincount(group)
        return ndtri(np.interp(values, distinct, midranks))

    def to_user(self, values: Array) -> Array:
        return np.interp(ndtr(values), self._ranks, self.quantiles)

    @property
    def _ranks(self) -> Array:
        return (np.arange(len(self.quantiles), dtype=float) + 0.5) / len(self.quantiles)
