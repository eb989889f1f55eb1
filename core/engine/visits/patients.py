"""Rows gathered by patient."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Indices

_CHUNK_ROWS = 4096


class Visits(NamedTuple):
    patients: Indices
    times: Array | None
    occasions: Indices | None
    """These three are for each row. The last two are as in `study/visit_times.py`, if known."""
    comparable: np.ndarray
    """Whether each row has every predictor that changes from visit to visit."""
    x: Array
    """With each other gap filled in one way on all of a patient's rows."""


class Chunk(NamedTuple):
    """The rows of some whole patients."""

    rows: Indices
    starts: Indices
    """Where each patient's begin among them."""
    sizes: Indices

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def to_rows(self, values: np.ndarray) -> Array:
        return np.repeat(values, self.sizes, axis=-1)

    def centred(self, values: Array, shares: Array | None = None) -> Array:
        """Less each patient's mean, in which the rows have these shares."""
        shares = 1 / self.to_rows(self.sizes) if shares is None else shares
        return values - self.to_rows(self.sums(values * shares))

    @property
    def places(self) -> Array:
        """Of each row among its patient's, from 0."""
        return np.arange(len(self.rows)) - self.to_rows(self.starts)


def everyone(visits: Visits) -> Chunk:
    """With each patient's rows in order of time; or, if that is not known, as they were given."""
    patients = visits.patients
    order = np.lexsort([patients] if visits.times is None else [visits.times, patients])
    starts = np.flatnonzero(np.diff(patients[order], prepend=-1))
    return Chunk(order, starts, np.diff(starts, append=len(order)))


def in_chunks(whole: Chunk) -> Iterator[Chunk]:
    starts = whole.starts
    firsts = np.unique(np.searchsorted(starts, np.arange(0, starts[-1] + 1, _CHUNK_ROWS)))
    ends = np.append(starts, len(whole.rows))
    for first, stop in pairwise([*firsts, len(starts)]):
        rows = whole.rows[ends[first] : ends[stop]]
        yield Chunk(rows, starts[first:stop] - starts[first], whole.sizes[first:stop])
