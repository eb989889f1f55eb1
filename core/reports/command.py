"""The command that repeats a result. It names no value that under five patients have."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from ..applicability.groups import is_small
from ..cohort.ihh import DEMONSTRATION_FILE, DEMONSTRATION_NAME
from ..cohort.keywords import as_options
from ..cohort.names import fold, match_column
from ..cohort.options import by_column
from ..cohort.shell import command_line
from ..cohort.table import Cohort
from ..posterior.fit import Fit
from ..study.arranging import arranged
from ..study.study import Study

WITHHELD = "WITHHELD"


def report_command(study: Study, fit: Fit, folds: int | str) -> str:
    name = study.cohort.name
    file = DEMONSTRATION_FILE.name if name == DEMONSTRATION_NAME else name
    if study.cohort.fictional:
        file = f"data/{file}"
    cohort = arranged(study.cohort, fit.roles)
    values = tuple(said for said in fit.roles.labels.values if _is_shown(cohort, fit, *said[:2]))
    roles = replace(fit.roles, labels=replace(fit.roles.labels, values=values))
    words = ["ihh-dashboard", "report", f"./{file}" if file.startswith("-") else file]
    words += as_options(_reading(cohort) | roles.keywords | asdict(fit.settings))
    return command_line([*words, "--folds", str(folds), "--out", "report.html"])


def _is_shown(cohort: Cohort, fit: Fit, name: str, value: str) -> bool:
    """Whether the report has a use for this value's label."""
    outcomes = [model.outcome.variable for model in (fit, fit.harm) if model]
    for variable in (*fit.variables, *outcomes):
        if variable.name == name and variable.levels:
            return value in (*variable.levels, *variable.pooled)
    return name in fit.roles.modelled and not _is_rare(cohort, [name], value)


def _reading(cohort: Cohort) -> dict[str, Any]:
    """A code for a missing number is no one's value, so it stays."""
    reading = dict(cohort.options)
    kinds = cohort.kinds
    categories = [name for name in kinds if kinds[name] != "number" or name in cohort.categorical]

    def masked(values: Sequence[Any], column: str, among: list[str]) -> list[Any]:
        names = among if column == "*" else list(filter(None, [match_column(column, among)]))
        return [WITHHELD if _is_rare(cohort, names, value) else value for value in values]

    for option, among in (("missing", categories), ("keep", list(kinds))):
        listed = by_column(reading.get(option)).items()
        reading[option] = {column: masked(values, column, among) for column, values in listed}

    def masked_recipe(kind: str, source: str, *others: Any) -> list[Any]:
        if kind == "died first":
            no_event, column, *deaths = others
            return [kind, source, no_event, column, *masked(deaths, str(column), list(kinds))]
        if kind in ("has", "merge"):
            return [kind, source, *masked(others, str(source), list(kinds))]
        return [kind, source, *others]

    recipes = reading.get("derive", {})
    reading["derive"] = {name: masked_recipe(*recipe) for name, recipe in recipes.items()}
    return reading


def _is_rare(cohort: Cohort, names: list[str], value: object) -> bool:
    """In any of these columns, as it was written or as it was read."""
    patients = cohort.patient_numbers()
    for name in names:
        column = cohort.column(name)
        has_it = np.zeros(len(cohort.frame), bool)
        for cells in (column.values, column.written):
            if cells is not None:
                codes, distinct = pd.factorize(cells)
                matches = [fold(cell) == fold(value) for cell in distinct.tolist()]
                has_it |= np.array([*matches, False])[codes]
        if is_small(has_it.sum() if patients is None else len(np.unique(patients[has_it]))):
            return True
    return False
