"""Deaths that a file keeps in a column of their own, beside a status for another event."""

from typing import NamedTuple

import numpy as np

from ..applicability.rare import FEWEST_IN_GROUP, count_patients
from ..cohort.derived import ANY_VALUE, holds
from ..cohort.name_hints import evident_event, means_death, means_yes
from ..cohort.names import words
from ..cohort.table import Cohort
from .coded_status import coded_status, with_labels
from .roles import Roles

_MOST_STATES = 5
_ALIVE = {"alive", "living", "survived", "surviving", "survivor"}
_EITHER_WAY = {"vital", "os", "survival"}
_MAY_BE_REVERSED = {"cens", "censor", "censored", "cnsr"}
_ABOUT_THE_PATIENT = set(
    "all any at cause current date dt event final flag follow followup fu has is last life "
    "of on or outcome overall patient state status still up".split()
).union(_ALIVE, _EITHER_WAY, _MAY_BE_REVERSED)
"""With any other word, as in `Father died` or `Cardiac death`, it is not every patient's death."""
_BY_A_TIME = set("within by in d day days m month months y yr yrs year years".split())


class Deaths(NamedTuple):
    column: str
    patients: dict[str, int]
    """Those who died without the event, by the value for death; by each, if it is not evident."""


def censored_deaths(cohort: Cohort, roles: Roles) -> Deaths | None:
    """The model would take these patients to be still at risk, and so overstate the chance."""
    if roles.has_settled("died_first") or not (coded := coded_status(cohort, roles)):
        return None
    status, _, censored = coded
    cohort = with_labels(cohort, roles)
    if len(censored) != 1 or _is_of_death(cohort, status.name):
        return None
    is_censored = holds(cohort.frame[status.name], censored[0])

    def count(name: str, value: str) -> int:
        codes = np.where(is_censored & holds(cohort.frame[name], value), 0, -1)
        return int(count_patients(codes, cohort.patient_numbers(), 1)[0])

    found = [
        Deaths(name, {value: count(name, value) for value in values})
        for name in cohort.kinds
        if name not in (status.name, roles.time) and (values := _values_for_death(cohort, name))
    ]
    found = [deaths for deaths in found if min(deaths.patients.values()) >= FEWEST_IN_GROUP]
    return max(found, key=_surest_then_fullest, default=None)


def _surest_then_fullest(deaths: Deaths) -> tuple[int, int]:
    return -len(deaths.patients), min(deaths.patients.values())


def _is_of_death(cohort: Cohort, status: str) -> bool:
    """Whether the status already counts every death, if only up to a time."""
    title = set(words(cohort.title(status))) - _BY_A_TIME
    is_a_value = any(map(means_death, cohort.levels(status, _MOST_STATES)))
    return is_a_value or means_death(" ".join(title)) or bool(_values_for_death(cohort, status))


def _values_for_death(cohort: Cohort, name: str) -> list[str]:
    """As in a status of Alive and Dead, or a column called Died; or any date or cause of death."""
    title = set(words(cohort.title(name)))
    of_death = title - _ABOUT_THE_PATIENT
    if not all(word == "dod" or means_death(word) for word in of_death):
        return []
    kind = cohort.kinds[name]
    levels = cohort.levels(name, _MOST_STATES)
    spoken = cohort.variable(name, levels).spoken
    if len(dead := [level for level in levels if means_death(spoken(level))]) == 1:
        return dead
    if kind == "date" or (of_death and "cause" in title and "all" not in title):
        is_blank_for_the_living = cohort.frame[name].isna().any()
        return [ANY_VALUE] if of_death and is_blank_for_the_living else []
    if len(levels) == 1 and of_death:
        return [level for level in levels if level == "1" or means_yes(level)]
    if len(levels) != 2 or not (of_death or title & (_ALIVE | _EITHER_WAY)):
        return []
    yes = evident_event(levels)
    if yes is None or title & _MAY_BE_REVERSED or bool(of_death) == bool(title & _ALIVE):
        return list(levels)
    return [level for level in levels if (level == yes) == bool(of_death)]
