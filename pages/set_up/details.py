"""What more can be said of the outcome and the treatment. An outcome names its own keywords."""

from typing import Any

import streamlit as st

from core.cohort.name_hints import evident_control, evident_good
from core.errors import DataError
from core.outcomes import choosing
from core.outcomes.outcome import Outcome
from core.study.proposal import event_so_far
from core.study.roles import DESIGNS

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
    about = ("kind", form.draft.source.token, roles.outcome_request, roles.out_of)
    try:
        kind = view(about, lambda: choosing.kind_of(cohort, roles.outcome_request))
    except DataError:
        kind = None
    if roles.out_of:
        kind = choosing.COUNTED
    elif len(families := choosing.possible_families(cohort, roles.outcome)) > 1:
        _family(form, families, kind)
    if kind is None:
        return
    for keyword in () if roles.out_of else kind.keywords:
        _FIELDS[keyword](form)
    event = event_so_far(cohort, roles) if kind.takes_phrase else None
    if kind.wanted_question:
        good = evident_good(roles.outcome, event) if roles.good is None else roles.good
        choices = {
            said: words
            for said, words in wording_fields.WANTED.items()
            if said is not None or good is None
        }
        form.select(kind.wanted_question, choices, good, lambda said: {"good": said}, about=event)
    if kind.takes_phrase:
        form.text(
            "“12 of 100 patients like this …”",
            roles.phrase,
            "such as: get pancreatitis",
            lambda typed: {"phrase": typed.strip() or None},
        )


def _family(form: Form, families: list[type[Outcome]], kind: type[Outcome] | None) -> None:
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
    if form.draft.knows_design:
        form.select(wording_fields.DESIGN, DESIGNS, roles.design, lambda name: {"design": name})


_FIELDS = {"event": _event, "bounds": _bounds}
