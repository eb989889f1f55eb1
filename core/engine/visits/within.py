"""The comparisons within patients, about one θ: Σ (J - J̄) g, where J̄ is the patient's mean."""

import numpy as np

from ...arrays import Array
from ..likelihood import Expansion, Likelihood
from .comparing import Plan
from .patients import Chunk, Visits
from .residuals import Residuals, leaving_others_free, ridged_inverse, totals

_LEAST_VARIANCE = 1e-4


class Within:
    def __init__(
        self, between: Likelihood, visits: Visits, plan: Plan, chunks: list[Chunk], theta: Array
    ) -> None:
        self.model = between.model
        self.visits = visits
        self.plan = plan
        self.theta = theta
        self.chunks = chunks
        self._are_compared = plan.among_residuals(plan.are_compared, self.model)
        self.residuals = [Residuals.of(between, visits, plan, chunk, theta) for chunk in chunks]
        if plan.is_even:
            self.residuals = list(map(_evenly_weighted, self.residuals))
        score, information = totals(self.residuals)
        self._projection = plan.placing(plan.are_compared, self.model) @ leaving_others_free(
            information, self._are_compared
        )
        self.expansion = Expansion(
            theta,
            0.0,
            self._projection @ score,
            self._projection @ information @ self._projection.T,
        )
        """In the compared parameters, with all that is adjusted for at its best."""
        self.residuals = self._adjusted(score, information)

    def variances(self, freedom: float) -> tuple[float, float]:
        """The gradient's variance within patients and between them, over what the model expects.

        `freedom` is the fit's, which has taken some of each away.
        """
        squares = expected = within_squares = within_expected = 0.0
        for found in self.residuals:
            chunk = found.chunk
            deviations = found.gradient - found.shares * chunk.to_rows(chunk.sums(found.gradient))
            variances = np.trace(found.curvature)
            squares += float((found.gradient**2).sum())
            expected += float(variances.sum())
            within_squares += float((deviations**2).sum())
            within_expected += float(variances @ (1 - found.shares))
        if within_expected < 1e-9:
            return 1.0, np.inf
        patients = sum(len(chunk.sizes) for chunk in self.chunks)
        pairs = len(self.visits.patients) - patients
        left_within = max(1 - min(freedom, len(self.plan.columns)) / pairs, 0.5)
        within = max(within_squares / within_expected / left_within, _LEAST_VARIANCE)
        return within, max(squares / expected - within, 0) / max(1 - freedom / patients, 0.5)

    def patient_scores(self, index: int) -> Array:
        """Each patient's part of the expansion's score, for one chunk."""
        return self._projection @ self.residuals[index].scores

    def _adjusted(self, score: Array, information: Array) -> list[Residuals]:
        """With each gradient less what the columns that are only adjusted for explain of it."""
        free = ~self._are_compared
        slopes = np.zeros(len(score))
        slopes[free] = ridged_inverse(information[np.ix_(free, free)]) @ score[free]
        adjusted = []
        for found in self.residuals:
            moves = slopes.reshape(len(found.gradient), len(found.design)) @ found.design
            adjusted.append(
                found._replace(gradient=found.gradient - (found.curvature * moves).sum(axis=1))
            )
        return adjusted


def _evenly_weighted(found: Residuals) -> Residuals:
    """A patient's m rows make m - 1 comparisons, so that is what their weight is shared by."""
    sizes = found.chunk.to_rows(found.chunk.sizes)
    return found._replace(weights=found.weights * sizes / np.maximum(sizes - 1, 1))
