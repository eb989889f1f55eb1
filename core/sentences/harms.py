"""Side effects, in the form of the benefit: with this treatment, and with the control."""

from functools import partial

import numpy as np

from .answers import Answers, Said, say
from .voice import Voice


def harm_sentences(voice: Voice, answers: Answers, when: np.ndarray) -> dict[str, Said]:
    """`voice` and `answers` are those of the side effect's own model.

    Besides the sentence, there is a table's cell for each of `harm_headings`.
    """

    def brief(value: float, lower: float, upper: float) -> str:
        return "{} ({} to {})".format(*map(voice.harm_number, (value, lower, upper)))

    said = {"harm": _sentence(voice, answers, when)}
    for index in voice.harms():
        parts = map(voice.rounded, answers.estimate.at(index))
        said[f"harm {index}"] = say(brief, *parts, when=when & answers.answered)
    return said


def harm_headings(voice: Voice) -> dict[str, str]:
    return {f"harm {index}": voice.harm_heading(index) for index in voice.harms()}


def _sentence(voice: Voice, answers: Answers, when: np.ndarray) -> Said:
    number = voice.harm_number

    def clause(words: str, value: float, lower: float, upper: float, control: float) -> str:
        own = f"{voice.harm_clause(value, words)} (probably {number(lower)} to {number(upper)})"
        if np.isnan(control):
            return own
        return f"{own}, against {number(control)} with {voice.framing.control}"

    def sentence(is_answered: bool, *clauses: str) -> str:
        if not is_answered:
            return "Side effects: too few similar patients have them recorded."
        return f"Side effects: {'; '.join(clauses)}."

    clauses = []
    for index, words in voice.harms().items():
        parts = map(voice.rounded, (*answers.estimate.at(index), answers.control[index]))
        clauses.append(say(partial(clause, words), *parts, when=when & answers.answered))
    return say(sentence, answers.answered, *clauses, when=when)
