"""What is ambiguous in a file, and so is asked and never guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import DataError
from .keywords import hint


@dataclass(frozen=True)
class Answer:
    """A button's words, and the keywords that say the same."""

    words: str
    reading: Mapping[str, Any] = field(default_factory=dict)
    """Of `read_cohort`."""
    roles: Mapping[str, Any] = field(default_factory=dict)
    """Of `fit`."""

    @property
    def hint(self) -> str:
        steps = []
        if self.reading:
            steps.append(f"read the file with {hint(self.reading)}")
        if self.roles:
            steps.append(f"give {hint(self.roles)}")
        return f"For “{self.words}”, {' and '.join(steps)}."


@dataclass(frozen=True)
class Question:
    kind: str
    column: str
    """Empty for a question about the whole file."""
    text: str
    answers: tuple[Answer, ...]
    cells: tuple[str, ...] = ()
    """The column's values that are in doubt."""
    has_default: bool = False
    """Whether a program may leave it open, since the default's numbers are right as labelled."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.column

    def error(self) -> DataError:
        return DataError(self.text, " ".join(answer.hint for answer in self.answers))


def means_missing(
    column: str, cells: Sequence[str], words: str = "Yes, it means missing"
) -> Answer:
    return Answer(words, {"missing": {column: list(cells)}})


def is_real(column: str, cells: Sequence[str], words: str = "No, it is a real value") -> Answer:
    return Answer(words, {"keep": {column: list(cells)}})
