"""Odds ratios, for a case-control study, which cannot say how common the outcome is."""

import numpy as np

from ..arrays import Array
from .answers import Answers, Said, say, say_plainly
from .events import EventVoice
from .voice import Picture


class OddsVoice(EventVoice):
    picture = Picture(logarithmic=True)
    relative = True
    estimate_name = "odds_ratio"
    benefit_name = "treatment_odds_ratio"

    def rounded(self, values: Array) -> Array:
        return np.where(values < 10, values.round(2), values.round())

    def figure(self, value: float) -> str:
        if value == 0:
            return "under 0.01"
        return "over 1,000" if value > 1000 else f"{value:g}"

    @property
    def measure(self) -> str:
        return "Odds ratio"

    @property
    def design_caveats(self) -> list[str]:
        return [
            "This was a case-control study, so it compares odds and cannot say "
            "how common the outcome is."
        ]

    def harms(self) -> dict[int, str]:
        harmful = self.harmful_classes()
        return {index: f"is the odds ratio to {self.phrase(index=index)}" for index in harmful}

    def harm_number(self, value: float) -> str:
        return self.figure(value)

    def sentences(self, answers: Answers, before: Array) -> dict[str, Said]:
        answered = answers.answered
        compared = answers.compared(self.focus)
        ratio = answers.estimate.at(self.focus).map(self.rounded)
        benefit = answers.benefit.at(self.focus).map(self.rounded)
        reference = "a typical patient of the study"
        if self.framing.treatment:
            reference += f" with {self.framing.control}"
        return {
            "figure": say(lambda n: f"Odds ratio {self.figure(n)}", ratio.value, when=answered),
            "headline": say_plainly(f"to {self.phrase()}, against {reference}", when=answered),
            "interval": say(self._interval, ratio.lower, ratio.upper, when=answered),
            "benefit": say(self._benefit, *benefit, when=compared),
            "brief": say(self._brief, *ratio, when=answered),
            "gain": say(self._brief, *benefit, when=compared),
        }

    def _interval(self, lower: float, upper: float) -> str:
        return (
            f"The true odds ratio is probably {self.figure(lower)} to {self.figure(upper)} "
            "(95% interval)."
        )

    def _benefit(self, ratio: float, lower: float, upper: float) -> str:
        return (
            f"Against the same patient with {self.framing.control}, "
            f"the odds ratio is {self._brief(ratio, lower, upper)}."
        )

    def _brief(self, ratio: float, lower: float, upper: float) -> str:
        return f"{self.figure(ratio)} ({self.figure(lower)} to {self.figure(upper)})"
