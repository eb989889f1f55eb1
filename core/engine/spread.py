"""What changes when an outcome has a spread s to estimate, such as a Normal's log σ.

The information about the coefficients β then grows as eᵏˢ, where k is the outcome's
`spread_exponent`. For an outcome with no spread, k is 0 and each function here changes nothing.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Array
from ..intervals import RANGE_LEVEL, TAILS
from .algebra import without_downward_curvature
from .model import Model


def set_apart(model: Model, information: Array, score: Array) -> tuple[Array, Array | None]:
    """The information with no terms between β and s, and those terms.

    Under a prior, β and its scales are learned given s, and s given them. Together, on few
    patients, they need not curve downward at all.

    ∂² log L / ∂β ∂s contains k times β's score. That has expectation zero, but is large where a
    prior holds β back, so it is left out. What remains is zero for a Normal.
    """
    if not model.outcome.spread_exponent or model.outcome.curves_downward:
        return information, None
    spread = model.coefficient_count
    coupling = np.zeros(model.size)
    coupling[:spread] = (
        information[spread, :spread] + model.outcome.spread_exponent * score[:spread]
    )
    apart = information.copy()
    apart[spread, :spread] = apart[:spread, spread] = 0
    # A patient far from the fit can curve a bounded likelihood the wrong way.
    apart[:spread, :spread] = without_downward_curvature(apart[:spread, :spread])
    return apart, coupling


def rejoined(model: Model, root: Array, covariance: Array, coupling: Array | None) -> Array:
    """Put the coupling back into a root of the covariance, as inverting by blocks would.

    β's best value moves with s at the slope -covariance · coupling, and the variance of s is
    divided by 1 - ρ², for their multiple correlation ρ. On few patients the estimate of ρ² can pass
    1, so it is capped at ½.
    """
    if coupling is None:
        return root
    spread = model.coefficient_count
    slopes = -covariance @ coupling
    squared_correlation = -(coupling @ slopes) * covariance[spread, spread]
    spread_errors = root[spread] / np.sqrt(1 - min(squared_correlation, 0.5))
    rejoined_root = root + np.outer(slopes, spread_errors)
    rejoined_root[spread] = spread_errors
    return rejoined_root


def restriction(model: Model, theta: Array, precision: Array, covariance: Array) -> Array:
    """The slope that integrating β out adds to the log-posterior of s, as in REML.

    It is the derivative of -½ log |information + precision|, which is -½ k times the effective
    degrees of freedom. One more degree of freedom, for a Normal a flat prior on σ, keeps a flexible
    fit to few patients from passing through every one with no spread at all.
    """
    spread = model.coefficient_count
    freedom = spread - precision[:spread] @ np.diag(covariance)[:spread]
    slope = np.zeros(model.size)
    exponent = model.outcome.spread_exponent_at(theta[0], theta[spread])
    slope[spread] = -0.5 * exponent * (freedom + 1)
    return slope


def residual_freedom(model: Model, patients: float, degrees_of_freedom: float) -> float:
    """The patients less the effective number of coefficients."""
    return max(patients - degrees_of_freedom + len(model.shared_spans), 2.0)


def student_factors(model: Model, residual: float) -> tuple[float, float]:
    """Integrating s out turns a Normal into Student's t, which widens an interval and a range."""
    if not model.outcome.spread_exponent:
        return 1.0, 1.0
    levels = np.array([TAILS[1], 0.5 + RANGE_LEVEL / 2])
    for_interval, for_range = stdtrit(residual, levels) / ndtri(levels)
    return float(for_interval), float(for_range)


def bessel_factor(model: Model, patients: float, residual: float) -> float:
    """How much wider a range must be, since maximum likelihood divides by n and not by n - p."""
    if not model.outcome.spread_exponent:
        return 1.0
    return float(np.sqrt(max(patients / residual, 1)))
