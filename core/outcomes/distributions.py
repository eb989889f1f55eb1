"""NumPyro distributions of our own. Importing them imports NumPyro, so outcomes defer it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..deferred import dist, jax, jnp

_FAR_LOG = 36.0
"""A number whose log is below minus this is lost in rounding beside 1."""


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


class MedianKumaraswamy(dist.Distribution):
    """The distribution function is 1 - (1 - yᵃ)ᵇ, so b = log ½ / log(1 - medianᵃ).

    For scores that lie close together b overflows, so only its log is used.
    """

    support = dist.constraints.unit_interval
    pytree_data_fields = ("a", "log_b")

    def __init__(self, log_median: jax.Array, a: jax.Array) -> None:
        self.a = a
        self.log_b = np.log(np.log(2)) - _log_hazard(jnp.minimum(a * log_median, -1e-13))
        super().__init__(batch_shape=jnp.shape(self.log_b), validate_args=False)

    @property
    def mean(self) -> jax.Array:
        """b B(1 + 1/a, b), which for a large b falls as its power -1/a."""
        held = jnp.minimum(self.log_b, _FAR_LOG)
        beta = jax.scipy.special.betaln(1 + 1 / self.a, jnp.exp(held))
        return jnp.exp(held + beta - (self.log_b - held) / self.a)

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        log_value = jnp.log(value)
        hazard = _log_hazard(self.a * log_value)
        tail = jnp.exp(hazard) - jnp.exp(self.log_b + hazard)
        return jnp.log(self.a) + self.log_b + (self.a - 1) * log_value + tail

    def icdf(self, q: Any) -> Any:
        hazard = jnp.log(-jnp.log1p(-q)) - self.log_b
        held = jnp.maximum(hazard, -_FAR_LOG)
        return jnp.exp((jnp.log(-jnp.expm1(-jnp.exp(held))) + hazard - held) / self.a)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        return self.icdf(jax.random.uniform(key, sample_shape + self.batch_shape))


def _log_hazard(log_chance: jax.Array) -> jax.Array:
    """log(-log(1 - p)), which for a small p is log p."""
    held = jnp.maximum(log_chance, -_FAR_LOG)
    return jnp.log(-jnp.log1p(-jnp.exp(held))) + (log_chance - held)
