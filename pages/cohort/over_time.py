"""The event over time, among the patients who are shown."""

import streamlit as st

from core.charts import curves as charts
from core.exploration.curves import Curves

from ..shared.text import say
from ..shared.widgets import chart, pick, table
from .filters import Shown


def show(shown: Shown) -> None:
    cohort = shown.cohort
    outcome = shown.outcome
    names = [name for name in shown.columns if name not in (outcome.name, shown.roles.time)]
    competing = False
    with st.container(horizontal=True):
        by = shown.pick("Curves by", [None, *names], shown.roles.treatment)
        if outcome.competing:
            spoken = outcome.variable.spoken
            events = {
                False: spoken(outcome.event or ""),
                True: " or ".join(map(spoken, outcome.competing)),
            }
            competing = pick("Event", list(events), None, shown.token, format_func=events.get)
    curves = shown.view(
        ("curves", by, competing), lambda: Curves.of(cohort, outcome, by, competing)
    )
    say(curves.sentence, "lead")
    curves.check_drawable()
    key = cohort.title(by) if by else ""
    figure = shown.view(("curves drawn", by, competing), lambda: charts.observed(curves, key))
    chart(figure, "The event over time")
    table(curves.at_risk(), "Numbers at risk")
    say(
        f"{curves.method} estimates, with 95% intervals. They are adjusted for nothing, and are "
        "unsure where few patients are still at risk.",
        "note",
    )
