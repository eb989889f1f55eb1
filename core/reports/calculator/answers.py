"""All that the Patient page says, for a patient whose values are left blank."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...consult.answers import answers_for
from ...consult.dose import Doses, Search, dose_grid, has_dose
from ...consult.slices import spoken
from ...engine.regression import Regression
from ...intervals import TAILS
from ...outcomes.outcome import About
from ...posterior.fit import Fit
from ...posterior.joint_model import JointModel
from ...posterior.particles import LATTICE_POINTS, MOST_LISTED, lattice
from ...posterior.prediction import Prediction, normal_draws
from ...sentences.answers import Said
from ...sentences.reasons import outside_reasons
from ...worksheet.blanks import blanks, in_every_case
from ...worksheet.packing import as_text, pack
from ...worksheet.steps import Worksheet
from .predictions import BlankPrediction
from .regressions import link_sheet, mean_sheet, measurement_sheets, posterior

_CHARTED = ("estimate", "lower", "upper")


def blank_answers(fit: Fit, controls: list[dict[str, Any]]) -> dict[str, Any]:
    """The numbers and sentences, and the models that fill their blanks."""
    sheet = Worksheet()
    wanted: dict[str, dict[str, Any]] = {}
    models = [fit] if fit.harm is None else [fit, fit.harm]
    sweeps = [_BlankSweep(model, place, sheet, wanted) for place, model in enumerate(models)]
    answers, harms, *_ = *map(answers_for, sweeps), None
    numbers: dict[str, Array] = {}
    charted: dict[str, Array] = {}
    sentences: dict[str, Said] = {}
    for focus in _focuses(fit):
        taken = spoken(fit, answers, harms, sweeps[0].x, focus)
        numbers |= {f"{focus} {name}": values for name, values in taken.numbers.items()}
        sentences |= {f"{focus} {place}": said for place, said in taken.said.items()}
        charted |= {f"{focus} {name}": taken.numbers[name] for name in _CHARTED}
        if has_dose(fit):
            doses = Doses.of(fit.voice(focus), answers)._asdict()
            numbers |= {f"{focus} dose {name}": values for name, values in doses.items()}
    whole = pack(sheet, numbers | {"time": sweeps[0].time}, sentences)
    wanted = {name: wanted[name] for name, _ in whole["inputs"]}
    return {
        "whole": whole,
        "charted": pack(sheet, charted | {"time": sweeps[0].time}),
        "advice": _blank_advice(fit) if has_dose(fit) else None,
        "wanted": wanted,
        "models": [sweep.model(controls, wanted) for sweep in sweeps],
    }


def _focuses(fit: Fit) -> range:
    return range(max(len(fit.spoken_classes), 1))


def _blank_advice(fit: Fit) -> dict[str, Any]:
    """From a target, and the answers at every dose, to the sentence on which is enough."""
    sheet, doses = Worksheet(), dose_grid(fit)
    found = Doses(*(blanks(sheet, name, 1, len(doses)) for name in Doses._fields))
    target = blanks(sheet, "target")

    def advice(focus: int) -> Said:
        voice = fit.voice(focus)
        search = Search(voice, found, doses, target / voice.scale)
        return Said.in_every_case(sheet, lambda: search.choice(0).sentence)

    sentences = {str(focus): advice(focus) for focus in _focuses(fit)}
    return {"doses": doses.tolist(), "parts": Doses._fields, "sheet": pack(sheet, {}, sentences)}


class _BlankSweep:
    """A `Sweep` of one cell. Each of its inputs is listed in `wanted`, for the browser to give."""

    shape = 1, 1

    def __init__(self, fit: Fit, place: int, sheet: Worksheet, wanted: dict[str, Any]) -> None:
        self.fit = fit
        self._place = place
        self._sheet = sheet
        self._wanted = wanted
        self._regressions: list[Regression] = []
        self.x = self.cells = self._input({"part": "x"}, len(fit.variables), 1)
        self.usable = self._input({"part": "usable"}, 1)
        self.time = self.x.like(np.zeros(1))
        self.times = self.cell_times = None
        if clock := fit.outcome.clock:
            shown = self._input({"part": "shown"}, 1)
            self.time = in_every_case(sheet, lambda: clock.time(shown)).reshape(1)
            self.times = self.cell_times = self.time

    def ask[Answer](
        self,
        joint: JointModel,
        question: Callable[[Prediction], Answer],
        control: float | None = None,
        about: About = "event",
    ) -> Answer:
        if self.fit.horizon is not None:
            joint = joint.asking(self.fit.horizon, about)
        prediction: Any = BlankPrediction(joint, self._part_of, control is not None)
        return question(prediction)

    def reasons(self, verdicts: np.ndarray) -> Said:
        fit = self.fit
        return outside_reasons(self.x, fit.variables, fit.support, fit.outcome.clock, self.times)

    def _part_of(self, regression: Regression, side: str) -> Callable[..., Any]:
        if regression not in self._regressions:
            self._regressions.append(regression)
        about = {"regression": self._regressions.index(regression), "side": side}
        classes = max(len(regression.outcome.classes), 1)
        return lambda part, *sizes: self._input(about | {"part": part}, classes, 1, 1, *sizes)

    def _input(self, about: dict[str, Any], *shape: int) -> Any:
        name = " ".join(map(str, [self._place, *about.values()]))
        self._wanted[name] = about | {"model": self._place}
        return blanks(self._sheet, name, *shape)

    def model(self, controls: list[dict[str, Any]], wanted: dict[str, Any]) -> dict[str, Any]:
        """As `predictions.js` reads it."""
        fit = self.fit
        measurements = fit.joint.measurements
        sampling = fit.joint.regression.sampling
        columns = sum(one.regression.root.shape[1] for one in measurements)
        ours = [part for part in wanted.values() if part["model"] == self._place]
        asked = partial(_parts_asked, ours)
        return {
            "variables": [_reading(fit, row, controls) for row in range(len(fit.variables))],
            "typical": as_text(fit.typical, "<f8"),
            "treatment": fit.joint.treatment,
            "control": None if fit.treatment is None else fit.control,
            "measurements": [measurement_sheets(one, fit.support.ranges) for one in measurements],
            "lattice": (lattice(len(measurements)) * LATTICE_POINTS).astype(int).tolist(),
            "mostListed": MOST_LISTED,
            "tails": TAILS,
            "noise": as_text(normal_draws(columns, len(sampling.draws)) if sampling else [], "<f4"),
            "regressions": [
                _packed_regression(fit, regression, asked(place))
                for place, regression in enumerate(self._regressions)
            ],
        }


def _parts_asked(wanted: list[dict[str, Any]], regression: int) -> set[str]:
    return {part["part"] for part in wanted if part.get("regression") == regression}


def _packed_regression(fit: Fit, regression: Regression, parts: set[str]) -> dict[str, Any] | None:
    """Of a rival, only its fitted values are asked."""
    if not parts:
        return None
    is_uncertain = parts != {"fitted"}
    if not is_uncertain:
        regression = replace(regression, root=regression.root[:, :0], sampling=None)
    sampling = regression.sampling
    return posterior(regression) | {
        "contrastRoot": as_text(regression.contrast_root.T if is_uncertain else [], "<f4"),
        "draws": sampling and as_text(sampling.draws, "<f4"),
        "sheet": mean_sheet(regression, fit.support.ranges, with_slopes=is_uncertain),
        "link": link_sheet(regression.outcome),
    }


def _reading(fit: Fit, row: int, controls: list[dict[str, Any]]) -> dict[str, Any]:
    """Which control gives a variable, and the number for each of its choices."""
    variable = fit.variables[row]
    control = next(control for control in controls if control["name"] == variable.name)
    reading = {"name": variable.name, "required": variable in fit.required}
    if "choices" not in control:
        return reading
    codes = variable.encode(pd.Series(control["values"], dtype=object))
    return reading | {
        "values": control["values"],
        "codes": [None if np.isnan(code) else code for code in codes.tolist()],
    }
