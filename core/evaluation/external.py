"""A model against patients that it was not fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..applicability.follow_up import ROUNDING, followed_until
from ..arrays import Array, Indices, row_weights
from ..errors import DataError
from ..intervals import Score
from ..outcomes.scoring.cases import JudgedCases, scores_that_hold
from ..outcomes.scoring.judged import Judged
from ..posterior.fit import Fit
from ..posterior.patients import NewPatients
from ..sentences.reasons import too_late_reason
from ..sentences.times import Clock
from ..study.roles import Design
from .calibration import Calibration, calibrate
from .folds import Predicted
from .later import LaterCohort, check_design
from .recalibration_rows import is_own

_FEWEST = 10
_OWN = (
    "These are patients that the model has learned from, so this is no external validation, and "
    "the scores flatter it."
)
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

    @property
    def is_miscalibrated(self) -> bool:
        """For any of the model's means."""
        return any(map(_faults, self.calibrations))


class _Difference(NamedTuple):
    name: str
    then: float
    now: float
    standardised: float = np.nan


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
    check_design(fit, design)
    fit = fit.at(at)
    later = LaterCohort.read(fit, new_patients, keywords)
    rows = later.answered(fit)
    y = later.y[:, rows]
    if clock := fit.outcome.clock:
        _check_followed(fit, clock, y[1])
    if len(rows) < _FEWEST or np.ptp(fit.outcome.observed(y), axis=1).max() == 0:
        raise DataError(
            f"To check the model, at least {_FEWEST} scored patients need "
            "outcomes, and not all the same."
        )
    predicted = Predicted.by(fit.joint, later.patients.x[:, rows])
    found = checked(fit, later, rows, predicted, design)
    return replace(found, verdict=f"{_OWN} {found.verdict}") if is_own(fit, later) else found


def checked(
    fit: Fit, later: LaterCohort, rows: Indices, predicted: Predicted, design: Design
) -> External:
    """The predictions for these rows, against what happened."""
    read, y, sampling = later.patients, later.y[:, rows], later.cohort.sampling
    numbers = later.cohort.patient_numbers(rows)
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


def _faults(calibration: Calibration) -> list[str]:
    faults = []
    if (level := calibration.intercept) and not level.lower <= 0 <= level.upper:
        faults.append(f"too {'low' if level.value > 0 else 'high'} on average")
    if (slope := calibration.slope) and not slope.lower <= 1 <= slope.upper:
        middle = "1" if calibration.is_relative else "the average"
        faults.append("too extreme" if slope.value < 1 else f"too near {middle}")
    return faults


def _verdict(fit: Fit, judged: Judged, calibration: Calibration) -> str:
    faults = _faults(calibration)
    about = "".join(f" for “{name}”" for name in fit.spoken_classes[fit.outcome.usual_class :][:1])
    if clock := fit.outcome.clock:
        about = f" {clock.by(clock.horizon)}"
    found = f"are {', and '.join(faults)}" if faults else "show no clear bias"
    subject = "odds ratios" if judged.is_relative else "predictions"
    return f"On these patients{judged.ranking_words}, the model's {subject}{about} {found}."


def _check_followed(fit: Fit, clock: Clock, times: Array) -> None:
    assert fit.support.follow_up
    limit = min(fit.support.follow_up.longest, followed_until(times) if len(times) else np.inf)
    if clock.horizon > ROUNDING * limit:
        raise DataError(
            f"The model cannot be checked {clock.by(clock.horizon)}. "
            f"{too_late_reason(clock, limit, 'patients')} Choose an earlier time.",
            "Give it as at=.",
        )


def _input_differences(fit: Fit, x: Array, weights: Array) -> Iterator[_Difference]:
    for variable, studied, row in zip(fit.variables, fit.support.ranges, x, strict=True):
        known, shares = row[~np.isnan(row)], weights[~np.isnan(row)]
        if not shares.any() or variable.is_site:
            continue
        shares = shares / shares.sum()
        if variable.levels:
            for code, level in enumerate(variable.shown_levels()):
                name = f"{variable.title}: {level} (share)"
                yield _Difference(name, studied.means[code], shares @ (known == code))
        else:
            then, now = studied.means[0], shares @ known
            name = f"{variable.title} (mean)"
            if studied.values == (0, 1):
                name = f"{variable.title}: {variable.shown('1', studied.values)} (share)"
            yield _Difference(name, then, now, (now - then) / studied.scale)


def _outcome_differences(fit: Fit, y: Array, weights: Array) -> Iterator[_Difference]:
    if not fit.outcome.is_as_observed:
        return
    means = fit.support.mean_outcomes
    for summary, then in zip(fit.outcome.summaries(y), means, strict=False):
        is_a_share = summary.scale == 100
        yield _Difference(
            f"{fit.outcome.variable.title}: {summary.name}{' (share)' if is_a_share else ''}",
            then,
            summary.of(np.arange(len(weights)), weights, weights.sum())[0],
        )
