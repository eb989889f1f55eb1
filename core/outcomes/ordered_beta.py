"""A score that reaches its bounds (Kubinec 2023).

With cut-points c₀ < c₁: P(0) = sigmoid(c₀ - f(x) - g(x)), P(1) = sigmoid(f(x) + g(x) - c₁), and
between them the score is Beta with mean sigmoid(f(x)). The drift g has only slopes, and is 0 in the
textbook model. There the scores between, which say far more, would set the slopes for the bounds.

The rows of η are f, g, the Beta's shared parameter, c₁ - 2, and log((c₁ - c₀) / 4).
"""

from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from ..arrays import Array
from ..deferred import jax, jnp
from ..terms.priors import AT_BOUNDS
from .beta import (
    Beta,
    beta_distribution,
    beta_precision,
    beta_quantile,
    beta_spread_exponent,
    written_beta,
)
from .bounded import BoundedOutcome
from .compiled import distributions
from .outcome import Drift
from .written import Step, Symbols, Written, figure

_F, _G, _PRECISION = range(3)
_OF_BETA = np.array([_F, _PRECISION])


class OrderedBeta(BoundedOutcome):
    family = "ordered-beta"
    label = "Ordered Beta"
    described_as = "a score between bounds (ordered Beta)"
    holds_bounds = True
    shared_priors: ClassVar[tuple[float, ...]] = (10.0, 4.0, 1.0)
    spread_exponent = 1.0
    drift = Drift("Does it hold at the ends of the scale?", "at the ends", AT_BOUNDS)

    @property
    def drifts(self) -> int:
        return 1

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return distributions.BetaWithBounds(beta_distribution(eta[_OF_BETA]), _log_masses(eta))

    def spread_exponent_at(self, intercept: float, spread: float) -> float:
        return beta_spread_exponent(intercept, spread)

    def quantile(self, eta: Array, levels: Array) -> Array:
        return beta_quantile(eta[_OF_BETA], self.inner_part(eta, levels)[1])

    def inner_part(self, eta: Array, levels: Array) -> tuple[Beta, Array]:
        lower, upper = _cut_points(eta[_PRECISION:])
        at_zero, at_one = expit(lower - eta[_F] - eta[_G]), expit(eta[_F] + eta[_G] - upper)
        between = np.maximum(1 - at_zero - at_one, 1e-300)
        return Beta(self.columns), ((levels - at_zero) / between).clip(0, 1)

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        lower, upper = _cut_points(eta[_PRECISION:])
        return {
            "precision": beta_precision(eta[_PRECISION]),
            "lower cut-point": float(lower - eta[_G]),
            "upper cut-point": float(upper - eta[_G]),
        }

    def drifted(self, after: Array, before: Array, row: int) -> str:
        return f"the odds ratio there is {np.exp(min((after - before)[[_F, _G]].sum(), 700)):#.3g}"

    @property
    def effect_notes(self) -> list[str]:
        return ["An odds ratio is for the mean of the scores between the two ends of the scale."]

    def written(self, symbols: Symbols) -> Written:
        lower, upper = map(float, _cut_points(symbols.shared))
        at_ends = "(f + g)" if symbols.g else "f"
        steps = [
            Step("c0", figure(lower), "The lower cut-point"),
            Step("c1", figure(upper), "The upper cut-point"),
            Step("p0", f"1 / (1 + exp({at_ends} - c0))", "The chance of the lowest score"),
            Step("p1", f"1 / (1 + exp(c1 - {at_ends}))", "The chance of the highest score"),
        ]
        mean = self.written_mean("(p1 + (1 - p0 - p1) * m)")
        return Written([*steps, *written_beta(symbols), mean])


def _cut_points(shared: Any) -> tuple[Any, Any]:
    upper = 2 + shared[1]
    return upper - 4 * shared.__array_namespace__().exp(shared[2]), upper


def _log_masses(eta: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The log of the chance of 0, of a value between the bounds, and of 1."""
    log_sigmoid = jax.nn.log_sigmoid
    lower, upper = _cut_points(eta[_PRECISION:])
    above = eta[_F] + eta[_G] - lower
    below = upper - eta[_F] - eta[_G]
    between = log_sigmoid(above) + log_sigmoid(below) + jnp.log(-jnp.expm1(-above - below))
    return log_sigmoid(-above), between, log_sigmoid(-below)
