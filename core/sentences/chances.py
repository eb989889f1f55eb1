"""A chance, as people out of 100."""

import re
from functools import partial

import numpy as np

from ..arrays import Array
from .answers import Answers, Said, is_clear, say
from .events import EventVoice
from .voice import Picture

_REGULAR_VERBS = (
    "achieve become bleed develop die experience fail fall feel get improve keep live need "
    "progress quit reach recover regain relapse remain report require respond return stay stop "
    "suffer survive"
).split()
_SINGULAR = {verb: verb + ("es" if verb.endswith(("s", "ch")) else "s") for verb in _REGULAR_VERBS}
_SINGULAR |= {"are": "is", "do": "does", "go": "goes", "have": "has", "were": "was"}
_BEFORE_A_VERB = ("still", "never", "later", "then")
_NEXT_CLAUSE = re.compile(r"^([^“]*? (?:and|or) )(.*)")


def people(count: float) -> str:
    """A whole number out of 100, never a certainty."""
    if count >= 100:
        return "more than 99"
    if count <= 0:
        return "fewer than 1"
    return f"{count:.0f}"


def _span(lower: float, upper: float) -> str:
    if lower == 0 and upper == 1:
        return "1 or fewer"
    if lower == 99 and upper == 100:
        return "99 or more"
    return f"{people(lower)} to {people(upper)}"


def agreeing(count: float, phrase: str) -> str:
    """A phrase about patients, as it follows this number of them."""
    return phrase if abs(count) > 1 else _of_one(phrase)


def _of_one(phrase: str) -> str:
    """The user's own phrase may start with any word, so only a known verb is changed."""
    first, space, rest = phrase.partition(" ")
    if first in _BEFORE_A_VERB:
        return first + space + _of_one(rest)
    if first not in _SINGULAR:
        return phrase
    rest = _NEXT_CLAUSE.sub(lambda found: found[1] + _of_one(found[2]), space + rest)
    return _SINGULAR[first] + rest


def _more_or_fewer(change: float) -> str:
    return f"{abs(change):.0f} {'more' if change > 0 else 'fewer'}"


class ChanceVoice(EventVoice):
    scale = 100
    picture = Picture(icons=True, limits=(0, 100), axis="Of 100")
    target_unit = " of 100"

    @property
    def do(self) -> str:
        """What stands for the phrase, once that has been said."""
        return "do"

    @property
    def do_not(self) -> str:
        return "do not"

    def rounded(self, values: Array) -> Array:
        return np.rint(100 * values) + 0.0  # Adding zero turns -0 into 0.

    def figure(self, value: float) -> str:
        return f"{people(value)} of 100"

    @property
    def measure(self) -> str:
        return f"Of 100, how many {self.phrase()}"

    @property
    def disagreement(self) -> float:
        return 0.1

    def of_a_group(self, mean: float) -> str:
        return f"{self.finely(mean)} of 100 {self.phrase()}"

    def harms(self) -> dict[int, str]:
        return {index: self.phrase(index=index) for index in self.harmful_classes()}

    def harm_clause(self, value: float, words: str) -> str:
        return f"{self.figure(value)} {agreeing(value, words)}"

    def harm_number(self, value: float) -> str:
        return people(value)

    def target_problem(self, target: float) -> str | None:
        return None if 0 < target < 1 else "Give a target above 0 and below 100."

    def picture_numbers(self, answers: Answers) -> dict[str, Array]:
        """100 people: with the event either way, only with treatment, only without, and neither."""
        treated = self.rounded(answers.estimate.value[self.focus])
        control = self.rounded(answers.control[self.focus])
        control = np.where(answers.compared(self.focus), control, treated)
        always = np.minimum(treated, control)
        return {
            "always": always,
            "gained": treated - always,
            "lost": control - always,
            "never": 100 - np.maximum(treated, control),
        }

    def sentences(self, answers: Answers, before: Array) -> dict[str, Said]:
        answered = answers.answered
        compared = answers.compared(self.focus)
        count = answers.estimate.at(self.focus).map(self.rounded)
        benefit = answers.benefit.at(self.focus).map(self.rounded)
        control = self.rounded(answers.control[self.focus])
        icons = self.picture_numbers(answers)
        change = count.value - control
        drawn = icons["gained"] - icons["lost"]
        said = {
            "figure": say(lambda n: self.figure(n).capitalize(), count.value, when=answered),
            "headline": say(self._headline, before, count.value > 1, when=answered),
            "interval": say(self._interval, *count, when=answered),
            "benefit": say(self._benefit, count.value, control, is_clear(benefit), when=compared),
            "spread": say(self._benefit_interval, benefit.lower, benefit.upper, when=compared),
            "always": say(self._always, icons["always"], drawn != 0, when=answered),
            "changed": say(self._changed, drawn, when=compared & (drawn != 0)),
            "never": say(self._never, icons["never"], drawn != 0, when=answered),
            "brief": say(self._brief, *count, when=answered),
            "gain": say(self._brief_benefit, change, benefit.lower, benefit.upper, when=compared),
        }
        return said | self._of_every_class(answers) if self.classes else said

    def _of_every_class(self, answers: Answers) -> dict[str, Said]:
        counts = answers.estimate.map(self.rounded)
        each = [
            say(partial(self._one_class, name), *counts.at(index), when=answers.answered)
            for index, name in enumerate(self.variable.spoken_levels)
        ]
        return {"classes": say(self._every_class, *each, when=answers.answered)}

    def _headline(self, before: float, are_several: bool) -> str:
        phrase = self.phrase(before)
        return f"patients like this {phrase if are_several else _of_one(phrase)}"

    def _interval(self, count: float, lower: float, upper: float) -> str:
        span = people(lower) if lower == upper else _span(lower, upper)
        return (
            f"{self.figure(100 - count).capitalize()} {agreeing(100 - count, self.do_not)}. "
            f"The true number who {self.do} is probably {span} (95% interval)."
        )

    def _benefit(self, count: float, control: float, clear: bool) -> str:
        without = (
            f"With {self.framing.control}, {self.figure(control)} {agreeing(control, self.do)}."
        )
        change = count - control
        return f"{without} {self.difference(change, _more_or_fewer(change), clear)}"

    def _benefit_interval(self, lower: float, upper: float) -> str:
        if lower == upper == 0:
            return ""
        first, second = (_more_or_fewer(end) if end else "none" for end in (lower, upper))
        return f"The difference is probably between {first} and {second} (95% interval)."

    def _always(self, count: float, groups_differ: bool) -> str:
        return f"{people(count)} {agreeing(count, self.do)}{self._either(groups_differ)}"

    def _never(self, count: float, groups_differ: bool) -> str:
        return f"{people(count)} {agreeing(count, self.do_not)}{self._either(groups_differ)}"

    def _either(self, groups_differ: bool) -> str:
        if not groups_differ:
            return ""
        return " either way" if self.framing.randomised else " in either group"

    def _changed(self, change: float) -> str:
        return f"{_more_or_fewer(change)} {agreeing(change, self.do)} {self.framing.cause('those')}"

    def _brief(self, count: float, lower: float, upper: float) -> str:
        if lower == upper:
            return self.figure(count)
        return f"{self.figure(count)} ({_span(lower, upper)})"

    def _brief_benefit(self, change: float, lower: float, upper: float) -> str:
        signed = (f"{count:+.0f}" if count else "0" for count in (change, lower, upper))
        return "{} ({} to {})".format(*signed)

    def _one_class(self, name: str, count: float, lower: float, upper: float) -> str:
        return f"“{name}” {people(count)} ({_span(lower, upper)})"

    def _every_class(self, *classes: str) -> str:
        return f"Of 100, each rounded: {'; '.join(classes)}."
