"""The lowest dose that reaches a target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import DataError
from ..inference.fitted import Fit
from .answers import answer, gives_odds
from .wording import Wording, amount


@dataclass(frozen=True)
class DoseChoice:
    """Each is None if no dose that the cohort supports does."""

    dose: float | None
    """The lowest whose estimate reaches the target."""
    earliest: float | None
    """The lowest whose interval does."""
    surest: float | None
    """The lowest whose whole interval does."""


def choose_dose(interval: Array, doses: Array, target: float, good: bool | None) -> DoseChoice:
    """Curves need not rise, so every dose is tried. For a bad outcome the target is a ceiling."""
    estimate, lower, upper = interval
    reached = (
        (estimate <= target, lower <= target, upper <= target)
        if good is False
        else (estimate >= target, upper >= target, lower >= target)
    )
    return DoseChoice(*(float(doses[own.argmax()]) if own.any() else None for own in reached))


def has_dose(fit: Fit) -> bool:
    return Wording(fit).this == "this dose" and not gives_odds(fit)


def lowest_dose(fit: Fit, patient: Mapping[str, Any], target: float, focus: int = 0) -> DoseChoice:
    """The lowest studied dose at which a patient's chance (0 to 1) or score reaches `target`."""
    index = fit.chain.treatment
    if index is None or not has_dose(fit):
        raise DataError(
            "Choosing a dose needs a numeric treatment, in a study that is not case-control."
        )
    doses = fit.support.axes[index].grid()
    answers = answer(fit, pd.DataFrame([patient]), fit.variables[index].name, doses.tolist())
    if np.isnan(answers.interval).all():
        raise DataError(f"No dose can be advised. {answers.reasons[0, len(doses) // 2]}")
    return choose_dose(answers.interval[:, focus, 0], doses, target, Wording(fit, focus).good)


def dose_sentence(wording: Wording, choice: DoseChoice, target: float) -> str:
    treatment = wording.treatment
    assert treatment is not None
    if wording.fit.response.classes and not 0 < target < 1:
        return "Give a target above 0 and below 100."
    goal = f"{100 * target:g} of 100" if wording.fit.response.classes else f"{target:g}"
    goal += " or less" if wording.good is False else ""
    if choice.dose is None or choice.earliest is None:
        maybe = (
            ""
            if choice.earliest is None
            else f" The uncertainty leaves room for {amount(treatment, choice.earliest)} to do so."
        )
        return f"No dose in the studied range reaches {goal}.{maybe}"
    upper = (
        "no studied dose may be enough"
        if choice.surest is None
        else f"as high as {amount(treatment, choice.surest)}"
    )
    if choice.earliest == choice.surest:
        return f"The lowest dose that reaches {goal} is {amount(treatment, choice.dose)}."
    return (
        f"The lowest dose that reaches {goal} is {amount(treatment, choice.dose)}. "
        f"It could be as low as {amount(treatment, choice.earliest)}, or {upper}."
    )
