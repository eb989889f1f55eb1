"""What becomes of an uploaded file."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.cohort.files.workbook import sheet_names
from core.cohort.proposal import is_list_to_score, is_settled, propose_roles
from core.errors import DataError
from core.inference.saving import loads
from core.progress import Progress

from . import navigation, server, visit
from .study import File, Study, new_token
from .visit import Draft
from .widgets import working


def uploader(label: str, name: str) -> UploadedFile | None:
    return st.file_uploader(label, key=f"{name}-{visit.current().uploader}")


def take_study(upload: UploadedFile) -> None:
    """A saved model, a list to score, or a cohort. A cohort is fitted if it raises no question."""
    here, content, scoring = visit.current(), upload.getvalue(), False
    with _taking(upload), working("Reading the file and fitting its model") as progress:
        if upload.name.lower().endswith(".json") or content[:1] == b"{":
            visit.start_over(Study(loads(content)))
        elif is_list_to_score(
            (file := File.read(content, upload.name)).cohort, here.study.fit.roles
        ):
            here.to_score, here.draft, scoring = file, None, True
        else:
            _take_cohort(file, progress)
    if scoring:
        st.switch_page(navigation.page("share"))
    st.rerun()


def _take_cohort(file: File, progress: Progress) -> None:
    proposal, problem = propose_roles(file.cohort), ""
    settled = proposal.evident and is_settled(file.cohort, proposal.roles)
    if settled and len(sheet_names(file.content)) < 2:
        try:
            return visit.start_over(Study.begin(file, proposal.roles, progress))
        except DataError as error:
            problem = str(error)
    visit.current().draft = Draft(file, proposal.roles, problem)


def take_list(upload: UploadedFile) -> None:
    with _taking(upload), working("Reading the list"):
        visit.current().to_score = File.read(upload.getvalue(), upload.name)
    st.rerun()


@contextmanager
def _taking(upload: UploadedFile) -> Iterator[None]:
    """Empty the uploader afterwards, whatever came of the file."""
    here = visit.current()
    try:
        yield
        here.refusal = ""
    except DataError as error:
        here.refusal = f"{upload.name} was not used. {error}"
    except Exception:
        here.uploader = new_token()
        raise
    here.uploader = new_token()
    server.drop_uploads()
