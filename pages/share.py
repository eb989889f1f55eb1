"""Take it with you: a scored list, the report and the saved model."""

import streamlit as st

from pages.sections import documents, scoring
from pages.shared import visit
from pages.shared.widgets import refusals


def show(here: visit.Visit) -> None:
    with refusals():
        st.header("Score a list of patients")
        scoring.show(here)
    with refusals():
        documents.show(here.study)


show(visit.current())
