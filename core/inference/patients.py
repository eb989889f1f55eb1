"""New patients as a model reads them, and the reason wherever it cannot vouch for one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.name_hints import names_an_age
from ..cohort.names import label, match_column, quoted
from ..cohort.numbers import without_unit
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..errors import DataError
from ..models.variables import Variable
from .axes import Axis
from .support import OUTSIDE, Support

NewPatients: TypeAlias = Cohort | pd.DataFrame | Mapping[str, Any]
"""A table, or a mapping from each column to one patient's value or to a list of values."""


@dataclass(frozen=True)
class Patients:
    index: pd.Index
    x: Array
    unreadable: np.ndarray
    """For each variable and patient: a predictor that is missing, or any value not understood."""
    cells: list[pd.Series | None]

    @property
    def usable(self) -> np.ndarray:
        return np.logical_not(self.unreadable.any(axis=0))

    def take(self, rows: np.ndarray) -> "Patients":
        cells = [None if own is None else own.iloc[rows] for own in self.cells]
        return Patients(self.index[rows], self.x[:, rows], self.unreadable[:, rows], cells)


def read_patients(new: NewPatients, variables: Sequence[Variable], predictors: int) -> Patients:
    if isinstance(new, Mapping):
        if len({len(value) for value in new.values() if np.ndim(value)}) > 1:
            raise DataError("The lists of values differ in length. Give one for each patient.")
        new = pd.DataFrame([new] if all(np.ndim(value) == 0 for value in new.values()) else new)
    if not isinstance(new, Cohort | pd.DataFrame):
        as_cohort(new)
    columns = (
        list(new.kinds) if isinstance(new, Cohort) else [" ".join(str(c).split()) for c in new]
    )
    found = [find_variable(variable, columns) for variable in variables]
    if absent := [
        v.name for v, name in zip(variables[:predictors], found, strict=False) if name is None
    ]:
        raise DataError(
            f"The model needs {quoted(absent)}, which these patients lack. Add the column."
        )
    cohort = as_cohort(new, filter(None, found))
    x, unreadable = np.full((len(variables), len(cohort.frame)), np.nan), []
    cells = [None if name is None else cohort.frame[name] for name in found]
    for row, (variable, name, column) in enumerate(zip(variables, found, cells, strict=True)):
        if name is None or column is None:
            unreadable.append(np.zeros(x.shape[1], bool))
            continue
        _check_unit(variable, cohort, name)
        x[row] = variable.encode(column)
        if variable.levels and name in cohort.written:  # On its own, "10 mg" reads as a number.
            spelled = variable.encode(cohort.written[name])
            x[row] = np.where(np.isnan(spelled), x[row], spelled)
        unreadable.append(np.isnan(x[row]) & (row < predictors or column.notna().to_numpy()))
    return Patients(cohort.frame.index, x, np.array(unreadable), cells)


def find_variable(variable: Variable, columns: Sequence[str]) -> str | None:
    """The column for a variable, whatever its case, spacing, or the unit in its name."""
    bare = {without_unit(column): column for column in columns}
    found = match_column(variable.name, columns)
    return found or bare.get(match_column(without_unit(variable.name), bare) or "")


def _check_unit(variable: Variable, cohort: Cohort, name: str) -> None:
    doubt, unit = cohort.doubts.get(name), cohort.units.get(name)
    if variable.levels and not variable.unit:
        return
    if doubt and doubt.kind in ("decimal", "units"):
        raise doubt.error()
    wanted = variable.unit or ("years" if names_an_age(variable.name) else None)
    if unit and wanted and unit != wanted:
        raise DataError(
            f"'{name}' is in {unit} here, but the model takes it in {wanted}. Convert it."
        )


def explain(patients: Patients, variables: Sequence[Variable], support: Support) -> np.ndarray:
    """The most specific reason for each patient, so the general ones are written first."""
    x, axes = patients.x, support.axes
    reasons = np.full(x.shape[1], "", dtype=object)
    reasons[support.assess(x).verdicts == OUTSIDE] = (
        "No patients in the cohort are close to this one."
    )
    for hole, inside in support.in_holes(x):
        for at in np.flatnonzero(inside):
            first, second = (
                _band(variables[i], axes[i], x[i, at]) for i in (hole.first, hole.second)
            )
            reasons[at] = f"No patient in the cohort had both {first} and {second}."
    for variable, axis, beyond in zip(variables, axes, support.beyond(x), strict=True):
        span = f"{axis.low:g} to {axis.high:g} {variable.unit}".strip()
        reasons[beyond] = f"{variable.name} is outside the range that was studied, {span}."
    for variable, unreadable, cells in zip(
        variables, patients.unreadable, patients.cells, strict=True
    ):
        if cells is not None and unreadable.any():
            wanted = (
                f"one of the model's {quoted(variable.levels)}" if variable.levels else "a number"
            )
            reasons[unreadable] = [
                f"{variable.name} is missing."
                if pd.isna(cell)
                else f"{variable.name} '{label(cell)}' is not {wanted}."
                for cell in cells[unreadable].tolist()
            ]
    return reasons


def _band(variable: Variable, axis: Axis, value: float) -> str:
    if variable.levels:
        return f"{variable.name} '{variable.levels[int(value)]}'"
    edges, band = [axis.low, *axis.edges, axis.high], int(axis.band(np.array(value)))
    return f"{variable.name} " + (
        f"near {value:g}" if axis.values else f"{edges[band]:g} to {edges[band + 1]:g}"
    )
