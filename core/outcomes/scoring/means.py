"""Scores for means: the size of the errors, their bias, R², and how often the range held."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

from ...arrays import Array, Indices
from ...intervals import Range, Score
from . import riley
from .judged import Judged


@dataclass(frozen=True)
class JudgedMeans(Judged):
    loss_name = "squared error"
    calibration_family = "normal"

    in_range: Array | None = None
    """1 where a score fell in its predicted range, and else 0."""

    @classmethod
    def of(
        cls, predicted: Array, ranges: Range | None, observed: Array, patients: Indices | None
    ) -> Self:
        if ranges is None:
            return cls(predicted, observed, patients)
        in_range = (ranges.low <= observed) & (observed <= ranges.high)
        return cls(predicted, observed, patients, in_range[0].astype(float))

    def take(self, rows: np.ndarray) -> Self:
        in_range = None if self.in_range is None else self.in_range[rows]
        return replace(super().take(rows), in_range=in_range)

    @cached_property
    def losses(self) -> Array:
        return (self.predicted - self.observed)[0] ** 2

    def scores(self) -> tuple[Score, ...]:
        errors = (self.predicted - self.observed)[0]
        squared = self.score("", errors**2, least=0)
        scores = [
            Score("rmse", squared.value**0.5, squared.lower**0.5, squared.upper**0.5),
            self.score("mae", np.abs(errors), least=0),
            self.score("bias", errors),
            self._r_squared(),
        ]
        if self.in_range is not None:
            scores.append(self.score("coverage", self.in_range, least=0, most=1))
        return tuple(scores)

    def calibration_intercept(self) -> Score:
        return self.score("intercept", (self.observed - self.predicted)[0])

    @property
    def explained(self) -> float:
        return self._r_squared().value

    def patients_needed(self, parameters: int) -> dict[str, int]:
        """A tenth of the mean is no margin for a score that takes both signs, as a change does."""
        scores = self.observed[0]
        mean = self.average(scores)
        return riley.for_scores(
            parameters,
            self.explained,
            mean=None if scores.min() < 0 < scores.max() else mean,
            deviation=self.average((scores - mean) ** 2) ** 0.5,
        )

    def describe_gap(self, gap: float) -> str:
        return f"{gap:.3g}"

    def _r_squared(self) -> Score:
        """1 less a ratio of two means, with its interval by the delta method."""
        squares = (self.observed[0] - self.average(self.observed[0])) ** 2
        variance = self.average(squares)
        if np.ptp(self.observed[0]) == 0 or not variance:
            return Score("r_squared", np.nan, np.nan, np.nan)
        squared_errors = (self.predicted - self.observed)[0] ** 2
        unexplained = self.average(squared_errors) / variance
        influence = (squared_errors - unexplained * squares) / variance
        return self.score("r_squared", 1 - unexplained - influence, most=1)


class JudgedCounts(JudgedMeans):
    """A squared error would rest on the few patients with the highest counts."""

    loss_name = "Poisson deviance"
    glossary = (
        "Poisson deviance: how far the counts were from those expected, allowing for large "
        "counts to vary more.",
    )
    calibration_family = "negative-binomial"
    sample_size_basis = "The criteria have no form for a count, so these are a score's."

    @cached_property
    def losses(self) -> Array:
        counts, expected = self.observed[0], np.maximum(self.predicted[0], 1e-12)
        return 2 * (xlogy(counts, counts / expected) - counts + expected)

    def scores(self) -> tuple[Score, ...]:
        return (self.score("deviance", self.losses, least=0), *super().scores())

    def linked(self, predictions: Array) -> Array:
        return np.log(np.maximum(predictions, 1e-12))
