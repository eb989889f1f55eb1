"""NumPyro distributions of our own. Importing them imports NumPyro, so outcomes defer it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..deferred import dist, jax, jnp


class LogChance(dist.Distribution):
    """A distribution that is known by its log-density alone."""

    support = dist.constraints.real

    def __init__(self, log_chance: Callable[[Any], Any], rows: int) -> None:
        self.log_chance = log_chance
        super().__init__(batch_shape=(rows,), validate_args=False)

    def log_prob(self, value: Any, intermediates: Any = None) -> Any:
        return self.log_chance(value)


class FloatCategorical(dist.CategoricalLogits):
    """Takes its classes as the floats that every outcome is held in."""

    def log_prob(self, value: Any, intermediates: Any = None) -> Any:
        return super().log_prob(jnp.asarray(value, int))


class QuickBeta(dist.Beta):
    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        a = self.concentration1
        b = self.concentration0
        of_sum, of_a, of_b = log_gamma(jnp.stack([a + b, a, b]))
        return (a - 1) * jnp.log(value) + (b - 1) * jnp.log1p(-value) + of_sum - of_a - of_b


def log_gamma(x: jax.Array) -> jax.Array:
    """Stirling's series at x + 8, good to 1e-12. JAX's own is ten times slower to differentiate."""
    shifted = x + 8
    r = 1 / (shifted * shifted)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / shifted
    stirling = (shifted - 0.5) * jnp.log(shifted) - shifted + 0.5 * np.log(2 * np.pi) + series
    # Γ(x + 8) = x (x + 1) ... (x + 7) Γ(x), with the factors paired from the outside in.
    outer = x * (x + 7)
    return stirling - jnp.log(outer * (outer + 6) * (outer + 10) * (outer + 12))


class BetaWithBounds(dist.Distribution):
    """A mixture of a mass at 0, a Beta, and a mass at 1."""

    support = dist.constraints.unit_interval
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


class InvertibleKumaraswamy(dist.Kumaraswamy):
    def icdf(self, q: Any) -> Any:
        return (-jnp.expm1(jnp.log1p(-q) / self.concentration0)) ** (1 / self.concentration1)
