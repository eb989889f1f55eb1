"""NUTS on request, drawn over the quick interval."""

from dataclasses import replace

import streamlit as st

from core.charts import models as charts
from core.evaluation.surfaces import surface
from core.reports import tables

from ..shared.visit import Visit
from ..shared.widgets import chart, say, working
from .bench import Bench


def show(bench: Bench, visit: Visit) -> None:
    say(
        "The intervals elsewhere come from a quick approximation. Full sampling (NUTS) checks it: "
        "where the two bands agree, the quick one can be trusted. On a curve the quick band is "
        "often a little wider, to allow for what smoothing flattens."
    )
    roles = bench.sample.roles
    settings = replace(bench.comparison.settings, method="nuts")
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
        name = bench.pick_column("Along", roles.predictors, roles.treatment)
    if not (bench.analysis.has_fit(key, settings) or st.button("Run NUTS")):
        return
    with working("Sampling") as progress:
        quick = bench.fit(key)
        sampled = bench.analysis.fit(key, settings, progress)
    say(sampled.status, "lead" if sampled.converged else "error")
    say(
        "R-hat should be under 1.05, the effective sample size over 100, and divergences rare.",
        "note",
    )
    curves = bench.view(
        ("nuts", key, name, focus),
        lambda: {"Quick": surface(quick, [name], focus), "NUTS": surface(sampled, [name], focus)},
    )
    voice = sampled.voice(focus)
    if voice.relative:
        say(tables.reference_note(sampled), "note")
    with st.columns([2, 1])[0]:
        chart(charts.effect(curves, voice.measure, voice.scale), "NUTS over the quick interval")
    if fault := bench.comparison.fault(key):
        say(fault, "warning")
        return
    is_in_use = visit.fit.joint is sampled.joint
    if sampled.converged and st.button(
        "Use the sampled model on the Patient page", disabled=is_in_use
    ):
        bench.use(key, settings)
