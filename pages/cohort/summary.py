"""The study's rows and roles, and its import receipt."""

import streamlit as st

from core.evaluation.analysis import Analysis
from core.exploration.leaks import giveaways
from core.reports import tables

from ..shared import receipt
from ..shared.visit import Draft, Visit
from ..shared.widgets import say


def show(visit: Visit, analysis: Analysis) -> None:
    study = analysis.study
    cohort = study.cohort
    roles = analysis.sample.roles
    words, button = st.columns([5, 1], vertical_alignment="center")
    with words:
        named = (f"{role}: {column}" for role, column in tables.roles(visit.fit).to_numpy())
        say(" ".join([cohort.headline, *cohort.skipped, *analysis.sample.notes]))
        say(" · ".join(named), "note")
    draft = Draft(study.source, study.roles)
    button.button("Change roles", on_click=setattr, args=(visit, "draft", draft))
    receipt.warn_of_giveaways(
        analysis.memo.get("giveaways", lambda: giveaways(cohort, roles.outcome, roles.inputs))
    )
    receipt.show(cohort)
