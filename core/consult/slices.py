"""What the live panel looks up: slices through the current patient, each control by the treatment.

A grid over every predictor would grow exponentially. While one control moves the others stand
still, so these slices hold every answer that can be reached without letting go.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.name_hints import evident_event
from ..posterior.fit import Fit
from ..sentences.answers import Answers, Said
from ..sentences.harms import harm_sentences
from ..sentences.trust import trust_sentences
from ..sentences.voice import Voice
from .answers import KnownSweep, answer, answers_for
from .consultation import Consultation, Value, swept_predictor
from .dose import Doses, Search, dose_grid, has_dose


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


def spoken(fit: Fit, answers: Answers, harms: Answers | None, cells: Array, focus: int) -> Slice:
    voice = fit.voice(focus)
    before = _event_before_treatment(fit, cells).reshape(answers.answered.shape)
    said = voice.sentences(answers, before) | trust_sentences(voice, answers)
    if fit.harm and harms and not voice.relative:
        said |= harm_sentences(fit.harm.voice(), harms, when=answers.answered)
    shown = answers.estimate.at(focus).map(lambda values: voice.scale * values)
    numbers = {"estimate": shown.value, "lower": shown.lower, "upper": shown.upper}
    return Slice(said, numbers | voice.picture_numbers(answers))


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
        self.sweep_over = partial(
            KnownSweep, fit.at(state.time(fit)), patients, self.swept.name, times=times
        )
        sweep = self.sweep_over(columns)
        self.cells = sweep.cells
        self.answers = answers_for(sweep)
        self.harms = (
            None if fit.harm is None else answer(fit.harm, patients, self.swept.name, columns)
        )

    def spoken(self, focus: int) -> Slice:
        taken = spoken(self.fit, self.answers, self.harms, self.cells, focus)
        if self.target is not None and has_dose(self.fit):
            voice = self.fit.voice(focus)
            taken.said["dose"] = self._dose_advice(voice, self.target / voice.scale)
        return taken

    def _dose_advice(self, voice: Voice, target: float) -> Said:
        """One sentence for each patient, whatever their dose."""
        doses, answers, columns = self._at_every_dose
        search = Search(voice, Doses.of(voice, answers).among(columns), doses, target)
        texts = [search.choice(patient).sentence for patient in range(len(answers.answered))]
        return Said(texts, np.repeat(np.arange(len(texts))[:, None], len(self.columns), axis=1))

    @cached_property
    def _at_every_dose(self) -> tuple[Array, Answers, np.ndarray | slice]:
        """A slider may have fewer doses than advice chooses among, or one more that was typed."""
        doses = dose_grid(self.fit)
        if set(doses.tolist()) <= set(self.columns):
            return doses, self.answers, np.isin(self.columns, doses)
        return doses, answers_for(self.sweep_over(doses.tolist())), slice(None)


def _event_before_treatment(fit: Fit, x: Array) -> Array:
    """For each patient: 1 if their baseline shows the event, 0 if not, and NaN if unknown."""
    unknown = np.full(x.shape[1], np.nan)
    if fit.roles.baseline not in fit.roles.inputs:
        return unknown
    row = fit.roles.inputs.index(fit.roles.baseline)
    levels = fit.variables[row].levels
    if len(levels) == 2 and (yes := evident_event(levels)):
        event = levels.index(yes)
    elif fit.support.ranges[row].values in ((0, 1), (0,), (1,)):
        event = 1
    else:  # A score, or a code such as 1 and 2, does not say who has the event.
        return unknown
    return np.where(np.isnan(x[row]), np.nan, x[row] == event)
