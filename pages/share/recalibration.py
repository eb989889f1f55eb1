"""The remedy for a model that is miscalibrated on a list's patients."""

from collections.abc import Hashable

import streamlit as st

from core.charts import validation as charts
from core.evaluation.recalibration import Recalibrated, recalibration
from core.posterior.fit import Fit
from core.reports.before_and_after import HELD_OUT, score_table, verdicts
from core.study.roles import Design

from ..shared import navigation
from ..shared.text import bullets, say
from ..shared.visit import ListToScore, ModelInUse, current_visit, replace_study
from ..shared.widgets import chart, download, kept, table, working

_RANDOMISED = "These patients' treatment was assigned at random"


def show(
    model: ModelInUse, to_score: ListToScore, at: float | None, design: Design, focus: int
) -> None:
    fit = model.fit
    st.header("Correct the model for these patients (recalibration)")
    if fit.roles.design == "case-control":
        design = "case-control"
    elif design == "case-control":
        say("Patients who were picked by their outcome cannot correct a model's chances.")
        return
    say(
        "The model can be adjusted to these patients, keeping what it learned from its own. "
        "Nothing changes until you choose to use the result."
    )
    about = (model.token, to_score.source.token, repr(to_score.about_rows))
    if design != "case-control" and _is_randomised(fit, about):
        design = "randomised"
    asked = f"recalibrate-{hash(about)}"
    if not st.session_state.get(asked):
        st.button(
            "Recalibrate", type="primary", on_click=st.session_state.update, args=[{asked: 1}]
        )
        return

    def work() -> Recalibrated:
        cohort, keywords = to_score.source.cohort, to_score.about_rows
        with working("Trying corrections on held-out patients") as progress:
            found = recalibration(fit, cohort, at, design=design, progress=progress, **keywords)
            verdicts(found)  # So that both are worked out under the spinner.
            return found

    _before_and_after(current_visit().views.get(("recalibrated", *about, at, design), work), focus)


def _is_randomised(fit: Fit, about: Hashable) -> bool:
    return fit.treatment is not None and st.checkbox(_RANDOMISED, **kept("randomised", about))


def _before_and_after(found: Recalibrated, focus: int) -> None:
    done, *notes = found.notes
    say(done, "lead")
    if found.method == "none":
        say("No correction clearly did better on held-out patients. More patients may settle it.")
    bullets(verdicts(found))
    if found.after.is_miscalibrated and found.method != "none":
        say("Some bias is left. A new model of these patients may do better.", "warning")
    left, right = st.columns(2, gap="large")
    with left:
        table(score_table(found, focus), "Scores before and after")
        bullets([*notes, HELD_OUT], "note")
    before, after = found.before.calibrations[focus], found.after.calibrations[focus]
    if not before.is_relative:
        with right:
            figure = charts.before_and_after(before, after, found.fit.outcome.variable)
            chart(figure, "Calibration before and after")
            say("The nearer to the dotted line, the better the predictions come true.", "note")
    if current_visit().analysis:
        say(
            "A recalibrated model comes from two cohorts, so it opens with neither: there is no "
            "Cohort page, report or Save study. Save your study first. Undo brings it back.",
            "warning",
        )
    with st.container(horizontal=True):
        if st.button("Use this model", type="primary"):
            replace_study(ModelInUse(found.fit), current_visit().entered)
            navigation.go("patient")
        download("Recalibrated model", found.fit.to_bytes, "recalibrated-model.json")
