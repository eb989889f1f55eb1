"""What the data cannot show, and the Patient page's words and numbers depend on."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.cohort.names import quoted
from core.evaluation.analysis import Analysis
from core.study.imbalance import imbalanced_and_left_out
from core.study.roles import Roles

from ..shared import wording_fields
from ..shared.visit import ModelInUse, Visit
from ..shared.widgets import kept, refusals, say, working


def confounders(visit: Visit, analysis: Analysis) -> None:
    roles = analysis.study.roles
    if "confounders" in analysis.study.answered or roles.design == "randomised":
        return
    names = analysis.memo.get("left out", lambda: imbalanced_and_left_out(analysis.sample))
    if not names:
        return
    say(
        f"The treatment went with {quoted(names)}, which the model leaves out. What was measured "
        "before treatment should be adjusted for. Anything later would erase the benefit.",
        "warning",
    )
    choice, button = st.columns([3, 1], vertical_alignment="bottom")
    before = choice.multiselect(
        "Which were measured before treatment?",
        names,
        placeholder="None",
        **kept("before", analysis.token),
    )
    if button.button("Adjust for these" if before else "None of them"):
        _answer(visit, analysis, "confounders", replace(roles, optional=(*roles.optional, *before)))


def design(visit: Visit, analysis: Analysis) -> None:
    """Asked once, of a file that needed no other question."""
    roles = visit.fit.roles
    outcome = visit.fit.outcome
    if "design" in analysis.study.answered or roles.design != "observational":
        return
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        changes: dict[str, Any] = {"design": wording_fields.design(roles.design, analysis.token)}
        if question := outcome.wanted_question:
            changes["good"] = wording_fields.wanted(question, roles.good, analysis.token)
        if outcome.takes_phrase:
            changes["phrase"] = wording_fields.phrase(roles.phrase, analysis.token)
        confirmed = st.button("Confirm", help="The page's words follow these answers.")
    if confirmed:
        _answer(visit, analysis, "design", replace(analysis.study.roles, **changes))


def _answer(visit: Visit, analysis: Analysis, question: str, roles: Roles) -> None:
    study = analysis.study.having_answered(question)
    with refusals():
        if roles == study.roles:
            visit.model = replace(visit.model, analysis=replace(analysis, study=study))
        else:
            with working("Fitting the model") as progress:
                visit.model = ModelInUse.of(study.revised(study.source, roles), progress)
        st.rerun()
