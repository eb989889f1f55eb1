"""A chance by a time, as people out of 100."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cohort.name_hints import evident_event, means_death, means_yes, says_nothing
from ..cohort.names import listed, words
from .answers import Answers, ByThen, Said, say, say_plainly
from .chances import ChanceVoice, agreeing, people
from .times import Clock


@dataclass(frozen=True, kw_only=True)
class RiskVoice(ChanceVoice):
    """The variable's levels are: no event yet, the event, and any that compete with it."""

    clock: Clock

    def phrase(self, before: float = np.nan, index: int | None = None) -> str:
        phrase = self.framing.phrase or self._have_had(self.variable.levels[1:2])
        return phrase + self._before_any_outlived

    @property
    def do(self) -> str:
        if self.phrase().startswith("have had "):
            return "have had it"
        return self.phrase() if self.phrase().startswith("have ") else "do"

    @property
    def do_not(self) -> str:
        return "do not" if self.do == "do" else "have not"

    @property
    def measure(self) -> str:
        return f"Of 100, how many {self.phrase()} {self.clock.by(self.clock.horizon)}"

    def measure_by(self, when: str) -> str:
        return f"Of 100, how many {self.phrase()} {when}"

    def of_a_group(self, mean: float) -> str:
        return f"{super().of_a_group(mean)} {self.clock.by(self.clock.horizon)}"

    def target_words(self, target: float, side: str) -> str:
        return f"{super().target_words(target, side)} by then"

    @property
    def design_caveats(self) -> list[str]:
        caveats = [
            "Patients who were followed for less time are taken to have fared like similar "
            "patients who were followed for longer."
        ]
        if self.framing.records_harm:
            caveats.append(
                "Side effects are counted over all of a patient's follow-up, however long it was."
            )
        return caveats

    @property
    def judges_a_change(self) -> bool:
        """A treatment that only prevents relapse leaves more patients to die without one."""
        return super().judges_a_change and not self._before_any_outlived

    def picture_numbers(self, answers: Answers) -> dict[str, Array]:
        """Those with a competing event come out of the rest.

        If too few are left for that, the picture is of this treatment alone.
        """
        icons = super().picture_numbers(answers)
        if (by_then := answers.by_then) is None or by_then.competing is None:
            return icons
        treated = icons["always"] + icons["gained"]
        competing = np.minimum(self.rounded(by_then.competing), 100 - treated)
        lost = np.where(competing > icons["never"], 0, icons["lost"])
        never = 100 - treated - competing - lost
        return icons | {"lost": lost, "competing": competing, "never": never}

    def sentences(self, answers: Answers, before: Array) -> dict[str, Said]:
        said = super().sentences(answers, before)
        by_then = answers.by_then
        assert by_then is not None
        answered = answers.answered
        count = self.rounded(answers.estimate.value[0])
        time = say(self.clock.spoken, by_then.times[:, None], when=answered)
        said["when"] = say("By {},".format, time, when=answered)
        said["figure"] = say(self.figure, count, when=answered)
        said["gained"] = self._time_gained(by_then, time, when=answers.compared(0))
        if by_then.competing is not None:
            icons = self.picture_numbers(answers)
            differ = icons["gained"] != icons["lost"]
            control = np.where(answers.compared(0), by_then.competing_with_control, np.nan)
            competing = icons["competing"]
            said["competing"] = say(self._competing, competing, when=answered)
            said["rival"] = say(self._rival, competing, self.rounded(control), when=answered)
            said["never"] = say(self._neither, icons["never"], differ, when=answered)
        return said

    @cached_property
    def _before_any_outlived(self) -> str:
        """A death is not counted if it follows a competing event that a patient can outlive."""

        def is_death(level: str, *also: str) -> bool:
            parts = words(self.variable.spoken(level))
            return any(means_death(part) or part in also for part in parts)

        event, *competing = self.variable.levels[1:]
        outlived = tuple(level for level in competing if not is_death(level, "other", "causes"))
        if not (outlived and is_death(event)):
            return ""
        return f" before any {self._have_had(outlived).removeprefix('have had ')}"

    def _have_had(self, levels: tuple[str, ...]) -> str:
        variable = self.variable
        spoken = [variable.spoken(level) for level in levels]
        is_a_yes = len(variable.levels) == 2 and (
            means_yes(spoken[0]) or (spoken[0] == evident_event(variable.levels) == "1")
        )
        names = [variable.title] if is_a_yes else spoken
        if all(map(means_death, names)):
            return "have died"
        if all(name.casefold().startswith("died ") for name in names):
            return f"have {listed([f'died {name[5:]}' for name in names], 'or')}"
        if len(variable.levels) == 2 and says_nothing(names[0]):
            if "event" in variable.title.casefold():
                return "have had the event"
            return f"have had the event ({variable.title} {spoken[0]})"
        events = listed([f"“{name}”" for name in names], "or")
        is_a_code = not any(letter.isalpha() for letter in events)
        return f"have had {variable.title} {events}" if is_a_code else f"have had {events}"

    @cached_property
    def _competing_phrase(self) -> str:
        return f"{self._have_had(self.variable.levels[2:])} first"

    def _competing(self, count: float) -> str:
        return f"{people(count)} {agreeing(count, self._competing_phrase)}"

    def _rival(self, count: float, control: float) -> str:
        sentence = f"By then, {self.figure(count)} {agreeing(count, self._competing_phrase)}"
        if not np.isnan(control):
            sentence += f" ({people(control)} with {self.framing.control})"
        if self._before_any_outlived:
            sentence += ". Any death after that is not counted here"
        return f"{sentence}."

    def _neither(self, count: float, groups_differ: bool) -> str:
        return f"{people(count)} {agreeing(count, 'have had neither')}"

    def _time_gained(self, by_then: ByThen, time: Said, when: np.ndarray) -> Said:
        if by_then.gained is None:
            return say_plainly("", when)
        gained = by_then.gained.map(self.clock.duration)
        return say(self._gained, time, *gained, when=when)

    def _gained(self, time: str, gain: float, lower: float, upper: float) -> str:
        unit = self.clock.duration_unit or "units of time"
        if len(self.variable.levels) > 2:
            state = "before either happens"
        else:
            state = "alive" if self.phrase() == "have died" else "before it happens"
        span = f"Up to {time}, the average time {state} is"
        if lower == upper == 0:
            return f"{span} the same."
        ends = " to ".join(
            f"{abs(end):,g} {'longer' if end > 0 else 'shorter'}" if end else "the same"
            for end in (lower, upper)
        )
        if lower > 0 or upper < 0:
            ends = "{:,g} to {:,g}".format(*sorted([abs(lower), abs(upper)]))
        if gain == 0:
            return f"{span} about the same (in {unit}, probably from {ends})."
        size = f"{abs(gain):,g} {unit.removesuffix('s') if abs(gain) == 1 else unit}"
        doubt = "" if lower > 0 or upper < 0 else ", though that could be chance"
        return (
            f"{span} {size} {'longer' if gain > 0 else 'shorter'} {self.framing.cause('those')}"
            f"{doubt} (probably from {ends})."
        )
