"""Were patients followed for unequal times, and can those be modelled?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...cohort.files.grid import row_list
from ...cohort.name_hints import evident_time_unit
from ...cohort.names import label, quoted
from ...cohort.question import Answer, Question, means_missing
from ...cohort.table import Cohort
from .. import role_names
from ..arranging import identified
from ..follow_up import Candidate, candidates, statuses_of
from ..roles import TIME_UNITS, Roles

_MOST_BUTTONS = 4


def unequal_follow_up(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """A status means "by the end of this patient's follow-up", and the time means "at least"."""
    outcome = roles.outcome
    if roles.has_settled("time") or roles.out_of or not outcome or roles.design == "case-control":
        return
    if roles.exposure or roles.order:
        return
    if found := candidates(cohort, outcome, roles.columns)[:_MOST_BUTTONS]:
        column = found[0].recipe[-1] if found[0].recipe else found[0].name
        answers = [_as_follow_up(one) for one in found if cohort.kinds.get(one.name) != "date"]
        ask = f"Which is the time until '{outcome}' happened, or else until last seen?"
    elif cohort.kinds[outcome] == "number" and (statuses := statuses_of(cohort, outcome)):
        column = outcome
        answers = [
            Answer(f"It is follow-up, ended by {name}", roles={"outcome": name, "time": outcome})
            for name in statuses[:_MOST_BUTTONS]
        ]
        ask = "What is it?"
    else:
        return
    if not answers:
        ask = "To allow for that, the file needs the day on which follow-up began."
    yield Question(
        "time",
        column,
        f"'{column}' suggests that some patients were followed for less time than others. A "
        f"model of '{outcome}' alone would then be wrong. {ask}",
        (*answers, Answer("Everyone was followed equally long", roles={"time": False})),
    )


def _as_follow_up(candidate: Candidate) -> Answer:
    name, recipe, _ = candidate
    if not recipe:
        return Answer(name, roles={"time": name})
    kind, *columns = recipe
    words = " or else ".join(columns)
    if kind == "days":
        words = f"From {columns[0]} to {' or else '.join(columns[1:])}"
    elif kind == "less":
        words = f"From {columns[1]} to {columns[0]}"
    return Answer(words, {"derive": {name: recipe}}, {"time": name})


def unit_of_time(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    name = _time(cohort, roles)
    if name and not (roles.time_unit or evident_time_unit(name, cohort.units.get(name))):
        yield unit_question(cohort, name)


def unit_question(cohort: Cohort, name: str) -> Question:
    longest = pd.Series(cohort.column(name).numbers).max()
    return Question(
        "time_unit",
        name,
        f"'{name}' goes up to {longest:,.6g}. What is its unit?",
        tuple(Answer(unit.capitalize(), roles={"time_unit": unit}) for unit in TIME_UNITS[:5]),
        has_default=True,
    )


def negative_times(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    name = _time(cohort, roles)
    if not name or any(doubt.kind in ("code", "order") for doubt in cohort.doubts([name])):
        return
    times = cohort.column(name).numbers
    if (is_negative := times < 0).any():
        cells = [label(time) for time in np.unique(times[is_negative]).tolist()]
        yield Question(
            "negative time",
            name,
            f"'{name}' holds {quoted(cells)} ({row_list(cohort.row_numbers[is_negative])}), so "
            "follow-up ended before it began. Correct the file, or leave those patients out.",
            (means_missing(name, cells, "Leave them out"),),
        )


def times_missing_with_one_status(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """Leaving those rows out would leave only patients with the event, or only those without."""
    name = _time(cohort, roles)
    if not (name and roles.outcome and cohort.levels(roles.outcome)):
        return
    is_blank = cohort.frame[name].isna()
    if not is_blank.any():
        return
    blanks = is_blank.groupby(cohort.frame[roles.outcome], observed=True).agg(["sum", "mean"])
    lacking = blanks[(blanks["mean"] > blanks["mean"].min() + 0.5) & (blanks["sum"] >= 5)]
    if len(lacking):
        text = (
            f"'{name}' is blank for most patients whose '{roles.outcome}' is "
            f"{quoted(lacking.index, 'or')}. Every patient needs a time: until the event, or else "
            "until last seen. Fill those in, or choose another column."
        )
        yield Question("missing times", name, text, ())


def start_and_stop(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """The model takes each row to be at risk from time 0 until its one end."""
    name = _time(cohort, roles)
    if not name or roles.has_settled("entry"):
        return
    start = _start_of(cohort, name)
    has_several = _has_several_ends(cohort, roles, name)
    if start and has_several:
        found = f"'{start}' and '{name}' look like start-stop rows, several for a patient"
    elif start:
        found = f"'{start}' suggests delayed entry, or start-stop rows: follow-up begins after 0"
    elif has_several:
        found = (
            f"A patient's rows differ in '{name}' or how it ended, "
            "as start-stop rows and repeated events do"
        )
    else:
        return
    words = f"No, '{name}' counts from 0 in every row"
    yield Question(
        "entry",
        start or name,
        f"{found}. That cannot be modelled. Export one row for each patient, with the time from "
        "the start of treatment to the first event.",
        (Answer(words, roles={"entry": False}),),
    )


def _time(cohort: Cohort, roles: Roles) -> str | None:
    return roles.time if roles.time and cohort.kinds[roles.time] == "number" else None


def _start_of(cohort: Cohort, time: str) -> str | None:
    ends = cohort.column(time).numbers
    for name, kind in cohort.kinds.items():
        if kind == "number" and name != time and role_names.says_start(name, time):
            starts = cohort.column(name).numbers
            if (starts > 0).any() and (starts > ends).mean() < 0.02:
                return name
    return None


def _has_several_ends(cohort: Cohort, roles: Roles, time: str) -> bool:
    if roles.patient_id is None:
        return False
    patients = identified(cohort, roles).patient_numbers()
    ends = cohort.frame[list(filter(None, [time, roles.outcome]))]
    return patients is not None and ends.groupby(patients).nunique().max(axis=None) > 1
