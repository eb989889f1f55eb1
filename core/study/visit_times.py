"""When each of a patient's rows was. Their order in the file may only be how it was sorted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.table import Cohort
from ..outcomes.outcome import Outcome
from .role_names import says_when

_LEAST_DISTINCT = 0.8
"""Of the rows after a patient's first, the share that must have a time of their own."""
_MOST_OCCASIONS = 24


class VisitTimes(NamedTuple):
    """For each row."""

    column: str
    times: Array | None
    """In usual gaps between visits. None for labels, which may not show their order."""
    occasions: Indices | None
    """Which of the column's values it has, if there are few. A blank is one more."""


def visit_times(
    cohort: Cohort, patients: Indices | None, outcome: Outcome, treatment: str | None
) -> VisitTimes | None:
    """From the date or named column with the fewest values that tells a patient's rows apart."""
    if patients is None:
        return None
    barred = {treatment, *(column.name for column in outcome.columns)}
    named = [name for name, kind in cohort.kinds.items() if kind == "date" or says_when(name)]
    columns = [cohort.frame[name] for name in named if name not in barred]
    usable = [column for column in columns if _tells_apart(column, patients)]
    if not usable:
        return None
    column = min(usable, key=pd.Series.nunique)
    return VisitTimes(str(column.name), _times(column, patients), _occasions(column))


def _tells_apart(column: pd.Series, patients: Indices) -> bool:
    if not _has_order(column) and _occasions(column) is None:
        return False
    pairs = pd.DataFrame({"patient": patients, "time": column.array}).dropna()
    count = pairs.patient.nunique()
    later_rows = len(patients) - (patients.max() + 1)
    return bool(len(pairs) - pairs.duplicated().sum() - count >= _LEAST_DISTINCT * later_rows)


def _has_order(column: pd.Series) -> bool:
    return column.dtype.kind in "biufmM"


def _occasions(column: pd.Series) -> Indices | None:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes if len(values) <= _MOST_OCCASIONS else None


def _times(column: pd.Series, patients: Indices) -> Array | None:
    """A row with none goes with the patient's row above it, or else the one below."""
    if not _has_order(column):
        return None
    if column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    times = column.astype(float).groupby(patients).ffill().groupby(patients).bfill().fillna(0)
    in_order = np.lexsort([times, patients])
    gaps = np.diff(times.to_numpy()[in_order])[np.diff(patients[in_order]) == 0]
    return times.to_numpy() / np.median(gaps[gaps > 0])
