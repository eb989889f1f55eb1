"""What surrounds every page: which study it shows, the upload, and the way to set-up."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.cohort.examples import EXAMPLES
from core.sentences.voice import INTENDED_USE

from . import chart_loader, heading, intake, live_panel, memory, navigation, tab
from .panel_view import PanelView
from .text import say
from .visit import Draft, SavedModel, Visit, current_visit, forget_draft, opening_model, start_over
from .widgets import keep_choices, refusals

_EXAMPLES = [example.title for example in EXAMPLES]


def show(page: StreamlitPage) -> None:
    visit = current_visit()
    if visit.successor:
        start_over(visit.successor)
        memory.release_soon()
        st.rerun()
    keep_choices(visit)
    is_set_up = page.url_path == navigation.SET_UP
    if not is_set_up and _is_unchanged_study(visit):
        visit.draft = None
    _heading(page, visit, is_set_up)
    if visit.refusal:
        say(visit.refusal, "error")
        st.button("Dismiss", on_click=setattr, args=(visit, "refusal", ""))
    if visit.draft and not is_set_up:
        _remind_of(visit.draft)
    with refusals():
        page.run()
    say(_footer(visit), "note")
    chart_loader.show()


def _footer(visit: Visit) -> str:
    return INTENDED_USE if visit.is_blank else f"{_how_long()} {INTENDED_USE}"


def _how_long() -> str:
    return (
        "Your work stays with this tab, even if you reload, "
        f"and is forgotten after {tab.idle_time()} without use."
    )


def opening_screen() -> tuple[str, list[str], PanelView, str]:
    """What a new visitor's first page says, for `first_screen` to keep."""
    visit = Visit()
    return _source(visit), _EXAMPLES, live_panel.view(visit), _footer(visit)


def open_example(place: int) -> None:
    intake.take_example(EXAMPLES[place])


def _heading(page: StreamlitPage, visit: Visit, is_set_up: bool) -> None:
    about = f"File: {_name(visit.draft)}" if is_set_up and visit.draft else _source(visit)
    places = heading.show(page.title, about)
    with places.actions:
        if not is_set_up:
            _study_actions(visit)
        has_examples = is_set_up or navigation.is_first(page)
        if has_examples and (example := heading.examples(_EXAMPLES)) is not None:
            open_example(example)
    with places.upload:
        file = intake.uploader(heading.UPLOAD, "study")
    if file:
        intake.take_file(file)


def _study_actions(visit: Visit) -> None:
    """A click counts only for the studies that were held then, however late it is heard again.

    It is noted by a callback, since the next click may end this run before it comes this far.
    """
    undo, forget = f"undo-{visit.token}", f"forget-{visit.lineage}"
    if visit.previous:
        about = "Go back to the study before this one."
        st.button("Undo", undo, about, on_click=visit.undo)
    if visit.holds_data or visit.entered:
        opening = "demonstration" if opening_model().analysis else "opening model"
        about = f"And return to the {opening}. {_how_long()}"
        if st.button("Forget this data", forget, about, on_click=visit.forget):
            visit.forget()  # Just after Undo, which has dropped every callback.
            st.rerun()
    if visit.analysis:
        heading.set_up_button()


def _remind_of(draft: Draft | SavedModel) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"The set-up of {_name(draft)} is unfinished, and is not used on this page.", "warning")
        if st.button("Go on with it"):
            navigation.go(navigation.SET_UP)
        if st.button("Cancel it"):
            forget_draft()
            st.rerun()


def _is_unchanged_study(visit: Visit) -> bool:
    draft = visit.draft
    study = visit.analysis and visit.analysis.study
    if not (isinstance(draft, Draft) and study):
        return False
    return draft.source is study.source and draft.roles == study.roles


def _name(draft: Draft | SavedModel) -> str:
    if isinstance(draft, SavedModel):
        return draft.name
    cohort = draft.source.cohort
    return f"{cohort.name} (fictional)" if cohort.fictional else cohort.name


def _source(visit: Visit) -> str:
    source = visit.fit.source
    kind = "Cohort" if visit.analysis else "Saved model of"
    patients = "fictional patients" if source.fictional else "patients"
    line = f"{kind}: {source.name} · {source.patients:,} {patients} in the model"
    return " · ".join([line, *(step.words for step in visit.fit.recalibrations)])
