"""Roles proposed from names and values, for the user to confirm.

The data cannot show what was measured before treatment, and adjusting for anything that was not
erases the benefit. So only age, sex, the treatment, a baseline and the site are proposed.
"""

import re
from collections.abc import Collection

import pandas as pd

from ..cohort.identity import names_a_sex, names_a_site
from ..cohort.labels import Labels
from ..cohort.name_hints import (
    evident_event,
    evident_no_harm,
    evident_treatment,
    names_a_dose,
    names_an_age,
)
from ..cohort.names import label, match_column
from ..cohort.table import Cohort
from ..outcomes.survival.status import Coding
from . import role_names
from .follow_up import candidates, event_dates
from .roles import Roles
from .sites import MOST_SITES

IHH_ROLES = Roles(
    "Control-After",
    ("Age", "Dose"),
    optional=("Glow", "Telekinetic-Ability", "Control-Before"),
    treatment="Dose",
    baseline="Control-Before",
)
_FEWEST_SITES = 5
_NUMBERED_LABEL = re.compile(r"\d+_([^\W\d].*)")


def usable_columns(cohort: Cohort) -> list[str]:
    """Those that a model can read: never an ID, a date or free text."""
    return [
        name
        for name, kind in cohort.kinds.items()
        if kind in ("number", "category") and name != cohort.patient_id
    ]


def measured_columns(cohort: Cohort, but: Collection[object] = ()) -> list[str]:
    """The usable ones that may say something of a patient, and not of the file or its rows."""
    about_rows = (
        role_names.says_bookkeeping,
        role_names.says_total,
        role_names.says_weight,
        role_names.may_name_the_patient,
    )
    return [
        name
        for name in usable_columns(cohort)
        if name not in but
        and not any(says(name) for says in about_rows)
        and not _numbers_the_rows(cohort, name)
    ]


def propose_roles(cohort: Cohort) -> Roles:
    """The outcome is empty text where none is evident."""
    if has_columns(cohort, IHH_ROLES.modelled):
        return IHH_ROLES.resolved(list(cohort.kinds))
    measured = measured_columns(cohort)
    # A statistical file's names are often codes, and its labels say what they mean.
    by_words = {name: name for name in measured} | {cohort.title(name): name for name in measured}
    earlier = [said for said in by_words if not role_names.says_outcome(said)]
    treatment = by_words.get(evident_treatment(earlier) or "")
    arm = by_words.get(evident_treatment(said for said in earlier if not names_a_dose(said)) or "")
    if treatment and arm and _is_given_by_arm(cohort, treatment, arm):
        treatment = arm
    harm = next((name for name in measured if _is_harm(cohort, name)), None)
    ages = [
        said
        for said, name in by_words.items()
        if names_an_age(said) and cohort.kinds[name] == "number" and not role_names.says_later(said)
    ]
    age = by_words.get(min(ages, key=len, default=""))
    sex = next((name for said, name in by_words.items() if names_a_sex(said)), None)
    known = [name for name in (age, sex) if name and has_few_gaps(cohort, name)]
    outcome = _evident_outcome(
        cohort, [n for n in measured if n not in (age, sex, treatment, harm)]
    )
    outcome, time = _with_follow_up(cohort, outcome)
    baseline = evident_baseline(cohort, outcome) if outcome else None
    site = next((name for name in cohort.kinds if _is_site(cohort, name)), None)
    return Roles(
        outcome,
        tuple(dict.fromkeys(filter(None, [*known, baseline, treatment, site]))),
        site=site,
        bounds=evident_bounds(cohort, outcome) if outcome else None,
        categorical=tuple(name for name in measured if name != site and _holds_codes(cohort, name)),
        treatment=treatment,
        baseline=baseline,
        harm=harm,
        time=time,
        patient_id=cohort.patient_id,
        labels=_without_numbering(cohort),
    )


def likely_outcomes(cohort: Cohort, roles: Roles) -> list[str]:
    """The likeliest first: those named like one, then the last columns with a yes and a no."""
    names = [
        name
        for name in reversed(measured_columns(cohort))
        if name not in roles.modelled and _may_be_an_outcome(name)
    ]
    return sorted(
        names,
        key=lambda name: (
            role_names.says_harm(name),
            not role_names.says_outcome(name),
            not role_names.says_status(name),
            len(cohort.levels(name, 2)) != 2,
        ),
    )


def has_columns(cohort: Cohort, names: list[str]) -> bool:
    return all(match_column(name, cohort.kinds) for name in names)


def has_few_gaps(cohort: Cohort, name: str) -> bool:
    """A column that most patients lack is a predictor only on request."""
    return bool(cohort.frame[name].isna().mean() <= 0.5)


def has_an_outcome(cohort: Cohort, besides: list[str], strictly: bool) -> bool:
    """Whether another column is named like one; or, unless `strictly`, could be one at all."""
    others = [name for name in measured_columns(cohort) if name not in besides]
    return any(map(role_names.says_outcome if strictly else _may_be_an_outcome, others))


def event_so_far(cohort: Cohort, roles: Roles) -> str | None:
    """As it was stated, or else as the outcome's values show it."""
    if roles.time:
        return Coding.of(cohort, roles.outcome_request).event
    if roles.event is not None:
        return label(roles.event)
    if roles.out_of:
        return "1"
    levels = cohort.levels(roles.outcome, 2)
    return evident_event(levels) if len(levels) == 2 else None


def evident_baseline(cohort: Cohort, outcome: str) -> str | None:
    names = (name for name in usable_columns(cohort) if role_names.is_baseline_of(name, outcome))
    return next(names, None)


def evident_bounds(cohort: Cohort, outcome: str) -> tuple[float, float] | None:
    """0 to 10 or 100, for a score of many values that reaches that top and goes no further."""
    if cohort.kinds[outcome] != "number" or cohort.levels(outcome, 11):
        return None
    values = pd.Series(cohort.column(outcome).numbers)
    return (0.0, float(values.max())) if values.min() >= 0 and values.max() in (10, 100) else None


def _is_given_by_arm(cohort: Cohort, dose: str, arm: str) -> bool:
    """Whether the dose only follows from the arm. Three or more, one to an arm, make a curve."""
    doses = cohort.frame[dose]
    by_arm = doses.groupby(cohort.frame[arm], observed=True).nunique()
    ranges_over_doses = doses.nunique() == len(by_arm) > 2
    return len(by_arm) > 1 and by_arm.max() <= 1 and not ranges_over_doses


def _evident_outcome(cohort: Cohort, names: list[str]) -> str:
    """The only column named like one, or the only such yes or no; or the only one left."""
    names = [name for name in names if _may_be_an_outcome(name)]
    named = [name for name in names if role_names.says_outcome(name)]
    two_valued = [name for name in named if len(cohort.levels(name, 2)) == 2]
    candidates = two_valued or named or names
    return candidates[0] if len(candidates) == 1 else ""


def _with_follow_up(cohort: Cohort, outcome: str) -> tuple[str, str | None]:
    """A file's only status, and its only time. Any other pairing is asked about."""
    statuses = [
        name
        for name in usable_columns(cohort)
        if role_names.says_status(name) and _may_be_an_outcome(name) and candidates(cohort, name)
    ]
    if len(statuses) != 1:
        is_a_guess = not (role_names.says_outcome(outcome) or role_names.says_status(outcome))
        return "" if is_a_guess and event_dates(cohort) else outcome, None
    first, *others = candidates(cohort, statuses[0])
    if outcome not in (statuses[0], *first.recipe) and role_names.says_outcome(outcome):
        return outcome, None
    is_plain = first.is_named and not first.recipe and cohort.kinds[first.name] == "number"
    return statuses[0], first.name if is_plain and not others else None


def _may_be_an_outcome(name: str) -> bool:
    others = (role_names.says_trait, role_names.says_before, role_names.says_exposure, names_an_age)
    return not any(says(name) for says in others)


def _is_harm(cohort: Cohort, name: str) -> bool:
    if not role_names.says_harm(name) or cohort.doubts([name]):
        return False
    counts = cohort.frame[name].value_counts()
    return bool(evident_no_harm(cohort.levels(name, 5)) and counts.sum() - counts.max() >= 10)


def _is_site(cohort: Cohort, name: str) -> bool:
    """A few sites can as well be an ordinary predictor, and say little of any other."""
    if not names_a_site(name) or name == cohort.patient_id or cohort.kinds[name] == "date":
        return False
    return _FEWEST_SITES <= cohort.frame[name].nunique() <= min(MOST_SITES, len(cohort.frame) / 4)


def _holds_codes(cohort: Cohort, name: str) -> bool:
    is_nominal = role_names.says_nominal(name) and cohort.kinds[name] == "number"
    return is_nominal and len(cohort.levels(name, 100)) > 2


def _numbers_the_rows(cohort: Cohort, name: str) -> bool:
    if cohort.kinds[name] != "number" or len(cohort.frame) < 10:
        return False
    return bool((pd.Series(cohort.column(name).numbers[:200]).diff()[1:] == 1).all())


def _without_numbering(cohort: Cohort) -> Labels:
    """A file that sorts its categories as 0_placebo and 1_drug has their words already."""
    values = []
    for name in usable_columns(cohort):
        levels = cohort.levels(name) if cohort.kinds[name] == "category" else ()
        matches = [_NUMBERED_LABEL.fullmatch(level) for level in levels]
        if all(matches):
            values += [(name, found[0], found[1].replace("_", " ")) for found in matches if found]
    return Labels(values=tuple(values))
