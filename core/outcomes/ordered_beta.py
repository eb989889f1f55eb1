"""A score that reaches its bounds (Kubinec 2023).

With cut-points c₀ < c₁: P(0) = sigmoid(c₀ - f(x)), P(1) = sigmoid(f(x) - c₁), and between them the
score is Beta with mean sigmoid(f(x)).
"""

from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import log_sigmoid
from numpyro import distributions as dist
from numpyro.distributions import constraints

from ..arrays import Array
from .beta import (
    beta_distribution,
    beta_precision,
    beta_quantile,
    beta_spread_exponent,
    written_beta,
)
from .bounded import BoundedOutcome
from .compiled import rowwise
from .written import Step, Symbols, Written, figure


class OrderedBeta(BoundedOutcome):
    """The shared parameters are the Beta's, c₁ - 2, and log((c₁ - c₀) / 4)."""

    family = "ordered-beta"
    label = "Ordered Beta"
    described_as = "a score between bounds (ordered Beta)"
    holds_bounds = True
    shared_priors: ClassVar[tuple[float, ...]] = (10.0, 4.0, 1.0)
    spread_exponent = 1.0

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return _BetaWithBounds(beta_distribution(eta), _log_masses(eta))

    def spread_exponent_at(self, intercept: float, spread: float) -> float:
        return beta_spread_exponent(intercept, spread)

    def quantile(self, eta: Array, levels: Array) -> Array:
        at_zero, between, _ = _masses(eta)
        return beta_quantile(eta, np.clip((levels - at_zero) / np.maximum(between, 1e-300), 0, 1))

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        lower, upper = _cut_points(eta[1:])
        return {
            "precision": beta_precision(eta[1]),
            "lower cut-point": float(lower),
            "upper cut-point": float(upper),
        }

    def written(self, symbols: Symbols) -> Written:
        lower, upper = map(float, _cut_points(symbols.shared))
        steps = [
            Step("c0", figure(lower), "The lower cut-point"),
            Step("c1", figure(upper), "The upper cut-point"),
            Step("p0", "1 / (1 + exp(f - c0))", "The chance of the lowest score"),
            Step("p1", "1 / (1 + exp(c1 - f))", "The chance of the highest score"),
        ]
        mean = self.written_mean("(p1 + (1 - p0 - p1) * m)")
        return Written([*steps, *written_beta(symbols), mean])


def _cut_points(shared: Any) -> tuple[Any, Any]:
    upper = 2 + shared[1]
    return upper - 4 * jnp.exp(shared[2]), upper


def _log_masses(eta: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The log of the chance of 0, of a value between the bounds, and of 1."""
    lower, upper = _cut_points(eta[1:])
    above = eta[0] - lower
    below = upper - eta[0]
    between = log_sigmoid(above) + log_sigmoid(below) + jnp.log(-jnp.expm1(-above - below))
    return log_sigmoid(-above), between, log_sigmoid(-below)


@rowwise
def _masses(eta: jax.Array) -> jax.Array:
    return jnp.exp(jnp.stack(_log_masses(eta)))


class _BetaWithBounds(dist.Distribution):
    """A mixture of a mass at 0, a Beta, and a mass at 1."""

    support = constraints.unit_interval
    pytree_data_fields = ("inside", "log_masses")

    def __init__(self, inside: dist.Beta, log_masses: tuple[jax.Array, ...]) -> None:
        self.inside = inside
        self.log_masses = log_masses
        super().__init__(batch_shape=inside.batch_shape, validate_args=False)

    @property
    def mean(self) -> jax.Array:
        _, between, at_one = self.log_masses
        return jnp.exp(at_one) + jnp.exp(between) * self.inside.mean

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        at_zero, between, at_one = self.log_masses
        density = self.inside.log_prob(jnp.where((value > 0) & (value < 1), value, 0.5))
        return jnp.where(value <= 0, at_zero, jnp.where(value >= 1, at_one, between + density))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        part_key, inside_key = jax.random.split(key)
        parts = dist.CategoricalLogits(jnp.stack(self.log_masses, axis=-1))
        part = parts.sample(part_key, sample_shape)
        return jnp.where(part == 1, self.inside.sample(inside_key, sample_shape), part / 2)
