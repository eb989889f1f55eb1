"""What is ambiguous in a column, and so is asked about and never guessed."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from ..errors import DataError
from .files.grid import row_list
from .names import label, quoted

_NINES = [value for digits in range(2, 8) for value in (10**digits - 1, 10**digits - 2)]
_HIGH_CODES = {9, 77, 88, 777, 888, 997, 7777, 8888, 9997, 99.9, 999.9, 99.99, 999.99, *_NINES}
_LOW_CODES = {-1, -7, -8, *(-code for code in _HIGH_CODES)}


@dataclass(frozen=True)
class Doubt:
    column: str
    kind: Literal["code", "word", "decimal", "units"]
    values: tuple[str, ...]
    rows: str

    @property
    def question(self) -> str:
        found = f"{quoted(self.values)} ({self.rows})"
        questions = {
            "code": f"holds {found}, far from all its other values. "
            "Is that a code for a missing value?",
            "word": f"is a column of numbers, but holds {found}. Does that mean a missing value?",
            "decimal": f"holds {found}, where the mark could be a decimal mark or "
            "separate thousands. Which is it?",
            "units": f"mixes the units {found}. Convert them to one in the file.",
        }
        return f"'{self.column}' {questions[self.kind]}"

    def stands(self, categorical: bool) -> bool:
        """Taking the column as categories settles every doubt but a missing-value code."""
        return not categorical or self.kind == "code"

    def error(self) -> DataError:
        listed = list(self.values[:8])
        first = self.values[0]
        missing = f"If so, read the file with missing={listed} (--missing {first})."
        remedy = {
            "code": f" {missing} If it is real, use keep={listed} (--keep {first}).",
            "word": f" {missing} If not, correct the file, or list the column in categorical.",
            "decimal": " Read the file with decimal='.' or decimal=',' (--decimal).",
            "units": "",
        }[self.kind]
        return DataError(self.question + remedy)


def code_doubt(
    name: str, values: np.ndarray, row_numbers: np.ndarray, kept: set[float]
) -> Doubt | None:
    """A 999 or a -9 that lies far from every other value."""
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    lowest = np.fmin.reduce(values, initial=np.inf)
    highest = np.fmax.reduce(values, initial=-np.inf)
    if highest not in _HIGH_CODES and lowest not in _LOW_CODES:
        return None
    distinct = np.unique(values[~np.isnan(values)])
    high_suspects = _leading_codes(distinct[::-1], _HIGH_CODES)
    low_suspects = _leading_codes(distinct, _LOW_CODES)
    ordinary = distinct[len(low_suspects) : len(distinct) - len(high_suspects)]
    codes = set()
    for suspects, is_far in ((high_suspects, _is_far_above), (low_suspects, _is_far_below)):
        # From the inside out: a suspect near the ordinary values becomes one of them.
        accepted = list(ordinary)
        for suspect in reversed(suspects):
            if len(accepted) > 1 and is_far(suspect, min(accepted), max(accepted)):
                codes.add(suspect)
            else:
                accepted.append(suspect)
    doubted = sorted(codes - kept)
    if not doubted:
        return None
    rows = row_list(row_numbers[np.isin(values, doubted)])
    return Doubt(name, "code", tuple(label(code) for code in doubted), rows)


def _leading_codes(values: np.ndarray, codes: set[float]) -> list[float]:
    return [float(value) for value in takewhile(lambda value: value in codes, values)]


def _is_far_above(code: float, low: float, high: float) -> bool:
    return code - high > _least_gap(code, span=high - low)


def _is_far_below(code: float, low: float, high: float) -> bool:
    if low >= 0:  # Among positive values, only -1 may be real: on a scale that comes near it.
        return code < -1 or (low > 1 and low - code > (high - low) / 10)
    return low - code > _least_gap(code, span=high - low)


def _least_gap(code: float, span: float) -> float:
    """A single digit is more often a real value, so it must lie twice as far out."""
    return 2 * span if abs(code) < 10 else span
