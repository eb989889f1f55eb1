"""Does a row stand for more than one patient?"""

from collections.abc import Collection, Iterator
from math import comb, prod

import numpy as np
import pandas as pd

from ...cohort.column import are_whole
from ...cohort.name_hints import names_an_age
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from .. import role_names
from ..roles import Roles

_MOST_TABLE_ROWS = 20_000
_MOST_TABLE_COLUMNS = 12
_FEW_ROWS = 60
_FEW_COLUMNS = 6
_HIGHEST_STAGE = 4
"""A column N that goes no higher is a tumour's stage."""


def events_out_of_a_total(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    outcome = roles.outcome
    if roles.has_settled("out_of") or roles.counts or roles.family or roles.time or not outcome:
        return
    for name in _free_numbers(cohort, roles):
        if not _may_be_the_total(cohort, roles, name):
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
    if roles.has_settled("counts") or roles.out_of or any(events_out_of_a_total(cohort, roles)):
        return
    for name in _free_numbers(cohort, roles):
        if _may_count_patients(cohort, roles, name):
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
    for name in _free_numbers(cohort, roles):
        if name not in roles.inputs and _may_be_sampling_weights(cohort, name):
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
    taken = {roles.outcome, roles.treatment, roles.harm, roles.time, *roles.about_rows.values()}
    return [name for name, kind in cohort.kinds.items() if kind == "number" and name not in taken]


def _may_be_the_total(cohort: Cohort, roles: Roles, name: str) -> bool:
    outcome = roles.outcome
    is_named = role_names.may_be_total(name) or role_names.says_the_others(name)
    if not (is_named or (name not in roles.inputs and _is_small(cohort))):
        return False
    if not (_holds_counts(cohort, outcome) and _holds_counts(cohort, name)):
        return False
    if _is_cross_table(cohort, counts={name, outcome}, may_be_sparse=is_named):
        return True
    if name in roles.inputs:
        return False
    if not is_named:
        return _is_a_few_groups(cohort, roles, name)
    # A bare "Total" may be a score's, so something more must point to groups.
    if role_names.says_events(outcome):
        return True
    is_likely = role_names.says_count(name) or len(cohort.frame) <= _FEW_ROWS
    return is_likely and roles.patient_id is None


def _is_a_few_groups(cohort: Cohort, roles: Roles, name: str) -> bool:
    """In a small table, a column that varies as groups' sizes do, and never under the outcome."""
    if len(cohort.frame) > _FEW_ROWS or len(cohort.kinds) > _FEW_COLUMNS or roles.patient_id:
        return False
    events, totals = (pd.Series(cohort.column(column).numbers) for column in (roles.outcome, name))
    return not (events > totals).any() and totals.max() >= 4 * totals.min() > 0


def _may_count_patients(cohort: Cohort, roles: Roles, name: str) -> bool:
    is_named = role_names.says_count(name)
    is_beside_classes = bool(roles.outcome and cohort.levels(roles.outcome))
    if not (is_named or (is_beside_classes and name not in roles.inputs and _is_small(cohort))):
        return False
    if not _holds_counts(cohort, name):
        return False
    if _is_cross_table(cohort, counts={name}, may_be_sparse=is_named):
        return True
    may_be_a_stage = name.casefold() == "n" and cohort.frame[name].max() <= _HIGHEST_STAGE
    return is_named and roles.patient_id is None and not may_be_a_stage


def _may_be_sampling_weights(cohort: Cohort, name: str) -> bool:
    """A bare "weight" is a body's, unless it varies as no adults' weights do."""
    is_named = role_names.says_weight(name)
    if name in cohort.units or not (is_named or role_names.may_be_weight(name)):
        return False
    weights = cohort.column(name).numbers
    weights = weights[np.isfinite(weights)]
    if not len(weights) or not 0 <= weights.min() < weights.max():
        return False
    if is_named:
        return True
    low, high = np.quantile(weights, [0.1, 0.9])
    ages = [age for age, kind in cohort.kinds.items() if kind == "number" and names_an_age(age)]
    has_children = any((cohort.column(age).numbers < 15).any() for age in ages)
    return bool(high > 3 * low > 0) and not has_children and not cohort.doubts([name])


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


def _is_cross_table(cohort: Cohort, counts: Collection[str], may_be_sparse: bool) -> bool:
    """Whether the other columns list nearly every combination of their values, once each.

    If it `may_be_sparse`, it is enough that patients drawn at random would often have coincided.
    """
    names = [
        name
        for name, kind in cohort.kinds.items()
        if name not in counts
        and kind not in ("empty", "ID")
        and not (role_names.says_bookkeeping(name) or role_names.says_share(name))
    ]
    rows = len(cohort.frame)
    most_cells = max(rows / 0.7, comb(rows, 2) / 5 if may_be_sparse else 0)
    sizes = []
    for name in names:
        sizes.append(len(cohort.levels(name, 100)))
        if not 0 < prod(sizes) <= most_cells:
            return False
    return sum(size > 1 for size in sizes) > 1 and not cohort.frame.duplicated(names).any()
