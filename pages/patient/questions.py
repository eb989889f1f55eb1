"""What the data cannot show, and the Patient page's words and numbers depend on."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.evaluation.analysis import Analysis
from core.study.roles import DESIGNS, Roles

from ..shared import wording_fields as fields
from ..shared.visit import ModelInUse, Visit
from ..shared.widgets import pick, refusals, working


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
        _answer(visit, analysis, replace(analysis.study.roles, **changes))


def _answer(visit: Visit, analysis: Analysis, roles: Roles) -> None:
    study = analysis.study.having_answered("design")
    with refusals():
        if roles == study.roles:
            visit.use(replace(visit.model, analysis=replace(analysis, study=study)))
        else:
            with working("Fitting the model") as progress:
                visit.use(ModelInUse.of(study.revised(study.source, roles), progress))
        st.rerun()
