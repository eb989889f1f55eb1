"""From the rows to be fitted, and the name of a shape, to a model."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Array, Indices, thinned
from ..cohort.variable import Variable
from ..outcomes.outcome import Outcome
from ..study.settings import Settings
from ..study.size import FEW_PREDICTORS, check_parameters
from ..terms.formula import Formula
from ..terms.shapes import MOST_INTERACTING_LEVELS, SHAPES, Linear, Pair, Shape
from .gaps.mixture import Imputations
from .likelihood import Likelihood
from .model import Model, Rows
from .peak import find_peak
from .propensity import with_propensity
from .sites import Sites, with_site_effects
from .visits.patients import Visits

_MOST_PAIRS = 6
_LAYOUT_ROWS = 20_000
_MOST_INFLATION = 2
_MOST_VALUES = 6
_SMALL_ARM = 30
_MOST_SHARE = 0.35
"""Arms of about equal size leave their difference's interval right, whatever their spreads."""


@dataclass(frozen=True, eq=False)
class Problem:
    """One regression to fit. `x` has a row for each of `variables`; `y` is in the user's units."""

    outcome: Outcome
    """Already `scaled_for` these rows."""
    variables: Sequence[Variable]
    x: Array
    y: Array
    weights: Array
    protected: Collection[int] = ()
    """The rows of `x` whose slopes are never doubted."""
    treatment: int | None = None
    modifiers: Collection[int] = ()
    """The rows that the user expects to change the treatment's effect."""
    confounders: Collection[int] = ()
    """Those that may have decided the treatment."""
    redundant: bool = False
    """Whether variables that overlap may be expected to add nothing, as in a joint model."""
    imputations: Imputations | None = None
    """If there are gaps, which `x` has filled in with one of these."""
    visits: Visits | None = None
    sites: Sites | None = None
    is_weighted: bool = False
    """Whether the weights hold unequal sampling weights."""
    shape: type[Shape] | None = None
    """In place of the one that the settings name."""
    is_for_means: bool = False

    def for_means(self) -> Problem:
        return replace(self, outcome=self.outcome.for_means(self.y), is_for_means=True)

    def groups(self) -> Iterator[tuple[int, Indices]]:
        """Each predictor but the site, with the rows that are known to have each of its values."""
        for predictor in range(len(self.variables)):
            if not (self.sites and predictor == self.sites.row):
                yield from ((predictor, rows) for rows in self._groups_of(predictor))

    def is_on_an_end(self, rows: Indices) -> bool:
        """Whether these tied rows have the lowest outcome, or the highest."""
        return self.y[0, rows[0]] in (self.y[0].min(), self.y[0].max())

    @cached_property
    def small_arms(self) -> list[Indices]:
        """The rows of each arm that is too small to show its own spread."""
        fewest = min(_SMALL_ARM, _MOST_SHARE * len(self.weights))
        return [] if self.visits else [rows for rows in self.arms if len(rows) < fewest]

    @cached_property
    def tied_arms(self) -> list[Indices]:
        """Of each whose patients all have one score."""
        return [rows for rows in self.arms if np.ptp(self.y[0, rows]) == 0]

    @cached_property
    def arms(self) -> list[Indices]:
        """If the outcome has a spread."""
        if self.treatment is None or not self.outcome.spread_exponent:
            return []
        return self._groups_of(self.treatment)

    def _groups_of(self, predictor: int) -> list[Indices]:
        """The rows of each level, or each of a number's few values, that three or more have."""
        x = self.x[predictor]
        most = len(x) if self.variables[predictor].levels else _MOST_VALUES
        if len(np.unique(x[:64])) > most:  # Most numbers show at once that they have plenty.
            return []
        if gaps := self.imputations:
            x = x.copy()
            x[gaps.rows[np.ptp(gaps.blind[predictor], axis=1) > 0]] = np.nan
        values, sizes = np.unique(x[~np.isnan(x)], return_counts=True)
        if len(values) > most:
            return []
        return [np.flatnonzero(x == value) for value in values[sizes > 2]]


def allows_curves(outcome: Outcome, patients: float) -> bool:
    return patients >= outcome.fewest_for_curves


def lay_out(problem: Problem, settings: Settings) -> Likelihood:
    """The model for these rows, with the rows on its scale."""
    penalised = settings.method != "mle"
    outcome = problem.outcome if penalised else problem.outcome.without_priors(problem.y)
    patients = problem.weights.sum()
    rows = Rows(problem.x, outcome.to_model(problem.y), problem.weights)
    kind = (problem.shape or SHAPES[settings.model]) if allows_curves(outcome, patients) else Linear
    layout_rows = rows.take(thinned(len(rows.weights), _LAYOUT_ROWS))
    site = problem.sites and problem.sites.row
    modifiers = _modifiers_of_a_line(problem) if penalised and kind is Linear else problem.modifiers
    shape = kind(
        levels=[len(variable.levels) for variable in problem.variables],
        evidence=patients * outcome.information,
        penalised=penalised,
        degree=settings.degree,
        hidden=settings.hidden,
        protected=problem.protected,
        treatment=problem.treatment,
        modifiers=modifiers,
        redundant=_collinear(problem.variables, layout_rows.x, site) if problem.redundant else (),
        drift_priors=outcome.drift and outcome.drift.priors,
        sceptical_priors=outcome.sceptical_priors,
        site=site,
    )
    if len(problem.variables) > FEW_PREDICTORS:  # Refuse before the long search for pairs.
        check_parameters(Model(outcome, shape.formula(layout_rows.x)).size)
    usable = may_interact(problem)
    pairs = _interacting_pairs(outcome, shape, layout_rows, usable)
    interacts = penalised and shape.interacts and problem.treatment in usable
    may_modify = [index for index in usable if interacts and index != problem.treatment]
    formula = shape.formula(layout_rows.x, pairs, may_modify)
    if penalised and problem.treatment is not None:
        formula = with_propensity(formula, layout_rows, problem.treatment, problem.confounders)
    if problem.sites:
        formula = with_site_effects(formula, rows, problem.sites, shape, interacts)
    return Likelihood(_model(outcome, formula), rows, shape.penalised)


def _modifiers_of_a_line(problem: Problem) -> Collection[int]:
    """A tied arm has no slopes and no scatter, so it would flatten any slope that it shared.

    On a floor or a ceiling it need not, since a smooth model can place it beyond them. With two
    other arms, slopes of their own would spoil the benefit of one over the other.
    """
    tied = problem.tied_arms
    flattens = any(problem.is_for_means or not problem.is_on_an_end(arm) for arm in tied)
    if not flattens or len(problem.arms) - len(tied) > 1:
        return problem.modifiers
    barred = (problem.treatment, problem.sites and problem.sites.row)
    return [index for index in range(len(problem.variables)) if index not in barred]


def _collinear(variables: Sequence[Variable], x: Array, site: int | None) -> list[int]:
    """The variables that the others explain half of, by their variance inflation factors.

    A category's is the largest for any contrast of its levels, whatever their order.
    """
    blocks = [
        row == np.arange(1, len(variable.levels))[:, None] if variable.levels else row[None]
        for variable, row in zip(variables, x, strict=True)
    ]
    if site is not None:
        blocks[site] = blocks[site][:0]
    if len(blocks) < 2:
        return []
    columns = np.vstack(blocks).astype(float)
    centred = columns - columns.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    correlations = unit @ unit.T
    np.fill_diagonal(correlations, 1 + 1e-6)
    precision = np.linalg.inv(correlations)
    owners = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    found = []
    for index in np.unique(owners).tolist():
        cells = np.ix_(owners == index, owners == index)
        if np.linalg.eigvals(correlations[cells] @ precision[cells]).real.max() > _MOST_INFLATION:
            found.append(index)
    return found


def _model(outcome: Outcome, formula: Formula) -> Model:
    model = Model(outcome, formula)
    check_parameters(model.size)
    return model


def may_interact(problem: Problem) -> list[int]:
    """With only one arm that is not small, the treatment's interactions would fit their scatter.

    A tied arm has none, and without them it would flatten the other arms' slopes.
    """
    barred = {problem.sites and problem.sites.row}
    small = 0 if problem.tied_arms else len(problem.small_arms)
    if small and len(set(problem.x[problem.treatment])) == small + 1:
        barred.add(problem.treatment)
    return [
        index
        for index, variable in enumerate(problem.variables)
        if len(variable.levels) <= MOST_INTERACTING_LEVELS and index not in barred
    ]


def _interacting_pairs(outcome: Outcome, shape: Shape, rows: Rows, usable: list[int]) -> list[Pair]:
    """All of a few pairs. Of many, those whose product best explains a linear model's errors."""
    if not shape.interacts:
        return []
    pairs = list(combinations(usable, 2))
    if len(pairs) <= _MOST_PAIRS:
        return pairs
    straight = Linear(levels=shape.levels, evidence=shape.evidence, site=shape.site)
    line = _model(outcome, straight.formula(rows.x))
    statistics = _product_score_tests(line, rows)
    slopes = line.formula.slope_spans
    strengths = {
        (first, second): statistics[slopes[first], slopes[second]].max()
        for first, second in pairs
        if first in slopes and second in slopes
    }
    return sorted(sorted(strengths, key=lambda pair: -strengths[pair])[:_MOST_PAIRS])


def _product_score_tests(line: Model, rows: Rows) -> Array:
    """For the product of every two design columns: its squared score over that score's variance."""
    theta = find_peak(Likelihood(line, rows, penalised=True)).expansion.theta
    design = line.formula.design(rows.x)
    gradients = line.outcome.weighted_derivatives(
        line.eta(theta, design), rows.y, rows.weights
    ).gradient
    statistics = np.zeros((len(design), len(design)))
    for residuals in gradients[: line.outcome.linear_predictors]:
        weighted = design * residuals
        statistics += (weighted @ design.T) ** 2 / (weighted**2 @ design.T**2 + 1e-12)
    return statistics
