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
from .columns import Cells, Column
from .doubts import code_doubt
from .files import limits
from .files.statistical import read_statistical, statistical_format
from .files.text import read_text
from .files.workbook import SIGNATURES, read_workbook
from .name_hints import names_an_id
from .names import find_column, fold, label
from .numbers import Readings, header_unit
from .table import Cohort

Values = str | float | Iterable[str | float]
ByColumn = Values | Mapping[str, Values] | None
"""Values for every column, or a mapping from a column's name ("*" for all) to its own."""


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
    content, own_name = _content(source)
    name = name or own_name
    if kind := statistical_format(content, name):
        frame, notes = read_statistical(content, kind, encoding)
        cohort = reading.frame(frame)
    else:
        if content.startswith(SIGNATURES):
            table, separator = read_workbook(content, sheet), None
        else:
            table, separator = read_text(content, encoding)
        names, renamed = _distinct_names(table.header)
        columns = dict(zip(names, table.body.columns, strict=True))
        cohort, notes = (
            reading.cohort(columns, table.body.numbers, separator),
            table.notes + renamed,
        )
    return replace(cohort, name=name, remarks=(*notes, *cohort.remarks), options=options)


def as_cohort(data: Cohort | pd.DataFrame, columns: Iterable[str] | None = None) -> Cohort:
    """Let a data frame stand wherever a cohort does. Only the `columns` named are typed."""
    if isinstance(data, Cohort):
        return data
    if not isinstance(data, pd.DataFrame):
        raise DataError("Pass a pandas DataFrame, or a cohort from core.read_cohort(file).")
    return _Reading(None, None, None).frame(data, columns)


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
    names: dict[str, str] = {}
    notes = []
    for position, given in enumerate(header, start=1):
        text = " ".join(str(given).split())
        name, copy = text or f"Column {position}", 1
        while name in names:
            copy += 1
            name = f"{text or 'Column'} ({copy})"
        if name != text:
            cause = "repeats a name" if text else "has no name"
            notes.append(f"Column {position} {cause}, and is called '{name}' here.")
        names[name] = text
    return list(names), notes


@dataclass(frozen=True)
class _Reading:
    missing: ByColumn
    keep: ByColumn
    decimal: str | None

    def frame(self, frame: pd.DataFrame, wanted: Iterable[str] | None = None) -> Cohort:
        names, renamed = _distinct_names(frame.columns.tolist())
        wanted = set(names if wanted is None else wanted)
        missing = _by_column(self.missing, names)
        columns = {
            name: _from_series(
                name, frame[given] if frame.columns.is_unique else frame.iloc[:, at], missing[name]
            )
            for at, (name, given) in enumerate(zip(names, frame.columns, strict=True))
            if name in wanted
        }
        cohort = self.cohort(columns, np.arange(1, len(frame) + 1), ",")
        cohort.frame.index = frame.index
        return replace(cohort, remarks=(*renamed, *cohort.remarks))

    def cohort(self, columns: dict[str, Any], numbers: np.ndarray, separator: str | None) -> Cohort:
        """Each of `columns` is a typed `Column` already, or text."""
        missing, keep = (_by_column(given, list(columns)) for given in (self.missing, self.keep))
        text = [name for name, column in columns.items() if not isinstance(column, Column)]
        written = {}
        if text:
            with ThreadPoolExecutor(2) as pool:
                cells = list(pool.map(lambda n: Cells(n, columns[n], numbers, missing[n]), text))
                decimal = self.decimal or _decimal_mark(cells, separator)
                typed = pool.map(lambda own: own.typed(decimal, bool(self.decimal)), cells)
                columns = columns | dict(zip(text, typed, strict=True))
            spelled = (own for own in cells if columns[own.name].kind not in ("ID", "free text"))
            written = {own.name: own.written for own in spelled}
        doubts = {}
        for name, column in columns.items():
            doubt = column.doubt
            if doubt is None and column.kind == "number":
                kept = set(
                    Readings.of(pa.array(keep[name], pa.string())).values(".") if keep[name] else ()
                )
                doubt = code_doubt(
                    name, column.values.to_numpy(float, na_value=np.nan), numbers, kept
                )
            if doubt:
                doubts[name] = doubt
        return Cohort(
            pd.DataFrame(
                {name: column.values.array for name, column in columns.items()}, copy=False
            ),
            "data frame",
            {name: column.kind for name, column in columns.items()},
            {name: column.unit for name, column in columns.items() if column.unit},
            doubts,
            tuple(note for column in columns.values() for note in column.notes),
            written=pd.DataFrame({k: v for k, v in written.items() if v is not None}, copy=False),
        )


def _decimal_mark(cells: Sequence[Cells], separator: str | None) -> str | None:
    """What any column shows; failing that, a point, unless the separator leaves room for doubt."""
    marks = set().union(*(own.marks for own in cells))
    if len(marks) == 1:
        return marks.pop()
    commas = any(own.plain is None and own.uses_commas for own in cells)
    return None if marks or separator == ";" or (commas and separator != ",") else "."


def _from_series(name: str, column: pd.Series, missing: list[str]) -> Column | pa.ChunkedArray:
    """A column that has a type keeps it. Text is read as a file's would be."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        absent = {fold(value) for value in missing}
        column = column.cat.remove_categories([c for c in dtype.categories if fold(c) in absent])
        return Column(
            column.cat.remove_unused_categories(), "ID" if names_an_id(name) else "category"
        )
    if pd.api.types.is_datetime64_any_dtype(dtype):
        return Column(column, "date")
    if pd.api.types.is_numeric_dtype(dtype):
        if names_an_id(name):
            return Column(column, "ID")
        if not missing:
            return Column(
                column.astype(float) if dtype.kind == "b" else column, "number", header_unit(name)
            )
    text = pa.chunked_array([pa.array(column.astype("str"), pa.string(), from_pandas=True)])
    return pc.utf8_trim_whitespace(pc.fill_null(text, ""))


def _by_column(given: ByColumn, names: Sequence[str]) -> dict[str, list[str]]:
    listed = by_column(given)
    everywhere = listed.pop("*", [])
    own = {find_column(name, names): values for name, values in listed.items()}
    # Patient 999 is no missing value.
    return {name: own.get(name, []) + everywhere * (not names_an_id(name)) for name in names}


def by_column(given: Any) -> dict[str, list[str]]:
    """`missing` or `keep` as a mapping, in which "*" stands for every column."""
    mapping = given if isinstance(given, Mapping) else {} if given is None else {"*": given}
    return {name: _labels(values) for name, values in mapping.items()}


def _labels(values: Any) -> list[str]:
    many = isinstance(values, Iterable) and not isinstance(values, str)
    return [label(value) for value in (values if many else [values])]
