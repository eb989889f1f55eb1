"""An outcome as it was observed, with no model: one figure for a group of patients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array, Indices
from ..intervals import Z, student_factor, wilson
from .aalen_johansen import RiskSets

type Figure = tuple[float, float, float]
"""A value and the ends of its 95% interval."""


@dataclass(frozen=True, eq=False)
class Summary(ABC):
    scale: ClassVar[int]
    """From a figure to what a chart shows."""

    name: str
    """Among the outcome's summaries."""
    title: str
    values: Array
    """For each row, with NaN where the outcome is missing."""

    @abstractmethod
    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        """For some rows that have the outcome, of so many patients."""


class Share(Summary):
    scale = 100

    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        mean = np.average(self.values[rows], weights=weights)
        lower, upper = wilson(np.array(mean * patients), np.array(patients))
        return mean, float(lower), float(upper)


class Average(Summary):
    """With Student's interval."""

    scale = 1

    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        mean = np.average(self.values[rows], weights=weights)
        if patients <= 1:
            return mean, np.nan, np.nan
        squares = np.average((self.values[rows] - mean) ** 2, weights=weights)
        half_width = Z * student_factor(max(patients - 1, 1)) * np.sqrt(squares / (patients - 1))
        return mean, mean - half_width, mean + half_width


@dataclass(frozen=True, eq=False, kw_only=True)
class Risk(Summary):
    """`values` are statuses. A group that was not followed until the horizon has no figure."""

    scale = 100

    times: Array
    horizon: float

    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        weights = weights * patients / weights.sum()
        sets = RiskSets.of(self.times[rows], self.values[rows], weights)
        horizon = np.array(self.horizon)
        is_known = sets.is_known(horizon, fewest=min(3, patients))
        value, lower, upper = (
            float(end) if is_known else np.nan for end in sets.incidence(horizon)
        )
        return value, lower, upper


@dataclass(frozen=True, eq=False, kw_only=True)
class Rate(Summary):
    """`values` are each row's own rate. Their pooled rate has its interval on the log scale.

    It is Student's, but no narrower than Poisson's, since a few counts may be alike by chance.
    """

    scale = 1

    counts: Array
    exposures: Array

    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        shares = weights * self.exposures[rows] / (weights @ self.exposures[rows])
        rate = float(shares @ self.values[rows])
        if not rate or patients < 2:
            return rate, np.nan, np.nan
        pulls = shares * (self.values[rows] / rate - 1)
        seen = student_factor(patients - 1) * np.sqrt(pulls @ pulls * len(rows) / (patients - 1))
        poisson = np.sqrt(weights**2 @ self.counts[rows]) / (weights @ self.counts[rows])
        stretch = float(np.exp(Z * max(seen, poisson)))
        return rate, rate / stretch, rate * stretch
