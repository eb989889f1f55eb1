"""NUTS on request, drawn over the quick interval."""

from dataclasses import replace

import streamlit as st

from core.charts import models as charts
from core.consult.wording import Wording
from core.evaluation.surfaces import surface

from ..shared.visit import Visit
from ..shared.widgets import chart, pick, say, working
from . import comparison
from .comparison import Bench


def show(bench: Bench, here: Visit) -> None:
    say(
        "The intervals elsewhere come from a quick approximation. Full sampling (NUTS) checks it: "
        "where the two bands agree, the quick one can be trusted."
    )
    fitting, settings = bench.fitting, replace(bench.comparison.settings, method="nuts")
    with st.container(horizontal=True):
        key, focus = bench.pick_model(), bench.pick_class()
        name = pick(
            "Along", fitting.sample.roles.predictors, fitting.sample.roles.treatment, fitting.token
        )
    if not (fitting.has_fit(key, settings) or st.button("Run NUTS")):
        return
    with working("Sampling") as progress:
        fits = {"Quick": bench.fit(key), "NUTS": fitting.fit(key, settings, progress)}
    sampled = fits["NUTS"]
    say(sampled.status, "lead" if sampled.converged else "error")
    say(
        "R-hat should be under 1.05, the effective sample size over 100, and divergences rare.",
        "note",
    )
    curves = bench.view(
        ("nuts", key, name, focus), lambda: {n: surface(f, [name], focus) for n, f in fits.items()}
    )
    with st.columns([2, 1])[0]:
        chart(
            charts.effect(curves, *Wording(sampled, focus).fitted_measure),
            "NUTS over the quick interval",
        )
    if sampled.converged and st.button(
        "Use the sampled model on the Patient page", disabled=here.study.fit.chain is sampled.chain
    ):
        comparison.use(bench, here, key, settings)
