"""What a model believes about some patients' means, and the intervals that follow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri

from ..arrays import Array
from ..models.variables import Response

_Z = float(ndtri(0.975))
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(12)
_QUADRATURE = list(zip(_NODES, _WEIGHTS / _WEIGHTS.sum(), strict=True))
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


@dataclass(frozen=True)
class Belief:
    """Arrays run over classes, patients and treatments. Means are on the linked scale."""

    response: Response
    centre: Array
    find_errors: Callable[[], Array]
    sampled: bool
    bayesian: bool
    stretch: float
    channels: Array
    means: Array
    weights: Array
    """These three end in an axis of particles, which stand for the unknown measurements."""

    def interval(self) -> Array:
        """The estimate and its 95% interval, in the user's units."""
        return self._interval

    def at_peak(self) -> Array:
        """The mean at the fitted parameters, which needs no `errors` and so is quicker."""
        return self.response.unlink(self.centre)[None]

    @cached_property
    def errors(self) -> Array:
        """Along a last axis: draws less the centre, or loadings on independent standard Normals."""
        return self.find_errors()

    @cached_property
    def _interval(self) -> Array:
        """Under priors a chance is its posterior mean: the rate to expect among such patients."""
        interval = self.response.unlink(self._around(self.centre, self.errors))
        if self.bayesian and self.response.classes:
            if self.sampled:
                mean = expit(self.centre[..., None] + self.errors).mean(axis=-1)
            else:
                spread = np.sqrt(_dot(self.errors, self.errors))
                mean = sum(w * expit(self.centre + node * spread) for node, w in _QUADRATURE)
            interval[0] = mean / mean.sum(axis=0) if len(mean) > 1 else np.minimum(mean, 1)
            interval[1:] = (
                np.minimum(interval[1], interval[0]),
                np.maximum(interval[2], interval[0]),
            )
        return interval

    def log_odds_ratio(self, base: "Belief | None" = None) -> Array:
        """Less one `base` patient, or else each first treatment: linked, with its 95% interval."""
        base = base or self
        width = max(self.errors.shape[-1], base.errors.shape[-1])
        own, other = (
            np.pad(e, [(0, 0)] * 3 + [(0, width - e.shape[-1])])
            for e in (self.errors, base.errors[:, :, :1])
        )
        return self._around(self.centre - base.centre[:, :, :1], own - other)

    def difference(self) -> Array:
        """Each treatment less the first, in the user's units, with its 95% interval.

        For a Gaussian the interval is the difference's range over the pair's 1.96-sigma ellipse.
        It is exact when either mean is known, and holds 0 just when the odds ratio's holds 1.
        """
        unlink, centre = self.response.unlink, self.centre[..., None]
        base, others = self.errors[:, :, :1], self.errors
        if not self.sampled:
            base, others = _ellipse(base, others)
        spread = unlink(centre + others) - unlink(centre[:, :, :1] + base)
        estimate = self._interval[0] - self._interval[0, :, :, :1]
        if self.sampled:
            low, high = np.quantile(spread, [0.025, 0.975], axis=-1)
        else:
            low, high = spread.min(axis=-1), spread.max(axis=-1)
        return np.stack([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])

    def outcome_range(self, level: float) -> Array:
        """Where that share of such patients' scores fall.

        The likelihood's quantiles are widened, in quadrature on the linked scale, by the
        uncertainty of the mean and its scatter over unknown measurements.
        """
        response, z = (
            self.response,
            (self.channels * self.weights).sum(axis=-1).reshape(len(self.channels), -1),
        )
        middle = (self.means * self.weights).sum(axis=-1, keepdims=True)
        scatter = ((self.means - middle) ** 2 * self.weights).sum(axis=-1)
        variance = (self.errors**2).sum(axis=-1) / (self.errors.shape[-1] if self.sampled else 1)
        widening = ndtri(0.5 + level / 2) ** 2 * (variance + scatter)
        ends = []
        for side in (-1, 1):
            end = response.likelihood.quantile(z, np.full(z.shape[1], 0.5 + side * level / 2))
            reach = self.stretch * (response.link(end).reshape(self.centre.shape) - self.centre)
            ends.append(self.centre + side * np.sqrt(np.maximum(side * reach, 0) ** 2 + widening))
        return response.unlink(np.stack(ends))

    def _around(self, centre: Array, errors: Array) -> Array:
        if self.sampled:
            low, high = np.quantile(errors, [0.025, 0.975], axis=-1)
            return np.stack([centre, centre + np.minimum(low, 0), centre + np.maximum(high, 0)])
        reach = _Z * np.sqrt(_dot(errors, errors))
        return np.stack([centre, centre - reach, centre + reach])


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("...p,...p->...", first, second)


def _ellipse(base: Array, others: Array) -> tuple[Array, Array]:
    """Points round the joint 1.96-sigma ellipse, starting where the two differ most."""
    gap = others - base
    size = np.sqrt(_dot(gap, gap))
    along = _dot(base, gap) / np.maximum(size, 1e-300)
    across = np.sqrt(np.maximum(_dot(base, base) - along**2, 0))
    cos, sin = _Z * np.cos(_ANGLES), _Z * np.sin(_ANGLES)
    first = along[..., None] * cos + across[..., None] * sin
    return first, first + size[..., None] * cos
