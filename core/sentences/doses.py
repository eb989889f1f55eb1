"""The lowest dose that reaches a target."""

from dataclasses import dataclass

from ..cohort.variable import Variable
from .framing import amount
from .voice import Voice


@dataclass(frozen=True)
class DoseChoice:
    """Each is None if no dose that the cohort supports does."""

    dose: float | None
    """The lowest whose estimate reaches the target."""
    earliest: float | None
    """The lowest whose interval does."""
    surest: float | None
    """The lowest whose whole interval does."""


def dose_sentence(voice: Voice, dose: Variable, choice: DoseChoice, target: float) -> str:
    if problem := voice.target_problem(target):
        return problem
    goal = voice.target_words(target)
    if voice.good is False:
        goal += " or less"
    elif voice.good is None:
        goal += " or more"
    if choice.dose is None or choice.earliest is None:
        sentence = f"No dose in the studied range reaches {goal}."
        if choice.earliest is not None:
            sentence += (
                f" The uncertainty leaves room for {amount(dose, choice.earliest)} to do so."
            )
        return sentence
    sentence = f"The lowest dose that reaches {goal} is {amount(dose, choice.dose)}."
    if choice.earliest == choice.surest:
        return sentence
    if choice.surest is None:
        upper = "no studied dose may be enough"
    else:
        upper = f"as high as {amount(dose, choice.surest)}"
    return f"{sentence} It could be as low as {amount(dose, choice.earliest)}, or {upper}."
