"""What ended follow-up, where a status has only codes or leaves deaths out."""

from collections.abc import Iterator
from typing import Any

from ...cohort import names
from ...cohort.derived import DEATH
from ...cohort.labels import Labels
from ...cohort.name_hints import means_death, means_yes, says_nothing
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from ...cohort.variable import Variable
from ..coded_status import CodedStatus, coded_status
from ..deaths import censored_deaths
from ..roles import Roles

_USUAL_EVENTS = (DEATH, "Relapse")
_OTHER_CAUSE = "Died of another cause"


def meaning_of_the_event(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """A patient can make nothing of "the event (status 1)"."""
    if not (found := coded_status(cohort, roles)) or roles.phrase:
        return
    status, event, censored = found
    if not _is_unexplained(status, event):
        return
    answers = [
        Answer(words, roles={"labels": _labelling(status, {event: words}), "good": False})
        for words in _USUAL_EVENTS
        if words not in status.levels
    ]
    answers.append(Answer("Another event", roles={"phrase": "have had the event"}))
    if len(status.levels) == 2 and censored and not roles.censored:  # It was only taken to be so.
        answers.append(Answer("No event yet", roles={"censored": event, "event": censored[0]}))
    yield _what_it_means("event's meaning", status, event, answers)


def meaning_of_a_rival(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """Once the event has words, each code that competes with it in turn."""
    if not (found := coded_status(cohort, roles)):
        return
    status, event, censored = found
    rivals = (level for level in status.levels if level not in (event, *censored))
    rival = next((level for level in rivals if _is_unexplained(status, level)), None)
    if rival is None or (_is_unexplained(status, event) and not roles.phrase):
        return
    meanings = {
        words: {rival: words} for words in _USUAL_EVENTS if words not in status.spoken_levels
    }
    if status.spoken(event) == DEATH:
        causes = {event: "Died of the disease", rival: _OTHER_CAUSE}
        meanings["Death from another cause"] = causes
    meanings["Another event"] = {rival: f"Another event ({rival})"}
    answers = [
        Answer(words, roles={"labels": _labelling(status, meaning)})
        for words, meaning in meanings.items()
    ]
    yield _what_it_means(f"meaning of {rival}", status, rival, answers)


def deaths_in_another_column(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    deaths = censored_deaths(cohort, roles)
    if not (deaths and (found := coded_status(cohort, roles))):
        return
    name = f"{found.variable.name} first"
    recipe = "died first", roles.outcome, *found.censored, deaths.column
    is_evident = len(deaths.patients) == 1
    answers = [
        Answer(
            "Yes, they died first" if is_evident else f"Yes, and {reading[0]} means death",
            {"derive": {name: (*recipe, *reading)}},
            _with_deaths_competing(name, found, roles),
        )
        for reading in deaths.patients
    ]
    count = f"{min(deaths.patients.values()):,}" if is_evident else "some"
    yield Question(
        "deaths",
        deaths.column,
        f"'{deaths.column}' says that {count} patients died without '{roles.outcome}'. "
        "Did death end their follow-up? If so, they must not be counted as still at risk.",
        (*answers, Answer("No, they died later", roles={"died_first": False})),
    )


def _with_deaths_competing(name: str, coded: CodedStatus, roles: Roles) -> dict[str, Any]:
    """The keywords that put this new column in the status's place, with all that was said of it."""
    status, event, (no_event,) = coded
    meanings = {level: words for level in status.levels if (words := status.words_for(level))}
    meanings[no_event] = "None yet"
    if not _is_unexplained(status, event):
        is_only_a_yes = means_yes(event) or says_nothing(event)
        meanings.setdefault(event, status.title if is_only_a_yes else event)
    if any(map(means_death, names.words(meanings.get(event, "")))):
        meanings[DEATH] = _OTHER_CAUSE
    said = {
        "outcome": name,
        "time": roles.time,
        "event": event,
        "censored": no_event,
        "labels": Labels(values=tuple((name, *meaning) for meaning in meanings.items())),
    }
    kept = {key: getattr(roles, key) for key in ("good", "phrase", "time_unit", "horizon")}
    return said | {keyword: value for keyword, value in kept.items() if value is not None}


def _is_unexplained(status: Variable, level: str) -> bool:
    return not status.words_for(level) and says_nothing(status.title) and says_nothing(level)


def _labelling(status: Variable, meanings: dict[str, str]) -> Labels:
    """Words that an earlier answer gave to another code are taken back."""
    outdated = {level: "" for level in status.levels if status.spoken(level) in meanings.values()}
    return Labels(values=tuple((status.name, *pair) for pair in (outdated | meanings).items()))


def _what_it_means(kind: str, status: Variable, level: str, answers: list[Answer]) -> Question:
    text = f"What does {level} mean in '{status.name}'? The file does not say."
    return Question(kind, status.name, text, tuple(answers), has_default=True)
