"""The model report, and the saved model."""

import streamlit as st

from core.inference.saving import dumps
from core.reports.report import report_for

from ..shared.study import Study
from ..shared.widgets import download, say, working


def show(study: Study) -> None:
    fit = study.fit
    first, second = st.columns(2, gap="large")
    if study.fitting:
        with first:
            st.header("Model report")
            say(
                "One file for a review committee, in the order that TRIPOD+AI asks for. It works "
                "offline, prints well, and holds no patient's row."
            )
            with working("Validating the models") as progress:
                comparison = study.fitting.compare(fit.settings, progress)
            fit = comparison.attach(fit, study.key)
            if study.key in comparison.judged:
                download(
                    "Model report", lambda: report_for(fit, comparison, study.key), "report.html"
                )
            else:
                say(f"This model could not be validated. {' '.join(comparison.failures)}", "error")
    with second if study.fitting else first:
        st.header("Saved model")
        say(
            "A colleague who uploads it gets the Patient page without the cohort. It holds no "
            "patient's row or ID. Reloading this page forgets the study, so save it first."
        )
        download("Saved model", lambda: dumps(fit), "model.json")
