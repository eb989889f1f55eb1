"""Roles proposed from names and values.

The data cannot show what was measured before treatment, and adjusting for anything that was not
erases the benefit. So in an unknown file only age and the treatment are proposed as predictors.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from ..cohort.name_hints import (
    evident_control,
    evident_event,
    evident_id,
    evident_no_harm,
    evident_treatment,
    names_an_age,
)
from ..cohort.names import match_column, words
from ..cohort.table import Cohort
from .roles import Roles

_OUTCOME_WORDS = set(
    "outcome response responder responded success cured recovered improved remission "
    "endpoint event death died dead survived relapse painfree after post result".split()
)
_TRAITS = set("sex gender male female race smoke smoker smoking site centre center clinic".split())
_BEFORE, _AFTER = {"before", "pre", "baseline", "bl"}, {"after", "post", "followup", "final"}
_HARMS = ({"side", "effect"}, {"side", "effects"}, {"adverse"}, {"harm"}, {"toxicity"})
_IHH_MEASUREMENTS = ("Glow", "Telekinetic-Ability", "Control-Before")


@dataclass(frozen=True)
class Proposal:
    roles: Roles
    evident: bool
    """Whether the names leave no doubt, so that the user need not be asked first."""


def usable_columns(cohort: Cohort) -> list[str]:
    """Those that a model can read: never an ID, a date or free text."""
    return [name for name, kind in cohort.kinds.items() if kind in ("number", "category")]


def propose_roles(cohort: Cohort) -> Proposal:
    usable = usable_columns(cohort)
    treatment = evident_treatment(name for name in usable if not _says_outcome(name))
    harm = _harm(cohort, usable)
    age = min((name for name in usable if names_an_age(name)), key=len, default=None)
    predictors = tuple(dict.fromkeys(filter(None, [age, treatment])))
    others = [name for name in usable if name not in (*predictors, harm)]
    candidates = outcome_candidates(cohort, others)
    outcome = (candidates or others or usable or [""])[-1]
    roles = Roles(
        outcome,
        tuple(name for name in predictors if name != outcome),
        treatment=treatment,
        harm=harm,
        patient_id=evident_id(cohort.kinds),
    )
    measurements = tuple(filter(None, (match_column(name, usable) for name in _IHH_MEASUREMENTS)))
    if len(measurements) == len(_IHH_MEASUREMENTS) and words(outcome) == ["control", "after"]:
        roles = replace(
            roles, optional=measurements, baseline=measurements[-1], design="randomised"
        )
    return Proposal(roles, evident=len(candidates) == 1 and bool(roles.predictors))


def outcome_candidates(cohort: Cohort, columns: Collection[str]) -> list[str]:
    """The columns named like an outcome; failing those, the two-valued ones that are not traits."""
    columns = [name for name in columns if not set(words(name)) & (_TRAITS | _BEFORE)]
    two_valued = [name for name in columns if len(cohort.levels(name, 2)) == 2]
    named = [name for name in columns if _says_outcome(name)]
    return [name for name in named if name in two_valued] or named or two_valued


def is_list_to_score(cohort: Cohort, model: Roles) -> bool:
    """Whether a file has a model's predictors, and nothing that could be an outcome."""
    columns = list(cohort.kinds)
    known = [match_column(name, columns) for name in model.inputs]
    others = [name for name in usable_columns(cohort) if name not in known]
    outcome = match_column(model.outcome, others)
    return (
        all(known[: len(model.predictors)])
        and not outcome
        and not outcome_candidates(cohort, others)
    )


def evident_baseline(cohort: Cohort, outcome: str) -> str | None:
    """The column named as the outcome is, but with "before" for "after"."""
    stem = [word for word in words(outcome) if word not in _AFTER]
    for name in usable_columns(cohort):
        parts = words(name)
        if set(parts) & _BEFORE and [word for word in parts if word not in _BEFORE] == stem:
            return name
    return None


def evident_bounds(cohort: Cohort, outcome: str) -> tuple[float, float] | None:
    """0 to 10 or 100, for a score that reaches that top and goes no further."""
    values = pd.to_numeric(cohort.frame[outcome], errors="coerce")
    return (0.0, float(values.max())) if values.min() >= 0 and values.max() in (10, 100) else None


def needs_event(cohort: Cohort, outcome: str) -> bool:
    """Whether the outcome has two values, and nothing says which is the event."""
    levels = cohort.levels(outcome, 2)
    return len(levels) == 2 and evident_event(levels) is None


def is_settled(cohort: Cohort, roles: Roles) -> bool:
    """Whether these roles leave nothing to ask about the file."""
    if set(roles.modelled) & set(cohort.doubts) or needs_event(cohort, roles.outcome):
        return False
    if roles.treatment and cohort.kinds[roles.treatment] == "category":
        arms = cohort.levels(roles.treatment, 100)
        if not evident_control(arms):
            return False
    may_have_bounds = cohort.kinds[roles.outcome] == "number" and not cohort.levels(
        roles.outcome, 2
    )
    return not may_have_bounds


def _says_outcome(name: str) -> bool:
    return bool(set(words(name)) & _OUTCOME_WORDS)


def _harm(cohort: Cohort, usable: list[str]) -> str | None:
    for name in usable:
        if any(phrase <= set(words(name)) for phrase in _HARMS) and name not in cohort.doubts:
            counts = cohort.frame[name].value_counts()
            if evident_no_harm(cohort.levels(name, 5)) and counts.sum() - counts.max() >= 10:
                return name
    return None
