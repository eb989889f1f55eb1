"""Numbers with their intervals, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from .arrays import Array

TAILS = (0.025, 0.975)
"""Every interval is a 95% one."""
Z = float(ndtri(TAILS[1]))
RANGE_LEVEL = 0.8
"""The share of patients whose scores a range should hold."""


class Interval(NamedTuple):
    """Estimates, and the ends of their 95% intervals. The three arrays have one shape."""

    value: Array
    lower: Array
    upper: Array

    def map(self, function: Callable[[Array], Array]) -> Interval:
        return Interval(function(self.value), function(self.lower), function(self.upper))

    def times(self, factor: float | Array) -> Interval:
        ends = factor * self.lower, factor * self.upper
        return Interval(factor * self.value + 0.0, np.minimum(*ends), np.maximum(*ends))

    def at(self, index: int) -> Interval:
        """One position on the first axis, which is usually the class."""
        return self.map(lambda values: values[index])


class Range(NamedTuple):
    """Where a stated share of patients' own scores fall. An `Interval` is for their mean."""

    low: Array
    high: Array

    def map(self, function: Callable[[Array], Array]) -> Range:
        return Range(function(self.low), function(self.high))


@dataclass(frozen=True)
class Score:
    """One measure of performance, with its 95% interval."""

    name: str
    value: float
    lower: float
    upper: float


def wilson(events: Array, counts: Array) -> tuple[Array, Array]:
    """Wilson's 95% interval of a proportion, for k events among n.

    (k + z²/2 ± z √(k(n - k)/n + z²/4)) / (n + z²)
    """
    middle = (events + Z**2 / 2) / (counts + Z**2)
    variance = events * (counts - events) / np.maximum(counts, 1e-9)
    half_width = Z / (counts + Z**2) * np.sqrt(variance + Z**2 / 4)
    return np.maximum(middle - half_width, 0), np.minimum(middle + half_width, 1)


def student_factor(freedom: float) -> float:
    """How much wider a 95% interval is if its standard error has so many degrees of freedom."""
    return float(stdtrit(freedom, TAILS[1]) / Z)
