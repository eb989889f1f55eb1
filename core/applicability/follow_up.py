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
    ) -> FollowUp:
        """With `share`, at least that much of each arm must still be followed."""
        if treatments is None:
            treatments = np.zeros(len(times))
        edges = _edges(treatments, weights, are_arms)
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
        arms = np.searchsorted(self.edges, treatments)
        return np.select([arms == arm for arm in range(len(self.limits))], list(self.limits))


def followed_until(times: Array, weights: Array | None = None, share: float = 0.0) -> float:
    """When ten patients are still at risk, or a third of under thirty.

    It is the mean of five patients' times, so that it is no one's own; and 0 with fewer patients.
    """
    weights = np.ones(len(times)) if weights is None else weights
    total = weights.sum()
    if total < FEWEST_IN_GROUP - 1e-9:
        return 0.0
    fewest = max(min(FEWEST_FOLLOWED, total / 3), share * total)
    first = min(np.ceil(fewest - 1e-9) - 1, total - FEWEST_IN_GROUP)
    order = np.argsort(-times)
    counted = np.diff(weights[order].cumsum().clip(first, first + FEWEST_IN_GROUP), prepend=first)
    mean = np.average(times[order], weights=counted)
    step = 10 ** (np.floor(np.log10(mean or 1)) - 3)
    return float(f"{np.floor(mean / step + 1e-6) * step:.4g}")


def as_recorded(horizon: float, times: Array) -> float:
    """The horizon; or, if most follow-up stops within rounding of it, the time when that does."""
    reaching = times[times >= horizon / ROUNDING]
    is_short = reaching < horizon
    return float(reaching.min()) if is_short.sum() > len(reaching) / 2 else horizon


def _edges(treatments: Array, weights: Array, are_arms: bool) -> Array:
    """Each lies halfway between two values. A dose that few patients had joins its neighbour's."""
    distinct, place = np.unique(treatments, return_inverse=True)
    between = (distinct[1:] + distinct[:-1]) / 2
    if are_arms or len(distinct) <= 2:
        return between
    counts = np.bincount(place, weights)
    usual = distinct[counts >= FEWEST_FOLLOWED]
    if len(usual) <= _MOST_DOSES and counts[counts >= FEWEST_FOLLOWED].sum() > 0.8 * counts.sum():
        return (usual[1:] + usual[:-1]) / 2
    below = counts.cumsum()[:-1]
    thirds = [np.abs(below - third * counts.sum()).argmin() for third in (1 / 3, 2 / 3)]
    edges = between[np.unique(thirds)]
    sizes = np.bincount(np.searchsorted(edges, distinct), counts)
    return edges[np.minimum(sizes[1:], sizes[:-1]) >= FEWEST_FOLLOWED]
