"""The pages, and the style that they share."""

from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

_FOLDER = Path(__file__).parents[1]
SET_UP = "set_up"
_TITLES = {
    "patient": "Patient",
    "cohort": "Cohort",
    "models": "Models",
    "bounded": "Bounded outcomes",
    "share": "Score and share",
    SET_UP: "Set-up",
}


def go(name: str) -> NoReturn:
    st.switch_page(_page(name))


def is_first(page: StreamlitPage) -> bool:
    """Streamlit gives the default page no path."""
    return not page.url_path


def set_icon() -> None:
    """Not on the first screen, since Streamlit imports NumPy and Pillow for it."""
    # An emoji or a Material icon here would be fetched from another host.
    icon = '<svg viewBox="0 0 2 2"><path d="M1 0l1 1-1 1-1-1z" fill="#1f83c4"/></svg>'
    st.set_page_config(page_icon=icon)


def choose() -> StreamlitPage:
    st.set_page_config("Treatment dashboard", layout="wide")
    st.html(_FOLDER / "shared" / "style.css")
    return st.navigation([_page(name) for name in _TITLES], position="top")


def _page(name: str) -> StreamlitPage:
    return st.Page(
        _FOLDER / name / "page.py",
        title=_TITLES[name],
        url_path=name,
        default=name == "patient",
        visibility="hidden" if name == SET_UP else "visible",
    )
