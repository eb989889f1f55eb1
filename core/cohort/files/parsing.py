"""Delimited UTF-8 to cells. `_parse` is the only parser, for the head, the body and ragged rows.

It reads rows of one given width and hands back the others, with their text and their count of
cells. Those are padded with separators to a common width, and go through it again.
"""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pyarrow.csv import InvalidRow

from ...errors import DataError
from ..strings import any_line_break, trimmed
from .grid import HEAD_ROWS, Grid
from .limits import check_shape

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SMALL_FILE = 2**20
_WIDEST_SPREADSHEET = 16_384


def _parse(data: bytes | memoryview, separator: str, width: int) -> tuple[Grid, list[InvalidRow]]:
    """The rows of `width` cells, untrimmed, and the ragged rest. An empty line fits any width."""
    ragged: list[InvalidRow] = []

    def set_aside(row: InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data or b"\n"),
        # Arrow numbers the ragged rows only when it reads on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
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
    numbers = np.arange(1, len(table) + len(ragged) + 1)
    if ragged:
        numbers = np.delete(numbers, [row.number - 1 for row in ragged])
    return Grid(table.columns, numbers), ragged


def count_cells(text: str, separator: str) -> list[int]:
    """How many cells each row has."""
    single_cells, longer_rows = _parse(text.encode(), separator, width=1)
    counts = [1] * (len(single_cells.numbers) + len(longer_rows))
    for row in longer_rows:
        counts[row.number - 1] = row.actual_columns
    return counts


def split_rows(text: str, separator: str) -> list[list[str]]:
    """Each row's cells, however many it has."""
    single_cells, longer_rows = _parse(_tidied(text, separator).encode(), separator, width=1)
    return _in_order(single_cells, longer_rows, separator)


def read_head(text: str, separator: str) -> list[list[str]]:
    """Like `split_rows` for the first rows, which are refused unsplit if they are too wide."""
    single_cells, longer_rows = _parse(_tidied(text, separator).encode(), separator, width=1)
    longer_rows = [row for row in longer_rows if row.number <= HEAD_ROWS]
    check_shape(rows=0, columns=max((row.actual_columns for row in longer_rows), default=1))
    return _in_order(single_cells.keep(single_cells.numbers <= HEAD_ROWS), longer_rows, separator)


def read_body(data: bytes, separator: str, width: int, skip: int) -> tuple[Grid, np.ndarray]:
    """The rows after the first `skip`, and the numbers of those that were short of cells."""
    regular, ragged = _parse_in_halves(data, separator, width)
    start = int(np.searchsorted(regular.numbers, skip, side="right"))
    body = Grid([trimmed(column[start:]) for column in regular.columns], regular.numbers[start:])
    ragged = [row for row in ragged if row.number > skip]
    if not ragged:
        return body, np.empty(0, int)
    rows = _split_ragged(ragged, separator, width)
    numbers = np.array([row.number for row in ragged])
    is_short = np.array([len(cells) < width for cells in rows])
    body = body.followed_by(Grid.of(rows, numbers, width)).sorted_by_number()
    return body, numbers[is_short]


def _parse_in_halves(data: bytes, separator: str, width: int) -> tuple[Grid, list[InvalidRow]]:
    """As `_parse`, on two threads. Arrow's threading would lose the ragged rows' numbers."""
    middle = _middle_row_start(data, separator)
    if middle is None:
        return _parse(data, separator, width)
    halves = memoryview(data)[:middle], memoryview(data)[middle:]
    with ThreadPoolExecutor(2) as pool:
        parsed = pool.map(lambda half: _parse(half, separator, width), halves)
        (upper, upper_ragged), (lower, lower_ragged) = parsed
    upper_rows = len(upper.numbers) + len(upper_ragged)
    lower = Grid(lower.columns, lower.numbers + upper_rows)
    lower_ragged = [row._replace(number=row.number + upper_rows) for row in lower_ragged]
    return upper.followed_by(lower), upper_ragged + lower_ragged


def _middle_row_start(data: bytes, separator: str) -> int | None:
    """Where to halve a large file. None if a line break there might be within quotation marks."""
    second_line = data.find(b"\n") + 1
    middle = data.find(b"\n", len(data) // 2, -1) + 1
    if len(data) < _SMALL_FILE or not middle or data.find(b'"', second_line) >= 0:
        return None
    first_line_is_a_row = len(count_cells(data[:second_line].decode() + "\n", separator)) > 1
    return middle if first_line_is_a_row else None


def _tidied(text: str, separator: str) -> str:
    """Drop the spaces before each cell, and close a quotation mark that is open at the end.

    Arrow takes a quotation mark after a space as text, and would split `1, "a, b"` in three.
    """
    if " " not in text and '"' not in text:
        return text
    cell_start = rf"(?<![^{re.escape(separator)}\r\n])"
    spaces_or_quote = r'(?: +|(?="))'
    quoted_cell = r'(?P<quoted>"[^"]*(?:""[^"]*)*)"?'
    return re.sub(
        f"{cell_start}{spaces_or_quote}(?:{quoted_cell})?",
        lambda found: found["quoted"] + '"' if found["quoted"] else "",
        text,
    )


def _in_order(single_cells: Grid, longer_rows: list[InvalidRow], separator: str) -> list[list[str]]:
    """Every row's cells, from the two results of parsing at a width of one."""
    rows: list[list[str]] = [[]] * (len(single_cells.numbers) + len(longer_rows))
    for number, cells in zip(single_cells.numbers, single_cells.rows(), strict=True):
        rows[number - 1] = cells
    # Rows within a factor of two in length are parsed together: few calls, and little padding.
    groups = defaultdict(list)
    for row in longer_rows:
        groups[row.actual_columns.bit_length()].append(row)
    for group in groups.values():
        width = max(row.actual_columns for row in group)
        padded = "\n".join(row.text + separator * (width - row.actual_columns) for row in group)
        grid, _ = _parse(padded.encode(), separator, width)
        for row, cells in zip(group, grid.rows(), strict=True):
            rows[row.number - 1] = cells[: row.actual_columns]
    return rows


def _split_ragged(ragged: list[InvalidRow], separator: str, width: int) -> list[list[str]]:
    """Each row's cells. A row that would lose any, or has swallowed others, is refused."""
    for row in ragged:
        if row.actual_columns > _WIDEST_SPREADSHEET:  # Splitting it would take minutes.
            raise _too_many_cells(row.number, row.actual_columns, separator, width)
    # Tidying each row alone keeps an open quotation mark from reaching the next.
    rows = split_rows("".join(_tidied(row.text, separator) + "\n" for row in ragged), separator)
    if len(rows) != len(ragged):
        raise _unclosed(next(row.number for row in ragged if re.search(r"[\r\n]", row.text)))
    for row, cells in zip(ragged, rows, strict=True):
        if row.text.count('"') % 2 and (row.text.startswith('"') or f'{separator}"' in row.text):
            raise _unclosed(row.number)
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            raise _too_many_cells(row.number, len(cells), separator, width)
    return rows


def check_quotes(data: bytes, body: Grid, separator: str) -> None:
    """An unclosed quotation mark swallows later rows without an error."""
    _check_no_cell_holds_a_row(body, separator)
    if len(body.numbers) == 0:
        return
    last_cell = body.columns[-1][-1].as_py().encode()
    spans_lines = b"\n" in last_cell or b"\r" in last_cell
    follows_a_quote = data[-len(last_cell) - 99 :].rstrip().endswith(b'"' + last_cell)
    if (spans_lines or follows_a_quote) and data.count(b'"') % 2:
        raise _unclosed(body.numbers[-1])


def _check_no_cell_holds_a_row(body: Grid, separator: str) -> None:
    """A line within a cell that has as many separators as a row is a swallowed row."""
    if len(body.columns) <= 2:  # One separator on a line is ordinary in a note.
        return
    mark = re.escape(separator)
    marks_in_a_row = min(len(body.columns) - 1, 500)
    full_row = rf"\n([^\n{mark}]*{mark}){{{marks_in_a_row}}}[^\n]*\n"
    for column in filter(any_line_break, body.columns):
        swallowed = pc.match_substring_regex(column, full_row).to_numpy()
        if swallowed.any():
            raise _unclosed(body.numbers[swallowed.argmax()])


def _too_many_cells(number: int, cells: int, separator: str, width: int) -> DataError:
    return DataError(
        f"Row {number} has {cells} cells, but there are {width} column names. A cell "
        f"there may hold one of the {SEPARATORS[separator]} that separate the columns: put "
        "quotation marks round it, or name the extra column."
    )


def _unclosed(number: int) -> DataError:
    return DataError(
        f"A quotation mark in row {number} is never closed there, so rows would be lost. "
        "Close it, or export the file again."
    )
