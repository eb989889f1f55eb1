"""A score that reaches its bounds (Kubinec 2023).

With cut-points c₀ < c₁: P(0) = sigmoid(c₀ - f(x)), P(1) = sigmoid(f(x) - c₁), and between them the
score is Beta with mean sigmoid(f(x)).
"""

from typing import Any, ClassVar

import numpy as np

from ..arrays import Array
from ..deferred import jax, jnp
from .beta import (
    beta_distribution,
    beta_precision,
    beta_quantile,
    beta_spread_exponent,
    written_beta,
)
from .bounded import BoundedOutcome
from .compiled import distributions, rowwise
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
        return distributions.BetaWithBounds(beta_distribution(eta), _log_masses(eta))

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
    log_sigmoid = jax.nn.log_sigmoid
    lower, upper = _cut_points(eta[1:])
    above = eta[0] - lower
    below = upper - eta[0]
    between = log_sigmoid(above) + log_sigmoid(below) + jnp.log(-jnp.expm1(-above - below))
    return log_sigmoid(-above), between, log_sigmoid(-below)


@rowwise
def _masses(eta: jax.Array) -> jax.Array:
    return jnp.exp(jnp.stack(_log_masses(eta)))
