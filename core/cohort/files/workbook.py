"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator

import python_calamine

from ...errors import DataError
from ..names import label, match_column, quoted
from . import limits
from .grid import HEAD_ROWS, Grid, Table, find_header, find_table

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(content: bytes, sheet: str | int | None) -> Table:
    """The table on one sheet, by default the first with any rows."""
    try:
        book = _open(content)
        names = tuple(book.sheet_names)
        chosen = _choose(book, sheet)
        cells = book.get_sheet_by_name(chosen, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            "This file is not a workbook that can be opened: it may be damaged, cut off, or "
            "protected by a password. Save it again as .xlsx or CSV."
        ) from error
    rows = [[label(cell) for cell in row] for row in cells]
    at = find_header(rows[:HEAD_ROWS])
    limits.check_shape(len(rows), len(rows[at]))
    body = Grid.of(rows[at + 1 :], range(at + 2, len(rows) + 1), len(rows[at]))
    table = find_table(rows[at], at, body)
    others = [name for name in names if name != chosen]
    aside = f" The workbook also has {quoted(others)}; choose one with `sheet`." if others else ""
    table.notes.insert(0, f"Read the sheet '{chosen}'.{aside}")
    return table


def sheet_names(content: bytes) -> list[str]:
    """Those that hold a table. A file that is no workbook has none."""
    try:
        return list(_with_tables(_open(content))) if content.startswith(SIGNATURES) else []
    except (python_calamine.CalamineError, zipfile.BadZipFile, DataError):
        return []


def _open(content: bytes) -> python_calamine.CalamineWorkbook:
    if content.startswith(SIGNATURES[0]):
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
    return python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))


def _with_tables(book: python_calamine.CalamineWorkbook) -> Iterator[str]:
    if len(book.sheet_names) == 1:
        return iter(book.sheet_names)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return (own.name for own in sheets if own.height > 1 and own.width > 1)


def _choose(book: python_calamine.CalamineWorkbook, sheet: str | int | None) -> str:
    names = book.sheet_names
    if sheet is None:
        return next(_with_tables(book), names[0])
    found = names[sheet] if sheet in range(len(names)) else match_column(str(sheet), names)  # type: ignore[index]
    if found is None:
        raise DataError(f"There is no sheet '{sheet}'. Set `sheet` to {quoted(names, 'or')}.")
    return found


def _check_size(archive: zipfile.ZipFile) -> None:
    """A small file can unpack to gigabytes, and one far-off cell makes a sheet vast."""
    unpacked = sum(item.file_size for item in archive.infolist())
    limits.check_bytes(unpacked, limits.MOST_UNPACKED_MEGABYTES, "Unpacked, this workbook is")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as part:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if extent:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(extent[1])))
                limits.check_shape(int(extent[2]), columns, limits.MOST_WORKBOOK_CELLS)
