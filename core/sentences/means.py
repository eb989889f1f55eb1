"""An expected score, in its own units, and the range that holds most patients."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cohort.numbers import with_unit
from ..intervals import RANGE_LEVEL
from .answers import Answers, Said, is_clear, say, say_plainly
from .voice import Voice


@dataclass(frozen=True, kw_only=True)
class MeanVoice(Voice):
    span: float
    """About how far apart the lowest and highest scores are."""
    is_whole: bool = False

    @cached_property
    def decimals(self) -> int:
        """Enough to show about a hundredth of the span."""
        return int(np.clip(2 - np.floor(np.log10(self.span)), 0, 12))

    def rounded(self, values: Array) -> Array:
        return values.round(self.decimals) + 0.0  # Adding zero turns -0 into 0.

    def figure(self, value: float) -> str:
        return f"{value:,.{self.decimals}f}"

    @property
    def measure(self) -> str:
        return f"Expected {with_unit(self.variable.title, self.variable.unit)}"

    @property
    def disagreement(self) -> float:
        return 0.1 * self.span

    def finely(self, value: float, signed: bool = False) -> str:
        return f"{value:{'+' if signed else ''}z,.{self.decimals + (self.span < 1000)}f}"

    def of_a_group(self, mean: float) -> str:
        amount = f"{self.finely(mean)} {self.variable.unit}".strip()
        return f"the average {self.variable.bare_title} is {amount}"

    def harms(self) -> dict[int, str]:
        return {0: f"is the expected {self.variable.title}"}

    def harm_number(self, value: float) -> str:
        return f"{value:g}"

    def sentences(self, answers: Answers, before: Array) -> dict[str, Said]:
        answered = answers.answered
        compared = answers.compared(0)
        mean = answers.estimate.at(0).map(self.rounded)
        benefit = answers.benefit.at(0).map(self.rounded)
        control = self.rounded(answers.control[0])
        headline = f"is the expected {self.variable.bare_title} for patients like this"
        said = {
            "figure": say(self._with_unit, mean.value, when=answered),
            "headline": say_plainly(headline, when=answered),
            "interval": say(self._interval, mean.lower, mean.upper, when=answered),
            "benefit": say(self._benefit, mean.value, control, is_clear(benefit), when=compared),
            "spread": say(
                self._benefit_interval,
                benefit.lower,
                benefit.upper,
                when=compared & (benefit.lower != benefit.upper),
            ),
            "brief": say(self._brief, *mean, when=answered),
            "gain": say(
                self._brief_benefit,
                mean.value - control,
                benefit.lower,
                benefit.upper,
                when=compared,
            ),
        }
        if answers.ranges is not None:
            ranges = answers.ranges.map(self.rounded)
            said["range"] = say(self._range, ranges.low[0], ranges.high[0], when=answered)
        return said

    def _signed(self, change: float) -> str:
        return f"{change:+,.{self.decimals}f}" if change else self.figure(0)

    def _with_unit(self, mean: float) -> str:
        return f"{self.figure(mean)} {self.variable.unit}".strip()

    def _interval(self, lower: float, upper: float) -> str:
        return (
            f"The true average is probably {self.figure(lower)} to {self.figure(upper)} "
            "(95% interval)."
        )

    def _range(self, low: float, high: float) -> str:
        first, last = (f"{end:,.0f}" if self.is_whole else self.figure(end) for end in (low, high))
        share = f"{100 * RANGE_LEVEL:.0f} of 100 such patients"
        if first == last:
            return f"At least {share} have {first}."
        return f"{share} fall between {first} and {last}."

    def _benefit(self, mean: float, control: float, clear: bool) -> str:
        without = f"With {self.framing.control}, the average is {self.figure(control)}."
        change = mean - control
        return f"{without} {self.difference(change, self._higher_or_lower(change), clear)}"

    def _higher_or_lower(self, change: float) -> str:
        return f"{self.figure(abs(change))} {'higher' if change > 0 else 'lower'}"

    def _benefit_interval(self, lower: float, upper: float) -> str:
        first, second = (self._higher_or_lower(end) if end else "none" for end in (lower, upper))
        return f"The difference is probably between {first} and {second} (95% interval)."

    def _brief(self, mean: float, lower: float, upper: float) -> str:
        return f"{self.figure(mean)} ({self.figure(lower)} to {self.figure(upper)})"

    def _brief_benefit(self, change: float, lower: float, upper: float) -> str:
        return f"{self._signed(change)} ({self._signed(lower)} to {self._signed(upper)})"
