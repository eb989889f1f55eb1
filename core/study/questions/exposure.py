"""Was a count made over unequal times?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...arrays import thinned
from ...cohort.column import are_whole
from ...cohort.name_hints import evident_time_unit, names_a_count
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from ...outcomes.choosing import takes_an_exposure
from .. import role_names
from ..roles import Roles
from .follow_up import unit_question

_MOST_ROWS = 5000
_MOST_BUTTONS = 3


def unequal_exposure(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """Whichever group was watched for longer would seem to have more."""
    name = roles.outcome
    is_otherwise = roles.time or roles.out_of or roles.order or roles.bounds or roles.event
    if not name or roles.has_settled("exposure") or "time" in roles.ruled_out or is_otherwise:
        return
    if cohort.kinds[name] != "number" or cohort.levels(name, 2) or name in roles.categorical:
        return
    if not takes_an_exposure(roles.family):
        return
    if times := possible_exposures(cohort, name)[:_MOST_BUTTONS]:
        answers = [Answer(f"It was counted over {t}", roles={"exposure": t}) for t in times]
        yield Question(
            "exposure",
            times[0],
            f"'{times[0]}' suggests that '{name}' was counted for longer in some patients than in "
            "others. A model of the count alone would then be wrong. Was it?",
            (*answers, Answer("No, that time has no bearing on it", roles={"exposure": False})),
        )


def unit_of_exposure(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    name = roles.exposure
    if not name or cohort.kinds[name] != "number" or roles.time_unit:
        return
    if not evident_time_unit(name, cohort.units.get(name)):
        yield unit_question(cohort, name)


def possible_exposures(cohort: Cohort, outcome: str) -> list[str]:
    """Columns named like a time that either is named like an exposure or rises with the count."""
    rows = thinned(len(cohort.frame), _MOST_ROWS)
    counts = pd.Series(cohort.column(outcome).numbers[rows]).dropna()
    if counts.empty or not (0 <= counts.min() <= counts.median() / 4 and are_whole(counts.values)):
        return []
    is_a_count = names_a_count(outcome) and not role_names.says_status(outcome)
    found = []
    for name, kind in cohort.kinds.items():
        is_named = role_names.says_exposure(name)
        if kind != "number" or name == outcome or not (is_named or role_names.says_time(name)):
            continue
        times = pd.Series(cohort.column(name).numbers[rows])[counts.index]
        if (
            times.nunique() < 2
            or times.min() < 0
            or role_names.numbers_visits(name, times.nunique())
        ):
            continue
        rises = counts.rank().corr(times.rank()) * np.sqrt(len(counts)) > 2.5
        if is_named or rises or (is_a_count and role_names.says_follow_up(name)):
            found.append(name)
    return found
