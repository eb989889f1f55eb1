"""The model report, and the saved model."""

import streamlit as st

from core.evaluation.analysis import Analysis
from core.evaluation.comparison import Comparison
from core.posterior.fit import Fit
from core.reports.report import report_for

from ..shared.visit import Visit
from ..shared.widgets import download, say, working


def show(visit: Visit) -> None:
    left, right = st.columns(2, gap="large")
    if visit.analysis is None:
        with left:
            _saved_model(visit.fit)
        return
    with left:
        comparison = _report(visit.analysis)
    with right:
        _saved_model(comparison.attach(visit.fit, visit.analysis.chosen))


def _report(analysis: Analysis) -> Comparison:
    st.header("Model report")
    say(
        "One file for a review committee, in the order that TRIPOD+AI asks for. It works "
        "offline, prints well, and holds no patient's row."
    )
    with working("Validating the models") as progress:
        comparison = analysis.compare(analysis.study.settings.for_comparison, progress=progress)
    if analysis.chosen in comparison.judged:
        download("Model report", lambda: report_for(analysis, comparison), "report.html")
    else:
        say(f"This model could not be validated. {' '.join(comparison.failures)}", "error")
    return comparison


def _saved_model(fit: Fit) -> None:
    st.header("Saved model")
    fit.check_shareable()
    say(
        "A colleague who uploads it gets the Patient page without the cohort. It holds no "
        "patient's row or ID. Reloading this page forgets the study, so save it first."
    )
    download("Saved model", fit.to_bytes, "model.json")
