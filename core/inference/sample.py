"""From a cohort and its roles to the arrays that a model is fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.columns import MOST_LEVELS
from ..cohort.name_hints import evident_control, evident_good, evident_id, evident_treatment
from ..cohort.names import find_column, fold, label, quoted
from ..cohort.reader import as_cohort
from ..cohort.roles import DESIGNS, Roles
from ..cohort.table import Cohort
from ..errors import DataError
from ..models.variables import Response, Variable
from .outcome import check_outcome, read_outcome


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows with an outcome and every predictor. Optional measurements may be NaN."""

    cohort: Cohort
    roles: Roles
    """With every default filled in, and `optional` in the chain's order."""
    variables: tuple[Variable, ...]
    """The predictors, then the optional measurements: one for each row of `x`."""
    outcome: Variable
    response: Response
    x: Array
    y: Array
    rows: Indices
    """Each row's position in the cohort."""
    patients: Indices | None
    """Each row's patient, if any patient has several."""
    notes: tuple[str, ...]

    @cached_property
    def weights(self) -> Array:
        return patient_weights(self.patients, len(self.y))

    @property
    def observed(self) -> Array:
        return as_means(self.y, self.response)

    @property
    def treatment(self) -> int | None:
        name = self.roles.treatment
        return None if name is None else self.roles.predictors.index(name)

    def take(self, rows: Indices) -> "Sample":
        patients = None if self.patients is None else self.patients[rows]
        return replace(
            self, x=self.x[:, rows], y=self.y[rows], rows=self.rows[rows], patients=patients
        )

    def without_measurements(self) -> "Sample":
        count = len(self.roles.predictors)
        baseline = self.roles.baseline if self.roles.baseline in self.roles.predictors else None
        roles = replace(self.roles, optional=(), baseline=baseline)
        return replace(self, roles=roles, variables=self.variables[:count], x=self.x[:count])


def patient_weights(patients: Indices | None, rows: int) -> Array:
    """Each patient's rows add up to one."""
    return np.ones(rows) if patients is None else 1 / np.bincount(patients)[patients]


def as_means(y: Array, response: Response) -> Array:
    """The outcome as the model's means estimate it: a row, or with many classes one for each."""
    return (
        (y == np.arange(response.classes)[:, None]) * 1.0 if response.support == "many" else y[None]
    )


def prepare(data: Cohort | pd.DataFrame, roles: Roles) -> Sample:
    """Check the roles against the data, and refuse with the cause what cannot be fitted."""
    if not isinstance(data, Cohort | pd.DataFrame):
        as_cohort(data)
    columns = (
        list(data.kinds) if isinstance(data, Cohort) else [" ".join(str(c).split()) for c in data]
    )
    roles = _resolve(roles, columns)
    used = [roles.outcome, *roles.predictors, *roles.optional]
    cohort = as_cohort(data, [*used, *filter(None, (roles.patient_id, roles.harm))])
    for name in used:
        _check_usable(cohort, name, name in roles.categorical)
    outcome, response, y = read_outcome(cohort, roles)
    # Measurements with the fewest gaps come first, since a link needs all that precede it.
    order = sorted(
        roles.optional, key=lambda name: (cohort.frame[name].isna().sum(), name == roles.baseline)
    )
    roles = replace(roles, optional=tuple(order))
    variables = [variable_for(cohort, name, roles) for name in (*roles.predictors, *roles.optional)]
    x = np.stack([variable.encode(cohort.frame[variable.name]) for variable in variables])
    gaps = np.isnan(np.vstack([y, x[: len(roles.predictors)]]))
    rows, notes = np.flatnonzero(~gaps.any(axis=0)), []
    if len(rows) < len(y):
        counts = [
            f"{count:,} lack '{name}'"
            for name, count in zip(used, gaps.sum(axis=1), strict=False)
            if count
        ]
        notes.append(f"Left out {len(y) - len(rows):,} of {len(y):,} rows: {', '.join(counts)}.")
        x, y = x[:, rows], y[rows]
    if not len(rows):
        raise DataError(
            f"No row has the outcome and every predictor. {' '.join(notes)} Use fewer predictors."
        )
    variables = [_present_levels(variable, row) for variable, row in zip(variables, x, strict=True)]
    patients = number_patients(cohort, roles.patient_id, rows)
    if patients is not None:
        notes.append(
            f"{patients.max() + 1:,} patients in {len(rows):,} rows: each patient counts once."
        )
    roles = _with_defaults(roles, outcome, response, variables)
    if (
        roles.control is None
        and roles.treatment
        and (arms := variables[roles.predictors.index(roles.treatment)].levels)
    ):
        notes.append(f"No arm is evidently the control, so benefits are against '{arms[0]}'.")
    sample = Sample(
        cohort, roles, tuple(variables), outcome, response, x, y, rows, patients, tuple(notes)
    )
    check_outcome(outcome, response, y, patients)
    return sample


def _resolve(roles: Roles, columns: list[str]) -> Roles:
    """Spell each column as the data do, and bring in those that a role implies."""

    def many(names: str | Iterable[str] | None) -> tuple[str, ...]:
        names = [names] if isinstance(names, str) else [] if names is None else names
        return tuple(dict.fromkeys(find_column(name, columns) for name in names))

    named: dict[str, Any] = {
        role: many([name])[0] if (name := getattr(roles, role)) is not None else None
        for role in ("outcome", "treatment", "baseline", "harm", "patient_id")
    }
    predictors = many([*many(roles.predictors), *many(named["treatment"])])
    optional = many(
        [*many(roles.optional), *(n for n in many(named["baseline"]) if n not in predictors)]
    )
    if not predictors:
        raise DataError("No predictor is named. Choose at least one column to predict from.")
    named["treatment"] = named["treatment"] or evident_treatment(predictors)
    used = [named["outcome"], *predictors, *optional, *many(named["harm"])]
    named["patient_id"] = named["patient_id"] or evident_id(c for c in columns if c not in used)
    used += many(named["patient_id"])
    if twice := {name for name in used if used.count(name) > 1}:
        raise DataError(f"{quoted(sorted(twice))} has two roles. Give each column only one.")
    design = roles.design.replace("randomized", "randomised")
    if design not in DESIGNS:
        raise DataError(f"There is no design '{design}'. Choose {quoted(DESIGNS, 'or')}.")
    if roles.good not in (None, True, False):
        raise DataError(f"good is '{roles.good}'. Give True or False.")
    try:
        low, high = (0.0, 0.0) if roles.bounds is None else map(float, roles.bounds)
    except (TypeError, ValueError) as error:
        raise DataError("bounds must be two numbers, such as (0, 100).") from error
    named |= {"design": design, "bounds": None if roles.bounds is None else (low, high)}
    return replace(
        roles,
        predictors=predictors,
        optional=optional,
        categorical=many(roles.categorical),
        **named,
    )


def _check_usable(cohort: Cohort, name: str, categorical: bool) -> None:
    kind, doubt = cohort.kinds[name], cohort.doubts.get(name)
    if kind == "empty":
        raise DataError(f"'{name}' has no values. Leave it out.")
    if kind in ("ID", "date", "free text"):
        remedy = (
            "Give the time since a fixed day as a number" if kind == "date" else "Group its values"
        )
        raise DataError(
            f"'{name}' is {'an' if kind == 'ID' else 'a'} {kind} column, which a model cannot use. "
            f"{remedy} in a column of another name, or leave it out."
        )
    if doubt and doubt.stands(categorical):
        raise doubt.error()


def variable_for(cohort: Cohort, name: str, roles: Roles) -> Variable:
    if cohort.kinds[name] == "category" or name in roles.categorical:
        if not (levels := cohort.levels(name, MOST_LEVELS)):
            raise DataError(
                f"'{name}' has more than {MOST_LEVELS} categories. Group them, or leave it out."
            )
        return Variable(name, cohort.units.get(name, ""), levels)
    levels = cohort.levels(name, 2) if name in roles.optional else ()
    return Variable(name, cohort.units.get(name, ""), levels)


def _present_levels(variable: Variable, codes: Array) -> Variable:
    """Forget levels that only dropped rows had, and renumber `codes` in place."""
    if not variable.levels:
        return variable
    known = ~np.isnan(codes)
    present = np.bincount(codes[known].astype(np.intp), minlength=len(variable.levels)) > 0
    codes[known] = (np.cumsum(present) - 1)[codes[known].astype(np.intp)]
    return Variable(variable.name, variable.unit, tuple(np.array(variable.levels, object)[present]))


def number_patients(cohort: Cohort, column: str | None, rows: Indices) -> Indices | None:
    """Each row's patient, or None if no patient has two."""
    if column is None or (ids := cohort.frame[column]).is_unique:
        return None
    codes, names = pd.factorize(ids.iloc[rows])
    blanks = [
        code for code, name in enumerate(names[:10_000]) if fold(name) in ("unknown", "?", "-")
    ]
    unnamed = (codes < 0) | np.isin(codes, blanks)
    codes[unnamed] = codes.max() + 1 + np.arange(unnamed.sum())
    codes = pd.factorize(codes)[0]
    # One ID for everyone names the study, as in CDISC files.
    return codes if 1 < codes.max() + 1 < len(rows) else None


def _with_defaults(
    roles: Roles, outcome: Variable, response: Response, variables: list[Variable]
) -> Roles:
    control = roles.control
    if roles.treatment is None and control is not None:
        raise DataError("control is given, but no treatment. Name the treatment's column too.")
    if roles.treatment is not None:
        treatment = variables[roles.predictors.index(roles.treatment)]
        if control is None and treatment.levels:
            control = evident_control(treatment.levels)
        elif control is not None:
            if np.isnan(code := treatment.encode(pd.Series([control]))[0]):
                choices = quoted(treatment.levels, "or") if treatment.levels else "a number"
                raise DataError(
                    f"'{treatment.name}' is never '{label(control)}'. Set control to {choices}."
                )
            control = treatment.levels[int(code)] if treatment.levels else float(code)
    event = outcome.levels[1] if response.support == "two" else None
    bounded = response.support in ("open", "closed")
    return replace(
        roles,
        event=event,
        good=evident_good(outcome.name, event) if roles.good is None else bool(roles.good),
        bounds=(roles.bounds or (response.origin, response.origin + response.width))
        if bounded
        else None,
        family=response.family,
        control=control,
    )
