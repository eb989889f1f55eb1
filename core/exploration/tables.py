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

    def count(part: int, whole: int) -> str:
        return f"under {fewest}" if 0 < part < fewest else f"{part:,} ({part / max(whole, 1):.1%})"

    def quartiles(values: np.ndarray) -> str:
        if len(values) < max(fewest, 1):
            return "too few"
        low, middle, high = (
            f"{v:,.0f}" if abs(v) >= 100 else f"{v:.3g}"
            for v in np.quantile(values, [0.25, 0.5, 0.75])
        )
        return f"{middle} ({low} to {high})"

    lines = [["Rows", *(count(rows.sum(), len(rows)) for rows in groups.values())]]
    for name in columns:
        if is_grouping(cohort, name):
            values = labelled(cohort.frame[name])
            known = values.codes >= 0
            counts = [
                np.bincount(values.codes[rows & known], minlength=len(values.categories))
                for rows in groups.values()
            ]
            lines += [
                [f"{name}: {level}", *(count(own[code], own.sum()) for own in counts)]
                for code, level in enumerate(values.categories)
            ]
        else:
            measured = numbers(cohort.frame[name]).to_numpy()
            known, unit = (
                ~np.isnan(measured),
                f" in {cohort.units[name]}" if name in cohort.units else "",
            )
            lines.append(
                [
                    f"{name}{unit}, median (quartiles)",
                    *(quartiles(measured[rows & known]) for rows in groups.values()),
                ]
            )
        if not known.all():
            lines.append(
                [
                    f"{name}: missing",
                    *(count((rows & ~known).sum(), rows.sum()) for rows in groups.values()),
                ]
            )
    return pd.DataFrame(lines, columns=["Characteristic", *groups])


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
