"""Take it with you: the study, a scored list, the report and the model."""

import streamlit as st

from pages.share import documents, scoring, study
from pages.shared import confounders
from pages.shared.text import say
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import refusals


def show(visit: Visit) -> None:
    study.show(visit)
    if visit.model.unsettled:
        say("A scored list, the report and the model all give the benefit, so they wait.")
        confounders.ask(visit)
        return
    with refusals():
        st.header("Score a list of patients")
        scoring.show(visit)
    with refusals():
        documents.show(visit)


show(current_visit())
