"""The models of optional measurements, and weights that make up for their gaps."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, expit, ndtri

from ..applicability.groups import FEWEST_IN_GROUP
from ..arrays import Array, independent_rng
from ..cohort.variable import Variable
from ..engine.layout import Problem
from ..engine.regression import Regression, regress
from ..outcomes.bernoulli import Bernoulli
from ..outcomes.scaling import NormalScores, Scaling
from ..study.sample import Sample
from ..study.settings import Settings

_MOST_QUANTILES = 100
_MOST_WEIGHT = 50
"""In multiples of the average."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """One row of `x`, modelled given some rows before it."""

    row: int
    inputs: tuple[int, ...]
    regression: Regression


def regress_measurement(problem: Problem, settings: Settings) -> Regression:
    """A number that its distribution plainly misfits is modelled by its ranks' Normal scores."""
    regression = regress(problem, settings)
    values = problem.y[0]
    if not regression.outcome.misfits(values, lambda: _linear_predictor(regression, problem.x)):
        return regression
    count = len(values)
    order = np.lexsort([independent_rng(settings.seed).random(count), values])  # Ties at random.
    scores = np.empty(count)
    scores[order] = ndtri((np.arange(count) + 0.5) / count)
    on_scores = replace(
        problem, outcome=replace(problem.outcome, scaling=Scaling()), y=scores[None]
    )
    regression = regress(on_scores, settings)
    groups = np.array_split(values[order], min(count // FEWEST_IN_GROUP, _MOST_QUANTILES))
    scaling = NormalScores(quantiles=tuple(float(f"{group.mean():.10g}") for group in groups))
    model = replace(regression.model, outcome=replace(regression.outcome, scaling=scaling))
    return replace(regression, model=model)


def gap_weights(sample: Sample, complete: np.ndarray) -> Array:
    """Let each complete row stand for those like it that have gaps.

    Where the gaps clearly follow the predictors or the outcome (by a likelihood-ratio test at 1%),
    a row weighs one over its chance of being complete. The weights add up to Kish's effective
    number of patients.
    """
    equal = np.ones(complete.sum())
    if (~complete).sum() < FEWEST_IN_GROUP:
        return equal
    predictors = len(sample.roles.predictors)
    problem = Problem(
        outcome=Bernoulli((Variable("complete", levels=("0", "1")),)),
        variables=[*sample.variables[:predictors], *sample.outcome.columns],
        x=np.vstack([sample.x[:predictors], sample.y]),
        y=complete[None].astype(float),
        weights=sample.weights,
    )
    regression = regress(problem, Settings())
    share = np.average(complete, weights=sample.weights)
    at_random = sample.weights @ np.log(np.where(complete, share, 1 - share))
    if 2 * (regression.log_likelihood - at_random) < chdtri(regression.degrees_of_freedom, 0.01):
        return equal
    chances = expit(_linear_predictor(regression, problem.x[:, complete]))
    weights = np.minimum(1 / chances, _MOST_WEIGHT / share)
    return weights * weights.sum() / (weights @ weights)


def _linear_predictor(regression: Regression, x: Array) -> Array:
    chunks = np.array_split(x, 1 + x.shape[1] // 8192, axis=1)
    return np.concatenate([regression.eta(chunk)[0] for chunk in chunks])
