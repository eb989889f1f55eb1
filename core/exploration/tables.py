"""Table 1, and missing values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort.table import Cohort
from .rates import MOST_GROUPS, bands
from .values import is_grouping, labelled, limits, numbers


def outcome_groups(cohort: Cohort, outcome: str | None) -> dict[str, np.ndarray]:
    """Everyone, then the rows with each value (or band) of the outcome."""
    groups = {}
    if outcome is not None:
        values = bands(cohort, outcome, 3)
        for code, name in enumerate(values.categories[:MOST_GROUPS]):
            groups[f"{cohort.title(outcome)}: {name}"] = values.codes == code
        groups[f"{cohort.title(outcome)}: missing"] = values.codes < 0
    everyone = {"All": np.ones(len(cohort.frame), bool)}
    return everyone | {name: rows for name, rows in groups.items() if rows.any()}


def table_one(
    cohort: Cohort, columns: Sequence[str], outcome: str | None, fewest: int = 0
) -> pd.DataFrame:
    """Each column by outcome: median and quartiles, or counts. Counts under `fewest` are hidden."""
    groups = outcome_groups(cohort, outcome)
    masks = list(groups.values())
    sizes = np.array([rows.sum() for rows in masks])
    patients = cohort.patient_numbers()
    counted = "Patients" if patients is None else "Rows"
    lines = _count_lines([counted], counts=sizes[None], totals=sizes[:1], fewest=fewest)
    if patients is not None:
        counts = np.array([[len(np.unique(patients[rows])) for rows in masks]])
        lines += _count_lines(
            ["Patients with such a row"], counts=counts, totals=counts[0, :1], fewest=fewest
        )
    for name in columns:
        lines += _column_lines(cohort, name, masks, fewest)
    return pd.DataFrame(lines, columns=["Characteristic", *groups])


def _column_lines(
    cohort: Cohort, name: str, masks: list[np.ndarray], fewest: int
) -> list[list[str]]:
    """Its values; then any that are beyond a limit, in doubt or missing."""
    title = cohort.title(name)
    beyond = limits(cohort, name)
    if _is_counted(cohort, name, fewest):
        values = labelled(cohort, name)
        names = [f"{title}: {level}" for level in values.categories]
        known = values.codes >= 0
        counts = np.column_stack(
            [np.bincount(values.codes[rows & known], minlength=len(names)) for rows in masks]
        )
        lines = _count_lines(names, counts=counts, totals=counts.sum(axis=0), fewest=fewest)
    else:
        measured = numbers(cohort, name)
        known = ~np.isnan(measured)
        unit = cohort.units.get(name, "")
        at_limits = {} if beyond is None else _mostly_limits(measured, beyond)
        spreads = [_quartiles(measured[rows & known], at_limits, 2 * fewest) for rows in masks]
        lines = [
            [f"{title}{f' in {unit}' if unit not in title else ''}, median (quartiles)", *spreads]
        ]
    asides = {}
    if beyond is not None:
        asides = {text: (beyond == text).to_numpy() for text in beyond.dropna().unique()}
    if (doubted := cohort.in_doubt(name)) is not None:
        asides["in doubt, and left out above"] = doubted
    is_blank = any(doubt.kind == "blank" for doubt in cohort.doubts([name]))
    asides["blank" if is_blank else "missing"] = cohort.frame[name].isna().to_numpy()
    sizes = np.array([rows.sum() for rows in masks])
    for aside, which in asides.items():
        if which.any():
            counts = np.array([[(rows & which).sum() for rows in masks]])
            lines += _count_lines([f"{title}: {aside}"], counts=counts, totals=sizes, fewest=fewest)
    return lines


def _mostly_limits(measured: np.ndarray, beyond: pd.Series) -> dict[float, str]:
    """The values that stand mostly for a limit, and how that was written."""
    texts = beyond.groupby(measured).first().dropna()
    shares = beyond.notna().groupby(measured).mean()
    return {value: text for value, text in texts.items() if shares[value] > 0.5}


def _is_counted(cohort: Cohort, name: str, fewest: int) -> bool:
    """A number that few patients have is not: its line's name would give the value away."""
    if not is_grouping(cohort, name) or limits(cohort, name) is not None:
        return False
    if (
        cohort.kinds[name] == "category"
        or name in cohort.categorical
        or cohort.levels(name, 2) == ("0", "1")
    ):
        return True
    return cohort.frame[name].value_counts().min() >= fewest


def _count_lines(
    names: list[str], *, counts: np.ndarray, totals: np.ndarray, fewest: int
) -> list[list[str]]:
    """`counts` has a row for each name, and a column for everyone and then for each group."""
    hidden = _hidden_counts(counts, fewest)
    shares = counts / np.maximum(totals, 1)
    lines = []
    for row, name in enumerate(names):
        cells = [
            "hidden" if is_hidden else f"{count:,} ({share:.1%})"
            for is_hidden, count, share in zip(hidden[row], counts[row], shares[row], strict=True)
        ]
        lines.append([name, *cells])
    return lines


def _hidden_counts(counts: np.ndarray, fewest: int) -> np.ndarray:
    """A lone hidden count could be found by subtraction, so its row and another are hidden too."""
    small = (counts > 0) & (counts < fewest)
    hidden_rows = np.asarray(small.any(axis=1))
    if hidden_rows.sum() == 1 and len(hidden_rows) > 1:
        smallest_other = np.where(hidden_rows, np.inf, counts[:, 0]).argmin()
        hidden_rows[smallest_other] = True
    hidden_columns = np.ones(counts.shape[1], bool)
    hidden_columns[0] = small[:, 0].any()  # Everyone's counts show unless one of them is small.
    return np.outer(hidden_rows, hidden_columns)


def _quartiles(values: np.ndarray, at_limits: dict[float, str], fewest: int) -> str:
    if len(values) < max(fewest, 1):
        return "too few"
    median, lower, upper = (
        at_limits.get(value) or (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}")
        for value in np.quantile(values, [0.5, 0.25, 0.75])
    )
    return f"{median} ({lower} to {upper})"


def missing_values(cohort: Cohort, outcome: str | None) -> pd.DataFrame:
    """For each column with gaps: how many, and their percentage overall and by outcome."""
    groups = outcome_groups(cohort, outcome)
    lines = []
    for name in cohort.kinds:
        gaps = cohort.frame[name].isna().to_numpy()
        if gaps.any():
            percentages = [round(100 * gaps[rows].mean(), 1) for rows in groups.values()]
            lines.append([cohort.title(name), int(gaps.sum()), *percentages])
    table = pd.DataFrame(lines, columns=["Column", "Missing", *(f"% of {name}" for name in groups)])
    return table.sort_values("Missing", ascending=False, kind="stable")
