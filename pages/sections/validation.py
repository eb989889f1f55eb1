"""How well a model does on patients that it has not seen."""

import streamlit as st

from core.charts import cohort as cohort_charts
from core.charts import validation as charts
from core.consult.panel import Consultation
from core.consult.wording import Wording, amount
from core.evaluation.calibration import calibrate
from core.evaluation.stability import resampled, sample_size, spread_sentence
from core.evaluation.subgroups import by_subgroup, regions
from core.evaluation.verdict import model_label
from core.reports import tables

from ..shared.visit import Visit
from ..shared.widgets import bullets, chart, kept, pick, say, table, working
from .comparison import Bench


def checks(bench: Bench) -> None:
    with st.container(horizontal=True):
        key, focus = bench.pick_model(), bench.pick_class()
    judged = bench.comparison.judged[key].one_class(focus)
    result = bench.view(("calibration", key, focus), lambda: calibrate(judged))
    first, second = st.columns(2, gap="large")
    with first:
        st.header("Do its predictions come true?")
        chart(charts.calibration(result, judged.classes), "Calibration")
        say(tables.calibration(result), "note")
    if not judged.classes:
        return
    named = {
        model_label(own): bench.comparison.judged[own].one_class(focus)
        for own in dict.fromkeys([key, bench.keys[0]])
    }
    with second:
        st.header("Does it tell patients apart?")
        chart(bench.view(("roc", key, focus), lambda: charts.roc(named)), "ROC curve")
        say("The ROC curve: the nearer the top left corner, the better.", "note")
    st.header("Is acting on it worthwhile?")
    first, second = st.columns(2, gap="large")
    with first:
        level = (
            st.slider(
                "Flag a patient whose chance, of 100, is at least", 1, 99, 50, **kept("threshold")
            )
            / 100
        )
        table(tables.threshold(judged, level), "At this threshold")
    with second:
        chart(charts.decision_curve(named, level), "Decision curve")
        say("The model helps at thresholds where its curve lies above both grey lines.", "note")


def for_whom(bench: Bench) -> None:
    comparison = bench.comparison
    with st.container(horizontal=True):
        key, names, focus = bench.pick_model(), bench.pick_predictors(), bench.pick_class()
    found = bench.view(
        ("regions", key, focus, *names), lambda: regions(comparison, key, names, focus)
    )
    bullets(found.sentences)
    scale, unit = (100, ", of 100") if comparison.sample.response.classes else (1, "")
    maps = {
        "error": ("Where it misses", "Average miss"),
        "width": ("Where it has too few patients", "Width of the interval"),
    }
    for place, (column, (title, measure)) in zip(st.columns(2), maps.items(), strict=True):
        with place:
            st.header(title)
            chart(cohort_charts.band_map(scale * found.table[column], names, measure + unit), title)
    st.header("Results by subgroup")
    name = pick(
        "Subgroups of", [own.name for own in comparison.sample.variables], None, bench.fitting.token
    )
    groups = bench.view(
        ("subgroups", key, focus, name), lambda: by_subgroup(comparison, key, name, focus)
    )
    if len(groups):
        table(tables.numeric(groups), "Results by subgroup")
    say("Groups of under ten rows are left out.", "note")


def enough(bench: Bench, here: Visit) -> None:
    with st.container(horizontal=True):
        key, focus = bench.pick_model(), bench.pick_class()
    fit = bench.fit(key)
    size = sample_size(fit, bench.comparison, key, focus)
    say(size.sentence, "lead")
    bullets(f"{criterion}: {count:,} patients" for criterion, count in size.needed.items())
    st.header("Would another cohort give the same answer?")
    patient = Consultation.of(fit, here.entered).values
    known = (
        f"{v.name} {amount(v, own)}" for v in fit.variables if (own := patient[v.name]) is not None
    )
    say(f"For the patient on the Patient page: {', '.join(known)}.")
    if reason := fit.reasons(patient).iloc[0]:
        return say(f"No number can be given. {reason}", "warning")
    about = ("resampled", key, repr(patient))
    if not (bench.has_view(about) or st.button("Resample the cohort and refit, 50 times")):
        return
    with working("Resampling") as progress:
        estimates = bench.view(
            about, lambda: resampled(fit, bench.fitting.sample, patient, progress=progress)
        )
    measure, scale = Wording(fit, focus).fitted_measure
    own = fit.predict(patient).iloc[0, 3 * focus]
    say(spread_sentence(scale * estimates[:, focus], 50))
    chart(
        charts.resampled(scale * estimates[:, focus], scale * own, measure),
        "The answer in resampled cohorts",
    )
