"""Deaths that a file keeps in a column of their own, beside a status for another event."""

from typing import NamedTuple

import numpy as np

from ..applicability.rare import FEWEST_IN_GROUP, count_patients
from ..cohort.derived import holds
from ..cohort.table import Cohort
from .coded_status import coded_status, with_labels
from .death_columns import Reading, counts_every_death, readings_of_death
from .roles import Roles


class Deaths(NamedTuple):
    column: str
    patients: dict[Reading, int]
    """Those who died without the event."""


def censored_deaths(cohort: Cohort, roles: Roles) -> Deaths | None:
    """The model would take these patients to be still at risk, and so overstate the chance."""
    if roles.has_settled("died_first") or not (coded := coded_status(cohort, roles)):
        return None
    status, _, censored = coded
    cohort = with_labels(cohort, roles)
    if len(censored) != 1 or counts_every_death(cohort, status.name):
        return None

    def count(name: str, reading: Reading) -> int:
        is_censored = holds(cohort.frame[status.name], *censored)
        codes = np.where(is_censored & holds(cohort.frame[name], *reading), 0, -1)
        return int(count_patients(codes, cohort.patient_numbers(), 1)[0])

    found = [
        Deaths(name, {reading: count(name, reading) for reading in readings})
        for name in cohort.kinds
        if name not in (status.name, roles.time) and (readings := readings_of_death(cohort, name))
    ]
    found = [deaths for deaths in found if min(deaths.patients.values()) >= FEWEST_IN_GROUP]
    return max(found, key=_surest_then_fullest, default=None)


def _surest_then_fullest(deaths: Deaths) -> tuple[int, int]:
    return -len(deaths.patients), min(deaths.patients.values())
