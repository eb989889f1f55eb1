"""One column as it was read."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from .question import Question

type Kind = Literal["number", "category", "date", "ID", "free text", "empty"]
MOST_LEVELS = 100


@dataclass(frozen=True)
class Column:
    values: pd.Series
    kind: Kind
    unit: str | None = None
    doubt: Question | None = None
    """What kept its text from being typed."""
    certain: np.ndarray | None = None
    """While there is such a doubt: the numbers that it does not touch, and NaN for the rest."""
    written: pd.Series | None = None
    """As the file has it, if reading may have respelled it."""
    cells_with_unit: Literal["none", "some", "all"] = "none"
    """Of those that hold a number."""
    gaps: str = ""
    """The receipt's line on what was missing."""
    notes: list[str] = field(default_factory=list)
    sources: tuple[str, ...] = ()
    """The columns that it was worked out from."""

    @property
    def numbers(self) -> np.ndarray:
        """With NaN for a gap, and for a cell that could not be typed."""
        if self.certain is not None:
            return self.certain
        return self.values.to_numpy(float, na_value=np.nan)

    @property
    def limits(self) -> pd.Series | None:
        """For each row, the sign before a result such as "<5" or ">=60", if it has one."""
        if self.kind != "number" or self.written is None:
            return None
        signs = self.written.str.extract(r"(^[<>]=?|^[≤≥]|\+$)")[0]
        signs = signs.replace({"≤": "<=", "≥": ">=", "+": ">="})
        return signs if signs.notna().any() else None

    def take(self, rows: np.ndarray) -> Column:
        """A row of -1 is a gap."""

        def taken(series: pd.Series) -> pd.Series:
            return series.reset_index(drop=True).reindex(rows).reset_index(drop=True)

        return replace(
            self,
            values=taken(self.values),
            certain=None if self.certain is None else taken(pd.Series(self.certain)).to_numpy(),
            written=None if self.written is None else taken(self.written),
        )


def as_series(values: np.ndarray) -> pd.Series:
    """Whole numbers with no gaps become integers."""
    # The first few values nearly always settle it.
    if values.dtype.kind == "f" and are_whole(values[:50]) and are_whole(values):
        values = values.astype(np.int64)
    return pd.Series(values, copy=False)


def are_whole(values: np.ndarray) -> bool:
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**53)).all())
