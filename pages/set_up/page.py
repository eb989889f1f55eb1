"""What was understood of a file, and what is still open. Nothing is fitted until the user says."""

import streamlit as st

from pages.set_up import cohort, deriving, purposes, reading
from pages.shared import navigation, receipt
from pages.shared.visit import Draft, SavedModel, Visit, current_visit


def show(visit: Visit) -> None:
    draft = visit.draft = visit.draft or _of_the_present_study(visit)
    if isinstance(draft, SavedModel):
        purposes.saved_model(visit, draft)
        return
    asked, preview = st.columns([6, 5], gap="large")
    with asked:
        purposes.choose(draft)
        if draft.purpose == "cohort":
            cohort.questions(visit, draft)
        else:
            purposes.list_to_score(visit, draft)
    with preview:
        reading.first_rows(draft)
        deriving.offered(draft)
    if draft.purpose == "cohort":
        cohort.columns(visit, draft)
    deriving.form(draft)
    reading.options(draft)
    receipt.show(draft.source.cohort)


def _of_the_present_study(visit: Visit) -> Draft:
    if visit.analysis is None:
        navigation.go("patient")
    study = visit.analysis.study
    return Draft(study.source, study.roles, knows_design="design" in study.answered)


show(current_visit())
