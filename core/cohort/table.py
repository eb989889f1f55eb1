"""A cohort: a typed table, and what was understood in reading it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..errors import DataError
from .column import MOST_LEVELS, Column, Kind
from .doubts import AsRead
from .files.header import Header
from .identity import number_patients
from .labels import Labels
from .name_hints import evident_event
from .names import counted, label, natural_order, quoted
from .question import Question
from .variable import Variable


@dataclass(frozen=True)
class Origin:
    """Where in its file the table was found."""

    header: Header = field(default_factory=Header)
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """One row for each patient, or for each visit of a patient."""

    frame: pd.DataFrame
    name: str
    kinds: dict[str, Kind]
    units: dict[str, str]
    as_read: AsRead = field(default_factory=AsRead)
    positions: Indices | None = None
    """Of its rows among those that were read, unless they are just those."""
    patient_id: str | None = None
    id_within: tuple[str, ...] = ()
    """Columns that tell apart the patients who share an ID, as a site does."""
    weighted_by: str | None = None
    """The column of sampling weights."""
    labels: Labels = field(default_factory=Labels)
    settled: frozenset[str] = frozenset()
    """The columns that a study uses. Any doubt about them has been answered, or does not apply."""
    categorical: frozenset[str] = frozenset()
    """Numbers that a study takes as categories."""
    origin: Origin = field(default_factory=Origin)
    remarks: tuple[str, ...] = ()
    """What the reader skipped, merged, or took as missing."""
    skipped: list[str] = field(default_factory=list)
    """Those of the remarks that tell of rows set aside."""
    repeats: int = 0
    """How many rows were dropped for repeating another exactly."""
    fictional: bool = False

    def __repr__(self) -> str:
        shape = f"{counted(len(self.frame), 'row')}, {counted(len(self.kinds), 'column')}"
        return f"<Cohort {self.name!r}: {shape}>"

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `read_cohort` that it was read with."""
        return self.as_read.options.given

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """The import receipt, a sentence an item."""
        columns = (f"{name}: {self.describe(name)}." for name in self.kinds)
        doubts = (f"To settle before use: {doubt.error()}" for doubt in self.doubts(self.kinds))
        return (self.headline, *self.remarks, *columns, *doubts)

    @property
    def headline(self) -> str:
        rows, columns = self.frame.shape
        patients = f"{counted(self.patients, 'patient')} in " if self.patient_id else ""
        return f"Read {patients}{counted(rows, 'row')} and {counted(columns, 'column')}."

    # Its rows

    def take(self, rows: np.ndarray | slice) -> Cohort:
        positions = np.arange(len(self.frame)) if self.positions is None else self.positions
        return replace(self, frame=self.frame.iloc[rows], positions=positions[rows])

    @property
    def row_numbers(self) -> np.ndarray:
        """As the file has them."""
        numbers = self.as_read.row_numbers
        return numbers if self.positions is None else numbers[self.positions]

    def first_rows(self, rows: int, columns: int) -> pd.DataFrame:
        """As text, each under its number in the file."""
        head = self.frame.iloc[:rows, :columns].astype(object)
        texts = head.map(
            lambda cell: "" if pd.isna(cell) else label(cell).removesuffix(" 00:00:00")
        )
        texts.insert(0, "", [f"Row {n}" for n in self.row_numbers[:rows]], True)
        return texts

    @cached_property
    def sampling(self) -> Array | None:
        """Each row's sampling weight; NaN for none, or for one of 0, which stands for no one."""
        name = self.weighted_by
        if name is None:
            return None
        if self.kinds[name] != "number" or (self.column(name).numbers < 0).any():
            raise DataError(f"'{name}' cannot weight the rows: it must hold numbers, none below 0.")
        weights = self.column(name).numbers
        return np.where(weights > 0, weights, np.nan)

    @property
    def stands_for(self) -> Array:
        """What each row counts for in a share or an average."""
        return np.ones(len(self.frame)) if self.sampling is None else np.nan_to_num(self.sampling)

    @cached_property
    def patients(self) -> int:
        numbers = self.patient_numbers()
        return len(self.frame) if numbers is None else int(numbers.max()) + 1

    def patient_numbers(self, rows: Indices | slice = slice(None)) -> Indices | None:
        """Each row's patient, or None if none has two rows. A row with no ID is its own patient."""
        if self.patient_id is None or self._ids_tell_nothing:
            return None
        columns = self.frame[[self.patient_id, *self.id_within]]
        codes = number_patients(columns.iloc[rows], self.patient_id, self.id_within)
        return None if codes.max(initial=-1) + 1 == len(codes) else codes

    @cached_property
    def _ids_tell_nothing(self) -> bool:
        """They are all different; or the file has one for everyone, as CDISC names a study."""
        as_read = self.as_read.columns.get(self.patient_id or "")
        return self.frame[self.patient_id].is_unique or bool(
            as_read and as_read.values.nunique() == 1
        )

    # Its columns

    def column(self, name: str) -> Column:
        """As it was read, for these rows."""
        column = self.as_read.columns[name]
        return column if self.positions is None else column.take(self.positions)

    def doubts(self, names: Iterable[str]) -> list[Question]:
        """What must be settled before these columns are used."""
        found = filter(
            None, (self.as_read.doubt(name) for name in names if name not in self.settled)
        )
        return list({doubt.key: doubt for doubt in found}.values())

    def in_doubt(self, name: str) -> np.ndarray | None:
        """The rows whose number is in doubt, if any of the column's is."""
        rows = None if name in self.settled else self.as_read.in_doubt(name)
        return rows if rows is None or self.positions is None else rows[self.positions]

    def check(self, names: Iterable[str]) -> None:
        """Raise the first unsettled doubt about these columns."""
        for doubt in self.doubts(names):
            raise doubt.error()

    def levels(self, name: str, most: int = 12) -> tuple[str, ...]:
        """A column's values as labels, or nothing if it has more than `most`."""
        if name not in self._levels:
            self._levels[name] = _levels(self.frame[name])
        levels = self._levels[name]
        return levels if len(levels) <= most else ()

    @cached_property
    def _levels(self) -> dict[str, tuple[str, ...]]:
        return {}

    def in_order(self, name: str, levels: tuple[str, ...]) -> Cohort:
        """With a column of labels in this order, if those are just its labels."""
        if self.kinds[name] != "category" or sorted(levels) != sorted(
            self.levels(name, MOST_LEVELS)
        ):
            return self
        column = self.frame[name].cat.rename_categories(label).cat.reorder_categories(levels)
        return replace(self, frame=self.frame.assign(**{name: column}))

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

    def title(self, name: str) -> str:
        """What a reader sees in place of a column's name."""
        return self.titles[name]

    @cached_property
    def titles(self) -> dict[str, str]:
        return self.labels.of_columns(self.kinds)

    def variable(self, name: str, levels: tuple[str, ...] = ()) -> Variable:
        """A column as a model sees it: a number, or else one of these levels."""
        title = self.title(name)
        return Variable(
            name,
            self.units.get(name, ""),
            levels,
            label="" if title == name else title,
            value_labels=tuple(self.labels.of_values(name, levels).items()),
        )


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
