"""The computations behind the explorer: worked examples, and each transformation's fitted line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, xlog1py, xlogy

from ..arrays import Array, thinned
from ..cohort.table import Cohort
from ..exploration.values import numbers
from ..outcomes.bounded import check_bounds, check_inside
from . import transforms
from .transforms import Bounds


@dataclass(frozen=True)
class Data:
    """A score in its original units, and what it is regressed on: a predictor, or else its rank."""

    name: str
    x: Array
    y: Array
    bounds: Bounds
    truth: Array | None = None
    """The true mean, where it is known."""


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
    return _EXAMPLES[name](bounds)


def from_cohort(cohort: Cohort, column: str, predictor: str | None, bounds: Bounds) -> Data:
    cohort.check(filter(None, (column, predictor)))
    y = numbers(cohort, column)
    check_bounds(column, y[~np.isnan(y)], bounds)
    x = _rank_scores(y) if predictor is None else numbers(cohort, predictor)
    known = ~np.isnan(x + y)
    check_bounds(column, y[known], bounds)
    return Data(cohort.title(column), x[known], y[known], bounds)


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
    raw: Array
    error: float
    """Root-mean-square, against the true mean where that is known and else against the score."""
    largest_error: float

    @property
    def pulled_in(self) -> int:
        return int((self.raw != self.predicted).sum())


def _fit(data: Data, z: Array) -> tuple[float, Array]:
    """The least-squares slope of a transformed score on x, and the fitted values."""
    x = data.x - data.x.mean()
    slope = float(x @ z / (x @ x)) if x.any() else 0.0
    return slope, z.mean() + slope * x


def _line(data: Data, slope: float, raw: Array) -> Line:
    predicted = transforms.clip(raw, data.bounds)
    target = data.y if data.truth is None else data.truth
    errors = np.abs(predicted - target).round(13)  # An exact fit shows 0, not rounding error.
    return Line(
        slope=slope,
        predicted=predicted,
        raw=raw,
        error=float(np.sqrt(np.mean(errors**2))),
        largest_error=float(errors.max()),
    )


def epsilon_line(data: Data, epsilon: float) -> Line:
    slope, fitted = _fit(data, transforms.epsilon_logit(data.y, epsilon, data.bounds))
    return _line(data, slope, transforms.inverse_epsilon_logit(fitted, data.bounds))


def epsilon_sweep(data: Data) -> pd.DataFrame:
    """The `error` and `slope` at each `epsilon` from 1e-12 to 0.4."""
    lines = {epsilon: epsilon_line(data, epsilon) for epsilon in np.geomspace(1e-12, 0.4, 48)}
    return pd.DataFrame(
        [(epsilon, line.error, line.slope) for epsilon, line in lines.items()],
        columns=["epsilon", "error", "slope"],
    )


def beta_prior_line(data: Data, alpha: float, beta: float) -> Line:
    slope, fitted = _fit(data, transforms.beta_prior_logit(data.y, alpha, beta, data.bounds))
    raw = transforms.inverse_beta_prior_logit(fitted, alpha, beta, data.bounds, raw=True)
    return _line(data, slope, raw)


def round_trip(y: Array, alpha: float, beta: float, bounds: Bounds) -> Array:
    log_odds = transforms.beta_prior_logit(y, alpha, beta, bounds)
    return transforms.inverse_beta_prior_logit(log_odds, alpha, beta, bounds)


def prior_density(y: Array, alpha: float, beta: float, bounds: Bounds) -> Array:
    """The Beta(α, β) density, per unit of the score."""
    low, high = bounds
    unit = transforms.to_unit(y, bounds)
    log_density = xlogy(alpha - 1, unit) + xlog1py(beta - 1, -unit) - betaln(alpha, beta)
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


def training_run(data: Data, start: float, steps: int = 150) -> pd.DataFrame:
    """The error at each step of gradient descent on a line, from a flat one at `start`."""
    rows = thinned(len(data.y), 1000)
    x = (data.x[rows] - data.x.mean()) / (data.x.std() or 1)
    y = data.y[rows]
    design = np.stack([np.ones_like(x), x])
    learning_rate = 0.5
    errors = {name: np.empty(steps) for name in LIMITERS}
    for name in LIMITERS:
        coefficients = np.array([start, 0.0])
        for step in range(steps):
            output, gradient = through(name, coefficients @ design, data.bounds)
            errors[name][step] = np.sqrt(np.mean((output - y) ** 2))
            coefficients -= learning_rate * design @ ((output - y) * gradient) / len(x)
    return pd.DataFrame(errors)
