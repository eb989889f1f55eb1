"""Sliders whose sentences and plots follow the drag. `explorer/` draws an `Explorable`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from core import panel, worksheet

from .widgets import kept

_HERE = Path(__file__).parent
_SHARED = ("panel.css", "elements.js", "packed.js", "words.js", "controls.js", "charts.js")
_SOURCE = panel.source(
    *(panel.FOLDER / name for name in _SHARED),
    Path(worksheet.__file__).parent,
    _HERE / "live" / "0-reporter.js",
    _HERE / "explorer",
)


def show(
    name: str,
    packed: dict[str, Any],
    exact: Callable[[Mapping[str, float]], float] | None = None,
    about: str = "",
) -> None:
    """What is chosen is kept under `name` and what it is `about`, across pages and reloads.

    `exact` gives the explorable's `exact_answer` for what has been chosen. This is no fragment:
    Streamlit would send a click on a tab along with its report, and then not draw the tab.
    """
    kept_key = kept(name, about)["key"]
    key = f"explorer-{kept_key}"

    def remember() -> None:
        st.session_state[kept_key] = st.session_state[key]["chosen"]

    chosen = st.session_state.get(kept_key) or {}
    data = packed | {"key": key, "chosen": chosen, "exact": exact(chosen) if exact else None}
    component = st.components.v2.component("explorer", **_SOURCE)  # type: ignore[arg-type]
    component(key=key, data=data, on_chosen_change=remember)
