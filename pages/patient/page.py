"""What is this patient's chance at this dose, and how far can that number be trusted?"""

import streamlit as st

from pages.patient import questions
from pages.shared import confounders, live_panel, model_check
from pages.shared.visit import Visit, current_visit


def show(visit: Visit) -> None:
    with st.container():
        if visit.analysis:
            questions.design(visit, visit.analysis)
        confounders.ask(visit)
    live_panel.show(visit)
    model_check.show(visit)


show(current_visit())
