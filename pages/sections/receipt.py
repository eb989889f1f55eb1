"""What was understood of a file, and what each column is to the study."""

import pandas as pd
import streamlit as st

from core.cohort.table import Cohort
from core.exploration.leaks import giveaways
from core.reports import tables

from ..shared.visit import Draft, Visit
from ..shared.widgets import bullets, say, table, view


def show(cohort: Cohort) -> None:
    with st.expander("Import receipt: what was read, column by column"):
        say(cohort.headline)
        bullets(cohort.remarks)
        bullets(f"To settle if you use it: {doubt.question}" for doubt in cohort.doubts.values())
        table(view(("receipt", cohort), lambda: _columns(cohort)), "Columns")


def with_roles(here: Visit) -> None:
    fitting = here.study.fitting
    assert fitting is not None
    cohort, roles = fitting.file.cohort, fitting.sample.roles
    words, button = st.columns([5, 1], vertical_alignment="center")
    with words:
        named = (f"{role}: {column}" for role, column in tables.roles(here.study.fit).to_numpy())
        say(" ".join([cohort.headline, *cohort.skipped, *fitting.sample.notes]))
        say(" · ".join(named), "note")
    button.button(
        "Change roles", on_click=setattr, args=(here, "draft", Draft(fitting.file, fitting.roles))
    )
    inputs = (*roles.predictors, *roles.optional)
    for name in fitting.memo.get("giveaways", lambda: giveaways(cohort, roles.outcome, inputs)):
        say(giveaway(name), "warning")
    show(cohort)


def giveaway(name: str) -> str:
    return (
        f"'{name}' gives the outcome away on its own. If the outcome was worked out from it, or it "
        "was measured afterwards, leave it out."
    )


def _columns(cohort: Cohort) -> pd.DataFrame:
    gaps = cohort.frame.isna().sum()
    lines = [(name, cohort.describe(name), f"{gaps[name]:,}") for name in cohort.kinds]
    return pd.DataFrame(lines, columns=["Column", "Read as", "Missing"])
