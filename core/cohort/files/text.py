"""CSV and TSV."""

import csv
import io
from itertools import islice

import charset_normalizer
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import DataError
from ..numbers import looks_numeric
from .grid import HEAD_ROWS, Grid, Table, find_header, find_table, row_list
from .limits import check_shape

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_16_le": "UTF-16", "cp1252": "Windows-1252"}
_NOT_A_TABLE = (
    "This file is not a table that can be read. Save it as CSV, an Excel workbook, "
    "or an SPSS, Stata or SAS data file."
)


def read_text(content: bytes, encoding: str | None) -> tuple[Table, str]:
    """The table, and its separator."""
    text, encoding = _decode(content, encoding)
    if "\0" in text[:4096] or text.lstrip()[:5].lower() in (
        "%pdf-",
        "<html",
        "<!doc",
        "<?xml",
        "{\\rtf",
    ):
        raise DataError(_NOT_A_TABLE)
    if text.lstrip()[:1] in ("{", "[") and text.rstrip()[-1:] in ("}", "]"):
        raise DataError(_NOT_A_TABLE)
    lines = list(islice(io.StringIO(text[: 2**22], newline=""), 5 * HEAD_ROWS))
    separator = _separator(lines)
    try:
        head = list(
            islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS)
        )
    except csv.Error as error:
        raise DataError(f"{_NOT_A_TABLE} (A quotation mark may never be closed.)") from error
    data = text.encode()
    check_shape(data.count(b"\n") or data.count(b"\r"), max(map(len, head), default=0))
    at = find_header(head)
    header, below = head[at], [row for row in head[at + 1 :] if any(row)]
    if (
        below
        and all(len(row) == len(header) + 1 for row in below)
        and any(row[-1] for row in below)
    ):
        header = ["", *header] if _numbered(below) else header
    if len(header) < 2 and not all(looks_numeric(row[0]) or row[0].isalnum() for row in below):
        raise DataError(
            "This file is not a table: its lines do not divide into columns. Save it with commas, "
            "semicolons or tabs between them."
        )
    grid, short = _parse(data, separator, len(header), at + 1)
    table = find_table(header, at, grid)
    short = np.intersect1d(short, table.body.numbers)
    if len(short) and short[-1] == grid.numbers[-1] and not text.endswith(("\n", "\r")):
        raise DataError(
            f"This file is cut off: its last row, {short[-1]}, ends early. Export or copy it again."
        )
    if len(short):
        table.notes.append(f"Took the absent last cells of {row_list(short)} as missing.")
    table.notes.insert(0, f"Read as {encoding} text, separated by {SEPARATORS[separator]}.")
    return table, separator


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise DataError(
                f"This file cannot be read with the encoding '{encoding}'. Choose another."
            ) from error
    best = charset_normalizer.from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=1).best()
    if best is None:
        raise DataError(f"{_NOT_A_TABLE} If it is text in another encoding, set `encoding`.")
    return str(best).removeprefix("\ufeff"), _ENCODINGS.get(best.encoding, best.encoding)


def _separator(lines: list[str]) -> str:
    sample = "".join(line for line in lines[:60] if line.strip())[:40_000]
    usual = [separator for separator in SEPARATORS if separator != " "]
    dialect = clevercsv.Detector().detect(sample, delimiters=usual) if sample else None
    if dialect and dialect.delimiter in usual:
        return dialect.delimiter
    # R's `write.table` uses spaces, but so does a single column of "5 mg".
    rows = list(csv.reader(sample.splitlines()[:-1] or [""], delimiter=" "))[1:]
    even = len({len(row) for row in rows}) == 1 and sum(map(looks_numeric, rows[0])) > 1
    return " " if even else ","


def _numbered(rows: list[list[str]]) -> bool:
    """R's `write.table` gives its row names no header."""
    return len({row[0] for row in rows}) == len(rows) and rows[0][0] == "1"


def _parse(data: bytes, separator: str, width: int, skip: int) -> tuple[Grid, np.ndarray]:
    """The rows after the first `skip`, and the numbers of those that were short of cells."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    parsed = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=2**23),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    columns = [pc.utf8_trim_whitespace(column) for column in parsed.columns]
    numbers = np.delete(
        np.arange(1, len(parsed) + len(ragged) + 1), np.array(list(ragged), int) - 1
    )
    odd = {
        number: _cells(text, number, separator, width)
        for number, text in ragged.items()
        if number > skip
    }
    if odd:
        extra = Grid.of(list(odd.values()), list(odd), width)
        numbers = np.concatenate([numbers, extra.numbers])
        order = np.argsort(numbers)
        pairs = zip(columns, extra.columns, strict=True)
        columns = [pa.chunked_array(a.chunks + b.chunks).take(order) for a, b in pairs]
        numbers = numbers[order]
    start = int(np.searchsorted(numbers, skip, side="right"))
    grid = Grid([column.slice(start) for column in columns], numbers[start:])
    _check_quotes(data, grid)
    return grid, np.array([number for number, row in odd.items() if len(row) < width], int)


def _cells(text: str, number: int, separator: str, width: int) -> list[str]:
    if text.count('"') % 2 and (text.startswith('"') or f'{separator}"' in text):
        raise _unclosed(number)
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    if any(cell.strip() for cell in cells[width:]):
        raise DataError(
            f"Row {number} has {len(cells)} cells, but there are {width} column names. A cell "
            f"there may hold one of the {SEPARATORS[separator]} that separate the columns: put "
            "quotation marks round it, or name the extra column."
        )
    return cells


def _check_quotes(data: bytes, grid: Grid) -> None:
    """An unclosed quotation mark in a last cell swallows every later row without an error."""
    if len(grid.numbers) and data.count(b'"') % 2:
        last = grid.row(len(grid.numbers) - 1)[-1].encode()
        if b"\n" in last or b"\r" in last or data.rstrip().endswith(b'"' + last):
            raise _unclosed(grid.numbers[-1])


def _unclosed(number: int) -> DataError:
    return DataError(
        f"A quotation mark in row {number} is never closed, so the file may be cut off. "
        "Close it, or export the file again."
    )
