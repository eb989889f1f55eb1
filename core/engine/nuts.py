"""NumPyro's NUTS on the whole model, scales included: a check on Laplace's approximation."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..deferred import jax, jnp, numpyro
from ..errors import DataError
from ..parallel import each
from ..progress import Progress
from .coordinates import coordinates_near
from .likelihood import Likelihood
from .model import Model
from .peak import Peak

CHAINS = 4
KEPT = 250
"""Draws from each chain."""
_STRIDE = 50
"""The most transitions between two reports of progress. Two strides tune, and one more settles."""
_REPORT_SECONDS = 0.25
"""Slow chains take shorter strides, since work can be stopped only where it reports."""
_MOST_NUMBERS = 20_000_000
_MOST_PARAMETERS = 1000
_TRACING = threading.Lock()
"""NumPyro has one stack of handlers for all threads, so two models would run inside each other."""


class _Attempt(NamedTuple):
    thinning: int
    caution: float
    """As `coordinates.Whitened` takes it."""
    share_of_tuned_step: float


_ATTEMPTS = (_Attempt(1, 0.2, 1.0), _Attempt(4, 0.6, 0.5), _Attempt(16, 0.6, 0.5))
"""A run that fails its checks is begun again, longer and more carefully."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """Draws of θ, a row each. R-hat and effective size are the worst of those checked."""

    draws: Array
    r_hat: float
    effective_size: float
    divergences: int
    """Among the transitions that gave the draws."""

    @property
    def trustworthy(self) -> bool:
        few_divergences = self.divergences <= len(self.draws) / 100
        return self.r_hat < 1.05 and self.effective_size >= 100 and few_divergences


def sample(likelihood: Likelihood, peak: Peak, seed: int, progress: Progress) -> Sampling:
    model = likelihood.model
    is_too_wide = model.formula.is_linear and model.size > _MOST_PARAMETERS
    if likelihood.row_count * model.size > _MOST_NUMBERS or is_too_wide:
        raise DataError(
            f"NUTS would take hours on {likelihood.row_count:,} rows with {model.size} parameters. "
            "Use the default method, which is accurate at this size."
        )
    progress(0, "Preparing the sampler")
    chains = _Chains(likelihood, peak, progress)
    rng = np.random.default_rng(seed)
    # A network's transitions are so slow that a longer run would take too long.
    for attempt in _ATTEMPTS if model.formula.is_linear else _ATTEMPTS[:1]:
        chains.warm_up(attempt, rng, progress)
        thetas, diverged = chains.run(KEPT * attempt.thinning, progress)
        kept = slice(None, None, attempt.thinning)
        sampling = _diagnose(model, chains.design, thetas[:, kept], diverged[:, kept])
        if sampling.trustworthy:
            break
    return sampling


class _Chains:
    """Several chains of NumPyro's kernel, which move a stride at a time and side by side."""

    def __init__(self, likelihood: Likelihood, peak: Peak, progress: Progress) -> None:
        self.model = likelihood.model
        sampled = likelihood.sampled()
        self.design = sampled.design
        self._peak = peak
        self._rows = jax.device_put(sampled)
        self._coordinates = coordinates_near(self.model, peak, _ATTEMPTS[0].caution)
        self._states: list[Any] = []
        self._stride_length = 1
        # Under `jit` the energy is traced once, however often the kernel calls it.
        energy = jax.jit(self._energy)
        self._init_kernel, self._kernel = numpyro.infer.hmc.hmc(
            potential_fn_gen=lambda *data: partial(energy, data)
        )

        position = self._coordinates.start(np.random.default_rng(0))
        begin = jax.jit(self._first_state).lower(position, np.int64(0), self._data)
        progress(0, "Preparing the sampler")
        with ThreadPoolExecutor(1) as pool:  # Compiling is most of the wait, so both at once.
            compiling = pool.submit(begin.compile)
            stride = jax.jit(self._next_draws).lower(begin.out_info, np.int64(1), self._data)
            progress(0, "Preparing the sampler")
            self._stride = stride.compile()
        self._begin = compiling.result()

    def warm_up(self, attempt: _Attempt, rng: np.random.Generator, progress: Progress) -> None:
        """While the step size is tuned, a vast mass holds still whatever moves in jumps.

        No shorter step would mend a jump's error, so tuning would shrink the step for ever.
        """
        self._coordinates = coordinates_near(self.model, self._peak, attempt.caution)
        self._states = [
            self._begin(self._coordinates.start(rng), rng.integers(2**32), self._data)
            for _ in range(CHAINS)
        ]
        self.run(2 * _STRIDE, lambda share, _: progress(0, "Tuning the sampler"))
        for chain, state in enumerate(self._states):
            ones = np.ones_like(state.z)
            tuned = state.adapt_state._replace(
                step_size=state.adapt_state.step_size * attempt.share_of_tuned_step,
                inverse_mass_matrix=ones,
                mass_matrix_sqrt=ones,
                mass_matrix_sqrt_inv=ones,
            )
            self._states[chain] = state._replace(adapt_state=tuned)
        self.run(_STRIDE, lambda share, _: progress(0, "Letting the chains settle"))

    def run(self, transitions: int, progress: Progress) -> tuple[Array, np.ndarray]:
        """θ, and whether the transition diverged, by chain and transition."""
        thetas = []
        diverged = []
        done = 0
        while done < transitions:
            count = min(self._stride_length, transitions - done)
            draws = self._move(count)
            thetas.append([chain["theta"][:count] for chain in draws])
            diverged.append([chain["diverged"][:count] for chain in draws])
            done += count
            progress(done / transitions, f"Draw {done:,} of {transitions:,} in {CHAINS} chains")
        return np.concatenate(thetas, axis=1), np.concatenate(diverged, axis=1)

    def _move(self, count: int) -> list[dict[str, Array]]:
        """The draws do not depend on how the transitions are divided into strides."""
        start = time.perf_counter()
        moved = each(
            lambda state: jax.device_get(self._stride(state, np.int64(count), self._data)),
            self._states,
        )
        affordable = count * _REPORT_SECONDS / (time.perf_counter() - start)
        self._stride_length = int(np.clip(affordable, 1, min(2 * self._stride_length, _STRIDE)))
        self._states = [state for state, _ in moved]
        return [draws for _, draws in moved]

    @property
    def _data(self) -> tuple[Any, ...]:
        return self._coordinates, self._rows

    def _energy(self, data: Any, position: jax.Array) -> jax.Array:
        coordinates, rows = data
        sites, log_jacobian = coordinates.to_sites(self.model, position)
        with _TRACING:
            log_posterior, _ = numpyro.infer.util.log_density(
                rows.generate, (self.model,), {}, sites
            )
        return -(log_posterior + log_jacobian)

    def _first_state(self, position: jax.Array, seed: jax.Array, data: Any) -> Any:
        return self._init_kernel(
            position,
            num_warmup=2 * _STRIDE,
            step_size=0.3,
            inverse_mass_matrix=np.where(np.arange(len(position)) < data[0].jumping, 1e-12, 1.0),
            adapt_mass_matrix=False,
            target_accept_prob=0.92,
            max_tree_depth=(5 if self.model.formula.is_linear else 8, 8),  # In tuning, and after.
            model_args=data,
            rng_key=jax.random.PRNGKey(seed),
        )

    def _next_draws(self, state: Any, count: jax.Array, data: Any) -> Any:
        """The first `count` of a whole stride's places are filled."""
        coordinates = data[0]

        def transition(index: jax.Array, carried: Any) -> Any:
            state, draws = carried
            state = self._kernel(state, model_args=data)
            sites, _ = coordinates.to_sites(self.model, state.z)
            return state, {
                "theta": draws["theta"].at[index].set(sites["theta"]),
                "diverged": draws["diverged"].at[index].set(state.diverging),
            }

        blank = {
            "theta": jnp.zeros((_STRIDE, self.model.size)),
            "diverged": jnp.zeros(_STRIDE, bool),
        }
        return jax.lax.fori_loop(0, count, transition, (state, blank))


def _diagnose(model: Model, design: Array, thetas: Array, diverged: np.ndarray) -> Sampling:
    """A network's units can swap places, so its chains are compared by what they predict."""
    draws = thetas.reshape(-1, model.size)
    watched = thetas
    if not model.formula.is_linear:
        probes = design[:, :: max(1, design.shape[1] // 40)]
        predictions = [model.eta(theta, probes).ravel() for theta in draws]
        watched = np.reshape(predictions, (CHAINS, KEPT, -1))
    return Sampling(
        draws=draws,
        r_hat=float(numpyro.diagnostics.split_gelman_rubin(watched).max()),
        effective_size=float(numpyro.diagnostics.effective_sample_size(watched).min()),
        divergences=int(diverged.sum()),
    )
