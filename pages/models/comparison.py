"""Every model's scores, and the choice of the Patient page's model."""

import streamlit as st

from core.charts import validation as charts
from core.evaluation.candidates import JOINT, NO_MODEL, model_label
from core.evaluation.comparison import Comparison
from core.reports import tables

from ..shared.text import bullets, say
from ..shared.visit import Visit
from ..shared.widgets import chart, pick, table
from .bench import Bench

_SHAPES = (
    "Linear: each predictor's effect is a straight line. Polynomial, Splines and Neural network: "
    "three kinds of curve. Automatic: curves only as far as the data support them."
)
_JOINT = "Joint: also learns from the optional measurements, and is tested without and with them."


def show(bench: Bench, visit: Visit) -> None:
    place = st.container(key="scores").empty()

    def so_far(comparison: Comparison) -> None:
        with place:
            table(tables.comparison_table(comparison), "Scores so far")

    comparison = bench.verdict.reach(so_far)
    with place:
        _scores(comparison)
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


def _scores(comparison: Comparison) -> None:
    """The recommended model comes first."""
    scores = tables.comparison_table(comparison).set_axis(list(comparison.held_out))
    best = comparison.recommended
    if best != NO_MODEL:
        scores.loc[best, "Model"] += " (recommended)"
        scores = scores.loc[[best, *scores.index.drop(best)]]
    table(scores, "Cross-validated scores", marks_first=best != NO_MODEL)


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
    if bench.button("Use this model", disabled=key == NO_MODEL):
        bench.use(key)
