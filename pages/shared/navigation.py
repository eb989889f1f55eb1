"""The pages, and the style that they share."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

_FOLDER = Path(__file__).parents[1]
COHORT = "cohort"
_TITLES = {
    "patient": "Patient",
    COHORT: "Cohort",
    "models": "Models",
    "bounded": "Bounded outcomes",
    "share": "Score and share",
}


def page(name: str) -> StreamlitPage:
    return st.Page(
        _FOLDER / name / "page.py", title=_TITLES[name], url_path=name, default=name == "patient"
    )


def choose() -> StreamlitPage:
    # An emoji or a Material icon here would be fetched from another host.
    icon = '<svg viewBox="0 0 2 2"><path d="M1 0l1 1-1 1-1-1z" fill="#1f83c4"/></svg>'
    st.set_page_config("Treatment dashboard", icon, layout="wide")
    st.html(_FOLDER / "shared" / "style.css")
    return st.navigation([page(name) for name in _TITLES], position="top")
