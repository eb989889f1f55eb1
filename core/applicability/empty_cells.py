"""A category or a treatment that is common in a cohort, and never went with some other value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices, thinned
from .groups import FEWEST_IN_GROUP
from .ranges import StudiedRange

_MOST_VARIABLES = 40
_SCREENING_ROWS = 20_000
_LEAST_EXPECTED = 7.0


@dataclass(frozen=True, eq=False)
class EmptyCells:
    """For two variables, the pairs of bands in which many patients were expected and none seen."""

    first: int
    second: int
    empty: np.ndarray

    def number(self, first_bands: np.ndarray, second_bands: np.ndarray) -> Indices:
        """Of the cell for each pair of bands, counting row by row."""
        return first_bands.astype(np.intp) * self.empty.shape[1] + second_bands


class _CrossTable(NamedTuple):
    seen: Array
    expected: Array
    """If the two variables were independent."""


def find_empty_cells(
    ranges: Sequence[StudiedRange], x: Array, weights: Array, treatment: int | None
) -> tuple[EmptyCells, ...]:
    pairs = (
        pair
        for pair in combinations(range(len(ranges)), 2)
        if treatment in pair
        or (pair[1] < _MOST_VARIABLES and not all(ranges[row].is_continuous for row in pair))
    )
    rows = thinned(x.shape[1], _SCREENING_ROWS)
    tables = _cross_tables(ranges, x[:, rows], weights[rows], pairs)
    if x.shape[1] > _SCREENING_ROWS:
        # A table that some of the rows already fill has no empty cell.
        unfilled = [pair for pair, table in tables.items() if table.seen.min() <= 1]
        tables = _cross_tables(ranges, x, weights, unfilled)
    least_expected = _least_expected(tables.values(), weights.sum())
    found = []
    for (first, second), table in tables.items():
        empty = (table.seen == 0) & (table.expected > least_expected)
        if empty.any() and not ranges[second].levels:
            empty &= _in_firm_runs(table.seen)
        if empty.any() and not ranges[first].levels:
            empty &= _in_firm_runs(table.seen.T).T
        if empty.any():
            found.append(EmptyCells(first, second, empty))
    return tuple(found)


def in_empty_cells(
    empty_cells: Sequence[EmptyCells], ranges: Sequence[StudiedRange], x: Array
) -> list[tuple[EmptyCells, np.ndarray]]:
    """Each pair of variables that has empty cells, and whether each patient is in one."""
    needed = {index for cells in empty_cells for index in (cells.first, cells.second)}
    bands = {index: ranges[index].band(x[index]) for index in needed}
    known = ~np.isnan(x)
    found = []
    for cells in empty_cells:
        numbers = cells.number(bands[cells.first], bands[cells.second])
        inside = np.isin(numbers, np.flatnonzero(cells.empty))
        found.append((cells, inside & known[cells.first] & known[cells.second]))
    return found


def _in_firm_runs(seen: Array) -> np.ndarray:
    """Along each row: the empty bands at either end, and any two or more that have patients enough
    on both sides. A refusal would flicker along a slider with the rest."""
    before = seen.cumsum(axis=1)
    fewer_side = np.minimum(before, before[:, -1:] - before)
    padded = np.pad(seen == 0, [(0, 0), (1, 1)])
    is_long = padded[:, :-2] | padded[:, 2:]
    return (fewer_side < 1e-9) | (is_long & (fewer_side >= FEWEST_IN_GROUP))


def _least_expected(tables: Iterable[_CrossTable], patients: float) -> float:
    """The expected count above which an empty cell counts, so that 1 new patient in 400 is in one.

    By Good and Turing, new patients fall in empty cells about as often as the cohort's own are
    alone in a cell.
    """
    singletons = [table.expected[(table.seen > 0) & (table.seen <= 1)] for table in tables]
    expected = np.sort(np.concatenate([[], *singletons]))
    allowed = int(patients / 400)
    return max(_LEAST_EXPECTED, expected[-allowed - 1] if len(expected) > allowed else 0)


def _cross_tables(
    ranges: Sequence[StudiedRange], x: Array, weights: Array, pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], _CrossTable]:
    # An unknown value takes a last band of its own, which is then dropped.
    sizes = [len(studied.edges) + 2 for studied in ranges]

    @cache
    def bands(index: int) -> Indices:
        known_bands = ranges[index].band(x[index])
        return np.where(np.isnan(x[index]), sizes[index] - 1, known_bands).astype(np.intp)

    tables = {}
    for first, second in pairs:
        cells = bands(first) * sizes[second] + bands(second)
        counts = np.bincount(cells, weights, sizes[first] * sizes[second])
        seen: np.ndarray = counts.reshape(sizes[first], sizes[second])[:-1, :-1]
        column_totals = seen.sum(axis=0)
        expected = seen.sum(axis=1)[:, None] * (column_totals / max(column_totals.sum(), 1))
        tables[first, second] = _CrossTable(seen, expected)
    return tables
