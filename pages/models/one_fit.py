"""One fit in detail: its convergence, each predictor's effect, and what it simulates."""

import streamlit as st

from core.charts import cohort as cohort_charts
from core.charts import curves as curve_charts
from core.charts import models as charts
from core.evaluation.candidates import candidate_sample
from core.evaluation.simulation import real_and_fitted_curves, real_and_simulated
from core.reports import effects

from ..shared.text import bullets, say
from ..shared.widgets import chart, kept, side_by_side, table
from .bench import Bench


def show(bench: Bench) -> None:
    key = bench.pick_model()
    bench.say_whether_in_use(key)
    for warning in bench.comparison.warnings(key):
        say(warning, "warning")
    fit = bench.fit(key)
    if not fit.converged:
        say(fit.status, "error")
    bullets(fit.notes)
    _effects(bench, key)
    _against_real(bench, key)
    st.header("How the fit settled")
    say("Fitting improves the model step by step. A line that levels off has settled.", "note")
    side_by_side(charts.losses(fit.joint.regression.losses), "Loss by step")


def _against_real(bench: Bench, key: str) -> None:
    fit = bench.fit(key)
    if fit.outcome.clock:
        st.header("What happened, beside what the model expects")
        say(
            "Dots and bands are what happened. If the model is good, its lines run in them.", "note"
        )
        found = bench.view(("curves", key), lambda: real_and_fitted_curves(fit, bench.sample))
        chart(curve_charts.against_model(*found), "Observed and fitted curves")
        return
    st.header("Real outcomes beside simulated ones")
    say("If the model is good, the two pictures look alike.", "note")
    with st.container(horizontal=True):
        if _colour(bench):
            names = bench.pick_predictors()
        else:
            names = [bench.pick_column("Across", fit.roles.plotted)]
    up = names[1] if len(names) == 2 else fit.outcome.name
    simulated(bench, key, names[0], up)


def _effects(bench: Bench, key: str) -> None:
    fit = bench.fit(key)
    st.header("Effects, with 95% intervals")
    say("Each holds all the others fixed. A ratio of 1, or a change of 0, is no effect.", "note")
    bullets(effects.coefficient_notes(fit), "note")
    if shrinkage := effects.shrinkage_note(fit):
        say(shrinkage)
    table(bench.view(("coefficients", key), lambda: effects.coefficients(fit)), "Coefficients")
    if shrinkage and st.toggle("Show the unshrunken figures", **kept("unshrunken")):
        sample = candidate_sample(bench.sample, key)
        textbook = bench.view(("textbook", key), lambda: effects.textbook(fit, sample))
        say(textbook.sentence)
        bullets(textbook.notes, "note")
        if textbook.table is not None:
            table(textbook.table, "Unshrunken coefficients")


def simulated(bench: Bench, key: str, x: str, y: str) -> None:
    """Two columns of the real patients, beside the same as one model draws them."""
    fit = bench.fit(key)
    cohorts = bench.view(("simulated", key), lambda: real_and_simulated(fit, bench.sample))
    views = {title: (cohort, _colour(bench)) for title, cohort in cohorts.items()}
    side_by_side(cohort_charts.scatter(views, x, y), "Real and simulated patients")


def _colour(bench: Bench) -> str | None:
    """Labels can be shown by colour; but not a status, which depends on how long it was awaited."""
    outcome = bench.sample.outcome
    return outcome.name if outcome.variable.levels and not outcome.clock else None
