"""SPSS, Stata and SAS data files, with their value labels and declared missing codes."""

import io
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError
from ..names import fold, label
from .grid import row_list
from .limits import check_shape

_PROGRAMS = {
    "sav": "SPSS",
    "zsav": "SPSS",
    "por": "SPSS",
    "dta": "Stata",
    "sas7bdat": "SAS",
    "xpt": "SAS",
}
_SIGNATURES = {b"$FL2": "sav", b"$FL3": "sav", b"<stata_dta>": "dta", b"HEADER RECORD*": "xpt"}


def statistical_format(content: bytes, name: str) -> str | None:
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            return kind
    suffix = name.rpartition(".")[2].lower()
    return suffix if suffix in _PROGRAMS else None


def read_statistical(
    content: bytes, kind: str, encoding: str | None
) -> tuple[pd.DataFrame, list[str]]:
    import pyreadstat  # Slow to import, and seldom needed.

    read = getattr(pyreadstat, "read_" + {"zsav": "sav", "xpt": "xport"}.get(kind, kind))
    options: dict[str, Any] = {"encoding": encoding} if encoding and kind != "por" else {}
    try:
        _, metadata = read(io.BytesIO(content), metadataonly=True, **options)
        check_shape(metadata.number_rows or 0, metadata.number_columns)
        if kind in ("sav", "zsav"):
            options["user_missing"] = True
        frame, metadata = read(io.BytesIO(content), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"This {_PROGRAMS[kind]} file is damaged or cut off. "
            "Export it again, or save it as CSV."
        ) from error
    notes = [f"Read as a data file from {_PROGRAMS[kind]}."]
    for name, ranges in metadata.missing_ranges.items():
        column = frame[name]
        declared = np.any([column.between(span["lo"], span["hi"]) for span in ranges], axis=0)
        if declared.any():
            rows = row_list(np.flatnonzero(declared) + 1)
            notes.append(
                f"{name}: {declared.sum():,} taken as missing, as the file declares ({rows})."
            )
            frame[name] = column.mask(declared)
    for name, labels in metadata.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
    return frame, notes


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Labels replace codes. A scale with only its ends labelled stays a number."""
    present = set(column.dropna().tolist())
    if present <= labels.keys() or len(present - labels.keys()) < len(present & labels.keys()):
        names = {code: labels.get(code, label(code)) for code in sorted(present)}
        return column.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))
    unknown = ("missing", "unknown", "refused", "not ", "don't know")
    words = {code: text for code, text in labels.items() if fold(text).startswith(unknown)}
    # As a word among numbers, such a code is asked about.
    return column.astype(object).replace(words) if present & words.keys() else column
