"""The model of a column that a new patient may lack: a measurement, or a predictor with gaps."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ..applicability.groups import FEWEST_IN_GROUP
from ..arrays import Array, independent_rng
from ..engine.layout import Problem
from ..engine.regression import Regression, regress
from ..outcomes.scaling import NormalScores, Scaling
from ..study.settings import Settings

_MOST_QUANTILES = 100


@dataclass(frozen=True, eq=False)
class Measurement:
    """One row of `x`, modelled given some that are known or come before it."""

    row: int
    inputs: tuple[int, ...]
    regression: Regression
    is_predictor: bool = False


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


def _linear_predictor(regression: Regression, x: Array) -> Array:
    chunks = np.array_split(x, 1 + x.shape[1] // 8192, axis=1)
    return np.concatenate([regression.eta(chunk)[0] for chunk in chunks])
