"""What do the study's own columns mean?"""

from collections.abc import Iterator

import pandas as pd

from ...cohort.derived import derive
from ...cohort.name_hints import evident_control, evident_treatment, names_a_dose
from ...cohort.names import label, match_column, quoted
from ...cohort.offers import dates
from ...cohort.question import Answer, Question, is_real
from ...cohort.table import Cohort
from ...outcomes.choosing import coding_question
from .. import role_names
from ..proposal import likely_outcomes
from ..roles import DESIGNS, Roles

_MOST_BUTTONS = 8
_STACKED = ("AVAL", "AVALC", "CHG", "PCHG", "CNSR")


def which_outcome(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if not roles.outcome:
        names = likely_outcomes(cohort, roles)[:_MOST_BUTTONS]
        answers = (Answer(cohort.title(name), roles={"outcome": name}) for name in names)
        text = "Which column is the outcome? Any other can be chosen in the table of columns."
        yield Question("outcome", "", text, tuple(answers))


def doubted_values(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    names = [*roles.modelled, roles.counts, roles.out_of, roles.weights]
    for doubt in cohort.doubts(filter(None, names)):
        if not _role_explains(roles, doubt):
            yield doubt


def _role_explains(roles: Roles, doubt: Question) -> bool:
    is_outcome = doubt.column == roles.outcome
    if doubt.column in roles.categorical:
        return doubt.kind not in ("code", "blank")
    if doubt.column in roles.about_rows.values() or (is_outcome and roles.out_of):
        return doubt.kind in ("code", "zero", "stray", "scale")  # A count may be anything.
    if is_outcome and roles.bounds:
        return doubt.kind in ("zero", "stray")
    return doubt.column == roles.treatment and doubt.kind == "zero"


def coding_of_the_outcome(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if not roles.outcome or roles.out_of or cohort.doubts([roles.outcome]):
        return
    if question := coding_question(cohort, roles.outcome_request):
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


def unequal_follow_up(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """A status means "by the end of this patient's follow-up", and the time means "at least"."""
    if roles.has_settled("time") or roles.out_of or not roles.outcome:
        return
    outcome = roles.outcome
    for other in cohort.kinds:
        if _is_follow_up(cohort, other, status=outcome):
            time = other
        elif role_names.says_status(other) and _is_follow_up(cohort, outcome, status=other):
            time = outcome
        else:
            continue
        yield Question(
            "time",
            time,
            f"'{time}' suggests that some patients were followed for less time than others. A "
            f"model of '{outcome}' would then be wrong, and one for the time to an event is not "
            "offered yet. Was the outcome known after the same time for everyone?",
            (Answer("Yes, that column is not follow-up", roles={"time": False}),),
        )
        return


def _is_follow_up(cohort: Cohort, time: str, status: str) -> bool:
    if cohort.kinds[time] == "date":
        is_named = role_names.says_last_seen(time) and role_names.says_status(status)
    else:
        is_named = cohort.kinds[time] == "number" and role_names.says_follow_up(time, status)
    if not is_named or not 2 <= len(cohort.levels(status, 4)) <= 4:
        return False
    times = _times(cohort, time)
    if times is None:
        return True
    times = times.dropna()
    # Where those with one status were all followed to the end, the others had the event by then.
    is_complete = times >= 0.9 * times.quantile(0.99)
    shares = is_complete.groupby(cohort.frame[status].to_numpy()[times.index]).mean()
    return times.nunique() > 5 and len(shares) > 1 and bool(shares.max() < 0.9)


def _times(cohort: Cohort, name: str) -> pd.Series | None:
    """A column of times; or for dates, the days since the latest earlier ones, if there are any."""
    if cohort.kinds[name] == "number":
        return pd.Series(cohort.column(name).numbers)
    if cohort.doubts([name]):
        return None
    starts = [other for other in dates(cohort) if other != name and not cohort.doubts([other])]
    spans = [
        derive("days between", ("days", start, name), cohort.as_read.columns).values
        for start in starts
    ]
    return min((days for days in spans if days.median() > 0), key=pd.Series.median, default=None)


def arms_and_their_control(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    name = roles.treatment
    if name is None or cohort.doubts([name]):
        return
    arms = cohort.levels(name, _MOST_BUTTONS)
    if cohort.kinds[name] == "category" or name in roles.categorical:
        if roles.control is None and len(arms) > 1 and not evident_control(arms):
            answers = (Answer(arm, roles={"control": arm}) for arm in arms)
            text = f"Which value of '{name}' should the others be compared with?"
            yield Question("control", name, text, tuple(answers), has_default=True)
        return
    if not _may_number_arms(cohort, name, arms):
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
