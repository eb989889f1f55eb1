"""A score strictly inside its bounds: y ~ Beta(μφ, (1 - μ)φ), with mean μ = sigmoid(f(x))."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import betaincinv, expit

from ..arrays import Array
from ..deferred import dist, jax, jnp
from .bounded import BoundedOutcome
from .compiled import distributions, rowwise
from .written import Step, Symbols, Written, figure


class Beta(BoundedOutcome):
    """The shared parameter is log φ - 1."""

    family = "beta"
    label = "Beta"
    described_as = "a score between bounds (Beta)"
    shared_priors: ClassVar[tuple[float, ...]] = (10.0,)
    spread_exponent = 1.0

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return beta_distribution(eta)

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        return eta[:1]

    def spread_exponent_at(self, intercept: float, spread: float) -> float:
        return beta_spread_exponent(intercept, spread)

    def quantile(self, eta: Array, levels: Array) -> Array:
        return beta_quantile(eta, levels)

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        return {"precision": beta_precision(eta[1])}

    def written(self, symbols: Symbols) -> Written:
        return Written([*written_beta(symbols), self.written_mean("m")])


def beta_spread_exponent(log_odds: float, shared: float) -> float:
    """The information on the log-odds is about 1 + a, for the smaller concentration a.

    So it stops growing with φ once a is below 1. To take it as growing there would reward a small
    φ, and draw the mean of a few scores near a bound many times too far from it.
    """
    return min(float(expit(-abs(log_odds))) * beta_precision(shared), 1.0)


def written_beta(symbols: Symbols) -> list[Step]:
    return [
        Step("m", "1 / (1 + exp(-f))", "The Beta's mean, as a share of the scale"),
        Step("phi", figure(beta_precision(symbols.shared[0])), "The Beta's precision"),
    ]


def beta_precision(shared: float) -> float:
    return float(np.exp(1 + shared))


def beta_distribution(eta: jax.Array) -> dist.Beta:
    """From the log-odds of the mean, which is kept off 0 and 1, and log φ - 1."""
    log_odds = jnp.clip(eta[0], -30, 30)
    precision = jnp.exp(1 + eta[1])
    successes = jax.nn.sigmoid(log_odds) * precision
    failures = jax.nn.sigmoid(-log_odds) * precision
    return distributions.QuickBeta(successes, failures, validate_args=False)


def beta_quantile(eta: Array, levels: Array) -> Array:
    successes, failures = _concentrations(eta[:2])
    return betaincinv(successes, failures, levels)


@rowwise
def _concentrations(eta: jax.Array) -> jax.Array:
    beta = beta_distribution(eta)
    return jnp.stack([beta.concentration1, beta.concentration0])
