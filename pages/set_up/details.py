"""What more can be said of the outcome and the treatment. An outcome names its own keywords."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.cohort.name_hints import evident_control, evident_good, evident_time_unit
from core.errors import DataError
from core.outcomes import choosing
from core.outcomes.ordinal import MOST_GRADES, read_order
from core.outcomes.outcome import Outcome
from core.outcomes.survival.status import Coding
from core.study.arranging import arranged
from core.study.proposal import event_so_far
from core.study.roles import DESIGNS, TIME_UNITS
from core.study.said_back import choice_so_far, clock_so_far

from ..shared import wording_fields
from ..shared.visit import Draft
from ..shared.widgets import view
from .fields import Form


def show(draft: Draft) -> None:
    form = Form(draft)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if draft.roles.outcome:
            _outcome(form)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if draft.roles.treatment:
            _treatment(form, draft.roles.treatment)
        else:
            form.tick(
                "Patients were picked by their outcome (a case-control study)",
                draft.roles.design == "case-control",
                lambda ticked: {"design": "case-control" if ticked else "observational"},
            )


def _outcome(form: Form) -> None:
    roles = form.draft.roles
    cohort = form.draft.source.cohort
    choice = view(("kind", form.draft.source.token, roles), lambda: choice_so_far(cohort, roles))
    kind = choice.kind if choice else None
    if roles.out_of:
        kind = choosing.COUNTED
    elif not (roles.time or roles.exposure):
        _family(form, choosing.possible_families(cohort, roles.outcome), kind)
    if kind is None:
        return
    for keyword in () if roles.out_of else kind.keywords:
        _FIELDS[keyword](form)
    event = event_so_far(cohort, roles) if kind.takes_phrase else None
    if kind.wanted_question:
        good = _evident_good(form, kind, event) if roles.good is None else roles.good
        choices = {
            said: words
            for said, words in wording_fields.WANTED.items()
            if said is not None or good is None
        }
        form.select(kind.wanted_question, choices, good, lambda said: {"good": said}, (event, good))
    if kind.takes_phrase:
        form.text(
            "“12 of 100 patients like this …”",
            roles.phrase,
            f"such as: {'have had a relapse' if roles.time else 'get pancreatitis'}",
            lambda typed: {"phrase": typed.strip() or None},
        )


def _evident_good(form: Form, kind: type[Outcome], event: str | None) -> bool | None:
    roles = form.draft.roles
    if kind.takes_phrase:
        return evident_good(roles.outcome, event)
    try:
        return kind.read(
            arranged(form.draft.source.cohort, roles), roles.outcome_request
        ).evident_good
    except DataError:
        return None


def _family(form: Form, families: list[type[Outcome]], kind: type[Outcome] | None) -> None:
    if len(families) < 2:
        return
    roles = form.draft.roles
    named = {family.family: family for family in families}
    choices: dict[str | None, str] = {None: "Whatever suits it"}
    if kind and roles.family is None:
        choices[None] = f"{kind.label}, which suits it"
    choices |= {name: family.label for name, family in named.items()}

    def change(name: str | None) -> dict[str, Any]:
        takes = named[name].keywords if name else ()
        keeps_bounds = name is None or choosing.has_bounds(named[name])
        return {
            "family": name,
            "event": roles.event if "event" in takes else None,
            "bounds": roles.bounds if keeps_bounds else None,
            "order": (),
            "ruled_out": roles.ruled_out - {"order"},
        }

    form.select("The outcome is modelled as", choices, roles.family, change, about=kind)


def _event(form: Form) -> None:
    if event := event_so_far(form.draft.source.cohort, form.draft.roles):
        levels = form.draft.source.cohort.levels(form.draft.roles.outcome)
        form.select(
            "The event, whose chance is wanted",
            dict(zip(levels, levels, strict=True)),
            event,
            lambda level: {"event": level, "good": None, "phrase": None},
        )


def _order(form: Form) -> None:
    """Choosing a label for one place swaps it with the one that was there."""
    cohort, roles = form.draft.source.cohort, form.draft.roles
    if cohort.kinds[roles.outcome] == "number":
        return
    try:
        order = read_order(cohort, roles.outcome_request)
    except DataError:
        order = cohort.levels(roles.outcome, MOST_GRADES)

    def swapped(there: str, chosen: str) -> dict[str, Any]:
        swap = {there: chosen, chosen: there}
        return {"order": tuple(swap.get(grade, grade) for grade in order)}

    choices = dict(zip(order, order, strict=True))
    ends = {0: " (lowest)", len(order) - 1: " (highest)"}
    for place, grade in enumerate(order):
        label = f"Grade {place + 1}{ends.get(place, '')}"
        form.select(label, choices, grade, partial(swapped, grade))


def _status(form: Form) -> None:
    roles = form.draft.roles
    levels, event, censored = Coding.of(form.draft.source.cohort, roles.outcome_request)
    if not (event and censored):
        return

    def with_event(level: str) -> dict[str, Any]:
        others = tuple(other for other in censored if other != level) or (event,)
        return {"event": level, "censored": others, "good": None, "phrase": None}

    choices = dict(zip(levels, levels, strict=True))
    form.select("The event, whose chance is wanted", choices, event, with_event)
    if len(levels) > 2:
        form.several(
            "No event yet (the rest compete)",
            [level for level in levels if level != event],
            censored,
            lambda chosen: {"censored": tuple(chosen), "event": event},
        )


def _time_unit(form: Form) -> None:
    if unit := _unit_so_far(form):
        choices = dict(zip(TIME_UNITS, TIME_UNITS, strict=True))
        form.select("Time is in", choices, unit, lambda to: {"time_unit": to})


def _horizon(form: Form) -> None:
    cohort = form.draft.source.cohort
    unstated = replace(form.draft.roles, horizon=None)
    try:
        clock = view(
            ("clock", form.draft.source.token, unstated), lambda: clock_so_far(cohort, unstated)
        )
    except DataError:
        clock = None
    if unit := _unit_so_far(form):
        form.number(
            f"Horizon for scores and first answers ({unit})",
            form.draft.roles.horizon,
            f"{clock.horizon:g}, as follow-up allows" if clock else "As follow-up allows",
            lambda to: {"horizon": to},
        )


def _unit_so_far(form: Form) -> str | None:
    roles = form.draft.roles
    name = roles.time or roles.exposure or ""
    return roles.time_unit or evident_time_unit(name, form.draft.source.cohort.units.get(name))


def _bounds(form: Form) -> None:
    form.pair(
        ("Lowest possible", "Highest possible"),
        form.draft.roles.bounds,
        lambda both: {"bounds": both},
    )


def _treatment(form: Form, name: str) -> None:
    roles = form.draft.roles
    cohort = form.draft.source.cohort
    if cohort.kinds[name] == "category" or name in roles.categorical:
        arms = cohort.levels(name, 100)
        control = roles.control or evident_control(arms)
        choices = {None: "Choose one"} if control is None else {}
        form.select(
            "Compared with",
            choices | {arm: arm for arm in arms},
            control,
            lambda arm: {"control": arm},
        )
    else:
        dose = None if roles.control is None else float(roles.control)
        form.number(
            "Compared with", dose, "No treatment, or the lowest", lambda to: {"control": to}
        )
    if others := [other for other in roles.inputs if other not in (name, roles.site)]:
        form.several(
            "Expected to change its effect (optional)",
            others,
            roles.modifiers,
            lambda chosen: {"modifiers": tuple(chosen)},
        )
    if roles.after_treatment:
        form.several(
            "Said to have come after it",
            list(roles.after_treatment),
            roles.after_treatment,
            lambda chosen: {"after_treatment": tuple(chosen)},
        )
    if form.draft.knows_design:
        form.select(wording_fields.DESIGN, DESIGNS, roles.design, lambda name: {"design": name})


_FIELDS = {
    "event": _event,
    "bounds": _bounds,
    "order": _order,
    "status": _status,
    "time_unit": _time_unit,
    "horizon": _horizon,
}
