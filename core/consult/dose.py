"""The lowest dose that reaches a target."""

from collections.abc import Mapping
from dataclasses import astuple
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import DataError
from ..intervals import Interval
from ..posterior.fit import Fit, Grade
from ..sentences.answers import Answers
from ..sentences.doses import DoseChoice, DoseWords
from ..sentences.voice import Voice
from .answers import answer

_MOST_RUNS = 3


def has_dose(fit: Fit) -> bool:
    """Whether a target can be set, and a dose found for it."""
    treatment = fit.treatment
    return treatment is not None and treatment.is_dose and not fit.voice().relative


def dose_grid(fit: Fit) -> Array:
    """The doses that advice chooses among, whatever is on the screen."""
    assert fit.joint.treatment is not None
    studied = fit.support.ranges[fit.joint.treatment]
    return np.union1d(studied.grid(), studied.values)


class Doses(NamedTuple):
    """Answers as they are spoken, by patient and dose. For a bad outcome they are turned over, so
    that a target is always a floor."""

    value: Array
    lower: Array
    upper: Array
    control: Array
    is_better: np.ndarray
    answered: np.ndarray

    @classmethod
    def of(cls, voice: Voice, answers: Answers) -> Doses:
        def spoken(interval: Interval) -> Interval:
            return interval.at(voice.focus).map(voice.rounded).times(_sign(voice))

        return cls(
            *spoken(answers.estimate),
            control=_sign(voice) * voice.rounded(answers.control[voice.focus]),
            is_better=answers.compared(voice.focus) & (spoken(answers.benefit).lower > 0),
            answered=answers.answered,
        )

    def among(self, columns: np.ndarray | slice) -> Doses:
        return Doses(*(part[:, columns] for part in self))


class Search:
    """For a target, along each patient's doses. Curves need not rise, so every dose is tried."""

    def __init__(self, voice: Voice, found: Doses, doses: Array, target: float) -> None:
        assert voice.framing.treatment
        self.words = DoseWords(voice, voice.framing.treatment, target)
        goal = _sign(voice) * voice.scale * target
        goal = goal - 1e-9 * abs(goal)

        def lowest(among: np.ndarray) -> Array:
            return np.where(among, doses, np.inf).min(axis=1)

        self.is_answered = found.answered.any(axis=1)
        self.is_partial = (~found.answered).any(axis=1)
        self.is_unmatched = np.isnan(found.control[:, 0])
        self.control_reaches = found.control[:, 0] >= goal
        self.none_is_enough = (found.lower[:, 0] >= goal) & (
            voice.framing.treatment.control == doses[0] == 0
        )
        self.reaching = lowest(found.value >= goal)
        ends = found.value, found.upper, found.lower
        self.better = [lowest(found.is_better & (end >= goal)) for end in ends]

        self.runs = []
        """The first and last dose of each run of answered ones."""
        ends_a_run = found.answered & ~np.pad(found.answered[:, 1:], [(0, 0), (0, 1)])
        last = np.full(len(found.value), -np.inf)
        for _ in range(_MOST_RUNS + 1):
            first = lowest(found.answered & (doses > last[:, None]))
            last = lowest(ends_a_run & (doses >= first[:, None]))
            self.runs.append((first, last))

    def choice(self, patient: int) -> DoseChoice:
        words = self.words
        if problem := words.voice.target_problem(words.target):
            return DoseChoice(sentence=problem)
        if not self.is_answered[patient]:
            return DoseChoice()
        if self.is_unmatched[patient]:
            return DoseChoice(sentence=words.not_compared())
        if self.control_reaches[patient]:
            none = 0.0 if self.none_is_enough[patient] else None
            return DoseChoice(none, none, none, words.not_needed())
        dose, earliest, surest = (_if_any(lowest[patient]) for lowest in self.better)
        reaching = _if_any(self.reaching[patient])
        if dose is not None and earliest is not None:
            sentence = words.advised(dose, earliest, surest, is_held_up=reaching != dose)
        elif reaching is not None:
            sentence = words.not_clear()
        else:
            is_whole = not self.is_partial[patient]
            sentence = words.not_reached(self._assessed(patient), is_whole, earliest)
        return DoseChoice(dose, earliest, surest, sentence)

    def _assessed(self, patient: int) -> list[tuple[float, float]]:
        """None are listed if there are too many."""
        runs: list[tuple[float, float]] = []
        for first, last in self.runs:
            if _if_any(first[patient]) is None:
                return runs
            runs.append((first[patient], last[patient]))
        return []


def _sign(voice: Voice) -> int:
    return -1 if voice.good is False else 1


def _if_any(lowest: float) -> float | None:
    return lowest if lowest < np.inf else None


def check_target(target: float) -> None:
    if not isinstance(np.asarray(target).tolist(), Real):
        raise DataError(f"target is {target!r}. Give a number, such as 0.8 for a chance.")


def lowest_dose(
    fit: Fit,
    patient: Mapping[str, Any],
    target: float,
    focus: int = 0,
    at: float | None = None,
    *,
    at_least: Grade = None,
    at_most: Grade = None,
) -> DoseChoice:
    """The lowest dose at which a patient's chance (0 to 1) or score reaches `target`, and is
    clearly better than with the control."""
    fit.check_converged()
    if not isinstance(patient, Mapping | pd.Series):
        raise DataError("A dose is for one patient. Give a mapping from each column to its value.")
    check_target(target)
    fit = fit.asked(at, at_least, at_most).tabulated()
    if fit.classes and fit.voice().grade_scale:
        raise DataError(
            "A target for grades is the chance of one side of a cut.",
            "Name the cut with at_least= or at_most=.",
        )
    index = fit.joint.treatment
    if index is None or not has_dose(fit):
        raise DataError(
            "Choosing a dose needs a numeric treatment, in a study that is not case-control."
        )
    doses = dose_grid(fit)
    answers = answer(fit, pd.DataFrame([patient]), fit.variables[index].name, doses.tolist())
    if not answers.answered.any():
        raise DataError(f"No dose can be advised. {answers.reasons.at(0, len(doses) // 2)}")
    if not 0 <= focus < len(answers.estimate.lower):
        raise DataError(f"focus is the number of a class, and this model has no class {focus}.")
    voice = fit.voice(focus)
    *found, sentence = astuple(Search(voice, Doses.of(voice, answers), doses, target).choice(0))
    dose, earliest, surest = (None if value is None else float(value) for value in found)
    return DoseChoice(dose, earliest, surest, sentence)
