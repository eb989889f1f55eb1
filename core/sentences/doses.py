"""The lowest dose that reaches a target, or why none is advised."""

from bisect import bisect
from dataclasses import dataclass

from ..cohort.names import listed
from .framing import Treatment, amount
from .voice import Voice


@dataclass(frozen=True)
class DoseChoice:
    """Among the doses at which the patient is supported, and clearly does better than with the
    control. Each is None if none of those does, or 0 if no treatment is surely enough."""

    dose: float | None = None
    """The lowest whose estimate, as it is spoken, reaches the target."""
    earliest: float | None = None
    """The lowest whose interval does."""
    surest: float | None = None
    """The lowest whose whole interval does."""
    sentence: str = ""
    """The advice, or why there is none."""


@dataclass(frozen=True)
class DoseWords:
    voice: Voice
    treatment: Treatment
    target: float

    def advised(self, dose: float, earliest: float, surest: float | None, is_held_up: bool) -> str:
        """It `is_held_up` if a lower dose reaches the target with no clear benefit."""
        beats = f", and clearly does better than {self._control}," if is_held_up else ""
        sentence = f"The lowest dose that reaches {self._goal}{beats} is {self._amount(dose)}."
        if (given := self.treatment.values) and dose not in given:
            above = bisect(given, dose)
            nearest = " and ".join(map(self._amount, given[above - 1 : above + 1]))
            sentence += f" No one had that very dose: it lies between {nearest}."
        if earliest == surest:
            return sentence
        if surest is None:
            doubt = "the data are not sure that any dose is enough"
        else:
            doubt = f"it could take as much as {self._amount(surest)}"
        if earliest == dose:
            return f"{sentence} But {doubt}."
        return f"{sentence} As little as {self._amount(earliest)} could do, but {doubt}."

    def not_needed(self) -> str:
        return (
            f"This patient already reaches {self._goal} with {self._control}, "
            "so no dose is advised for that target."
        )

    def not_clear(self) -> str:
        return (
            "No dose is advised: for this patient, the data do not show that any which reaches "
            f"{self._goal} does better than {self._control}."
        )

    def not_compared(self) -> str:
        return f"No dose can be advised without a comparison with {self._control}."

    def not_reached(
        self, assessed: list[tuple[float, float]], is_whole: bool, earliest: float | None
    ) -> str:
        """`assessed` has each run of doses that the patient is supported at, if they are few."""
        if is_whole:
            sentence = f"No dose in the studied range reaches {self._goal}."
        elif assessed:
            spans = listed([f"{low:.10g} to {self._amount(high)}" for low, high in assessed], "or")
            sentence = (
                f"No dose from {spans} reaches {self._goal}. "
                "The cohort cannot speak for this patient at any other."
            )
        else:
            sentence = (
                f"The cohort can speak for this patient at only some doses, and none of those "
                f"reaches {self._goal}."
            )
        if earliest is None:
            return sentence
        return f"{sentence} The uncertainty leaves room for {self._amount(earliest)} to do so."

    @property
    def _goal(self) -> str:
        side = {True: "", False: " or less", None: " or more"}[self.voice.good]
        return self.voice.target_words(self.target, side)

    @property
    def _control(self) -> str:
        return self.voice.framing.control

    def _amount(self, value: float) -> str:
        return amount(self.treatment.variable, value)
