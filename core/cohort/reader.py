"""A file or a data frame, to a cohort."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError
from .cells import Cells
from .column import MOST_LEVELS, Column, Kind
from .doubts import AsRead
from .files import limits
from .files.layout import Table
from .files.statistical import read_statistical, statistical_format
from .files.text import read_text
from .files.workbook import SIGNATURES, read_workbook
from .identity import restarting_site
from .labels import Labels
from .name_hints import evident_id, names_an_id
from .names import fold, match_column
from .numbers import as_numbers, column_unit
from .options import ByColumn, Options, for_each_column
from .reshaping import Reshaping
from .spellings import categorical_column
from .table import Cohort, Origin
from .typed import typed_column
from .units import AS_WRITTEN

BUILT_IN = Path(__file__).parents[2] / "data"

_FEW_ROWS = 5000
"""On fewer, threads cost more than they save."""


def read_cohort(
    source: str | os.PathLike[str] | bytes | IO[bytes] | pd.DataFrame,
    *,
    missing: ByColumn = None,
    keep: ByColumn = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    blank_is_no: Sequence[str] = (),
    convert: Mapping[str, str] | None = None,
    derive: Mapping[str, Sequence[str | float]] | None = None,
    duplicates: str | None = None,
    join: bool = True,
    name: str | None = None,
) -> Cohort:
    """Read a table of patients: CSV or TSV, a workbook, or an SPSS, Stata or SAS file.

    `docs/files.md` explains each keyword. Most of them answer a question that a file may raise.
    """
    options = Options(
        missing=missing,
        keep=keep,
        sheet=sheet,
        header_row=header_row,
        encoding=encoding,
        decimal=decimal,
        dates=dates,
        blank_is_no=blank_is_no,
        convert=convert,
        derive=derive,
        duplicates=duplicates,
        join=join,
    )
    if isinstance(source, pd.DataFrame):
        return replace(_from_frame(source, options), name=name or "data frame")
    content, file_name = file_content(source)
    cohort = read_file(content, name or file_name, options)
    if doubt := cohort.origin.header.doubt:
        raise doubt.error()
    return cohort


def read_file(content: bytes, name: str, options: Options) -> Cohort:
    """Even if it is in doubt which row has the names, so that a page can show it and ask."""
    limits.check_bytes(len(content))
    if file_format := statistical_format(content, name):
        dataset = read_statistical(content, file_format, options.encoding)
        cohort = _from_frame(dataset.frame, options)
        cohort = replace(cohort, remarks=(*dataset.notes, *cohort.remarks), labels=dataset.labels)
    elif content.startswith(SIGNATURES):
        cohort = _from_table(read_workbook(content, options.sheet, options.header_row), options)
    else:
        cohort = _from_table(read_text(content, options.encoding, options.header_row), options)
    # A file's name may be in another encoding than the system's, and then could not be written.
    name = name.encode(errors="replace").decode()
    return replace(cohort, name=name, fictional=_is_built_in(content))


def _is_built_in(content: bytes) -> bool:
    """The project's own cohorts are fictional under any name, however they are opened."""
    paths = BUILT_IN.glob("*.csv")
    return any(
        path.stat().st_size == len(content) and path.read_bytes() == content for path in paths
    )


def as_cohort(data: Cohort | pd.DataFrame, columns: Iterable[str] | None = None) -> Cohort:
    """Let a data frame stand wherever a cohort does. It keeps all its rows.

    Text is typed only in the `columns` named.
    """
    if isinstance(data, Cohort):
        return data
    if not isinstance(data, pd.DataFrame):
        raise DataError("Pass a pandas DataFrame, or a cohort from core.read_cohort(file).")
    return _from_frame(data, Options(join=False), columns)


def file_content(source: Any) -> tuple[bytes, str]:
    """The bytes of a path or an open file, and its name."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            limits.check_bytes(path.stat().st_size)
            return path.read_bytes(), path.name
        except OSError as error:
            raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error
    content = source if isinstance(source, bytes) else source.read()
    content = content.encode() if isinstance(content, str) else content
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


def _from_table(table: Table, options: Options) -> Cohort:
    names, renamings = _distinct_names(table.header.names)
    texts = dict(zip(names, table.body.columns, strict=True))
    typed = dict(zip(names, table.typed, strict=False))
    columns = _type_texts(texts, typed, table.body.numbers, options, table.separator)
    cohort = _assemble(columns, table.body.numbers, options)
    return replace(
        cohort,
        remarks=(*table.notes, *renamings, *cohort.remarks),
        skipped=[*table.skipped, *cohort.skipped],
        labels=Labels(tuple(zip(names, table.header.labels, strict=False))),
        origin=Origin(table.header, table.sheet, table.sheets),
    )


def _from_frame(
    frame: pd.DataFrame, options: Options, wanted: Iterable[str] | None = None
) -> Cohort:
    names, renamings = _distinct_names(frame.columns.tolist())
    wanted = set(names if wanted is None else wanted)
    missing = for_each_column(options.missing, names)
    columns = {
        name: _from_series(name, series, missing[name], is_wanted=name in wanted)
        for name, (_, series) in zip(names, frame.items(), strict=True)
    }
    row_numbers = np.arange(1, len(frame) + 1)
    texts = {name: text for name, text in columns.items() if not isinstance(text, Column)}
    if texts:
        columns |= _type_texts(texts, {}, row_numbers, options, separator=",")
    cohort = _assemble(columns, row_numbers, options, frame.index)
    return replace(cohort, remarks=(*renamings, *cohort.remarks))


def _assemble(
    typed: dict[str, Column],
    row_numbers: np.ndarray,
    options: Options,
    index: pd.Index | None = None,
) -> Cohort:
    reshaping = Reshaping(typed, row_numbers)
    reshaping.apply(options)
    columns = reshaping.columns
    values = {name: column.values.array for name, column in columns.items()}
    notes = (note for column in columns.values() for note in (column.gaps, *column.notes))
    frame = pd.DataFrame(values, None if index is None else index[reshaping.positions], copy=False)
    patient_id = evident_id(columns)
    return Cohort(
        frame=frame,
        name="data frame",
        kinds={name: column.kind for name, column in columns.items()},
        units={name: column.unit for name, column in columns.items() if column.unit},
        as_read=AsRead(columns, reshaping.row_numbers, options),
        patient_id=patient_id,
        id_within=restarting_site(frame, patient_id, site=None),
        remarks=(*reshaping.notes, *dict.fromkeys(filter(None, notes))),
        skipped=reshaping.notes,
        repeats=reshaping.repeats,
    )


def _type_texts(
    texts: dict[str, pa.ChunkedArray],
    typed: dict[str, np.ndarray],
    row_numbers: np.ndarray,
    options: Options,
    separator: str | None,
) -> dict[str, Column]:
    missing = for_each_column(options.missing, list(texts))
    conversions = (options.convert or {}).items()
    units = {match_column(name, texts): unit for name, unit in conversions if unit != AS_WRITTEN}

    def read_cells(name: str) -> Cells:
        return Cells(name, texts[name], row_numbers, missing[name], typed.get(name))

    def type_cells(cells: Cells) -> Column:
        return typed_column(cells, decimal, options, units.get(cells.name))

    with ThreadPoolExecutor(2) as pool:
        each: Any = pool.map if len(row_numbers) > _FEW_ROWS else map
        all_cells = list(each(read_cells, texts))
        decimal = options.decimal or _decimal_mark(all_cells, separator)
        return dict(zip(texts, each(type_cells, all_cells), strict=True))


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


def _from_series(
    name: str, column: pd.Series, missing: list[str], is_wanted: bool
) -> Column | pa.ChunkedArray:
    """A column that has a type keeps it. Text is read as a file's would be, if it is wanted."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        if not names_an_id(name):
            return categorical_column(name, column, missing)
        absent = {fold(value) for value in missing}
        declared = [level for level in dtype.categories if fold(level) in absent]
        column = column.cat.remove_categories(declared).cat.remove_unused_categories()
        return Column(column, "empty" if column.cat.categories.empty else "ID")
    if dtype.kind == "M":
        return Column(column, "date")
    if dtype.kind in "biuf":
        if names_an_id(name):
            return Column(column.mask(column.isin(as_numbers(missing))), "ID")
        if dtype == np.float32 and column[:1000].nunique() <= MOST_LEVELS:
            column = _as_shown(column)
        if not missing:
            values = column.astype(float) if dtype.kind == "b" else column
            return Column(values, "number", unit=column_unit(name))
    if not is_wanted:
        return Column(column, _untyped_kind(name, column))
    text = pa.chunked_array([pa.array(column.astype("str"), pa.string(), from_pandas=True)])
    return pc.utf8_trim_whitespace(pc.fill_null(text, ""))


def _untyped_kind(name: str, column: pd.Series) -> Kind:
    """A column of lists or other objects holds nothing that a rule could read."""
    if pd.api.types.infer_dtype(column) not in ("string", "integer", "date"):
        return "empty"
    return "ID" if names_an_id(name) else "free text"


def _as_shown(column: pd.Series) -> pd.Series:
    """In 32 bits 0.1 is 0.100000001, which would match no dose that anyone types."""
    return pd.Series(pa.array(column.to_numpy()).cast(pa.string()).cast(pa.float64()).to_numpy())
