"""The linear and non-linear fits side by side. They are drawn before they are validated."""

from functools import partial
from typing import Any

import streamlit as st

from core.charts import models as charts
from core.errors import DataError
from core.evaluation.candidates import JOINT, NO_MODEL, model_label
from core.evaluation.simulation import real_points
from core.evaluation.surfaces import Surface, surface
from core.posterior.fit import Fit
from core.reports import tables
from core.study.imbalance import confounding_measurements

from ..shared.text import say
from ..shared.widgets import chart, kept, side_by_side
from .bench import Bench


def show(bench: Bench) -> None:
    opening = _opening(bench)
    with st.container(horizontal=True):
        remembered = _remembered(bench, opening)
        keys = st.multiselect(
            "Models to show", bench.candidates, opening, model_label, **remembered
        )
        names = bench.pick_predictors()
        focus = bench.pick_class()
    if not keys:
        say("Choose a model to show.")
    fits = _fits(bench, keys)
    if not fits:
        return
    first = next(iter(fits.values()))
    voice = first.voice(focus)
    measure, scale = voice.measure, voice.scale

    def along(*predictors: str) -> dict[str, Surface]:
        return {
            key: bench.view(
                ("surface", key, focus, predictors), partial(surface, fit, list(predictors), focus)
            )
            for key, fit in fits.items()
        }

    maps = along(*names) if len(names) == 2 else {}
    if maps:
        titled = {_title(key): found for key, found in maps.items()}
        figures = charts.surfaces(titled, scale, real_points(bench.sample, names, voice))
        say(f"Colour: {measure}.")
        side_by_side(figures, "Each model's surface, with the patients")
    say(
        "For a patient who is typical in all else. "
        "Blank means that the cohort has no such patients.",
        "note",
    )
    if voice.relative:
        say(tables.reference_note(first), "note")
    cautions = st.container()
    for index, (place, name) in enumerate(zip(st.columns(2), names, strict=False)):
        curves = {model_label(key): found for key, found in along(name).items()}
        with place:
            chart(charts.effect(curves, measure, scale), f"Effect curve {index + 1}")
    if len(maps) > 1:
        one, other = list(maps)[:2]
        title = f"{model_label(other)} {'over' if voice.relative else 'less'} {model_label(one)}"
        with st.columns([2, 1])[0]:
            say(f"Where the two differ: {title}", "title")
            figure = charts.difference(maps[other], maps[one], title, scale)
            chart(figure, "The difference between two models")
            say(f"{measure}. The paler the colour, the closer they agree.", "note")
    with cautions:
        for key in fits:
            bench.warn_about(key)
    if _opening(bench) != opening:  # The verdict has come, and is for another model.
        st.rerun()


def _remembered(bench: Bench, opening: list[str]) -> dict[str, Any]:
    return kept("shown", bench.token, bench.settings.method, *opening)


def _opening(bench: Bench) -> list[str]:
    """With the recommended model once that is known, unless the user has chosen others by then."""
    guess = _before_the_verdict(bench)
    is_untouched = st.session_state.get(_remembered(bench, guess)["key"], guess) == guess
    if not ("linear" in guess and is_untouched and bench.analysis.has_compared(bench.settings)):
        return guess
    best = bench.comparison.recommended
    return guess if best in (*guess, NO_MODEL) else ["linear", best]


def _before_the_verdict(bench: Bench) -> list[str]:
    """The line, beside the study's own curve or the usual one. Never a confounded model."""
    keys = bench.candidates
    if bench.view("confounded", partial(confounding_measurements, bench.sample)):
        return [JOINT] if JOINT in keys else []
    curves = [bench.analysis.chosen, "auto", "spline"]
    return ["linear", next(key for key in curves if key in keys and key != "linear")]


def _fits(bench: Bench, keys: list[str]) -> dict[str, Fit]:
    """One that cannot be fitted does not hide the others."""
    fits = {}
    for key in keys:
        try:
            fit = bench.fit(key)
            fit.check_converged()
        except DataError as error:
            say(f"{model_label(key)}: {error.plain}", "warning")
        else:
            fits[key] = fit
    return fits


def _title(key: str) -> str:
    return model_label(key) if key == "linear" else f"{model_label(key)} (non-linear)"
