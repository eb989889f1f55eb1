"""The verdict, every model's scores, and the choice of the Patient page's model."""

import streamlit as st

from core.charts import validation as charts
from core.evaluation.analysis import Analysis
from core.evaluation.candidates import JOINT, NO_MODEL
from core.evaluation.comparison import Comparison
from core.reports import tables
from core.study.settings import MOST_DEGREE, MOST_HIDDEN, Settings

from ..shared.visit import Visit
from ..shared.widgets import bullets, chart, kept, pick, say, table, working
from .bench import Bench

_METHODS = {"laplace": "With gentle priors (Laplace)", "mle": "Maximum likelihood"}
_SHAPES = (
    "Linear: each predictor's effect is a straight line. Polynomial, Splines and Neural network: "
    "three kinds of curve. Automatic: curves only as far as the data support them."
)
_JOINT = "Joint: also learns from the optional measurements, and is tested without and with them."


def verdict(analysis: Analysis) -> Bench:
    top = st.empty()
    settings = _ask_settings()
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
        say(comparison.verdict, "lead")
    if clock := analysis.sample.outcome.clock:
        say(f"Chances and scores here are {clock.by(clock.horizon)}. Set-up changes that.", "note")
    return Bench(analysis, comparison)


def scores(bench: Bench, visit: Visit) -> None:
    comparison = bench.comparison
    table(tables.comparison_table(comparison), "Cross-validated scores")
    for failure in comparison.failures:
        say(failure, "warning")
    picture, choice = st.columns([3, 2], gap="large")
    with picture:
        say(
            "Each model against the recommended one. A bar that crosses the dotted line is no "
            "clear difference, and a gap under 0.5% of the loss is too small to matter.",
            "note",
        )
        chart(charts.ranking(comparison), "Paired differences between models")
    with choice:
        say(f"The Patient page uses: {tables.model_name(visit.fit)}.")
        key = bench.pick_model("Model for the Patient page", comparison.recommended)
        if key != JOINT and bench.sample.roles.optional:
            say("This model does not read, or adjust for, the optional measurements.", "note")
        if st.button("Use this model"):
            bench.use(key, comparison.settings)
    notes = [
        f"Scores are on held-out patients ({comparison.fold_count}-fold cross-validation), "
        "with 95% intervals. Lower is better for losses and errors.",
        _SHAPES,
        *comparison.judged[NO_MODEL].glossary,
    ]
    if JOINT in bench.keys:
        notes.append(_JOINT)
    bullets([*notes, *bench.sample.notes], "note")


def _ask_settings() -> Settings:
    with st.expander("Model settings"):
        first, second, third = st.columns(3)
        degree = first.slider(
            "Degree of the polynomial", 1, MOST_DEGREE, Settings.degree, **kept("degree")
        )
        hidden = second.slider(
            "Units in the network", 1, MOST_HIDDEN, Settings.hidden, **kept("hidden")
        )
        with third:
            method = pick("Method", list(_METHODS), format_func=_METHODS.get)
    return Settings("linear", method, degree, hidden).for_comparison
