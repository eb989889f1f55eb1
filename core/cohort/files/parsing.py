"""Delimited UTF-8 to a grid of cells."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import DataError
from ..name_hints import names_an_id
from .grid import Grid

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_WHOLE = re.compile(r"(-?(0|[1-9]\d{0,11}))?")
_DECIMAL = re.compile(r"(-?(0|[1-9]\d{0,11})(\.\d+)?([eE][-+]?\d+)?)?")
_NEEDS_A_POINT = re.compile(r"-?(0\.\d+|\d+\.(\d{1,2}|\d{4,}))")


def parse_regular(
    data: bytes, separator: str, header: list[str], head: list[list[str]]
) -> Grid | None:
    """The rows below a first-line header, with plain numbers parsed as they are read.

    That takes a third of the time. It gives None unless every row is like the `head`.
    """
    if not head or any(len(row) != len(header) for row in head) or "\n" in "".join(header):
        return None
    types = {str(at): _type(name, [row[at] for row in head]) for at, name in enumerate(header)}
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=list(types), skip_rows=1, block_size=2**21),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=data.find(b'"', max(data.find(b"\n"), 0)) >= 0
                or b"\n" not in data,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = [pc.utf8_trim_whitespace(own) if own.type == pa.string() else own for own in parsed]
    return Grid(columns, np.arange(2, len(parsed) + 2))


def _type(name: str, cells: list[str]) -> pa.DataType:
    """A number only if no reading of the file could change it, and it has no leading zero."""
    if names_an_id(name):
        return pa.string()
    if any(cells) and all(map(_WHOLE.fullmatch, cells)):
        return pa.int64()
    plain = all(map(_DECIMAL.fullmatch, cells)) and any(map(_NEEDS_A_POINT.fullmatch, cells))
    return pa.float64() if plain else pa.string()


def parse(data: bytes, separator: str, width: int, skip: int) -> tuple[Grid, np.ndarray]:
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


def check_quotes(data: bytes, grid: Grid, separator: str) -> None:
    """An unclosed quotation mark swallows later rows without an error."""
    if len(grid.columns) > 2 and data.find(b'"', data.find(b"\n") + 1) >= 0:
        mark = re.escape(separator)
        whole_row = rf"\n([^\n{mark}]*{mark}){{{min(len(grid.columns) - 1, 500)}}}"
        for column in grid.columns:
            if column.type == pa.string():
                swallowed = pc.match_substring_regex(column, whole_row + r"[^\n]*\n").to_numpy()
                if swallowed.any():
                    raise _unclosed(grid.numbers[swallowed.argmax()])
    if len(grid.numbers):
        last = grid.row(len(grid.numbers) - 1)[-1].encode()
        open_ = (
            b"\n" in last or b"\r" in last or data[-len(last) - 99 :].rstrip().endswith(b'"' + last)
        )
        if open_ and data.count(b'"') % 2:
            raise _unclosed(grid.numbers[-1])


def _unclosed(number: int) -> DataError:
    return DataError(
        f"A quotation mark in row {number} is never closed there, so rows would be lost. "
        "Close it, or export the file again."
    )
