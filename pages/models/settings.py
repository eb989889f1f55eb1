"""How the page's models are fitted."""

import streamlit as st

from core.evaluation.analysis import Analysis
from core.study.settings import MOST_DEGREE, MOST_HIDDEN, Settings

from ..shared.text import say
from ..shared.widgets import kept

_METHODS = {"laplace": "With gentle priors (Laplace)", "mle": "Maximum likelihood"}


def ask(analysis: Analysis) -> Settings:
    """They start as the study has them, which matters for one that was opened again."""
    chosen = analysis.study.settings
    with st.expander("Model settings"):
        first, second, third = st.columns(3)
        degree = first.slider(
            "Degree of the polynomial", 1, MOST_DEGREE, chosen.degree, **kept("degree")
        )
        hidden = second.slider(
            "Units in the network", 1, MOST_HIDDEN, chosen.hidden, **kept("hidden")
        )
        method = third.selectbox(
            "Method",
            _METHODS,
            list(_METHODS).index(chosen.for_refits.method),
            _METHODS.__getitem__,
            **kept("method"),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if clock := analysis.sample.outcome.clock:
            by = clock.by(clock.horizon)
            say(f"Chances and scores here are {by}. Set-up changes that.", "note")
        if method == "mle":
            say("The models on this page are fitted by maximum likelihood.", "note")
            back = {kept("method")["key"]: Settings.method}
            st.button(
                "Go back to the default method", on_click=st.session_state.update, args=[back]
            )
    return Settings("linear", method, degree, hidden, chosen.seed).for_comparison
