"""What is this patient's chance at this dose, and how far can that number be trusted?"""

import streamlit as st

from core.consult.panel import Consultation
from core.reports.handout import handout_for
from core.reports.tables import model_name
from pages.sections import questions
from pages.shared import live_panel, visit
from pages.shared.widgets import bullets, download, say

here = visit.current()
fit = here.study.fit

with st.container():
    questions.confounders(here)
live_panel.show(here)
download(
    "Handout for the patient",
    lambda: handout_for(fit, Consultation.of(fit, here.entered)),
    "handout.html",
    type="primary",
)
questions.design(here)
say(f"Model: {model_name(fit)}. {fit.status}", "note")
bullets(fit.notes, "note")
