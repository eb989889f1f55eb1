"""What do the study's own columns mean?"""

from collections.abc import Iterator
from dataclasses import replace

from ...cohort.name_hints import evident_control, evident_event, evident_treatment, names_a_dose
from ...cohort.names import label, match_column, quoted
from ...cohort.question import Answer, Question, is_real
from ...cohort.table import Cohort
from ...outcomes.choosing import coding_question
from ..follow_up import event_dates
from ..proposal import likely_outcomes
from ..roles import DESIGNS, Roles
from .follow_up import unequal_follow_up
from .outcome_values import is_set_aside

_MOST_BUTTONS = 8
_STACKED = ("AVAL", "AVALC", "CHG", "PCHG", "CNSR")


def which_outcome(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if not roles.outcome:
        names = likely_outcomes(cohort, roles)[:_MOST_BUTTONS]
        answers = [Answer(cohort.title(name), roles={"outcome": name}) for name in names]
        for day, status in event_dates(cohort).items():
            recipe = {"derive": {status: ("recorded", day)}}
            answers.insert(0, Answer(f"Whether {day} is filled in", recipe, {"outcome": status}))
        text = "Which column is the outcome? Any other can be chosen in the table of columns."
        yield Question("outcome", "", text, tuple(answers))


def doubted_values(cohort: Cohort, roles: Roles, strictly: bool = False) -> Iterator[Question]:
    """Unless `strictly`, a program need not settle a stray outcome that will move nothing."""
    names = [*roles.modelled, roles.counts, roles.out_of, roles.weights]
    for doubt in cohort.doubts(filter(None, names)):
        if _role_explains(roles, doubt):
            continue
        is_harmless = not strictly and _is_ignored(cohort, roles, doubt)
        yield replace(doubt, has_default=True) if is_harmless else doubt


def _is_ignored(cohort: Cohort, roles: Roles, doubt: Question) -> bool:
    if (doubt.kind, doubt.column) != ("stray", roles.outcome):
        return False
    rows = cohort.in_doubt(roles.outcome)
    return rows is not None and rows.sum() == 1 and is_set_aside(cohort, roles)


def _role_explains(roles: Roles, doubt: Question) -> bool:
    is_outcome = doubt.column == roles.outcome
    if doubt.column == roles.site:
        return True
    if doubt.column in roles.categorical:
        return doubt.kind not in ("code", "blank")
    if doubt.column in roles.about_rows.values() or (is_outcome and roles.out_of):
        return doubt.kind in ("code", "zero", "stray", "scale")  # A count may be anything.
    if doubt.column in (roles.time, roles.exposure):
        return doubt.kind in ("zero", "stray", "scale")  # Follow-up may be of any length.
    if is_outcome and roles.bounds:
        return doubt.kind in ("zero", "stray")
    return doubt.column == roles.treatment and doubt.kind == "zero"


def coding_of_the_outcome(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if not roles.outcome or roles.out_of or cohort.doubts([roles.outcome]):
        return
    question = coding_question(cohort, roles.outcome_request)
    if question and not any(unequal_follow_up(cohort, roles)):  # A status is read otherwise.
        yield question


def stacked_parameters(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """CDISC puts different measurements in one column, and names each row's in another."""
    name = match_column("PARAMCD", cohort.kinds)
    if (
        name
        and roles.outcome.upper() in _STACKED
        and name not in roles.inputs
        and cohort.frame[name].nunique() > 1
    ):
        text = (
            f"'{name}' says that '{roles.outcome}' holds several different measurements. "
            f"Export the rows of just one, or make '{name}' a predictor."
        )
        yield Question("parameters", name, text, ())


def arms_and_their_control(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    name = roles.treatment
    if name is None or cohort.doubts([name]):
        return
    arms = cohort.levels(name, _MOST_BUTTONS)
    are_labels = cohort.kinds[name] == "category" or name in roles.categorical
    may_be_reversed = _flags_the_controls(name, arms)
    is_unclear = are_labels and len(arms) > 1 and not evident_control(arms)
    if roles.control is None and (is_unclear or may_be_reversed):
        answers = (Answer(arm, roles={"control": arm}) for arm in arms)
        text = f"Which value of '{name}' should the others be compared with?"
        yield Question("control", name, text, tuple(answers), has_default=not may_be_reversed)
    if are_labels or not _may_number_arms(cohort, name, arms):
        return
    as_arms = (
        Answer(f"Arms, and {arm} is the control", roles={"categorical": [name], "control": arm})
        for arm in arms
    )
    yield Question(
        "arms",
        name,
        f"'{name}' holds {quoted(arms)}. Are those a trial's arms, or amounts?",
        (*as_arms, is_real(name, arms, "Amounts")),
        has_default=len(arms) == 2,
    )


def _flags_the_controls(name: str, arms: tuple[str, ...]) -> bool:
    """As `Placebo` does, where a 1 or a yes is not the treatment."""
    return len(arms) == 2 and bool(evident_event(arms) and evident_control([name]))


def _may_number_arms(cohort: Cohort, name: str, arms: tuple[str, ...]) -> bool:
    is_an_amount = names_a_dose(name) or name in cohort.units or cohort.as_read.kept[name]
    if is_an_amount or not evident_treatment([name]) or arms == ("0", "1") or len(arms) < 2:
        return False
    return arms in (tuple(label(first + step) for step in range(len(arms))) for first in (0, 1))


def design(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.treatment is not None:
        answers = (Answer(words, roles={"design": name}) for name, words in DESIGNS.items())
        text = "How was treatment assigned? Only a randomised trial can say “because of”."
        yield Question("design", "", text, tuple(answers), has_default=True)
