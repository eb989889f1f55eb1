"""What only the user knows of the study. `account_form/` holds the boxes and reports typing."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.reports.account import GROUPS, MOST_CHARACTERS, with_account

from ..shared.text import say
from ..shared.visit import Visit, current_visit
from ..shared.widgets import component_source, refusals

_SOURCE = component_source(Path(__file__).parent / "account_form")


@st.fragment
def show() -> None:
    """Typing runs only this again. So a download must read the study when it is clicked."""
    visit = current_visit()
    if visit.analysis is None:
        return
    token = visit.analysis.token
    key = f"account-{token}"

    def take_typing() -> None:
        typed, visit = st.session_state[key]["typed"], current_visit()
        if typed and visit.analysis and visit.analysis.token == token:
            with refusals():
                write(visit, typed["edits"])

    with st.expander("Add what only you know: setting, ethics, funding and more"):
        say(
            "All of it is optional, and is kept with the study. The report prints it as you "
            "write it, so name no patient.",
            "note",
        )
        typed = st.session_state.get(key, {}).get("typed") or {}
        data = {
            "study": token,
            "groups": GROUPS,
            "most": MOST_CHARACTERS,
            "account": visit.analysis.study.account,
            "revision": typed.get("revision"),
        }
        component = st.components.v2.component("account_form", **_SOURCE)  # type: ignore[arg-type]
        component(key=key, data=data, on_typed_change=take_typing)


def write(visit: Visit, edits: dict[str, str]) -> None:
    """In a copy, since visitors share the opening study. Every fit and result stays."""
    assert visit.analysis
    visit.use(replace(visit.model, analysis=with_account(visit.analysis, edits)))
