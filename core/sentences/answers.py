"""The numbers that are put into words, and the words for a whole table of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..intervals import Interval, Range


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
    reasons: np.ndarray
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

    def at(self, patient: int, treatment: int) -> str:
        return self.texts[self.codes[patient, treatment]]


def say(sentence: Callable[..., str], *parts: np.ndarray, when: np.ndarray) -> Said:
    """Write the sentence once for each distinct combination of parts, and nothing unless `when`."""
    columns = [np.broadcast_to(part, when.shape)[when] for part in parts]
    combinations = np.zeros(int(when.sum()), np.intp)
    for column in columns:
        positions, distinct = pd.factorize(column, use_na_sentinel=False)
        combinations = pd.factorize(combinations * len(distinct) + positions)[0]
    firsts = np.unique(combinations, return_index=True)[1]
    arguments = zip(*(column[firsts].tolist() for column in columns), strict=True)
    codes = np.zeros(when.shape, np.intp)
    codes[when] = combinations + 1
    return Said(["", *(sentence(*values) for values in arguments)], codes)


def say_plainly(text: str, when: np.ndarray) -> Said:
    return Said(["", text], when.astype(np.intp))
