"""An expected count, the counts that most patients have, and the chance of none."""

from dataclasses import dataclass

import numpy as np

from ..cohort.variable import Variable
from ..intervals import RANGE_LEVEL
from .answers import Answers, Said, say, say_plainly
from .chances import agreeing, people
from .means import MeanVoice
from .times import Clock


def per_period(exposure: Variable, period: float) -> str:
    """Such as "a month", or "in 30 days"."""
    if not exposure.unit:
        return f"per {period:g} {exposure.title}".replace("per 1 ", "per unit of ")
    spoken = Clock(exposure, period).spoken(period)
    if not spoken.startswith("1 "):
        return f"in {spoken}"
    return f"{'an' if exposure.unit == 'hours' else 'a'} {spoken[2:]}"


@dataclass(frozen=True, kw_only=True)
class CountVoice(MeanVoice):
    per: str
    """Empty where every patient was counted for the same time."""

    @property
    def measure(self) -> str:
        return f"Expected {self.variable.title} {self.per}".strip()

    def sentences(self, answers: Answers, before: np.ndarray) -> dict[str, Said]:
        said = super().sentences(answers, before)
        said["headline"] = say_plainly(
            f"is the expected count of {self.variable.title} for patients like this",
            when=answers.answered,
        )
        if answers.none is not None:
            none, control = (np.rint(100 * chances) for chances in answers.none)
            control = np.where(answers.compared(0), control, np.nan)
            said["none"] = say(self._none, none, control, when=answers.answered)
        return said

    def of_a_group(self, mean: float) -> str:
        return (
            f"the average count of {self.variable.title} is {self.finely(mean)} {self.per}".strip()
        )

    def _with_unit(self, mean: float) -> str:
        return f"About {self.figure(mean)} {self.per}".strip()

    def _range(self, low: float, high: float) -> str:
        counts = f"{low:,.0f} to {high:,.0f}" if low < high else f"{low:,.0f}"
        counts = counts if high else "none"
        span = f"{counts} {self.per}".strip()
        return f"At least {100 * RANGE_LEVEL:.0f} of 100 such patients have {span}."

    def _none(self, count: float, control: float) -> str:
        sentence = f"{people(count).capitalize()} of 100 {agreeing(count, 'have none')}"
        sentence += " in that time" if self.per else ""
        if np.isnan(control):
            return f"{sentence}."
        return f"{sentence}, against {people(control)} with {self.framing.control}."
