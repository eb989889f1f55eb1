"""Pairs of values that are each common in a cohort, and never occurred together."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from msgspec import Struct

from ..arrays import Array, thinned
from .axes import Axis


class Hole(Struct, frozen=True):
    """For two variables, the pairs of bands in which many patients were expected and none seen."""

    first: int
    second: int
    empty: np.ndarray


def find_holes(axes: Sequence[Axis], x: Array, weights: Array) -> tuple[Hole, ...]:
    """Empty cells count only where, by Good and Turing, at most 1 new patient in 200 falls."""
    tables = _tables(
        axes,
        x[:, (some := thinned(x.shape[1], 20_000))],
        weights[some],
        combinations(range(min(len(axes), 40)), 2),
    )
    if x.shape[1] > 20_000:
        # A pair that some of the rows already fill has no hole.
        tables = _tables(
            axes, x, weights, [pair for pair, (seen, _) in tables.items() if seen.min() <= 1]
        )
    lone = np.sort(
        np.concatenate([[], *(due[(seen > 0) & (seen <= 1)] for seen, due in tables.values())])
    )
    allowed = int(weights.sum() / 200)
    least = max(7.0, lone[-allowed - 1] if len(lone) > allowed else 0)
    empties = {pair: (seen == 0) & (due > least) for pair, (seen, due) in tables.items()}
    return tuple(Hole(i, j, empty * 1.0) for (i, j), empty in empties.items() if empty.any())


def _tables(
    axes: Sequence[Axis], x: Array, weights: Array, pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], tuple[Array, Array]]:
    """For each pair of variables, the patients seen in each pair of bands, and those due there."""
    # An unknown value takes a band of its own, which is then dropped.
    sizes, tables = [len(axis.edges) + 2 for axis in axes], {}
    bands = cache(
        lambda i: np.where(np.isnan(x[i]), sizes[i] - 1, axes[i].band(x[i])).astype(np.intp)
    )
    for i, j in pairs:
        cells = np.bincount(bands(i) * sizes[j] + bands(j), weights, sizes[i] * sizes[j])
        seen: np.ndarray = cells.reshape(sizes[i], sizes[j])[:-1, :-1]
        across = seen.sum(axis=0)
        tables[i, j] = seen, seen.sum(axis=1)[:, None] * (across / max(across.sum(), 1))
    return tables
