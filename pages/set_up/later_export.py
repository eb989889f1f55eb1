"""A file that is set up like the present study: what was carried over, and what no longer fits."""

from dataclasses import replace

import streamlit as st

from core.study.settings import Settings

from ..shared.drafts import LaterExport
from ..shared.text import say
from ..shared.visit import Draft, Visit
from . import actions


def show(visit: Visit, draft: Draft) -> bool:
    """Returns whether a question is open. The rest of set-up then waits, even for a list."""
    if not (isinstance(draft, LaterExport) and draft.carried):
        _offer(visit, draft)
        return False
    if not draft.carried.questions:
        return False
    if answer := actions.ask(draft, draft.carried.questions):
        actions.attempt(draft, lambda: draft.settle(dict(answer.reading)))
    carried_over(draft)
    if draft.problem:
        say(draft.problem, "error")
    actions.confirm_or_cancel("Fit the model", False, draft)
    return True


def carried_over(draft: Draft) -> None:
    """It changes with the answers, and so stands below the questions."""
    if not (isinstance(draft, LaterExport) and draft.carried):
        return
    carried = draft.carried
    say(" ".join(carried.notes))
    is_automatic = carried.study.settings == Settings() and carried.study.uses_measurements
    if (
        draft.purpose == "cohort"
        and not (is_automatic or carried.questions)
        and st.button("Use the automatic model instead")
    ):
        study = replace(carried.study, settings=Settings(), uses_measurements=True)
        draft.carried = replace(carried, study=study)
        draft.problem = ""
        st.rerun()


def _offer(visit: Visit, draft: Draft) -> None:
    """For a file that differs too much to be taken as a later export unasked."""
    study = visit.analysis and visit.analysis.study
    if not study or draft.purpose == "list" or study.source.content is draft.source.content:
        return
    if study.cohort.fictional or draft.source.cohort.fictional:
        return
    if st.button("Set it up like the present study", help="With its roles, labels and model."):
        actions.attempt(draft, lambda: setattr(visit, "draft", LaterExport.of(study, draft.source)))
