"""All that the server holds for one visitor. Only the opening study is shared with others."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from core.cohort.ihh import DEMONSTRATION_FILE, demonstration_cohort
from core.cohort.proposal import propose_roles
from core.cohort.roles import Roles
from core.inference.saving import load

from . import server
from .memo import Memo
from .study import File, Study, new_token


@cache
def opening_study() -> Study:
    """The model that the server was started with, or else the demonstration."""
    if path := os.environ.get("IHH_DASHBOARD_MODEL"):
        return Study(load(path))
    file = File(DEMONSTRATION_FILE.read_bytes(), demonstration_cohort())
    return Study.begin(file, propose_roles(file.cohort).roles)


@dataclass
class Draft:
    """A file whose roles are being settled. The study stays as it was until they are."""

    file: File
    roles: Roles
    problem: str = ""
    asked: bool = False
    """Whether the form has been drawn, and so has filled in the roles' defaults."""
    token: str = field(default_factory=new_token)


@dataclass
class Visit:
    study: Study = field(default_factory=opening_study)
    draft: Draft | None = None
    to_score: File | None = None
    entered: dict[str, Any] | None = None
    """The patient on the Patient page, once a control has moved."""
    answered: set[str] = field(default_factory=set)
    """Questions about the study that need not be asked again."""
    refusal: str = ""
    uploader: str = field(default_factory=new_token)
    views: Memo = field(default_factory=lambda: Memo(40))
    slices: dict[str, Any] = field(default_factory=dict)

    @property
    def holds_data(self) -> bool:
        return self.study is not opening_study() or bool(self.to_score or self.draft)


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = Visit()
    return st.session_state.visit


def start_over(study: Study | None = None, answered: frozenset[str] = frozenset()) -> None:
    """Forget everything, widgets included, and go on with another study."""
    st.session_state.clear()
    st.session_state.visit = Visit(study or opening_study(), answered=set(answered))
    server.drop_uploads()
    server.drop_widgets()
