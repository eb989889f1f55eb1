"""What grades and amounts share: an outcome says between which two ends a latent variable lies.

    P = F(upper) - F(lower)

The curvature is taken as if each end were linear in η. What that leaves out has expectation 0, and
without it the curvature is never negative, since F's density is log-concave.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .compiled import Weighted


class End(NamedTuple):
    density: Array
    """The latent variable's, at this end."""
    log_density_slope: Array
    slopes: Array
    """Of the end, by part of η and row."""


def derivatives_between(
    lower: End, upper: End, chances: Array, totals: Array, weights: Array, varying: int
) -> Weighted:
    """Of Σ weights · log(totals), which are the `chances` plus anything that η does not change.

    A row's curvature counts by its chance's share of the total, as in the EM algorithm.
    """
    below, above = lower.density / totals, upper.density / totals
    gradient = above * upper.slopes - below * lower.slopes
    outer_products = [
        (gradient, weights * totals / np.maximum(chances, 1e-12 * totals)),
        (upper.slopes, -weights * above * upper.log_density_slope),
        (lower.slopes, weights * below * lower.log_density_slope),
    ]
    curvature = np.zeros((varying, *gradient.shape))
    shared = np.zeros((len(gradient) - varying,) * 2)
    for slopes, sizes in outer_products:
        sized = slopes * sizes
        curvature += sized[:varying, None] * slopes
        shared += sized[varying:] @ slopes[varying:].T
    return Weighted(np.log(totals), gradient * weights, curvature, shared)


def polynomials(places: int) -> Array:
    """By degree and evenly spaced place. They are orthogonal, each with a mean square of 1."""
    grid = np.linspace(-1, 1, places)
    orthogonal, triangle = np.linalg.qr(np.polynomial.legendre.legvander(grid, places - 1))
    return (orthogonal * np.sign(np.diag(triangle))).T * np.sqrt(places)
