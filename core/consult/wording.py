"""A study's own words. They claim no more than its design and its model do."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cohort.name_hints import evident_control, evident_event
from ..cohort.names import words
from ..inference.fitted import Fit
from ..models.variables import Variable
from .answers import gives_odds

INTENDED_USE = "This supports a clinician's judgement. It is not a certified medical device."


def people(count: float) -> str:
    """A whole number out of 100, never a certainty."""
    return "more than 99" if count >= 100 else "fewer than 1" if count <= 0 else f"{count:.0f}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def amount(variable: Variable, value: float | str) -> str:
    """A value with its unit."""
    return value if isinstance(value, str) else f"{value:.10g} {variable.unit}".strip()


def outcome_noun(outcome: str, event: str | None, levels: tuple[str, ...]) -> str | None:
    """ "control" for a yes-or-no column named `Control-After`."""
    found = re.fullmatch(r"([^\W\d_]+)[-_ .]?(?:after|post)", outcome, re.I)
    return (
        found[1].lower() if found and len(levels) == 2 and evident_event(levels) == event else None
    )


@dataclass(frozen=True)
class Wording:
    fit: Fit
    focus: int = 0
    """Which of three or more classes is spoken of."""

    @cached_property
    def noun(self) -> str | None:
        outcome = self.fit.outcome
        return (
            None
            if self.fit.roles.phrase
            else outcome_noun(outcome.name, self._event, outcome.levels)
        )

    @property
    def _event(self) -> str | None:
        return (
            self.fit.classes[self.focus]
            if self.fit.classes
            else (self.fit.outcome.levels[1:] or (None,))[0]
        )

    def phrase(self, before: float = np.nan) -> str:
        """What patients with the event do. `before` is as the method of that name gives it."""
        outcome = self.fit.outcome
        if self.noun:
            verbs = {0: "regain", 1: "keep"} if self.good else {0: "develop", 1: "still have"}
            return f"{verbs.get(before, 'have')} {self.noun} after treatment"  # type: ignore[call-overload]
        if self.fit.roles.phrase and not self.fit.classes:
            return self.fit.roles.phrase
        if (
            len(outcome.levels) == 2
            and evident_event(outcome.levels) == self._event
            and "outcome" not in words(outcome.name)
        ):
            return f"have the outcome “{outcome.name}”"
        return f"have {outcome.name} “{self._event}”"

    def before(self, x: Array) -> Array:
        """For each patient: 1 if they have the event before treatment, 0 if not, NaN if unknown."""
        names = [variable.name for variable in self.fit.variables]
        if self.fit.roles.baseline not in names:
            return np.full(x.shape[1], np.nan)
        index = names.index(self.fit.roles.baseline)
        levels = self.fit.variables[index].levels
        yes = evident_event(levels) if len(levels) == 2 else None
        if levels and yes is None:
            return np.full(x.shape[1], np.nan)
        return np.where(np.isnan(x[index]), np.nan, x[index] == (levels.index(yes) if yes else 1))

    @property
    def good(self) -> bool | None:
        return None if self.fit.classes else self.fit.roles.good

    @property
    def causal(self) -> bool:
        return self.fit.roles.design == "randomised"

    @property
    def treatment(self) -> Variable | None:
        index = self.fit.chain.treatment
        return None if index is None else self.fit.variables[index]

    @property
    def this(self) -> str:
        index = self.fit.chain.treatment
        dosed = (
            index is not None
            and not self.fit.variables[index].levels
            and len(self.fit.support.axes[index].values) != 2
        )
        return "this dose" if dosed else "this treatment"

    @cached_property
    def control(self) -> str:
        """What the treatment is compared with, to follow "with"."""
        treatment, value = self.treatment, self.fit.control
        assert treatment is not None and self.fit.chain.treatment is not None
        if treatment.levels:
            level = treatment.levels[int(value)]
            return (
                f"“{level}”"
                if level == evident_control(treatment.levels)
                else f"{treatment.name} “{level}”"
            )
        if value == 0:
            return "no treatment"
        lowest = value == self.fit.support.axes[self.fit.chain.treatment].low
        return (
            f"the lowest dose studied ({amount(treatment, value)})"
            if lowest
            else f"{treatment.name} {amount(treatment, value)}"
        )

    @property
    def unmatched(self) -> str:
        return f"The cohort has no similar patients with {self.control}, so no comparison is given."

    @property
    def scale(self) -> int:
        """From an estimate to what is shown: chances are out of 100."""
        return 100 if self.fit.response.classes and not gives_odds(self.fit) else 1

    @property
    def measure(self) -> str:
        """What a chart's axis shows."""
        if gives_odds(self.fit):
            return "Odds ratio"
        outcome = self.fit.outcome
        if not self.fit.response.classes:
            return f"Expected {outcome.name}" + (f" ({outcome.unit})" if outcome.unit else "")
        return f"Of 100, how many {self.phrase()}"

    @property
    def fitted_measure(self) -> tuple[str, int]:
        """The title and scale of an axis that shows the model's own estimate."""
        if gives_odds(self.fit):
            return "Cases per 100 in this study (not a risk)", 100
        return self.measure, self.scale

    @cached_property
    def decimals(self) -> int:
        """For a score: enough to show about a hundredth of its spread."""
        response = self.fit.response
        return int(
            np.clip(
                2 - np.floor(np.log10(response.width * (4 if response.support == "real" else 1))),
                0,
                12,
            )
        )

    def question(self, variable: Variable) -> str:
        """The label of a variable's control."""
        if variable.name == self.fit.roles.baseline and self.noun:
            return (
                "Is the patient in control now?"
                if self.noun == "control"
                else f"Does the patient have {self.noun} now?"
            )
        return variable.name

    @property
    def caveats(self) -> list[str]:
        """What holds for every patient of the study."""
        fit, treatment, lines = self.fit, self.treatment, []
        if treatment is not None:
            others = ", ".join(
                variable.name for variable in fit.variables if variable is not treatment
            )
            adjusted = (
                f"The comparison is adjusted for {others}."
                if others
                else "The comparison is not adjusted for anything."
            )
            unrecorded = (
                "Treatment was assigned at random."
                if self.causal
                else (
                    "These data are taken as observational, so differences that were not recorded "
                    "may remain."
                )
            )
            lines.append(f"{adjusted} {unrecorded}")
            if fit.harm is None:
                lines.append(
                    "The columns used here do not record side effects. "
                    "Ask about them before deciding."
                )
        if gives_odds(fit):
            lines.append(
                "This was a case-control study, so it compares odds and cannot say "
                "how common the outcome is."
            )
        return [
            *lines,
            "What happens to a group of patients does not foretell what will happen to one person.",
        ]
