"""Which rows are left out for their gaps, and what a patient's other rows say of one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.names import counted, quoted
from ..errors import DataError
from ..outcomes.outcome import FEWEST_EVENTS
from .visit_times import VisitTimes

_LASTING = 0.95
"""A column belongs to the patient, and not the visit, if it is the same for this share of them."""


def rows_with(gaps: np.ndarray, names: Sequence[str]) -> tuple[Indices, list[str]]:
    """The rows with no gap in any of these columns, and a note on the others."""
    total = gaps.shape[1]
    rows = np.flatnonzero(~gaps.any(axis=0))
    notes = []
    if len(rows) < total:
        share = f"{total - len(rows):,} of {counted(total, 'row')}"
        notes.append(f"Left out {share}: {lacking(gaps, names)}.")
    if not len(rows):
        raise DataError(f"No row has all that is needed. {' '.join(notes)} Use other columns.")
    return rows, notes


def lacking(
    gaps: np.ndarray, names: Sequence[str], spelled: Callable[[int], str] = "{:,}".format
) -> str:
    counts = zip(names, gaps.sum(axis=1), strict=True)
    said = ((name, spelled(count)) for name, count in counts if count)
    return ", ".join(f"{few} {'lacks' if few == '1' else 'lack'} '{name}'" for name, few in said)


def check_known(x: Array, names: Sequence[str], fewest: int = 2 * FEWEST_EVENTS) -> None:
    """Refuse a column whose gaps there is too little to learn about."""
    for name, known in zip(names, (~np.isnan(x)).sum(axis=1), strict=True):
        if known < min(fewest, x.shape[1] / 2):
            raise DataError(
                f"'{name}' is known in only {known} of the rows, too few to learn from."
            )


def are_lasting(x: Array, patients: Indices) -> np.ndarray:
    """For each column, whether it stays the same from one of a patient's rows to the next."""
    by_patient = pd.DataFrame(x.T).groupby(patients)
    comparable = (by_patient.count() > 1).sum().to_numpy()
    changing = (by_patient.max() > by_patient.min()).sum().to_numpy()
    return changing <= (1 - _LASTING) * comparable


def with_constants_filled(x: Array) -> Array:
    """A column that has only one value says nothing, with or without its gaps."""
    lowest, highest = np.fmin.reduce(x, axis=1), np.fmax.reduce(x, axis=1)
    return np.where((lowest == highest)[:, None], lowest[:, None], x)


def patients_firsts(x: Array, patients: Indices) -> Array:
    """In each row's place, the first value that its patient has."""
    return pd.DataFrame(x.T).groupby(patients).transform("first").to_numpy().T


def carried_over(
    x: Array,
    patients: Indices | None,
    visits: VisitTimes | None,
    names: Sequence[str],
    treatment: str | None,
) -> tuple[Array, list[str]]:
    """With each gap in a lasting column filled from that patient's other rows, and a note.

    A treatment is carried only forward, since an earlier row may be from before it.
    """
    if patients is None:
        return x, []
    columns = np.flatnonzero(np.isnan(x).any(axis=1))
    filled = x.copy()
    for column in columns[are_lasting(x[columns], patients)]:
        known = patients_firsts(x[[column]], patients)[0]
        if names[column] == treatment:
            order = np.arange(len(known))
            if visits and visits.times is not None:
                order = np.argsort(visits.times, kind="stable")
            known = np.empty(len(order))
            known[order] = pd.Series(x[column, order]).groupby(patients[order]).ffill()
        filled[column] = np.where(np.isnan(x[column]), known, x[column])
    changed = np.compress((np.isnan(x) & ~np.isnan(filled)).any(axis=1), names).tolist()
    note = f"A gap in {quoted(changed, 'or')} takes the value on that patient's other rows."
    return filled, [note] if changed else []
