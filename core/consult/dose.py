"""The lowest dose that reaches a target."""

from collections.abc import Mapping
from typing import Any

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


def has_dose(fit: Fit) -> bool:
    """Whether a target can be set, and a dose found for it."""
    treatment = fit.treatment
    return treatment is not None and treatment.is_dose and not fit.voice().relative


def dose_grid(fit: Fit) -> Array:
    """The doses that advice chooses among, whatever is on the screen."""
    assert fit.joint.treatment is not None
    studied = fit.support.ranges[fit.joint.treatment]
    return np.union1d(studied.grid(), studied.values)


def choose_doses(
    voice: Voice, answers: Answers, doses: Array, columns: np.ndarray | slice, target: float
) -> list[DoseChoice]:
    """For each patient. `columns` are those of the answers that hold the `doses`."""
    treatment = voice.framing.treatment
    assert treatment
    words = DoseWords(voice, treatment, target)
    # For a bad outcome the target is a ceiling, so everything is turned over.
    sign = -1 if voice.good is False else 1
    goal = sign * voice.scale * target
    goal -= 1e-9 * abs(goal)

    def spoken(interval: Interval) -> Interval:
        return (
            interval.at(voice.focus).map(lambda cells: voice.rounded(cells[:, columns])).times(sign)
        )

    estimates = spoken(answers.estimate)
    controls = sign * voice.rounded(answers.control[voice.focus, :, 0])
    is_better = answers.compared(voice.focus)[:, columns] & (spoken(answers.benefit).lower > 0)
    choices = []
    for patient, answered in enumerate(answers.answered[:, columns]):
        if problem := voice.target_problem(target):
            choices.append(DoseChoice(sentence=problem))
        elif not answered.any():
            choices.append(DoseChoice())
        elif np.isnan(controls[patient]):
            choices.append(DoseChoice(sentence=words.not_compared()))
        elif controls[patient] >= goal:
            is_sure = treatment.control == doses[0] == 0 and estimates.lower[patient, 0] >= goal
            none = 0.0 if is_sure else None
            choices.append(DoseChoice(none, none, none, words.not_needed()))
        else:
            beyond = estimates.at(patient).map(lambda values: values - goal)
            choices.append(_choose(words, doses, beyond, is_better[patient], answered))
    return choices


def _choose(
    words: DoseWords, doses: Array, beyond: Interval, is_better: np.ndarray, answered: np.ndarray
) -> DoseChoice:
    """Curves need not rise, so every dose is tried. `beyond` is how far each passes the target."""

    def lowest(among: np.ndarray) -> float | None:
        return float(doses[among.argmax()]) if among.any() else None

    dose, surest, earliest = (lowest(is_better & (end >= 0)) for end in beyond)
    reaching = lowest(beyond.value >= 0)
    if dose is not None and earliest is not None:
        sentence = words.advised(dose, earliest, surest, is_held_up=reaching != dose)
    elif reaching is not None:
        sentence = words.not_clear()
    else:
        edges = np.flatnonzero(np.diff(answered, prepend=False, append=False)).reshape(-1, 2)
        assessed = [(doses[start], doses[stop - 1]) for start, stop in edges]
        sentence = words.not_reached(assessed, bool(answered.all()), earliest)
    return DoseChoice(dose, earliest, surest, sentence)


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
        raise DataError(f"No dose can be advised. {answers.reasons[0, len(doses) // 2]}")
    if not 0 <= focus < len(answers.estimate.lower):
        raise DataError(f"focus is the number of a class, and this model has no class {focus}.")
    return choose_doses(fit.voice(focus), answers, doses, slice(None), target)[0]
