"""Table 1, and missing values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort.table import Cohort
from .rates import MOST_GROUPS, bands, is_grouping, labelled, numbers


def outcome_groups(cohort: Cohort, outcome: str | None) -> dict[str, np.ndarray]:
    """Everyone, then the rows with each value (or band) of the outcome."""
    groups = {"All": np.ones(len(cohort.frame), bool)}
    if outcome is not None:
        values = bands(cohort, outcome, 3)
        for code, name in enumerate(values.categories[:MOST_GROUPS]):
            groups[f"{outcome}: {name}"] = values.codes == code
        groups[f"{outcome}: missing"] = values.codes < 0
    return {name: rows for name, rows in groups.items() if rows.any() or name == "All"}


def table_one(
    cohort: Cohort, columns: Sequence[str], outcome: str | None, fewest: int = 0
) -> pd.DataFrame:
    """Each column by outcome: median and quartiles, or counts. Counts under `fewest` are hidden."""
    groups = outcome_groups(cohort, outcome)
    masks = list(groups.values())
    sizes = np.array([rows.sum() for rows in masks])
    lines = _counted(["Rows"], sizes[None], sizes[:1], fewest)
    for name in columns:
        # A number that few patients have would be named as a category.
        named = cohort.kinds[name] == "category" or cohort.levels(name, 2) == ("0", "1")
        if is_grouping(cohort, name) and (
            named or cohort.frame[name].value_counts().min() >= fewest
        ):
            values = labelled(cohort.frame[name])
            known, levels = values.codes >= 0, values.categories
            counts = np.array(
                [np.bincount(values.codes[rows & known], minlength=len(levels)) for rows in masks]
            ).T
            lines += _counted(
                [f"{name}: {level}" for level in levels], counts, counts.sum(axis=0), fewest
            )
        else:
            measured = numbers(cohort.frame[name]).to_numpy()
            known, unit = (
                ~np.isnan(measured),
                f" in {cohort.units[name]}" if name in cohort.units else "",
            )
            spreads = [_quartiles(measured[rows & known], 2 * fewest) for rows in masks]
            lines.append([f"{name}{unit}, median (quartiles)", *spreads])
        if not known.all():
            gaps = np.array([[(rows & ~known).sum() for rows in masks]])
            lines += _counted([f"{name}: missing"], gaps, sizes, fewest)
    return pd.DataFrame(lines, columns=["Characteristic", *groups])


def _counted(
    names: list[str], counts: np.ndarray, totals: np.ndarray, fewest: int
) -> list[list[str]]:
    """A lone hidden count could be found by subtraction, so its row and another are hidden too."""
    small = (counts > 0) & (counts < fewest)
    rows = np.asarray(small.any(axis=1))
    if rows.sum() == 1 < len(rows):
        rows[np.where(rows, np.inf, counts[:, 0]).argmin()] = True
    hidden = rows[:, None] & ((np.arange(counts.shape[1]) > 0) | small[:, 0].any())
    shares = counts / np.maximum(totals, 1)
    return [
        [name, *("hidden" if h else f"{n:,} ({p:.1%})" for h, n, p in zip(*own, strict=True))]
        for name, *own in zip(names, hidden, counts, shares, strict=True)
    ]


def _quartiles(values: np.ndarray, fewest: int) -> str:
    if len(values) < max(fewest, 1):
        return "too few"
    ends = np.quantile(values, [0.5, 0.25, 0.75])
    return "{} ({} to {})".format(*(f"{v:,.0f}" if abs(v) >= 100 else f"{v:.3g}" for v in ends))


def missing_values(cohort: Cohort, outcome: str | None) -> pd.DataFrame:
    """For each column with gaps: how many, and their percentage overall and by outcome."""
    groups, lines = outcome_groups(cohort, outcome), []
    for name in cohort.kinds:
        if (gaps := cohort.frame[name].isna().to_numpy()).any():
            lines.append(
                [
                    name,
                    int(gaps.sum()),
                    *(round(100 * gaps[rows].mean(), 1) for rows in groups.values()),
                ]
            )
    table = pd.DataFrame(lines, columns=["Column", "Missing", *(f"% of {name}" for name in groups)])
    return table.sort_values("Missing", ascending=False, kind="stable")
