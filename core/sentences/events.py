"""Words for an event: what patients who have it do."""

import re
from functools import cached_property

import numpy as np

from ..cohort.name_hints import evident_event, evident_no_harm, means_yes
from ..cohort.names import words
from ..cohort.variable import Variable
from .voice import Voice


def outcome_noun(outcome: str, event: str | None, levels: tuple[str, ...]) -> str | None:
    """The noun "control" for a yes-or-no column named `Control-After`."""
    found = re.fullmatch(r"([^\W\d_]+)[-_ .]?(?:after|post)", outcome, re.I)
    if found and len(levels) == 2 and evident_event(levels) == event:
        return found[1].lower()
    return None


class EventVoice(Voice):
    """What the voices of chances and of odds share."""

    @cached_property
    def noun(self) -> str | None:
        variable = self.variable
        if self.framing.phrase or variable.label or variable.value_labels or variable.merged:
            return None
        return outcome_noun(self.variable.name, self._label(self.focus), self.variable.levels)

    def phrase(self, before: float = np.nan, index: int | None = None) -> str:
        """What patients of this class do; by default, those of the class in focus."""
        name = self.variable.title
        levels = self.variable.levels
        label = self._label(self.focus if index is None else index)
        if self.noun:
            return f"{self._verb(before)} {self.noun} after treatment"
        if self.framing.phrase and not self.classes:
            return self.framing.phrase
        spoken = self.variable.spoken(label)
        is_a_yes = (
            len(levels) == 2
            and evident_event(levels) == label
            and (means_yes(spoken) or spoken == label)
        )
        if is_a_yes and "outcome" not in words(name):
            return f"have the outcome “{name}”"
        return f"have {name} “{spoken}”"

    def question(self, variable: Variable) -> str | None:
        if variable.name != self.framing.baseline or not self.noun:
            return None
        if self.noun == "control":
            return "Is the patient in control now?"
        return f"Does the patient have {self.noun} now?"

    def harmful_classes(self) -> list[int]:
        harmless = evident_no_harm(self.classes)
        return [index for index, name in enumerate(self.classes) if name != harmless] or [0]

    def _label(self, index: int) -> str:
        return self.classes[index] if self.classes else self.variable.levels[1]

    def _verb(self, before: float) -> str:
        if before == 0:
            return "regain" if self.good else "develop"
        if before == 1:
            return "keep" if self.good else "still have"
        return "have"
