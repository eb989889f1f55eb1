"""What was understood of a file."""

import pandas as pd
import streamlit as st

from core.cohort.table import Cohort

from .text import bullets, say
from .widgets import table, view


def show(cohort: Cohort) -> None:
    with st.expander("Import receipt: what was read, column by column"):
        say(cohort.headline)
        bullets(cohort.remarks)
        table(view(("receipt", cohort), lambda: _columns(cohort)), "Columns")


def warn_of_giveaways(names: list[str]) -> None:
    for name in names:
        say(
            f"'{name}' gives the outcome away on its own. If the outcome was worked out from it, "
            "or it was measured afterwards, leave it out.",
            "warning",
        )


def _columns(cohort: Cohort) -> pd.DataFrame:
    gaps = cohort.frame.isna().sum()
    lines = [(name, cohort.describe(name), f"{gaps[name]:,}") for name in cohort.kinds]
    return pd.DataFrame(lines, columns=["Column", "Read as", "Missing"])
