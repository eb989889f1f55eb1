"""What is missing, and what that could cost."""

import streamlit as st

from core.charts import cohort as charts
from core.cohort.names import counted
from core.exploration.gaps import gap_patterns, missing_values

from ..shared.text import bullets, say
from ..shared.visit import ModelInUse
from ..shared.widgets import chart, table
from .filters import Shown


def show(shown: Shown, model: ModelInUse) -> None:
    by_column = shown.view("gaps", lambda: missing_values(shown.cohort, shown.roles.outcome))
    if by_column.empty:
        say("No value is missing.", "lead")
        return
    _missing_outcomes(model)
    _patterns(shown)
    st.header("Every column with gaps")
    table(by_column, "Missing values")


def _missing_outcomes(model: ModelInUse) -> None:
    if found := model.missing_outcomes:
        st.header("Could the missing outcomes change the benefit?")
        say(found.counted)
        bullets(found.sentences)
        table(found.table, "The benefit, had those with no outcome done otherwise")
        say(f"{found.explanation} The filters do not apply here.", "note")


def _patterns(shown: Shown) -> None:
    patterns = shown.view("patterns", lambda: gap_patterns(shown.cohort, shown.roles.modelled))
    if patterns is None:
        say("The columns that the model uses have no gaps.", "lead")
        return
    st.header("Which gaps go together?")
    say(
        "By default a row with an outcome and a treatment is used, whatever else it lacks. The "
        "model assumes that a missing value is like those of otherwise similar patients."
    )
    with st.columns([2, 1])[0]:
        chart(charts.gap_patterns(patterns), "The pattern of gaps")
    rarer = counted(patterns.other_rows, "more row has a rarer one", "more rows have rarer ones")
    others = f" {rarer}." if patterns.other_rows else ""
    say(
        f"Each line is one combination of gaps, in the columns that the model uses.{others}", "note"
    )
