"""Questions about how a file is read. Each returns the file read anew, once it is answered."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.cohort.doubts import Doubt
from core.cohort.files.workbook import sheet_names
from core.cohort.names import quoted
from core.cohort.reader import by_column
from core.study.study import Source

from .widgets import kept, pick, refusals, say, view, working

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


def settle(source: Source, doubts: Sequence[Doubt]) -> Source | None:
    for index, doubt in enumerate(doubts):
        say(doubt.question, "warning")
        with st.container(horizontal=True):
            for answer, changes in _answers(source, doubt).items():
                if st.button(answer, key=f"{answer}-{index}-{source.token}"):
                    return _reread(source, changes)
    return None


def _answers(source: Source, doubt: Doubt) -> dict[str, dict[str, Any]]:
    """Each button's words, and the options of reading that it changes."""
    missing = _adding(source, "missing", doubt.column, doubt.values)
    keep = _adding(source, "keep", doubt.column, doubt.values)
    answers: dict[str, dict[str, dict[str, Any]]] = {
        "code": {"Yes, it means missing": missing, "No, it is a real value": keep},
        "word": {"Yes, it means missing": missing},
        "decimal": {
            "Decimals follow a point": {"decimal": "."},
            "Decimals follow a comma": {"decimal": ","},
        },
        "units": {},
    }
    return answers[doubt.kind]


def strays(source: Source, outcome: str, values: list[str]) -> Source | None:
    """Yes, No and Unknown in the outcome. The form's button takes them as a class of their own."""
    if not values:
        return None
    say(
        f"'{outcome}' holds {quoted(values)} beside a yes and a no. "
        "Does that mean a missing value? "
        "If it is a real answer, go on as it is.",
        "warning",
    )
    if st.button("Yes, it means missing", key=f"strays-{source.token}"):
        return _reread(source, _adding(source, "missing", outcome, values))
    return None


def options(source: Source) -> Source | None:
    given = source.cohort.options
    sheets = view(("sheets", source.token), lambda: sheet_names(source.content))
    missing = by_column(given.get("missing"))
    everywhere = missing.get("*", [])
    with st.expander("Reading options: sheet, alphabet, missing-value codes", len(sheets) > 1):
        left, right = st.columns(2)
        with left:
            changes = _sheet(source, sheets) if sheets else _encoding(source)
        codes = right.multiselect(
            "Values that mean “not recorded” in any column",
            everywhere,
            everywhere,
            accept_new_options=True,
            placeholder="Type one, such as 999",
            **kept("codes", source.token),
        )
        if codes != everywhere:
            changes["missing"] = missing | {"*": codes}
        if given and st.button("Undo my answers about reading"):
            changes = dict.fromkeys(given)
    is_changed = any(given.get(option) != value for option, value in changes.items())
    return _reread(source, changes) if is_changed else None


def _sheet(source: Source, sheets: list[str]) -> dict[str, Any]:
    sheet = pick(
        "Sheet",
        [None, *sheets],
        source.cohort.options.get("sheet"),
        source.token,
        format_func=lambda name: name or "The first with a table",
    )
    return {"sheet": sheet}


def _encoding(source: Source) -> dict[str, Any]:
    encoding = pick(
        "Alphabet (encoding)",
        list(_ENCODINGS),
        source.cohort.options.get("encoding"),
        source.token,
        format_func=_ENCODINGS.get,
    )
    return {"encoding": encoding}


def _adding(source: Source, option: str, column: str, values: Sequence[str]) -> dict[str, Any]:
    given = by_column(source.cohort.options.get(option))
    return {option: given | {column: [*given.get(column, []), *values]}}


def _reread(source: Source, changes: dict[str, Any]) -> Source | None:
    with refusals(), working("Reading the file again"):
        return source.reread(**changes)
    return None
