"""What can be taken away: the report on the left, and the model on the right."""

import streamlit as st

from ..shared.visit import Visit
from . import model, report


def show(visit: Visit) -> None:
    left, right = st.columns(2, gap="large")
    fit = visit.fit
    if analysis := visit.analysis:
        with left:
            fit = report.show(visit).attach(fit, analysis.chosen)
    with right if analysis else left:
        model.show(fit)
