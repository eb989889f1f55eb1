"""All that the server holds for one visitor. Only the opening model is shared with others."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from core.cohort.ihh import DEMONSTRATION_FILE, demonstration_cohort
from core.evaluation.analysis import Analysis
from core.memo import Memo, new_token
from core.posterior.fit import Fit, load
from core.progress import Progress, silent
from core.study.proposal import propose_roles
from core.study.roles import Roles
from core.study.study import Source, Study

from . import server


@dataclass(frozen=True, eq=False)
class ModelInUse:
    """The Patient page's model, with its study. Any change makes a whole new one."""

    fit: Fit
    analysis: Analysis | None = None
    """None for a saved model, which comes without its cohort."""
    token: str = field(default_factory=new_token)
    memo: Memo = field(default_factory=lambda: Memo(8))

    def __post_init__(self) -> None:
        self.fit.check_converged()

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> "ModelInUse":
        analysis = Analysis.of(study)
        return cls(analysis.chosen_fit(progress), analysis)


@cache
def opening_model() -> ModelInUse:
    """The model that the server was started with, or else the demonstration's."""
    if path := os.environ.get("IHH_DASHBOARD_MODEL"):
        return ModelInUse(load(path))
    source = Source(demonstration_cohort(), DEMONSTRATION_FILE.read_bytes())
    return ModelInUse.of(Study(source, propose_roles(source.cohort).roles))


@dataclass
class Draft:
    """A file whose roles are being settled. The study stays as it was until they are."""

    source: Source
    roles: Roles
    problem: str = ""
    asked: bool = False
    """Whether the form has been drawn, and so has filled in the roles' defaults."""
    token: str = field(default_factory=new_token)


@dataclass
class Visit:
    model: ModelInUse = field(default_factory=opening_model)
    draft: Draft | None = None
    to_score: Source | None = None
    entered: dict[str, Any] | None = None
    """The patient on the Patient page, once a control has moved."""
    refusal: str = ""
    uploader: str = field(default_factory=new_token)
    views: Memo = field(default_factory=lambda: Memo(40))
    slices: dict[str, Any] = field(default_factory=dict)

    @property
    def fit(self) -> Fit:
        return self.model.fit

    @property
    def analysis(self) -> Analysis | None:
        return self.model.analysis

    @property
    def holds_data(self) -> bool:
        return self.model is not opening_model() or bool(self.to_score or self.draft)


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = Visit()
    return st.session_state.visit


def start_over(model: ModelInUse | None = None, entered: dict[str, Any] | None = None) -> None:
    """Forget everything else, widgets included, and go on with another model."""
    st.session_state.clear()
    st.session_state.visit = Visit(model or opening_model(), entered=entered)
    server.drop_uploads()
    server.drop_widgets()
