"""The rows below a table that are remarks or totals, and no patient's."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..numbers import looks_numeric

_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|mean|average|median|count)"
    r"( (patients|rows|records|subjects|participants|n)\b.*|\s*[:(=\d].*)?",
    re.I,
)
_ALSO_A_NAME = re.compile(r"(sd|min|max|total .*|mean .*):?", re.I)
"""Max may be a patient, SD a state, and a total knee an operation."""


def is_footer(row: list[str], above: Sequence[list[str]], apart: bool, typical: float) -> bool:
    """`above` is the rows before it. `apart` says that an empty row or a total precedes it."""
    cells = [(at, cell) for at, cell in enumerate(row) if cell]
    for at, cell in cells:
        labels = [own[at] for own in above]
        # Further along, "Median" may be a nerve, unless that column names each row.
        naming = at == cells[0][0] or len(set(labels)) == len(labels)
        if naming and says_summary(cell) and cell not in labels:
            return True
    at, lead = cells[0]
    column = [own[at] for own in above]
    if (
        looks_numeric(lead)
        or lead in column
        or 2 * sum(" " in own for own in column) >= len(column)
    ):
        return False
    lone = len(cells) == 1 < typical and (" " in lead or lead[0] in "#*(`")
    return lone or (
        apart and (len(cells) <= max(typical / 2, 1) or bool(_ALSO_A_NAME.fullmatch(lead)))
    )


def says_summary(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell))


def adds_up(row: list[str], columns: Iterable[pd.Series]) -> bool:
    """Whether a row is nothing but the means, or the sums, of two or more columns."""
    found = []
    for cell, column in zip(row, columns, strict=True):
        if cell:
            text = pd.concat([column, pd.Series([cell])]).str.replace(",", ".")
            *values, given = pd.to_numeric(text, errors="coerce")
            last_place = 10.0 ** -len(cell.replace(",", ".").partition(".")[2])
            own = pd.Series(values)
            found.append(
                [abs(stat - given) <= 0.51 * last_place for stat in (own.mean(), own.sum())]
            )
    return len(found) > 1 and bool(np.all(found, axis=0).any())
