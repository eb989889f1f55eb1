"""Which of a status's values is the event, and which mean that none has come yet."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...applicability.rare import OTHER, common_labels
from ...cohort.name_hints import (
    evident_event,
    may_flag_the_censored,
    means_no,
    means_no_event_yet,
    names_an_event,
)
from ...cohort.names import label, quoted
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from ...cohort.variable import Variable
from ...errors import DataError
from ..chance import MOST_CLASSES
from ..outcome import Request


class Coding(NamedTuple):
    """As far as it is stated or evident. Any other value is a competing event."""

    levels: tuple[str, ...]
    event: str | None
    censored: tuple[str, ...]

    @classmethod
    def of(cls, cohort: Cohort, request: Request) -> Coding:
        name = request.column
        levels = cohort.levels(name, MOST_CLASSES)
        event = None if request.event is None else _level(name, levels, request.event)
        censored = _stated_as_censored(cohort, request, levels, event)
        if not (censored or request.none_censored):
            censored = _evidently_censored(name, levels, event)
        others = [level for level in levels if level not in censored]
        if event is None and len(others) == 1:
            event = others[0]
        return cls(levels, event, censored)

    @property
    def competing(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if level not in (self.event, *self.censored))


def status_question(cohort: Cohort, request: Request) -> Question | None:
    name = request.column
    levels, event, censored = Coding.of(cohort, request)
    if len(levels) < 2:
        return None
    if not (censored or request.none_censored):
        answers = [Answer(level, roles={"censored": level}) for level in levels if level != event]
        return Question(
            "censored",
            name,
            f"'{name}' holds {quoted(levels)}. Which means that nothing had happened yet when "
            "the patient was last seen (censored)?",
            (*answers, Answer("None: everyone had an event", roles={"censored": False})),
        )
    if event is None:
        events = [level for level in levels if level not in censored]
        return Question(
            "event",
            name,
            f"'{name}' holds the events {quoted(events)}. Whose chance is wanted? The others are "
            "taken to compete with it, by coming first.",
            tuple(Answer(level, roles={"event": level}) for level in events),
        )
    return None


def read_status(cohort: Cohort, request: Request) -> Variable:
    """Its levels are: no event yet, the event, and then any that compete with it."""
    name = request.column
    if not cohort.levels(name, MOST_CLASSES):
        raise DataError(
            f"'{name}' has more than {MOST_CLASSES} values, so it cannot say how follow-up "
            "ended. Make the status the outcome, or leave out the follow-up time."
        )
    if question := status_question(cohort, request):
        raise question.error()
    coding = Coding.of(cohort, request)
    if coding.event is None:
        raise DataError(f"No patient has had an event in '{name}'. Choose another outcome.")
    if coding.event in coding.censored:
        raise DataError(
            f"'{coding.event}' in '{name}' means that no event has come yet, so it cannot be the "
            "event. Choose the value that ends follow-up, such as death."
        )
    return replace(
        cohort.variable(name, coding.levels),
        unit="",
        levels=(" or ".join(coding.censored) or "No event yet", coding.event, *coding.competing),
        pooled=coding.censored if len(coding.censored) > 1 else (),
    )


def _stated_as_censored(
    cohort: Cohort, request: Request, levels: tuple[str, ...], event: str | None
) -> tuple[str, ...]:
    """A saved model has `OTHER` for each rare status. If the file has just as many, it is those."""
    name, stated = request.column, request.censored
    if OTHER in stated and OTHER not in levels:
        common = common_labels(cohort.frame[name], cohort.patient_numbers())
        rare = [level for level in levels if level not in (*common, event)]
        if len(rare) == stated.count(OTHER):
            stated = (*(value for value in stated if value != OTHER), *rare)
    return tuple(_level(name, levels, value) for value in stated)


def _evidently_censored(name: str, levels: tuple[str, ...], event: str | None) -> tuple[str, ...]:
    if any(map(means_no_event_yet, levels)):
        return tuple(level for level in levels if _says_no_event(level))
    if len(levels) == 2 and event is not None:
        return tuple(level for level in levels if level != event and not names_an_event(level))
    if name.upper() == "CNSR":  # CDISC numbers the reasons for censoring from 1.
        return tuple(level for level in levels if level != "0") if "0" in levels else ()
    if len(levels) == 2 and not may_flag_the_censored(name) and (yes := evident_event(levels)):
        return tuple(level for level in levels if level != yes)
    return levels if levels == ("0",) else ()


def _says_no_event(level: str) -> bool:
    return means_no_event_yet(level) or means_no(level) or level == "0"


def _level(name: str, levels: tuple[str, ...], value: str | float) -> str:
    code = Variable(name, levels=levels).code(value)
    if math.isnan(code):
        raise DataError(f"'{name}' never holds '{label(value)}'. It holds {quoted(levels)}.")
    return levels[int(code)]
