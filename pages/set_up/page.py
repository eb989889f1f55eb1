"""Settling a file before it becomes the study: its roles, and whatever is in doubt."""

from dataclasses import replace

import streamlit as st

from core.errors import DataError
from core.exploration.leaks import giveaways
from core.outcomes.choosing import stray_classes
from core.study.proposal import needs_event, propose_roles
from core.study.study import Source, Study

from ..shared import reading, receipt
from ..shared.visit import Draft, ModelInUse, Visit, current_visit, start_over
from ..shared.widgets import say, view, working
from . import roles_form


def show(draft: Draft) -> None:
    visit = current_visit()
    cohort = draft.source.cohort
    with st.container(border=True):
        say(f"{cohort.headline} Check what its columns are, and settle any question below.", "lead")
        roles = roles_form.ask(draft)
        if roles != draft.roles and draft.asked:
            draft.problem = ""
        draft.roles = roles
        draft.asked = True
        is_ready = _ask_what_is_open(draft)
        if draft.problem:
            say(draft.problem, "error")
        with st.container(horizontal=True):
            accepted = st.button("Use these roles", type="primary", disabled=not is_ready)
            st.button(
                "Cancel, and keep the present study", on_click=setattr, args=(visit, "draft", None)
            )
        if accepted:
            _begin(visit, draft)
        receipt.show(cohort)
        if changed := reading.options(draft.source):
            _read_anew(visit, draft, changed)


def _ask_what_is_open(draft: Draft) -> bool:
    """Returns whether a model can be tried."""
    source = draft.source
    cohort = source.cohort
    roles = draft.roles
    if not roles.outcome:
        say("This file has no column of numbers or categories to model.", "error")
        return False
    about = ("giveaways", source.token, roles.outcome, roles.inputs)
    receipt.warn_of_giveaways(view(about, lambda: giveaways(cohort, roles.outcome, roles.inputs)))
    doubts = [cohort.doubts[name] for name in roles.modelled if name in cohort.doubts]
    doubts = [doubt for doubt in doubts if doubt.stands(doubt.column in roles.categorical)]
    strays = stray_classes(cohort.levels(roles.outcome))
    if changed := reading.settle(source, doubts) or reading.strays(source, roles.outcome, strays):
        _read_anew(current_visit(), draft, changed)
    lacks_event = roles.event is None and needs_event(cohort, roles.outcome)
    if lacks_event:
        say(
            f"The file does not say which value of '{roles.outcome}' is the event (success). "
            "Choose it above.",
            "warning",
        )
    if not roles.predictors:
        say("Choose a treatment, or at least one other predictor.", "warning")
    return bool(roles.predictors) and not doubts and not lacks_event


def _read_anew(visit: Visit, draft: Draft, source: Source) -> None:
    """The roles stay, unless the file now has other columns."""
    if list(source.cohort.kinds) == list(draft.source.cohort.kinds):
        draft.source = source
        draft.problem = ""
    else:
        visit.draft = Draft(source, propose_roles(source.cohort).roles)
    st.rerun()


def _begin(visit: Visit, draft: Draft) -> None:
    """With the same file, the patient on screen stays, and so may the chosen model."""
    study = Study(draft.source, draft.roles)
    entered = None
    if visit.analysis and visit.analysis.study.source.content is draft.source.content:
        study = visit.analysis.study.revised(draft.source, draft.roles)
        entered = visit.entered
    try:
        with working("Fitting the model") as progress:
            # The form has asked about the design. Other questions depend on the new roles.
            model = ModelInUse.of(replace(study, answered=frozenset({"design"})), progress)
    except DataError as error:
        draft.problem = str(error)
    else:
        start_over(model, entered)
    st.rerun()
