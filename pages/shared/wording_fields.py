"""The fields that set a study's words. Set-up and the Patient page both ask them."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from .widgets import kept, pick

_DESIGNS = {
    "observational": "Not at random (observational)",
    "randomised": "At random (randomised trial)",
    "case-control": "Picked by outcome (case-control)",
}
_WANTED = {None: "Not stated", True: "Good for the patient", False: "Bad for the patient"}


def design(first: str, *about: Hashable) -> Any:
    label = "How was treatment assigned?"
    return pick(label, list(_DESIGNS), first, *about, format_func=_DESIGNS.get)


def wanted(question: str, first: bool | None, *about: Hashable) -> bool | None:
    return pick(question, list(_WANTED), first, *about, format_func=_WANTED.get, width=220)


def phrase(first: str | None, *about: Hashable) -> str | None:
    label = "“12 of 100 patients like this …”"
    example = "such as: get pancreatitis"
    typed = st.text_input(label, first or "", placeholder=example, **kept(label, *about))
    return typed.strip() or None
