"""Tables for a spreadsheet, in which users' text stays text."""

import codecs
import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..cohort.names import label
from ..errors import DataError

MOST_WORKBOOK_ROWS = 1_048_575
_SEPARATOR = r"[,;|\t\r\n،؛，；、]"
"""Excel splits on its locale's, and honours quotes only at the start of what it then has."""
_FORMULA = "[-=+@－＝＋＠﹣﹦﹢﹫−]"
_UNSEEN = r'[\p{Z}\p{Cc}\p{Cf}"]*'
"""What a spreadsheet may skip at the start of a cell."""


def to_csv(table: pd.DataFrame, *, for_excel: bool = True) -> bytes:
    """UTF-8, which Excel knows only by a byte-order mark. A pipe is better off with none.

    An apostrophe goes before any text that a spreadsheet could run as a formula.
    """
    columns = [_arrow(table.iloc[:, index]) for index in range(table.shape[1])]
    columns = [_defused(cells) if pa.types.is_string(cells.type) else cells for cells in columns]
    names = _defused(pa.array([str(name) for name in table], pa.string())).to_pylist()
    content = pa.BufferOutputStream()
    if for_excel:
        content.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, names=names), content)
    return content.getvalue().to_pybytes()


def to_workbook(table: pd.DataFrame) -> bytes:
    """Numbers go in number cells, and all else in text cells."""
    import xlsxwriter  # Slow to import, and seldom needed.

    if len(table) > MOST_WORKBOOK_ROWS:
        raise DataError(f"A workbook holds at most {MOST_WORKBOOK_ROWS:,} rows. Use CSV.")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(table):
            sheet.set_column(column, column, min(max(len(str(name)) + 2, 12), 40))
            sheet.write_string(0, column, str(name), bold)
            cells = _arrow(table.iloc[:, column])
            write = sheet.write_string if pa.types.is_string(cells.type) else sheet.write_number
            for row, cell in enumerate(cells.to_pylist(), start=1):
                if cell is not None:
                    write(row, column, cell)
    return content.getvalue()


def _arrow(column: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column, from_pandas=True)
    if column.dtype == object:
        column = column.map(label, na_action="ignore")
    return pa.array(column.astype("str"), from_pandas=True).cast(pa.string())


def _defused(text: pa.Array) -> pa.Array:
    formula = pc.match_substring_regex(text, rf"^{_UNSEEN}{_FORMULA}|^[\t\r]")
    number = pc.match_substring_regex(text, r"^-\d*[.,]?\d+([eE][-+]?\d+)?$")
    text = pc.replace_substring_regex(text, f"({_SEPARATOR}{_UNSEEN})({_FORMULA})", r"\1'\2")
    marked = pc.binary_join_element_wise("'", text, "")
    return pc.if_else(pc.and_not(formula, number), marked, text)
