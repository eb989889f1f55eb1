"""What the options do to columns that have been typed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import DataError
from .choices import lists_choices
from .column import Column, as_series
from .derived import derive
from .files.grid import row_list
from .name_hints import means_no, means_yes
from .names import counted, find_column, label, match_column
from .numbers import as_numbers
from .options import Options, by_column, for_each_column
from .redcap import join_events
from .units import AS_WRITTEN, converted_by_column, mixed_by_column


class Reshaping:
    """Each step changes `columns`, and says on the receipt what it did to the rows."""

    def __init__(self, columns: dict[str, Column], row_numbers: np.ndarray) -> None:
        self.columns = dict(columns)
        self.row_numbers = row_numbers
        self.positions: np.ndarray | slice = slice(None)
        """Of the rows that are left, among those that were read."""
        self.notes: list[str] = []
        self.repeats = 0
        self._in_file = list(columns)

    def apply(self, options: Options) -> None:
        if options.join:
            self._join_events()
        if options.duplicates == "drop":
            self._drop_duplicates()
        self._mark_missing([name for name in self.columns if name not in self._in_file], options)
        for name in options.blank_is_no:
            name = find_column(name, self.columns)
            self.columns[name] = _blank_as_no(name, self.columns[name])
        named_only = replace(options, missing=by_column(options.missing) | {"*": []})
        for given, unit in (options.convert or {}).items():
            if converted := match_column(given, self.columns):
                self._convert(converted, unit)
                # A doubt about this column quotes its values as they are once converted.
                self._mark_missing([converted], named_only)
        for name, recipe in (options.derive or {}).items():
            self.columns[name] = derive(name, recipe, self.columns)
            self._mark_missing([name], options)
        for name in options.named_columns:
            if not match_column(name, self._in_file):
                find_column(name, self.columns)

    def _join_events(self) -> None:
        if joined := join_events(self.columns):
            self.columns = joined.columns
            self._keep_rows(joined.first_rows, joined.note)

    def _drop_duplicates(self) -> None:
        frame = pd.DataFrame({name: column.values.array for name, column in self.columns.items()})
        is_copy = frame.duplicated().to_numpy()
        self.repeats = int(is_copy.sum())
        if self.repeats:
            rows = np.flatnonzero(~is_copy)
            self.columns = {name: column.take(rows) for name, column in self.columns.items()}
            self._keep_rows(rows, f"Skipped {row_list(self.row_numbers[is_copy])}: exact repeats.")

    def _keep_rows(self, rows: np.ndarray, note: str) -> None:
        self.positions = rows if isinstance(self.positions, slice) else self.positions[rows]
        self.row_numbers = self.row_numbers[rows]
        self.notes.append(note)

    def _mark_missing(self, names: list[str], options: Options) -> None:
        """Among values that the file does not have as such, and so were not typed with the rest."""
        for name, missing in for_each_column(options.missing, names).items():
            column = self.columns[name]
            if missing and column.kind == "number" and column.doubt is None:
                values = column.numbers
                values = np.where(np.isin(values, as_numbers(missing)), np.nan, values)
                self.columns[name] = replace(column, values=as_series(values))

    def _convert(self, name: str, unit: str) -> None:
        """Units that are written in the cells were converted in typing."""
        column = self.columns[name]
        if unit != AS_WRITTEN and column.kind == "number" and column.doubt is None:
            if mixed := mixed_by_column(name, self.columns):
                self.columns[name] = converted_by_column(name, column, mixed[1], unit)
            elif column.unit != unit:
                units = pd.Series([column.unit or "no unit"] * len(column.values))
                self.columns[name] = converted_by_column(name, column, units, unit)


def _blank_as_no(name: str, column: Column) -> Column:
    """Where some cells are empty, any that are marked NA or the like stay missing."""
    is_blank = column.values.isna().to_numpy()
    if column.written is not None and column.written.isna().any():
        is_blank = column.written.isna().to_numpy()
    if column.kind == "number":
        no = "0"
        values = as_series(np.where(is_blank, 0, column.numbers))
    elif column.kind == "category":
        levels = [label(level) for level in column.values.cat.categories]
        no = _word_for_no(levels)
        texts = column.values.map(label, na_action="ignore").astype(object).mask(is_blank, no)
        values = pd.Series(pd.Categorical(texts, list(dict.fromkeys([no, *levels]))))
    else:
        raise DataError(f"'{name}' holds neither numbers nor categories, so blank cannot mean no.")
    note = f"{name}: {counted(is_blank.sum(), 'blank cell is', 'blank cells are')} taken as '{no}'."
    return replace(column, values=values, written=None, gaps="", notes=[*column.notes, note])


def _word_for_no(levels: list[str]) -> str:
    if no := next(filter(means_no, levels), None):
        return no
    if lists_choices(levels):
        return "None"
    return f"No {levels[0]}" if len(levels) == 1 and not means_yes(levels[0]) else "No"
