"""The lowest dose that reaches a target."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import DataError
from ..intervals import Interval
from ..posterior.fit import Fit, Grade
from ..sentences.doses import DoseChoice
from .answers import answer


def has_dose(fit: Fit) -> bool:
    """Whether a target can be set, and a dose found for it."""
    treatment = fit.treatment
    return treatment is not None and treatment.is_dose and not fit.voice().relative


def choose_dose(curve: Interval, doses: Array, target: float, good: bool | None) -> DoseChoice:
    """Curves need not rise, so every dose is tried. For a bad outcome the target is a ceiling."""

    def lowest(reaches: np.ndarray) -> float | None:
        return float(doses[reaches.argmax()]) if reaches.any() else None

    if good is False:
        return DoseChoice(
            dose=lowest(curve.value <= target),
            earliest=lowest(curve.lower <= target),
            surest=lowest(curve.upper <= target),
        )
    return DoseChoice(
        dose=lowest(curve.value >= target),
        earliest=lowest(curve.upper >= target),
        surest=lowest(curve.lower >= target),
    )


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
    """The lowest studied dose at which a patient's chance (0 to 1) or score reaches `target`."""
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
    doses = fit.support.ranges[index].grid()
    answers = answer(fit, pd.DataFrame([patient]), fit.variables[index].name, doses.tolist())
    if not answers.answered.any():
        raise DataError(f"No dose can be advised. {answers.reasons[0, len(doses) // 2]}")
    if not 0 <= focus < len(answers.estimate.lower):
        raise DataError(f"focus is the number of a class, and this model has no class {focus}.")
    return choose_dose(answers.estimate.at(focus).at(0), doses, target, fit.voice(focus).good)
