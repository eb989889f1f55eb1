"""A model against patients that it was not fitted to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..applicability.follow_up import ROUNDING, followed_until
from ..applicability.support import OUTSIDE
from ..arrays import Array, row_weights
from ..cohort.name_hints import evident_time_unit
from ..cohort.names import match_column, quoted
from ..cohort.question import Question
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..cohort.units import factor
from ..cohort.variable import Variable
from ..errors import DataError
from ..intervals import Score
from ..outcomes.outcome import Outcome
from ..outcomes.scoring.cases import JudgedCases, scores_that_hold
from ..outcomes.scoring.judged import Judged
from ..outcomes.survival.status import read_status, status_question
from ..posterior.fit import Fit
from ..posterior.patients import NewPatients, as_table, find_variable
from ..sentences.reasons import too_late_reason
from ..sentences.times import Clock
from ..study.arranging import arranged
from ..study.questions import ABOUT_ROWS, ABOUT_TIMES, check_settled, open_questions
from ..study.questions.columns import doubted_values
from ..study.questions.follow_up import unit_question
from ..study.roles import DESIGNS, Design, Roles
from .calibration import Calibration, calibrate
from .folds import Predicted


def _outcome_values(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """An odd value of a predictor gets no number, and so does no harm."""
    return doubted_values(cohort, replace(roles, predictors=()), strictly=True)


_RULES = [*ABOUT_ROWS, _outcome_values, *ABOUT_TIMES]
"""What is asked about patients who are used to check a model."""
_FEWEST = 10
_UNLIKE = 4
"""Units of time are at least this far apart."""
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
    verdict: str
    events: list[Judged]
    """For decision curves, or only for ROC curves if either study is case-control."""


class _Difference(NamedTuple):
    name: str
    then: float
    now: float
    standardised: float = np.nan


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


def validate_externally(
    fit: Fit,
    new_patients: NewPatients,
    at: float | None = None,
    *,
    design: Design = "observational",
    **keywords: Any,
) -> External:
    """On the rows that have an outcome and are given a number.

    The keywords are those of `core.fit` that say what a row is, such as `counts`; and `time`,
    `time_unit`, `event` and `censored`, where those differ from the model's. If the `design`
    of these patients or of the model's is case-control, only ranks and odds ratios are checked.
    """
    _check_design(fit, design)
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
    fit = fit.at(at)
    patients = as_cohort(as_table(new_patients))
    fit.read(patients.take(slice(0)))  # So that a column which they lack is the first refusal.
    roles = _roles(fit, patients, keywords)
    check_settled(patients, roles, _RULES)
    for question in _unit_of_time(fit, patients, roles):
        raise question.error()
    patients = arranged(patients, roles)
    sampling = patients.sampling
    y = _read_outcome(fit, patients, roles)
    read = fit.read(patients)
    is_usable = ~np.isnan(y).any(axis=0) & (fit.verdicts(read) != OUTSIDE)
    rows = np.flatnonzero(is_usable if sampling is None else is_usable & ~np.isnan(sampling))
    y = y[:, rows]
    if clock := fit.outcome.clock:
        _check_followed(fit, clock, y[1])
    if len(rows) < _FEWEST or np.ptp(fit.outcome.observed(y), axis=1).max() == 0:
        raise DataError(
            f"To check the model, at least {_FEWEST} scored patients need "
            "outcomes, and not all the same."
        )
    predicted = Predicted.by(fit.joint, read.x[:, rows])
    numbers = patients.patient_numbers(rows)
    judged = fit.outcome.judge(predicted.estimate.value, predicted.ranges, y, numbers)
    judged = replace(judged, sampling=None if sampling is None else sampling[rows])
    if "case-control" in (design, fit.roles.design):
        judged = JudgedCases.of(judged)
    stands_for = np.ones(len(read.usable)) if sampling is None else np.nan_to_num(sampling)
    differences = list(_input_differences(fit, read.x[:, read.usable], stands_for[read.usable]))
    scores = judged.scores()
    if judged.is_relative:
        scores = scores_that_hold(scores, is_elsewhere=True)
    else:
        differences += _outcome_differences(
            fit, y, row_weights(numbers, judged.sampling, len(rows))
        )
    calibrations = [calibrate(judged.one_class(index)) for index in range(len(judged.observed))]
    return External(
        rows=len(rows),
        scores=scores,
        calibrations=calibrations,
        verdict=_verdict(fit, judged, calibrations[fit.outcome.usual_class]),
        events=judged.events,
        differences=pd.DataFrame(differences, columns=_HEADINGS),
    )


def suits_cases(fit: Fit) -> bool:
    """Whether patients who were picked by their outcome can check this model."""
    return replace(fit, roles=replace(fit.roles, design="case-control")).voice().relative


def _check_design(fit: Fit, design: Design) -> None:
    if design not in DESIGNS:
        raise DataError(f"There is no design '{design}'. Choose {quoted(DESIGNS, 'or')}.")
    if design == "case-control" and not suits_cases(fit):
        raise DataError(
            "Patients who were picked by their outcome can check only a model of classes, or of a "
            "yes or a no."
        )


def _verdict(fit: Fit, judged: Judged, calibration: Calibration) -> str:
    faults = []
    if (level := calibration.intercept) and not level.lower <= 0 <= level.upper:
        faults.append(f"too {'low' if level.value > 0 else 'high'} on average")
    if (slope := calibration.slope) and not slope.lower <= 1 <= slope.upper:
        middle = "1" if judged.is_relative else "the average"
        faults.append("too extreme" if slope.value < 1 else f"too near {middle}")
    about = "".join(f" for “{name}”" for name in fit.spoken_classes[fit.outcome.usual_class :][:1])
    if clock := fit.outcome.clock:
        about = f" {clock.by(clock.horizon)}"
    found = f"are {', and '.join(faults)}" if faults else "show no clear bias"
    checked = "odds ratios" if judged.is_relative else "predictions"
    return f"On these patients{judged.ranking_words}, the model's {checked}{about} {found}."


def _find_outcome(column: Variable, patients: Cohort) -> str:
    name = find_variable(column, list(patients.kinds))
    if name is None:
        raise DataError(f"These patients have no '{column.name}' to check the model against.")
    return name


def _check_followed(fit: Fit, clock: Clock, times: Array) -> None:
    assert fit.support.follow_up
    limit = min(fit.support.follow_up.longest, followed_until(times) if len(times) else np.inf)
    if clock.horizon > ROUNDING * limit:
        raise DataError(
            f"The model cannot be checked {clock.by(clock.horizon)}. "
            f"{too_late_reason(clock, limit, 'patients')} Choose an earlier time.",
            "Give it as at=.",
        )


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
    if len(unknown):
        raise DataError(
            f"'{name}' holds '{unknown.iloc[0]}', which the model's outcome never does. "
            "Code it as the model's cohort did."
        )
    return values


def _input_differences(fit: Fit, x: Array, weights: Array) -> Iterator[_Difference]:
    for variable, studied, row in zip(fit.variables, fit.support.ranges, x, strict=True):
        known, shares = row[~np.isnan(row)], weights[~np.isnan(row)]
        if not shares.any() or variable.is_site:
            continue
        shares = shares / shares.sum()
        if variable.levels:
            for code, level in enumerate(variable.levels):
                name = f"{variable.title}: {variable.spoken(level)} (share)"
                yield _Difference(name, studied.means[code], shares @ (known == code))
        else:
            then, now = studied.means[0], shares @ known
            yield _Difference(f"{variable.title} (mean)", then, now, (now - then) / studied.scale)


def _outcome_differences(fit: Fit, y: Array, weights: Array) -> Iterator[_Difference]:
    if not fit.outcome.is_as_observed:
        return
    means = fit.support.mean_outcomes
    for summary, then in zip(fit.outcome.summaries(y), means, strict=False):
        yield _Difference(
            f"{fit.outcome.variable.title}: {summary.name}",
            then,
            summary.of(np.arange(len(weights)), weights, weights.sum())[0],
        )
