"""What is this patient's chance at this dose, and how far can that number be trusted?"""

import streamlit as st

from core.reports.tables import model_name
from pages.sections import questions
from pages.shared import live_panel, visit
from pages.shared.widgets import bullets, say


def show(here: visit.Visit) -> None:
    fit = here.study.fit

    with st.container():
        questions.design(here)
        questions.confounders(here)
    live_panel.show(here)
    say(f"Model: {model_name(fit)}. {fit.status}", "note")
    bullets(fit.notes, "note")


show(visit.current())
