"""A list of new patients: their estimates, and the model against any outcomes they have."""

import streamlit as st

from core.charts import validation as charts
from core.evaluation.external import has_outcomes, validate_externally
from core.reports import tables
from core.reports.scoring import score, summary
from core.reports.spreadsheets import MOST_WORKBOOK_ROWS, to_csv, to_workbook
from core.study.study import Source

from ..shared import intake, reading, receipt
from ..shared.visit import ModelInUse, Visit
from ..shared.widgets import bullets, chart, download, rows, say, table, view

_MOST_ROWS = 500
_KEY = (
    "estimate: the chance, from 0 to 1, or the expected score; lower and upper: its 95% interval. "
    "benefit: the estimate less the same patient's under compared_with, so below 0 means less of "
    "the outcome, whether that is good or bad. support: ok, "
    "sparse (few similar patients) or outside."
)


def show(visit: Visit) -> None:
    fit = visit.fit
    say(
        f"The list needs {', '.join(fit.roles.predictors)}. "
        f"If it also has {fit.outcome.name}, the model is checked against it."
    )
    with st.columns(2)[0]:
        upload = intake.uploader("Upload a list to score", "list")
    if upload:
        intake.take_list(upload)
    source = visit.to_score
    if source is None:
        return
    doubts = [doubt for doubt in source.cohort.doubts.values() if fit.reads(doubt.column)]
    receipt.show(source.cohort)
    if changed := reading.settle(source, doubts) or reading.options(source):
        visit.to_score = changed
        st.rerun()
    _scored_list(visit.model, source)
    if has_outcomes(fit, source.cohort):
        _external_validation(visit.model, source)


def _scored_list(model: ModelInUse, source: Source) -> None:
    cohort = source.cohort
    scored = view(("scored", model.token, source.token), lambda: score(model.fit, cohort))
    say(f"{cohort.name}. {summary(scored)}", "lead")
    bullets(cohort.skipped, "note")
    given = len(cohort.kinds)
    results_first = [0, *range(given, scored.shape[1]), *range(1, given)]
    rows(scored.iloc[:_MOST_ROWS, results_first], "The scored list")
    say(_KEY, "note")
    with st.container(horizontal=True):
        if len(scored) <= MOST_WORKBOOK_ROWS:
            download("Scored list as a workbook", lambda: to_workbook(scored), "scored.xlsx")
        download("Scored list as CSV", lambda: to_csv(scored), "scored.csv")


def _external_validation(model: ModelInUse, source: Source) -> None:
    fit = model.fit
    st.header("The model on these patients (external validation)")
    result = view(
        ("external", model.token, source.token), lambda: validate_externally(fit, source.cohort)
    )
    left, right = st.columns(2, gap="large")
    with left:
        say(f"On the {result.rows:,} rows with an outcome and an estimate, with 95% intervals:")
        bullets(f"{name}: {text}" for name, text in tables.scores(result.scores).items())
        table(tables.numeric(result.differences), "How these patients differ")
    with right:
        for index, calibration in enumerate(result.calibrations):
            chart(charts.calibration(calibration), f"Calibration {index + 1}")
            name = f"“{fit.classes[index]}”. " if fit.classes else ""
            say(name + tables.calibration(calibration), "note")
