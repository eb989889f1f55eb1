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
    outcome_has_classes = is_grouping(cohort, outcome)
    found = []
    for name in columns:
        if name == outcome:
            continue
        pairs = frame[[name, outcome]].dropna()
        if len(pairs) < 20:
            continue
        kind = cohort.kinds[name]
        if outcome_has_classes:
            classes = labelled(pairs[outcome]).codes
            explained = _errors_removed(pairs[name], classes, categorical=kind == "category")
        elif kind == "number" and (pairs.nunique() > 1).all():
            rank_correlation = numbers(pairs[name]).rank().corr(numbers(pairs[outcome]).rank())
            explained = rank_correlation**2
        else:
            continue
        if explained > _CLEAR:
            found.append(name)
    return found


def _errors_removed(column: pd.Series, classes: np.ndarray, *, categorical: bool) -> float:
    """The share of the errors of guessing the commonest class that the column removes."""
    if categorical:
        codes = labelled(column).codes
    else:
        codes, _ = pd.factorize(numbers(column).fillna(0), sort=True)
    counts = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    class_sizes = counts.sum(axis=0)
    if categorical:  # Guess the commonest class within each category.
        correct = counts.max(axis=1).sum()
    else:  # Guess the commonest class on either side of the best cut-off.
        below = counts.cumsum(axis=0)
        above = class_sizes - below
        correct = (below.max(axis=1) + above.max(axis=1)).max()
    correct_without = class_sizes.max()
    errors_without = class_sizes.sum() - correct_without
    return float((correct - correct_without) / errors_without) if errors_without >= 5 else 0.0
