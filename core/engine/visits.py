"""Several rows for each patient, by estimating equations for the average over patients.

The equations have two parts:

    between patients    κ Σ (1 / m) J g,        so that each counts once, whatever their m rows
    within a patient    Σ (a - κ / m) (J - J̄) g,    where J̄ is that patient's mean

With ρ the correlation between a patient's rows, a = 1 / (1 - ρ), and κ is how many single rows a
patient is worth. For equal m these are Liang and Zeger's equations with an exchangeable
correlation, and for a Normal they give a mixed model's estimate.

What a year does to one patient need not be what sets the old apart from the young, and a new
patient's answer needs the latter. So the second part is for the treatment, and for predictors that
hardly differ between patients, as a visit's number. Any other has a slope of its own there.

An effect may differ from patient to patient, so the covariance is then corrected by a sandwich.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..intervals import student_factor
from .algebra import inverse
from .likelihood import Expansion, Likelihood
from .model import Model
from .peak import Peak, find_peak
from .sampled import Quadratic, Sampled

_CHUNK_ROWS = 4096
_MOST_ROUNDS = 8
_SETTLED = 0.03
"""In squared standard errors."""
_LEAST_WITHIN_VARIANCE = 1e-4
_MOST_BETWEEN = 0.2
_MODEL_PATIENTS = 4
"""In the sandwich, the model's own information counts as much as this many patients."""


class Visits(NamedTuple):
    patients: Indices
    """For each row."""
    comparable: np.ndarray
    """Whether each row has every predictor that changes from visit to visit."""
    x: Array
    """With each other gap filled in one way on all of a patient's rows."""


@dataclass(frozen=True, eq=False)
class WithVisits(Likelihood):
    """The part within patients is a quadratic, which is found anew as the peak moves."""

    between: Likelihood
    worth: float
    """κ."""
    within: Expansion
    """About the last peak."""

    def for_model(self, model: Model) -> Likelihood:
        between = self.between.for_model(model)
        within = Expansion.flat(np.zeros(model.size))
        return replace(self, model=model, between=between, within=within)

    def total(self, theta: Array) -> Expansion:
        within = self.within.moved(theta - self.within.theta)
        return replace(within, theta=theta).plus(self.between.total(theta), times=self.worth)

    def for_each_patient(self, expansion: Expansion) -> float:
        within = self.within.moved(expansion.theta - self.within.theta)
        return (expansion.value - within.value) / self.worth

    def sampled(self) -> Sampled:
        within = Quadratic(self.within.theta, self.within.score, self.within.information)
        return self.between.sampled()._replace(within=within, scale=self.worth)


class Clustered(NamedTuple):
    likelihood: Likelihood
    peak: Peak
    correction: Array | None = None
    """To be added to the covariance of θ."""


def allow_for_visits(
    between: Likelihood, peak: Peak, visits: Visits, treatment: int | None
) -> Clustered:
    """`between` has each patient's rows weighted to add up to one, and `peak` is its peak."""
    comparisons = _Comparisons(between, visits, treatment)
    if not comparisons.outcome_changes:
        return Clustered(between, peak)
    for _ in range(_MOST_ROUNDS):
        theta = peak.expansion.theta
        likelihood, within = comparisons.about(theta, peak.degrees_of_freedom)
        peak = find_peak(likelihood, start=peak)
        step = peak.expansion.theta - theta
        if not peak.status.converged or step @ peak.expansion.information @ step < _SETTLED:
            break
    if not (comparisons.predictors_change and peak.status.converged):
        return Clustered(likelihood, peak)
    return Clustered(likelihood, peak, _sandwich(comparisons, likelihood, within, peak))


class _Chunk(NamedTuple):
    """The rows of some whole patients."""

    rows: Indices
    starts: Indices
    """Where each patient's begin among them."""
    sizes: Indices

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def to_rows(self, values: np.ndarray) -> Array:
        return np.repeat(values, self.sizes, axis=-1)


class _Residuals(NamedTuple):
    """For a chunk, by linear predictor and row."""

    design: Array
    gradient: Array
    curvature: Array
    shares: Array
    """Of each row in its patient's mean. They must not depend on the outcome."""


class _Within(NamedTuple):
    precision: float
    """a."""
    projection: Array
    """Of a score within patients on to the terms that take it, with the others left free."""


class _Comparisons:
    def __init__(self, between: Likelihood, visits: Visits, treatment: int | None) -> None:
        self.between = between
        self.model = between.model
        self.visits = visits
        self.chunks = list(_chunks(visits.patients))
        self.sizes = np.concatenate([chunk.sizes for chunk in self.chunks])
        order = np.concatenate([chunk.rows for chunk in self.chunks])
        is_same_patient = np.diff(visits.patients[order]) == 0
        changes = (np.diff(visits.x[:, order]) != 0)[:, is_same_patient].any(axis=1)
        self.predictors_change = bool(changes.any())
        # An outcome that is only copied on to every row says nothing of what changed between them.
        self.outcome_changes = bool(np.diff(between.rows.y[0, order])[is_same_patient].any())

        formula = self.model.formula
        terms = list(zip(formula.linear_terms, formula.spans, strict=False))
        changing = [(term, span) for term, span in terms if changes[list(term.inputs)].any()]
        compared = {
            index
            for index in np.flatnonzero(changes).tolist()
            if index == treatment or _is_of_the_visit(visits.x[index], visits.patients)
        }
        columns = [
            (column, not compared.isdisjoint(term.inputs))
            for term, span in (changing if compared and formula.is_linear else [])
            for column in range(span.start, span.stop)
        ]
        self.columns = np.array([column for column, _ in columns], np.intp)
        """Of the design, that take part in the comparisons within patients."""
        spans = self.model.coefficient_spans
        self.parameters = np.concatenate([span.start + self.columns for span in spans])
        self.are_compared = np.tile(np.array([own for _, own in columns], bool), len(spans))

    def about(self, theta: Array, freedom: float) -> tuple[WithVisits, _Within]:
        residuals = [self.residuals(theta, chunk) for chunk in self.chunks]
        within_variance, correlation = self._variances(residuals, freedom)
        worth = float(1 / np.mean((1 + (self.sizes - 1) * correlation) / self.sizes))
        count = len(self.parameters)
        score, information = np.zeros(count), np.zeros((count, count))
        for chunk, found in zip(self.chunks, residuals, strict=True) if count else ():
            weights = self.weights(chunk, 1 / within_variance, worth)
            score += np.ravel((found.gradient * weights) @ found.design.T)
            information += np.block(
                [
                    [(found.design * (weights * w)) @ found.design.T for w in row]
                    for row in found.curvature
                ]
            )
        projection = _leaving_others_free(information, self.are_compared)
        within = Expansion.flat(theta)
        within.score[self.parameters] = projection @ score
        cells = np.ix_(self.parameters, self.parameters)
        within.information[cells] = projection @ information @ projection.T
        between = self.between
        likelihood = WithVisits(self.model, between.rows, between.penalised, between, worth, within)
        return likelihood, _Within(1 / within_variance, projection)

    def residuals(self, theta: Array, chunk: _Chunk) -> _Residuals:
        """The design is less each patient's mean. A row that is not comparable has zeros."""
        model = self.model
        count = model.outcome.linear_predictors
        design = model.formula.design(self.visits.x[:, chunk.rows])
        comparable = self.visits.comparable[chunk.rows].astype(float)
        y = self.between.rows.y[:, chunk.rows]
        eta = model.eta(theta, design)
        density = model.outcome.weighted_derivatives(eta, y, comparable)
        curvature = density.curvature[:count, :count]
        sizes = comparable * model.outcome.expected_curvature(eta, np.trace(curvature))
        shares = sizes / chunk.to_rows(np.maximum(chunk.sums(sizes), 1e-300))
        design = design[self.columns]
        design -= chunk.to_rows(chunk.sums(design * shares))
        return _Residuals(design, density.gradient[:count], curvature, shares)

    def weights(self, chunk: _Chunk, precision: float, worth: float) -> Array:
        """a - κ / m, times any sampling weight."""
        sizes = chunk.to_rows(chunk.sizes)
        return self.between.rows.weights[chunk.rows] * np.maximum(precision * sizes - worth, 0)

    def _variances(self, residuals: list[_Residuals], freedom: float) -> tuple[float, float]:
        """The gradient's variance within patients, over what the model expects of it; and ρ."""
        squares = expected = within_squares = within_expected = 0.0
        for chunk, found in zip(self.chunks, residuals, strict=True):
            deviations = found.gradient - found.shares * chunk.to_rows(chunk.sums(found.gradient))
            variances = np.trace(found.curvature)
            squares += float((found.gradient**2).sum())
            expected += float(variances.sum())
            within_squares += float((deviations**2).sum())
            within_expected += float(variances @ (1 - found.shares))
        if within_expected < 1e-9:
            return 1.0, 1.0
        # What was fitted has taken some of each variance away.
        pairs = float((self.sizes - 1).sum())
        within = (
            within_squares / within_expected / max(1 - min(freedom, len(self.columns)) / pairs, 0.5)
        )
        within = max(within, _LEAST_WITHIN_VARIANCE)
        among = max(squares / expected - within, 0) / max(1 - freedom / len(self.sizes), 0.5)
        return within, among / (among + within)


def _sandwich(
    comparisons: _Comparisons, likelihood: WithVisits, within: _Within, peak: Peak
) -> Array:
    """C (B - A) C, for the covariance C, the information A, and the score's variance B."""
    theta = peak.expansion.theta
    variance = np.zeros((len(theta), len(theta)))
    for chunk in comparisons.chunks:
        scores = likelihood.worth * likelihood.between.take(chunk.rows).row_scores(theta)
        if len(comparisons.parameters):
            found = comparisons.residuals(theta, chunk)
            pulls = found.gradient * comparisons.weights(chunk, within.precision, likelihood.worth)
            of_columns = (pulls[:, None] * found.design).reshape(-1, len(chunk.rows))
            scores[comparisons.parameters] += within.projection @ of_columns
        by_patient = chunk.sums(scores)
        variance += by_patient @ by_patient.T

    patients = len(comparisons.sizes)
    coefficients = peak.freedom[: likelihood.model.coefficient_count].sum()
    left = max(patients - coefficients, patients / 2)
    widening = student_factor(left) ** 2
    is_widened = likelihood.penalised and likelihood.model.outcome.spread_exponent  # Already.
    assumed = peak.expansion.information * (widening if is_widened else 1)
    excess = widening * patients / left * variance - assumed
    excess *= patients / (patients + _MODEL_PATIENTS)
    covariance = peak.gaussian.covariance
    return covariance @ excess @ covariance


def _is_of_the_visit(values: Array, patients: Indices) -> bool:
    """Whether little of its variance is between patients."""
    sizes = np.bincount(patients)
    deviations = values - (np.bincount(patients, values) / np.maximum(sizes, 1))[patients]
    within = deviations @ deviations / (len(values) - np.count_nonzero(sizes))
    return bool(within > (1 - _MOST_BETWEEN) * values.var())


def _leaving_others_free(information: Array, are_own: np.ndarray) -> Array:
    """The projection of a score on some parameters, with the others at their best."""
    others = information[np.ix_(~are_own, ~are_own)]
    projection = np.diag(are_own.astype(float))
    if len(others):
        ridge = np.diag(1e-8 * np.diag(others) + 1e-12)
        coupling = information[np.ix_(are_own, ~are_own)]
        projection[np.ix_(are_own, ~are_own)] = -coupling @ inverse(others + ridge)
    return projection


def _chunks(patients: Indices) -> Iterator[_Chunk]:
    order = np.argsort(patients, kind="stable")
    starts = np.flatnonzero(np.diff(patients[order], prepend=-1))
    firsts = np.unique(np.searchsorted(starts, np.arange(0, starts[-1] + 1, _CHUNK_ROWS)))
    ends = np.append(starts, len(order))
    for first, stop in pairwise([*firsts, len(starts)]):
        rows = order[ends[first] : ends[stop]]
        yield _Chunk(rows, starts[first:stop] - starts[first], np.diff(ends[first : stop + 1]))
