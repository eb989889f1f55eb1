"""The saved model."""

import streamlit as st

from core.posterior.fit import Fit

from ..shared.widgets import download, say


def show(fit: Fit) -> None:
    st.header("Saved model")
    say(
        "A colleague who uploads it gets the Patient page without the cohort. It holds no "
        "patient's row or ID."
    )
    download("Saved model", fit.to_bytes, "model.json")
