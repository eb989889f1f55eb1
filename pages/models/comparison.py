"""The verdict, every model's scores, and the choice of the Patient page's model."""

import streamlit as st

from core.charts import validation as charts
from core.evaluation.analysis import Analysis
from core.evaluation.candidates import JOINT, NO_MODEL, model_label
from core.evaluation.comparison import Comparison
from core.reports import tables
from core.study.settings import MOST_DEGREE, MOST_HIDDEN, Settings

from ..shared.visit import Visit
from ..shared.widgets import bullets, chart, kept, pick, say, table, working
from .bench import Bench

_METHODS = {"laplace": "With gentle priors (Laplace)", "mle": "Maximum likelihood"}
_METHOD = kept("method")
_SHAPES = (
    "Linear: each predictor's effect is a straight line. Polynomial, Splines and Neural network: "
    "three kinds of curve. Automatic: curves only as far as the data support them."
)
_JOINT = "Joint: also learns from the optional measurements, and is tested without and with them."


def verdict(analysis: Analysis) -> Bench:
    top = st.empty()
    settings = _ask_settings(analysis.study.settings)
    interim = st.empty()

    def so_far(comparison: Comparison) -> None:
        with interim:
            table(tables.comparison_table(comparison), "Scores so far")

    with (
        top.container(),
        working("Testing each model on patients that it has not seen") as progress,
    ):
        comparison = analysis.compare(settings, progress=progress, so_far=so_far)
    interim.empty()
    with top:
        in_use = analysis.chosen, analysis.study.settings
        say(tables.verdict(comparison, *in_use, "The Patient page uses"), "lead")
    if settings.method == "mle" and comparison.recommended == NO_MODEL:
        back = {_METHOD["key"]: Settings.method}
        st.button("Go back to the default method", on_click=lambda: st.session_state.update(back))
    if clock := analysis.sample.outcome.clock:
        say(f"Chances and scores here are {clock.by(clock.horizon)}. Set-up changes that.", "note")
    return Bench(analysis, comparison)


def scores(bench: Bench, visit: Visit) -> None:
    comparison = bench.comparison
    table(tables.comparison_table(comparison), "Cross-validated scores")
    for warning in tables.comparison_warnings(comparison):
        say(warning, "warning")
    picture, choice = st.columns([3, 2], gap="large")
    if bench.keys:
        with picture:
            say(tables.ranking_note(comparison), "note")
            chart(charts.ranking(comparison), "Paired differences between models")
    with choice:
        say(f"The Patient page uses: {tables.model_name(visit.fit)}.")
        if confounding := comparison.confounding("linear"):
            say(confounding, "note")
        if bench.usable:
            _choose(bench)
    notes = [
        f"Scores are on held-out patients ({comparison.fold_count}-fold cross-validation), "
        "with 95% intervals. Lower is better for losses and errors.",
        _SHAPES,
        *comparison.judged[NO_MODEL].glossary,
    ]
    if JOINT in bench.keys:
        notes.append(_JOINT)
    bullets([*notes, *bench.sample.notes], "note")


def _choose(bench: Bench) -> None:
    """With no recommendation, no model is chosen for the user."""
    comparison = bench.comparison
    first = comparison.recommended
    options = bench.usable if first in bench.usable else [NO_MODEL, *bench.usable]
    key = pick(
        "Model for the Patient page", options, first, bench.token, first, format_func=model_label
    )
    if key not in (JOINT, NO_MODEL) and bench.sample.roles.optional:
        say("This model does not read, or adjust for, the optional measurements.", "note")
    if st.button("Use this model", disabled=key == NO_MODEL):
        bench.use(key, comparison.settings)


def _ask_settings(chosen: Settings) -> Settings:
    """They start as the study has them, which matters for one that was opened again."""
    with st.expander("Model settings"):
        first, second, third = st.columns(3)
        degree = first.slider(
            "Degree of the polynomial", 1, MOST_DEGREE, chosen.degree, **kept("degree")
        )
        hidden = second.slider(
            "Units in the network", 1, MOST_HIDDEN, chosen.hidden, **kept("hidden")
        )
        method = third.selectbox(
            "Method",
            _METHODS,
            list(_METHODS).index(chosen.for_refits.method),
            _METHODS.__getitem__,
            **_METHOD,
        )
    return Settings("linear", method, degree, hidden, chosen.seed).for_comparison
