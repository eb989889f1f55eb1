"""A model against patients that it was not fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE
from ..arrays import Array
from ..cohort.name_hints import evident_id
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..intervals import Score
from ..posterior.fit import Fit
from ..posterior.patients import NewPatients, as_table, find_variable
from ..study.sample import number_patients
from .calibration import Calibration, calibrate
from .folds import Predicted

_FEWEST = 10
_HEADINGS = [
    "Characteristic",
    "Model's cohort",
    "These patients",
    "Difference in standard deviations",
]


@dataclass(frozen=True)
class External:
    rows: int
    scores: tuple[Score, ...]
    calibrations: list[Calibration]
    """One for each of the model's means."""
    differences: pd.DataFrame
    """Each variable's mean (or each category's share) here and in the model's cohort."""


class _Difference(NamedTuple):
    name: str
    then: float
    now: float
    standardised: float = np.nan


def has_outcomes(fit: Fit, patients: Cohort) -> bool:
    names = [find_variable(column, list(patients.kinds)) for column in fit.outcome.columns]
    return all(name is not None and patients.kinds[name] != "empty" for name in names)


def validate_externally(fit: Fit, new_patients: NewPatients) -> External:
    """On the rows that have an outcome and are given a number."""
    patients = as_cohort(as_table(new_patients))
    y = np.stack([_read_outcomes(column, patients) for column in fit.outcome.columns])
    read = fit.read(patients)
    rows = np.flatnonzero(~np.isnan(y).any(axis=0) & (fit.verdicts(read) != OUTSIDE))
    y = y[:, rows]
    if len(rows) < _FEWEST or np.ptp(y[0]) == 0:
        raise DataError(
            f"To check the model, at least {_FEWEST} scored patients need "
            "outcomes, and not all the same."
        )
    predicted = Predicted.by(fit.joint, read.x[:, rows])
    numbers = number_patients(patients, evident_id(patients.kinds), rows)
    judged = fit.outcome.judge(predicted.estimate.value, predicted.ranges, y, numbers)
    differences = [
        *_input_differences(fit, read.x[:, read.usable]),
        *_outcome_differences(fit, y),
    ]
    return External(
        rows=len(rows),
        scores=judged.scores(),
        calibrations=[calibrate(judged.one_class(index)) for index in range(len(judged.observed))],
        differences=pd.DataFrame(differences, columns=_HEADINGS),
    )


def _read_outcomes(column: Variable, patients: Cohort) -> Array:
    name = find_variable(column, list(patients.kinds))
    if name is None:
        raise DataError(f"These patients have no '{column.name}' to check the model against.")
    patients.check([name])
    cells = patients.frame[name]
    values = column.encode(cells)
    unknown = cells[np.isnan(values) & cells.notna().to_numpy()]
    if len(unknown):
        raise DataError(
            f"'{name}' holds '{unknown.iloc[0]}', which the model's outcome never does. "
            "Code it as the model's cohort did."
        )
    return values


def _input_differences(fit: Fit, x: Array) -> Iterator[_Difference]:
    for variable, studied, row in zip(fit.variables, fit.support.ranges, x, strict=True):
        known = row[~np.isnan(row)]
        if not len(known):
            continue
        if variable.levels:
            for code, level in enumerate(variable.levels):
                name = f"{variable.name}: {level} (share)"
                yield _Difference(name, studied.means[code], (known == code).mean())
        else:
            standardised = (known.mean() - studied.means[0]) / studied.scale
            yield _Difference(
                f"{variable.name} (mean)", studied.means[0], known.mean(), standardised
            )


def _outcome_differences(fit: Fit, y: Array) -> Iterator[_Difference]:
    groups = fit.support.groups
    means = np.average(groups.outcomes, axis=1, weights=groups.counts)
    for summary, then in zip(fit.outcome.summaries(y), means, strict=True):
        yield _Difference(f"{fit.outcome.name}: {summary.name}", then, summary.values.mean())
