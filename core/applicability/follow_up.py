"""How long enough patients were followed for, under each treatment."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .groups import FEWEST_IN_GROUP

FEWEST_FOLLOWED = 10
ROUNDING = 1.003
"""Five years are 1,825 days in one file and 1,826 in another, so times this close are the same."""
_MOST_DOSES = 5


class FollowUp(NamedTuple):
    edges: Array
    """Between the arms; or between a low, a middle and a high dose."""
    limits: Array
    """For each of those, the latest time that an answer is given for."""

    @classmethod
    def learn(
        cls,
        times: Array,
        weights: Array,
        treatments: Array | None,
        are_arms: bool = False,
        share: float = 0.0,
    ) -> "FollowUp":
        """With `share`, at least that much of each arm must still be followed."""
        if treatments is None:
            treatments = np.zeros(len(times))
        edges = _edges(treatments, are_arms)
        arms = np.searchsorted(edges, treatments)
        limits = [
            followed_until(times[arms == arm], weights[arms == arm], share)
            for arm in range(len(edges) + 1)
        ]
        return cls(edges, np.array(limits))

    @property
    def longest(self) -> float:
        return float(self.limits.max())

    def limit(self, treatments: Array) -> Array:
        return self.limits[np.searchsorted(self.edges, treatments)]


def followed_until(times: Array, weights: Array | None = None, share: float = 0.0) -> float:
    """When ten patients are still at risk, or a third of under thirty.

    It is the mean of five patients' times, so that it is no one's own.
    """
    weights = np.ones(len(times)) if weights is None else weights
    total = weights.sum()
    fewest = max(min(FEWEST_FOLLOWED, total / 3), share * total)
    order = np.argsort(-times)
    first = np.searchsorted(weights[order].cumsum(), fewest - 1e-9)
    return float(f"{times[order[first : first + FEWEST_IN_GROUP]].mean():.4g}")


def _edges(treatments: Array, are_arms: bool) -> Array:
    """Each lies halfway between two values, so that every band has patients."""
    distinct, counts = np.unique(treatments, return_counts=True)
    between = (distinct[1:] + distinct[:-1]) / 2
    if are_arms or len(distinct) <= _MOST_DOSES:
        return between
    shares = counts.cumsum()[:-1] / len(treatments)
    return between[np.unique([np.abs(shares - third).argmin() for third in (1 / 3, 2 / 3)])]
