"""Changes to the draft that every section may make, and the two ways out of set-up."""

from collections.abc import Callable, Iterable

import streamlit as st

from core.cohort.question import Answer, Question
from core.errors import DataError

from ..shared import navigation, questions
from ..shared.visit import Draft, forget_draft
from ..shared.widgets import working


def ask(draft: Draft, open_questions: Iterable[Question]) -> Answer | None:
    return questions.ask(draft.asked, open_questions, draft.token, draft.agrees_with)


def take(draft: Draft, answer: Answer | None) -> None:
    if answer:
        attempt(draft, lambda: draft.answer(answer))


def attempt(draft: Draft, change: Callable[[], object]) -> None:
    """Show the page afresh: changed, or as it was with the reason."""
    try:
        with working("Reading the file again"):
            change()
    except DataError as error:
        draft.refuse(error)
    st.rerun()


def confirm_or_cancel(label: str, is_ready: bool, draft: Draft | None = None) -> bool:
    with st.container(horizontal=True):
        confirmed = st.button(label, type="primary", disabled=not is_ready)
        if st.button("Cancel", help="Forget these changes, or this file. Your study stays."):
            forget_draft()
            navigation.go("patient")
        if draft and st.button("Start again", help="Take back every answer about this file."):
            attempt(draft, draft.start_again)
    return confirmed
