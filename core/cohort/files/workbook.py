"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import python_calamine

from ...errors import DataError
from ..names import label, match_column, quoted
from . import limits
from .grid import HEAD_ROWS, Grid
from .header import find_header
from .layout import Table, find_table

_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
SIGNATURES = (_ZIP_SIGNATURE, _XLS_SIGNATURE)
_LAST_CELL = re.compile(rb'<dimension ref="\w+:(?P<column>[A-Z]+)(?P<row>\d+)"')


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
    header_index = find_header(rows[:HEAD_ROWS])
    header = rows[header_index]
    limits.check_shape(len(rows), len(header))
    row_numbers = range(header_index + 2, len(rows) + 1)
    body = Grid.of(rows[header_index + 1 :], row_numbers, width=len(header))
    table = find_table(header, header_index, body)
    others = [name for name in names if name != chosen]
    aside = f" The workbook also has {quoted(others)}; choose one with `sheet`." if others else ""
    return replace(table, notes=[f"Read the sheet '{chosen}'.{aside}", *table.notes])


def sheet_names(content: bytes) -> list[str]:
    """Those that hold a table. A file that is no workbook has none."""
    try:
        return list(_with_tables(_open(content))) if content.startswith(SIGNATURES) else []
    except (python_calamine.CalamineError, zipfile.BadZipFile, DataError):
        return []


def _open(content: bytes) -> python_calamine.CalamineWorkbook:
    if content.startswith(_ZIP_SIGNATURE):
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
    return python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))


def _with_tables(book: python_calamine.CalamineWorkbook) -> Iterator[str]:
    if len(book.sheet_names) == 1:
        return iter(book.sheet_names)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return (sheet.name for sheet in sheets if sheet.height > 1 and sheet.width > 1)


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
                extent = _LAST_CELL.search(part.read(4096))
            if extent:
                limits.check_shape(
                    rows=int(extent["row"]),
                    columns=_column_number(extent["column"]),
                    most_cells=limits.MOST_WORKBOOK_CELLS,
                )


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number
