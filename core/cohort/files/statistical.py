"""SPSS, Stata and SAS data files, with their labels and declared missing codes."""

import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError
from ..labels import Labels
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
_DATE_FORMATS = {
    "SPSS": [(r"[AEJS]?DATE|YMDHMS", "1582-10-14", 1.0)],
    "Stata": [(r"%-?t[cC]", "1960-01-01", 0.001), (r"%-?t?d", "1960-01-01", 86_400.0)],
    "SAS": [
        (r"DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601DT", "1960-01-01", 1.0),
        (r"(WEEK|WORD)?DATE|DDMMYY|MMDDYY|YYMMDD|(E|B|IS)8601DA", "1960-01-01", 86_400.0),
    ],
}
"""How each program's formats begin, with its day 0 and the seconds in its unit."""
_SAYS_MISSING = re.compile(
    r"missing|unknown|refused|declined|don'?t know|no (answer|response|data)|not "
    r"(known|recorded|asked|applicable|done|available|answered|stated|assessed|measured|reported)"
)


@dataclass(frozen=True)
class Dataset:
    frame: pd.DataFrame
    labels: Labels
    notes: list[str]


def statistical_format(content: bytes, name: str) -> str | None:
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            return kind
    suffix = name.rpartition(".")[2].lower()
    return suffix if suffix in _PROGRAMS else None


def read_statistical(content: bytes, kind: str, encoding: str | None) -> Dataset:
    frame, metadata = _read(content, kind, encoding)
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
    for name, stored_as in metadata.readstat_variable_types.items():
        if stored_as == "string":
            frame[name] = frame[name].mask(frame[name] == "")
        elif stored_as == "float":
            frame[name] = frame[name].astype(np.float32)
        if stored_as != "string":
            shown_as = metadata.original_variable_types.get(name) or ""
            frame[name] = _as_dates(frame[name], shown_as, _PROGRAMS[kind])
    value_labels = []
    for name, labels in metadata.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
        if pd.api.types.is_numeric_dtype(frame[name]):
            value_labels += [(name, label(code), words) for code, words in labels.items()]
    titles = [(name, words) for name, words in metadata.column_names_to_labels.items() if words]
    return Dataset(frame, Labels(tuple(titles), tuple(value_labels)), notes)


def _read(content: bytes, kind: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat  # Slow to import, and seldom needed.

    read = getattr(pyreadstat, "read_" + {"zsav": "sav", "xpt": "xport"}.get(kind, kind))
    # Its own conversion overflows on a date that stands for "missing".
    options: dict[str, Any] = {"disable_datetime_conversion": True}
    if encoding and kind != "por":
        options["encoding"] = encoding
    try:
        _, metadata = read(io.BytesIO(content), metadataonly=True, **options)
        check_shape(metadata.number_rows or 0, metadata.number_columns)
        if kind in ("sav", "zsav"):
            options["user_missing"] = True
        return read(io.BytesIO(content), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) and not encoding:  # Older formats do not name theirs.
            return _read(content, kind, "WINDOWS-1252")
        raise DataError(
            f"This {_PROGRAMS[kind]} file is damaged or cut off. "
            "Export it again, or save it as CSV."
        ) from error


def _as_dates(column: pd.Series, shown_as: str, program: str) -> pd.Series:
    """The column as it is, unless it is shown as dates. One outside years 1 to 9999 is a gap."""
    for pattern, origin, unit in _DATE_FORMATS[program]:
        if re.match(pattern, shown_as):
            seconds = column.astype(float) * unit + np.datetime64(origin, "s").astype(float)
            seconds = seconds.where(seconds.between(-62_135_596_800, 253_402_300_799))
            return pd.Series(seconds.round().to_numpy().astype("datetime64[s]"))
    return column


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Labels replace codes. A scale with only its ends labelled stays a number."""
    present = set(column.dropna().tolist())
    if present <= labels.keys() or len(present - labels.keys()) < len(present & labels.keys()):
        names = {code: labels.get(code, label(code)) for code in sorted(present)}
        return column.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))
    words = {code: text for code, text in labels.items() if _SAYS_MISSING.match(fold(text))}
    # As a word among numbers, such a code is asked about.
    return column.astype(object).replace(words) if present & words.keys() else column
