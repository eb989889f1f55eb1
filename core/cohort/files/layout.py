"""The table within a grid: its patients, less titles, units, footers and empty rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ...errors import DataError
from ..numbers import header_unit, looks_numeric
from ..strings import lengths
from .footer import find_footer
from .grid import Grid, row_list


@dataclass(frozen=True)
class Table:
    header: list[str]
    body: Grid
    notes: list[str]
    skipped: list[str]
    """Those of the notes that tell of rows set aside."""


def find_table(header: Sequence[str], rows_above: int, body: Grid) -> Table:
    """Drop the rows and columns that hold no patient, and say which."""
    names = [name.strip() for name in header] + [""] * (len(body.columns) - len(header))
    is_filled = [lengths(column) > 0 for column in body.columns]
    filled_per_row = np.zeros(len(body.numbers), np.int16)
    for cells in is_filled:
        filled_per_row += cells
    units = _units_row(body)
    rows_by_reason: dict[str, np.ndarray | list[int]] = {
        "empty": np.flatnonzero(filled_per_row == 0),
        "the column names again": _repeated_headers(names, body),
        "a remark or total, not a patient": find_footer(body, filled_per_row),
        "units, not a patient": [] if units is None else [0],
    }
    for index, unit in (units or {}).items():
        names[index] += f" ({unit})"

    skipped = []
    if rows_above:
        skipped.append(f"Skipped {row_list(range(1, rows_above + 1))} above the column names.")
    is_patient = np.ones(len(body.numbers), np.bool_)
    for reason, rows in rows_by_reason.items():
        if len(rows):
            is_patient[rows] = False
            skipped.append(f"Skipped {row_list(body.numbers[rows])}: {reason}.")
    if not is_patient.any():
        raise DataError(
            "This file has column names but no rows below them. Export it again with the patients."
        )

    notes = list(skipped)
    used = [index for index, name in enumerate(names) if name or is_filled[index][is_patient].any()]
    if len(used) < len(names):
        notes.append(f"Skipped {len(names) - len(used)} column(s) with no name and no values.")
    return Table(
        header=[names[index] for index in used],
        body=Grid([body.columns[index] for index in used], body.numbers).keep(is_patient),
        notes=notes,
        skipped=skipped,
    )


def _repeated_headers(names: list[str], body: Grid) -> list[int]:
    first_named = next((index for index, name in enumerate(names) if name), 0)
    starts_alike = pc.equal(body.columns[first_named], names[first_named])
    suspects = np.flatnonzero(starts_alike.to_numpy())
    rows = body.rows_at(suspects)
    return [index for index, row in zip(suspects.tolist(), rows, strict=True) if row == names]


def _units_row(body: Grid) -> dict[int, str] | None:
    """Each column's unit, if the first row holds only units above numbers, and dashes."""
    if len(body.numbers) < 2:
        return None
    first, second = body.rows(0, 2)
    units = {index: cell.strip("()[]") for index, cell in enumerate(first) if cell.strip("-–")}
    only_units = all(
        header_unit(f"({unit})") and looks_numeric(second[index]) for index, unit in units.items()
    )
    return units if any(first) and only_units else None
