"""A cohort column by column, and row by row."""

from functools import partial

import streamlit as st
from plotly.graph_objects import Figure

from core.charts import cohort as charts
from core.exploration.tables import table_one
from core.exploration.values import in_words
from core.reports.spreadsheets import to_csv, to_workbook

from ..shared.text import say
from ..shared.widgets import chart, download, kept, rows, table
from .filters import Shown

_MOST_ROWS = 500


def columns(shown: Shown) -> None:
    """Each column's distribution by outcome, beside its relation to another."""
    left, right = st.columns([3, 1])
    with left:
        names = _choose(shown, "Columns to draw", most=6)
    with right:
        first_predictor = next(iter(shown.roles.predictors), None)
        against = shown.pick("Against", shown.columns, first_predictor)
    for number, name in enumerate(names, start=1):
        figures = shown.view(("column", name, against), partial(_figures, shown, name, against))
        for place, (kind, figure) in zip(st.columns(2), figures.items(), strict=False):
            with place:
                chart(figure, f"{kind} of column {number}")


def _figures(shown: Shown, name: str, against: str) -> dict[str, Figure]:
    outcome = shown.roles.outcome
    order = shown.outcome.variable.shown_levels()
    figures = {"Distribution": charts.distribution(shown.cohort, name, outcome, order)}
    if name != against:
        figures |= charts.scatter({"Relation": (shown.cohort, outcome)}, against, name, 280, order)
    return figures


def first_table(shown: Shown) -> None:
    names = _choose(shown, "Columns in the table", most=15)
    result = shown.view(
        ("table 1", *names),
        lambda: table_one(
            shown.cohort, names, shown.roles.outcome, is_case_control=shown.is_case_control
        ),
    )
    table(result, "Table 1")
    if shown.roles.weights:
        say("Percentages and quartiles are weighted. Counts are of the rows sampled.", "note")
    with st.container(horizontal=True):
        download("Table 1 as a workbook", lambda: to_workbook(result), "table-1.xlsx")
        download("Table 1 as CSV", lambda: to_csv(result), "table-1.csv")


def patients(shown: Shown) -> None:
    frame = shown.cohort.frame
    key = f"sample-{shown.token}"
    if st.button("Show a random sample"):
        st.session_state[key] = st.session_state.get(key, 0) + 1
    seed = st.session_state.get(key)
    listed = (
        frame.sample(min(20, len(frame)), random_state=seed) if seed else frame.head(_MOST_ROWS)
    )
    say(f"{'A random' if seed else 'The first'} {len(listed):,} of {len(frame):,} rows.", "note")
    rows(in_words(shown.cohort, listed), "Patients")


def _choose(shown: Shown, label: str, most: int) -> list[str]:
    roles = shown.roles
    order = dict.fromkeys([*roles.inputs, *shown.columns])
    opening = [name for name in order if name in shown.columns and name != roles.outcome][:most]
    offered = [name for name in shown.columns if name != roles.outcome or not shown.is_case_control]
    return st.multiselect(
        label, offered, opening, shown.cohort.titles.__getitem__, **kept(label, shown.token)
    )
