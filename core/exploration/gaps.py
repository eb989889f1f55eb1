"""Where a cohort's gaps are: column by column, and which go together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..cohort.table import Cohort
from .tables import outcome_groups

_MOST_PATTERNS = 12
_MOST_COLUMNS = 15


def missing_values(cohort: Cohort, outcome: str | None) -> pd.DataFrame:
    """For each column with gaps: how many, and their percentage overall and by outcome."""
    groups = outcome_groups(cohort, outcome)
    weights = cohort.stands_for
    lines = []
    for name in cohort.kinds:
        gaps = cohort.frame[name].isna().to_numpy()
        if gaps.any():
            totals = ((weights[rows & gaps].sum(), weights[rows].sum()) for rows in groups.values())
            shares = (missing / (total or 1) for missing, total in totals)
            percentages = [round(100 * share, 1) for share in shares]
            lines.append([cohort.title(name), int(gaps.sum()), *percentages])
    table = pd.DataFrame(lines, columns=["Column", "Missing", *(f"% of {name}" for name in groups)])
    return table.sort_values("Missing", ascending=False, kind="stable")


class Patterns(NamedTuple):
    """The commonest combinations of gaps, first."""

    titles: list[str]
    is_missing: np.ndarray
    """By pattern and column."""
    rows: list[int]
    other_rows: int


def gap_patterns(cohort: Cohort, columns: Sequence[str]) -> Patterns | None:
    """Among those of these columns that have the most gaps. None if they have none."""
    gaps = cohort.frame[list(columns)].isna()
    counts = gaps.sum().sort_values(ascending=False, kind="stable")
    names = counts.index[counts > 0][:_MOST_COLUMNS].tolist()
    if not names:
        return None
    common = gaps[names].value_counts().iloc[:_MOST_PATTERNS]
    return Patterns(
        titles=list(map(cohort.title, names)),
        is_missing=common.index.to_frame().to_numpy(bool),
        rows=common.tolist(),
        other_rows=len(gaps) - int(common.sum()),
    )
