"""Columns that mix units, in their cells or by a column of units beside them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import DataError
from .cells import Cells
from .column import Column, as_series
from .name_hints import names_an_age
from .names import quoted, words
from .numbers import column_unit, known_unit
from .question import Answer, Question, means_missing

AS_WRITTEN = "none"
"""In `convert`: the column is in one unit already."""
_UNSTATED = "no unit"
_SIZES: tuple[dict[str, float], ...] = (
    {"years": 365.25, "months": 365.25 / 12, "weeks": 7, "days": 1, "hours": 1 / 24}
    | {"min": 1 / 1440},
    {"m": 1000, "cm": 10, "mm": 1},
    {"kg": 1e9, "lb": 453_592_370, "g": 1e6, "mg": 1000, "µg": 1, "ng": 0.001},
    {"L": 1000, "mL": 1},
    {"mmol": 1000, "µmol": 1},
)


def factor(unit: str, wanted: str) -> float | None:
    """What a value must be multiplied by, if the two measure the same thing."""
    if unit == wanted:
        return 1.0
    (top, _, per), (wanted_top, _, wanted_per) = unit.partition("/"), wanted.partition("/")
    for sizes in _SIZES:
        if top in sizes and wanted_top in sizes and per == wanted_per:
            return sizes[top] / sizes[wanted_top]
    return None


def conversions(name: str, units: np.ndarray, wanted: str) -> np.ndarray:
    """A factor for each of the units."""
    codes, distinct = pd.factorize(units)
    factors = [factor(unit, wanted) for unit in distinct]
    if None in factors:
        unit = distinct[factors.index(None)]
        raise DataError(f"'{name}' cannot be converted from {unit} to {wanted}. Correct the file.")
    return np.array([*factors, np.nan])[codes]


def cell_units(cells: Cells, is_number: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, str]:
    """The unit of each distinct text; and the column's, which is its name's or the commonest."""
    written = written_units(cells, is_number)
    has_unit = written != ""
    is_bare = is_number & ~has_unit
    implied = column_unit(cells.name) or ""
    if not has_unit.any():
        return np.full(len(written), implied, object), implied
    rows = pd.Series(cells.distinct.counts[has_unit]).groupby(written[has_unit], sort=False).sum()
    commonest = str(rows.idxmax())
    if is_bare.any() and not implied:
        if names_an_age(cells.name):
            implied = "years"
        elif values[is_bare].any():
            # Bare numbers twenty times larger or smaller are not in the written unit.
            ratio = np.abs(values[has_unit]).mean() / np.abs(values[is_bare]).mean()
            if not 0.05 < ratio < 20:
                return np.where(
                    has_unit, written, np.where(is_bare, _UNSTATED, commonest)
                ), commonest
    unit = implied or commonest
    return np.where(has_unit, written, unit), unit


def written_units(cells: Cells, is_number: np.ndarray) -> np.ndarray:
    """What follows each distinct number, if that is a unit; and otherwise nothing."""
    written = np.where(is_number, cells.readings.units, "")
    has_unit = written != ""
    are_some_bare = has_unit.any() and (is_number & ~has_unit).any()
    if are_some_bare and _are_flags(cells.texts_where(has_unit), column_unit(cells.name) or ""):
        written[:] = ""
    return written


def _are_flags(texts: list[str], unit: str) -> bool:
    """A laboratory marks a result H for high and L for low, and means no hours or litres."""
    may_be_units = factor("L", unit) or factor("hours", unit)
    return not may_be_units and all(text[-1] in "HL" and not text[-2].isalpha() for text in texts)


def units_question(cells: Cells, units: np.ndarray, unit: str) -> Question | None:
    others = cells.texts_where(units != unit)
    if not others:
        return None
    answers = [means_missing(cells.name, others, "Take those as missing")]
    if _can_convert(units, unit):
        answers.insert(0, Answer(f"Convert them to {unit}", {"convert": {cells.name: unit}}))
    return Question(
        "units",
        cells.name,
        f"'{cells.name}' mixes units: it is in {unit}, but holds {cells.found(others)}. "
        + (
            "What should be done?"
            if len(answers) > 1
            else "To keep them, convert them in the file."
        ),
        tuple(answers),
        cells=tuple(others),
    )


def mixed_by_column(name: str, columns: Mapping[str, Column]) -> tuple[str, pd.Series] | None:
    """The column that gives this one's units, if there is one and they vary; and each row's."""
    if columns[name].cells_with_unit == "all":
        return None
    names = list(columns)
    stem = "".join(words(name))
    following = names[names.index(name) + 1 :][:1]
    for other, column in columns.items():
        may_be_units = other in following or other.casefold().endswith(("unit", "units", "u"))
        if not may_be_units or column.kind not in ("category", "free text"):
            continue
        is_named_so = "".join(words(other)) in (f"{stem}unit", f"{stem}units", f"{stem}u")
        if not (is_named_so or (other in following and column.values[:200].nunique() < 6)):
            continue
        spellings = {
            text: known_unit(str(text)) or text for text in column.values.dropna().unique()
        }
        units = list(dict.fromkeys(spellings.values()))
        if len(units) > 1 and (is_named_so or _can_convert(units, units[0])):
            return other, column.values.astype(object).map(spellings)
    return None


def unit_column_question(name: str, other: str, units: pd.Series) -> Question:
    used = units.value_counts().index.tolist()
    answers = [Answer("It is in one unit already", {"convert": {name: AS_WRITTEN}})]
    if _can_convert(used, used[0]):
        answers.insert(0, Answer(f"Convert all to {used[0]}", {"convert": {name: used[0]}}))
    text = f"'{other}' says that '{name}' mixes {quoted(used)}. What should be done?"
    return Question("unit column", name, text, tuple(answers))


def converted_by_column(name: str, column: Column, units: pd.Series, wanted: str) -> Column:
    """A row with no unit becomes a gap."""
    if column.cells_with_unit == "some":
        raise DataError(
            f"Some cells of '{name}' give their own unit, and another column gives units too. "
            "Keep the units in one place in the file."
        )
    values = column.numbers * conversions(name, units.to_numpy(), wanted)
    note = f"{name}: converted to {wanted}."
    if unknown := int((units.isna().to_numpy() & ~np.isnan(column.numbers)).sum()):
        note += f" {unknown:,} with no unit {'is' if unknown == 1 else 'are'} missing."
    return replace(column, values=as_series(values), unit=wanted, notes=[*column.notes, note])


def _can_convert(units: Iterable[str], wanted: str) -> bool:
    return all(factor(str(unit), str(wanted)) for unit in set(units))
