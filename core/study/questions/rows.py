"""Does a row stand for more than one patient?"""

from collections.abc import Collection, Iterator
from math import prod

import numpy as np

from ...cohort.column import are_whole
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from .. import role_names
from ..roles import Roles

_MOST_TABLE_ROWS = 20_000
_MOST_TABLE_COLUMNS = 12


def events_out_of_a_total(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    outcome = roles.outcome
    if roles.has_settled("out_of") or roles.counts or roles.family or not outcome:
        return
    for name in _free_numbers(cohort, roles):
        is_named = role_names.may_be_total(name) or role_names.says_the_others(name)
        if not (is_named or (name not in roles.inputs and _is_small(cohort))):
            continue
        if not (_holds_counts(cohort, outcome) and _holds_counts(cohort, name)):
            continue
        if not (is_named or _is_cross_table(cohort, without={name, outcome})):
            continue
        answers = []
        events, others = (cohort.column(column).numbers for column in (outcome, name))
        if not (events > others).any() and not role_names.says_the_others(name):
            answers.append(Answer(f"Yes, out of {name}", roles={"out_of": name}))
        if not role_names.may_be_total(name):
            total = f"{outcome} + {name}"
            recipe = {"derive": {total: ("sum", outcome, name)}}
            answers.append(Answer(f"Yes, and {name} counts the rest", recipe, {"out_of": total}))
        if answers:
            yield Question(
                "out_of",
                name,
                f"'{outcome}' and '{name}' look like counts. Is each row a group of patients, "
                f"of whom '{outcome}' says how many had the outcome?",
                (*answers, Answer("No, a row is one patient", roles={"out_of": False})),
            )
            return


def counts_of_patients(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.has_settled("counts") or roles.out_of or roles.patient_id:
        return
    if any(events_out_of_a_total(cohort, roles)):
        return
    for name in _free_numbers(cohort, roles):
        is_named = role_names.says_count(name)
        may_be_counts = is_named or (name not in roles.inputs and _is_small(cohort))
        if not (may_be_counts and _holds_counts(cohort, name)):
            continue
        is_beside_classes = bool(roles.outcome and cohort.levels(roles.outcome))
        if is_named or (is_beside_classes and _is_cross_table(cohort, without={name})):
            yield Question(
                "counts",
                name,
                f"'{name}' adds up to {cohort.frame[name].sum():,.0f} over {len(cohort.frame):,} "
                "rows. Is it the number of patients that each row stands for?",
                (
                    Answer("Yes, it counts patients", roles={"counts": name}),
                    Answer("No, a row is one patient", roles={"counts": False}),
                ),
            )
            return


def sampling_weights(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.has_settled("weights"):
        return
    names = [name for name in _free_numbers(cohort, roles) if role_names.says_weight(name)]
    # A "final weight" that the model uses is in kilograms.
    names = [name for name in names if name not in roles.inputs and name not in cohort.units]
    for name in names:
        weights = cohort.column(name).numbers
        if 0 <= np.fmin.reduce(weights) < np.fmax.reduce(weights):
            yield Question(
                "weights",
                name,
                f"Is '{name}' a sampling weight, so that some rows stand for more people than "
                "others?",
                (
                    Answer("Yes, weight the rows by it", roles={"weights": name}),
                    Answer("No, all rows count alike", roles={"weights": False}),
                ),
            )
            return


def _free_numbers(cohort: Cohort, roles: Roles) -> list[str]:
    """A predictor may be among them, since one click makes every column a predictor."""
    taken = {roles.outcome, roles.treatment, roles.harm, *roles.about_rows.values()}
    return [name for name, kind in cohort.kinds.items() if kind == "number" and name not in taken]


def _holds_counts(cohort: Cohort, name: str) -> bool:
    """Whole numbers that are no flag, no measurement with a unit, and no numbering of the rows."""
    if cohort.kinds[name] != "number" or name in cohort.units:
        return False
    values = cohort.column(name).numbers
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < 0 or values.max() < 2 or not are_whole(values):
        return False
    return len(values) < 3 or not (np.diff(values) == 1).all()


def _is_small(cohort: Cohort) -> bool:
    return len(cohort.frame) <= _MOST_TABLE_ROWS and 2 < len(cohort.kinds) <= _MOST_TABLE_COLUMNS


def _is_cross_table(cohort: Cohort, without: Collection[str]) -> bool:
    """Whether the other columns list nearly every combination of their values, once each."""
    names = [
        name
        for name, kind in cohort.kinds.items()
        if name not in without and kind != "empty" and not role_names.says_bookkeeping(name)
    ]
    rows = len(cohort.frame)
    sizes = []
    for name in names:
        sizes.append(len(cohort.levels(name, 100)))
        if not 0 < prod(sizes) <= rows / 0.7:
            return False
    return sum(size > 1 for size in sizes) > 1 and not cohort.frame.duplicated(names).any()
