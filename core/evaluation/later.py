"""A later cohort with outcomes, read as a fitted model reads its columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE
from ..arrays import Array, Indices
from ..cohort.name_hints import evident_time_unit
from ..cohort.names import listed, match_column, quoted
from ..cohort.question import Question
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..cohort.units import factor
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.outcome import Outcome
from ..outcomes.survival.status import read_status, status_question
from ..posterior.fit import Fit
from ..posterior.patients import NewPatients, Patients, as_table, find_variable
from ..study.arranging import arranged
from ..study.questions import ABOUT_ROWS, ABOUT_TIMES, check_settled, open_questions
from ..study.questions.columns import doubted_values
from ..study.questions.follow_up import unit_question
from ..study.roles import DESIGNS, Design, Roles


def _outcome_values(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """An odd value of a predictor gets no number, and so does no harm."""
    return doubted_values(cohort, replace(roles, predictors=()), strictly=True)


_RULES = [*ABOUT_ROWS, _outcome_values, *ABOUT_TIMES]
"""What is asked about patients who are used to check a model."""
_UNLIKE = 4
"""Units of time are at least this far apart."""


@dataclass(frozen=True, eq=False)
class LaterCohort:
    cohort: Cohort
    """With any counts written out as rows."""
    roles: Roles
    """By its own names for the columns."""
    patients: Patients
    y: Array
    """Of every row, in the model's codes and units."""

    @classmethod
    def read(cls, fit: Fit, new_patients: NewPatients, keywords: Mapping[str, Any]) -> LaterCohort:
        _check_keywords(fit, keywords)
        cohort = as_cohort(as_table(new_patients))
        fit.read(cohort.take(slice(0)))  # So that a column which they lack is the first refusal.
        roles = _roles(fit, cohort, keywords)
        check_settled(cohort, roles, _RULES)
        for question in _unit_of_time(fit, cohort, roles):
            raise question.error()
        cohort = arranged(cohort, roles)
        y = _read_outcome(fit, cohort, roles)
        return cls(cohort, roles, fit.read(cohort), y)

    @property
    def has_outcome(self) -> np.ndarray:
        """For each row; and a sampling weight too, if there are any."""
        known = ~np.isnan(self.y).any(axis=0)
        sampling = self.cohort.sampling
        return known if sampling is None else known & ~np.isnan(sampling)

    def answered(self, fit: Fit) -> Indices:
        """The rows that have an outcome and are given a number."""
        return np.flatnonzero(self.has_outcome & (fit.verdicts(self.patients) != OUTSIDE))


def _check_keywords(fit: Fit, keywords: Mapping[str, Any]) -> None:
    allowed = {"outcome", *fit.roles.about_rows, "id_within", "time", "entry"}
    if fit.outcome.clock:
        allowed |= {"time_unit", "event", "censored"}
    if fit.roles.exposure:
        allowed |= {"time_unit", "exposure"}
    if unknown := sorted(keywords.keys() - allowed):
        raise DataError(
            f"{quoted(unknown)} cannot be given here, since the model has settled that.",
            "For another time than its horizon, give at=." if "horizon" in unknown else "",
        )


def suits_cases(fit: Fit) -> bool:
    """Whether patients who were picked by their outcome can check this model."""
    return replace(fit, roles=replace(fit.roles, design="case-control")).voice().relative


def check_design(fit: Fit, design: Design) -> None:
    if design not in DESIGNS:
        raise DataError(f"There is no design '{design}'. Choose {quoted(DESIGNS, 'or')}.")
    if design == "case-control" and not suits_cases(fit):
        raise DataError(
            "Patients who were picked by their outcome can check only a model of classes, or of a "
            "yes or a no."
        )


def has_outcomes(fit: Fit, patients: Cohort) -> bool:
    names = [find_variable(column, list(patients.kinds)) for column in fit.outcome.columns]
    return all(name is not None and patients.kinds[name] != "empty" for name in names)


def external_questions(fit: Fit, patients: Cohort, keywords: Mapping[str, Any]) -> list[Question]:
    roles = _roles(fit, patients, keywords)
    asked = [*open_questions(patients, roles, _RULES), *_unit_of_time(fit, patients, roles)]
    if _is_coded_otherwise(fit, patients, roles):
        asked += filter(None, [status_question(patients, roles.outcome_request)])
    return asked


def _is_coded_otherwise(fit: Fit, patients: Cohort, roles: Roles) -> bool:
    """Of a status. With competing events, only the user can say which is the model's."""
    if not (fit.outcome.clock and roles.time):
        return False
    codes = list(map(fit.outcome.variable.code, patients.levels(roles.outcome)))
    is_stated = roles.event is not None or bool(roles.censored)
    return is_stated or (bool(np.isnan(codes).any()) and not fit.outcome.competing)


def _unit_of_time(fit: Fit, patients: Cohort, roles: Roles) -> Iterator[Question]:
    """Times that cannot be converted are taken to be in the model's unit, if about as long."""
    name = roles.time or roles.exposure
    own = fit.support.follow_up.longest if fit.support.follow_up else fit.outcome.longest_exposure
    if not (own and name) or patients.kinds[name] != "number":
        return
    unit = fit.outcome.columns[1].unit
    if unit and _stated_unit(patients, roles):
        return
    longest = pd.Series(patients.column(name).numbers).quantile(0.95)
    if 1 / _UNLIKE < longest / own < _UNLIKE:
        return
    if unit:
        yield unit_question(patients, name)
    else:
        text = (
            f"'{name}' goes up to about {longest:,.4g}, and the model's times to {own:,.4g} in a "
            f"unit that it was never told. Convert '{name}' to that unit, or fit the model again "
            "with its unit."
        )
        yield Question("time_unit", name, text, ())


def _stated_unit(patients: Cohort, roles: Roles) -> str | None:
    name = roles.time or roles.exposure or ""
    return roles.time_unit or evident_time_unit(name, patients.units.get(name))


def _roles(fit: Fit, patients: Cohort, keywords: Mapping[str, Any]) -> Roles:
    """What a row is: as stated, or else as in the model's cohort if these have the same columns."""
    columns = list(patients.kinds)
    inputs = [find_variable(variable, columns) for variable in fit.variables]
    stated: dict[str, Any] = {
        role: match_column(name, columns) for role, name in fit.roles.about_rows.items() if name
    }
    if fit.roles.site:
        stated["site"] = match_column(fit.roles.site, columns)
    if fit.outcome.event is None:
        stated["out_of"] = False  # Only an event can be counted out of a total.
    if (clock := fit.outcome.clock) and "time" not in keywords:
        stated["time"] = _find_outcome(clock.column, patients)
    if fit.roles.exposure and "exposure" not in keywords:
        stated["exposure"] = _find_outcome(fit.outcome.columns[1], patients)
    stated |= {"outcome": _find_outcome(fit.outcome.variable, patients), **keywords}
    return Roles.from_keywords(stated | {"predictors": list(filter(None, inputs))}, columns)


def _find_outcome(column: Variable, patients: Cohort) -> str:
    name = find_variable(column, list(patients.kinds))
    if name is None:
        raise DataError(
            f"These patients have no '{column.name}' to check the model against.",
            "If it was derived from other columns, derive it again: a saved model has no recipes.",
        )
    return name


def _read_outcome(fit: Fit, patients: Cohort, roles: Roles) -> Array:
    """Follow-up is converted to the model's unit."""
    columns = fit.outcome.columns
    clock = fit.outcome.clock
    if clock is None or not roles.time:
        stated = [roles.outcome, *filter(None, [roles.exposure])]
        names = [*stated, *(_find_outcome(column, patients) for column in columns[len(stated) :])]
        pairs = zip(columns, names, strict=True)
        y = [_read_column(fit.outcome, column, patients, name) for column, name in pairs]
        if roles.exposure:
            y[1] = np.where(y[1] > 0, y[1] * _conversion(patients, roles, columns[1]), np.nan)
        return np.stack(y)
    times = _read_column(fit.outcome, clock.column, patients, roles.time)
    times *= _conversion(patients, roles, clock.column)
    status = columns[0]
    if _is_coded_otherwise(fit, patients, roles):
        status = read_status(patients, roles.outcome_request)
    return np.stack([_read_column(fit.outcome, status, patients, roles.outcome), times])


def _conversion(patients: Cohort, roles: Roles, column: Variable) -> float:
    return factor(_stated_unit(patients, roles) or "", column.unit) or 1


def _read_column(outcome: Outcome, column: Variable, patients: Cohort, name: str) -> Array:
    cells = patients.frame[name]
    values = outcome.encode_later(column, cells)
    unknown = cells[np.isnan(values) & cells.notna().to_numpy()]
    if len(unknown) and column.merged:
        bands = (f"'{one.level}' stands for '{one.name}'" for one in column.merged)
        raise DataError(
            f"'{name}' holds '{unknown.iloc[0]}', which the model does not name. It has no outcome "
            f"that under five of its patients had: {listed(list(bands))}. If this is such a value, "
            "recode it so."
        )
    if len(unknown):
        raise DataError(
            f"'{name}' holds '{unknown.iloc[0]}', which the model's outcome never does. "
            "Code it as the model's cohort did."
        )
    return values
