"""The links of optional measurements: a distribution for each, and weights for their gaps."""

from dataclasses import replace

import numpy as np
from msgspec import structs
from scipy.special import chdtri, expit, ndtri

from ..arrays import Array, independent_rng
from ..errors import DataError
from ..models.variables import Response, Variable
from .groups import FEWEST_IN_GROUP
from .regression import Regression, Task, regress
from .sample import Sample
from .settings import Settings

_MOST_QUANTILES = 100
_MOST_WEIGHT = 50


def measurement_response(variable: Variable, values: Array) -> Response:
    values = values[~np.isnan(values)]
    if len(values) and values.min() == values.max():
        raise DataError(f"The optional measurement '{variable.name}' is constant. Leave it out.")
    if classes := len(variable.levels):
        return Response("bernoulli" if classes == 2 else "categorical", classes)
    if len(values) and values.min() >= 0 and values.max() <= 1:
        return Response("ordered-beta" if np.isin(values, (0, 1)).any() else "beta")
    return Response("normal")


def regress_measurement(task: Task, settings: Settings) -> Regression:
    """A number with many ties or lopsided errors is modelled by the Normal scores of its ranks."""
    link, rows = regress(task, settings), len(task.y)
    if task.response.support != "real":
        return link
    errors = task.response.to_model(task.y) - _fitted(link, task.x)
    errors = (errors - errors.mean()) / (errors.std() or 1)
    lopsided = abs(np.mean(errors**3)) > max(0.4, 3 * np.sqrt(6 / rows))
    if not lopsided and np.unique(task.y, return_counts=True)[1].max() < max(0.15 * rows, 5):
        return link
    order, scores = (
        np.lexsort([independent_rng(settings.seed).random(rows), task.y]),
        np.empty(rows),
    )
    scores[order] = ndtri((np.arange(rows) + 0.5) / rows)
    groups = np.array_split(task.y[order], min(rows // FEWEST_IN_GROUP, _MOST_QUANTILES))
    quantiles = tuple(float(f"{group.mean():.10g}") for group in groups)
    link = regress(replace(task, response=Response("normal"), y=scores), settings)
    return structs.replace(link, response=Response("normal", quantiles=quantiles))


def gap_weights(sample: Sample, complete: np.ndarray) -> Array:
    """Let each complete row stand for those like it that have gaps.

    Where the gaps clearly follow the predictors or the outcome, a row weighs one over its chance
    of being complete. The weights add up to the number of patients that they are worth.
    """
    if (~complete).sum() < FEWEST_IN_GROUP:
        return np.ones(complete.sum())
    count, weights = len(sample.roles.predictors), sample.weights
    x, variables = (
        np.vstack([sample.x[:count], sample.y]),
        [*sample.variables[:count], sample.outcome],
    )
    task = Task(
        Response("bernoulli", 2), tuple(range(count + 1)), variables, x, complete * 1.0, weights
    )
    link, share = regress(task, Settings()), np.average(complete, weights=weights)
    gain = link.log_likelihood - weights @ np.log(np.where(complete, share, 1 - share))
    if 2 * gain < chdtri(link.degrees_of_freedom, 0.01):
        return np.ones(complete.sum())
    inverse = np.minimum(1 / expit(_fitted(link, x[:, complete])), _MOST_WEIGHT / share)
    return inverse * inverse.sum() / (inverse @ inverse)


def _fitted(link: Regression, x: Array) -> Array:
    parts = np.array_split(x, 1 + x.shape[1] // 8192, axis=1)
    return np.concatenate(
        [link.model.channels(link.theta, link.function.features(own))[0] for own in parts]
    )
