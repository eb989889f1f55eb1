"""NumPyro's NUTS on the posterior whose peak the engine found, with the prior scales it learned."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from msgspec import Struct
from numpyro import diagnostics
from numpyro import distributions as dist
from numpyro.infer.hmc import hmc

from ..arrays import Array
from ..errors import DataError
from ..models.functions import Network
from ..progress import Progress
from .newton import Peak
from .objective import Objective

CHAINS, WARM_UP, KEPT = 4, 150, 250
_STRIDE = 50
_MOST_NUMBERS = 20_000_000


class Sampling(Struct, frozen=True):
    """Draws, and how far to trust them. R-hat and effective size are the worst of those checked."""

    draws: np.ndarray
    r_hat: float
    effective_size: float
    divergences: int

    @property
    def trustworthy(self) -> bool:
        few = self.divergences <= len(self.draws) / 100
        return self.r_hat < 1.05 and self.effective_size >= 100 and few


def sample(objective: Objective, peak: Peak, seed: int, progress: Progress) -> Sampling:
    """Sample in coordinates that the Laplace approximation makes round, so paths are short."""
    model = objective.model
    if len(objective.y) * model.size > _MOST_NUMBERS:
        raise DataError(
            f"NUTS would take hours on {len(objective.y):,} rows with {model.size} parameters. "
            "Use the default method, which is accurate at this size."
        )
    features = model.function.features(objective.x)
    network = isinstance(model.function, Network)
    # A network's posterior is curved, and the Laplace covariance is no guide to it.
    root = np.diag(peak.precision**-0.5) if network else np.linalg.cholesky(peak.covariance)
    prior = dist.Normal(0.0, peak.precision**-0.5, validate_args=False)

    def potential(features: jax.Array, y: jax.Array, weights: jax.Array) -> Any:
        def energy(position: jax.Array) -> jax.Array:
            theta = peak.theta + jnp.dot(root, position)
            rows = model.likelihood.distribution(model.channels(theta, features)).log_prob(y)
            return -(rows @ weights + prior.log_prob(theta).sum())

        return energy

    data = (jnp.asarray(features), jnp.asarray(objective.y), jnp.asarray(objective.weights))
    begin, move = hmc(potential_fn_gen=potential, algo="NUTS")
    options = {"adapt_mass_matrix": False, "step_size": 0.3, "max_tree_depth": 8}

    @jax.jit
    def start(position: jax.Array, key: jax.Array, data: Any) -> Any:
        return begin(
            position, WARM_UP, model_args=data, rng_key=key, target_accept_prob=0.9, **options
        )

    @jax.jit
    def stride(state: Any, data: Any) -> Any:
        def one(state: Any, _: None) -> Any:
            state = move(state, model_args=data)
            return state, (state.z, state.diverging)

        return jax.lax.scan(one, state, length=_STRIDE)

    rng, strides, chains, divergences = (
        np.random.default_rng(seed),
        (WARM_UP + KEPT) // _STRIDE,
        [],
        0,
    )
    for chain, key in enumerate(jax.random.split(jax.random.PRNGKey(seed), CHAINS)):
        progress(chain / CHAINS, f"Starting chain {chain + 1} of {CHAINS}")
        state, kept = start(rng.normal(size=model.size) * (0.02 if network else 1), key, data), []
        for count in range(strides):
            state, (positions, diverging) = stride(state, data)
            if count >= WARM_UP // _STRIDE:
                kept.append(np.asarray(positions))
                divergences += int(np.sum(np.asarray(diverging)))
            progress((chain + (count + 1) / strides) / CHAINS, f"Chain {chain + 1} of {CHAINS}")
        chains.append(peak.theta + np.concatenate(kept) @ root.T)
    return _diagnose(objective, np.stack(chains), features, divergences)


def _diagnose(objective: Objective, chains: Array, features: Array, divergences: int) -> Sampling:
    """A network's units can swap places, so its chains are compared by what they predict."""
    draws, watched = chains.reshape(-1, chains.shape[-1]), chains
    if isinstance(objective.model.function, Network):
        some = features[:, :: max(1, features.shape[1] // 40)]
        predictions = [objective.model.channels(theta, some).ravel() for theta in draws]
        watched = np.reshape(predictions, (*chains.shape[:2], -1))
    r_hat = float(diagnostics.split_gelman_rubin(watched).max())
    return Sampling(
        draws, r_hat, float(diagnostics.effective_sample_size(watched).min()), divergences
    )
