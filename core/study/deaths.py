"""Deaths that a file keeps in a column of their own, beside a status for another event."""

from typing import NamedTuple

import numpy as np

from ..applicability.rare import FEWEST_IN_GROUP, count_patients
from ..cohort.derived import ANY_VALUE, holds
from ..cohort.name_hints import means_death, means_yes
from ..cohort.names import words
from ..cohort.table import Cohort
from .coded_status import coded_status, with_labels
from .roles import Roles

_MOST_STATES = 5
_ABOUT_THE_PATIENT = set(
    "alive all any at cause current date dt event final flag follow followup fu has is last life "
    "of on or os outcome overall patient state status survival up vital".split()
)
"""With any other word, as in `Father died` or `Cardiac death`, it is not every patient's death."""


class Deaths(NamedTuple):
    patients: int
    """Those who died without the event."""
    column: str
    value: str


def censored_deaths(cohort: Cohort, roles: Roles) -> Deaths | None:
    """The model would take these patients to be still at risk, and so overstate the chance."""
    if roles.has_settled("died_first") or not (coded := coded_status(cohort, roles)):
        return None
    status, _, censored = coded
    if len(status.levels) != 2 or len(censored) != 1:
        return None
    cohort = with_labels(cohort, roles)
    if _value_for_death(cohort, status.name) or any(map(means_death, status.levels)):
        return None
    found = []
    for name in cohort.kinds.keys() - roles.columns:
        if value := _value_for_death(cohort, name):
            is_censored = holds(cohort.frame[roles.outcome], censored[0])
            codes = np.where(is_censored & holds(cohort.frame[name], value), 0, -1)
            count = count_patients(codes, cohort.patient_numbers(), 1)[0]
            found.append(Deaths(int(count), name, value))
    return max((deaths for deaths in found if deaths.patients >= FEWEST_IN_GROUP), default=None)


def _value_for_death(cohort: Cohort, name: str) -> str | None:
    """As in a status of Alive and Dead, or a column called Died; or any date of death."""
    title = set(words(cohort.title(name)))
    others = title - _ABOUT_THE_PATIENT
    if not all(map(means_death, others)):
        return None
    if cohort.kinds[name] == "date":
        return ANY_VALUE if others else None
    if cohort.kinds[name] not in ("number", "category"):
        return None
    levels = cohort.levels(name, _MOST_STATES)
    spoken = cohort.variable(name, levels).spoken
    dead = [level for level in levels if means_death(spoken(level))]
    if others and not dead and "alive" not in title:
        are_codes = cohort.kinds[name] == "number" and not set(levels) <= {"0", "1"}
        dead = [] if are_codes else [level for level in levels if level == "1" or means_yes(level)]
    return dead[0] if len(dead) == 1 else None
