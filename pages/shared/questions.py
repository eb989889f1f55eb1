"""Open questions, each with its likely answers as buttons."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

import streamlit as st

from core.cohort.question import Answer, Question

from .text import say
from .visit import Asked
from .widgets import literal_button


def ask(
    asked: Asked,
    questions: Iterable[Question],
    token: str,
    still_holds: Callable[[Answer], bool] = lambda _: True,
) -> Answer | None:
    """The answer that was just pressed, if any was. `asked` is kept from one run to the next.

    An answered question keeps its room, as does all above it, so the next never takes its click.
    """
    still_open = {(question.column, question.text): question for question in questions}
    _update(asked, still_open)
    pressed = None
    with st.container():  # One element, however many they are, so what follows keeps its place.
        for key, (question, given) in asked.items():
            if key not in still_open:
                _show_answered(question, given if given and still_holds(given) else None)
                continue
            with st.container(gap="xsmall"):
                say(question.text, "warning")
                left = still_open[key].answers
                if answer := offer(question.answers, f"{hash(key)}-{token}", left):
                    asked[key] = question, answer
                    pressed = answer
    return pressed


def _update(asked: Asked, still_open: dict[tuple[str, str], Question]) -> None:
    """A question that has only lost some answers keeps their room."""
    for key, question in still_open.items():
        before, _ = asked.get(key, (question, None))
        is_narrowed = all(answer in before.answers for answer in question.answers)
        asked[key] = before if is_narrowed else question, None
    for key, (_, given) in reversed(list(asked.items())):
        if given:
            break
        if key not in still_open:
            del asked[key]


def _show_answered(question: Question, given: Answer | None) -> None:
    answers = "".join(
        f'<span class="{"given" if answer == given else ""}">{escape(answer.words)}</span>'
        for answer in question.answers
    )
    asked = f'<p class="said warning">{escape(question.text)}</p>'
    with st.container(gap="xsmall"):
        st.html(f'<div class="answered">{asked}<div>{answers}</div></div>')


def offer(
    answers: Sequence[Answer], token: str, left: Sequence[Answer] | None = None
) -> Answer | None:
    """If only some are `left`, the others cannot be pressed."""
    with st.container(horizontal=True):
        pressed = [
            answer
            for number, answer in enumerate(answers)
            if literal_button(
                answer.words, f"answer-{number}-{token}", left is not None and answer not in left
            )
        ]
    return next(iter(pressed), None)
