"""Likelihoods: one NumPyro distribution each. JAX supplies the derivatives.

A likelihood reads *channels* `z`, a row each: first the `outputs` that the shape computes from a
patient's predictors, then the `extras` that all patients share, such as a precision.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import logit, logsumexp
from numpyro import distributions as dist
from scipy.special import betaincinv

from ..arrays import Array, contrasts
from .betas import OrderedBeta, beta
from .compiled import rowwise

LIKELIHOODS: dict[str, type["Likelihood"]] = {}


class Likelihood:
    """A subclass gives `name`, `label`, `distribution` and, unless that has one, `quantile`."""

    name: ClassVar[str]
    label: ClassVar[str]
    support: ClassVar[str]
    """"two" or "many" classes, the "real" line, or the "open" or "closed" unit interval."""
    extras: ClassVar[tuple[float, ...]] = ()
    """The prior standard deviation of each shared parameter."""
    sharpness: ClassVar[float] = 0.0
    """If the first extra is a spread: how the log of the information about f grows with it."""

    def __init_subclass__(cls) -> None:
        LIKELIHOODS[cls.name] = cls

    def __init__(self, classes: int) -> None:
        self.outputs = max(classes - 1, 1)
        self.channels = self.outputs + len(self.extras)

    def distribution(self, z: jax.Array) -> Any:
        """The outcome's NumPyro distribution for each patient."""
        raise NotImplementedError

    def linked_mean(self, z: jax.Array) -> jax.Array:
        """The log-odds of the mean (the mean itself where unbounded); a row for each class."""
        return z[:1]

    def quantile(self, z: Array, level: Array) -> Array:
        """The outcome at these levels of its distribution. Uniform levels simulate it."""
        return self._inverse_cdf(z, level)

    def shared(self, extras: Array) -> dict[str, float]:
        """The shared parameters under their usual names."""
        return {}

    def derivatives(self, z: Array, y: Array) -> tuple[Array, Array, Array]:
        """Each row's log-density, its gradient in `z`, and minus its second derivatives."""
        rows, size = self._derivatives(z, y), self.channels
        return rows[0], rows[1 : size + 1], rows[size + 1 :].reshape(size, size, -1)

    def mean_and_slopes(self, z: Array) -> tuple[Array, Array]:
        """`linked_mean`, and its derivative in each channel."""
        rows = self._mean_and_slopes(z)
        return rows[0], rows[1:]

    def _with_slopes(self, function: Callable[..., Any], z: jax.Array) -> tuple[Any, Any]:
        """A row-wise function's value, and its derivative in each channel."""
        directions = jnp.broadcast_to(np.eye(self.channels)[:, :, None], (self.channels, *z.shape))
        return jax.vmap(lambda along: jax.jvp(function, (z,), (along,)), out_axes=(None, 0))(
            directions
        )

    @cached_property
    def _derivatives(self) -> Callable[..., Array]:
        def compute(z: jax.Array, y: jax.Array) -> jax.Array:
            def first_order(z: jax.Array) -> tuple[jax.Array, jax.Array]:
                density, back = jax.vjp(lambda z: self.distribution(z).log_prob(y), z)
                return density, back(jnp.ones_like(density))[0]

            (density, score), (_, second) = self._with_slopes(first_order, z)
            return jnp.concatenate([density[None], score, -second.reshape(-1, len(y))])

        return rowwise(compute)

    @cached_property
    def _mean_and_slopes(self) -> Callable[..., Array]:
        def compute(z: jax.Array) -> jax.Array:
            mean, slopes = self._with_slopes(self.linked_mean, z)
            return jnp.concatenate([mean[None], slopes])

        return rowwise(compute)

    @cached_property
    def _inverse_cdf(self) -> Callable[..., Array]:
        return rowwise(lambda z, level: self.distribution(z).icdf(level))


class Bernoulli(Likelihood):
    name, label, support = "bernoulli", "Yes or no (Bernoulli)", "two"

    def distribution(self, z: jax.Array) -> Any:
        # NumPyro's gradient is wrong at a logit of exactly 0, where every fit starts.
        logits = jnp.where(z[0] == 0, z[0] + 1e-30, z[0])
        return dist.BernoulliLogits(logits, validate_args=False)

    @cached_property
    def _inverse_cdf(self) -> Callable[..., Array]:
        return rowwise(lambda z, level: (level > 1 - self.distribution(z).mean) * 1.0)


class _Classes(dist.CategoricalLogits):
    """Takes its classes as the floats that every outcome is held in."""

    def log_prob(self, value: Any, intermediates: Any = None) -> Any:
        return super().log_prob(jnp.asarray(value, int))

    def icdf(self, q: Any) -> Any:
        return (jnp.cumsum(self.probs, axis=-1)[..., :-1] < q[..., None]).sum(axis=-1) * 1.0


class Categorical(Likelihood):
    name, label, support = "categorical", "Several classes (categorical)", "many"

    @cached_property
    def to_logits(self) -> Array:
        """From the outputs to a logit for each class. No class is the reference."""
        return contrasts(self.outputs + 1) / np.sqrt(2)

    def distribution(self, z: jax.Array) -> Any:
        return _Classes(z.T @ self.to_logits.T, validate_args=False)

    def linked_mean(self, z: jax.Array) -> jax.Array:
        logits = self.distribution(z).logits.T
        others = [jnp.delete(logits, own, axis=0) for own in range(len(logits))]
        return logits - logsumexp(jnp.stack(others), axis=1)


class Normal(Likelihood):
    name, label, support, extras = "normal", "Normal", "real", (10.0,)
    sharpness = -2.0

    def distribution(self, z: jax.Array) -> Any:
        return dist.Normal(z[0], jnp.exp(z[1]), validate_args=False)

    def shared(self, extras: Array) -> dict[str, float]:
        return {"sigma": float(np.exp(extras[0]))}


class Beta(Likelihood):
    name, label, support, extras = "beta", "Beta", "open", (10.0,)
    sharpness = 1.0

    def distribution(self, z: jax.Array) -> Any:
        return beta(z[0], jnp.exp(1 + z[1]))

    def quantile(self, z: Array, level: Array) -> Array:
        return betaincinv(*self._concentrations(z), level)

    def shared(self, extras: Array) -> dict[str, float]:
        return {"precision": float(np.exp(1 + extras[0]))}

    @cached_property
    def _concentrations(self) -> Callable[..., Array]:
        def compute(z: jax.Array) -> jax.Array:
            inside = Beta.distribution(self, z)
            return jnp.stack([inside.concentration1, inside.concentration0])

        return rowwise(compute)


class Kumaraswamy(Likelihood):
    """The shape gives the log-odds of the median."""

    name, label, support, extras = "kumaraswamy", "Kumaraswamy", "open", (10.0,)
    sharpness = 2.0

    def distribution(self, z: jax.Array) -> Any:
        power = jnp.exp(z[1])
        exponent = jnp.clip(power * jax.nn.log_sigmoid(z[0]), -250, -1e-13)
        second = np.log(0.5) / jnp.log1p(-jnp.exp(exponent))
        return dist.Kumaraswamy(power, second, validate_args=False)

    def linked_mean(self, z: jax.Array) -> jax.Array:
        return _log_odds(self.distribution(z).mean)

    def shared(self, extras: Array) -> dict[str, float]:
        return {"shape": float(np.exp(extras[0]))}

    @cached_property
    def _inverse_cdf(self) -> Callable[..., Array]:
        def compute(z: jax.Array, level: jax.Array) -> jax.Array:
            own = self.distribution(z)
            return (-jnp.expm1(jnp.log1p(-level) / own.concentration0)) ** (1 / own.concentration1)

        return rowwise(compute)


class OrderedBetaLikelihood(Beta):
    """The extras are the precision, the upper cut-point, and the gap down to the lower one."""

    name, label, support, extras = "ordered-beta", "Ordered Beta", "closed", (10.0, 4.0, 1.0)  # type: ignore[assignment]

    def distribution(self, z: jax.Array) -> Any:
        high = 2 + z[2]
        return OrderedBeta(z[0], jnp.exp(1 + z[1]), high - 4 * jnp.exp(z[3]), high)

    def linked_mean(self, z: jax.Array) -> jax.Array:
        return _log_odds(self.distribution(z).mean)

    def quantile(self, z: Array, level: Array) -> Array:
        zero, between, _ = self._masses(z)
        return super().quantile(z, np.clip((level - zero) / np.maximum(between, 1e-300), 0, 1))

    def shared(self, extras: Array) -> dict[str, float]:
        high = float(2 + extras[1])
        cuts = {"lower cut-point": high - 4 * float(np.exp(extras[2])), "upper cut-point": high}
        return super().shared(extras) | cuts

    @cached_property
    def _masses(self) -> Callable[..., Array]:
        return rowwise(lambda z: jnp.exp(jnp.stack(self.distribution(z).log_masses)))


def _log_odds(mean: jax.Array) -> jax.Array:
    return logit(jnp.clip(mean, 1e-14, 1 - 1e-14))[None]


@cache
def likelihood(name: str, classes: int = 0) -> Likelihood:
    """The one instance, so that its functions compile once. Only "categorical" reads `classes`."""
    return LIKELIHOODS[name](classes)
