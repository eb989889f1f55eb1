"""What is this patient's chance at this dose, and how far can that number be trusted?"""

import streamlit as st

from core.reports.tables import model_name
from pages.patient import questions
from pages.shared import confounders, live_panel
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import bullets, say


def show(visit: Visit) -> None:
    with st.container():
        if visit.analysis:
            questions.design(visit, visit.analysis)
        confounders.ask(visit)
    live_panel.show(visit)
    say(f"Model: {model_name(visit.fit)}. {visit.fit.status}", "note")
    missing = visit.model.missing_outcomes
    bullets([*visit.fit.notes, *(missing.sentences if missing else ())], "note")


show(current_visit())
