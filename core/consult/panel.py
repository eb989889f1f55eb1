"""What the live panel looks up: slices through the current patient, each control by the treatment.

A grid over every predictor would grow exponentially. While one control moves the others stand
still, so these slices hold every answer that can be reached without letting go.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.ihh import EXAMPLE_PATIENT
from ..cohort.name_hints import evident_event
from ..inference.axes import Axis
from ..inference.fitted import Fit
from ..models.variables import Variable
from .answers import answer, gives_odds
from .dose import choose_dose, dose_sentence, has_dose
from .statements import Said, icon_groups, statements
from .wording import Wording

Value = float | str | None
MOST_PINS = 3
_MOST_CELLS = 40_000
_DISC = "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0"
_MARKS = {
    "always": _DISC,
    "gained": "M10 1l9 9-9 9-9-9z",
    "lost": "M4 4l12 12m0-12L4 16",
    "never": _DISC,
}
"""The icon array's groups, as SVG paths. They differ in shape or fill, and not by colour alone."""


@dataclass(frozen=True)
class Consultation:
    """What the clinician has entered."""

    values: dict[str, Value]
    """For each variable; None for a measurement that is not known."""
    focus: int = 0
    target: float | None = None
    """As it is spoken: out of 100, or a score."""
    pins: tuple[Value, ...] = field(default=())

    @classmethod
    def of(cls, fit: Fit, entered: Mapping[str, Any] | None = None) -> "Consultation":
        """Keep what is valid for this model, and take the rest from its typical patient."""
        entered, values = entered or {"values": EXAMPLE_PATIENT if fit.source.fictional else {}}, {}
        typical = fit.typical[:, 0]
        for index, variable in enumerate(fit.variables):
            usual = (
                None
                if np.isnan(typical[index])
                else variable.decode(typical[index : index + 1]).tolist()[0]
            )
            if index == fit.chain.treatment and typical[index] == fit.control:
                usual = (
                    variable.levels[int(fit.control == 0) % len(variable.levels)]
                    if variable.levels
                    else fit.support.axes[index].high
                )
            given = entered.get("values", {}).get(variable.name)
            values[variable.name] = given if _suits(variable, given) else usual
        focus, target, swept = (
            entered.get("focus", -1),
            entered.get("target"),
            fit.variables[across(fit)],
        )
        return cls(
            values,
            focus if focus in range(len(fit.classes)) else _raised_most(fit, values),
            target if _suits(Variable(""), target) else None,
            tuple(pin for pin in entered.get("pins", ()) if _suits(swept, pin))[:MOST_PINS],
        )


def _raised_most(fit: Fit, values: dict[str, Value]) -> int:
    """Of several classes, the one to speak of first: that which the treatment brings."""
    if not fit.classes or fit.chain.treatment is None:
        return max(len(fit.classes) - 1, 0)
    return int(fit.benefit(values).iloc[0, :-1:3].to_numpy(float).argmax())


def _suits(variable: Variable, value: object) -> bool:
    return (
        value in variable.levels
        if variable.levels
        else isinstance(value, int | float) and abs(value) < 1e15
    )


def across(fit: Fit) -> int:
    """The predictor along the curve: the treatment, or else the first number."""
    numbers = (
        i for i, axis in enumerate(fit.support.axes[: len(fit.roles.predictors)]) if _slides(axis)
    )
    return next(numbers, 0) if fit.chain.treatment is None else fit.chain.treatment


def _slides(axis: Axis) -> bool:
    return not axis.levels and len(axis.values) not in (1, 2)


@dataclass(frozen=True)
class Slice:
    """Answers for some patients (rows) at each value along the curve (columns)."""

    said: dict[str, Said]
    numbers: dict[str, Array]


def take_slice(
    fit: Fit, state: Consultation, name: str | None, rows: list[Value], columns: list[Any]
) -> Slice:
    """The current patient with each of `rows` as their `name`."""
    wording = Wording(fit, state.focus)
    patients = pd.DataFrame([state.values | ({name: value} if name else {}) for value in rows])
    answers = answer(fit, patients, fit.variables[across(fit)].name, columns)
    said = statements(wording, answers, wording.before(fit.read(patients).x))
    interval, scale = answers.interval[:, state.focus], wording.scale
    if state.target is not None and has_dose(fit):
        target = state.target / scale
        choices = (
            choose_dose(own, np.array(columns), target, wording.good)
            for own in interval.swapaxes(0, 1)
        )
        texts = [dose_sentence(wording, choice, target) for choice in choices]
        # For a patient with no number at any dose, "no dose does" would be a claim.
        studied = np.isfinite(interval[0]).any(axis=1)
        texts = [text if known else "" for text, known in zip(texts, studied, strict=True)]
        said["dose"] = Said(texts, np.repeat(np.arange(len(rows))[:, None], len(columns), axis=1))
    numbers = dict(zip(("estimate", "lower", "upper"), interval * scale, strict=True))
    if not fit.response.classes:
        numbers |= dict(zip(("low", "high"), answers.ends[:, 0], strict=True))
    elif not gives_odds(fit):
        numbers |= icon_groups(wording, answers)
    return Slice(said, numbers)


def controls(fit: Fit, state: Consultation) -> list[dict[str, Any]]:
    """For each variable: its label, and the values that it can take without asking Python."""
    wording, swept, described = Wording(fit, state.focus), across(fit), []
    sliders = sum(
        _slides(axis) and state.values[v.name] is not None
        for v, axis in zip(fit.variables, fit.support.axes, strict=True)
    )
    # Without a treatment, a joint model must fill in the measurements anew for every cell.
    cells = _MOST_CELLS / (30 if fit.chain.treatment is None and fit.roles.optional else 1)
    most = (
        max(int(np.sqrt(cells / max(sliders - 1, 1))), 12)
        if _slides(fit.support.axes[swept])
        else 200
    )
    for index, (variable, axis) in enumerate(zip(fit.variables, fit.support.axes, strict=True)):
        optional, current = index >= len(fit.roles.predictors), state.values[variable.name]
        control: dict[str, Any] = {
            "name": variable.name,
            "label": wording.question(variable),
            "unit": variable.unit,
        }
        control |= {"optional": optional, "baseline": variable.name == fit.roles.baseline}
        values: list[Any]
        if _slides(axis):
            grid = axis.grid(most).tolist()
            typed = [
                value
                for value in (current, *(state.pins if index == swept else ()))
                if value is not None
            ]
            values = [None] if current is None else sorted({*grid, *typed})
            control |= {
                "low": grid[0],
                "high": grid[-1],
                "step": float(f"{grid[1] - grid[0]:.10g}"),
                "typical": axis.typical,
            }
        else:
            values = [None] * optional + list(variable.levels or axis.values)
            control["choices"] = [_choice(variable, value) for value in values]
        described.append(control | {"values": values})
    return described


def _choice(variable: Variable, value: Value) -> str:
    if value is None:
        return "Not known"
    if variable.levels == ("0", "1"):
        return "Yes" if value == evident_event(variable.levels) else "No"
    return value if isinstance(value, str) else f"{value:g}"


def describe(fit: Fit, state: Consultation) -> dict[str, Any]:
    """What the panel needs besides its controls and slices."""
    wording, swept = Wording(fit, state.focus), across(fit)
    others = [i for i in range(len(fit.roles.predictors)) if i != swept]
    bounds = (0, 100) if wording.scale == 100 else fit.roles.bounds
    return {
        "across": swept,
        "mapped": next((i for i in others if _slides(fit.support.axes[i])), None),
        "measure": wording.measure,
        "axis": "Of 100" if wording.scale == 100 else "",
        "picture": "odds" if gives_odds(fit) else "icons" if fit.response.classes else "range",
        "bounds": bounds,
        "icons": bool(fit.response.classes) and not gives_odds(fit),
        "logarithmic": gives_odds(fit),
        "limits": bounds if fit.response.classes and not gives_odds(fit) else None,
        "unwanted": wording.good is False,
        "classes": fit.classes,
        "outcome": fit.outcome.name,
        "treated": fit.chain.treatment is not None,
        "against": f"Against {wording.control}" if wording.treatment else "",
        "harmed": fit.harm is not None,
        "dosed": has_dose(fit),
        "goal": "Find the lowest dose for a target" + " (of 100)" * bool(fit.response.classes),
        "pins": MOST_PINS,
        "marks": _MARKS,
        "caveats": wording.caveats,
    }
