"""Save study: the one download that holds the cohort."""

import streamlit as st

from core.evaluation.saved_study import SavedStudy
from core.saving.study_file import file_name

from ..shared.text import say
from ..shared.visit import Visit
from ..shared.widgets import download


def show(visit: Visit) -> None:
    if visit.analysis is None:
        return

    def content() -> bytes:
        analysis, fit = visit.analysis, visit.fit
        assert analysis
        if not analysis.unsettled:  # The page below works these out for the report.
            comparison = analysis.compare_for_report()
            fit = comparison.scoring(fit, analysis.chosen)
        return SavedStudy.of(analysis, fit).to_bytes()

    st.header("Keep this study")
    say(
        "One file with your data, answers, roles, labels and model. Upload it to go on where you "
        "left off, or to set up next month's export the same way. It holds every patient's row "
        "and is not encrypted, so store it as you would the cohort's own file."
    )
    name = file_name(visit.analysis.study.cohort.name)
    download("Save study (holds patient data)", content, name)
