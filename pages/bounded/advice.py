"""Which should I use? Every method on the user's own score."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.bounded.advice import Advice, compare_bounded
from core.evaluation.analysis import Analysis
from core.evaluation.candidates import model_label
from core.memo import Memo
from core.reports import tables
from core.study.editing import without_outcome
from core.study.proposal import usable_columns
from core.study.settings import Settings

from ..shared import navigation
from ..shared.text import bullets, say
from ..shared.visit import Draft, current_visit
from ..shared.widgets import kept, pick, table, view, working
from .score_choice import NOISY, Score, turn_to_the_noisy_example

_KEY = (
    "Errors are in the score's own units, on held-out patients. "
    "Bias is best near 0, and coverage near 0.8."
)
_TESTING = "Testing each method on patients that it has not seen"
_OF_THE_EXAMPLE = Memo(8)
"""It is made up, so every visitor may share it."""


def show(score: Score) -> None:
    if score.analysis:
        _for_column(score, score.analysis)
    else:
        _for_example(score)


def _for_example(score: Score) -> None:
    if score.example != NOISY:
        say(
            "This example's points lie exactly on a curve, so they are no fair test of the "
            "methods. Choose your own score under Data, or try the example with noise."
        )
        st.button("Use the example with noise", on_click=turn_to_the_noisy_example)
        return
    say("To test your own score, choose its column under Data.")
    data, shape = score.data, _pick_shape()
    bounds = data.bounds
    compare = partial(compare_bounded, pd.DataFrame({"x": data.x, "y": data.y}), "y", ["x"])
    with working(_TESTING) as progress:
        advice = _OF_THE_EXAMPLE.get(
            (bounds, shape), partial(compare, bounds=bounds, model=shape, progress=progress)
        )
    _show(advice)


def _for_column(score: Score, analysis: Analysis) -> None:
    study = analysis.study
    roles = analysis.sample.roles
    name = score.column
    cohort = analysis.sample.cohort
    others = [column for column in usable_columns(cohort) if column != name]
    opening = [column for column in roles.predictors if column in others]
    with st.container(horizontal=True):
        predictors = st.multiselect(
            "Predictors",
            others,
            opening,
            cohort.titles.__getitem__,
            **kept("predictors", analysis.token, name),
        )
        shape = _pick_shape()
    categorical = [column for column in roles.categorical if column in predictors]
    # Whatever else might be asked of the rows has been, in setting the study up.
    about_rows: dict[str, Any] = {
        role: column or False for role, column in roles.about_rows.items()
    }
    about_rows |= {"out_of": False, "time": False, "exposure": False}
    treatment = roles.treatment if roles.treatment in predictors else None
    keywords: dict[str, Any] = {
        "bounds": score.data.bounds,
        "categorical": categorical,
        "treatment": treatment,
    }
    compare = partial(compare_bounded, study.cohort, name, predictors, **keywords, **about_rows)
    with working(_TESTING) as progress:
        advice = view(
            ("advice", score.token, shape, *predictors),
            partial(compare, model=shape, progress=progress),
        )
    _show(advice)
    if st.button("Make this score the study's outcome", type="primary"):
        for_score = replace(
            without_outcome(study.roles),
            outcome=name,
            predictors=tuple(predictors),
            categorical=tuple(column for column in study.roles.categorical if column != name),
            bounds=score.data.bounds,
            family=advice.family,
            baseline=None,
            optional=(),
            treatment=treatment,
            control=study.roles.control if treatment else None,
            harm=None if roles.harm in (name, *predictors) else roles.harm,
            out_of=None,
        )
        knows_design = "design" in study.answered
        current_visit().draft = Draft(
            study.source, for_score, knows_design=knows_design, settings=Settings(shape)
        )
        navigation.go(navigation.SET_UP)


def _pick_shape() -> str:
    return pick("Shape", ["linear", "auto"], format_func=model_label)


def _show(advice: Advice) -> None:
    say(advice.sentence, "lead")
    table(tables.numeric(advice.table.reset_index()), "Every method on held-out patients")
    bullets([_KEY, *advice.notes], "note")
