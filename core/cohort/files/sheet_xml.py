"""What python-calamine does not tell of a zipped workbook: number formats, hidden rows, and size.

openpyxl has the first two, but takes many times as long as the whole of the rest of reading.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from . import limits

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ROW = re.compile(rb'<(?:\w+:)?row [^>]*?\br="(\d+)"[^>]*>')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_REPEATED_ROWS = re.compile(rb'^[^>]*number-rows-repeated="(\d+)"')
_REPEATED_COLUMNS = re.compile(rb'number-columns-repeated="(\d+)"')


@dataclass(frozen=True)
class Appearance:
    """Cells are (row, column), from 0."""

    percentages: list[tuple[int, int]] = field(default_factory=list)
    padded: dict[tuple[int, int], int] = field(default_factory=dict)
    """Whole numbers that are shown with leading zeros, and to how many digits."""
    hidden_rows: list[int] = field(default_factory=list)
    """Numbered from 1."""


def check_size(archive: zipfile.ZipFile) -> None:
    """A small file can unpack to gigabytes, and one far-off value makes a sheet vast."""
    unpacked = sum(item.file_size for item in archive.infolist())
    limits.check_bytes(unpacked, limits.MOST_UNPACKED_MEGABYTES, "Unpacked, this workbook is")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            limits.check_sheet(*_excel_extent(archive.read(name)))
        elif name == "content.xml":
            for table in archive.read(name).split(b"<table:table ")[1:]:
                limits.check_sheet(*_open_document_extent(table))


def appearance(archive: zipfile.ZipFile, sheet: str) -> Appearance:
    """Of an .xlsx file. Other formats give none."""
    if "xl/workbook.xml" not in archive.namelist():
        return Appearance()
    xml = archive.read(_sheet_path(archive, sheet))
    found = Appearance()
    if b" hidden=" in xml:
        rows = _ROW.finditer(xml)
        found.hidden_rows.extend(int(row[1]) for row in rows if re.search(b'hidden="[1t]', row[0]))
    for style, code in enumerate(_number_formats(archive)):
        if "%" in code:
            found.percentages.extend(_cells_in_style(xml, style))
        elif re.fullmatch("00+", code):
            found.padded.update(dict.fromkeys(_cells_in_style(xml, style), len(code)))
    return found


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(entry.attrib for entry in sheets if entry.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _number_formats(archive: zipfile.ZipFile) -> list[str]:
    """Each style's format, less any literal text: 0"%" shows 55 as 55%, and scales nothing."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        entry.attrib["numFmtId"]: _LITERAL.sub("", entry.attrib["formatCode"])
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]


def _cells_in_style(xml: bytes, style: int) -> Iterator[tuple[int, int]]:
    for letters, row in re.findall(rb' r="([A-Z]+)(\d+)"[^>]*? s="%d"' % style, xml):
        yield int(row) - 1, _column_number(letters) - 1


def _excel_extent(xml: bytes) -> tuple[int, int]:
    """Rows and columns. Formatting alone does not count, but is slow to tell from values."""
    last_row = _ROW.match(xml, max(xml.rfind(b"<row "), 0))
    columns = max(map(_column_number, set(_FAR_COLUMN.findall(xml))), default=26)
    if last_row and int(last_row[1]) * columns <= limits.MOST_WORKBOOK_CELLS:
        return 0, 0
    rows = 0
    used = set()
    for cell in _FILLED_CELL.finditer(xml):
        used.add(cell[1])
        rows = int(cell[2])
    return rows, max(map(_column_number, used), default=0)


def _open_document_extent(table: bytes) -> tuple[int, int]:
    """Rows and columns, up to the last value. A run of like rows or cells is written once."""
    rows = columns = rows_so_far = 0
    for row in re.split(rb"<table:table-row\b(?!s|-)", table)[1:]:
        repeats = _REPEATED_ROWS.match(row)
        rows_so_far += int(repeats[1]) if repeats else 1
        if (last_value := row.rfind(b"office:value-type")) >= 0:
            filled = row[: row.find(b">", last_value)]
            written = len(re.findall(rb"<table:(?:covered-)?table-cell", filled))
            copies = sum(int(count) - 1 for count in _REPEATED_COLUMNS.findall(filled))
            rows = rows_so_far
            columns = max(columns, written + copies)
    return rows, columns


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number
