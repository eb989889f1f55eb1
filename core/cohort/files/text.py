"""CSV and TSV."""

import io
from dataclasses import replace
from itertools import islice

import numpy as np

from ...deferred import deferred
from ...errors import DataError
from ..numbers import looks_numeric
from .encoding import NOT_A_TABLE, as_utf8
from .grid import HEAD_ROWS, row_list
from .header import read_header
from .layout import Table, find_table
from .limits import MOST_ROWS, check_shape
from .parsing import SEPARATORS, check_quotes, count_cells, read_body, read_head, split_rows

clevercsv = deferred("clevercsv")

_DOCUMENT_STARTS = ("%pdf-", "<html", "<!doc", "<?xml", "{\\rtf")
_LONGEST_HEAD_CELL = 2**17


def read_text(content: bytes, encoding: str | None, header_row: int | None) -> Table:
    data, encoding = as_utf8(content, encoding)
    data = data.removesuffix(b"\x1a")  # The end-of-file mark of old Windows programs.
    _refuse_other_formats(data)
    lines = _first_lines(data)
    separator = _separator(lines)

    head = read_head("".join(lines), separator)
    if any(max(map(len, row)) > _LONGEST_HEAD_CELL for row in head):
        raise DataError(f"{NOT_A_TABLE} (A quotation mark may never be closed.)")
    widest = max(map(len, head))
    _check_size_before_parsing(data, lines, widest)
    header = read_header(head, header_row)
    header = replace(header, names=_column_names(header.names, below=head[header.end :]))

    body, short_rows = read_body(data, separator, width=len(header.names), skip=header.end)
    check_shape(len(body.numbers), widest)
    check_quotes(data, body, separator)
    table = find_table(header, body)

    notes = [f"Read as {encoding} text, separated by {SEPARATORS[separator]}.", *table.notes]
    if len(short_rows):  # A short row that was skipped, such as a remark, lacks nothing.
        short_rows = short_rows[np.isin(short_rows, table.body.numbers)]
    if len(short_rows):
        if short_rows[-1] == body.numbers[-1] and not data.endswith((b"\n", b"\r")):
            raise DataError(
                f"This file is cut off: its last row, {short_rows[-1]}, ends early. "
                "Export or copy it again."
            )
        notes.append(f"Took the absent last cells of {row_list(short_rows)} as missing.")
    return replace(table, notes=notes, separator=separator)


def _refuse_other_formats(data: bytes) -> None:
    opening = data[: 2**16].decode(errors="ignore")
    is_binary = "\0" in opening[:4096]
    opening = opening.lstrip()
    is_document = opening[:5].lower() in _DOCUMENT_STARTS
    is_json = opening.startswith(("{", "[")) and data[-99:].rstrip().endswith((b"}", b"]"))
    if is_binary or is_document or is_json:
        raise DataError(NOT_A_TABLE)


def _first_lines(data: bytes) -> list[str]:
    """Enough for the head, in which a row may span several lines."""
    text = io.TextIOWrapper(io.BytesIO(data[: 2**22]), "utf-8", errors="ignore", newline="")
    return list(islice(text, 5 * HEAD_ROWS))


def _separator(lines: list[str]) -> str:
    sample = "".join(line for line in lines[:60] if line.strip())[:40_000]
    usual = [separator for separator in SEPARATORS if separator != " "]
    if set(sample).intersection(usual) <= {","} and not _divides_at_spaces(sample):
        return ","
    dialect = clevercsv.Detector().detect(sample, delimiters=usual) if sample else None
    if dialect and dialect.delimiter in usual:
        return dialect.delimiter
    return " " if _divides_at_spaces(sample) else ","


def _divides_at_spaces(sample: str) -> bool:
    """R's `write.table` uses spaces, but so does a single column of "5 mg"."""
    complete_lines = "\n".join(sample.splitlines()[:-1])
    widths_below_header = set(count_cells(complete_lines, " ")[1:])
    if len(widths_below_header) != 1:
        return False
    first_row = split_rows(complete_lines, " ")[1]
    return sum(map(looks_numeric, first_row)) > 1


def _check_size_before_parsing(data: bytes, first_lines: list[str], width: int) -> None:
    """Counting lines takes a while, so it is done only if the first ones suggest very many."""
    if not first_lines:
        return
    line_length = sum(map(len, first_lines)) / len(first_lines)
    if len(data) / line_length > MOST_ROWS / 4 or width > 20:
        check_shape(data.count(b"\n") or data.count(b"\r"), width)


def _column_names(header: list[str], below: list[list[str]]) -> list[str]:
    rows = [row for row in below if any(row)]
    if _has_row_names(header, rows):
        header = ["", *header]
    if len(header) < 2 and not all(looks_numeric(row[0]) or row[0].isalnum() for row in rows):
        raise DataError(
            "This file is not a table: its lines do not divide into columns. Save it with commas, "
            "semicolons or tabs between them."
        )
    return header


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's `write.table` numbers its rows from 1, in a first column that has no header."""
    one_cell_longer = all(len(row) == len(header) + 1 for row in rows)
    if not one_cell_longer or not any(row[-1] for row in rows):
        return False
    return rows[0][0] == "1" and len({row[0] for row in rows}) == len(rows)
