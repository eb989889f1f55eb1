"""What has been understood of a file and its roles, in a few sentences."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..applicability.rare import Headcount
from ..cohort.column import MOST_LEVELS
from ..cohort.name_hints import evident_control, evident_time_unit
from ..cohort.names import counted, label, listed
from ..cohort.numbers import bare_title
from ..cohort.table import Cohort
from ..errors import DataError
from ..outcomes.choosing import Choice
from ..outcomes.survival.status import Coding
from ..sentences.times import Clock
from .arranging import arranged
from .family import chosen_family
from .preparing import prepare
from .proposal import event_so_far
from .questions import open_questions
from .roles import Roles

_DESIGN_WORDS = {
    "observational": "Not randomised",
    "randomised": "Randomised",
    "case-control": "A case-control study",
}


def said_back(cohort: Cohort, roles: Roles, rows_are_settled: bool, knows_design: bool) -> str:
    """Rows are not called patients while it is being asked what they are."""
    table = arranged(cohort, roles if roles.outcome else replace(roles, out_of=None))
    sentences = [
        _rows(cohort, table, roles) if rows_are_settled else counted(len(cohort.frame), "row")
    ]
    if roles.outcome:
        sentences.append(f"Outcome: {_bare(table, roles.outcome)}, {_outcome(table, roles)}")
    if roles.outcome and roles.time:
        sentences += _follow_up(cohort, table, roles, roles.time)
    if roles.outcome and (choice := choice_so_far(cohort, roles)) and choice.reason:
        sentences.append(f"It {choice.words}")
    if roles.outcome and roles.exposure:
        span = _values(table, roles.exposure, as_categories=False)
        sentences.append(f"Time that it covers: {_bare(table, roles.exposure)}, {span}")
    if roles.treatment:
        sentences.append(f"Treatment: {_bare(table, roles.treatment)}, {_treatment(table, roles)}")
        if knows_design:
            sentences.append(_DESIGN_WORDS[roles.design])
    else:
        sentences.append("No treatment")
    others = [name for name in roles.inputs if name not in (roles.treatment, roles.site)]
    if others:
        sentences.append(f"Known before treatment: {listed(list(map(table.title, others)))}")
    if roles.modifiers:
        sentences.append(
            f"May change its effect: {listed(list(map(table.title, roles.modifiers)))}"
        )
    if roles.site:
        count = table.frame[roles.site].nunique()
        sentences.append(f"Sites: {count:,}, in {table.title(roles.site)}")
    if roles.harm:
        sentences.append(f"Side effect: {table.title(roles.harm)}")
    sentences += _gaps(table, roles, others)
    sentences += _rare(cohort, table, roles)
    return " ".join(sentence if sentence[-1] in ".?" else f"{sentence}." for sentence in sentences)


def choice_so_far(cohort: Cohort, roles: Roles) -> Choice | None:
    """The family that a fit would have, unless the outcome's values are still in question."""
    try:
        return chosen_family(arranged(cohort, roles), roles)
    except DataError:
        return None


def clock_so_far(cohort: Cohort, roles: Roles) -> Clock | None:
    """With the horizon that a fit would have, once nothing else stands in its way."""
    return prepare(cohort, roles).outcome.clock if _can_be_prepared(cohort, roles) else None


def _can_be_prepared(cohort: Cohort, roles: Roles) -> bool:
    if not (roles.outcome and roles.predictors):
        return False
    return all(asked.has_default for asked in open_questions(cohort, roles))


def _rare(cohort: Cohort, table: Cohort, roles: Roles) -> list[str]:
    """Counting is quick, so the sample is made only where the file has a rare value."""
    patients = table.patient_numbers()

    def has_rare(name: str) -> bool:
        is_category = table.kinds[name] == "category" or name in (roles.outcome, *roles.categorical)
        levels = table.levels(name, MOST_LEVELS if is_category else 2)
        variable = table.variable(name, levels)
        return bool(levels and Headcount.of(variable, table.frame[name], patients).rare)

    names = [name for name in (roles.outcome, *roles.inputs) if name and name != roles.site]
    if not (any(map(has_rare, names)) and _can_be_prepared(cohort, roles)):
        return []
    try:
        return [rare.in_full for rare in prepare(cohort, roles).rare]
    except DataError:
        return []  # The fit will give that refusal.


def _follow_up(cohort: Cohort, table: Cohort, roles: Roles, time: str) -> list[str]:
    coding = Coding.of(table, roles.outcome_request)
    spoken = table.variable(roles.outcome, coding.levels).shown
    sentences = []
    if coding.event and (coding.censored or "censored" in roles.ruled_out):
        censored = listed([f"“{spoken(level)}”" for level in coding.censored], "or")
        sentences.append(f"{censored} means no event yet" if censored else "Everyone had an event")
        if coding.competing:
            competing = listed([f"“{spoken(level)}”" for level in coding.competing])
            sentences[0] += f", and {competing} can come first"
    span = _values(table, time, as_categories=False).removesuffix(table.units.get(time, ""))
    unit = roles.time_unit or evident_time_unit(time, table.units.get(time)) or ""
    until = f"{bare_title(table.title(time), unit)}, {span.strip()} {unit}".strip()
    sentences.append(f"Time until the event or the last contact: {until}")
    if unit and (clock := clock_so_far(cohort, roles)):
        sentences.append(f"Horizon: {clock.spoken(clock.horizon)}")
    return sentences


def _gaps(table: Cohort, roles: Roles, others: list[str]) -> list[str]:
    required = list(filter(None, (roles.outcome, roles.time, roles.exposure, roles.treatment)))
    gaps = table.frame[required].isna()
    is_left_out = gaps.any(axis=1)
    sentences = []
    if is_left_out.any():
        lacked = listed([table.title(name) for name in required if gaps[name].any()], "or")
        sentences.append(f"Rows with no {lacked} will be left out: {is_left_out.sum():,}")
    if kept := (table.frame[others].isna().any(axis=1) & ~is_left_out).sum():
        sentences.append(f"Rows with other gaps will still be used: {kept:,}")
    return sentences


def _rows(cohort: Cohort, table: Cohort, roles: Roles) -> str:
    rows = len(cohort.frame)
    if table.patients == len(table.frame) == rows:
        sentence = f"{counted(rows, 'patient')}, one row each"
    else:
        how = "counted in" if table.patients > rows else "in"
        sentence = f"{counted(table.patients, 'patient')}, {how} {counted(rows, 'row')}"
    if table.id_within:
        sentence += f", told apart by {listed([table.patient_id or '', *table.id_within])}"
    return f"{sentence}, weighted by {table.title(roles.weights)}" if roles.weights else sentence


def _outcome(table: Cohort, roles: Roles) -> str:
    name = roles.outcome
    levels = table.levels(name)
    event = event_so_far(table, roles)
    if roles.order:
        return f"from lowest to highest {', '.join(roles.order)}"
    if event is None:
        return _values(table, name, as_categories=name in roles.categorical)
    counts = table.frame[name].value_counts().rename(label)
    words = table.variable(name).shown(event, levels)
    if words[-1].isdigit() or not words[0].isalpha():  # "2 in 105" would read as a chance.
        words = f"“{words}”"
    count = counts.get(event, 0)
    are_patients = table.patients == len(table.frame)
    return f"{words} in {count:,}" if are_patients else f"{words} in {counted(count, 'row')}"


def _treatment(table: Cohort, roles: Roles) -> str:
    name = roles.treatment or ""
    as_categories = name in roles.categorical or table.kinds[name] == "category"
    values = _values(table, name, as_categories)
    control = roles.control
    if control is None and as_categories:
        control = evident_control(table.levels(name, 100))
    if control is None:
        return values
    return f"{values}, against {table.variable(name).spoken(label(control))}"


def _bare(table: Cohort, name: str) -> str:
    """Its title, to come before `_values`."""
    return table.variable(name).bare_title


def _values(table: Cohort, name: str, as_categories: bool) -> str:
    levels = table.levels(name, 100)
    if as_categories or table.kinds[name] == "category" or len(levels) == 2:
        variable = table.variable(name)
        spoken = listed(variable.shown_levels(levels), "or")
        return spoken if variable.value_labels else f"{spoken} {variable.unit}".strip()
    values = pd.Series(table.column(name).numbers)
    low, high = (
        np.format_float_positional(end, 4, fractional=False, trim="-")
        for end in (values.min(), values.max())
    )
    return f"{low} to {high} {table.units.get(name, '')}".strip()
