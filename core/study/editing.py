"""Changing a study's roles a column at a time, as set-up does."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..cohort.labels import Labels
from ..cohort.names import find_column
from ..cohort.table import Cohort
from . import role_names
from .proposal import evident_bounds, has_few_gaps, measured_columns
from .roles import Roles, denied

UNUSED = "unused"
ROLE_WORDS = {
    UNUSED: "Not used",
    "outcome": "Outcome",
    "time": "Follow-up time",
    "exposure": "Time that a count covers",
    "treatment": "Treatment",
    "predictor": "Known before treatment",
    "optional": "From before, not always known",
    "baseline": "Outcome before treatment",
    "harm": "Side effect",
    "patient_id": "Patient ID",
    "site": "Site or centre",
    "counts": "Patients in the row",
    "out_of": "Total for the outcome",
    "weights": "Sampling weight",
}
_ONE_COLUMN = (
    "outcome",
    "time",
    "exposure",
    "treatment",
    "baseline",
    "harm",
    "patient_id",
    "site",
    "counts",
    "out_of",
    "weights",
)
_SEVERAL_COLUMNS = (
    "predictors",
    "optional",
    "categorical",
    "id_within",
    "modifiers",
    "after_treatment",
)
_NUMBERS_ONLY = ("time", "exposure", "counts", "out_of", "weights")
_OF_THE_OUTCOME: dict[str, Any] = dict.fromkeys(("event", "good", "bounds", "family", "phrase"))
_OF_THE_OUTCOME["order"] = ()
_OF_THE_TIME = dict.fromkeys(("time", "exposure", "time_unit", "horizon")) | {"censored": ()}
_DENIED_OF_THE_TIME = {"entry", "censored", "died_first"}


def role_of(roles: Roles, name: str) -> str:
    for role in _ONE_COLUMN:
        if getattr(roles, role) == name:
            return role
    if name in roles.predictors:
        return "predictor"
    return "optional" if name in roles.optional else UNUSED


def possible_roles(cohort: Cohort, name: str) -> list[str]:
    kind = cohort.kinds[name]
    if kind == "number":
        return list(ROLE_WORDS)
    if kind == "category":
        return [role for role in ROLE_WORDS if role not in _NUMBERS_ONLY]
    return [UNUSED, "patient_id", "site"] if kind in ("ID", "free text") else [UNUSED]


def with_role(cohort: Cohort, roles: Roles, name: str, role: str) -> Roles:
    """Whichever column had a role that only one can have is no longer used."""
    if role == role_of(roles, name):
        return roles
    was_optional = name in roles.optional
    modifiers = roles.modifiers
    if role in _ONE_COLUMN and getattr(roles, role):
        roles = _without(roles, getattr(roles, role))
    roles = _without(roles, name)
    if role == "optional" or (role == "baseline" and was_optional):
        roles = replace(roles, optional=(*roles.optional, name))
    elif role in ("predictor", "treatment", "baseline", "site"):
        roles = replace(roles, predictors=(*roles.predictors, name))
    changes: dict[str, Any] = {role: name} if role in _ONE_COLUMN else {}
    if name in modifiers and role in ("predictor", "optional", "baseline"):
        changes["modifiers"] = (*roles.modifiers, name) if roles.treatment else ()
    if role == "outcome":
        changes["bounds"] = evident_bounds(cohort, name)
    if role in ("time", "exposure"):
        changes = _OF_THE_OUTCOME | _OF_THE_TIME | changes
        roles = as_categories(roles, name, False)
    if role in ("counts", "out_of"):
        changes |= {"counts": None, "out_of": None, "bounds": None, "family": None, role: name}
        changes |= {"patient_id": None, "id_within": ()}  # An ID then only numbers the rows.
    return replace(roles, **changes, ruled_out=roles.ruled_out - {role})


def with_answer(cohort: Cohort, roles: Roles, answer: Mapping[str, Any]) -> Roles:
    """`answer` has keywords of `core.fit`."""
    for name in answer.get("categorical", ()):
        roles = as_categories(roles, name, True)
    for name in answer.get("predictors", ()):
        roles = with_role(cohort, roles, name, "predictor")
    for keyword, value in answer.items():
        if keyword in denied(answer):
            roles = replace(roles, ruled_out=roles.ruled_out | {keyword})
        elif keyword in _ONE_COLUMN:
            roles = with_role(cohort, roles, value, keyword)
        elif keyword == "labels":
            roles = replace(roles, labels=value.over(roles.labels))
        elif keyword == "censored":
            roles = replace(roles, censored=(value,))
        elif not isinstance(value, list):
            roles = replace(roles, **{keyword: value})
    return roles


def as_categories(roles: Roles, name: str, wanted: bool) -> Roles:
    others = tuple(other for other in roles.categorical if other != name)
    changes: dict[str, Any] = {"categorical": (*others, name) if wanted else others}
    if name == roles.treatment:
        changes["control"] = None
    if name == roles.outcome:
        changes |= _OF_THE_OUTCOME
    return replace(roles, **changes)


def without_outcome(roles: Roles) -> Roles:
    return _without(roles, roles.outcome)


def for_columns_of(cohort: Cohort, roles: Roles) -> Roles:
    """Less any role of a column that the cohort no longer has, or that it can no longer fill."""
    if not set(roles.id_within) <= cohort.kinds.keys():
        roles = replace(roles, id_within=())
    for name in roles.columns:
        if name not in cohort.kinds or role_of(roles, name) not in possible_roles(cohort, name):
            roles = _without(roles, name)
    return replace(
        roles,
        categorical=tuple(name for name in roles.categorical if name in cohort.kinds),
        after_treatment=tuple(name for name in roles.after_treatment if name in cohort.kinds),
    )


def renamed(roles: Roles, names: Mapping[str, str]) -> Roles:
    def now(name: str) -> str:
        return names.get(name, name)

    changes: dict[str, Any] = {role: now(getattr(roles, role)) for role in _ONE_COLUMN}
    changes |= {role: tuple(map(now, getattr(roles, role))) for role in _SEVERAL_COLUMNS}
    labels = Labels(
        tuple((now(name), words) for name, words in roles.labels.columns),
        tuple((now(name), value, words) for name, value, words in roles.labels.values),
    )
    return replace(roles, **changes, labels=labels)


def with_values_forgotten(roles: Roles, name: str) -> Roles:
    """The column keeps its role and its label."""
    values = tuple(said for said in roles.labels.values if said[0] != name)
    roles = replace(as_categories(roles, name, False), labels=replace(roles.labels, values=values))
    if name == roles.outcome:
        return replace(roles, censored=(), ruled_out=roles.ruled_out - {"censored", "order"})
    if name in (roles.time, roles.exposure):
        return replace(roles, time_unit=None, horizon=None)
    return roles


def restated(cohort: Cohort, roles: Roles, stated: Mapping[str, Any]) -> Roles:
    """With these keywords of `core.fit` in place of its own, and less whatever they undo.

    A column that the cohort lacks keeps any role that they leave it.
    """
    known = [*roles.columns, *roles.categorical, *roles.after_treatment]
    columns = list(dict.fromkeys([*cohort.kinds, *filter(None, known)]))
    treatment = roles.treatment
    for role in filter(stated.__contains__, _ONE_COLUMN):
        if stated[role]:
            roles = with_role(cohort, roles, find_column(stated[role], columns), role)
        elif name := getattr(roles, role):
            roles = with_role(cohort, roles, name, "predictor" if name in roles.inputs else UNUSED)
    for keyword, role in (("predictors", "predictor"), ("optional", "optional")):
        if keyword in stated:
            names = [stated[keyword]] if isinstance(stated[keyword], str) else stated[keyword]
            roles = _with_only(cohort, roles, [find_column(name, columns) for name in names], role)
    if roles.treatment != treatment and roles.design == "randomised":
        roles = replace(roles, design="observational")
    labels = Labels.of(stated.get("labels"), columns).over(roles.labels)
    return Roles.from_keywords(roles.keywords | dict(stated) | {"labels": labels}, columns)


def _with_only(cohort: Cohort, roles: Roles, names: list[str], role: str) -> Roles:
    """These columns are the predictors, or the measurements. The treatment and the site stay."""
    for name in roles.predictors if role == "predictor" else roles.optional:
        if name not in (*names, roles.treatment, roles.site):
            roles = _without(roles, name)
    for name in names:
        if role_of(roles, name) in ("predictor", "optional", UNUSED):
            roles = with_role(cohort, roles, name, role)
    return roles


def may_be_from_before(cohort: Cohort, roles: Roles) -> list[str]:
    """The unused columns that one click may mark as known before treatment."""
    return [
        name
        for name in measured_columns(cohort)
        if role_of(roles, name) == UNUSED
        and not role_names.says_later(name)
        and len(cohort.levels(name, 1)) != 1
        and has_few_gaps(cohort, name)
    ]


def last_before_any_later(cohort: Cohort, roles: Roles, names: Collection[str]) -> str | None:
    """The last of these columns before the file goes on to its outcomes."""
    last = None
    for name in cohort.kinds:
        if name in names:
            last = name
        elif last and (name == roles.outcome or role_names.says_later(name)):
            break
    return last


def may_be_codes(cohort: Cohort, name: str) -> bool:
    """Whether a column of numbers could stand for categories."""
    if cohort.kinds[name] != "number":
        return False
    return len(cohort.levels(name, 100 if role_names.says_nominal(name) else 20)) > 2


def _without(roles: Roles, name: str) -> Roles:
    """With the column unused, and all that was said of it in its role forgotten."""
    role = role_of(roles, name)
    changes: dict[str, Any] = {role: None} if role in _ONE_COLUMN else {}
    ruled_out = roles.ruled_out
    if role == "outcome":
        changes = _OF_THE_OUTCOME | _OF_THE_TIME | {"outcome": ""}
        ruled_out -= {"time", "exposure", "order", "out_of", *_DENIED_OF_THE_TIME}
    elif role in ("time", "exposure"):
        changes = _OF_THE_OUTCOME | _OF_THE_TIME
        ruled_out -= _DENIED_OF_THE_TIME
    elif role == "treatment":
        changes |= {"control": None, "modifiers": (), "after_treatment": ()}
    elif role == "patient_id":
        changes["id_within"] = ()
        ruled_out -= {"id_within"}
    listed: dict[str, Any] = {
        field: tuple(other for other in getattr(roles, field) if other != name)
        for field in ("predictors", "optional", "modifiers", "after_treatment")
    }
    return replace(roles, **listed | changes, ruled_out=ruled_out)
