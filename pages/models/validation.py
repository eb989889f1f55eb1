"""How well a model does on patients that it has not seen."""

from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.charts import cohort as cohort_charts
from core.charts import thresholds
from core.charts import validation as charts
from core.consult.consultation import Consultation
from core.evaluation.calibration import calibrate
from core.evaluation.candidates import model_label
from core.evaluation.decisions import LEVELS, threshold_to_find
from core.evaluation.sample_size import sample_size
from core.evaluation.stability import resampled, spread_sentence
from core.evaluation.subgroups import by_subgroup, regions
from core.evaluation.surfaces import spoken_estimate
from core.outcomes.scoring.cases import NO_CHANCES
from core.outcomes.scoring.judged import Judged
from core.reports import tables
from core.sentences.framing import named_value
from core.sentences.trust import withheld

from ..shared import explorable
from ..shared.text import bullets, say
from ..shared.visit import Visit
from ..shared.widgets import chart, table, working
from .bench import Bench

_REFITS = 50


def checks(bench: Bench) -> None:
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
    bench.say_whether_in_use(key)
    bench.warn_about(key)
    judged = bench.comparison.judged[key].one_class(focus)
    calibration = bench.view(("calibration", key, focus), lambda: calibrate(judged))
    left, right = st.columns(2, gap="large")
    with left:
        if judged.is_relative:
            st.header("Are its odds ratios the right size?")
            say(tables.calibration(calibration))
            _finding_cases(bench, judged, key, focus)
        else:
            st.header("Do its predictions come true?")
            chart(charts.calibration(calibration, bench.sample.outcome.variable), "Calibration")
            say(tables.calibration(calibration), "note")
    if judged.events:
        _acting_on_the_event(bench, key, focus, place_for_roc=right)


def _finding_cases(bench: Bench, event: Judged, key: str, focus: int) -> None:
    def tabulate() -> dict[str, Any]:
        shares = tables.thresholds(event, threshold_to_find(event, LEVELS))
        return thresholds.by_cases_found(shares).packed()

    explorable.show("found", bench.view(("found", key, focus), tabulate))


def _acting_on_the_event(bench: Bench, key: str, focus: int, place_for_roc: DeltaGenerator) -> None:
    """The chosen model beside the simplest, if both are judged on the same patients."""
    rows = bench.comparison.rows
    events = {
        model_label(shown): bench.comparison.judged[shown].events[focus]
        for shown in (key, bench.keys[0])
        if (rows[shown] == rows[key]).all()
    }
    with place_for_roc:
        st.header("Does it tell patients apart?")
        chart(bench.view(("roc", key, focus), lambda: charts.roc(events)), "ROC curve")
        say("The ROC curve: the nearer the top left corner, the better.", "note")
    if bench.comparison.is_relative:
        return
    st.header("Is acting on it worthwhile?")

    def tabulate() -> dict[str, Any]:
        shares = tables.thresholds(events[model_label(key)], LEVELS)
        return thresholds.by_chance(events, shares).packed()

    explorable.show("threshold", bench.view(("threshold", key, focus), tabulate))


def for_whom(bench: Bench) -> None:
    comparison = bench.comparison
    with st.container(horizontal=True):
        key = bench.pick_model()
        names = [] if comparison.is_relative else bench.pick_predictors()
        focus = bench.pick_class()
    bench.say_whether_in_use(key)
    bench.warn_about(key)
    if comparison.is_relative:
        say(f"{NO_CHANCES} So each group has only its AUC: how well its cases are told apart.")
    else:
        _misses(bench, key, names, focus)
    _subgroups(bench, key, focus)


def _misses(bench: Bench, key: str, names: list[str], focus: int) -> None:
    comparison = bench.comparison
    found = bench.view(
        ("regions", key, focus, *names), lambda: regions(comparison, key, names, focus)
    )
    bullets(found.sentences)
    judged = comparison.judged[key]
    titles = [bench.sample.cohort.title(name) for name in names]
    has_rows = found.table.rows > 0
    misses = found.misses[has_rows]
    maps = [
        ("Where it misses", "Average miss", misses),
        ("Where it has too few patients", "Width of the interval", found.table.width[has_rows]),
    ]
    for place, (title, measure, values) in zip(st.columns(2), maps, strict=True):
        with place:
            st.header(title)
            figure = cohort_charts.band_map(
                judged.scale * values, titles, measure + judged.scale_words
            )
            chart(figure, title)
            if values is misses and misses.isna().any():
                say("Blank: under ten rows, too few to measure a miss.", "note")


def _subgroups(bench: Bench, key: str, focus: int) -> None:
    comparison = bench.comparison
    st.header("Results by subgroup")
    roles = bench.sample.roles
    name = bench.pick_column("Subgroups of", [*roles.plotted, *roles.optional])
    groups = bench.view(
        ("subgroups", key, focus, name), lambda: by_subgroup(comparison, key, name, focus)
    )
    if len(groups):
        table(tables.numeric(groups), "Results by subgroup")
    say("Groups of under ten rows are left out.", "note")


def enough(bench: Bench, visit: Visit) -> None:
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
    bench.say_whether_in_use(key)
    bench.warn_about(key)
    fit = bench.fit(key)
    size = bench.view(("size", key, focus), lambda: sample_size(fit, bench.comparison, key, focus))
    say(size.sentence, "lead")
    bullets(f"{criterion}: {count:,} patients" for criterion, count in size.needed.items())
    bullets(size.notes, "note")
    st.header("Would another cohort give the same answer?")
    _resampling(bench, visit, key, focus)


def _resampling(bench: Bench, visit: Visit, key: str, focus: int) -> None:
    fit = bench.fit(key)
    patient = Consultation.of(fit, visit.entered).patient(fit)
    known = [
        named_value(variable, value, studied.values)
        for variable, studied, value in zip(
            fit.variables, fit.support.ranges, patient.values(), strict=True
        )
        if value is not None
    ]
    say(f"For the patient on the Patient page: {', '.join(known)}.")
    if reason := fit.reasons(patient).iloc[0]:
        say(withheld(reason), "warning")
        return
    voice = fit.voice(focus)
    x = fit.read(patient).x
    if voice.relative:
        say(tables.reference_note(fit), "note")
        if np.allclose(x, fit.reference, equal_nan=True):
            say("This is that very patient, whose odds ratio is always 1. Enter another.")
            return
    about = ("resampled", key, repr(patient))
    if not (bench.has_view(about) or st.button(f"Resample the cohort and refit, {_REFITS} times")):
        return
    with working("Resampling") as progress:
        refits = bench.view(about, lambda: resampled(fit, bench.sample, patient, _REFITS, progress))
    estimates = voice.scale * refits[:, focus]
    from_all = voice.scale * spoken_estimate(fit, fit.joint, x).value[focus].item()
    say(spread_sentence(estimates, _REFITS))
    figure = charts.resampled(estimates, from_all, voice.measure)
    chart(figure, "The answer in resampled cohorts")
