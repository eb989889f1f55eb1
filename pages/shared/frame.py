"""What surrounds every page: which cohort it shows, the upload, and any roles still to settle."""

from collections.abc import Callable

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.sentences.voice import INTENDED_USE

from . import intake, navigation
from .visit import Draft, Visit, current_visit, opening_model, start_over
from .widgets import refusals, say


def show(page: StreamlitPage, set_up: Callable[[Draft], None]) -> None:
    visit = current_visit()
    _heading(page, visit)
    if visit.refusal:
        say(visit.refusal, "error")
        st.button("Dismiss", on_click=setattr, args=(visit, "refusal", ""))
    if visit.draft:
        set_up(visit.draft)
    if not visit.draft or page.url_path == navigation.COHORT:
        with refusals():
            page.run()
    say(INTENDED_USE, "note")


def _heading(page: StreamlitPage, visit: Visit) -> None:
    about, actions, upload = st.columns([5, 2, 3], vertical_alignment="bottom")
    with about:
        st.title(page.title, anchor=False)
        say(_source(visit), "note")
    with actions.container(horizontal=True, horizontal_alignment="right"):
        if visit.holds_data:
            opening = "demonstration" if opening_model().analysis else "opening model"
            if st.button("Forget this data", help=f"And return to the {opening}."):
                start_over()
                st.rerun()
    with upload:
        file = intake.uploader("Upload your patients, or a saved model", "study")
    if file:
        intake.take_study(file)


def _source(visit: Visit) -> str:
    if visit.draft:
        return f"Setting up {visit.draft.source.cohort.name}"
    source = visit.fit.source
    kind = "Cohort" if visit.analysis else "Saved model of"
    patients = "fictional patients" if source.fictional else "patients"
    return f"{kind}: {source.name} · {source.patients:,} {patients} in the model"
