"""The joint model's chain, and what it simulates."""

import streamlit as st

from core.charts import cohort as cohort_charts
from core.charts import models as charts
from core.evaluation.simulation import real_and_simulated
from core.evaluation.verdict import JOINT

from ..shared.widgets import chart, pick, say
from .comparison import Bench


def show(bench: Bench) -> None:
    fit, token = bench.fit(JOINT), bench.fitting.token
    say(
        "Each optional measurement is modelled from the columns above it, "
        "and the outcome from all. "
        "An arrow is a link that the data clearly support. "
        "What is not known of a patient is averaged over."
    )
    with st.columns([2, 1])[0]:
        chart(charts.chain(fit), "The chain of models")
    st.header("A measurement and the outcome, simulated together from the predictors")
    with st.container(horizontal=True):
        x = pick("Predictor", fit.roles.predictors, None, token)
        y = pick("Measurement", fit.roles.optional, None, token)
    cohorts = bench.view(
        ("simulated", JOINT), lambda: real_and_simulated(fit, bench.fitting.sample)
    )
    colour = fit.outcome.name if fit.response.classes else None
    views = {title: (own, colour) for title, own in cohorts.items()}
    chart(cohort_charts.scatter(views, x, y), "Real and simulated measurements")
