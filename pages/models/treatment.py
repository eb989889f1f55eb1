"""What the treatment does on average, for whom, and how alike the groups were."""

from collections.abc import Callable

import streamlit as st

from core.charts import treatment as charts
from core.evaluation.candidates import fitted_sample
from core.evaluation.treatment.balance import Balance
from core.evaluation.treatment.effect import TreatmentEffect
from core.reports.treatment import TreatmentSection, every_arm

from ..shared.text import say
from ..shared.widgets import chart, pick
from .bench import Bench


def show(bench: Bench) -> None:
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
    bench.say_whether_in_use(key)
    if reason := bench.comparison.confounding(key):
        say(reason, "warning")
        return
    bench.warn_about(key)
    effect = _effect(bench, key)
    if not effect.values:
        say("Every patient had the same treatment, so there is nothing to compare.")
        return
    if arms := bench.view(("arms", key, focus), lambda: every_arm(effect, focus)):
        say(f"Each against {effect.fit.voice().framing.control}, on average over the cohort:")
        with st.columns([5, 1])[0]:
            chart(arms, "The average benefit of each treatment")
    value = effect.usual_value
    if len(effect.values) > 1:
        value = pick("In detail", effect.values, value, bench.token, format_func=_words(effect))
    about = ("treatment", key, value, focus)
    section = bench.view(about, lambda: TreatmentSection.of(effect, value, focus))
    say(" ".join(section.average[:2]), "lead")
    if more := section.average[2:]:
        say(" ".join(more))
    say(f"Ranges in brackets are 95% intervals. {section.adjustment}", "note")
    if section.variation:
        st.header("Does it help some patients more than others?")
        say(" ".join(section.variation))
    if section.forest:
        with st.columns([5, 1])[0]:
            chart(section.forest, "The benefit by subgroup")
        say(section.forest_note, "note")
    if section.balance:
        _groups(section.balance)


def _effect(bench: Bench, key: str) -> TreatmentEffect:
    fit = bench.fit(key)
    fit.check_converged()
    sample = fitted_sample(bench.sample, key, fit.settings)
    return bench.view(("effect", key), lambda: TreatmentEffect(fit, sample))


def _words(effect: TreatmentEffect) -> Callable[[float], str]:
    """Streamlit keeps a widget's functions, so they must not hold the cohort."""
    return {value: effect.words(value) for value in effect.values}.__getitem__


def _groups(balance: Balance) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.header("Were the groups alike?")
        say(balance.balance_sentence)
        chart(charts.balance(balance), "Balance between the groups")
        say(balance.note, "note")
    with right:
        st.header("Could each patient have been in either?")
        say(balance.overlap_sentence)
        chart(charts.overlap(balance), "Overlap between the groups")
