"""Loading the engine and fitting the opening model; then loading what the other pages need."""

import gc
import pkgutil
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st

from core.deferred import load_the_rest, spare_numpys_tools

_MOST_SECONDS_PUT_OFF = 5
_LATER_LIBRARIES = ("plotly.io", "plotly.tools", "scipy.optimize")

_once = threading.Lock()
_wanted = threading.Event()
_ready = threading.Event()
_finished = threading.Event()
_step = 0.05, "Starting: loading the statistics"


def start(is_put_off: bool = False, then: Callable[[], None] = lambda: None) -> None:
    """`then` is called when the opening model is there. Work that `is_put_off` leaves the
    processor to the first screen, until someone waits for it."""
    if not is_put_off:
        _wanted.set()
    if _once.acquire(blocking=False):
        threading.Thread(target=_work, args=(then,), daemon=True).start()


def is_ready() -> bool:
    return _ready.is_set()


def wait(for_every_page: bool = False) -> bool:
    """With a bar of progress. Says whether there was anything to wait for."""
    start()
    awaited = _finished if for_every_page else _ready
    if awaited.is_set():
        return False
    place = st.empty()
    while not awaited.wait(0.1):
        place.progress(*_step)
    return True


def wait_unseen() -> None:
    start()
    _ready.wait()


def _work(then: Callable[[], None]) -> None:
    _wanted.wait(_MOST_SECONDS_PUT_OFF)
    try:
        _open(then)
        _load_other_pages()
    finally:
        _finished.set()
    load_the_rest()


def _open(then: Callable[[], None]) -> None:
    global _step
    gc.disable()  # Imports make millions of objects that all stay.
    try:
        spare_numpys_tools()
        from . import frame, live_panel, visit  # noqa: F401

        _step = 0.4, "Starting: preparing the model"
        model = visit.opening_model()
        _step = 0.75, "Starting: working out its answers"
        live_panel.opening_slices(model)
        then()
        _step = 0.9, "Starting: loading the charts"
    finally:
        gc.freeze()
        gc.enable()
        _ready.set()


def _load_other_pages() -> None:
    """Their sections, that is. A `page.py` draws itself when it is imported."""
    for section in pkgutil.walk_packages([str(Path(__file__).parents[1])], "pages."):
        if not section.name.endswith(".page"):
            import_module(section.name)
    for library in _LATER_LIBRARIES:
        import_module(library)
