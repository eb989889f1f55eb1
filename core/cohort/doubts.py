"""What is ambiguous in a column, and so is asked about and never guessed."""

from dataclasses import dataclass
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
        values = quoted(self.values)
        return (
            f"'{self.column}' "
            + {
                "code": f"holds {values} ({self.rows}), far from all its other values. "
                "Is that a code for a missing value?",
                "word": f"is a column of numbers, but holds {values} ({self.rows}). "
                "Does that mean a missing value?",
                "decimal": f"holds {values} ({self.rows}), "
                "where the mark could be a decimal mark or "
                "separate thousands. Which is it?",
                "units": (
                    f"mixes the units {values} ({self.rows}). Convert them to one in the file."
                ),
            }[self.kind]
        )

    def stands(self, categorical: bool) -> bool:
        """Taking the column as categories settles every doubt but a missing-value code."""
        return not categorical or self.kind == "code"

    def error(self) -> DataError:
        listed, first = list(self.values[:8]), self.values[0]
        missing = f"If so, read the file with missing={listed} (--missing {first})."
        remedy = {
            "code": f" {missing} If it is real, use keep={listed} (--keep {first}).",
            "word": f" {missing} If not, correct the file, or list the column in categorical.",
            "decimal": " Read the file with decimal='.' or decimal=',' (--decimal).",
            "units": "",
        }[self.kind]
        return DataError(self.question + remedy)


def code_doubt(
    name: str, values: np.ndarray, numbers: np.ndarray, kept: set[float]
) -> Doubt | None:
    """A 999 or a -9 that lies far from every other value."""
    values = np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if high not in _HIGH_CODES and low not in _LOW_CODES:
        return None
    distinct = np.unique(values[~np.isnan(values)])
    top = _outer(distinct[::-1], _HIGH_CODES)
    bottom = _outer(distinct, _LOW_CODES)
    rest = distinct[len(bottom) : len(distinct) - len(top)]
    codes = []
    for side, run in ((1, top), (-1, bottom)):
        inner = list(rest)
        for code in run[::-1]:
            if len(inner) > 1 and _is_far(code, side, min(inner), max(inner)):
                codes.append(code)
            else:
                inner.append(code)
    codes = sorted(set(codes) - kept)
    if not codes:
        return None
    rows = row_list(numbers[np.isin(values, codes)])
    return Doubt(name, "code", tuple(label(code) for code in codes), rows)


def _outer(values: np.ndarray, codes: set[float]) -> list[float]:
    ordinary = next(
        (index for index, value in enumerate(values) if value not in codes), len(values)
    )
    return [float(value) for value in values[:ordinary]]


def _is_far(code: float, side: int, low: float, high: float) -> bool:
    gap, span = (code - high if side > 0 else low - code), high - low
    if side < 0 and low >= 0:
        return code < -1 or (low > 1 and gap > span / 10)
    return gap > span * (2 if abs(code) < 10 else 1)
