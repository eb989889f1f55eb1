"""Seeing the fits: their shapes side by side, and one of them in detail."""

from functools import partial

import streamlit as st

from core.charts import cohort as cohort_charts
from core.charts import curves as curve_charts
from core.charts import models as charts
from core.evaluation.candidates import candidate_sample, model_label
from core.evaluation.simulation import real_and_fitted_curves, real_and_simulated, real_points
from core.evaluation.surfaces import Surface, surface
from core.reports import effects, tables

from ..shared.widgets import bullets, chart, kept, say, table
from .bench import Bench


def shapes(bench: Bench) -> None:
    opening = [key for key in bench.usable if key in ("linear", bench.comparison.recommended)]
    with st.container(horizontal=True):
        remembered = kept("shown", bench.token, *bench.keys)
        keys = st.multiselect("Models to show", bench.keys, opening, model_label, **remembered)
        names = bench.pick_predictors()
        focus = bench.pick_class()
    if not keys:
        say("Choose a model to show.")
        return
    for fault in filter(None, map(bench.comparison.fault, keys)):
        say(fault, "warning")
    fits = {key: bench.fit(key) for key in keys}
    voice = fits[keys[0]].voice(focus)
    measure, scale = voice.measure, voice.scale

    def along(*predictors: str) -> dict[str, Surface]:
        return {
            model_label(key): bench.view(
                ("surface", key, focus, predictors), partial(surface, fit, list(predictors), focus)
            )
            for key, fit in fits.items()
        }

    say(
        "For a patient who is typical in all else. "
        "Blank means that the cohort has no such patients.",
        "note",
    )
    if voice.relative:
        say(tables.reference_note(fits[keys[0]]), "note")
    maps = along(*names) if len(names) == 2 else {}
    if maps:
        figure = charts.surfaces(maps, measure, scale, real_points(bench.sample, names))
        chart(figure, "Each model's surface, with the patients")
    for index, (place, name) in enumerate(zip(st.columns(2), names, strict=False)):
        with place:
            chart(charts.effect(along(name), measure, scale), f"Effect curve {index + 1}")
    if len(maps) > 1:
        first, second = list(maps)[:2]
        title = f"{second} {'over' if voice.relative else 'less'} {first}"
        figure = charts.difference(maps[second], maps[first], title, scale)
        with st.columns([2, 1])[0]:
            chart(figure, "The difference between two models")


def one_fit(bench: Bench) -> None:
    with st.container(horizontal=True):
        key = bench.pick_model()
        names = bench.pick_predictors()
    for warning in filter(None, [bench.comparison.fault(key), bench.comparison.confounding(key)]):
        say(warning, "warning")
    fit = bench.fit(key)
    say(fit.status, "plain" if fit.converged else "error")
    bullets(fit.notes)
    chart(charts.losses(fit.joint.regression.losses), "Loss by step")
    _effects(bench, key)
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
    up = names[1] if len(names) == 2 and _colour(bench) else fit.outcome.name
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
    chart(cohort_charts.scatter(views, x, y), "Real and simulated patients")


def _colour(bench: Bench) -> str | None:
    """Labels can be shown by colour; but not a status, which depends on how long it was awaited."""
    outcome = bench.sample.outcome
    return outcome.name if outcome.variable.levels and not outcome.clock else None
