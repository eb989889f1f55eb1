"""The Patient page as one HTML file, for colleagues who have no dashboard."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ... import panel, worksheet
from ...applicability.follow_up import ROUNDING
from ...charts.theme import SEQUENTIAL
from ...cohort.names import listed
from ...consult.codes import coded_titles
from ...consult.consultation import Consultation
from ...consult.controls import controls, describe
from ...consult.course import course_choices, course_times, shows_every_arm
from ...errors import DataError
from ...posterior.fit import Fit
from ...sentences.reasons import too_late_reason
from ..rendering import render
from ..small_counts import notes_without_counts
from ..tables import model_name, validation
from .answers import blank_answers

_SCRIPTS = panel.FOLDER, Path(worksheet.__file__).parent, Path(__file__).parent / "browser"
_SLIDER_STEPS = 200


def calculator(fit: Fit, at: float | None = None) -> str:
    """The page as HTML. It works from disk, makes no request, and holds no patient's row.

    `at` is the time that it opens on; or for a count, the time that it is over.
    """
    fit.check_converged()
    fit.check_shareable()
    validated = _validation(fit)
    fit = fit.at(at)
    _check_followed(fit)
    focus = fit.outcome.at_every_cut()[1]
    fit = fit.restated(lambda outcome: outcome.at_every_cut()[0])
    state = Consultation.of(fit)
    state = state if focus is None else replace(state, focus=focus)
    described = controls(fit, _all_known(fit, state), _SLIDER_STEPS)
    data = describe(fit, state) | {
        "state": asdict(state),
        "controls": described,
        "colours": SEQUENTIAL,
        "course": _course(fit, state),
        "answers": blank_answers(fit, described),
    }
    return render(
        "calculator.html",
        data=data,
        panel=panel.source(*_SCRIPTS),
        captions=data["captions"],
        source=fit.source,
        outcome=fit.outcome.variable.title,
        codes=unexplained_codes(fit),
        model=model_name(fit),
        validation=validated,
        notes=notes_without_counts(fit),
    )


def unexplained_codes(fit: Fit) -> str:
    """A colleague who has only the calculator cannot look these up in the cohort."""
    titles = coded_titles(fit)
    if not titles:
        return ""
    return f"{fit.source.name} does not say what the codes of {listed(titles)} stand for."


def _all_known(fit: Fit, state: Consultation) -> Consultation:
    """A slider has its steps listed only while its value is known."""
    pairs = zip(fit.variables, fit.support.ranges, strict=True)
    unknown = {
        variable.name: studied.typical
        for variable, studied in pairs
        if state.values[variable.name] is None
    }
    return replace(state, values=state.values | unknown)


def _course(fit: Fit, state: Consultation) -> dict[str, Any] | None:
    """A curve with no value is for the patient's own treatment."""
    clock = fit.outcome.clock
    if clock is None:
        return None
    names, tried = course_choices(fit, state, fit.typical)
    values: list[Any] = [None]
    if tried is not None:
        values = fit.variables[fit.treatment_row].decode(np.asarray(tried[0])).tolist()
        values = values if shows_every_arm(fit) else [values[0], None]
    return {
        "times": [clock.shown(time) for time in course_times(fit)],
        "curves": [{"name": n, "value": v} for n, v in zip(names, values, strict=True)],
        "pinned": tried is not None and not shows_every_arm(fit),
    }


def _check_followed(fit: Fit) -> None:
    clock, follow_up = fit.outcome.clock, fit.support.follow_up
    if clock and follow_up and clock.horizon > ROUNDING * follow_up.longest:
        raise DataError(too_late_reason(clock, follow_up.longest, "patients"))


def _validation(fit: Fit) -> str:
    scores = "; ".join(f"{name} {text}" for name, text in validation(fit).items())
    if not scores:
        return "No validation was saved with it."
    cohort = fit.recalibrations[-1].cohort if fit.recalibrations else fit.source
    clock = fit.outcome.clock
    when = f", {clock.by(clock.horizon)}" if clock else ""
    return (
        f"Cross-validated in {cohort.name}{when}, with 95% intervals: {scores}. "
        "It may do less well elsewhere."
    )
