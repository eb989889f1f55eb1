"""How large a file may be. Anything larger is refused before it is unpacked."""

from ...errors import DataError

MOST_MEGABYTES = 300
MOST_UNPACKED_MEGABYTES = 400
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 100_000_000
MOST_WORKBOOK_CELLS = 20_000_000


def check_bytes(size: int, most: int = MOST_MEGABYTES, what: str = "This file is") -> None:
    if size > most * 2**20:
        raise DataError(
            f"{what} {size / 2**20:,.0f} MB, and the limit is {most} MB. "
            "Export only the columns that you need, as CSV."
        )


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > most:
            raise DataError(
                f"This table has {count:,} {what}, and the limit is {most:,}. "
                "Export only the rows and columns that you need."
            )


def check_sheet(rows: int, columns: int) -> None:
    check_shape(rows, columns, MOST_WORKBOOK_CELLS)
