"""Joining a page to its tab's visit. `tab.js` keeps the secret, and greets the server with it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from . import gate, memory, sessions
from .registry import Loss, Registry, Tab, stated_idle_minutes

type Standing = Literal["unknown", "held"] | Loss
_KEY = "browser-tab"
_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


@dataclass
class _Page:
    """One loading of the page, which is one session of Streamlit's."""

    rerun: Callable[[], None]
    secret: str = ""
    greetings: int = 0
    """One on loading, and one whenever the connection comes back."""
    refers_to_visit: bool = False
    """Through its widgets and downloads, which must go when the visit does."""


_pages: dict[str, _Page] = {}
_registry: Registry | None = None
"""None where a script runs with no server, and so with no browser."""


def start() -> None:
    global _registry
    _registry = Registry(_idle_minutes(), sessions.is_connected)


def idle_time() -> str:
    minutes = _idle_minutes()
    count, unit = (minutes, "minute") if minutes % 60 else (minutes / 60, "hour")
    return f"{count:g} {unit}{'' if count == 1 else 's'}"


def _idle_minutes() -> float:
    is_ward = os.environ.get("IHH_DASHBOARD_MODEL") or gate.serves_other_machines()
    return stated_idle_minutes() or (60 if is_ward else 8 * 60)


def holder() -> Any:
    """Whatever has this page's visit as its `visit`."""
    if _registry is None:
        return st.session_state
    tab = _registry.shown_by(sessions.current_id()) or st.stop()
    if sessions.runs_a_fragment():  # Such a run does not pass through `attending`.
        _registry.note_use(tab)
    return tab


def begin_again() -> None:
    if _registry:
        _registry.open(sessions.current_id())


@contextmanager
def attending() -> Iterator[Standing]:
    """Around every run. Nothing of a study may be drawn unless it is "held"."""
    if _registry is None:
        yield "held"
        return
    session = sessions.current_id()
    if session not in _pages:
        _pages[session] = _Page(sessions.rerunner(session))
    page = _pages[session]
    greeting = _unheard(st.session_state.get(_KEY), page, session)
    has_reconnected = bool(greeting and page.greetings)
    if greeting:
        if not has_reconnected:
            _admit(_registry, page, session, greeting)
        page.greetings = greeting["count"]
    tab = _registry.shown_by(session)
    if tab:
        page.secret = tab.secret
        page.refers_to_visit = True
    elif page.refers_to_visit:
        sessions.empty()
        page.refers_to_visit = False
        memory.release_soon()
    _answer(page, session, tab)
    if tab:
        # A connection that comes and goes by itself is not use.
        with nullcontext() if has_reconnected else _registry.using(tab):
            yield "held"
    else:
        yield _registry.loss(page.secret) if page.greetings else "unknown"


def _unheard(state: Any, page: _Page, session: str) -> dict[str, Any] | None:
    greeting = (state or {}).get("greeting")
    is_new = greeting and greeting["session"] == session and greeting["count"] != page.greetings
    return greeting if is_new else None


def _admit(registry: Registry, page: _Page, session: str, greeting: dict[str, Any]) -> None:
    if greeting["secret"]:
        page.secret = str(greeting["secret"])
        registry.claim(page.secret, session, bool(greeting["hasLeft"]))
    else:
        registry.open(session)


def _answer(page: _Page, session: str, tab: Tab | None) -> None:
    data = {"session": session, "secret": tab.secret if tab else None, "heard": page.greetings}
    component = st.components.v2.component("browser_tab", js=_SCRIPT)
    state = component(key=_KEY, data=data, on_greeting_change=lambda: None)
    if _unheard(state, page, session):  # An emptied session could not read it until now.
        st.rerun()


def sweep() -> None:
    """A page that has lost its visit runs once more, to empty itself and say so."""
    if _registry is None:
        return
    _registry.sweep()
    for session, page in list(_pages.items()):
        if _registry.shown_by(session):
            continue
        if page.refers_to_visit:
            page.rerun()
        elif not sessions.is_connected(session):
            sessions.close(session)
            del _pages[session]
