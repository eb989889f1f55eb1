"""New patients, as a model reads them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..cohort.name_hints import names_an_age
from ..cohort.names import fold, label, match_column, quoted
from ..cohort.numbers import Readings, without_unit
from ..cohort.question import Answer, Question
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..cohort.units import factor
from ..cohort.variable import Variable
from ..errors import DataError
from ..sentences.reasons import unreadable_reason
from ..study.study import column_names

type NewPatients = Cohort | pd.DataFrame | Mapping[str, Any]
"""A table, or a mapping from each column to one patient's value or to a list of values."""
_MISREAD = ("decimal", "units", "unit column", "dates")
"""The kinds of doubt that could leave a wrong number looking like a right one."""


@dataclass(frozen=True, eq=False)
class Patients:
    index: pd.Index
    x: Array
    problems: dict[int, str]
    """By position: a predictor that is missing, or any value that was not understood."""

    @property
    def usable(self) -> np.ndarray:
        usable = np.ones(len(self.index), bool)
        usable[list(self.problems)] = False
        return usable


def read_patients(
    new: NewPatients, variables: Sequence[Variable], required: Collection[Variable], predictors: int
) -> Patients:
    """A predictor that may be unknown is still refused if a column looks like a slip for it."""
    table = as_table(new)
    columns = column_names(table)
    names = [find_variable(variable, columns) for variable in variables]
    if absent := absent_predictors(table, required):
        raise DataError(
            f"The model needs {quoted(absent)}, which these patients lack. Add the column."
        )
    unread = {fold(column): column for column in columns if column not in names}
    for variable, name in zip(variables[:predictors], names, strict=False):
        if name is None and (near := get_close_matches(fold(variable.name), unread, 1, 0.85)):
            raise DataError(
                f"These patients have '{unread[near[0]]}', and the model's is '{variable.name}'. "
                f"Rename it; or, if it is not known, add '{variable.name}' and leave it empty."
            )
    cohort = as_cohort(table, filter(None, names))
    x = np.full((len(variables), len(cohort.frame)), np.nan)
    problems: dict[int, str] = {}
    for row, (variable, name) in enumerate(zip(variables, names, strict=True)):
        if name is None:
            x[row] = variable.encode(pd.Series([None]))
            continue
        x[row] = _encode(variable, cohort, name)
        cells = cohort.frame[name]
        unreadable = np.isnan(x[row])
        if variable not in required:
            unreadable &= cells.notna().to_numpy()
        if unreadable.any():
            reasons = (unreadable_reason(variable, cell) for cell in cells[unreadable].tolist())
            problems.update(zip(np.flatnonzero(unreadable).tolist(), reasons, strict=True))
    return Patients(cohort.frame.index, x, problems)


def absent_predictors(table: Cohort | pd.DataFrame, predictors: Collection[Variable]) -> list[str]:
    columns = column_names(table)
    return [variable.name for variable in predictors if not find_variable(variable, columns)]


def list_questions(cohort: Cohort, variables: Sequence[Variable]) -> list[Question]:
    """What is asked of a list on a page. An odd number is not: it gets a reason in its row."""
    if doubt := cohort.origin.header.doubt:
        return [doubt]
    matches = ((variable, find_variable(variable, list(cohort.kinds))) for variable in variables)
    found = [(variable, name) for variable, name in matches if name]
    kinds = (*_MISREAD, "blank")
    asked = (doubt for _, name in found for doubt in _misreadings(cohort, name, kinds))
    units = filter(None, (_unit_question(variable, cohort, name) for variable, name in found))
    return list({doubt.key: doubt for doubt in (*asked, *units)}.values())


def _misreadings(cohort: Cohort, name: str, kinds: tuple[str, ...] = _MISREAD) -> list[Question]:
    """A derived column hides an odd number, so there every doubt counts."""
    return [doubt for doubt in cohort.doubts([name]) if doubt.kind in kinds or doubt.column != name]


def find_variable(variable: Variable, columns: Sequence[str]) -> str | None:
    """The column for a variable, whatever its case, spacing, or the unit in its name."""
    if found := match_column(variable.name, columns) or match_column(variable.title, columns):
        return found
    by_bare_name = {without_unit(column): column for column in columns}
    bare_name = match_column(without_unit(variable.name), by_bare_name)
    return None if bare_name is None else by_bare_name[bare_name]


def as_table(new: NewPatients) -> Cohort | pd.DataFrame:
    if not isinstance(new, Mapping):
        return new
    lengths = {len(value) for value in new.values() if np.ndim(value)}
    if len(lengths) > 1:
        raise DataError("The lists of values differ in length. Give one for each patient.")
    return pd.DataFrame(new if lengths else [new])


def _encode(variable: Variable, cohort: Cohort, name: str) -> Array:
    for doubt in _misreadings(cohort, name):
        if not variable.levels or variable.unit or doubt.column != name:
            raise doubt.error()
    if question := _unit_question(variable, cohort, name):
        raise question.error()
    cells = cohort.frame[name]
    values = variable.encode(cells)
    if variable.is_site:
        return values
    if not variable.levels and cohort.kinds[name] == "category":
        return _at_limits(cells)
    written = cohort.column(name).written if variable.levels else None
    if written is not None:  # On its own, "10 mg" reads as a number.
        as_written = variable.encode(written)
        return np.where(np.isnan(as_written), values, as_written)
    return values


def _at_limits(cells: pd.Series) -> Array:
    """A few results that are all such as ">60" read as categories."""
    codes, texts = pd.factorize(cells)
    readings = Readings.of(pa.array([label(text) for text in texts], pa.string()))
    return np.append(np.where(readings.units == "", readings.values("."), np.nan), np.nan)[codes]


def _unit_question(variable: Variable, cohort: Cohort, name: str) -> Question | None:
    unit = cohort.units.get(name)
    wanted = variable.unit or ("years" if names_an_age(variable.name) else None)
    if not (unit and wanted) or unit == wanted or (variable.levels and not variable.unit):
        return None
    text = f"'{name}' is in {unit} here, but the model takes it in {wanted}."
    if factor(unit, wanted) is None:
        return Question("list unit", name, f"{text} Convert it in the file.", ())
    answer = Answer(f"Convert it to {wanted}", {"convert": {name: wanted}})
    return Question("list unit", name, text, (answer,))
