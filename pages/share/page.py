"""Take it with you: a scored list, the report and the saved model."""

import streamlit as st

from pages.share import documents, scoring
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import refusals


def show(visit: Visit) -> None:
    with refusals():
        st.header("Score a list of patients")
        scoring.show(visit)
    with refusals():
        documents.show(visit)


show(current_visit())
