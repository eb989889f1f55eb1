"""Three ways to fit an ordinary regression to an outcome in [a, b], each with its way back.

Every function takes and returns values in the outcome's own units, given `bounds=(a, b)`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from ..arrays import Array
from ..errors import DataError
from ..outcomes.bounded import check_bounds, check_inside

type Bounds = tuple[float, float]
UNIT: Bounds = (0.0, 1.0)


def to_unit(y: ArrayLike, bounds: Bounds = UNIT) -> Array:
    """Rescale to [0, 1]. Values outside the bounds are refused, never clipped."""
    y = np.asarray(y, float)
    check_inside("y", y, bounds)
    return (y - bounds[0]) / (bounds[1] - bounds[0])


def from_unit(unit: ArrayLike, bounds: Bounds = UNIT) -> Array:
    """The inverse of `to_unit`."""
    return bounds[0] + np.multiply(unit, np.diff(bounds)[0], dtype=float)


def clip(prediction: ArrayLike, bounds: Bounds = UNIT) -> Array:
    """Pull a prediction in to the bounds. Only inside them has it an inverse: itself."""
    check_inside("y", np.empty(0), bounds)
    return np.clip(np.asarray(prediction, float), *bounds)


def epsilon_logit(y: ArrayLike, epsilon: float, bounds: Bounds = UNIT) -> Array:
    """The log-odds of y, once it is moved at least ε (on the unit scale) from either bound."""
    if not 0 < epsilon < 0.5:
        raise DataError(
            f"ε is {epsilon:g}, and must be above 0 and below 0.5: "
            "at 0.5 every value becomes the middle."
        )
    limit = -logit(epsilon)
    return np.clip(logit(to_unit(y, bounds)), -limit, limit)


def inverse_epsilon_logit(z: ArrayLike, bounds: Bounds = UNIT) -> Array:
    """The sigmoid. It restores every value that lay ε or more from the bounds."""
    return clip(from_unit(expit(z), bounds), bounds)


def estimate_beta_prior(y: ArrayLike, bounds: Bounds = UNIT) -> tuple[float, float]:
    """α and β by moments: with mean m and variance v, c = m(1 - m)/v - 1, α = mc, β = (1 - m)c."""
    y = np.asarray(y, float)
    known = y[~np.isnan(y)]
    check_bounds("y", known, bounds)
    unit = to_unit(known, bounds)
    mean = float(unit.mean())
    strength = mean * (1 - mean) / float(unit.var()) - 1
    return from_mean_and_strength(mean, strength)


def from_mean_and_strength(mean: float, strength: float) -> tuple[float, float]:
    """α and β."""
    return mean * strength, (1 - mean) * strength


def regularise(y: ArrayLike, alpha: ArrayLike, beta: ArrayLike, bounds: Bounds = UNIT) -> Array:
    """(α + y)/(α + β + 1), on the unit scale: y beside α prior successes and β prior failures."""
    return np.add(alpha, to_unit(y, bounds)) / (np.add(alpha, beta) + 1)


def beta_prior_logit(y: ArrayLike, alpha: float, beta: float, bounds: Bounds = UNIT) -> Array:
    """The log-odds of the regularised value."""
    if not (alpha > 0 and beta > 0):
        raise DataError(
            f"α is {alpha:g} and β is {beta:g}. Both must be above 0, or a bound has no log-odds."
        )
    return logit(regularise(y, alpha, beta, bounds))


def inverse_beta_prior_logit(
    z: ArrayLike, alpha: float, beta: float, bounds: Bounds = UNIT, raw: bool = False
) -> Array:
    """sigmoid(z)(α + β + 1) - α. That spans (-α, 1 + β), so unless `raw` it is clipped."""
    unclipped = from_unit(expit(z) * (alpha + beta + 1) - alpha, bounds)
    return unclipped if raw else clip(unclipped, bounds)
