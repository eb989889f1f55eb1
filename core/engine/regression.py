"""One regression, fitted by maximum likelihood, Laplace's approximation or NUTS."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from ..arrays import Array, joined
from ..outcomes.outcome import Outcome, Restatement
from ..parallel import serial_blas
from ..progress import Progress, silent
from ..study.settings import Settings
from ..terms.formula import Formula
from . import maximum_likelihood, nuts, spread
from .algebra import inverse, square_root, without_downward_curvature
from .drift import drift_p_values
from .drift_scales import checked_evidence
from .gaps.mixture import WithGaps
from .layout import Problem, lay_out
from .likelihood import Likelihood
from .model import Model, Rows
from .newton import Status
from .peak import Peak, find_peak
from .propensity import without_propensity
from .sandwich import Equations
from .scales import contrast_root, integrate_scales
from .sites import NamedSites, Sites, another_sites_deviation
from .small_arms import small_arm_errors
from .tied_groups import tied_groups
from .visits.equations import solve_for_visits


@dataclass(frozen=True, eq=False)
class Regression:
    """A model and what is known of θ: Normal(theta, root @ root.T), or `sampling`'s draws."""

    model: Model
    theta: Array
    root: Array
    contrast_root: Array
    """More columns of the root, which count only in a difference between two estimates."""
    bayesian: bool
    sampling: nuts.Sampling | None
    presence: tuple[float, ...]
    """For each of the formula's terms, the posterior chance that it is there at all."""
    range_factor: float
    """How much wider new patients' scores spread than the fitted distribution says."""
    rows: int
    log_likelihood: float
    """At the peak."""
    degrees_of_freedom: float
    losses: tuple[float, ...]
    """Minus the log-likelihood per patient, at each of Newton's steps."""
    status: Status
    drift_p_values: tuple[tuple[float | None, ...], ...] = ()
    """By linear predictor and predictor, if the outcome has drifts: a test that it has none."""
    shared_freedom: float = 0.0
    """How many of the degrees of freedom go to the shared parameters."""

    @property
    def outcome(self) -> Outcome:
        return self.model.outcome

    @property
    def converged(self) -> bool:
        return self.status.converged and (self.sampling is None or self.sampling.trustworthy)

    @property
    def informative_inputs(self) -> list[int]:
        """The predictors in some term that is more likely there than not, on its own evidence."""
        terms = zip(self.model.formula.linear_terms, self.presence, strict=False)
        likely = [term for term, chance in terms if chance > 0.5 and not term.prior.is_shared]
        return sorted({index for term in likely for index in term.inputs})

    def restated(self, change: Restatement) -> Regression:
        return replace(self, model=replace(self.model, outcome=change(self.outcome)))

    def widened(self, columns: Array) -> Regression:
        """With more columns of the root."""
        root = joined([self.root, columns], axis=1)
        return replace(self, root=root, sampling=self._sampling_with(columns))

    def corrected(self, change: Array) -> Regression:
        """With a change to the covariance. Draws take only the part of it that widens them."""
        root = square_root(self.root @ self.root.T + change)
        sampling = self.sampling and self._sampling_with(square_root(change))
        return replace(self, root=root, sampling=sampling)

    def _sampling_with(self, columns: Array) -> nuts.Sampling | None:
        if self.sampling is None:
            return None
        draws = self.sampling.draws
        noise = np.random.default_rng(len(columns)).normal(size=(len(draws), columns.shape[1]))
        return replace(self.sampling, draws=draws + noise @ columns.T)

    @property
    def moments(self) -> tuple[Array, Array]:
        """The mean and the covariance of θ that intervals rest on."""
        if self.sampling:
            return self.sampling.draws.mean(axis=0), np.cov(self.sampling.draws.T)
        return self.theta, self.root @ self.root.T

    def eta(self, x: Array) -> Array:
        return self.model.eta(self.theta, self.model.formula.design(x))

    def draws(self, count: int, rng: np.random.Generator) -> Array:
        """Joint draws of θ, a row each."""
        if self.sampling:
            return rng.choice(self.sampling.draws, count, replace=count > len(self.sampling.draws))
        return self.theta + rng.normal(size=(count, self.root.shape[1])) @ self.root.T


def regress(problem: Problem, settings: Settings, progress: Progress = silent) -> Regression:
    with serial_blas():
        likelihood, peak, correction = _climbed(problem, settings)
        is_mle = settings.method == "mle"
        regression = _at_peak(likelihood, peak) if is_mle else _laplace(likelihood, peak)
        if settings.method == "nuts" and regression.converged:
            sampling = nuts.sample(likelihood, peak, settings.seed, progress)
            regression = replace(regression, sampling=sampling)
        if regression.bayesian and regression.converged:
            errors = small_arm_errors(problem, likelihood.model, peak.gaussian)
            regression = regression.widened(errors)
        if correction is not None:
            regression = regression.corrected(correction)
        if regression.bayesian and regression.converged:
            regression = _with_tied_groups(regression, problem)
        if shared_out := without_propensity(regression.model.formula):
            regression = _converted(regression, *shared_out)
        if problem.sites:
            regression = _with_named_sites(regression, likelihood.rows, problem.sites)
        return regression


class _Climbed(NamedTuple):
    likelihood: Likelihood
    peak: Peak
    correction: Array | None = None
    """To be added to the covariance of θ."""


def _climbed(problem: Problem, settings: Settings) -> _Climbed:
    """First as if the rows were complete and each patient had one. Each stage starts the next."""
    likelihood = lay_out(problem, settings)
    if settings.method == "mle":
        maximum_likelihood.check_identified(likelihood, problem.variables)
    peak = find_peak(likelihood, settings.seed)
    if settings.method == "mle":
        maximum_likelihood.check_finite(likelihood, peak, problem.variables)
    with_gaps = None
    if problem.imputations and peak.status.converged:
        with_gaps = WithGaps(
            likelihood.model, likelihood.rows, likelihood.penalised, problem.imputations
        )
        likelihood, peak = with_gaps, find_peak(with_gaps, start=peak)
    if not (peak.status.converged and (with_gaps or problem.visits or problem.is_weighted)):
        return _Climbed(likelihood, peak)

    equations = Equations.of_rows(likelihood, peak)
    if problem.visits:
        equations = solve_for_visits(likelihood, peak, problem.visits, problem.treatment)
    if problem.is_weighted and equations.peak.status.converged:
        equations = equations.for_sampling_weights()
    peak = equations.peak
    if not peak.status.converged:
        return _Climbed(equations.likelihood, peak)
    corrections = []
    if problem.is_weighted or equations.effects_may_differ:
        corrections.append(equations.correction())
    if with_gaps:
        unearned = equations.likelihood.multiple * with_gaps.unearned(peak.expansion.theta)
        unearned, _ = spread.set_apart(with_gaps.model, unearned, np.zeros(len(unearned)))
        corrections.append(_with_less_information(peak, unearned))
    return _Climbed(
        equations.likelihood, peak, np.sum(corrections, axis=0) if corrections else None
    )


def _with_less_information(peak: Peak, unearned: Array) -> Array:
    """What the covariance gains."""
    information = without_downward_curvature(peak.expansion.information - unearned)
    return inverse(information + np.diag(peak.prior_precision)) - peak.gaussian.covariance


def _at_peak(likelihood: Likelihood, peak: Peak) -> Regression:
    """The textbook fit: the peak, with the inverse of the information there as its covariance."""
    model = likelihood.model
    patients = likelihood.patients
    residual_freedom = spread.residual_freedom(model, patients, peak.degrees_of_freedom)
    change_of_units = patients * float(np.log(model.outcome.effect_scaling.width))
    return Regression(
        model=model,
        theta=peak.gaussian.mean,
        root=square_root(peak.gaussian.covariance),
        contrast_root=np.zeros((len(peak.gaussian.mean), 0)),
        bayesian=False,
        sampling=None,
        presence=(1.0,) * len(model.formula.terms),
        range_factor=spread.bessel_factor(model, patients, residual_freedom),
        rows=likelihood.row_count,
        log_likelihood=likelihood.plain_value(peak.expansion) - change_of_units,
        degrees_of_freedom=peak.degrees_of_freedom,
        losses=tuple(-value / patients for value in peak.climb.log_likelihoods),
        status=peak.status,
        drift_p_values=drift_p_values(likelihood, peak),
        shared_freedom=float(peak.freedom[model.coefficient_count :].sum()),
    )


def _laplace(likelihood: Likelihood, peak: Peak) -> Regression:
    """A Gaussian about the posterior's peak, integrated over the scales and over any spread."""
    model = likelihood.model
    regression = replace(_at_peak(likelihood, peak), bayesian=True)
    if not regression.converged:
        return regression
    evidence = checked_evidence(likelihood, peak)
    mean, covariance = integrate_scales(evidence, peak.gaussian, peak.expansion.information)
    if not model.formula.is_linear or _leaves_the_valley(likelihood, peak, mean):
        mean = peak.gaussian.mean
    # A term with a scale for each linear predictor is there if it is in any of them.
    by_presence = sorted(evidence, key=lambda found: found.presence)
    presence = {term: found.presence for found in by_presence for term in found.block.terms}
    root = spread.rejoined(
        model, square_root(covariance), peak.gaussian.covariance, peak.expansion.spread_coupling
    )
    residual_freedom = spread.residual_freedom(model, likelihood.patients, peak.degrees_of_freedom)
    interval_factor, range_factor = spread.student_factors(model, residual_freedom)
    return replace(
        regression,
        theta=mean,
        root=interval_factor * root,
        contrast_root=interval_factor * contrast_root(evidence, peak.gaussian),
        presence=tuple(presence.get(term, 1.0) for term in range(len(model.formula.terms))),
        range_factor=range_factor,
    )


def _leaves_the_valley(likelihood: Likelihood, peak: Peak, mean: Array) -> bool:
    """Whether a long straight move loses far more than the quadratic foresaw."""
    step = mean - peak.gaussian.mean
    if not likelihood.model.outcome.drifts or np.abs(step).max() < 0.1:
        return False
    return not likelihood.expand(mean).value > peak.expansion.moved(step).value - 2


def _with_tied_groups(regression: Regression, problem: Problem) -> Regression:
    """Draws already have the likelihood's own shape, so they are only widened."""
    groups = list(tied_groups(problem, regression.model))
    if set_apart := [group for group in groups if group.is_set_apart]:
        for group in set_apart:
            regression = replace(regression, theta=group.within_reach(regression.theta))
        mean, covariance = regression.moments
        errors = []
        for group in set_apart:  # Each may give the next all that it lacks.
            errors.append(group.lacking_error(mean, covariance))
            covariance = covariance + np.outer(errors[-1], errors[-1])
        regression = regression.widened(np.column_stack(errors))
    if regression.sampling is None:
        for group in groups:
            regression = replace(regression, root=group.narrowed(regression.theta, regression.root))
    return regression


def _with_named_sites(regression: Regression, rows: Rows, sites: Sites) -> Regression:
    named = NamedSites.of(regression.model.formula, rows, sites)
    converted = _converted(regression, named.formula, named.conversion)
    shrunken_by = regression.root if regression.bayesian else regression.root[:, :0]
    spans = list(
        zip(regression.model.coefficient_spans, converted.model.coefficient_spans, strict=True)
    )
    others = np.zeros((converted.model.size, len(spans) * len(named.departures)))
    pairs = product(spans, named.departures.items())
    for column, ((span, new_span), (place, departures)) in enumerate(pairs):
        others[new_span.start + place, column] = another_sites_deviation(
            departures, regression.theta[span], shrunken_by[span]
        )
    return converted.widened(others)


def _converted(regression: Regression, formula: Formula, coefficients: Array) -> Regression:
    """With another formula. `coefficients` takes one linear predictor's old ones to the new."""
    fitted, sampling = regression.model, regression.sampling
    spans = fitted.coefficient_spans
    conversion = block_diag(*[coefficients] * len(spans), np.eye(fitted.size - spans[-1].stop))
    root = conversion @ regression.root
    presence = dict(zip(map(id, fitted.formula.terms), regression.presence, strict=True))
    return replace(
        regression,
        model=replace(fitted, formula=formula),
        theta=conversion @ regression.theta,
        root=square_root(root @ root.T),
        contrast_root=conversion @ regression.contrast_root,
        sampling=sampling and replace(sampling, draws=sampling.draws @ conversion.T),
        presence=tuple(presence.get(id(term), 1.0) for term in formula.terms),
    )
