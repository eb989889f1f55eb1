"""One printable page for the patient, in the very sentences of the screen."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, round_step
from ..cohort.names import label
from ..cohort.variable import Variable
from ..consult.consultation import Consultation, Value, swept_predictor
from ..consult.controls import COURSE_TOPS, controls, describe
from ..consult.course import take_course
from ..consult.dose import check_target
from ..consult.slices import take_slice
from ..errors import DataError
from ..posterior.fit import Fit, Grade
from ..sentences.framing import amount
from .rendering import render


def handout(
    fit: Fit,
    patient: Mapping[str, Any],
    target: float | None = None,
    at: float | None = None,
    *,
    at_least: Grade = None,
    at_most: Grade = None,
) -> str:
    """The page as HTML. `target` is a chance from 0 to 1, or a score, to find a dose for."""
    fit.check_converged()
    if target is not None:
        check_target(target)
    fit = fit.asked(at, at_least, at_most)
    focus = fit.outcome.at_every_cut()[1]
    is_graded = focus is None and fit.voice().grade_scale
    if is_graded and target is not None and fit.outcome.tabulated().has_mean:
        fit = fit.tabulated()  # The target is then a mean grade, as `lowest_dose` has it.
    fit = fit.restated(lambda outcome: outcome.at_every_cut()[0])
    read = fit.read(patient)
    if len(read.index) != 1 or not read.usable[0]:
        raise DataError(f"A handout needs one patient. {' '.join(fit.reasons(patient)[:1])}")
    values = {
        variable.name: None if pd.isna(x[0]) else variable.decode(x).tolist()[0]
        for variable, x in zip(fit.variables, read.x, strict=True)
    }
    spoken_target = None if target is None else target * fit.voice().scale
    entered = {"values": values, "target": spoken_target, "focus": focus}
    state = Consultation.of(fit, entered)
    for name, value in values.items():
        if value is not None and state.values[name] != value:
            raise DataError(f"'{name}' cannot be {value}. Check the value.")
    return handout_for(fit, state)


def handout_for(fit: Fit, state: Consultation) -> str:
    described = controls(fit, state)
    swept = fit.variables[swept_predictor(fit)]
    swept_control = described[swept_predictor(fit)]
    columns = swept_control["values"]
    answers = take_slice(fit, state, None, [None], columns)

    def sentences(value: Value) -> dict[str, str]:
        return {place: said.at(0, columns.index(value)) for place, said in answers.said.items()}

    voice = fit.voice(state.focus)
    inputs = []
    for control, variable in zip(described, fit.variables, strict=False):
        value = state.values[variable.name]
        lead = voice.question(variable) or f"{variable.bare_title}:"
        if value is None and not control["optional"]:
            inputs.append((lead, "not known"))
        elif value is not None:
            inputs.append((lead, _spelled(control, variable, value)))
    current = state.values[swept.name]
    return render(
        "handout.html",
        source=fit.source,
        inputs=inputs,
        said=sentences(current),
        numbers={name: row[0, columns.index(current)] for name, row in answers.numbers.items()},
        pins=[
            (_spelled(swept_control, swept, pin), sentences(pin))
            for pin in state.pins
            if pin is not None
        ],
        swept=swept.bare_title,
        focus=state.focus,
        measure=fit.at(state.time(fit)).voice(state.focus).measure,
        about=describe(fit, state),
        course=_course(fit, state),
    )


def _spelled(control: dict[str, Any], variable: Variable, value: float | str) -> str:
    """As the panel's `spelled` has it: a choice in its words, and a number with its unit."""
    choices = dict(zip(control["values"], control.get("choices", ()), strict=False))
    words = choices.get(value, label(value))
    return amount(variable, value) if words == label(value) else words


def _course(fit: Fit, state: Consultation) -> dict[str, Any] | None:
    """The curves over time, as SVG's lists of points."""
    clock = fit.outcome.clock
    if clock is None or fit.left_out.is_unsettled:
        return None
    course = take_course(fit, state, None, [None])
    chances = course.chances.at(0)

    def points(values: Array) -> list[str]:
        pairs = zip(course.times, values, strict=True)
        return [f"{time:g},{value:.2f}" for time, value in pairs if not np.isnan(value)]

    curves = [
        {
            "name": name,
            "style": index if name else 1,
            "line": " ".join(points(chances.value[index])),
            "band": " ".join(points(chances.lower[index]) + points(chances.upper[index])[::-1]),
        }
        for index, name in enumerate(course.names)
    ]
    end = course.times[-1]
    highest = np.nan_to_num(chances.upper).max()
    return {
        "curves": curves,
        "title": clock.title,
        "end": end,
        "ticks": np.arange(0, end * 1.001, round_step(end / 3)),
        "top": next((top for top in COURSE_TOPS if top >= highest), 100),
        "horizon": state.values[clock.column.name],
    }
