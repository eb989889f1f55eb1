"""A column as a model sees it: numbers, with each category numbered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from . import names
from .codes import code_words
from .names import plainly
from .numbers import bare_title


@dataclass(frozen=True)
class Merged:
    """A level of an outcome that has taken in rare ones."""

    level: str
    ending: str
    """Such as " or higher", to follow the level's words."""
    has_lower: bool = False
    has_higher: bool = False
    numbers: tuple[float, float, float] | None = None
    """Of grades that are numbers: the lowest, the patients' average, and the highest."""

    @property
    def name(self) -> str:
        if self.numbers is None:
            return self.level + self.ending
        return f"{names.label(self.numbers[0])} to {names.label(self.numbers[-1])}"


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
    merged: tuple[Merged, ...] = ()
    unnamed: tuple[tuple[str, str | None], ...] = field(default=(), compare=False, repr=False)
    """Values that under five patients had, each with what it counts as, or None for not known.

    They let a sample read its own cohort. No fitted model has them.
    """

    @property
    def title(self) -> str:
        """What a reader sees in place of its name."""
        return self.label or self.name

    @property
    def bare_title(self) -> str:
        """To stand beside a value with its unit, so that the unit is said once."""
        return bare_title(self.title, self.unit)

    def words_for(self, value: object) -> str | None:
        """A value's plain words, if it has any."""
        words = dict(self.value_labels)
        if self.pooled and value == self.levels[0]:
            return " or ".join(words.get(level, level) for level in self.pooled)
        level = names.label(value)
        if merged := self.merged_at(level):
            return words[level] + merged.ending if level in words else merged.name
        return words.get(level)

    def code_words(self, values: Iterable[object] = ()) -> dict[str, str]:
        """For two codes that have no labels. A number must be told the `values` that it takes."""
        return {} if self.value_labels else code_words(self.title, self.levels or values, self.unit)

    def shown(self, level: str, values: Iterable[object] = ()) -> str:
        """As a table or a legend has it, where no sentence explains a code."""
        return self.code_words(values).get(level) or self.spoken(level)

    def shown_levels(self, values: Iterable[object] = ()) -> list[str]:
        levels = self.levels or tuple(map(names.label, values))
        words = self.code_words(levels)
        return [words.get(level) or self.spoken(level) for level in levels]

    def merged_at(self, level: str) -> Merged | None:
        return next((merged for merged in self.merged if merged.level == level), None)

    def full_name(self, level: str) -> str:
        """As a table's heading has it: with whatever it has taken in, and no plain words."""
        merged = self.merged_at(level)
        return merged.name if merged else level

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
        for value, into in self.unnamed:
            values = np.where(values == float(value), float(into or "nan"), values)
        return np.where(np.isfinite(values), values, np.nan)

    def code(self, value: object) -> float:
        """The number of one level, or NaN. Another spelling counts if it can mean only one."""
        codes = dict.fromkeys(self.pooled, 0.0)
        codes |= {level: float(index) for index, level in enumerate(self.levels)}
        codes |= {merged.name: codes.get(merged.level, np.nan) for merged in self.merged}
        codes |= {rare: codes.get(into or "", np.nan) for rare, into in self.unnamed}
        if names.label(value) in codes:
            return codes[names.label(value)]
        matches = {code for level, code in codes.items() if plainly(level) == plainly(value)}
        if not matches:
            matches = {code for level, code in codes.items() if self.words_for(level) == value}
        return matches.pop() if len(matches) == 1 else np.nan

    def merging(self, targets: Mapping[str, str | None]) -> Variable:
        """With each of these values `unnamed`. A target that is no level becomes the last."""
        words = dict(self.value_labels)
        unnamed = {rare: targets.get(into or "", into) for rare, into in self.unnamed}
        unnamed |= targets
        levels = self.levels
        if levels:
            unnamed |= {words[rare]: into for rare, into in targets.items() if rare in words}
            added = [into for into in targets.values() if into and into not in self.pooled]
            levels = tuple(dict.fromkeys(one for one in (*levels, *added) if one not in targets))
        return replace(
            self,
            levels=levels,
            value_labels=tuple(pair for pair in words.items() if pair[0] not in targets),
            unnamed=tuple(unnamed.items()),
        )

    def without_unnamed(self) -> Variable:
        return replace(self, unnamed=())

    def are_unnamed(self, column: pd.Series) -> np.ndarray:
        if not self.unnamed:
            return np.zeros(len(column), bool)
        named = (*self.levels, *self.pooled)
        told_apart = Variable(self.name, levels=(*named, *dict(self.unnamed)))
        return told_apart.encode(column) >= len(named)

    def decode(self, values: Array) -> np.ndarray:
        """The labels of level numbers; numbers stay as they are."""
        return np.array(self.levels, dtype=object)[values.astype(int)] if self.levels else values
