"""The Beta distribution by mean and precision, and the ordered Beta (Kubinec 2023) built on it."""

from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from jax.nn import log_sigmoid, sigmoid
from numpyro import distributions as dist
from numpyro.distributions import constraints


def _log_gamma(x: jax.Array) -> jax.Array:
    """Stirling's series at x + 8, good to 1e-12. JAX's own is ten times slower to differentiate."""
    far, rising = x + 8, x * (x + 7)
    r = 1 / (far * far)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / far
    product = rising * (rising + 6) * (rising + 10) * (rising + 12)
    return (far - 0.5) * jnp.log(far) - far + 0.9189385332046727 + series - jnp.log(product)


class _Beta(dist.Beta):
    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        a, b = self.concentration1, self.concentration0
        logs = _log_gamma(jnp.stack([a + b, a, b]))
        return (a - 1) * jnp.log(value) + (b - 1) * jnp.log1p(-value) + logs[0] - logs[1] - logs[2]


def beta(eta: jax.Array, precision: jax.Array) -> dist.Beta:
    """The Beta distribution with mean sigmoid(eta), which is kept off 0 and 1."""
    eta = jnp.clip(eta, -30, 30)
    return _Beta(sigmoid(eta) * precision, sigmoid(-eta) * precision, validate_args=False)


class OrderedBeta(dist.Distribution):
    """P(0) = sigmoid(low - eta), P(1) = sigmoid(eta - high), and the rest is `beta`."""

    arg_constraints: ClassVar[dict[str, Any]] = {
        "eta": constraints.real,
        "precision": constraints.positive,
        "low": constraints.real,
        "high": constraints.real,
    }
    support = constraints.unit_interval

    def __init__(
        self, eta: jax.Array, precision: jax.Array, low: jax.Array, high: jax.Array
    ) -> None:
        self.eta, self.precision, self.low, self.high = jnp.broadcast_arrays(
            eta, precision, low, high
        )
        super().__init__(batch_shape=self.eta.shape, validate_args=False)

    @property
    def inside(self) -> dist.Beta:
        return beta(self.eta, self.precision)

    @property
    def log_masses(self) -> tuple[jax.Array, jax.Array, jax.Array]:
        """The log of the chance of 0, of a value inside, and of 1."""
        above, below = self.eta - self.low, self.high - self.eta
        between = log_sigmoid(above) + log_sigmoid(below) + jnp.log(-jnp.expm1(-above - below))
        return log_sigmoid(-above), between, log_sigmoid(-below)

    @property
    def mean(self) -> jax.Array:
        _, between, one = self.log_masses
        return jnp.exp(one) + jnp.exp(between) * self.inside.mean

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        zero, between, one = self.log_masses
        density = self.inside.log_prob(jnp.where((value > 0) & (value < 1), value, 0.5))
        return jnp.where(value <= 0, zero, jnp.where(value >= 1, one, between + density))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        first, second = jax.random.split(key)
        masses = dist.CategoricalLogits(jnp.stack(self.log_masses, axis=-1))
        part = masses.sample(first, sample_shape)
        return jnp.where(part == 1, self.inside.sample(second, sample_shape), part / 2)
