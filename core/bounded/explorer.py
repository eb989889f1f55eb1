"""The computations behind the explorer: worked examples, and each transformation's fitted line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, logit

from ..arrays import Array, Indices, thinned
from ..cohort.table import Cohort
from ..errors import DataError
from ..exploration.values import numbers
from ..outcomes.bounded import check_bounds, check_inside
from ..parallel import each
from . import transforms
from .transforms import Bounds

_FINEST = 1e-9
"""The least share of their own size that the bounds may span."""


@dataclass(frozen=True)
class Data:
    """A score in its original units, and what it is regressed on: a predictor, or else its rank."""

    name: str
    x: Array
    y: Array
    bounds: Bounds
    truth: Array | None = None
    """The true mean, where it is known."""

    @cached_property
    def centred(self) -> Array:
        return self.x - self.x.mean() if np.ptp(self.x) else np.zeros(len(self.x))

    @cached_property
    def slope_weights(self) -> Array:
        """Their product with a transformed score is its least-squares slope on x."""
        return self.centred / (self.centred @ self.centred or 1)


def _sigmoid_example(bounds: Bounds) -> Data:
    x = np.linspace(-10, 10, 100)
    y = _within(expit(x), bounds)
    return Data("y", x, y, bounds, truth=y)


def _beta_example(bounds: Bounds) -> Data:
    draws = np.random.default_rng(0).beta(2, 5, 300)
    return Data("y", _rank_scores(draws), transforms.from_unit(draws, bounds), bounds)


def _proportions_example(bounds: Bounds) -> Data:
    x = np.linspace(-3, 3, 400)
    proportions = np.random.default_rng(0).binomial(10, expit(x)) / 10
    return Data("y", x, _within(proportions, bounds), bounds, truth=_within(expit(x), bounds))


def _within(unit: Array, bounds: Bounds) -> Array:
    """Rescaled, and clipped because rounding can carry an exact 1 past the upper bound."""
    return transforms.clip(transforms.from_unit(unit, bounds), bounds)


_EXAMPLES = {
    "Noise-free sigmoid": _sigmoid_example,
    "Beta(2, 5) draws": _beta_example,
    "Noisy proportions with exact 0s and 1s": _proportions_example,
}
EXAMPLES = tuple(_EXAMPLES)


def example(name: str, bounds: Bounds) -> Data:
    check_inside(name, np.empty(0), bounds)
    _check_drawable(bounds)
    return _EXAMPLES[name](bounds)


def from_cohort(cohort: Cohort, column: str, predictor: str | None, bounds: Bounds) -> Data:
    cohort.check(filter(None, (column, predictor)))
    y = numbers(cohort, column)
    check_bounds(column, y[~np.isnan(y)], bounds)
    x = _rank_scores(y) if predictor is None else numbers(cohort, predictor)
    known = ~np.isnan(x + y)
    check_bounds(column, y[known], bounds)
    _check_drawable(bounds)
    return Data(cohort.title(column), x[known], y[known], bounds)


def _check_drawable(bounds: Bounds) -> None:
    low, high = bounds
    if high - low < _FINEST * max(abs(low), abs(high), 1):
        raise DataError(f"The bounds {low} and {high} are too close together to draw.")


def score_columns(cohort: Cohort) -> list[str]:
    return [name for name, kind in cohort.kinds.items() if kind == "number"]


def suggest_bounds(cohort: Cohort, column: str, strays: float = 0.1) -> Bounds:
    """0 to 1, 10 or 100 if under a share `strays` of the values lie beyond, to be pointed out.

    Otherwise the values' range.
    """
    values = pd.Series(numbers(cohort, column)).dropna()
    shares = {top: values.between(0, top).mean() for top in (1.0, 10.0, 100.0)}
    usual = [(0.0, top) for top, share in shares.items() if share == 1 or share > 1 - strays]
    return usual[0] if usual else (float(np.floor(values.min())), float(np.ceil(values.max())))


def _rank_scores(y: Array) -> Array:
    share = pd.Series(y).rank().to_numpy() / (np.isfinite(y).sum() + 1)
    return np.log(share / (1 - share))


@dataclass(frozen=True)
class Line:
    """A straight line through the transformed score, and its predictions in the score's units."""

    slope: float
    predicted: Array
    error: float
    """Root-mean-square, against the true mean where that is known and else against the score."""
    largest_error: float


def epsilon_lines(
    data: Data, epsilons: Sequence[float], shown: Indices | slice = slice(None)
) -> list[Line]:
    """Each is fitted to every row, and keeps its predictions for those `shown`."""
    target = data.y if data.truth is None else data.truth

    def fit(epsilon: float) -> Line:
        z = transforms.epsilon_logit(data.y, epsilon, data.bounds)
        slope = float(data.slope_weights @ z)
        predicted = transforms.inverse_epsilon_logit(z.mean() + slope * data.centred, data.bounds)
        errors = np.abs(predicted - target).round(13)  # An exact fit shows 0, not rounding error.
        typical = float(np.sqrt(errors @ errors / len(errors)))
        return Line(slope, predicted[shown], typical, float(errors.max()))

    return each(fit, epsilons)


def round_trip(y: Array, alpha: Any, beta: Any, bounds: Bounds) -> Array:
    log_odds = logit(transforms.regularise(y, alpha, beta, bounds))
    return transforms.inverse_beta_prior_logit(log_odds, alpha, beta, bounds, raw=True)


def prior_density(y: Array, alpha: Any, beta: Any, bounds: Bounds) -> Array:
    """The Beta(α, β) density between the bounds, per unit of the score."""
    low, high = bounds
    unit = transforms.to_unit(y, bounds)
    log_density = (alpha - 1) * np.log(unit) + (beta - 1) * np.log1p(-unit) - betaln(alpha, beta)
    return np.exp(log_density) / (high - low)


def _through_clip(raw: Array, bounds: Bounds) -> tuple[Array, Array]:
    low, high = bounds
    return transforms.clip(raw, bounds), ((raw > low) & (raw < high)).astype(float)


def _through_sigmoid(raw: Array, bounds: Bounds) -> tuple[Array, Array]:
    """The factor 4 makes it as steep as the clip in the middle."""
    low, high = bounds
    unit = expit(4 * (raw - (low + high) / 2) / (high - low))
    return transforms.from_unit(unit, bounds), 4 * unit * (1 - unit)


LIMITERS = {"Clip": _through_clip, "Sigmoid": _through_sigmoid}
"""Ways to keep a raw output within bounds. Each gives the result, and its gradient."""


def through(name: str, raw: Array, bounds: Bounds) -> tuple[Array, Array]:
    """A raw output through one of the `LIMITERS`, and the gradient."""
    return LIMITERS[name](raw, bounds)


def training_runs(data: Data, starts: Array, steps: int = 150) -> dict[str, Array]:
    """The error at each step of gradient descent on a line, from a flat one at each start."""
    rows = thinned(len(data.y), 1000)
    x = data.centred[rows] / (data.centred.std() or 1)
    y = data.y[rows]
    design = np.stack([np.ones_like(x), x])
    learning_rate = 0.5
    errors = {name: np.empty((len(starts), steps)) for name in LIMITERS}
    for name in LIMITERS:
        coefficients = np.column_stack([starts, np.zeros(len(starts))])
        for step in range(steps):
            output, gradient = through(name, coefficients @ design, data.bounds)
            misses = output - y
            errors[name][:, step] = np.sqrt(np.vecdot(misses, misses) / len(x))
            coefficients -= learning_rate * (misses * gradient) @ design.T / len(x)
    return errors
