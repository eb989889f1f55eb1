"""The comparisons within patients, about one θ: Σ (J - J̄) g, where J̄ is the patient's mean."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Indices
from ..algebra import inverse
from ..likelihood import Expansion, Likelihood
from .comparing import Plan, visit_orders
from .patients import Chunk, Visits

_LEAST_VARIANCE = 1e-4
_CLEAR = 3.3
"""In standard errors."""


class _Residuals(NamedTuple):
    """For a chunk. A row that is not comparable has no gradient, curvature or share."""

    design: Array
    """The plan's columns and then its orders, less each patient's mean."""
    gradient: Array
    curvature: Array
    """These two are in the linear predictors."""
    shares: Array
    """Of each row in its patient's mean. They must not depend on the outcome."""
    weights: Array


class Within:
    def __init__(
        self, between: Likelihood, visits: Visits, plan: Plan, chunks: list[Chunk], theta: Array
    ) -> None:
        self.model = between.model
        self.visits = visits
        self.plan = plan
        self.theta = theta
        self.chunks = chunks
        self.residuals = [self._residuals(between, chunk) for chunk in chunks]
        if len(plan.columns):
            self.residuals = self._adjusted(self.residuals)

    def variances(self, freedom: float) -> tuple[float, float]:
        """The gradient's variance within patients and between them, over what the model expects.

        `freedom` is the fit's, which has taken some of each away.
        """
        squares = expected = within_squares = within_expected = 0.0
        for chunk, found in zip(self.chunks, self.residuals, strict=True):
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

    @cached_property
    def expansion(self) -> Expansion:
        """In the compared parameters, with all that is adjusted for at its best."""
        expansion = Expansion.flat(self.theta)
        if len(self.plan.columns):
            score, information = self._sums
            expansion.score[self._parameters] = self._projection @ score
            cells = np.ix_(self._parameters, self._parameters)
            expansion.information[cells] = self._projection @ information @ self._projection.T
        return expansion

    def patient_scores(self, index: int) -> Array:
        """Each patient's part of that score, for one chunk."""
        chunk, found = self.chunks[index], self.residuals[index]
        scores = np.zeros((self.model.size, len(chunk.sizes)))
        if len(self.plan.columns):
            scores[self._parameters] = self._projection @ chunk.sums(_pulls(found))
        return scores

    def treatment_follows_results(self) -> bool:
        """Whether a row's outcome goes with the treatment at the next visit, or at the last.

        A dose that is adjusted to how the patient did, or that lingers, makes these comparisons
        mislead. This is Wooldridge's test of strict exogeneity, as a score test over patients.
        """
        treatment = self.plan.treatment
        if treatment is None:
            return False
        return any(self._goes_with(_neighbour(self.visits.x[treatment], step)) for step in (1, -1))

    def _goes_with(self, find_columns: Callable[[Chunk], Array]) -> bool:
        """Whether the last of some more columns has a slope in the first linear predictor."""
        information = 0
        scores = []
        for chunk, found in zip(self.chunks, self.residuals, strict=True):
            design = np.vstack([found.design, chunk.centred(find_columns(chunk), found.shares)])
            information += (design * (found.weights * found.curvature[0, 0])) @ design.T
            scores.append(chunk.sums(design * (found.weights * found.gradient[0])))
        assert isinstance(information, np.ndarray)
        is_tested = np.arange(len(information)) == len(information) - 1
        projection = _leaving_others_free(information, is_tested)[0]
        if projection @ information @ projection <= 0.01 * information[-1, -1]:
            return False
        by_patient = projection @ np.hstack(scores)
        return bool(abs(by_patient.sum()) > _CLEAR * np.linalg.norm(by_patient))

    def _residuals(self, between: Likelihood, chunk: Chunk) -> _Residuals:
        model = self.model
        count = model.outcome.linear_predictors
        design = model.formula.design(self.visits.x[:, chunk.rows])
        comparable = self.visits.comparable[chunk.rows].astype(float)
        _, y, weights = between.rows.take(chunk.rows)
        eta = model.eta(self.theta, design)
        density = model.outcome.weighted_derivatives(eta, y, comparable)
        curvature = density.curvature[:count, :count]
        sizes = comparable * model.outcome.expected_curvature(eta, np.trace(curvature))
        shares = sizes / chunk.to_rows(np.maximum(chunk.sums(sizes), 1e-300))
        columns = np.vstack([design[self.plan.columns], visit_orders(chunk)[self.plan.orders]])
        return _Residuals(
            chunk.centred(columns, shares), density.gradient[:count], curvature, shares, weights
        )

    def _adjusted(self, residuals: list[_Residuals]) -> list[_Residuals]:
        """With each gradient less what the columns that are only adjusted for explain of it."""
        score, information = _sums(residuals)
        free = ~self._are_compared
        slopes = np.zeros(len(score))
        slopes[free] = _ridged_inverse(information[np.ix_(free, free)]) @ score[free]
        adjusted = []
        for found in residuals:
            moves = slopes.reshape(len(found.gradient), -1) @ found.design
            adjusted.append(
                found._replace(gradient=found.gradient - (found.curvature * moves).sum(axis=1))
            )
        return adjusted

    @cached_property
    def _sums(self) -> tuple[Array, Array]:
        return _sums(self.residuals)

    @cached_property
    def _parameters(self) -> Indices:
        compared = self.plan.columns[self.plan.are_compared]
        return np.concatenate([span.start + compared for span in self.model.coefficient_spans])

    @property
    def _are_compared(self) -> np.ndarray:
        """By linear predictor and then column."""
        are_compared = np.append(self.plan.are_compared, np.zeros(len(self.plan.orders), bool))
        return np.tile(are_compared, self.model.outcome.linear_predictors)

    @cached_property
    def _projection(self) -> Array:
        return _leaving_others_free(self._sums[1], self._are_compared)


def _sums(residuals: list[_Residuals]) -> tuple[Array, Array]:
    """The score and the information, by linear predictor and then column."""

    def information(found: _Residuals) -> Array:
        weighted = found.weights * found.curvature
        return np.block([[(found.design * w) @ found.design.T for w in row] for row in weighted])

    scores = [_pulls(found).sum(axis=1) for found in residuals]
    return np.sum(scores, axis=0), np.sum(list(map(information, residuals)), axis=0)


def _pulls(found: _Residuals) -> Array:
    """Each row's part of the score, by linear predictor and then column."""
    pulls = (found.gradient * found.weights)[:, None] * found.design
    return pulls.reshape(-1, len(found.weights))


def _neighbour(values: Array, step: int) -> Callable[[Chunk], Array]:
    """Whether a row has a neighbour of the same patient so many rows on, and its value there."""

    def find_columns(chunk: Chunk) -> Array:
        places = chunk.places + step
        exists = (places >= 0) & (places < chunk.to_rows(chunk.sizes))
        return np.array([exists, exists * np.roll(values[chunk.rows], -step)])

    return find_columns


def _leaving_others_free(information: Array, are_kept: np.ndarray) -> Array:
    """From a score to that of some parameters alone, with the others at their best."""
    others = _ridged_inverse(information[np.ix_(~are_kept, ~are_kept)])
    projection = np.eye(len(information))[are_kept]
    projection[:, ~are_kept] = -information[np.ix_(are_kept, ~are_kept)] @ others
    return projection


def _ridged_inverse(information: Array) -> Array:
    """Columns that change together within patients cannot be told apart there, and need not be."""
    if not len(information):
        return information
    return inverse(information + np.diag(1e-8 * np.diag(information) + 1e-12))
