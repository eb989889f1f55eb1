"""One printable page for the patient, in the very sentences of the screen."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..consult import panel
from ..consult.panel import Consultation
from ..consult.wording import Wording, amount
from ..errors import DataError
from ..inference.fitted import Fit
from .rendering import render


def handout(fit: Fit, patient: Mapping[str, Any], target: float | None = None) -> str:
    """The page as HTML. `target` is a chance from 0 to 1, or a score, to find a dose for."""
    read = fit.read(patient)
    if len(read.index) != 1 or not read.usable[0]:
        raise DataError(f"A handout needs one patient. {' '.join(fit.reasons(patient)[:1])}")
    values = {
        variable.name: None if pd.isna(x[0]) else variable.decode(x).tolist()[0]
        for variable, x in zip(fit.variables, read.x, strict=True)
    }
    goal = None if target is None else target * Wording(fit).scale
    return handout_for(fit, Consultation.of(fit, {"values": values, "target": goal}))


def handout_for(fit: Fit, state: Consultation) -> str:
    controls, wording = panel.controls(fit, state), Wording(fit, state.focus)
    swept = fit.variables[panel.across(fit)]
    columns = controls[panel.across(fit)]["values"]
    answers = panel.take_slice(fit, state, None, [None], columns)

    def said(value: object) -> dict[str, str]:
        return {key: own.at(0, columns.index(value)) for key, own in answers.said.items()}

    at = columns.index(state.values[swept.name])
    inputs = {}
    for control, variable in zip(controls, fit.variables, strict=True):
        if (value := state.values[variable.name]) is not None:
            choices = dict(zip(control["values"], control.get("choices", ()), strict=False))
            inputs[control["label"]] = choices.get(value) or amount(variable, value)
    return render(
        "handout.html",
        source=fit.source,
        inputs=inputs,
        said=said(state.values[swept.name]),
        numbers={key: own[0, at] for key, own in answers.numbers.items()},
        pins=[(amount(swept, pin), said(pin)) for pin in state.pins if pin is not None],
        swept=swept.name,
        about=panel.describe(fit, state),
        caveats=wording.caveats,
    )
