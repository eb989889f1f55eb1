"""Columns that give the outcome away on their own, and so were probably derived from it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..arrays import thinned
from ..cohort.table import Cohort
from .rates import is_grouping, labelled, numbers

_CLEAR = 0.98


def giveaways(cohort: Cohort, outcome: str, columns: Iterable[str]) -> list[str]:
    """Those whose categories, or one cut-off, sort nearly every patient; or that copy a score."""
    frame = cohort.frame.iloc[thinned(len(cohort.frame), 20_000)]
    classes, found = is_grouping(cohort, outcome), []
    for name in columns:
        both = frame[[name, outcome]].dropna() if name != outcome else frame.iloc[:0]
        if len(both) < 20:
            continue
        if classes:
            accuracy = _sorts(
                both[name], labelled(both[outcome]).codes, cohort.kinds[name] == "category"
            )
        elif cohort.kinds[name] == "number" and (both.nunique() > 1).all():
            accuracy = numbers(both[name]).rank().corr(numbers(both[outcome]).rank()) ** 2
        else:
            continue
        if accuracy > _CLEAR:
            found.append(name)
    return found


def _sorts(column: pd.Series, outcome: np.ndarray, categorical: bool) -> float:
    """The share of the errors of guessing the commonest class that the column removes."""
    values = (
        labelled(column).codes
        if categorical
        else pd.factorize(numbers(column).fillna(0), sort=True)[0]
    )
    counts = np.zeros((values.max() + 1, outcome.max() + 1))
    np.add.at(counts, (values, outcome), 1)
    below, total = counts.cumsum(axis=0), counts.sum(axis=0)
    right = (
        counts.max(axis=1).sum()
        if categorical
        else (below.max(axis=1) + (total - below).max(axis=1)).max()
    )
    errors = total.sum() - total.max()
    return float((right - total.max()) / errors) if errors >= 5 else 0.0
