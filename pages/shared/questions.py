"""Open questions, each with its likely answers as buttons."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from core.cohort.question import Answer, Question

from .text import say
from .visit import Draft
from .widgets import literal_button


def ask(questions: Iterable[Question], token: str) -> Answer | None:
    """The answer that was just pressed, if any was."""
    pressed = None
    for number, question in enumerate(questions):
        with st.container(gap="xsmall"):
            say(question.text, "warning")
            pressed = offer(question.answers, f"{question.kind}-{number}-{token}") or pressed
    return pressed


def ask_in_place(draft: Draft, questions: Iterable[Question]) -> Answer | None:
    """As `ask`; but an answered question keeps its room, so the next never takes its click."""
    still_open = {(question.column, question.text): question for question in questions}
    draft.asked |= {key: (question, None) for key, question in still_open.items()}
    pressed = None
    for key, (question, given) in list(draft.asked.items()):
        if key in still_open:
            if answer := ask([question], f"{hash(key)}-{draft.token}"):
                draft.asked[key] = question, answer
                pressed = answer
        elif given:
            _show_answered(question, given if draft.agrees_with(given) else None)
        else:
            del draft.asked[key]
    return pressed


def _show_answered(question: Question, given: Answer | None) -> None:
    answers = "".join(
        f'<span class="{"given" if answer == given else ""}">{escape(answer.words)}</span>'
        for answer in question.answers
    )
    asked = f'<p class="said warning">{escape(question.text)}</p>'
    with st.container(gap="xsmall"):
        st.html(f'<div class="answered">{asked}<div>{answers}</div></div>')


def offer(answers: Sequence[Answer], token: str) -> Answer | None:
    with st.container(horizontal=True):
        pressed = [
            answer
            for number, answer in enumerate(answers)
            if literal_button(answer.words, f"answer-{number}-{token}")
        ]
    return next(iter(pressed), None)
