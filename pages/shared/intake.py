"""What becomes of an uploaded file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.cohort.examples import Example
from core.cohort.ihh import DEMONSTRATION_NAME
from core.errors import DataError
from core.evaluation.own_cohort import likely_roles
from core.evaluation.saved_study import SavedStudy
from core.memo import new_token
from core.posterior.fit import Fit
from core.progress import Progress
from core.saving import study_file
from core.study import intake
from core.study.proposal import propose_roles
from core.study.study import Source, Study

from . import navigation, sessions
from .drafts import LaterExport, UploadedStudy
from .visit import Draft, ListToScore, ModelInUse, SavedModel, current_visit, replace_study
from .widgets import working


def uploader(label: str, name: str) -> UploadedFile | None:
    return st.file_uploader(label, key=f"{name}-{current_visit().uploader}")


def take_file(upload: UploadedFile) -> None:
    """Every file goes to set-up, but for one just like the demonstration's."""
    visit = current_visit()
    content = upload.getvalue()
    with _taking(upload), working("Reading the file") as progress:
        if _is_study(upload.name, content):
            _take_study(upload.name, SavedStudy.from_bytes(content))
        elif upload.name.lower().endswith(".json") or content[:1] == b"{":
            visit.draft = SavedModel(upload.name, ModelInUse(Fit.from_bytes(content)))
        else:
            _take_table(Source.read(content, upload.name), progress)
    if current_visit().draft and not visit.refusal:
        navigation.go(navigation.SET_UP)
    st.rerun()


def _is_study(name: str, content: bytes) -> bool:
    return study_file.is_study(content) or name.lower().endswith(study_file.SUFFIX)


def _take_study(name: str, saved: SavedStudy) -> None:
    analysis = saved.analysis()
    model = ModelInUse(analysis.chosen_fit() if analysis else saved.fit, analysis)
    current_visit().draft = UploadedStudy(name, model, saved)


def _take_table(source: Source, progress: Progress) -> None:
    visit = current_visit()
    model = visit.fit.source
    shows_demonstration = visit.analysis and model.fictional and model.name == DEMONSTRATION_NAME
    if shows_demonstration and intake.is_like_the_demonstration(source.cohort):
        with suppress(DataError):  # Set-up will say why.
            replace_study(ModelInUse.of(Study(source, propose_roles(source.cohort)), progress))
            return
    as_list = _as_list(source)
    is_list = intake.is_list_to_score(as_list.cohort, visit.fit.roles, model.fictional)
    visit.draft = (
        Draft(as_list, propose_roles(as_list.cohort), "list") if is_list else _as_cohort(source)
    )


def _as_cohort(source: Source) -> Draft:
    """With the settings of the study or the model that is open, if they are evidently for it."""
    visit = current_visit()
    roles = None
    if visit.analysis is None:
        roles = likely_roles(visit.fit, source.cohort)
    elif not visit.analysis.study.cohort.fictional:
        with suppress(DataError):  # Set-up offers them, and will then say why.
            draft = LaterExport.of(visit.analysis.study, source)
            if draft.carried and draft.carried.is_later_export:
                return draft
    return Draft(source, roles or propose_roles(source.cohort))


def take_list(upload: UploadedFile) -> None:
    with _taking(upload), working("Reading the list"):
        content = upload.getvalue()
        if _is_study(upload.name, content):
            source = SavedStudy.from_bytes(content).study.source
        else:
            source = Source.read(content, upload.name)
        current_visit().to_score = ListToScore(_as_list(source))
    st.rerun()


def take_example(example: Example) -> None:
    source = Source.read(example.path.read_bytes(), example.file_name)
    roles = replace(propose_roles(source.cohort), design="randomised")
    current_visit().draft = Draft(source, roles, knows_design=True)
    navigation.go(navigation.SET_UP)


def _as_list(source: Source) -> Source:
    if analysis := current_visit().analysis:
        with suppress(DataError):  # Scoring will name the column that the list then lacks.
            return intake.read_like(source, analysis.study)
    return source


@contextmanager
def _taking(upload: UploadedFile) -> Iterator[None]:
    """Empty the uploader afterwards, whatever came of the file."""
    visit = current_visit()
    try:
        yield
        visit.refusal = ""
    except DataError as error:
        visit.refusal = f"{upload.name} was not used. {error.plain}"
    except Exception:
        visit.uploader = new_token()
        raise
    visit.uploader = new_token()
    sessions.drop_uploads()
