"""Which of a file's first rows holds the column names."""

from collections.abc import Sequence

from ...errors import DataError
from ..numbers import looks_numeric


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The row of column names: the fullest of those above the first full row with a number."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        raise DataError("This file is empty. Check that the export finished, and try again.")
    sizes = sorted(len(row) for row in filled if row)
    typical_size = sizes[len(sizes) * 3 // 4]
    full_rows = [index for index, row in enumerate(filled) if len(row) > typical_size / 2]
    candidates, data_follows = _rows_of_names(filled, full_rows)

    widest = max(len(filled[index]) for index in candidates)
    enough_cells = 0.8 * min(widest, typical_size)
    fullest = [index for index in candidates if len(filled[index]) >= enough_cells][:4]
    if not data_follows:
        return fullest[0]
    all_words = [index for index in fullest if not any(map(looks_numeric, filled[index]))]
    if all_words and all_words[0] != fullest[0]:  # The first is a title as wide as the table.
        return all_words[0]
    # Text-only patients look like names too, so a later row wins only if a gap sets it apart.
    for index in fullest:
        if index > 0 and not filled[index - 1] and filled[index + 1]:
            return index
    return fullest[0]


def _rows_of_names(filled: list[list[str]], full_rows: list[int]) -> tuple[list[int], bool]:
    """The full rows that are mostly words, down to the first row of data; and whether one comes."""
    candidates: list[int] = []
    for index in full_rows:
        numeric_cells = sum(map(looks_numeric, filled[index]))
        if candidates and numeric_cells:
            return candidates, True
        if numeric_cells <= len(filled[index]) / 2:
            candidates.append(index)
        elif numeric_cells > 1:
            break
    if not candidates:
        raise DataError(
            f"Row {full_rows[0] + 1} holds numbers where the column names should be. "
            "Add a first row that names each column."
        )
    return candidates, False
