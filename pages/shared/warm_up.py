"""Loading the engine and fitting the opening model, while the first page is on its way."""

import gc
import threading
from functools import cache

import streamlit as st


@cache
def start() -> threading.Thread:
    thread = threading.Thread(target=_work, daemon=True)
    thread.start()
    return thread


def wait() -> None:
    if start().is_alive():
        with st.spinner("Starting"):
            start().join()


def _work() -> None:
    gc.disable()  # Imports make millions of objects that all stay.
    try:
        from . import frame, live_panel, visit  # noqa: F401

        live_panel.opening_slices(visit.opening_model())
    finally:
        gc.freeze()
        gc.enable()
