"""What surrounds every page: which cohort it shows, the upload, and any roles still to settle."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.consult.wording import INTENDED_USE

from ..sections import set_up
from . import intake, navigation, visit
from .visit import opening_study
from .widgets import refusals, say


def show(page: StreamlitPage) -> None:
    here = visit.current()
    about, actions, upload = st.columns([5, 2, 3], vertical_alignment="bottom")
    with about:
        st.title(page.title, anchor=False)
        say(_source(here), "note")
    with actions.container(horizontal=True, horizontal_alignment="right"):
        if here.holds_data:
            opening = "demonstration" if opening_study().fitting else "opening model"
            hint = f"And return to the {opening}."
            if st.button("Forget this data", help=hint):
                visit.start_over()
                st.rerun()
    with upload:
        file = intake.uploader("Upload your patients, or a saved model", "study")
    if file:
        intake.take_study(file)
    if here.refusal:
        say(here.refusal, "error")
        st.button("Dismiss", on_click=setattr, args=(here, "refusal", ""))
    if here.draft:
        set_up.show(here.draft)
    if not here.draft or page.title == navigation.TITLES["cohort"]:
        with refusals():
            page.run()
    say(INTENDED_USE, "note")


def _source(here: visit.Visit) -> str:
    if here.draft:
        return f"Setting up {here.draft.file.cohort.name}"
    source = here.study.fit.source
    kind = "Cohort" if here.study.fitting else "Saved model of"
    fictional = " fictional" * source.fictional
    return f"{kind}: {source.name} · {source.patients:,}{fictional} patients in the model"
