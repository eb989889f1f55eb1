"""The Patient panel and its notes as plain data, which can be drawn with no engine."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from core import panel

from .text import bullets, say

OPENING = "opening"
"""Stands for the opening model's token, which the first screen cannot know."""

_SOURCE = panel.source(panel.FOLDER, Path(__file__).parent / "live")


class PanelView(NamedTuple):
    data: dict[str, Any]
    model: str
    notes: list[str]

    def show(self, model: str, visit: str, remember: Callable[[dict[str, Any]], None]) -> None:
        """The browser keeps its patient for as long as these two tokens are the same."""
        key = f"panel-{model}-{visit}"
        component = st.components.v2.component("patient_panel", **_SOURCE)  # type: ignore[arg-type]
        component(
            key=key,
            # In a list, since Streamlit imports pandas to look for tables in a dictionary.
            data=[self.data | {"study": key}],
            on_entered_change=lambda: remember(st.session_state[key]["entered"]),
        )
        say(self.model, "note")
        bullets(self.notes, "note")
