"""Coordinates in which NUTS moves well, since a scale and its coefficients form a funnel.

Each is only a change of variables: a poor approximation in it makes NUTS slower, and never wrong.
A position is a value for each learned scale, and then ε, which has one for each parameter.
`to_sites` gives the NumPyro model's sites there, and the log-Jacobian but for a constant.
"""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..deferred import jax, jnp
from .model import Model
from .peak import Peak
from .scales import Evidence

type Sites = dict[str, Any]


class Whitened(NamedTuple):
    """Positions (v, ε) that would be standard Normal if Laplace's approximation were exact.

    `scales.py` has approximate posterior chances q for each scale, and the scale is q's quantile at
    Φ(v). If the log-likelihood is near the quadratic b · θ - ½ θᵀ H θ, then with
    L Lᵀ = H + diag(τ⁻²), θ = L⁻ᵀ (L⁻¹ b + ε).

    No gradient passes through the scales, since it is infinite where a term appears. NUTS stays
    exact with any force that depends on the position alone, and that on v is then -v.
    """

    chances: Array
    prior_chances: Array
    """q and the prior, by learned block and cell of the grid of scales."""
    information: Array
    linear_part: Array
    """H and b."""

    @classmethod
    def near(cls, model: Model, peak: Peak, caution: float) -> Whitened:
        """q is mixed with the prior, by `caution` for a block of one coefficient and less for more.

        Where a column separates the outcomes, its slope can be far larger than the quadratic says.
        """
        blocks = model.learned_blocks
        prior = np.exp([block.prior.log_weights for block in blocks]) + 1e-300
        approximate = np.array([Evidence.about(block, peak.gaussian).weights for block in blocks])
        shares = np.array([[caution / len(block.indices) ** 2] for block in blocks])
        information = peak.expansion.information
        theta = peak.expansion.theta
        return cls(
            chances=(1 - shares) * approximate + shares * prior,
            prior_chances=prior,
            information=information,
            linear_part=information @ theta + peak.prior_precision * theta,
        )

    @property
    def jumping(self) -> int:
        """How many of a position's first values move the density in jumps."""
        return len(self.chances)

    def start(self, rng: np.random.Generator) -> Array:
        return rng.normal(size=len(self.chances) + len(self.linear_part))

    def to_sites(self, model: Model, position: Any) -> tuple[Sites, Any]:
        v, epsilon = jnp.split(position, [len(self.chances)])
        scale_scores, log_stretch = self._scale_scores(jax.lax.stop_gradient(v))
        precision = jnp.diag(model.scales(scale_scores) ** -2.0) + self.information
        root = jax.lax.linalg.cholesky(precision, symmetrize_input=False)
        shifted = jax.scipy.linalg.solve_triangular(root, self.linear_part, lower=True) + epsilon
        theta = jax.scipy.linalg.solve_triangular(root, shifted, lower=True, trans="T")
        of_scales = log_stretch + (scale_scores @ scale_scores - v @ v) / 2
        log_jacobian = of_scales - jnp.log(jnp.diag(root)).sum()
        return {"scale_scores": scale_scores, "theta": theta}, log_jacobian

    def _scale_scores(self, v: Any) -> tuple[Any, Any]:
        """From q's level Φ(v) to the prior's at the same scale, and the log of that slope."""
        below = self.chances.cumsum(axis=1) - self.chances
        passed = jax.scipy.special.ndtr(v)[:, None] - below
        is_in_cell = (passed >= 0) & (passed < self.chances)
        levels = (jnp.clip(passed / self.chances, 0, 1) * self.prior_chances).sum(axis=1)
        log_slopes = jnp.where(is_in_cell, jnp.log(self.prior_chances / self.chances), 0)
        return jax.scipy.special.ndtri(jnp.clip(levels, 1e-15, 1 - 1e-15)), log_slopes.sum()


class NonCentred(NamedTuple):
    """θ = τ ε. A network's posterior is curved, so the quadratic at its peak is no guide to it."""

    peak_position: Array

    @classmethod
    def near(cls, model: Model, peak: Peak, caution: float) -> NonCentred:
        median_scores = np.zeros(len(model.learned_blocks))
        return cls(np.concatenate([median_scores, peak.expansion.theta / model.median_scales]))

    @property
    def jumping(self) -> int:
        return 0

    def start(self, rng: np.random.Generator) -> Array:
        return self.peak_position + 0.02 * rng.normal(size=len(self.peak_position))

    def to_sites(self, model: Model, position: Any) -> tuple[Sites, Any]:
        scale_scores, epsilon = jnp.split(position, [len(model.learned_blocks)])
        scales = model.scales(scale_scores)
        return {"scale_scores": scale_scores, "theta": scales * epsilon}, jnp.log(scales).sum()


def coordinates_near(model: Model, peak: Peak, caution: float) -> Whitened | NonCentred:
    kind = Whitened if model.formula.is_linear and model.learned_blocks else NonCentred
    return kind.near(model, peak, caution)
