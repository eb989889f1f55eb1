"""Settling a file before it becomes the study: its roles, and whatever is in doubt."""

import streamlit as st

from core.cohort.proposal import needs_event, propose_roles, used_columns
from core.errors import DataError
from core.exploration.leaks import giveaways
from core.inference.outcome import stray_classes

from ..shared import visit
from ..shared.study import Study
from ..shared.visit import Draft
from ..shared.widgets import say, view, working
from . import reading, receipt, roles_form


def show(draft: Draft) -> None:
    here, cohort = visit.current(), draft.file.cohort
    with st.container(border=True):
        say(f"{cohort.headline} Check what its columns are, and settle any question below.", "lead")
        chosen = roles_form.ask(draft)
        if chosen != draft.roles and draft.asked:
            draft.problem = ""
        draft.roles, draft.asked = chosen, True
        ready = _check(draft)
        if draft.problem:
            say(draft.problem, "error")
        with st.container(horizontal=True):
            go = st.button("Use these roles", type="primary", disabled=not ready)
            st.button(
                "Cancel, and keep the present study", on_click=setattr, args=(here, "draft", None)
            )
        if go:
            _begin(draft)
        receipt.show(cohort)
        if changed := reading.options(draft.file):
            draft.file, draft.problem = changed, ""
            if list(changed.cohort.kinds) != list(cohort.kinds):
                here.draft = Draft(changed, propose_roles(changed.cohort).roles)
            st.rerun()


def _check(draft: Draft) -> bool:
    """Ask what is still open, and say whether a model can be tried."""
    cohort, roles = draft.file.cohort, draft.roles
    if not roles.outcome:
        say("This file has no column of numbers or categories to model.", "error")
        return False
    inputs = (*roles.predictors, *roles.optional)
    key = ("giveaways", draft.file.token, roles.outcome, inputs)
    for name in view(key, lambda: giveaways(cohort, roles.outcome, inputs)):
        say(receipt.giveaway(name), "warning")
    doubts = [
        doubt
        for name in used_columns(roles)
        if (doubt := cohort.doubts.get(name)) and doubt.stands(name in roles.categorical)
    ]
    strays = stray_classes(cohort.levels(roles.outcome))
    if changed := reading.settle(draft.file, doubts) or reading.strays(
        draft.file, roles.outcome, strays
    ):
        draft.file, draft.problem = changed, ""
        st.rerun()
    unasked = roles.event is None and needs_event(cohort, roles.outcome)
    if unasked:
        say(
            f"The file does not say which value of '{roles.outcome}' is the event (success). "
            "Choose it above.",
            "warning",
        )
    if not roles.predictors:
        say("Choose a treatment, or at least one other predictor.", "warning")
    return bool(roles.predictors) and not doubts and not unasked


def _begin(draft: Draft) -> None:
    """With the same file, the patient stays; with the same outcome and measurements, the model."""
    here, roles = visit.current(), draft.roles
    old = here.study.fitting
    same = old is not None and old.file.content is draft.file.content
    try:
        with working("Fitting the model") as progress:
            study = Study.begin(draft.file, roles, progress, here.study if same else None)
    except DataError as error:
        draft.problem = str(error)
    else:
        visit.start_over(study, frozenset({"design"}))
        if same:
            visit.current().entered = here.entered
    st.rerun()
