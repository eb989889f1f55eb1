"""Which of a file's first rows hold the column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...errors import DataError
from ..dates import is_date
from ..numbers import header_unit, looks_numeric
from ..question import Answer, Question

type Rows = Sequence[Sequence[str]]
_TOP_ROWS = 15
_QUALTRICS_CODES = '{"ImportId"'


@dataclass(frozen=True)
class Header:
    names: list[str] = field(default_factory=list)
    row: int = 0
    """The number of the row with the names, from 1. It is 0 where the file has none."""
    rows_above: int = 0
    end: int = 0
    """How many rows come before the first patient's."""
    labels: list[str] = field(default_factory=list)
    """For each column, if a row under the names explains them."""
    top: Rows = ()
    """The file's first rows, to choose another from."""
    doubt: Question | None = None


def read_header(head: Rows, stated_row: int | None) -> Header:
    rows = [[cell.strip() for cell in row] for row in head]
    if not any(map(any, rows)):
        raise DataError("This file is empty. Check that the export finished, and try again.")
    top = rows[:_TOP_ROWS]
    if stated_row == 0:
        start = _full_rows(rows)[0]
        return Header([""] * len(rows[start]), 0, rows_above=start, end=start, top=top)
    if stated_row is None:
        index = _likeliest_names(rows)
    elif stated_row in range(1, len(rows) + 1) and any(rows[stated_row - 1]):
        index = stated_row - 1
    else:
        raise DataError(f"Row {stated_row} holds no column names. Choose another row.")
    if stated_row is None and _looks_like_a_patient(rows[index], rows[index + 1 :]):
        doubt = _header_question(index + 1, rows[index])
        return Header(rows[index], index + 1, index, end=index + 1, top=top, doubt=doubt)

    names = rows[index]
    first = last = index
    labels = []
    if stated_row is None and _is_under_groups(rows, index) and not _lacks_only_a_first(names):
        first = index - 1
        names = _joined(rows[first], names)
    elif _has_words_over_numbers(rows[index + 1 :]) and _is_under_groups(rows, index + 1):
        last = index + 1
        names = _joined(names, rows[last])
    elif _explains_names(names, rows[index + 1 :]):
        last = index + 1
        labels = rows[last]
    if any(cell.startswith(_QUALTRICS_CODES) for row in rows[last + 1 : last + 2] for cell in row):
        last += 1
    return Header(names, index + 1, rows_above=first, end=last + 1, labels=labels, top=top)


def _full_rows(rows: Rows) -> list[int]:
    typical_size = _typical_size(rows)
    return [index for index, row in enumerate(rows) if _size(row) > typical_size / 2]


def _size(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _typical_size(rows: Rows) -> int:
    sizes = sorted(filter(None, map(_size, rows)))
    return sizes[len(sizes) * 3 // 4]


def _likeliest_names(rows: Rows) -> int:
    """The fullest of the rows above the first full row with a number."""
    full_rows = _full_rows(rows)
    candidates, data_follows = _rows_of_words(rows, full_rows)
    candidates = [index for index in candidates if not _is_title(rows[index])] or candidates
    if not candidates:
        return full_rows[0]
    widest = max(_size(rows[index]) for index in candidates)
    enough_cells = 0.8 * min(widest, _typical_size(rows))
    fullest = [index for index in candidates if _size(rows[index]) >= enough_cells][:4]
    if not data_follows:
        return fullest[0]
    all_words = [index for index in fullest if not any(map(looks_numeric, rows[index]))]
    if all_words and all_words[0] != fullest[0]:  # The first is a title as wide as the table.
        return all_words[0]
    # Text-only patients look like names too, so a later row wins only if a gap sets it apart.
    for index in fullest:
        if index > 0 and not any(rows[index - 1]) and any(rows[index + 1]):
            return index
    return fullest[0]


def _rows_of_words(rows: Rows, full_rows: list[int]) -> tuple[list[int], bool]:
    """The full rows that are mostly words, down to the first row of data; and whether one comes."""
    candidates: list[int] = []
    for index in full_rows:
        numeric_cells = sum(map(looks_numeric, rows[index]))
        if candidates and numeric_cells:
            return candidates, True
        if numeric_cells <= _size(rows[index]) / 2:
            candidates.append(index)
        elif numeric_cells > 1:
            break
    return candidates, False


def _is_title(row: Sequence[str]) -> bool:
    """As "Clinic:", "North wing", "Exported:", "1 March 2025" is. Names may all end in a colon."""
    return 0 < sum(cell.endswith(":") for cell in row) <= (_size(row) + 1) / 2


def _looks_like_a_patient(row: Sequence[str], below: Rows) -> bool:
    """Whether it is mostly numbers, or is like the rows below wherever those show a pattern."""
    if sum(map(looks_numeric, row)) > _size(row) / 2:
        return True
    below = [other for other in below[:50] if any(other) and other != row]
    alike = []
    for position, cell in enumerate(row):
        column = _column(below, position)
        if not cell or len(column) < 3:
            continue
        if _holds_numbers(column):
            if not looks_numeric(cell):
                return False
        else:
            is_a_code = any(map(str.isdigit, cell)) and shape(cell) == shape(column[0])
            alike.append(cell in column or is_a_code or is_date(cell))
    is_mostly_alike = sum(alike) >= max(len(alike) / 2, 1)
    # One column may be named after one of its values.
    return is_mostly_alike and (sum(alike) > 1 or any(map(looks_numeric, row)))


def shape(cell: str) -> str:
    """P001 and P17 have the same."""
    return re.sub(r"\d+", "0", cell)


def _header_question(number: int, row: Sequence[str]) -> Question:
    return Question(
        "header",
        "",
        f"Row {number} ({', '.join(row[:6])}) looks like a patient, where the column names should "
        "be. Which is it?",
        (
            Answer("A patient: the file has no column names", {"header_row": 0}),
            Answer("The column names", {"header_row": number}),
        ),
    )


def _lacks_only_a_first(names: Sequence[str]) -> bool:
    """As R and pandas write them, over their row numbers."""
    return all(names[1:]) and len(set(names)) == len(names)


def _is_under_groups(rows: Rows, index: int) -> bool:
    """Whether two rows make names together that neither makes alone: "Pain" over "Before"."""
    if index == 0 or _size(rows[index - 1]) < 2 or _is_title(rows[index - 1]):
        return False
    upper, lower = rows[index - 1], rows[index]
    width = max(position + 1 for row in (upper, lower) for position, cell in enumerate(row) if cell)

    def are_names(row: Sequence[str]) -> bool:
        return len(set(filter(None, row[:width]))) == width

    return not are_names(upper) and not are_names(lower) and are_names(_joined(upper, lower))


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A name above reaches right, as a merged cell does, until the next."""
    names = []
    group = ""
    for position in range(max(len(upper), len(lower))):
        above, below = (row[position] if position < len(row) else "" for row in (upper, lower))
        group = above or (group if below else "")
        names.append(f"{group} {below}".strip() if below != group else below)
        if not below:
            group = ""
    return names


def _has_words_over_numbers(rows: Rows) -> bool:
    """Whether the first of these rows has no number, and the others have some."""
    return bool(rows) and not any(map(looks_numeric, rows[0])) and bool(_over_numbers(rows))


def _over_numbers(rows: Rows) -> list[str]:
    """The first row's cells in the columns that hold numbers further down."""
    columns = (_column(rows[2:32] or rows[1:], position) for position in range(len(rows[0])))
    return [cell for cell, column in zip(rows[0], columns, strict=True) if _holds_numbers(column)]


def _explains_names(names: Sequence[str], below: Rows) -> bool:
    """Whether the first row below has a phrase of its own over each column of numbers."""
    if len(below) < 2:
        return False
    if any(cell.startswith(_QUALTRICS_CODES) for cell in below[1]):
        return True
    if not _has_words_over_numbers(below) or list(below[0]) == list(names):
        return False
    phrases = _over_numbers(below)
    are_phrases = all(cell[:1].isalpha() and not header_unit(f"({cell})") for cell in phrases)
    is_a_value = any(cell in _column(below[1:], position) for position, cell in enumerate(below[0]))
    are_distinct = len({cell.casefold() for cell in phrases}) == len(phrases) > 1
    return are_phrases and are_distinct and not is_a_value and any(" " in cell for cell in phrases)


def _column(rows: Rows, position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _holds_numbers(column: list[str]) -> bool:
    return sum(map(looks_numeric, column)) > len(column) / 2
