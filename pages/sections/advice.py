"""Which should I use? Every method on the user's own score."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.bounded import explorer
from core.bounded.advice import compare_bounded
from core.cohort.proposal import usable_columns
from core.evaluation.verdict import model_label
from core.reports import tables

from ..shared import visit
from ..shared.visit import Draft
from ..shared.widgets import bullets, kept, pick, say, table, view, working
from .score_choice import Score


def show(score: Score) -> None:
    data, fitting = score.data, score.fitting
    if not fitting:
        say(
            "This is the example of noisy proportions. To test your own score, "
            "choose its column under Data."
        )
        data = explorer.example(explorer.EXAMPLES[-1], data.bounds)
    with st.container(horizontal=True):
        if fitting:
            cohort, roles = fitting.file.cohort, fitting.sample.roles
            others = [name for name in usable_columns(cohort) if name != data.name]
            start = [name for name in roles.predictors if name in others]
            predictors = st.multiselect(
                "Predictors", others, start, **kept("predictors", fitting.token, data.name)
            )
            categorical = [name for name in roles.categorical if name in predictors]
        else:
            cohort, predictors, categorical = (
                pd.DataFrame({"x": data.x, data.name: data.y}),
                ["x"],
                [],
            )
        model = pick("Shape", ["linear", "auto"], format_func=model_label)
    with working("Testing each method on patients that it has not seen") as progress:
        advice = view(
            ("advice", score.token, model, *predictors),
            lambda: compare_bounded(
                cohort,
                data.name,
                predictors,
                bounds=data.bounds,
                categorical=categorical,
                model=model,
                patient_id=fitting.sample.roles.patient_id if fitting else None,
                progress=progress,
            ),
        )
    say(advice.sentence, "lead")
    table(tables.numeric(advice.table.reset_index()), "Every method on held-out patients")
    key = (
        "Errors are in the score's own units, on held-out patients. "
        "Bias is best near 0, and coverage near 0.8."
    )
    bullets([key, *advice.notes], "note")
    if fitting and advice.family and st.button("Make this score the study's outcome"):
        keep = replace(
            fitting.roles, event=None, good=None, phrase=None, baseline=None, optional=()
        )
        chosen = replace(
            keep,
            outcome=data.name,
            predictors=tuple(predictors),
            bounds=data.bounds,
            family=advice.family,
        )
        visit.current().draft = Draft(fitting.file, chosen)
        st.rerun()
