"""What the data cannot show, and the Patient page's words and numbers depend on."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.cohort.names import quoted
from core.evaluation.analysis import Analysis
from core.study.imbalance import imbalanced_and_left_out
from core.study.roles import DESIGNS, Roles

from ..shared import wording_fields as fields
from ..shared.visit import ModelInUse, Visit
from ..shared.widgets import kept, pick, refusals, say, working


def confounders(visit: Visit, analysis: Analysis) -> None:
    roles = analysis.study.roles
    if "confounders" in analysis.study.answered or roles.design == "randomised":
        return
    names = analysis.memo.get("left out", lambda: imbalanced_and_left_out(analysis.sample))
    if not names:
        return
    title = analysis.sample.cohort.titles.__getitem__
    say(
        f"The treatment went with {quoted(map(title, names))}, which the model leaves out. What "
        "was measured before treatment should be adjusted for. Anything later would erase the "
        "benefit.",
        "warning",
    )
    choice, button = st.columns([3, 1], vertical_alignment="bottom")
    before = choice.multiselect(
        "Which were measured before treatment?",
        names,
        format_func=title,
        placeholder="None",
        **kept("before", analysis.token),
    )
    if button.button("Adjust for these" if before else "None of them"):
        _answer(visit, analysis, "confounders", replace(roles, optional=(*roles.optional, *before)))


def design(visit: Visit, analysis: Analysis) -> None:
    """Asked once, of a file that was fitted with no set-up."""
    roles = visit.fit.roles
    outcome = visit.fit.outcome
    token = analysis.token
    if "design" in analysis.study.answered or roles.treatment is None:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        chosen = pick(fields.DESIGN, list(DESIGNS), roles.design, token, format_func=DESIGNS.get)
        changes: dict[str, Any] = {"design": chosen}
        if question := outcome.wanted_question:
            changes["good"] = pick(
                question,
                list(fields.WANTED),
                roles.good,
                token,
                format_func=fields.WANTED.get,
                width=220,
            )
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
