"""Deaths that a file keeps in a column of their own, beside a status for another event."""

from typing import NamedTuple

from ..applicability.rare import FEWEST_IN_GROUP
from ..cohort.derived import ANY_VALUE, holds
from ..cohort.name_hints import evident_event, means_death
from ..cohort.names import words
from ..cohort.table import Cohort
from ..outcomes.survival.status import Coding
from .roles import Roles


class Deaths(NamedTuple):
    column: str
    value: str
    without_event: int

    def sentence(self, outcome: str) -> str:
        return f"'{self.column}' says {self.without_event:,} patients died without '{outcome}'."


def censored_deaths(cohort: Cohort, roles: Roles) -> Deaths | None:
    """The model would take these patients to be still at risk, and so overstate the chance."""
    if not (roles.time and roles.outcome) or cohort.doubts([roles.outcome]):
        return None
    levels, event, censored = Coding.of(cohort, roles.outcome_request)
    if len(levels) != 2 or event is None or len(censored) != 1:
        return None
    for name in cohort.kinds:
        value = None if name in roles.columns else _value_for_death(cohort, name)
        if value and value not in cohort.as_read.kept.get(name, ()):
            has_died = holds(cohort.frame[name], value)
            count = int((has_died & holds(cohort.frame[roles.outcome], censored[0])).sum())
            if count >= FEWEST_IN_GROUP:
                return Deaths(name, value, count)
    return None


def _value_for_death(cohort: Cohort, name: str) -> str | None:
    """As in a column of Alive and Dead, or one called Died; or any date of death."""
    is_named = any(map(means_death, words(cohort.title(name))))
    if is_named and cohort.kinds[name] == "date":
        return ANY_VALUE
    if cohort.kinds[name] != "category" and not (is_named and cohort.kinds[name] == "number"):
        return None
    levels = cohort.levels(name, 2)
    if len(levels) != 2:
        return None
    spoken = cohort.variable(name, levels).spoken
    dead = [level for level in levels if means_death(spoken(level))]
    return dead[0] if len(dead) == 1 else evident_event(levels) if is_named else None
