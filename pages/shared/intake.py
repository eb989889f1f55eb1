"""What becomes of an uploaded file."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.cohort.files.workbook import sheet_names
from core.errors import DataError
from core.memo import new_token
from core.posterior.fit import Fit
from core.progress import Progress
from core.study.proposal import is_list_to_score, is_settled, propose_roles
from core.study.study import Source, Study

from . import navigation, server
from .visit import Draft, ModelInUse, current_visit, start_over
from .widgets import working


def uploader(label: str, name: str) -> UploadedFile | None:
    return st.file_uploader(label, key=f"{name}-{current_visit().uploader}")


def take_study(upload: UploadedFile) -> None:
    """A saved model, a list to score, or a cohort. A cohort is fitted if it raises no question."""
    visit = current_visit()
    content = upload.getvalue()
    is_list = False
    with _taking(upload), working("Reading the file and fitting its model") as progress:
        if upload.name.lower().endswith(".json") or content[:1] == b"{":
            start_over(ModelInUse(Fit.from_bytes(content)))
        else:
            source = Source.read(content, upload.name)
            is_list = is_list_to_score(source.cohort, visit.fit.roles)
            if is_list:
                visit.to_score = source
                visit.draft = None
            else:
                _take_cohort(source, progress)
    if is_list:
        st.switch_page(navigation.page("share"))
    st.rerun()


def _take_cohort(source: Source, progress: Progress) -> None:
    proposal = propose_roles(source.cohort)
    settled = proposal.evident and is_settled(source.cohort, proposal.roles)
    if not settled or len(sheet_names(source.content)) > 1:
        current_visit().draft = Draft(source, proposal.roles)
        return
    try:
        start_over(ModelInUse.of(Study(source, proposal.roles), progress))
    except DataError as error:
        current_visit().draft = Draft(source, proposal.roles, problem=str(error))


def take_list(upload: UploadedFile) -> None:
    with _taking(upload), working("Reading the list"):
        current_visit().to_score = Source.read(upload.getvalue(), upload.name)
    st.rerun()


@contextmanager
def _taking(upload: UploadedFile) -> Iterator[None]:
    """Empty the uploader afterwards, whatever came of the file."""
    visit = current_visit()
    try:
        yield
        visit.refusal = ""
    except DataError as error:
        visit.refusal = f"{upload.name} was not used. {error}"
    except Exception:
        visit.uploader = new_token()
        raise
    visit.uploader = new_token()
    server.drop_uploads()
