"""A cohort: a typed table, and what was understood in reading it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .columns import MOST_LEVELS, Kind
from .doubts import Doubt
from .name_hints import evident_event, evident_id
from .names import label, natural_order, quoted


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """One row for each patient, or for each visit of a patient."""

    frame: pd.DataFrame
    name: str
    kinds: dict[str, Kind]
    units: dict[str, str]
    doubts: dict[str, Doubt]
    remarks: tuple[str, ...] = ()
    """What the reader skipped, merged, or took as missing."""
    options: dict[str, object] = field(default_factory=dict)
    """The options of `read_cohort` that it was read with."""
    fictional: bool = False
    written: dict[str, pd.Series] = field(default_factory=dict)
    """The columns that reading may have respelled, as the file has them."""
    skipped: list[str] = field(default_factory=list)
    """Those of the remarks that tell of rows set aside."""

    def __repr__(self) -> str:
        return f"<Cohort {self.name!r}: {len(self.frame):,} rows, {len(self.kinds):,} columns>"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """The import receipt, a sentence an item."""
        columns = (f"{name}: {self.describe(name)}." for name in self.kinds)
        doubts = (f"To settle before use: {doubt.question}" for doubt in self.doubts.values())
        return (self.headline, *self.remarks, *columns, *doubts)

    @cached_property
    def patients(self) -> int:
        column = evident_id(self.kinds)
        if column is None:
            return len(self.frame)
        return int(self.frame[column].nunique() + self.frame[column].isna().sum())

    @property
    def headline(self) -> str:
        rows, columns = self.frame.shape
        return f"Read {self.patients:,} patients in {rows:,} rows and {columns:,} columns."

    def take(self, rows: np.ndarray | slice) -> "Cohort":
        return replace(self, frame=self.frame.iloc[rows], written={})

    def levels(self, name: str, most: int = 12) -> tuple[str, ...]:
        """A column's values as labels, or nothing if it has more than `most`."""
        if name not in self._levels:
            self._levels[name] = _levels(self.frame[name])
        levels = self._levels[name]
        return levels if len(levels) <= most else ()

    @cached_property
    def _levels(self) -> dict[str, tuple[str, ...]]:
        return {}

    def describe(self, name: str) -> str:
        """A column's type in plain words."""
        kind = self.kinds[name]
        unit = self.units.get(name)
        levels = self.levels(name, most=MOST_LEVELS if kind == "category" else 2)
        if kind in ("number", "category") and len(levels) == 2:
            event = evident_event(levels)
            return f"two values, {quoted(levels)}" + (f"; the event is '{event}'" if event else "")
        if kind == "category":
            return f"category: {quoted(levels)}"
        return f"{kind} in {unit}" if unit else kind

    def check(self, columns: Iterable[str]) -> None:
        """Raise the first unsettled doubt about these columns."""
        for column in columns:
            if column in self.doubts:
                raise self.doubts[column].error()


def _levels(column: pd.Series) -> tuple[str, ...]:
    """Nothing for a column with more values than a category may have."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(label(level) for level in column.cat.categories)
    values = column.to_numpy()
    if len(pd.unique(values[: 10 * MOST_LEVELS])) > MOST_LEVELS + 1:  # Most numbers show it early.
        return ()
    distinct = pd.unique(values)
    distinct = distinct[pd.notna(distinct)]
    if len(distinct) > MOST_LEVELS:
        return ()
    return tuple(natural_order({label(value) for value in distinct.tolist()}))
