"""The chance of a grade or a better one, and of every grade, as people out of 100."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..cohort.names import label
from ..cohort.variable import Variable
from .answers import Answers, Said, say
from .chances import ChanceVoice
from .voice import GradeScale


def cut_words(
    variable: Variable, cut: int, downward: bool, good: bool | None, marks: str = "“”"
) -> str:
    """The grades on one side of a cut. `good` is whether a higher grade is wanted."""
    place, other = (cut, cut + 1) if downward else (cut + 1, cut)
    words = dict(variable.value_labels)

    def marked(grade: str) -> str:
        grade = words.get(grade, grade)
        return f"{marks[:1]}{grade}{marks[1:]}" if any(map(str.isalpha, grade)) else grade

    grade, beyond = variable.levels[place], _beyond(downward, good)
    merged = variable.merged_at(grade)
    if merged is None:
        is_last = place in (0, len(variable.levels) - 1)
        return marked(grade) if is_last else f"{marked(grade)} or {beyond}"
    if merged.has_higher if downward else merged.has_lower:
        # The grade at the cut is rare, and so has no words.
        if merged.numbers is None or grade in words:
            return f"{beyond} than {marked(variable.levels[other])}"
        grade = label(merged.numbers[-1 if downward else 0])
    return f"{marked(grade)} or {beyond}"


def _beyond(downward: bool, good: bool | None) -> str:
    if good is None:
        return "lower" if downward else "higher"
    return "worse" if downward == good else "better"


@dataclass(frozen=True, kw_only=True)
class GradeVoice(ChanceVoice):
    """It speaks of one cut. The answers have every cut, unless only that one was asked for."""

    cut: int
    downward: bool
    values: Array | None

    def phrase(self, before: float = np.nan, index: int | None = None) -> str:
        words = self._words(self.cut if index is None else index)
        return f"have {self.variable.title}{' of' if words[0].isdigit() else ''} {words}"

    def measure_by(self, when: str) -> str:
        return f"Of 100, how many have the chosen grade or {self._beyond}"

    @property
    def good(self) -> bool | None:
        return None if self.framing.good is None else self.framing.good != self.downward

    @property
    def grade_scale(self) -> GradeScale:
        direction = 1 if self.downward else -1
        grades = self.variable.spoken_levels[::direction]
        cuts = list(range(len(grades) - 1))[::direction]
        treatment = self.framing.treatment
        own = f"With {treatment.this}" if treatment else "Patients like this"
        words = [self._words(cut) for cut in cuts]
        return GradeScale(grades, cuts, words, (own, f"With {self.framing.control}"))

    def picture_numbers(self, answers: Answers) -> dict[str, Array]:
        """Each bar of the shift plot ends where the headline at that cut would say."""
        control = np.where(answers.compared(self.focus), answers.control, np.nan)
        bars = {"treated": answers.estimate.value, "control": control}
        return super().picture_numbers(answers) | {
            f"{name} {cut}": counts
            for name, chances in bars.items()
            for cut, counts in enumerate(self.rounded(chances))
        }

    def _of_every_class(self, answers: Answers) -> dict[str, Said]:
        if self.values is None:
            return {}
        control = np.where(answers.compared(self.focus), answers.control, np.nan)
        steps = np.diff(self.values)
        decimals = int(np.clip(1 - np.floor(np.log10(steps.min())), 0, 6))
        means = [
            self.values[0] + np.tensordot(steps, 1 - chances if self.downward else chances, axes=1)
            for chances in (answers.estimate.value, control)
        ]

        def sentence(mean: float, control: float) -> str:
            opening = f"Their average {self.variable.title} is {mean:,.{decimals}f}"
            if np.isnan(control):
                return f"{opening}."
            return f"{opening}, against {control:,.{decimals}f} with {self.framing.control}."

        return {"classes": say(sentence, *np.stack(means).round(decimals), when=answers.answered)}

    @property
    def _beyond(self) -> str:
        return _beyond(self.downward, self.framing.good)

    def _words(self, cut: int) -> str:
        return cut_words(self.variable, cut, self.downward, self.framing.good)
