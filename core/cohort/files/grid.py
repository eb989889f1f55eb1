"""Cells of text, and the table within them: its header, less titles, footers and empty rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import DataError
from ..numbers import header_unit, looks_numeric
from .footer import adds_up, is_footer, says_summary

HEAD_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """Columns of trimmed text or plain numbers, with rows numbered as in a spreadsheet."""

    columns: list[pa.ChunkedArray]
    numbers: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], numbers: Sequence[int], width: int) -> "Grid":
        cells = ([row[i].strip() if i < len(row) else "" for row in rows] for i in range(width))
        return cls([pa.chunked_array([own], pa.string()) for own in cells], np.array(numbers, int))

    def row(self, index: int) -> list[str]:
        return self.rows(index, index + 1)[0]

    def rows(self, start: int, stop: int) -> list[list[str]]:
        cells = (as_text(column[start:stop]).to_pylist() for column in self.columns)
        return [list(row) for row in zip(*cells, strict=True)]

    def keep(self, rows: np.ndarray) -> "Grid":
        if rows.all():
            return self
        return Grid([column.filter(rows) for column in self.columns], self.numbers[rows])


@dataclass(frozen=True)
class Table:
    header: list[str]
    body: Grid
    notes: list[str]


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column if column.type == pa.string() else pc.fill_null(column.cast(pa.string()), "")


def _filled(column: pa.ChunkedArray) -> np.ndarray:
    text = column.type == pa.string()
    return pc.binary_length(column).to_numpy() > 0 if text else column.is_valid().to_numpy()


def row_list(numbers: Sequence[int] | np.ndarray, most: int = 8) -> str:
    """For a receipt: "row 4", or "rows 4, 9 and 12"."""
    items = [str(number) for number in numbers[:most]]
    if len(numbers) > most:
        items.append(f"{len(numbers) - most:,} more")
    return f"rows {', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else f"row {items[0]}"


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The row of column names: the fullest of those above the first full row with a number."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        raise DataError("This file is empty. Check that the export finished, and try again.")
    sizes = sorted(len(row) for row in filled if row)
    typical = sizes[len(sizes) * 3 // 4]
    full = [index for index, row in enumerate(filled) if len(row) > typical / 2]
    numeric = {index: sum(map(looks_numeric, filled[index])) for index in full}
    named = [index for index in full if numeric[index] <= len(filled[index]) / 2]
    data = next((i for i in full if numeric[i] and named and i > named[0]), None)
    above = [index for index in named if data is None or index < data]
    if not above or sum(index < above[0] and numeric[index] > 1 for index in full) > 0:
        raise DataError(
            f"Row {full[0] + 1} holds numbers where the column names should be. "
            "Add a first row that names each column."
        )
    widest = max(len(filled[index]) for index in above)
    # Text-only patients look like names too, so a later row wins only if a gap sets it apart.
    best = [i for i in above if len(filled[i]) >= min(widest, typical) * 0.8]
    apart = [i for i in best[:4] if i and not filled[i - 1] and i + 1 < len(rows) and filled[i + 1]]
    wordy = [i for i in best[:4] if not numeric[i]]
    if numeric[best[0]] and wordy and data is not None:  # A title as wide as the table.
        return wordy[0]
    return apart[0] if apart and data is not None and apart[0] < data else best[0]


def find_table(header: Sequence[str], above: int, body: Grid) -> Table:
    """Drop the rows and columns that hold no patient, and say which."""
    names = [name.strip() for name in header] + [""] * (len(body.columns) - len(header))
    notes = [f"Skipped {row_list(range(1, above + 1))} above the column names."] if above else []
    cells = [_filled(column) for column in body.columns]
    filled = np.asarray(np.sum(cells, axis=0, dtype=np.int16))
    first = next((index for index, name in enumerate(names) if name), 0)
    lead = body.columns[first]
    repeated = np.flatnonzero(lead.type == pa.string() and pc.equal(lead, names[first]).to_numpy())
    skipped: dict[str, np.ndarray | list[int]] = {
        "empty": np.flatnonzero(filled == 0),
        "the column names again": [
            index for index in repeated.tolist() if body.row(index) == names
        ],
        "a remark or total, not a patient": _footer(body, filled),
        "units, not a patient": _take_units(names, body),
    }
    keep = np.ones(len(filled), np.bool_)
    for reason, rows in skipped.items():
        if len(rows):
            keep[rows] = False
            notes.append(f"Skipped {row_list(body.numbers[rows])}: {reason}.")
    if not keep.any():
        raise DataError(
            "This file has column names but no rows below them. Export it again with the patients."
        )
    used = [i for i, name in enumerate(names) if name or cells[i][keep].any()]
    if len(used) < len(names):
        notes.append(f"Skipped {len(names) - len(used)} column(s) with no name and no values.")
    body = Grid([body.columns[index] for index in used], body.numbers).keep(keep)
    return Table([names[index] for index in used], body, notes)


def _footer(body: Grid, filled: np.ndarray) -> list[int]:
    rows = np.flatnonzero(filled)[-HEAD_ROWS:].tolist()
    tail = rows[1:][-20:]
    found: list[int] = []
    breaks = [b for a, b in pairwise(rows[-21:]) if body.numbers[b] - body.numbers[a] > 1]
    breaks += [index + 1 for index in tail if any(map(says_summary, body.row(index)))]
    for index in reversed(tail):
        row, apart = body.row(index), any(own <= index for own in breaks)
        above = body.rows(max(index - HEAD_ROWS, 0), index)
        columns = (as_text(own.slice(0, index)).to_pandas() for own in body.columns)
        if not (
            is_footer(row, above, apart, float(np.median(filled[rows])))
            or (apart and adds_up(row, columns))
        ):
            break
        found.insert(0, index)
    return found


def _take_units(names: list[str], body: Grid) -> list[int]:
    """A row of units under the names joins them, as in `Dose (mg)`."""
    if len(body.numbers) < 2:
        return []
    units = {i: cell.strip("()[]") for i, cell in enumerate(body.row(0)) if cell.strip("-–")}
    below = body.row(1)
    if not any(body.row(0)) or not all(
        header_unit(f"({u})") and looks_numeric(below[i]) for i, u in units.items()
    ):
        return []
    for index, unit in units.items():
        names[index] += f" ({unit})"
    return [0]
