"""JAX compiles anew for each array shape, so every row-wise function runs on one block size."""

from collections.abc import Callable

import jax
import numpy as np

from ..arrays import Array

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

BLOCK = 2048


def rowwise(function: Callable[..., jax.Array]) -> Callable[..., Array]:
    """Compile once a function that treats each position of its arrays' last axis separately."""
    compiled = jax.jit(function)

    def run(*arrays: Array) -> Array:
        rows = arrays[0].shape[-1]
        blocks = [
            np.asarray(compiled(*(_padded(array[..., start : start + BLOCK]) for array in arrays)))
            for start in range(0, max(rows, 1), BLOCK)
        ]
        return (blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=-1))[..., :rows]

    return run


def _padded(array: Array) -> Array:
    if array.shape[-1] == BLOCK:
        return array
    block = np.full((*array.shape[:-1], BLOCK), 0.5)
    block[..., : array.shape[-1]] = array
    return block
