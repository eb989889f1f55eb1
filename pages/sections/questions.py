"""What the data cannot show, and the Patient page's words and numbers depend on."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.cohort.names import quoted
from core.cohort.roles import Roles
from core.consult.confounding import left_out

from ..shared.study import Study
from ..shared.visit import Visit
from ..shared.widgets import kept, refusals, say, working
from . import roles_form


def confounders(here: Visit) -> None:
    fitting = here.study.fitting
    if not fitting or "confounders" in here.answered or fitting.roles.design == "randomised":
        return
    if not (names := fitting.memo.get("left out", lambda: left_out(fitting.sample))):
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
        **kept("before", fitting.token),
    )
    if button.button("Adjust for these" if before else "None of them"):
        _answer(
            here, "confounders", replace(fitting.roles, optional=(*fitting.roles.optional, *before))
        )


def design(here: Visit) -> None:
    """Asked once, of a file that needed no other question."""
    fitting, fit = here.study.fitting, here.study.fit
    if not fitting or "design" in here.answered or fit.roles.design != "observational":
        return
    token, yes_or_no = fitting.token, fit.response.support == "two"
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        changes: dict[str, Any] = {"design": roles_form.design(fit.roles.design, token)}
        if not fit.classes:
            changes["good"] = roles_form.wanted(fit.roles.good, yes_or_no, token)
        if yes_or_no:
            changes["phrase"] = roles_form.phrase(fit.roles.phrase, token)
        confirmed = st.button("Confirm", help="The page's words follow these answers.")
    if confirmed:
        _answer(here, "design", replace(fitting.roles, **changes))


def _answer(here: Visit, question: str, roles: Roles) -> None:
    study, fitting = here.study, here.study.fitting
    assert fitting is not None
    with refusals():
        if roles != fitting.roles:
            with working("Fitting the model") as progress:
                here.study = Study.begin(fitting.file, roles, progress, study)
        here.answered.add(question)
        st.rerun()
