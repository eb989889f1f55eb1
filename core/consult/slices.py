"""What the live panel looks up: slices through the current patient, each control by the treatment.

A grid over every predictor would grow exponentially. While one control moves the others stand
still, so these slices hold every answer that can be reached without letting go.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.name_hints import evident_event
from ..cohort.variable import Variable
from ..posterior.fit import Fit
from ..sentences.answers import Answers, Said
from ..sentences.doses import dose_sentence
from ..sentences.harms import harm_sentence
from ..sentences.trust import trust_sentences
from ..sentences.voice import Voice
from .answers import answer
from .consultation import Consultation, Value, swept_predictor
from .dose import choose_dose, has_dose


@dataclass(frozen=True)
class Slice:
    """Answers for some patients (rows) at each value along the curve (columns)."""

    said: dict[str, Said]
    numbers: dict[str, Array]


def take_slice(
    fit: Fit, state: Consultation, name: str | None, rows: list[Value], columns: list[Any]
) -> Slice:
    """The current patient with each of `rows` as their `name`."""
    return _Taken(fit, state, name, rows, columns).spoken(state.focus)


def take_every_cut(fit: Fit, state: Consultation, columns: list[Any]) -> Slice:
    """The current patient, with a row for each class that could be spoken of."""
    taken = _Taken(fit, state, None, [None], columns)
    slices = [taken.spoken(focus) for focus in range(len(fit.spoken_classes))]
    return Slice(
        said={key: Said.stacked([one.said[key] for one in slices]) for key in slices[0].said},
        numbers={key: np.vstack([one.numbers[key] for one in slices]) for key in slices[0].numbers},
    )


class _Taken:
    def __init__(
        self, fit: Fit, state: Consultation, name: str | None, rows: list[Value], columns: list[Any]
    ) -> None:
        self.fit = fit
        self.target = state.target
        self.columns = columns
        self.swept = fit.variables[swept_predictor(fit)]
        patients = pd.DataFrame([state.values | ({name: value} if name else {}) for value in rows])
        times = None
        if (clock := fit.outcome.clock) and name == clock.column.name:
            times = np.array([clock.time(float(shown or 0)) for shown in rows])
        patients = patients[[variable.name for variable in fit.variables]]
        self.before = _event_before_treatment(fit, patients)[:, None]
        self.answers = answer(fit.at(state.time(fit)), patients, self.swept.name, columns, times)
        self.harms = fit.harm and answer(fit.harm, patients, self.swept.name, columns)

    def spoken(self, focus: int) -> Slice:
        fit, answers = self.fit, self.answers
        voice = fit.voice(focus)
        said = voice.sentences(answers, self.before) | trust_sentences(voice, answers)
        if fit.harm and self.harms and not voice.relative:
            said["harm"] = harm_sentence(fit.harm.voice(), self.harms, when=answers.answered)
        if self.target is not None and has_dose(fit):
            target = self.target / voice.scale
            said["dose"] = _dose_advice(voice, answers, self.swept, self.columns, target)
        shown = answers.estimate.at(focus).map(lambda values: voice.scale * values)
        numbers = {"estimate": shown.value, "lower": shown.lower, "upper": shown.upper}
        return Slice(said, numbers | voice.picture_numbers(answers))


def _dose_advice(
    voice: Voice, answers: Answers, dose: Variable, doses: list[float], target: float
) -> Said:
    """One sentence for each patient, whatever their dose."""
    curves = answers.estimate.at(voice.focus)
    texts = []
    for patient, answered in enumerate(answers.answered):
        choice = choose_dose(curves.at(patient), np.array(doses), target, voice.good)
        # For a patient with no number at any dose, "no dose does" would be a claim.
        texts.append(dose_sentence(voice, dose, choice, target) if answered.any() else "")
    return Said(texts, np.repeat(np.arange(len(texts))[:, None], len(doses), axis=1))


def _event_before_treatment(fit: Fit, patients: pd.DataFrame) -> Array:
    """For each patient: 1 if their baseline shows the event, 0 if not, and NaN if unknown."""
    unknown = np.full(len(patients), np.nan)
    if fit.roles.baseline not in fit.roles.inputs:
        return unknown
    row = fit.roles.inputs.index(fit.roles.baseline)
    levels = fit.variables[row].levels
    yes = evident_event(levels) if len(levels) == 2 else None
    if levels and yes is None:
        return unknown
    baseline = fit.read(patients).x[row]
    return np.where(np.isnan(baseline), np.nan, baseline == (levels.index(yes) if yes else 1))
