"""CSV and TSV."""

import csv
import io
from codecs import BOM_UTF8
from itertools import islice

import charset_normalizer
import clevercsv
import numpy as np

from ...errors import DataError
from ..numbers import looks_numeric
from .grid import HEAD_ROWS, Table, find_header, find_table, row_list
from .limits import MOST_ROWS, check_shape
from .parsing import SEPARATORS, check_quotes, parse, parse_regular

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_16_le": "UTF-16", "cp1252": "Windows-1252"}
_NOT_A_TABLE = (
    "This file is not a table that can be read. Save it as CSV, an Excel workbook, "
    "or an SPSS, Stata or SAS data file."
)


def read_text(content: bytes, encoding: str | None) -> tuple[Table, str]:
    """The table, and its separator."""
    data, encoding = _as_utf8(content, encoding)
    data = data.removesuffix(b"\x1a")  # The end-of-file mark of old Windows programs.
    text = data[: 2**22].decode(errors="ignore")
    if "\0" in text[:4096] or text.lstrip()[:5].lower() in (
        "%pdf-",
        "<html",
        "<!doc",
        "<?xml",
        "{\\rtf",
    ):
        raise DataError(_NOT_A_TABLE)
    if text.lstrip()[:1] in ("{", "[") and data[-99:].rstrip()[-1:] in (b"}", b"]"):
        raise DataError(_NOT_A_TABLE)
    lines = list(islice(io.StringIO(text, newline=""), 5 * HEAD_ROWS))
    separator = _separator(lines)
    try:
        head = list(
            islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS)
        )
    except csv.Error as error:
        raise DataError(f"{_NOT_A_TABLE} (A quotation mark may never be closed.)") from error
    width = max(map(len, head), default=0)
    # Counting lines takes a while, so it waits unless the first ones suggest very many.
    many = len(data) * len(lines) > MOST_ROWS / 4 * sum(map(len, lines)) or width > 20
    check_shape(many and (data.count(b"\n") or data.count(b"\r")), width)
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
    regular = None if at else parse_regular(data, separator, header, head[1:])
    grid, short = (
        (regular, np.empty(0, int)) if regular else parse(data, separator, len(header), at + 1)
    )
    check_shape(len(grid.numbers), width)
    check_quotes(data, grid, separator)
    table = find_table(header, at, grid)
    short = short[np.isin(short, table.body.numbers)] if len(short) else short
    if len(short) and short[-1] == grid.numbers[-1] and not data.endswith((b"\n", b"\r")):
        raise DataError(
            f"This file is cut off: its last row, {short[-1]}, ends early. Export or copy it again."
        )
    if len(short):
        table.notes.append(f"Took the absent last cells of {row_list(short)} as missing.")
    table.notes.insert(0, f"Read as {encoding} text, separated by {SEPARATORS[separator]}.")
    return table, separator


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding:
        try:
            return content.decode(encoding).encode().removeprefix(BOM_UTF8), encoding
        except (LookupError, UnicodeError) as error:
            raise DataError(
                f"This file cannot be read with the encoding '{encoding}'. Choose another."
            ) from error
    # Only UTF-16 has zero bytes. Nearly any others are valid Windows-1252, so it comes last.
    tried = ["utf_16", "utf_16_le"] if b"\0" in content[:200] else ["utf_8", "cp1252"]
    found = charset_normalizer.from_bytes(content, cp_isolation=tried, threshold=1)
    best = min(found, key=lambda own: own.encoding == "cp1252", default=None)
    if best is None:
        raise DataError(f"{_NOT_A_TABLE} If it is text in another encoding, set `encoding`.")
    data = content if best.encoding == "utf_8" else str(best).encode()
    return data.removeprefix(BOM_UTF8), _ENCODINGS.get(best.encoding, best.encoding)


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
