"""Open questions, each with its likely answers as buttons."""

from collections.abc import Iterable, Sequence

import streamlit as st

from core.cohort.question import Answer, Question

from .text import say
from .widgets import literal_button


def ask(questions: Iterable[Question], token: str) -> Answer | None:
    """The answer that was just pressed, if any was."""
    pressed = None
    for number, question in enumerate(questions):
        with st.container(gap="xsmall"):
            say(question.text, "warning")
            pressed = offer(question.answers, f"{question.kind}-{number}-{token}") or pressed
    return pressed


def offer(answers: Sequence[Answer], token: str) -> Answer | None:
    with st.container(horizontal=True):
        pressed = [
            answer
            for number, answer in enumerate(answers)
            if literal_button(answer.words, f"answer-{number}-{token}")
        ]
    return next(iter(pressed), None)
