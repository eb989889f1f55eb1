"""What the data cannot show, and the Patient page's words and numbers depend on."""

from dataclasses import replace

import streamlit as st

from core.cohort.names import quoted
from core.cohort.roles import Roles
from core.consult.confounding import left_out

from ..shared.study import Study
from ..shared.visit import Visit
from ..shared.widgets import kept, pick, refusals, say, working
from .roles_form import DESIGNS, WANTED


def confounders(here: Visit) -> None:
    fitting = here.study.fitting
    if not fitting or "confounders" in here.answered:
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
    with st.container(border=True):
        say("Two answers about this study let the page word its results exactly.")
        first, second, third = st.columns([3, 2, 1], vertical_alignment="bottom")
        with first:
            chosen = pick(
                "How was treatment assigned?",
                list(DESIGNS),
                None,
                fitting.token,
                format_func=DESIGNS.get,
            )
        with second:
            label = "The event is" if fit.response.classes else "A higher score is"
            good = pick(
                label,
                list(WANTED),
                fit.roles.good,
                fitting.token,
                format_func=WANTED.get,
                disabled=bool(fit.classes),
            )
        confirmed = third.button("Confirm")
    if confirmed:
        _answer(here, "design", replace(fitting.roles, design=chosen, good=good))  # type: ignore[arg-type]


def _answer(here: Visit, question: str, roles: Roles) -> None:
    study, fitting = here.study, here.study.fitting
    assert fitting is not None
    with refusals():
        if roles != fitting.roles:
            with working("Fitting the model") as progress:
                like = study if roles.optional == fitting.roles.optional else None
                here.study = Study.begin(fitting.file, roles, progress, like)
        here.answered.add(question)
        st.rerun()
