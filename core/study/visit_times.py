"""When each of a patient's rows was. Their order in the file may only be how it was sorted."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.column import MOST_LEVELS
from ..cohort.table import Cohort
from ..outcomes.outcome import Outcome
from .role_names import says_later, says_when

_LEAST_DISTINCT = 0.8
"""Of the rows after a patient's first, the share that must have a time of their own."""


class VisitTimes(NamedTuple):
    column: str
    values: Array
    """Only their order counts."""


def visit_times(
    cohort: Cohort, patients: Indices | None, outcome: Outcome, treatment: str | None
) -> VisitTimes | None:
    """From the date or named column that best tells a patient's rows apart, if any does."""
    if patients is None:
        return None
    barred = {treatment, *(column.name for column in outcome.columns)}
    count = len(np.unique(patients))
    best, most = None, _LEAST_DISTINCT * (len(patients) - count) - 0.5
    for name, kind in cohort.kinds.items():
        if name in barred or not (kind == "date" or says_when(name)):
            continue
        values = _in_order(cohort.frame[name])
        pairs = pd.DataFrame({"patient": patients, "time": values}).dropna()
        distinct = len(pairs) - pairs.duplicated().sum() - count
        if distinct > most:
            best, most = VisitTimes(name, values), distinct
    return best


def _in_order(column: pd.Series) -> Array:
    if column.dtype.kind in "biufM":
        return column.rank(method="dense").to_numpy(float, na_value=np.nan)
    codes, labels = pd.factorize(column.astype("str"))
    if len(labels) > MOST_LEVELS:
        return np.full(len(column), np.nan)
    ranks = np.argsort(sorted(range(len(labels)), key=lambda code: _place(labels[code])))
    return np.append(ranks, np.nan)[codes]


def _place(label: str) -> tuple[float, str]:
    """Screening, week 2, week 10, final."""
    if number := re.search(r"\d+(\.\d+)?", re.sub(r"_arm_\d+$", "", label)):
        return float(number[0]), label
    return np.inf if says_later(label) else -np.inf, label
