"""Seeing the fits: their shapes side by side, and one of them in detail."""

from functools import partial

import streamlit as st

from core.charts import cohort as cohort_charts
from core.charts import models as charts
from core.consult.wording import Wording
from core.evaluation.simulation import real_and_simulated, real_points
from core.evaluation.surfaces import Surface, surface
from core.evaluation.verdict import model_label
from core.reports import tables

from ..shared.widgets import bullets, chart, kept, say, table
from .comparison import Bench


def shapes(bench: Bench) -> None:
    start = list(dict.fromkeys([bench.keys[0], bench.comparison.recommended]))
    with st.container(horizontal=True):
        keys = st.multiselect(
            "Models to show",
            bench.keys,
            start,
            model_label,
            **kept("shown", bench.fitting.token, *bench.keys),
        )
        names, focus = bench.pick_predictors(), bench.pick_class()
    if not keys:
        return say("Choose a model to show.")
    fits = {key: bench.fit(key) for key in keys}
    measure, scale = Wording(fits[keys[0]], focus).fitted_measure

    def along(*names: str) -> dict[str, Surface]:
        return {
            model_label(key): bench.view(
                ("surface", key, focus, names), partial(surface, fit, list(names), focus)
            )
            for key, fit in fits.items()
        }

    say(
        "For a patient who is typical in all else. "
        "Blank means that the cohort has no such patients.",
        "note",
    )
    if len(names) == 2:
        maps = along(*names)
        points = real_points(bench.fitting.sample, names)
        chart(
            charts.surfaces(maps, measure, scale, points), "Each model's surface, with the patients"
        )
    places = st.columns(2)
    for index, name in enumerate(names):
        with places[index]:
            chart(charts.effect(along(name), measure, scale), f"Effect curve {index + 1}")
    if len(names) == 2 and len(keys) > 1:
        (first, one), (second, other) = list(maps.items())[:2]
        with st.columns([2, 1])[0]:
            chart(
                charts.difference(other, one, f"{second} less {first}", scale),
                "The difference between two models",
            )


def one_fit(bench: Bench) -> None:
    with st.container(horizontal=True):
        key, names = bench.pick_model(), bench.pick_predictors()
    fit = bench.fit(key)
    say(fit.status, "plain" if fit.converged else "error")
    bullets(fit.notes)
    chart(charts.losses(fit.chain.outcome.losses), "Loss by step")
    st.header("Effects, with 95% intervals")
    say(
        "Each holds all the others fixed. An odds ratio of 1, or a change of 0, is no effect.",
        "note",
    )
    table(bench.view(("coefficients", key), lambda: tables.coefficients(fit)), "Coefficients")
    st.header("Real outcomes beside simulated ones")
    say("If the model is good, the two pictures look alike.", "note")
    outcome = fit.outcome.name
    x, y = names if fit.response.classes and len(names) == 2 else (names[0], outcome)
    simulated(bench, key, x, y)


def simulated(bench: Bench, key: str, x: str, y: str) -> None:
    """Two columns of the real patients, beside the same as one model draws them."""
    fit, sample = bench.fit(key), bench.fitting.sample
    cohorts = bench.view(("simulated", key), lambda: real_and_simulated(fit, sample))
    colour = fit.outcome.name if fit.response.classes else None
    views = {title: (own, colour) for title, own in cohorts.items()}
    chart(cohort_charts.scatter(views, x, y), "Real and simulated patients")
