"""What a file is for; and the set-up of those that are not a cohort to fit."""

import streamlit as st

from core.cohort.names import counted, quoted
from core.evaluation.own_cohort import own_analysis
from core.evaluation.saved_study import READ_OTHERWISE
from core.posterior.patients import absent_predictors, list_questions
from core.reports.tables import model_name

from ..shared import navigation
from ..shared.drafts import LaterExport, UploadedStudy
from ..shared.text import say
from ..shared.visit import (
    Draft,
    ListToScore,
    ModelInUse,
    SavedModel,
    Visit,
    current_visit,
    replace_study,
)
from ..shared.widgets import view, working
from . import actions, later_export

_PURPOSES = {"cohort": "A cohort to learn from", "list": "Patients to score"}


def choose(draft: Draft) -> None:
    key = f"purpose-{draft.token}"

    def change() -> None:
        draft.purpose = st.session_state[key]
        draft.asked = {}

    st.radio(
        "This file is",
        list(_PURPOSES),
        list(_PURPOSES).index(draft.purpose),
        _PURPOSES.__getitem__,
        key=key,
        on_change=change,
        horizontal=True,
    )


def list_to_score(visit: Visit, draft: Draft) -> None:
    cohort = draft.source.cohort
    fit = visit.fit
    fictional = "fictional " if fit.source.fictional else ""
    say(
        f"{counted(len(cohort.frame), 'row')}, to be scored by the {fictional}model of "
        f"{fit.outcome.variable.title} from {fit.source.name}. Your study stays as it is.",
        "lead",
    )
    asked = list_questions(cohort, fit.variables)
    actions.take(draft, actions.ask(draft, asked))
    later_export.carried_over(draft)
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
        f"was fitted to {fit.source.patients:,} patients in {fit.source.name}. {fit.origin}",
        "lead",
    )
    say(f"It will take the place of {visit.fit.source.name}. Undo brings that back.")
    if actions.confirm_or_cancel("Open this model", is_ready=True):
        replace_study(saved.model)
        navigation.go("patient")


def saved_study(visit: Visit, upload: UploadedStudy) -> None:
    fit = upload.model.fit
    patients = "fictional patients" if fit.source.fictional else "patients"
    say(
        f"This file is a saved study of {fit.outcome.variable.title}, with "
        f"{fit.source.patients:,} {patients} from {upload.saved.cohort.name}. "
        f"Its model: {model_name(fit)}.",
        "lead",
    )
    if upload.model.analysis is None:
        say(READ_OTHERWISE, "warning")
    say(f"It will take the place of {visit.fit.source.name}. Undo brings that back.")
    if actions.confirm_or_cancel("Open this study", is_ready=True):
        replace_study(upload.model)
        if upload.model.analysis is None:
            study = upload.saved.study
            current_visit().draft = LaterExport.of(study, study.source)
        navigation.go("patient")


def own_cohort(visit: Visit, draft: Draft) -> bool:
    """Returns whether the file, as it is read so far, is the one that the open model came from."""
    if visit.analysis or draft.purpose == "list" or isinstance(draft, LaterExport):
        return False
    fit = visit.fit
    if fit.recalibrations:
        say("The open model was recalibrated, so any cohort gets a new model of its own.", "note")
        return False
    about = ("own cohort", visit.model.token, draft.source.token)
    analysis = view(about, lambda: own_analysis(fit, draft.source))
    if analysis is None:
        say(
            "As it is read now, this is not the cohort that the open model was fitted to, so it "
            "gets a model of its own. If it should be, answer any questions as they were answered "
            "then, and add any column that was added then.",
            "note",
        )
        return False
    say(
        f"These are the very {fit.source.patients:,} patients that the open model was fitted to. "
        "The model stays as it is, with its roles and labels, and you also get the Cohort page, "
        "the comparison of models and the report.",
        "lead",
    )
    if actions.confirm_or_cancel("Keep this model", is_ready=True):
        with working("Opening the study"):
            model = ModelInUse(analysis.chosen_fit(), analysis)
        replace_study(model, visit.entered)
        navigation.go("patient")
    return True
