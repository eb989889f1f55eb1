"""How many parameters a model had to choose from, for each linear predictor."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..arrays import thinned
from ..engine.layout import allows_curves, may_interact
from ..posterior.fit import Fit
from ..posterior.problems import outcome_problem
from ..study.sample import Sample
from ..terms.formula import Formula
from ..terms.shapes import SHAPES
from ..terms.terms import Intercept, Slope

_MOST_ROWS = 20_000
type Columns = Counter[frozenset[int]]
"""By the predictors whose effect they are."""


class Parameters(NamedTuple):
    """Neither counts the intercept, or what all patients share, such as a spread."""

    candidates: int
    """Every design column and drift that was considered, though screened out or shrunk away."""
    straight: int
    """One for each number, and for each category or site but the first."""


def count_parameters(fit: Fit, sample: Sample) -> Parameters:
    """`sample` has the rows that were fitted."""
    model = fit.joint.regression.model
    formula = model.formula
    columns = _columns(formula) | _every_interaction(fit, sample)
    straight = sum(term.size for term in formula.terms if isinstance(term, Slope))
    if sample.site is not None and sample.sites is not None:
        # A fitted formula has a column for each named site, and one for all others.
        kept = formula.bases[sample.site].size
        contrasts = max(len(np.setdiff1d(sample.sites, [kept - 1])) - 1, 0)
        straight += contrasts
        for inputs in columns:
            if sample.site in inputs:
                columns[inputs] = columns[inputs] // kept * contrasts
    drifts = len(formula.drifting_columns) * model.outcome.drifts
    return Parameters(columns.total() + drifts, straight)


def _columns(formula: Formula) -> Columns:
    columns: Columns = Counter()
    for term in formula.terms:
        if not isinstance(term, Intercept):
            columns[frozenset(term.inputs)] += term.size
    return columns


def _every_interaction(fit: Fit, sample: Sample) -> Columns:
    """As the shape would lay them out if no pair were screened out."""
    settings = fit.settings
    patients = sample.weights.sum()
    shape = SHAPES[settings.model](
        levels=[len(variable.levels) for variable in sample.variables],
        evidence=patients * fit.outcome.information,
        penalised=settings.method != "mle",
        degree=settings.degree,
        site=sample.site,
    )
    if not (shape.interacts and allows_curves(fit.outcome, patients)):
        return Counter()
    problem = outcome_problem(sample, settings.seed)
    pairs = list(combinations(may_interact(problem), 2))
    unscreened = shape.formula(problem.x[:, thinned(sample.size, _MOST_ROWS)], pairs)
    return Counter({inputs: n for inputs, n in _columns(unscreened).items() if len(inputs) > 1})
