"""The live panel's controls and labels, as plain data for the page and the handout."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..applicability.ranges import StudiedRange
from ..cohort.variable import Variable
from ..posterior.fit import Fit
from ..sentences.captions import captions, choice
from .consultation import (
    MOST_PINS,
    Consultation,
    Value,
    slides,
    sliding_predictors,
    swept_predictor,
)
from .dose import has_dose

_MOST_CELLS = 40_000
_DISC = "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0"
_MARKS = {
    "always": _DISC,
    "gained": "M10 1l9 9-9 9-9-9z",
    "lost": "M4 4l12 12m0-12L4 16",
    "never": _DISC,
}
"""The icon array's groups, as SVG paths. They differ in shape or fill, and not by colour alone."""


def controls(fit: Fit, state: Consultation) -> list[dict[str, Any]]:
    """For each variable: its label, and the values that it can take without asking Python."""
    voice = fit.voice(state.focus)
    steps = _slider_steps(fit, state)
    described = []
    for index, variable in enumerate(fit.variables):
        studied = fit.support.ranges[index]
        is_optional = variable.name in fit.roles.optional
        control = {
            "name": variable.name,
            "label": voice.question(variable) or variable.title,
            "title": variable.title,
            "unit": variable.unit,
            "optional": is_optional,
            "baseline": variable.name == fit.roles.baseline,
        }
        if slides(studied):
            pins = state.pins if index == swept_predictor(fit) else ()
            described.append(control | _slider(studied, steps, state.values[variable.name], pins))
        else:
            described.append(control | _choices(variable, studied, is_optional))
    return described


def describe(fit: Fit, state: Consultation) -> dict[str, Any]:
    """What the panel needs besides its controls and slices."""
    voice = fit.voice(state.focus)
    swept = swept_predictor(fit)
    mapped = next((index for index in sliding_predictors(fit) if index != swept), None)
    mapped_variable = None if mapped is None else fit.variables[mapped]
    return asdict(voice.picture) | {
        "across": swept,
        "mapped": mapped,
        "captions": captions(voice, mapped_variable, fit.source.name, fit.source.patients),
        "unwanted": voice.good is False,
        "classes": fit.spoken_classes,
        "outcome": fit.outcome.variable.title,
        "treated": fit.treatment is not None,
        "harmed": fit.harm is not None,
        "dosed": has_dose(fit),
        "pins": MOST_PINS,
        "marks": _MARKS,
        "caveats": voice.caveats,
    }


def _slider_steps(fit: Fit, state: Consultation) -> int:
    """As many as let all the slices together have about `_MOST_CELLS` cells."""
    ranges = fit.support.ranges
    if not slides(ranges[swept_predictor(fit)]):
        return 200
    sliders = sum(
        slides(studied) and state.values[variable.name] is not None
        for variable, studied in zip(fit.variables, ranges, strict=True)
    )
    cells: float = _MOST_CELLS
    if fit.treatment is None and fit.roles.optional:
        cells /= 30  # The measurements must then be filled in anew for every cell.
    return max(int(np.sqrt(cells / max(sliders - 1, 1))), 12)


def _slider(
    studied: StudiedRange, steps: int, current: Value, pins: tuple[Value, ...]
) -> dict[str, Any]:
    grid = studied.grid(steps).tolist()
    typed = [value for value in (current, *pins) if value is not None]
    return {
        "low": grid[0],
        "high": grid[-1],
        "step": float(f"{grid[1] - grid[0]:.10g}"),
        "typical": studied.typical,
        "values": [None] if current is None else sorted({*grid, *typed}),
    }


def _choices(variable: Variable, studied: StudiedRange, is_optional: bool) -> dict[str, Any]:
    values: list[Value] = [None] if is_optional else []
    values += variable.levels or studied.values
    return {"choices": [choice(variable, value) for value in values], "values": values}
