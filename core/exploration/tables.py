"""Table 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..applicability.rare import OTHER, Headcount, count_patients
from ..cohort.numbers import names_unit
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from .rates import MOST_GROUPS, bands
from .values import is_grouping, labelled, limits, numbers


def outcome_groups(cohort: Cohort, outcome: str | None) -> dict[str, np.ndarray]:
    """Everyone, then the rows with each value (or band) of the outcome."""
    everyone = {"All": np.ones(len(cohort.frame), bool)}
    if outcome is None:
        return everyone
    return everyone | _groups(cohort.title(outcome), bands(cohort, outcome, 3))


def _groups(title: str, values: pd.Categorical) -> dict[str, np.ndarray]:
    groups = {
        f"{title}: {name}": values.codes == code
        for code, name in enumerate(values.categories[:MOST_GROUPS])
    }
    groups[f"{title}: missing"] = values.codes < 0
    return {name: rows for name, rows in groups.items() if rows.any()}


def _common_groups(
    cohort: Cohort, outcome: str, modelled: Variable | None
) -> dict[str, np.ndarray]:
    """A rare outcome joins another. Were it only left out, subtraction would describe its patients.

    It joins the one that it does in the model, so that the two cannot be subtracted either.
    """
    values = bands(cohort, outcome, 3)
    if modelled and modelled.unnamed:
        values = _in_words(modelled, cohort.frame[outcome])
    variable, headcount = _headcount(cohort, values)
    if len(headcount.common) < 2:
        return {}
    merge = headcount.as_grades if cohort.kinds[outcome] == "number" else headcount.as_classes
    return _groups(cohort.title(outcome), _in_words(merge(variable), pd.Series(values)))


def _common_values(cohort: Cohort, values: pd.Categorical) -> pd.Categorical:
    """With the rare ones on one line, under no name of theirs."""
    variable, headcount = _headcount(cohort, values)
    pooled = variable.merging({value: OTHER for value in headcount.rare if value != OTHER})
    return _in_words(pooled, pd.Series(values))


def _headcount(cohort: Cohort, values: pd.Categorical) -> tuple[Variable, Headcount]:
    variable = Variable("", levels=tuple(values.remove_unused_categories().categories))
    return variable, Headcount.of(variable, pd.Series(values), cohort.patient_numbers())


def _in_words(variable: Variable, cells: pd.Series) -> pd.Categorical:
    codes = np.nan_to_num(variable.encode(cells), nan=-1).astype(np.intp)
    return pd.Categorical.from_codes(codes, pd.Index(variable.spoken_levels))


def table_one(
    cohort: Cohort,
    columns: Sequence[str],
    outcome: str | None,
    fewest: int = 0,
    is_case_control: bool = False,
    modelled: Variable | None = None,
) -> pd.DataFrame:
    """Each column by outcome: median and quartiles, or counts.

    With `fewest` it may be shared: counts of fewer patients are hidden, and no rare value is named.
    `modelled` is the outcome as a model has it.

    Sampling weights move the percentages and the quartiles. Counts are always of real rows.
    A case-control study chose the size of each outcome's group, so those get no percentage.
    """
    groups = outcome_groups(cohort, None if fewest else outcome)
    if fewest and outcome is not None:
        groups |= _common_groups(cohort, outcome, modelled)
    masks = list(groups.values())
    patients = cohort.patient_numbers()
    counted = "Patients" if patients is None else "Rows"
    sizes, weighted = _tallies(cohort, np.zeros(len(cohort.frame), np.intp), 1, masks)
    total = float(weighted[0, 0]) or 1.0
    shares = None if is_case_control else weighted / total
    lines = _count_lines([counted], sizes, shares, _hidden_counts(sizes, fewest))
    if patients is not None:
        counts = np.array([[len(np.unique(patients[rows])) for rows in masks]])
        shares = None if is_case_control else counts / (counts[0, 0] or 1)
        hidden = _hidden_counts(counts, fewest)
        lines += _count_lines(["Patients with such a row"], counts, shares, hidden)
    for name in columns:
        lines += _column_lines(cohort, name, masks, fewest)
    return pd.DataFrame(lines, columns=["Characteristic", *groups])


def _column_lines(
    cohort: Cohort, name: str, masks: list[np.ndarray], fewest: int
) -> list[list[str]]:
    """Its values; then any that are beyond a limit, in doubt or missing."""
    title = cohort.title(name)
    beyond = limits(cohort, name)
    patients = cohort.patient_numbers() if fewest else None

    def hidden(codes: np.ndarray, count: int) -> np.ndarray:
        sizes = [count_patients(np.where(rows, codes, -1), patients, count) for rows in masks]
        return _hidden_counts(np.column_stack(sizes), fewest)

    hides_gaps = np.zeros(len(masks), bool)
    if _is_counted(cohort, name, fewest):
        values = labelled(cohort, name)
        values = _common_values(cohort, values) if fewest else values
        names = [f"{title}: {level}" for level in values.categories]
        counts, weighted = _tallies(cohort, values.codes, len(names), masks)
        # The gaps are one more line of the same sum.
        with_gaps = hidden(np.where(values.codes < 0, len(names), values.codes), len(names) + 1)
        hides_gaps = with_gaps[-1]
        shares = _shares(weighted)
        if hides_gaps.any():  # Shares of those with a value would tell how many have none.
            totals = [float(cohort.stands_for[rows].sum()) for rows in masks]
            divisors = np.maximum(totals, 1e-300)
            shares = weighted / divisors
        lines = _count_lines(names, counts, shares, with_gaps)
    else:
        measured = numbers(cohort, name)
        known = ~np.isnan(measured)
        unit = cohort.units.get(name, "")
        at_limits = {} if beyond is None else _mostly_limits(measured, beyond)
        known &= cohort.stands_for > 0
        weights = cohort.sampling
        spreads = [
            _quartiles(
                measured[these], None if weights is None else weights[these], at_limits, 2 * fewest
            )
            for these in (rows & known for rows in masks)
        ]
        in_unit = f" in {unit}" if unit and not names_unit(title, unit) else ""
        lines = [[f"{title}{in_unit}, median (quartiles)", *spreads]]
    asides = {}
    if beyond is not None:
        asides = {text: (beyond == text).to_numpy() for text in beyond.dropna().unique()}
    if (doubted := cohort.in_doubt(name)) is not None:
        asides["in doubt, and left out above"] = doubted
    is_blank = any(doubt.kind == "blank" for doubt in cohort.doubts([name]))
    asides["blank" if is_blank else "missing"] = cohort.frame[name].isna().to_numpy()
    for aside, which in asides.items():
        if which.any():
            counts, weighted = _tallies(cohort, which.astype(np.intp), 2, masks)
            hides = hidden(np.where(which, 0, -1), 1) | hides_gaps
            lines += _count_lines([f"{title}: {aside}"], counts[1:], _shares(weighted)[1:], hides)
    return lines


def _tallies(
    cohort: Cohort, codes: np.ndarray, count: int, masks: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their weight, by code and mask. A code below 0 is left out."""
    weights = cohort.stands_for
    chosen = [rows & (codes >= 0) for rows in masks]
    return (
        np.column_stack([np.bincount(codes[rows], minlength=count) for rows in chosen]),
        np.column_stack([np.bincount(codes[rows], weights[rows], count) for rows in chosen]),
    )


def _shares(weighted: np.ndarray) -> np.ndarray:
    return weighted / np.maximum(weighted.sum(axis=0), 1e-300)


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
    return not fewest or not _headcount(cohort, labelled(cohort, name))[1].rare


def _count_lines(
    names: list[str], counts: np.ndarray, shares: np.ndarray | None, hidden: np.ndarray
) -> list[list[str]]:
    """`counts` has a row for each name, and a column for everyone and then for each group."""
    lines = []
    for row, name in enumerate(names):
        cells = [f"{count:,}" for count in counts[row]]
        if shares is not None:
            cells = [
                f"{cell} ({share:.1%})" for cell, share in zip(cells, shares[row], strict=True)
            ]
        shown = np.where(hidden[row], "hidden", cells)
        lines.append([name, *shown.tolist()])
    return lines


def _hidden_counts(counts: np.ndarray, fewest: int) -> np.ndarray:
    """Subtraction gives the sum of the hidden rows, so that must be neither one row nor small."""
    small = (counts > 0) & (counts < fewest)
    hidden_rows = np.asarray(small.any(axis=1))
    others = np.where(hidden_rows | (counts[:, 0] == 0), np.inf, counts[:, 0])
    is_told = hidden_rows.sum() == 1 or 0 < counts[hidden_rows, 0].sum() < fewest
    if is_told and np.isfinite(others.min()):
        hidden_rows[others.argmin()] = True
    hidden_columns = np.ones(counts.shape[1], bool)
    hidden_columns[0] = small[:, 0].any()  # Everyone's counts show unless one of them is small.
    return np.outer(hidden_rows, hidden_columns)


def _quartiles(
    values: np.ndarray, weights: np.ndarray | None, at_limits: dict[float, str], fewest: int
) -> str:
    if len(values) < max(fewest, 1):
        return "too few"
    weighting: dict[str, Any] = (
        {} if weights is None else {"weights": weights, "method": "inverted_cdf"}
    )
    median, lower, upper = (
        at_limits.get(value) or (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}")
        for value in np.quantile(values, [0.5, 0.25, 0.75], **weighting)
    )
    return f"{median} ({lower} to {upper})"
