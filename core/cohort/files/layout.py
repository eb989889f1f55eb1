"""The table within a grid: its patients, less titles, units, footers and empty rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ...errors import DataError
from ..names import counted
from ..numbers import header_unit, looks_numeric
from ..strings import lengths
from .footer import find_footer, find_subtotals
from .grid import Grid, row_list
from .header import Header


@dataclass(frozen=True)
class Table:
    header: Header
    body: Grid
    notes: list[str]
    skipped: list[str]
    """Those of the notes that tell of rows set aside."""
    typed: list[np.ndarray]
    """For each column of a workbook: the cells that it holds as numbers, and NaN for the others."""
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


def find_table(header: Header, body: Grid, typed: Sequence[np.ndarray] = ()) -> Table:
    """Drop the rows and columns that hold no patient, and say which."""
    names = header.names + [""] * (len(body.columns) - len(header.names))
    is_filled = [lengths(column) > 0 for column in body.columns]
    filled_per_row = np.zeros(len(body.numbers), np.int16)
    for cells in is_filled:
        filled_per_row += cells
    units = _units_row(body)
    rows_by_reason: dict[str, np.ndarray | list[int]] = {
        "empty": np.flatnonzero(filled_per_row == 0),
        "the column names again": _repeated_headers(names, body),
        "subtotals, not patients": find_subtotals(body),
        "a remark or total, not a patient": find_footer(body, filled_per_row),
        "units, not a patient": [] if units is None else [0],
    }
    for index, unit in (units or {}).items():
        names[index] += f" ({unit})"

    skipped = []
    if header.rows_above:
        skipped.append(
            f"Skipped {row_list(range(1, header.rows_above + 1))} above the column names."
        )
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
    if header.end - header.rows_above > 1:
        heading_rows = row_list(range(header.rows_above + 1, header.end + 1))
        notes.append(f"Took {heading_rows} as the columns' names and descriptions.")
    used = [index for index, name in enumerate(names) if name or is_filled[index][is_patient].any()]
    if len(used) < len(names):
        notes.append(
            f"Skipped {counted(len(names) - len(used), 'column')} with no name and no values."
        )

    def kept(for_each_column: Sequence[Any]) -> list[Any]:
        return [for_each_column[index] for index in used if index < len(for_each_column)]

    return Table(
        header=replace(header, names=kept(names), labels=kept(header.labels)),
        body=Grid(kept(body.columns), body.numbers).keep(is_patient),
        notes=notes,
        skipped=skipped,
        typed=[values[is_patient] for values in kept(typed)],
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
