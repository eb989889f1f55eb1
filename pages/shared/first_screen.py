"""The demonstration's Patient page, drawn from the cache while the engine is still loading.

It has the same widgets, under the same keys and in the same places, as the page that takes over.
So nothing moves, and whatever the visitor has done by then is kept.
"""

import json
import os
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.deferred import deferred
from core.memo import new_token

from . import cache, heading, navigation, sessions, tab, warm_up
from .panel_view import OPENING, PanelView
from .text import say

frame = deferred(".frame", __package__)
visits = deferred(".visit", __package__)

_FILE = "first-screen"
_SECONDS_TO_DRAW = 0.3


class Screen(NamedTuple):
    about: str
    examples: list[str]
    panel: PanelView
    footer: str


@dataclass
class Arrival:
    """Stands for a tab's visit until there is a model to make one with."""

    token: str = field(default_factory=new_token)
    uploader: str = field(default_factory=new_token)
    entered: dict[str, Any] | None = None
    session: str = field(default_factory=sessions.current_id)
    example: int | None = None
    table_bytes: int = 0

    def stop_work(self) -> None:
        """It has begun none."""

    @property
    def is_blank(self) -> bool:
        return not self.entered


_screen: Screen | None = None


def start() -> None:
    """With the server. A `--model` was fitted to real patients, so it never meets the cache."""
    global _screen
    if os.environ.get("IHH_DASHBOARD_MODEL"):
        warm_up.start()
        return
    stored = cache.read(_FILE)
    if stored:
        about, examples, panel, footer = json.loads(stored)
        _screen = Screen(about, examples, PanelView(*panel), footer)
    warm_up.start(is_put_off=bool(stored), then=partial(_keep, stored))


def _keep(stored: bytes | None) -> None:
    content = json.dumps(Screen(*frame.opening_screen())).encode()
    if content != stored:
        cache.write(_FILE, content)


def show_until_ready(page: StreamlitPage) -> None:
    """Returns at once, having drawn nothing, where the screen is not wanted or would be wrong."""
    if _screen is None or warm_up.is_ready() or not navigation.is_first(page):
        return
    holder = tab.holder()
    arrival = holder.visit = holder.visit or Arrival()
    # A page that was reloaded has lost its patient, and would show the typical one's number.
    if arrival.entered and arrival.session != sessions.current_id():
        return
    _show(_screen, page, arrival)


def _show(screen: Screen, page: StreamlitPage, arrival: Arrival) -> NoReturn:
    places = heading.show(page.title, screen.about)
    with places.actions:
        heading.set_up_button()
        if (example := heading.examples(screen.examples)) is not None:
            arrival.example = example
    # The file stays in the uploader, for the page that takes over.
    has_file = bool(places.upload.file_uploader(heading.UPLOAD, key=f"study-{arrival.uploader}"))
    if has_file or arrival.example is not None:
        warm_up.wait()
    else:
        st.container()
        with sessions.as_part_of(page):
            screen.panel.show(OPENING, arrival.token, partial(_remember, arrival.token))
        say(screen.footer, "note")
        time.sleep(_SECONDS_TO_DRAW)  # Imports would slow the files that the browser now asks for.
        warm_up.wait_unseen()
    st.rerun()


def _remember(token: str, entered: dict[str, Any]) -> None:
    """The arrival may have become a visit by now."""
    held = tab.holder().visit
    if held.token == token:
        held.entered = entered


def hand_over() -> None:
    """Once the engine is ready, an arrival becomes a visit."""
    holder = tab.holder()
    if isinstance(arrival := getattr(holder, "visit", None), Arrival):
        holder.visit = visits.Visit(
            token=arrival.token, uploader=arrival.uploader, entered=arrival.entered
        )
        if arrival.example is not None:
            frame.open_example(arrival.example)
