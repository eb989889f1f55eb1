"""Array conventions: float64, with patients along the last axis."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.intp]


def contrasts(levels: int) -> Array:
    """Orthonormal columns that sum to zero, so that a prior on them treats all levels alike."""
    row = np.arange(levels)[:, None]
    column = np.arange(1, levels)
    helmert = np.select([row < column, row == column], [-1, column])
    return helmert / np.sqrt(column * (column + 1.0))


def row_weights(patients: Indices | None, sampling: Array | None, rows: int) -> Array:
    """A patient's rows add up to one, times any sampling weight.

    Those are scaled to add up to Kish's effective number, (Σw)² / Σw², so that they never pretend
    to more patients than there are.
    """
    weights = np.ones(rows) if patients is None else 1 / np.bincount(patients)[patients]
    if sampling is None or not rows:
        return weights
    return weights * sampling * (weights @ sampling) / (weights @ sampling**2)


def skewness(values: Array) -> float:
    centred = values - values.mean()
    return float(np.mean(centred**3) / (centred.std() or 1) ** 3)


def levelled(values: Any, bound: float) -> Any:
    """Near 0 they are unchanged, and they never pass ±`bound`. For NumPy's arrays or JAX's."""
    return bound * values.__array_namespace__().tanh(values / bound)


def levelled_slope(values: Array, bound: float) -> Array:
    return 1 - np.tanh(values / bound) ** 2


def independent_rng(seed: int) -> np.random.Generator:
    """Random numbers unrelated to those of a cohort that was simulated from the same seed."""
    return np.random.default_rng([seed, 1])


def thinned(n: int, most: int) -> Indices | slice:
    """At most `most` of `n` rows, spread over the file without falling into step with it."""
    return slice(None) if n <= most else _one_from_each_stretch(n, most)


@lru_cache(maxsize=16)
def _one_from_each_stretch(n: int, stretches: int) -> Indices:
    """Kept, since every column of a cohort asks for the same."""
    edges = np.linspace(0, n, stretches + 1).astype(np.intp)
    rows = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    rows.flags.writeable = False
    return rows


def without_gaps(values: Array) -> Array:
    """With no copy where there are none."""
    gaps = np.isnan(values)
    return values[~gaps] if gaps.any() else values


def highest_of(values: Array, count: int) -> Array:
    """The `count` highest, in falling order. There may be up to 5,000 of them, and no NaN."""
    some = np.sort(values[:: max(len(values) // 5000, 1)])
    if len(values) > len(some) > count:  # All that are wanted are at least this high.
        least = some[-count]
        some = np.sort(np.append(values[values > least], np.full(count, least)))
    return some[: -count - 1 : -1]


def round_step(span: float) -> float:
    """The largest of ..., 0.1, 0.2, 0.5, 1, 2, 5, ... that does not exceed `span`."""
    power = 10.0 ** np.floor(np.log10(span) + 1e-9)
    return float(power * max(m for m in (1, 2, 5) if m * power <= span * (1 + 1e-8)))


def joined(arrays: list[Array], axis: int) -> Array:
    """With no copy where only one has anything in it."""
    filled = [array for array in arrays if array.shape[axis]] or arrays[:1]
    return filled[0] if len(filled) == 1 else np.concatenate(filled, axis=axis)
