"""Scores for means: the size of the errors, their bias, R², and how often the range held."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array
from ...intervals import Score
from . import riley
from .judged import Judged


@dataclass(frozen=True)
class JudgedMeans(Judged):
    loss_name = "squared error"
    calibration_family = "normal"
    axis_words = " score"

    in_range: Array | None = None
    """1 where a score fell in its predicted range, and else 0."""

    def take(self, rows: np.ndarray) -> Self:
        in_range = None if self.in_range is None else self.in_range[rows]
        return replace(super().take(rows), in_range=in_range)

    @cached_property
    def losses(self) -> Array:
        return (self.predicted - self.observed)[0] ** 2

    def scores(self) -> tuple[Score, ...]:
        errors = (self.predicted - self.observed)[0]
        squared = self.score("", self.losses, least=0)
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

    def patients_needed(self, parameters: float, no_model_loss: float) -> dict[str, int]:
        return riley.for_scores(parameters, riley.usable(1 - self.loss / no_model_loss))

    def describe_gap(self, gap: float) -> str:
        return f"{gap:.3g}"

    def _r_squared(self) -> Score:
        """1 less a ratio of two means, with its interval by the delta method."""
        squares = (self.observed[0] - self.average(self.observed[0])) ** 2
        variance = max(self.average(squares), 1e-300)
        unexplained = self.loss / variance
        influence = (self.losses - unexplained * squares) / variance
        return self.score("r_squared", 1 - unexplained - influence, most=1)
