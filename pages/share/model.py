"""The model without its cohort: as a calculator, and as a file for another dashboard."""

import streamlit as st

from core.posterior.fit import Fit
from core.reports.calculator.page import calculator

from ..shared.text import say
from ..shared.widgets import download


def show(fit: Fit) -> None:
    st.header("Calculator")
    fit.check_shareable()
    say(
        "The Patient page as one file, for colleagues who have no dashboard. It opens in any "
        "browser, works offline, and holds no patient's row."
    )
    download("Calculator", lambda: calculator(fit), "calculator.html")
    st.header("Saved model")
    say(
        "A colleague who uploads it gets the Patient page without the cohort. It holds no "
        "patient's row or ID."
    )
    download("Saved model", fit.to_bytes, "model.json")
