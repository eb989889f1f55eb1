"""The live panel's controls and labels, as plain data for the page and the handout."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..applicability.ranges import StudiedRange
from ..posterior.fit import Fit
from ..sentences.captions import captions
from ..sentences.harms import harm_headings
from ..sentences.times import Clock
from ..sentences.trust import about_unknowns, few_patients
from ..sentences.voice import GradeScale
from .codes import choice_words
from .consultation import (
    MOST_PINS,
    Consultation,
    Value,
    may_be_unknown,
    slides,
    sliding_predictors,
    swept_predictor,
)
from .dose import has_dose

_MOST_CELLS = 40_000
_FEWEST_TIMES = 20
COURSE_TOPS = (5, 10, 20, 50, 100)
"""The curves over time are drawn up to the lowest of these that holds them."""
_DISC = "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0"
_MARKS = {
    "always": _DISC,
    "gained": "M10 1l9 9-9 9-9-9z",
    "lost": "M4 4l12 12m0-12L4 16",
    "competing": "M3 3h14v14H3z",
    "never": _DISC,
}
"""The icon array's groups, as SVG paths. They differ in shape or fill, and not by colour alone."""


def controls(fit: Fit, state: Consultation, steps: int | None = None) -> list[dict[str, Any]]:
    """For each variable: its label, and the values that it can take without asking Python."""
    voice = fit.voice(state.focus)
    steps = steps or _slider_steps(fit, state)
    described = []
    for index, variable in enumerate(fit.variables):
        studied = fit.support.ranges[index]
        is_optional = variable.name in fit.roles.optional
        control = {
            "name": variable.name,
            "label": voice.question(variable) or variable.bare_title,
            "title": variable.title,
            "unit": variable.unit,
            "optional": is_optional,
            "unknowable": may_be_unknown(fit, index),
            "baseline": variable.name == fit.roles.baseline,
        }
        if slides(studied):
            pins = state.pins if index == swept_predictor(fit) else ()
            described.append(control | _slider(studied, steps, state.values[variable.name], pins))
        else:
            described.append(control | _choices(fit, index))
    if (clock := fit.outcome.clock) and (follow_up := fit.support.follow_up):
        described.append(_horizon(clock, follow_up.longest, state.values[clock.column.name]))
    return described


def describe(fit: Fit, state: Consultation) -> dict[str, Any]:
    """What the panel needs besides its controls and slices."""
    voice = fit.voice(state.focus)
    swept = swept_predictor(fit)
    mapped = next((index for index in sliding_predictors(fit) if index != swept), None)
    has_gaps = any(measurement.is_predictor for measurement in fit.joint.measurements)
    mapped_variable = None if mapped is None else fit.variables[mapped]
    return asdict(voice.picture) | {
        "across": swept,
        "mapped": mapped,
        "captions": captions(
            voice, mapped_variable, fit.source.name, fit.source.patients, fit.origin
        ),
        "unwanted": voice.good is False,
        "classes": fit.spoken_classes,
        "scale": voice.grade_scale and _described_scale(voice.grade_scale),
        "shades": voice.grade_scale and grade_shades(len(voice.grade_scale.grades)),
        "outcome": fit.outcome.variable.title,
        "treated": fit.treatment is not None,
        "unsettled": fit.left_out.is_unsettled,
        "harms": harm_headings(fit.harm.voice()) if fit.harm and not voice.relative else {},
        "dosed": has_dose(fit),
        "timed": fit.horizon is not None,
        "tops": COURSE_TOPS,
        "pins": MOST_PINS,
        "marks": _MARKS,
        "warnings": " ".join(fit.warnings),
        "caveats": [
            *few_patients(fit.source.patients),
            *about_unknowns(fit.roles.site is not None, has_gaps),
            *voice.caveats,
            *fit.caveats,
        ],
    }


def _described_scale(scale: GradeScale) -> dict[str, Any]:
    """In a legend beside counts of patients, a bare number could be taken for one."""
    grades = [name if any(map(str.isalpha, name)) else f"Grade {name}" for name in scale.grades]
    return asdict(scale) | {"grades": grades}


def grade_shades(count: int) -> list[tuple[str, str]]:
    """For each grade, from dark to light: its colour, and that of text on it."""
    ends = np.array([[8, 62, 110], [31, 131, 196], [150, 205, 235], [236, 244, 249]])
    shades = []
    for place in np.linspace(0, len(ends) - 1, count):
        channels = (np.interp(place, range(len(ends)), channel) for channel in ends.T)
        fill = "#" + "".join(f"{round(channel):02x}" for channel in channels)
        shades.append((fill, "#fff" if place < 0.9 else "#000"))
    return shades


def _slider_steps(fit: Fit, state: Consultation) -> int:
    """As many as let all the slices together have about `_MOST_CELLS` cells."""
    ranges = fit.support.ranges
    cost: float = fit.outcome.cost
    if cost > 1 and (fit.joint.regression.sampling or None in state.values.values()):
        cost *= 6  # Each cell is then worked out for many draws, or many measurements.
    if not slides(ranges[swept_predictor(fit)]):
        return max(int(200 / cost**0.6), 12)
    sliders = sum(
        slides(studied) and state.values[variable.name] is not None
        for variable, studied in zip(fit.variables, ranges, strict=True)
    )
    cells = _MOST_CELLS / cost**1.3
    if fit.treatment is None and (fit.roles.optional or None in state.values.values()):
        cells /= 30  # The measurements must then be filled in anew for every cell.
    return max(int(np.sqrt(cells / max(sliders - 1, 1))), 12)


def _slider(
    studied: StudiedRange, steps: int, current: Value, pins: tuple[Value, ...]
) -> dict[str, Any]:
    stops = studied.steps(steps).tolist()
    grid = studied.grid(steps).tolist()
    typed = [value for value in (current, *pins) if value is not None]
    return {
        "low": grid[0],
        "high": grid[-1],
        "ends": [stops[0], stops[-1]],
        "step": float(f"{stops[1] - stops[0]:.10g}"),
        "typical": studied.typical,
        "values": [None] if current is None else sorted({*grid, *typed}),
    }


def _horizon(clock: Clock, limit: float, current: Value) -> dict[str, Any]:
    grid = clock.steps(limit, _FEWEST_TIMES).tolist() or [clock.shown(limit)]
    return {
        "name": clock.column.name,
        "label": clock.title,
        "title": clock.title,
        "unit": "",
        "optional": False,
        "unknowable": False,
        "baseline": False,
        "low": grid[0],
        "high": grid[-1],
        "ends": [grid[0], grid[-1]],
        "step": grid[0],
        "values": sorted({*grid, current}),
        "positive": True,
    }


def _choices(fit: Fit, index: int) -> dict[str, Any]:
    values: list[Value] = [None] if may_be_unknown(fit, index) else []
    values += fit.variables[index].levels or fit.support.ranges[index].values
    return {"choices": [choice_words(fit, index, value) for value in values], "values": values}
