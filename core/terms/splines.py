"""A natural spline whose roughness, ∫(derivative of a given order)², is Σ coefficients².

A Normal prior on its coefficients is therefore the usual smoothing penalty. It is a function of
u = asinh((standardised - middle) / width): the predictor itself in the bulk of the data, and its
logarithm in a long tail, where a few patients would otherwise set the scale.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array, round_step
from .bases import CurvedBasis, Line


@dataclass(frozen=True, eq=False)
class Spline(CurvedBasis):
    middle: float
    width: float
    knots: Array
    order: int

    @classmethod
    def learn(cls, x: Array, knots: int, order: int) -> Self:
        line = Line.learn(x)
        standardised = line(x)[0]
        ordered = np.sort(standardised)
        middle, width = _compression(x, ordered, line)
        places = _place_knots(np.arcsinh((np.unique(ordered) - middle) / width), knots)
        unmixed = cls(
            line=line,
            mix=np.empty((0, 0)),
            middle=middle,
            width=width,
            knots=places,
            order=min(order, len(places) - 1),
        )
        return replace(unmixed, mix=unmixed._learn_mix(standardised))

    @property
    def is_logarithmic(self) -> bool:
        return self.middle == -self.line.centre / self.line.scale and self.line.centre > 0

    def raw(self, standardised: Array) -> list[Array]:
        """The powers of u that have no roughness, then a radial function at each knot."""
        u = np.arcsinh((standardised - self.middle) / self.width)
        return [*(u[None] ** power for power in range(1, self.order)), self._radial(u)]

    def _radial(self, u: Array) -> Array:
        """±|u - knot|^(2·order - 1)."""
        radial = u - self.knots[:, None]
        np.abs(radial, out=radial)
        minus_square = -radial
        minus_square *= radial
        for _ in range(self.order - 1):
            radial *= minus_square
        return radial

    def _learn_mix(self, standardised: Array) -> Array:
        """Take the line out of the raw functions, scale them, and rotate to principal axes."""
        raw = np.concatenate(self.raw(standardised))
        straight = np.stack([np.ones_like(standardised), standardised])
        on_line = np.linalg.solve(straight @ straight.T, straight @ raw.T).T
        residuals = raw - on_line @ straight
        covariance = residuals @ residuals.T / len(standardised)
        weights = self._prior_weights(covariance, u_deviation=raw[0].std())
        variances, axes = np.linalg.eigh(weights @ covariance @ weights.T)
        broadest_first = axes.T[variances > 1e-11][::-1]
        weights = broadest_first[: len(self.knots) - 2] @ weights
        return np.hstack([-weights @ on_line, weights])

    def _prior_weights(self, covariance: Array, u_deviation: float) -> Array:
        """Combinations of the raw functions that are alike and independent under the prior."""
        powers = self.order - 1
        # Radial coefficients that are orthogonal to the polynomials make the spline natural.
        natural = np.linalg.svd(np.vander(self.knots, self.order).T)[2][self.order :]
        roughness = natural @ -self._radial(self.knots) @ natural.T
        weights = np.zeros((powers + len(natural), len(covariance)))
        weights[powers:, powers:] = np.linalg.solve(np.linalg.cholesky(roughness), natural)
        has_free_square = powers > 1
        if has_free_square:
            weights[powers:, 1] = -(weights[powers:] @ covariance[:, 1]) / covariance[1, 1]
        weights /= np.sqrt(np.trace(weights @ covariance @ weights.T))
        if has_free_square:
            # A plain bend is expected to be twice the size of all finer detail.
            weights[1, 1] = 2 / np.sqrt(covariance[1, 1])
            weights /= np.sqrt(1 + 2**2)
        weights[0, 0] = 1 / u_deviation
        return weights


def _compression(x: Array, ordered: Array, line: Line) -> tuple[float, float]:
    """The `middle` and `width` of the asinh. `ordered` is `x`, standardised and sorted."""
    if x.min() >= 0:
        small, median, large = np.quantile(x[x > 0], [0.1, 0.5, 0.9])
        if large > np.e * median:  # A long tail, as in a concentration: nearly its logarithm.
            return -line.centre / line.scale, round_step(small) / line.scale
    lower, middle, upper = ordered[len(x) * np.arange(1, 4) // 4].round(1)
    return float(middle), float(max(2 * (upper - lower), 0.5))


def _place_knots(distinct: Array, count: int) -> Array:
    """Halfway between quantiles and even spacing, and rounded so that none is a patient's value."""
    if len(distinct) > count:
        quantiles = distinct[np.linspace(0, len(distinct) - 1, count).astype(np.intp)]
        even = np.linspace(distinct[0], distinct[-1], count)
        distinct = (quantiles + even) / 2
    knots = np.unique(distinct.round(2))
    return knots if len(knots) >= 3 else np.linspace(distinct[0], distinct[-1], 3).round(2)
