"""The computations behind the explorer: worked examples, and each transformation's fitted line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, xlog1py, xlogy

from ..arrays import Array, thinned
from ..cohort.table import Cohort
from ..exploration.rates import numbers
from ..inference.outcome import check_bounds, check_inside
from . import transforms
from .transforms import Bounds

EXAMPLES = ("Noise-free sigmoid", "Beta(2, 5) draws", "Noisy proportions with exact 0s and 1s")


@dataclass(frozen=True)
class Data:
    """A score in its own units, and what it is regressed on: a predictor, or else its own rank."""

    name: str
    x: Array
    y: Array
    bounds: Bounds
    truth: Array | None = None
    """The true mean, where it is known."""


def example(name: str, bounds: Bounds) -> Data:
    check_inside(name, np.empty(0), bounds)
    rng = np.random.default_rng(0)
    if name == EXAMPLES[0]:
        x = np.linspace(-10, 10, 100)
        y = truth = expit(x)
    elif name == EXAMPLES[1]:
        y = rng.beta(2, 5, 300)
        return Data("y", _rank_scores(y), transforms.from_unit(y, bounds), bounds)
    else:
        x = np.linspace(-3, 3, 400)
        y, truth = rng.binomial(10, expit(x)) / 10, expit(x)
    inside, mean = (
        transforms.clip(transforms.from_unit(own, bounds), bounds) for own in (y, truth)
    )
    return Data("y", x, inside, bounds, mean)


def from_cohort(cohort: Cohort, column: str, predictor: str | None, bounds: Bounds) -> Data:
    cohort.check(filter(None, (column, predictor)))
    y = numbers(cohort.frame[column]).to_numpy()
    check_bounds(column, y[~np.isnan(y)], bounds)
    x = _rank_scores(y) if predictor is None else numbers(cohort.frame[predictor]).to_numpy()
    known = ~np.isnan(x + y)
    check_bounds(column, y[known], bounds)
    return Data(column, x[known], y[known], bounds)


def score_columns(cohort: Cohort) -> list[str]:
    return [name for name, kind in cohort.kinds.items() if kind == "number"]


def suggest_bounds(cohort: Cohort, column: str) -> Bounds:
    """0 to 1, 10 or 100 if nearly all values fit, so the rest are pointed out; else their range."""
    values = numbers(cohort.frame[column]).dropna()
    usual = [(0.0, top) for top in (1.0, 10.0, 100.0) if values.between(0, top).mean() > 0.9]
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
    x = data.x - data.x.mean()
    slope = float(x @ z / (x @ x)) if x.any() else 0.0
    return slope, z.mean() + slope * x


def _line(data: Data, slope: float, raw: Array) -> Line:
    predicted = transforms.clip(raw, data.bounds)
    errors = np.abs(predicted - (data.y if data.truth is None else data.truth)).round(13)
    return Line(slope, predicted, raw, float(np.sqrt(np.mean(errors**2))), float(errors.max()))


def epsilon_line(data: Data, epsilon: float) -> Line:
    slope, fitted = _fit(data, transforms.epsilon_logit(data.y, epsilon, data.bounds))
    return _line(data, slope, transforms.inverse_epsilon_logit(fitted, data.bounds))


def epsilon_sweep(data: Data) -> pd.DataFrame:
    """The `error` and `slope` at each `epsilon` from 1e-12 to 0.4."""
    lines = {epsilon: epsilon_line(data, epsilon) for epsilon in np.geomspace(1e-12, 0.4, 48)}
    return pd.DataFrame(
        [(e, own.error, own.slope) for e, own in lines.items()],
        columns=["epsilon", "error", "slope"],
    )


def beta_prior_line(data: Data, alpha: float, beta: float) -> Line:
    slope, fitted = _fit(data, transforms.beta_prior_logit(data.y, alpha, beta, data.bounds))
    return _line(
        data, slope, transforms.inverse_beta_prior_logit(fitted, alpha, beta, data.bounds, raw=True)
    )


def round_trip(y: Array, alpha: float, beta: float, bounds: Bounds) -> Array:
    there = transforms.beta_prior_logit(y, alpha, beta, bounds)
    return transforms.inverse_beta_prior_logit(there, alpha, beta, bounds)


def prior_density(y: Array, alpha: float, beta: float, bounds: Bounds) -> Array:
    """Per unit of the score."""
    unit = transforms.to_unit(y, bounds)
    return np.exp(xlogy(alpha - 1, unit) + xlog1py(beta - 1, -unit) - betaln(alpha, beta)) / (
        bounds[1] - bounds[0]
    )


def through(name: str, raw: Array, bounds: Bounds) -> tuple[Array, Array]:
    """A raw output through the "Clip", or a "Sigmoid" as steep in the middle; and the gradient."""
    low, high = bounds
    if name == "Clip":
        return transforms.clip(raw, bounds), ((raw > low) & (raw < high)).astype(float)
    smooth = expit(4 * (raw - (low + high) / 2) / (high - low))
    return transforms.from_unit(smooth, bounds), 4 * smooth * (1 - smooth)


def training_run(data: Data, start: float, steps: int = 150) -> pd.DataFrame:
    """The error at each step of gradient descent on a line, from a flat one at `start`."""
    some = thinned(len(data.y), 1000)
    x, y = (data.x[some] - data.x.mean()) / (data.x.std() or 1), data.y[some]
    inputs, errors = np.stack([np.ones_like(x), x]), {}
    for name in ("Clip", "Sigmoid"):
        theta, errors[name] = np.array([start, 0.0]), np.empty(steps)
        for step in range(steps):
            output, gradient = through(name, theta @ inputs, data.bounds)
            errors[name][step] = np.sqrt(np.mean((output - y) ** 2))
            theta -= 0.5 * inputs @ ((output - y) * gradient) / len(x)
    return pd.DataFrame(errors)
