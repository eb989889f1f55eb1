"""A likelihood as plain arrays, so that JAX can evaluate it for NUTS."""

from typing import Any, NamedTuple

from ..deferred import jax, jnp, numpyro
from .model import Model


class Mixtures(NamedTuple):
    """As in `gaps/mixture.py`. The design and `y` have a column for each imputation."""

    design: Any
    y: Any
    log_weights: Any
    weights: Any

    def log_likelihood(self, model: Model, theta: Any) -> Any:
        distribution = model.outcome.row_distribution(model.eta(theta, self.design), self.y[1:])
        log_densities = distribution.log_prob(self.y[0]).reshape(self.log_weights.shape)
        return jax.nn.logsumexp(log_densities + self.log_weights, axis=1) @ self.weights


class Quadratic(NamedTuple):
    """The comparisons within patients, as in `visits/within.py`."""

    centre: Any
    score: Any
    information: Any

    def log_likelihood(self, theta: Any) -> Any:
        step = theta - self.centre
        return step @ (self.score - jnp.dot(self.information, step) / 2)


class Sampled(NamedTuple):
    design: Any
    y: Any
    weights: Any
    mixtures: Mixtures | None = None
    within: Quadratic | None = None
    scale: float = 1.0
    """Of every row's weight."""

    def generate(self, model: Model) -> None:
        """The NumPyro model."""
        theta = model.sample_theta()
        model.observe(theta, self.design, self.y, self.scale * self.weights)
        if self.mixtures is not None:
            numpyro.factor("gaps", self.scale * self.mixtures.log_likelihood(model, theta))
        if self.within is not None:
            numpyro.factor("within", self.within.log_likelihood(theta))
