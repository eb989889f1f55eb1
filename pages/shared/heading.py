"""The top of every page. It needs no engine, so that the first screen has the very same one."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from . import navigation
from .text import say

UPLOAD = "Upload your patients, a study or a model"


class Places(NamedTuple):
    actions: DeltaGenerator
    upload: DeltaGenerator


def show(title: str, about: str) -> Places:
    words, actions, upload = st.columns([9, 8, 6], vertical_alignment="bottom")
    with words:
        st.title(title, anchor=False)
        say(about, "note")
    return Places(actions.container(horizontal=True, horizontal_alignment="right"), upload)


def set_up_button() -> None:
    if st.button("Set-up", help="What each column is, and what it is called."):
        navigation.go(navigation.SET_UP)


def examples(titles: Sequence[str]) -> int | None:
    """The place of the one that has just been chosen."""
    with st.popover("Examples"):
        say("Fictional cohorts, one for each kind of outcome.", "note")
        pressed = [st.button(title, type="tertiary") for title in titles]
    return pressed.index(True) if any(pressed) else None
