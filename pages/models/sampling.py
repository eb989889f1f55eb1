"""NUTS on request, drawn over the quick interval. It goes on whatever page the visitor turns to."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.charts import models as charts
from core.evaluation.candidates import candidate_settings, model_words
from core.evaluation.surfaces import surface
from core.posterior.fit import Fit
from core.reports import tables

from ..shared.jobs import Job
from ..shared.text import say
from ..shared.visit import Visit, current_visit
from ..shared.widgets import chart
from .bench import Bench


def show(bench: Bench, visit: Visit) -> None:
    say(
        "The intervals elsewhere come from a quick approximation. Full sampling (NUTS) checks it: "
        "where the two bands agree, the quick one can be trusted. On a curve the quick band is "
        "often a little wider, to allow for what smoothing flattens."
    )
    roles = bench.sample.roles
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
        name = bench.pick_column("Along", roles.predictors, roles.treatment)
    bench.say_whether_in_use(key)
    settings = candidate_settings(replace(bench.settings, method="nuts"), key)
    is_busy = _show_running(visit)
    job = visit.samplings.get((key, settings))
    is_in_use = (bench.analysis.chosen, visit.fit.settings) == (key, settings)
    if sampled := visit.fit if is_in_use else job and job.result:
        _result(bench, key, sampled, name, focus)
        _offer(bench, key, sampled, is_in_use)
    elif not is_busy:
        if job and job.problem:
            say(job.problem, "error")
        if st.button("Start full sampling"):
            visit.samplings[key, settings] = Job(partial(bench.analysis.fit_afresh, key, settings))
            st.rerun()


def _show_running(visit: Visit) -> bool:
    """Returns whether any model is being sampled."""
    for (key, settings), job in visit.samplings.items():
        if job.is_running:
            say(f"Sampling {model_words(key)}. It goes on while you use other pages.")
            with st.container(key="sampling-progress"):
                _watch()
            if st.button("Cancel sampling"):
                visit.samplings.pop((key, settings)).cancel()
                st.rerun()
            return True
    return False


@st.fragment(run_every=1)
def _watch() -> None:
    """Streamlit keeps a fragment's arguments, so it finds the job for itself."""
    job = next((job for job in current_visit().samplings.values() if job.is_running), None)
    if job is None:
        st.rerun()
    st.progress(job.share, job.doing)


def _result(bench: Bench, key: str, sampled: Fit, name: str, focus: int) -> None:
    if sampled.converged:
        say("The sampling has finished, and passed its own checks.", "lead")
    else:
        say("The sampling failed its own checks, so do not trust its band.", "error")
    fits = {"Quick": bench.fit(key), "Full sampling": sampled}
    curves = bench.view(
        ("nuts", key, name, focus),
        lambda: {method: surface(fit, [name], focus) for method, fit in fits.items()},
    )
    voice = sampled.voice(focus)
    if voice.relative:
        say(tables.reference_note(sampled), "note")
    with st.columns([2, 1])[0]:
        chart(
            charts.effect(curves, voice.measure, voice.scale),
            "Full sampling over the quick interval",
        )
    say(
        f"For a statistician. {sampled.status} R-hat should be under 1.05, the effective sample "
        "size over 100, and divergences rare.",
        "note",
    )


def _offer(bench: Bench, key: str, sampled: Fit, is_in_use: bool) -> None:
    if fault := bench.comparison.fault(key):
        say(fault, "warning")
        return
    label = "Use the sampled model on the Patient page"
    if sampled.converged and bench.button(label, disabled=is_in_use):
        bench.use(key, sampled)
