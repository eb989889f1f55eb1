"""The joint model's links, and what it simulates."""

import streamlit as st

from core.charts import models as charts
from core.evaluation.candidates import JOINT

from ..shared.text import say
from ..shared.widgets import chart
from .bench import Bench
from .one_fit import simulated


def show(bench: Bench) -> None:
    bench.say_whether_in_use(JOINT)
    bench.warn_about(JOINT)
    fit = bench.fit(JOINT)
    say(
        "Each optional measurement is modelled from the columns above it, and the outcome from "
        "all. An arrow is a link that the data clearly support. What is not known of a patient "
        "is averaged over."
    )
    with st.columns([2, 1])[0]:
        chart(charts.joint_model(fit), "The chain of models")
    st.header("A measurement and the outcome, simulated together from the predictors")
    with st.container(horizontal=True):
        x = bench.pick_column("Predictor", fit.roles.plotted)
        y = bench.pick_column("Measurement", fit.roles.optional)
    simulated(bench, JOINT, x, y)
