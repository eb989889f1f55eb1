"""Questions about how a file is read. Each returns the file read anew, once it is answered."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.cohort.doubts import Doubt
from core.cohort.files.workbook import sheet_names
from core.cohort.names import quoted
from core.cohort.reader import by_column

from ..shared.study import File
from ..shared.widgets import kept, pick, refusals, say, view, working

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


def settle(file: File, doubts: Sequence[Doubt]) -> File | None:
    for index, doubt in enumerate(doubts):
        say(doubt.question, "warning")
        missing, keep = (
            _adding(file, own, doubt.column, doubt.values) for own in ("missing", "keep")
        )
        answers: dict[str, dict[str, dict[str, Any]]] = {
            "code": {"Yes, it means missing": missing, "No, it is a real value": keep},
            "word": {"Yes, it means missing": missing},
            "decimal": {
                "Decimals follow a point": {"decimal": "."},
                "Decimals follow a comma": {"decimal": ","},
            },
            "units": {},
        }
        with st.container(horizontal=True):
            for answer, changes in answers[doubt.kind].items():
                if st.button(answer, key=f"{answer}-{index}-{file.token}"):
                    return _reread(file, changes)
    return None


def strays(file: File, outcome: str, values: list[str]) -> File | None:
    """Yes, No and Unknown in the outcome. The form's button takes them as a class of their own."""
    if not values:
        return None
    say(
        f"'{outcome}' holds {quoted(values)} beside a yes and a no. "
        "Does that mean a missing value? "
        "If it is a real answer, go on as it is.",
        "warning",
    )
    if st.button("Yes, it means missing", key=f"strays-{file.token}"):
        return _reread(file, _adding(file, "missing", outcome, values))
    return None


def options(file: File) -> File | None:
    given, token = file.cohort.options, file.token
    sheets, missing = (
        view(("sheets", token), lambda: sheet_names(file.content)),
        by_column(given.get("missing")),
    )
    with st.expander("Reading options: sheet, alphabet, missing-value codes", len(sheets) > 1):
        first, second = st.columns(2)
        with first:
            changes: dict[str, Any] = (
                {
                    "sheet": pick(
                        "Sheet",
                        [None, *sheets],
                        given.get("sheet"),
                        token,
                        format_func=lambda name: name or "The first with a table",
                    )
                }
                if sheets
                else {
                    "encoding": pick(
                        "Alphabet (encoding)",
                        list(_ENCODINGS),
                        given.get("encoding"),
                        token,
                        format_func=_ENCODINGS.get,
                    )
                }
            )
        codes = second.multiselect(
            "Values that mean “not recorded” in any column",
            missing.get("*", []),
            missing.get("*", []),
            accept_new_options=True,
            placeholder="Type one, such as 999",
            **kept("codes", token),
        )
        if codes != missing.get("*", []):
            changes["missing"] = missing | {"*": codes}
        if given and st.button("Undo my answers about reading"):
            changes = dict.fromkeys(given)
    return _reread(file, changes) if any(given.get(k) != v for k, v in changes.items()) else None


def _adding(file: File, option: str, column: str, values: Sequence[str]) -> dict[str, Any]:
    given = by_column(file.cohort.options.get(option))
    return {option: given | {column: [*given.get(column, []), *values]}}


def _reread(file: File, changes: dict[str, Any]) -> File | None:
    with refusals(), working("Reading the file again"):
        return file.reread(**changes)
    return None
