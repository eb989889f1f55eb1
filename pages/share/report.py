"""The model report."""

import streamlit as st

from core.evaluation.comparison import Comparison
from core.reports.report import report_for

from ..shared.text import say
from ..shared.visit import Visit
from ..shared.widgets import download, working
from . import account


def show(visit: Visit) -> Comparison:
    analysis = visit.analysis
    assert analysis
    st.header("Model report")
    say(
        "One file for a journal or a review committee, with the full model and a TRIPOD+AI "
        "checklist. It works offline, prints well, and holds no patient's row."
    )
    with working("Validating the models") as progress:
        comparison = analysis.compare_for_report(progress=progress)
    if analysis.chosen not in comparison.judged:
        say(f"This model could not be validated. {' '.join(comparison.failures)}", "error")
        return comparison
    if fault := comparison.fault(analysis.chosen):
        say(fault, "error")

    def with_latest_words() -> str:
        return report_for(visit.analysis or analysis, comparison)

    download("Model report", with_latest_words, "report.html")
    account.show()
    return comparison
