"""Setting up a cohort to learn from."""

from dataclasses import replace

import streamlit as st

from core.cohort.question import Question
from core.errors import DataError
from core.evaluation.analysis import Analysis
from core.evaluation.candidates import model_label
from core.exploration.leaks import giveaways
from core.study.carrying import check_adjusts
from core.study.questions import ABOUT_ROWS, open_questions
from core.study.said_back import said_back
from core.study.study import Study

from ..shared import navigation, receipt
from ..shared import questions as asking
from ..shared.drafts import LaterExport
from ..shared.text import say
from ..shared.visit import Draft, ModelInUse, Visit, replace_study
from ..shared.widgets import view, working
from . import actions, column_table, details, later_export


def questions(visit: Visit, draft: Draft) -> None:
    """What is still open, the file said back, and the button that fits the model."""
    cohort = draft.source.cohort
    roles = draft.roles
    about = (draft.source.token, roles)
    actions.take(draft, actions.ask(draft, _open_questions(draft)))
    later_export.carried_over(draft)
    try:
        say(view(("said", *about, draft.knows_design), lambda: _sentence(draft)), "lead")
    except DataError as error:
        say(error.plain, "error")
    if draft.settings:
        say(f"The shape will be the one that was tested: {model_label(draft.settings.model)}.")
    if roles.outcome:
        receipt.warn_of_giveaways(
            view(("giveaways", *about), lambda: giveaways(cohort, roles.outcome, roles.inputs))
        )
    if not roles.predictors and not cohort.origin.header.doubt:
        say("Mark the treatment below, or a column that was known before treatment.", "warning")
    if draft.problem:
        say(draft.problem, "error")
    if actions.confirm_or_cancel("Fit the model", _is_ready(draft), draft):
        _fit(visit, draft)


def columns(visit: Visit, draft: Draft) -> None:
    st.header("Columns")
    column_table.show(draft)
    details.show(draft)
    hint = None if _is_ready(draft) else "Something is still open at the top of this page."
    if st.button("Fit the model", "below", hint, type="primary", disabled=not _is_ready(draft)):
        _fit(visit, draft)
    others = view(("doubts", draft.source.token, draft.roles), lambda: _other_doubts(draft))
    answered = sum(bool(given) for _, given in draft.asked_of_unused.values())
    if others or answered:
        # The count has those that are answered too, since a change of label would close it.
        count = len(others) + answered
        with st.expander(f"Questions about columns that the model does not use ({count})"):
            say("Until one is answered, the Cohort page leaves out the values in doubt.", "note")
            actions.take(draft, asking.ask(draft.asked_of_unused, others, f"others-{draft.token}"))


def _open_questions(draft: Draft) -> list[Question]:
    about = ("questions", draft.source.token, draft.roles)
    asked = view(about, lambda: open_questions(draft.source.cohort, draft.roles))
    return [question for question in asked if question.kind != "design" or not draft.knows_design]


def _is_ready(draft: Draft) -> bool:
    return bool(draft.roles.outcome and draft.roles.predictors and not _open_questions(draft))


def _sentence(draft: Draft) -> str:
    cohort = draft.source.cohort
    rows_are_settled = not open_questions(cohort, draft.roles, ABOUT_ROWS)
    return said_back(cohort, draft.roles, rows_are_settled, draft.knows_design)


def _other_doubts(draft: Draft) -> list[Question]:
    cohort = draft.source.cohort
    of_the_model = {doubt.key for doubt in cohort.doubts(draft.roles.columns)}
    return [doubt for doubt in cohort.doubts(cohort.kinds) if doubt.key not in of_the_model]


def _fit(visit: Visit, draft: Draft) -> None:
    """With the same file, the patient on screen stays, and so may the chosen model."""
    roles = draft.roles.as_shown()
    study = Study(draft.source, roles)
    entered = None
    if visit.analysis and visit.analysis.study.source.content is draft.source.content:
        study = visit.analysis.study.revised(draft.source, roles)
        entered = visit.entered
    carried = draft.carried if isinstance(draft, LaterExport) else None
    if carried:
        study = carried.study.revised(draft.source, roles)
    study = replace(study, settings=draft.settings or study.settings)
    try:
        with working("Fitting the model") as progress:
            # The design has been asked about. Other questions depend on the new roles.
            analysis = Analysis.of(replace(study, answered=frozenset({"design"})))
            if carried:
                check_adjusts(analysis.study, analysis.sample)
            model = ModelInUse(analysis.chosen_fit(progress), analysis)
    except DataError as error:
        draft.refuse(error)
        st.rerun()
    replace_study(model, entered)
    navigation.go("patient")
