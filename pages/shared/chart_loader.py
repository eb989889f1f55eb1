"""Loading Plotly in the browser before the first chart needs it. `chart_loader.js` says when."""

from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_STATIC = Path(st.__file__).parent / "static"
_ELEMENTS = ("PlotlyChart", "Multiselect", "Progress", "Selectbox", "Slider")
"""A chart, and the controls that are set up before it can be."""
_BUNDLES = [
    path.relative_to(_STATIC).as_posix()
    for element in _ELEMENTS
    for path in _STATIC.glob(f"*/js/{element}.*.js")
]
"""Streamlit names its files by their content."""


def show() -> None:
    """At the end of a page, so that nothing on it waits for this."""
    component = st.components.v2.component("chart_loader", js=_SCRIPT)
    component(key="chart-loader", data=_BUNDLES)
