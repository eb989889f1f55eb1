"""A list of new patients: their estimates, and the model against any outcomes they have."""

import streamlit as st

from core.charts import validation as charts
from core.evaluation.external import External, has_outcomes, validate_externally
from core.inference.fitted import Fit
from core.reports import tables
from core.reports.scoring import score, summary
from core.reports.spreadsheets import MOST_WORKBOOK_ROWS, to_csv, to_workbook

from ..shared import intake
from ..shared.visit import Visit
from ..shared.widgets import bullets, chart, download, rows, say, table, view
from . import reading, receipt

_KEY = (
    "estimate: the chance, from 0 to 1, or the expected score; lower and upper: its 95% interval. "
    "benefit: the estimate less the same patient's under compared_with, so below 0 means less of "
    "the outcome, whether that is good or bad. support: ok, "
    "sparse (few similar patients) or outside."
)


def show(here: Visit) -> None:
    fit, file = here.study.fit, here.to_score
    say(
        f"The list needs {', '.join(fit.roles.predictors)}. "
        f"If it also has {fit.outcome.name}, the model is checked against it."
    )
    with st.columns(2)[0]:
        upload = intake.uploader("Upload a list to score", "list")
    if upload:
        intake.take_list(upload)
    if file is None:
        return
    doubts = [own for own in file.cohort.doubts.values() if fit.reads(own.column)]
    receipt.show(file.cohort)
    if changed := reading.settle(file, doubts) or reading.options(file):
        here.to_score = changed
        st.rerun()
    scored = view(("scored", here.study.token, file.token), lambda: score(fit, file.cohort))
    say(f"{file.cohort.name}. {summary(scored)}", "lead")
    bullets(file.cohort.skipped, "note")
    own = len(file.cohort.kinds)
    rows(scored.iloc[:500, [0, *range(own, scored.shape[1]), *range(1, own)]], "The scored list")
    say(_KEY, "note")
    with st.container(horizontal=True):
        if len(scored) <= MOST_WORKBOOK_ROWS:
            download("Scored list as a workbook", lambda: to_workbook(scored), "scored.xlsx")
        download("Scored list as CSV", lambda: to_csv(scored), "scored.csv")
    if has_outcomes(fit, file.cohort):
        st.header("The model on these patients (external validation)")
        _external(
            fit,
            view(
                ("external", here.study.token, file.token),
                lambda: validate_externally(fit, file.cohort),
            ),
        )


def _external(fit: Fit, result: External) -> None:
    first, second = st.columns(2, gap="large")
    with first:
        say(f"On the {result.rows:,} rows with an outcome and an estimate, with 95% intervals:")
        bullets(f"{name}: {text}" for name, text in tables.scores(result.scores).items())
        table(tables.numeric(result.differences), "How these patients differ")
    with second:
        for index, own in enumerate(result.calibrations):
            chart(charts.calibration(own, bool(fit.response.classes)), f"Calibration {index + 1}")
            say(
                (f"“{fit.classes[index]}”. " if fit.classes else "") + tables.calibration(own),
                "note",
            )
