"""What a tab shows in place of any page, and any number, when its visit is not there."""

import streamlit as st

from . import navigation, tab
from .registry import Loss
from .text import say
from .visit import opening_model

_GONE = "The study and the patient that were in this tab have been forgotten."


def show(loss: Loss) -> None:
    title, reason = {
        "restarted": ("The server was restarted", _GONE),
        "expired": (
            "This tab's study has gone",
            f"{_GONE} That happens after {tab.idle_time()} without use, or sooner if the tab is "
            "not connected and the server runs short of room.",
        ),
        "elsewhere": (
            "This study is open in another tab",
            "A study belongs to one tab. Go on there, or close that tab and reload this one.",
        ),
    }[loss]
    model = opening_model()
    opening = (
        "the fictional demonstration" if model.analysis else f"the model of {model.fit.source.name}"
    )
    with st.container(width=720, gap="medium"):
        st.title(title, anchor=False)
        say(reason, "warning")
        say(f"You can start again from {opening}, and upload your own file there.")
        if st.button("Start again", type="primary"):
            tab.begin_again()
            navigation.go("patient")
