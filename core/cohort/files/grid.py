"""Cells of text, in rows that keep their numbers from the file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

HEAD_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """Columns of text, with rows numbered as in a spreadsheet."""

    columns: list[pa.ChunkedArray]
    numbers: np.ndarray

    @classmethod
    def of(
        cls, rows: Sequence[Sequence[str]], numbers: Sequence[int] | np.ndarray, width: int
    ) -> Grid:
        """Rows of any length, trimmed, and cut or padded to `width`."""
        columns = []
        for index in range(width):
            cells = [row[index].strip() if index < len(row) else "" for row in rows]
            columns.append(pa.chunked_array([cells], pa.string()))
        return cls(columns, np.array(numbers, int))

    def rows(self, start: int = 0, stop: int | None = None) -> list[list[str]]:
        columns = (column[start:stop].to_pylist() for column in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def rows_at(self, indices: np.ndarray) -> list[list[str]]:
        """The rows at these indices, which ascend."""
        if len(indices) == 0:
            return []
        # Arrow joins all of a column's chunks to take from it, so the column is cut down first.
        first, last = indices[0], indices[-1]
        within = pa.array(indices - first)
        columns = [column[first : last + 1].take(within) for column in self.columns]
        return Grid(columns, self.numbers[indices]).rows()

    def keep(self, wanted: np.ndarray) -> Grid:
        if wanted.all():
            return self
        return Grid([column.filter(wanted) for column in self.columns], self.numbers[wanted])

    def followed_by(self, other: Grid) -> Grid:
        columns = [
            pa.chunked_array(upper.chunks + lower.chunks, pa.string())
            for upper, lower in zip(self.columns, other.columns, strict=True)
        ]
        return Grid(columns, np.concatenate([self.numbers, other.numbers]))

    def sorted_by_number(self) -> Grid:
        order = np.argsort(self.numbers, kind="stable")
        return Grid([column.take(order) for column in self.columns], self.numbers[order])


def row_list(numbers: Sequence[int] | np.ndarray, most: int = 8) -> str:
    """For a receipt: "row 4", or "rows 4, 9 and 12"."""
    items = [str(number) for number in numbers[:most]]
    if len(numbers) > most:
        items.append(f"{len(numbers) - most:,} more")
    return f"rows {', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else f"row {items[0]}"
