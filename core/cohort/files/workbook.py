"""Excel and OpenDocument workbooks."""

import io
import zipfile
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import DataError
from ..names import label, match_column, quoted
from . import limits, sheet_xml
from .grid import HEAD_ROWS, Grid, row_list
from .header import read_header
from .layout import Table, find_table

_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
SIGNATURES = (_ZIP_SIGNATURE, _XLS_SIGNATURE)


def read_workbook(content: bytes, wanted: str | int | None, header_row: int | None) -> Table:
    """The table on one sheet, by default the first visible one with any rows."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content[:4] == _ZIP_SIGNATURE else None
        if archive:
            sheet_xml.check_size(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose(book, wanted)
        last_row, last_column = sheet.end or (0, 0)
        limits.check_sheet(last_row + 1, last_column + 1)
        cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        shown = sheet_xml.appearance(archive, sheet.name) if archive else sheet_xml.Appearance()
    except (CalamineError, zipfile.BadZipFile, ParseError, KeyError) as error:
        raise DataError(
            "This file is not a workbook that can be opened: it may be damaged, cut off, or "
            "protected by a password. Save it again as .xlsx or CSV."
        ) from error
    _show_as_formatted(cells, shown)
    header = read_header([[label(cell) for cell in row] for row in cells[:HEAD_ROWS]], header_row)
    _fill_merged(cells, sheet, first_row=header.end)
    below = cells[header.end :]
    rows = [[label(cell) for cell in row] for row in below]
    numbers = range(header.end + 1, len(cells) + 1)
    typed = [_typed_numbers(column) for column in zip(*below, strict=True)]
    table = find_table(header, Grid.of(rows, numbers, width=len(header.names)), typed)

    names = _visible(book)
    others = [name for name in names if name != sheet.name]
    notes = [f"Read the sheet '{sheet.name}'."]
    if others:
        notes[0] += f" The workbook also has {quoted(others)}."
    if len(hidden := np.intersect1d(shown.hidden_rows, table.body.numbers)):
        notes.append(f"The sheet hides {row_list(hidden)}. They are read like the others.")
    return replace(table, notes=[*notes, *table.notes], sheet=sheet.name, sheets=tuple(names))


def _visible(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _choose(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    names = book.sheet_names
    if wanted is None:
        names = _visible(book) or names
        for name in names:
            sheet = _load(book, name)
            if sheet.height > 1 and sheet.width > 1:
                return sheet
        return _load(book, names[0])
    if isinstance(wanted, int) and wanted in range(len(names)):
        return _load(book, names[wanted])
    found = match_column(str(wanted), names)
    if found is None:
        raise DataError(f"There is no sheet '{wanted}'. Choose {quoted(names, 'or')}.")
    return _load(book, found)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _show_as_formatted(cells: list[list[Any]], shown: sheet_xml.Appearance) -> None:
    """0.55 as a percentage is 55%, and 1200 in seven digits is 0001200, as in a CSV export."""

    def is_number(row: int, column: int) -> bool:
        return row < len(cells) and column < len(cells[row]) and _is_number(cells[row][column])

    for row, column in shown.percentages:
        if is_number(row, column):
            cells[row][column] = _Percentage(f"{100 * cells[row][column]:.15g}")
    for (row, column), digits in shown.padded.items():
        if is_number(row, column) and cells[row][column] % 1 == 0:
            cells[row][column] = label(cells[row][column]).zfill(digits)


class _Percentage(float):
    def is_integer(self) -> bool:
        """So that its label keeps the sign."""
        return False

    def __str__(self) -> str:
        return f"{label(float(self))}%"


def _fill_merged(cells: list[list[Any]], sheet: CalamineSheet, first_row: int) -> None:
    """A cell that is merged down several patients' rows holds for each of them."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return
    for (top, left), (bottom, right) in ranges:
        if top >= first_row and left == right and left < len(cells[0]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]


def _typed_numbers(column: tuple[Any, ...]) -> np.ndarray:
    return np.array([cell if _is_number(cell) else np.nan for cell in column], float)


def _is_number(cell: object) -> bool:
    return isinstance(cell, float) or type(cell) is int
