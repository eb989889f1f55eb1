"""Side effects, in the form of the benefit: with this treatment, and with the control."""

import numpy as np

from .answers import Answers, Said, say
from .voice import Voice


def harm_sentence(voice: Voice, answers: Answers, when: np.ndarray) -> Said:
    """`voice` and `answers` are those of the side effect's own model."""
    harms = voice.harms()
    number = voice.harm_number

    def sentence(*values: float) -> str:
        if np.isnan(values[0]):
            return "Side effects: too few similar patients have them recorded."
        clauses = []
        for words, figures in zip(harms.values(), np.reshape(values, (-1, 4)), strict=True):
            value, lower, upper, control = figures
            clause = f"{number(value)} {words} (probably {number(lower)} to {number(upper)})"
            if not np.isnan(control):
                clause += f", against {number(control)} with {voice.framing.control}"
            clauses.append(clause)
        return f"Side effects: {'; '.join(clauses)}."

    parts = [
        voice.rounded(part)
        for index in harms
        for part in (*answers.estimate.at(index), answers.control[index])
    ]
    return say(sentence, *parts, when=when)
