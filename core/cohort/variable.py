"""A column as a model sees it: numbers, with each category numbered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from . import names
from .names import plainly


@dataclass(frozen=True)
class Variable:
    """A numeric column, or with `levels` a categorical one."""

    name: str
    unit: str = ""
    levels: tuple[str, ...] = ()
    pooled: tuple[str, ...] = ()
    """Labels that all stand for the first level, where one event is set against the rest."""
    label: str = ""
    value_labels: tuple[tuple[str, str], ...] = ()
    """Plain words for the column and for some of its values, where it has been given any."""
    is_site: bool = False
    """Its last level then stands for any other value, or none."""

    @property
    def title(self) -> str:
        """What a reader sees in place of its name."""
        return self.label or self.name

    def words_for(self, value: object) -> str | None:
        """A value's plain words, if it has any."""
        words = dict(self.value_labels)
        if self.pooled and value == self.levels[0]:
            return " or ".join(words.get(level, level) for level in self.pooled)
        return words.get(names.label(value))

    def spoken(self, level: str) -> str:
        """What a reader sees in place of a level."""
        return self.words_for(level) or level

    @property
    def spoken_levels(self) -> list[str]:
        return [self.spoken(level) for level in self.levels]

    def encode(self, column: pd.Series) -> Array:
        """NaN stands for a cell that is empty, not a number, or not one of the levels."""
        if self.levels:
            positions, distinct = pd.factorize(column)
            codes = [self.code(value) for value in distinct.tolist()]
            table = np.array([*codes, np.nan])  # An empty cell's position is -1.
            if self.is_site:
                table[np.isnan(table)] = len(self.levels) - 1
            return table[positions]
        if not pd.api.types.is_numeric_dtype(column.dtype):
            column = pd.to_numeric(column.astype(object), errors="coerce")
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def code(self, value: object) -> float:
        """The number of one level, or NaN. Another spelling counts if it can mean only one."""
        codes = dict.fromkeys(self.pooled, 0.0)
        codes |= {level: float(index) for index, level in enumerate(self.levels)}
        if names.label(value) in codes:
            return codes[names.label(value)]
        matches = {code for level, code in codes.items() if plainly(level) == plainly(value)}
        if not matches:
            matches = {code for level, code in codes.items() if self.words_for(level) == value}
        return matches.pop() if len(matches) == 1 else np.nan

    def decode(self, values: Array) -> np.ndarray:
        """The labels of level numbers; numbers stay as they are."""
        return np.array(self.levels, dtype=object)[values.astype(int)] if self.levels else values
