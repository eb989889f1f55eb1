"""A cohort column by column, and row by row."""

import streamlit as st

from core.charts import cohort as charts
from core.exploration.tables import missing_values, table_one
from core.reports.spreadsheets import to_csv, to_workbook

from ..shared.widgets import chart, download, kept, pick, rows, say, table
from .explore import Shown

_MOST_ROWS = 500


def columns(shown: Shown) -> None:
    """Each column's distribution by outcome, beside its relation to another."""
    cohort, outcome = shown.cohort, shown.roles.outcome
    first, second = st.columns([3, 1])
    with first:
        names = _choose(shown, "Columns to draw", 6)
    with second:
        against = pick(
            "Against", shown.columns, next(iter(shown.roles.predictors), None), shown.token
        )
    for index, name in enumerate(names):

        def draw(name: str = name) -> list:
            related = (
                []
                if name == against
                else [charts.scatter({"": (cohort, outcome)}, against, name, 280)]
            )
            return [charts.distribution(cohort, name, outcome), *related]

        figures = shown.view(("column", name, against), draw)
        for place, kind, figure in zip(
            st.columns(2), ("Distribution", "Relation"), figures, strict=False
        ):
            with place:
                chart(figure, f"{kind} of column {index + 1}")


def first_table(shown: Shown) -> None:
    names = _choose(shown, "Columns in the table", 15)
    result = shown.view(
        ("table 1", *names), lambda: table_one(shown.cohort, names, shown.roles.outcome)
    )
    table(result, "Table 1")
    with st.container(horizontal=True):
        download("Table 1 as a workbook", lambda: to_workbook(result), "table-1.xlsx")
        download("Table 1 as CSV", lambda: to_csv(result), "table-1.csv")


def gaps(shown: Shown) -> None:
    result = shown.view("gaps", lambda: missing_values(shown.cohort, shown.roles.outcome))
    if result.empty:
        say("No value is missing.", "lead")
    else:
        say("Gaps that are commoner with one outcome can bias a model that leaves those rows out.")
        table(result, "Missing values")


def patients(shown: Shown) -> None:
    frame, key = shown.cohort.frame, f"sample-{shown.token}"
    if st.button("Show a random sample"):
        st.session_state[key] = st.session_state.get(key, 0) + 1
    seed = st.session_state.get(key)
    some = frame.sample(min(20, len(frame)), random_state=seed) if seed else frame.head(_MOST_ROWS)
    say(f"{'A random' if seed else 'The first'} {len(some):,} of {len(frame):,} rows.", "note")
    rows(some, "Patients")


def _choose(shown: Shown, label: str, most: int) -> list[str]:
    roles = shown.roles
    order = dict.fromkeys([*roles.predictors, *roles.optional, *shown.columns])
    start = [name for name in order if name != roles.outcome][:most]
    return st.multiselect(label, shown.columns, start, **kept(label, shown.token, roles))
