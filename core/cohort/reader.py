"""A file or a data frame, to a cohort."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError
from .cells import Cells
from .columns import Column, typed_column
from .doubts import Doubt, code_doubt
from .files import limits
from .files.layout import Table
from .files.statistical import read_statistical, statistical_format
from .files.text import read_text
from .files.workbook import SIGNATURES, read_workbook
from .name_hints import names_an_id
from .names import find_column, fold, label
from .numbers import as_numbers, header_unit
from .table import Cohort

Values = str | float | Iterable[str | float]
ByColumn = Values | Mapping[str, Values] | None
"""Values for every column, or a mapping from a column's name ("*" for all) to its values."""


def read_cohort(
    source: str | os.PathLike[str] | bytes | IO[bytes] | pd.DataFrame,
    *,
    missing: ByColumn = None,
    keep: ByColumn = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    name: str | None = None,
) -> Cohort:
    """Read a table of patients: CSV or TSV, a workbook, or an SPSS, Stata or SAS file.

    `missing` lists values that mean "not recorded", and `keep` those that only look like such
    codes. `decimal` is "." or ",", for a file whose numbers leave that open.
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"decimal is '{decimal}'. Give '.' or ','.")
    given = {
        "missing": missing,
        "keep": keep,
        "sheet": sheet,
        "encoding": encoding,
        "decimal": decimal,
    }
    options: dict[str, object] = {
        key: value for key, value in given.items() if value not in (None, {}, [])
    }
    reading = _Reading(missing, keep, decimal)
    if isinstance(source, pd.DataFrame):
        return replace(reading.frame(source), name=name or "data frame", options=options)
    content, file_name = _content(source)
    name = name or file_name
    file_format = statistical_format(content, name)
    if file_format:
        frame, notes = read_statistical(content, file_format, encoding)
        cohort = reading.frame(frame)
        cohort = replace(cohort, remarks=(*notes, *cohort.remarks))
    elif content.startswith(SIGNATURES):
        cohort = reading.table(read_workbook(content, sheet), separator=None)
    else:
        table, separator = read_text(content, encoding)
        cohort = reading.table(table, separator)
    return replace(cohort, name=name, options=options)


def as_cohort(data: Cohort | pd.DataFrame, columns: Iterable[str] | None = None) -> Cohort:
    """Let a data frame stand wherever a cohort does. Only the `columns` named are typed."""
    if isinstance(data, Cohort):
        return data
    if not isinstance(data, pd.DataFrame):
        raise DataError("Pass a pandas DataFrame, or a cohort from core.read_cohort(file).")
    return _Reading().frame(data, columns)


def _content(source: Any) -> tuple[bytes, str]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            limits.check_bytes(path.stat().st_size)
            return path.read_bytes(), path.name
        except OSError as error:
            raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error
    content = source if isinstance(source, bytes) else source.read()
    content = content.encode() if isinstance(content, str) else content
    limits.check_bytes(len(content))
    return content, Path(str(getattr(source, "name", "upload"))).name


def _distinct_names(header: Sequence[object]) -> tuple[list[str], list[str]]:
    """A different name for each column, and a note of each that had to be made up."""
    names: list[str] = []
    taken = set()
    notes = []
    for position, given in enumerate(header, start=1):
        text = " ".join(str(given).split())
        name = text or f"Column {position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{text or 'Column'} ({copy})"
        if name != text:
            cause = "repeats a name" if text else "has no name"
            notes.append(f"Column {position} {cause}, and is called '{name}' here.")
        names.append(name)
        taken.add(name)
    return names, notes


@dataclass(frozen=True)
class _Reading:
    """The options that say how cells become values."""

    missing: ByColumn = None
    keep: ByColumn = None
    decimal: str | None = None

    def table(self, table: Table, separator: str | None) -> Cohort:
        names, renamings = _distinct_names(table.header)
        columns = dict(zip(names, table.body.columns, strict=True))
        cohort = self._cohort(columns, table.body.numbers, separator)
        remarks = (*table.notes, *renamings, *cohort.remarks)
        return replace(cohort, remarks=remarks, skipped=table.skipped)

    def frame(self, frame: pd.DataFrame, wanted: Iterable[str] | None = None) -> Cohort:
        names, renamings = _distinct_names(frame.columns.tolist())
        wanted = set(names if wanted is None else wanted)
        missing = _for_each_column(self.missing, names)
        columns = {}
        for position, (name, given) in enumerate(zip(names, frame.columns, strict=True)):
            if name in wanted:
                series = frame[given] if frame.columns.is_unique else frame.iloc[:, position]
                columns[name] = _from_series(name, series, missing[name])
        cohort = self._cohort(columns, np.arange(1, len(frame) + 1), ",", frame.index)
        return replace(cohort, remarks=(*renamings, *cohort.remarks))

    def _cohort(
        self,
        columns: dict[str, Any],
        row_numbers: np.ndarray,
        separator: str | None,
        index: pd.Index | None = None,
    ) -> Cohort:
        """Each of `columns` is a typed `Column` already, or text."""
        missing = _for_each_column(self.missing, list(columns))
        keep = _for_each_column(self.keep, list(columns))
        texts = {name: text for name, text in columns.items() if not isinstance(text, Column)}
        typed, written = self._type_texts(texts, row_numbers, missing, separator)
        columns = columns | typed
        doubts = {}
        for name, column in columns.items():
            doubt = _doubt(name, column, row_numbers, keep[name])
            if doubt:
                doubts[name] = doubt
        values = {name: column.values.array for name, column in columns.items()}
        return Cohort(
            frame=pd.DataFrame(values, index, copy=False),
            name="data frame",
            kinds={name: column.kind for name, column in columns.items()},
            units={name: column.unit for name, column in columns.items() if column.unit},
            doubts=doubts,
            remarks=tuple(note for column in columns.values() for note in column.notes),
            written=written,
        )

    def _type_texts(
        self,
        texts: dict[str, pa.ChunkedArray],
        row_numbers: np.ndarray,
        missing: dict[str, list[str]],
        separator: str | None,
    ) -> tuple[dict[str, Column], dict[str, pd.Series]]:
        """The typed columns, and as written those that typing may have respelled."""

        def read_cells(name: str) -> Cells:
            return Cells(name, texts[name], row_numbers, missing[name])

        def type_cells(cells: Cells) -> tuple[Column, pd.Series | None]:
            column = typed_column(cells, decimal, stated=self.decimal is not None)
            return column, None if column.kind in ("ID", "free text") else cells.as_written()

        typed = {}
        written = {}
        with ThreadPoolExecutor(2) as pool:
            all_cells = list(pool.map(read_cells, texts))
            decimal = self.decimal or _decimal_mark(all_cells, separator)
            results = pool.map(type_cells, all_cells)
            for name, (column, as_written) in zip(texts, results, strict=True):
                typed[name] = column
                if as_written is not None:
                    written[name] = as_written
        return typed, written


def _doubt(name: str, column: Column, row_numbers: np.ndarray, keep: list[str]) -> Doubt | None:
    """What typing left open; failing that, a number that looks like a code for a missing value."""
    if column.doubt or column.kind != "number":
        return column.doubt
    kept = set(as_numbers(keep)) if keep else set()
    return code_doubt(name, column.values.to_numpy(float, na_value=np.nan), row_numbers, kept)


def _decimal_mark(columns: Sequence[Cells], separator: str | None) -> str | None:
    """What any column shows; failing that, a point, unless the separator leaves room for doubt."""
    marks = {mark for cells in columns for mark in cells.decimal_marks}
    if len(marks) == 1:
        return marks.pop()
    if marks or separator == ";":
        return None
    if separator != "," and any(cells.uses_commas for cells in columns):
        return None
    return "."


def _from_series(name: str, column: pd.Series, missing: list[str]) -> Column | pa.ChunkedArray:
    """A column that has a type keeps it. Text is read as a file's would be."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        absent = {fold(value) for value in missing}
        declared = [level for level in dtype.categories if fold(level) in absent]
        column = column.cat.remove_categories(declared).cat.remove_unused_categories()
        return Column(column, "ID" if names_an_id(name) else "category")
    if pd.api.types.is_datetime64_any_dtype(dtype):
        return Column(column, "date")
    if pd.api.types.is_numeric_dtype(dtype):
        if names_an_id(name):
            return Column(column, "ID")
        if not missing:
            values = column.astype(float) if dtype.kind == "b" else column
            return Column(values, "number", unit=header_unit(name))
    text = pa.chunked_array([pa.array(column.astype("str"), pa.string(), from_pandas=True)])
    return pc.utf8_trim_whitespace(pc.fill_null(text, ""))


def _for_each_column(given: ByColumn, names: Sequence[str]) -> dict[str, list[str]]:
    """The values of `missing` or `keep` that apply to each column."""
    listed = by_column(given)
    everywhere = listed.pop("*", [])
    particular = {find_column(name, names): values for name, values in listed.items()}
    applying = {}
    for name in names:
        applying[name] = particular.get(name, [])
        if everywhere and not names_an_id(name):  # Patient 999 is no missing value.
            applying[name] = applying[name] + everywhere
    return applying


def by_column(given: Any) -> dict[str, list[str]]:
    """`missing` or `keep` as a mapping, in which "*" stands for every column."""
    if given is None:
        return {}
    mapping = given if isinstance(given, Mapping) else {"*": given}
    return {name: _labels(values) for name, values in mapping.items()}


def _labels(values: Any) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [label(values)]
    return [label(value) for value in values]
