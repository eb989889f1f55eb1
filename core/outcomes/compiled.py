"""Running and differentiating an outcome's JAX functions, patient by patient.

JAX compiles anew for each array shape, so every function runs on blocks of one size, and a file
with a new number of rows compiles nothing.
"""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..deferred import deferred, jax, jnp

distributions = deferred(".distributions", __package__)

BLOCK_ROWS = 2048


class Derivatives(NamedTuple):
    """Of each row's log-density, in that row's η."""

    log_density: Array
    gradient: Array
    curvature: Array
    """Minus the second derivatives, by two parts of η and then by row."""


class Weighted(NamedTuple):
    """The derivatives times each row's weight, and summed as far as the engine allows."""

    log_density: Array
    gradient: Array
    curvature: Array
    """By a part of η that differs between patients, any part, and row."""
    shared_curvature: Array
    """Between the other parts."""


class LinkedMeans(NamedTuple):
    values: Array
    """By class and patient."""
    slopes: Array
    """By part of η, class and patient."""


def rowwise(function: Callable[..., jax.Array]) -> Callable[..., Array]:
    """Compile once a function that treats each position of its arrays' last axis separately."""
    jitted = cache(lambda: jax.jit(function))
    first_use = threading.Lock()  # Threads that wait for JAX's import would each compile a copy.

    def run(*arrays: Array) -> Array:
        with first_use:
            compiled = jitted()
        rows = arrays[0].shape[-1]
        results = []
        for start in range(0, max(rows, 1), BLOCK_ROWS):
            blocks = [_padded(array[..., start : start + BLOCK_ROWS]) for array in arrays]
            results.append(np.asarray(compiled(*blocks)))
        joined = results[0] if len(results) == 1 else np.concatenate(results, axis=-1)
        return joined[..., :rows]

    return run


def _padded(array: Array) -> Array:
    if array.shape[-1] == BLOCK_ROWS:
        return array
    block = np.full((*array.shape[:-1], BLOCK_ROWS), 0.5)
    block[..., : array.shape[-1]] = array
    return block


def log_density_derivatives(distribution: Callable[..., Any], eta: Array, y: Array) -> Derivatives:
    """For y[0] ~ distribution(η, y[1:])."""
    parts = len(eta)
    stacked = _compile_log_density(distribution)(eta, y)
    return Derivatives(
        log_density=stacked[0],
        gradient=stacked[1 : 1 + parts],
        curvature=stacked[1 + parts :].reshape(parts, parts, -1),
    )


def linked_means(linked_mean: Callable[..., jax.Array], eta: Array) -> LinkedMeans:
    stacked = _compile_with_slopes(linked_mean)(eta)
    return LinkedMeans(values=stacked[0], slopes=stacked[1:])


def first_part(eta: Array) -> LinkedMeans:
    """The usual linked mean, which is f(x) itself and needs nothing compiled."""
    slopes = np.zeros((len(eta), *eta[:1].shape))
    slopes[0] = 1
    return LinkedMeans(values=eta[:1].copy(), slopes=slopes)


def quantiles(distribution: Callable[..., Any], eta: Array, levels: Array) -> Array:
    return _compile_inverse_cdf(distribution)(eta, levels)


@cache
def _compile_log_density(distribution: Callable[..., Any]) -> Callable[..., Array]:
    def to_second_order(eta: jax.Array, y: jax.Array) -> jax.Array:
        def to_first_order(eta: jax.Array) -> tuple[jax.Array, jax.Array]:
            density, pull_back = jax.vjp(lambda eta: distribution(eta, y[1:]).log_prob(y[0]), eta)
            return density, pull_back(jnp.ones_like(density))[0]

        (density, gradient), (_, hessian) = _with_slopes(to_first_order, eta)
        return jnp.concatenate([density[None], gradient, -hessian.reshape(-1, len(density))])

    return rowwise(to_second_order)


@cache
def _compile_with_slopes(function: Callable[..., jax.Array]) -> Callable[..., Array]:
    def stacked(eta: jax.Array) -> jax.Array:
        values, slopes = _with_slopes(function, eta)
        return jnp.concatenate([values[None], slopes])

    return rowwise(stacked)


@cache
def _compile_inverse_cdf(distribution: Callable[..., Any]) -> Callable[..., Array]:
    return rowwise(lambda eta, levels: distribution(eta).icdf(levels))


def _with_slopes(function: Callable[..., Any], eta: jax.Array) -> tuple[Any, Any]:
    """A row-wise function's value, and its derivative in each part of η."""
    directions = jnp.broadcast_to(np.eye(len(eta))[:, :, None], (len(eta), *eta.shape))
    differentiate = jax.vmap(lambda along: jax.jvp(function, (eta,), (along,)), out_axes=(None, 0))
    return differentiate(directions)
