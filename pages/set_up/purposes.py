"""What a file is for; and the set-up of those that are not a cohort."""

import streamlit as st

from core.cohort.names import quoted
from core.posterior.patients import absent_predictors, list_questions

from ..shared import navigation, questions
from ..shared.visit import Draft, ListToScore, SavedModel, Visit, replace_study
from ..shared.widgets import say
from . import actions

_PURPOSES = {"cohort": "A cohort to learn from", "list": "Patients to score"}


def choose(draft: Draft) -> None:
    key = f"purpose-{draft.token}"
    st.radio(
        "This file is",
        list(_PURPOSES),
        list(_PURPOSES).index(draft.purpose),
        _PURPOSES.__getitem__,
        key=key,
        on_change=lambda: setattr(draft, "purpose", st.session_state[key]),
        horizontal=True,
    )


def list_to_score(visit: Visit, draft: Draft) -> None:
    cohort = draft.source.cohort
    fit = visit.fit
    fictional = "fictional " if fit.source.fictional else ""
    say(
        f"{len(cohort.frame):,} rows, to be scored by the {fictional}model of "
        f"{fit.outcome.variable.title} from {fit.source.name}. Your study stays as it is.",
        "lead",
    )
    asked = list_questions(cohort, fit.variables)
    actions.take(draft, questions.ask(asked, draft.token))
    if absent := absent_predictors(cohort, fit.required):
        say(f"The model needs {quoted(absent)}, which this file lacks.", "error")
    if draft.problem:
        say(draft.problem, "error")
    if actions.confirm_or_cancel("Score these patients", not (asked or absent), draft):
        visit.to_score = ListToScore(draft.source)
        visit.draft = None
        navigation.go("share")


def saved_model(visit: Visit, saved: SavedModel) -> None:
    fit = saved.model.fit
    inputs = ", ".join(variable.title for variable in fit.variables)
    say(
        f"This file is a saved model. It predicts {fit.outcome.variable.title} from {inputs}, and "
        f"was fitted to {fit.source.patients:,} patients in {fit.source.name}.",
        "lead",
    )
    say(f"It will take the place of {visit.fit.source.name}. Undo brings that back.")
    if actions.confirm_or_cancel("Open this model", is_ready=True):
        replace_study(saved.model)
        navigation.go("patient")
