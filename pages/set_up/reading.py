"""The first rows as they were read, and the options that change how."""

import streamlit as st

from core.cohort.options import by_column
from core.cohort.question import Answer

from ..shared.text import say
from ..shared.visit import Draft
from ..shared.widgets import pick, table
from . import actions

_FIRST_ROWS = 4
_MOST_COLUMNS = 40
_ENCODINGS = {
    None: "Found from the file",
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Mac",
    "shift_jis": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}


def first_rows(draft: Draft) -> None:
    cohort = draft.source.cohort
    origin = cohort.origin
    with st.container(horizontal=True):
        if len(origin.sheets) > 1:
            sheet = pick("Sheet", origin.sheets, origin.sheet, draft.token, width=170)
            _read_with(draft, "sheet", sheet, now=origin.sheet)
        if origin.header.top:
            choices = {
                number: f"Row {number}: {', '.join(filter(None, row))[:60]}"
                for number, row in enumerate(origin.header.top, start=1)
                if any(row)
            }
            choices = {origin.header.row: f"Row {origin.header.row}"} | choices | {0: "No row"}
            numbers = sorted(choices, key=lambda number: (number == 0, number))
            label = "The column names are in"
            row = pick(
                label, numbers, origin.header.row, draft.token, format_func=choices.get, width=330
            )
            _read_with(draft, "header_row", row, now=origin.header.row)
    table(cohort.first_rows(_FIRST_ROWS, _MOST_COLUMNS), "The first rows", one_line=True)
    say(" ".join(cohort.skipped), "note")


def options(draft: Draft) -> None:
    given = draft.source.cohort.options
    missing = by_column(given.get("missing"))
    everywhere = missing.get("*", [])
    with st.expander("Reading options: missing-value codes, alphabet"):
        codes = st.multiselect(
            "Values that mean “not recorded” in any column",
            everywhere,
            everywhere,
            accept_new_options=True,
            placeholder="Type one, such as 999",
            key=f"codes-{draft.token}",
            width=420,
        )
        if codes != everywhere:
            changed = given | {"missing": missing | {"*": codes}}
            actions.attempt(draft, lambda: draft.read_as(draft.source.reread(changed)))
        if draft.source.cohort.origin.sheet is None:
            now = given.get("encoding")
            label = "Alphabet (encoding)"
            encoding = pick(label, list(_ENCODINGS), now, draft.token, format_func=_ENCODINGS.get)
            _read_with(draft, "encoding", encoding, now)


def _read_with(draft: Draft, option: str, chosen: object, now: object) -> None:
    if chosen != now:
        actions.take(draft, Answer("", {option: chosen}))
