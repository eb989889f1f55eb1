"""The numbers that are put into words, and the words for a whole table of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..intervals import Interval, Range
from ..worksheet.blanks import Blanks, in_every_case, phrase
from ..worksheet.steps import Worksheet


@dataclass(frozen=True)
class ByThen:
    """What else is said of a time to an event: by patient and, but for the times, by treatment."""

    times: Array
    gained: Interval | None
    """The average time free of every event, less that under the control."""
    competing: Array | None
    competing_with_control: Array | float


@dataclass(frozen=True)
class Answers:
    """For some patients at each of several treatments. Arrays end in (patient, treatment).

    Those that hold an outcome begin with the class, and are NaN where no number can be given.
    """

    estimate: Interval
    control: Array
    """The estimate under the control treatment."""
    benefit: Interval
    ranges: Range | None
    answered: np.ndarray
    """Whether the cohort can speak for the patient. If not, `reasons` says why."""
    reasons: Said
    sparse: np.ndarray
    similar: Array
    """About how many similar patients the cohort has."""
    rivals: dict[str, Array]
    """The estimates of a "linear" and a "spline" model."""
    rival_benefits: dict[str, Array]
    by_then: ByThen | None = None
    none: tuple[Array, Array] | None = None
    """For a count, by patient and treatment: the chance of none, and that under the control."""

    def compared(self, focus: int) -> np.ndarray:
        """Where both treatments have a number, and are not one and the same."""
        benefit = self.benefit.at(focus)
        is_control = benefit.upper - benefit.lower < 1e-12
        return self.answered & ~np.isnan(self.control[focus]) & ~is_control


def is_clear(benefit: Interval) -> np.ndarray:
    """Where the interval, as it is spoken, leaves out 0."""
    return (benefit.lower > 0) | (benefit.upper < 0)


@dataclass(frozen=True)
class Said:
    """A text for each patient and treatment, each distinct one stored once."""

    texts: list[str]
    codes: Indices

    @classmethod
    def stacked(cls, parts: list[Said]) -> Said:
        starts = np.cumsum([0, *(len(part.texts) for part in parts)])
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return cls([text for part in parts for text in part.texts], np.vstack(codes))

    @classmethod
    def last_of(cls, parts: list[Said]) -> Said:
        """In each place, the last that says anything."""
        texts, codes = parts[0].texts, parts[0].codes
        for part in parts[1:]:
            codes = np.where(part.codes > 0, part.codes + len(texts), codes)
            texts = texts + part.texts
        return cls(texts, codes)

    @classmethod
    def in_every_case(cls, sheet: Worksheet, sentence: Callable[[], str]) -> Said:
        """Every form that a sentence about some blanks can take."""
        texts = {"": 0}
        codes = in_every_case(sheet, lambda: texts.setdefault(sentence(), len(texts)))
        return cls(list(texts), codes)

    def at(self, patient: int, treatment: int) -> str:
        return self.texts[self.codes[patient, treatment]]

    def spelled_out(self) -> np.ndarray:
        return np.array(self.texts, object)[self.codes]


def say(sentence: Callable[..., str], *parts: np.ndarray | Said, when: np.ndarray) -> Said:
    """Write the sentence once for each distinct combination of parts, and nothing unless `when`."""
    if isinstance(when, Blanks):
        return _with_blanks(sentence, parts, when)
    arrays = (part.spelled_out() if isinstance(part, Said) else part for part in parts)
    columns = [np.broadcast_to(array, when.shape)[when] for array in arrays]
    combinations = np.zeros(int(when.sum()), np.intp)
    for column in columns:
        positions, distinct = pd.factorize(column, use_na_sentinel=False)
        combinations = pd.factorize(combinations * len(distinct) + positions)[0]
    firsts = np.unique(combinations, return_index=True)[1]
    arguments = zip(*(column[firsts].tolist() for column in columns), strict=True)
    codes = np.zeros(when.shape, np.intp)
    codes[when] = combinations + 1
    return Said(["", *(sentence(*values) for values in arguments)], codes)


def _with_blanks(sentence: Callable[..., str], parts: tuple[Any, ...], when: Blanks) -> Said:
    """For one patient who is not known yet."""
    sheet = when.sheet
    arguments = [
        phrase(sheet, part) if isinstance(part, Said) else when.like(part).reshape(())
        for part in parts
    ]
    said = Said.in_every_case(sheet, lambda: sentence(*arguments))
    return Said(said.texts, np.where(when, said.codes, 0))


def say_plainly(text: str, when: np.ndarray) -> Said:
    return Said(["", text], when.astype(np.intp))
