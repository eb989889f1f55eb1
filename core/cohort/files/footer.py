"""The rows below a table that are remarks or totals, and no patient's."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..numbers import looks_numeric
from .grid import HEAD_ROWS, Grid
from .header import shape

_LONGEST_FOOTER = 20
_MOST_SUBTOTALLED_ROWS = 100_000
_SUMMARIES = (
    "(sub)?totals?|sum|average|count|summe|gesamt|(gesamt)?ergebnis|mittelwert|somme|moyenne"
    "|promedio|suma|totale|totaal|gemiddelde|合計|合计|平均"
)
_SUMMARY = re.compile(
    rf"((grand )?({_SUMMARIES})|mean|median)"
    r"( (patients|rows|records|subjects|participants|n)\b.*|\s*[:(=\d].*)?",
    re.I,
)
_ALSO_A_NAME = re.compile(r"(sd|min|max|total .*|mean .*):?", re.I)
"""Max may be a patient, SD a state, and a total knee an operation."""


def find_footer(body: Grid, filled_per_row: np.ndarray) -> list[int]:
    """The indices of the footer's rows: from the last row, up to the first that is a patient's."""
    last_rows = np.flatnonzero(filled_per_row > 0)[-HEAD_ROWS:]
    if len(last_rows) < 2:
        return []
    typical_size = float(np.median(filled_per_row[last_rows]))
    suspects = last_rows[1:][-_LONGEST_FOOTER:]
    tail = dict(zip(suspects.tolist(), body.rows_at(suspects), strict=True))

    # An empty row or a total sets all the rows after it apart from the table.
    breaks = [
        int(index)
        for previous, index in pairwise(last_rows[-_LONGEST_FOOTER - 1 :])
        if body.numbers[index] - body.numbers[previous] > 1
    ]
    breaks += [index + 1 for index, row in tail.items() if any(map(_SUMMARY.fullmatch, row))]

    footer: list[int] = []
    for index, row in reversed(tail.items()):
        above = body.rows(max(index - HEAD_ROWS, 0), index)
        apart = any(start <= index for start in breaks)
        if not (
            _is_labelled_summary(row, above)
            or _is_remark(row, above, apart=apart, typical_size=typical_size)
            or (apart and _adds_up(row, body, rows_above=index))
        ):
            break
        footer.insert(0, index)
    return footer


def find_subtotals(body: Grid) -> list[int]:
    """Rows such as "North Total", which a spreadsheet puts under the last row of "North"."""
    found: list[int] = []
    if not 0 < len(body.numbers) <= _MOST_SUBTOTALLED_ROWS:
        return found
    for column in body.columns:
        has_space = pc.match_substring(column, " ")
        if not pc.any(has_space).as_py():
            continue
        pattern = f" ({_SUMMARIES})$"
        for index in np.flatnonzero(pc.match_substring_regex(column, pattern, ignore_case=True)):
            cell = column[index].as_py()
            follows_its_group = index and cell.rpartition(" ")[0] == column[index - 1].as_py()
            if follows_its_group and pc.sum(pc.equal(column, cell)).as_py() == 1:
                found.append(int(index))
    return sorted(set(found))


def _is_labelled_summary(row: list[str], above: Sequence[list[str]]) -> bool:
    """Whether a cell says "Total" or the like, and is not one of its column's usual labels."""
    for position, cell in enumerate(row):
        if _SUMMARY.fullmatch(cell):
            labels = [earlier[position] for earlier in above]
            # Further along, "Median" may be a nerve, unless that column names each row.
            names_the_row = not any(row[:position]) or len(set(labels)) == len(labels)
            if names_the_row and cell not in labels:
                return True
    return False


def _is_remark(
    row: list[str], above: Sequence[list[str]], *, apart: bool, typical_size: float
) -> bool:
    """Whether a row opens with words unlike its column's, and is sparse or set `apart`."""
    cells = [cell for cell in row if cell]
    opening = cells[0]
    position = row.index(opening)
    column = [earlier[position] for earlier in above]
    column_holds_phrases = sum(" " in cell for cell in column) >= len(column) / 2
    if looks_numeric(opening) or opening in column or column_holds_phrases:
        return False
    stands_alone = len(cells) == 1 and typical_size > 1
    if stands_alone and (" " in opening or opening[0] in "#*(`"):
        return True
    is_sparse = len(cells) <= max(typical_size / 2, 1) and not _fits_the_columns(row, above)
    return apart and (is_sparse or bool(_ALSO_A_NAME.fullmatch(opening)))


def _fits_the_columns(row: list[str], above: Sequence[list[str]]) -> bool:
    """Whether it has an ID like the others', or a number where they do: a patient, added late."""
    opening = next(filter(None, row))
    if opening.endswith(":"):
        return False
    for position, cell in enumerate(row):
        column = [earlier[position] for earlier in above if earlier[position]]
        is_a_number = looks_numeric(cell) and sum(map(looks_numeric, column)) > len(column) / 2
        is_an_id = shape(cell) != cell == opening and shape(cell) in map(shape, column)
        if is_a_number or is_an_id:
            return True
    return False


def _adds_up(row: list[str], body: Grid, rows_above: int) -> bool:
    """Whether a row is nothing but the means, or the sums, of two or more columns."""
    are_means = []
    are_sums = []
    for cell, column in zip(row, body.columns, strict=True):
        if not cell:
            continue
        text = pd.concat([column[:rows_above].to_pandas(), pd.Series([cell])])
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
        values = numbers.iloc[:-1]
        stated = numbers.iloc[-1]
        # The stated figure was rounded, so it may be off by half of its last decimal place.
        decimal_places = len(cell.replace(",", ".").partition(".")[2])
        tolerance = 0.51 * 10.0**-decimal_places
        are_means.append(abs(values.mean() - stated) <= tolerance)
        are_sums.append(abs(values.sum() - stated) <= tolerance)
    return len(are_means) > 1 and (all(are_means) or all(are_sums))
