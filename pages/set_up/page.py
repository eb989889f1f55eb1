"""What was understood of a file, and what is still open. Nothing is fitted until the user says."""

import streamlit as st

from pages.set_up import cohort, deriving, later_export, purposes, reading
from pages.shared import navigation, receipt
from pages.shared.drafts import UploadedStudy
from pages.shared.visit import Draft, SavedModel, Visit, current_visit


def show(visit: Visit) -> None:
    draft = visit.draft = visit.draft or _of_the_present_study(visit)
    if isinstance(draft, UploadedStudy):
        purposes.saved_study(visit, draft)
        return
    if isinstance(draft, SavedModel):
        purposes.saved_model(visit, draft)
        return
    asked, preview = st.columns([6, 5], gap="large")
    with asked:
        purposes.choose(draft)
        is_list = draft.purpose == "list"
        waits = purposes.own_cohort(visit, draft) or later_export.show(visit, draft)
        if is_list and not waits:
            purposes.list_to_score(visit, draft)
        elif not waits:
            cohort.questions(visit, draft)
    with preview:
        reading.first_rows(draft)
    if waits:
        return
    with preview:
        deriving.offered(draft)
    if not is_list:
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
