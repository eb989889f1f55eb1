"""The form for a file's roles."""

from typing import Any

import streamlit as st

from core.cohort.name_hints import evident_control
from core.study.proposal import evident_baseline, usable_columns
from core.study.roles import Roles

from ..shared import wording_fields
from ..shared.visit import Draft
from . import outcome_form
from .fields import Form


def ask(draft: Draft) -> Roles:
    given = draft.roles
    form = Form(draft.source.cohort, given, draft.token)
    usable = usable_columns(form.cohort)
    if not usable:
        return Roles("", ())
    left, middle, right = st.columns(3)
    with left:
        outcome = form.one("Outcome to predict", usable, given.outcome)
        chosen = outcome_form.ask(form, outcome)
    unused = [name for name in usable if name != outcome]
    with middle:
        treatment = form.one("Treatment or dose", unused, given.treatment, "None")
        chosen["treatment"] = treatment
        chosen["control"] = _control(form, treatment)
        chosen["design"] = wording_fields.design(given.design, form.token)
    unused = [name for name in unused if name != treatment]
    with right:
        predictors = form.several(
            "Other predictors, known before treatment",
            unused,
            given.predictors,
            "Anything measured after treatment began would hide its benefit.",
        )
        chosen["optional"] = form.several(
            "Optional measurements, also from before",
            [name for name in unused if name not in predictors],
            given.optional,
            "They sharpen the answer when known, and are averaged over when not.",
        )
    inputs = (*predictors, *chosen["optional"])
    with st.expander("More roles: baseline, side effect, patient ID, categories"):
        chosen |= _more_roles(
            form, outcome, inputs, [name for name in unused if name not in inputs]
        )
    return Roles(outcome, (*predictors, *filter(None, [treatment])), **chosen)


def _control(form: Form, treatment: str | None) -> str | float | None:
    if treatment is None:
        return None
    given = form.given.control if treatment == form.given.treatment else None
    if form.cohort.kinds[treatment] == "category":
        arms = form.cohort.levels(treatment, 100)
        return form.one("Compared with", arms, given or evident_control(arms), about=treatment)
    first = given if isinstance(given, float) else None
    return form.number("Compared with", first, "No treatment, or the lowest dose", treatment)


def _more_roles(
    form: Form, outcome: str, inputs: tuple[str, ...], unused: list[str]
) -> dict[str, Any]:
    given = form.given
    kinds = form.cohort.kinds
    chosen = {}
    left, right = st.columns(2)
    with left:
        baseline = given.baseline or evident_baseline(form.cohort, outcome)
        question = "Which predictor is the outcome before treatment?"
        chosen["baseline"] = form.one(question, inputs, baseline, "None")
        chosen["harm"] = form.one("Side effect", unused, given.harm, "None")
    with right:
        chosen["patient_id"] = form.one(
            "Patient ID", list(kinds), given.patient_id, "None, or an evident ID"
        )
        chosen["categorical"] = form.several(
            "Numbers that are really categories",
            [name for name, kind in kinds.items() if kind == "number" and name != outcome],
            given.categorical,
            "Such as a site coded 1, 2, 3.",
        )
    return chosen
