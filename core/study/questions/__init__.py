"""The one list of what is asked about a study. Each rule sees the cohort and the roles so far."""

from collections.abc import Callable, Iterable, Iterator

from ...cohort.question import Question
from ...cohort.table import Cohort
from ..roles import Roles, denied
from . import columns, events, exposure, follow_up, outcome_values, patients, rows

type Rule = Callable[[Cohort, Roles], Iterator[Question]]

ABOUT_ROWS: list[Rule] = [
    rows.events_out_of_a_total,
    rows.counts_of_patients,
    rows.sampling_weights,
    patients.several_rows_each,
    patients.two_people_with_one_id,
    patients.repeated_rows,
]
ABOUT_TIMES: list[Rule] = [
    follow_up.start_and_stop,
    follow_up.negative_times,
    follow_up.times_missing_with_one_status,
]
RULES: list[Rule] = [
    columns.which_outcome,
    *ABOUT_ROWS,
    columns.doubted_values,
    columns.coding_of_the_outcome,
    outcome_values.odd_highest_value,
    columns.stacked_parameters,
    follow_up.unequal_follow_up,
    *ABOUT_TIMES,
    events.meaning_of_the_event,
    events.meaning_of_a_rival,
    events.deaths_in_another_column,
    follow_up.unit_of_time,
    exposure.unequal_exposure,
    exposure.unit_of_exposure,
    columns.arms_and_their_control,
    columns.design,
]


def open_questions(cohort: Cohort, roles: Roles, rules: list[Rule] = RULES) -> list[Question]:
    """The roles name columns as the cohort does, and may still lack an outcome."""
    if doubt := cohort.origin.header.doubt:
        return [doubt]
    return [question for rule in rules for question in rule(cohort, roles)]


def check_settled(cohort: Cohort, roles: Roles, rules: list[Rule] = RULES) -> None:
    for question in open_questions(cohort, roles, rules):
        if not question.has_default:
            raise question.error()


def may_rule_out(questions: Iterable[Question]) -> frozenset[str]:
    """The keywords that one of their answers denies."""
    answers = (answer for question in questions for answer in question.answers)
    return frozenset(keyword for answer in answers for keyword in denied(answer.roles))
