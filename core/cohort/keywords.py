"""Keywords of `read_cohort` and `fit`, written out as Python and as a command's options."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

from .labels import Labels
from .options import by_column
from .shell import command_line

_MOST_LISTED = 200


def hint(keywords: Mapping[str, Any]) -> str:
    """Both spellings, each ready to be pasted."""
    keywords = {keyword: _shortened(value) for keyword, value in keywords.items()}
    as_python = ", ".join(f"{keyword}={_literal(value)}" for keyword, value in keywords.items())
    return f"{as_python} ({command_line(as_options(keywords))})"


def _literal(value: Any) -> str:
    return repr(value.as_given if isinstance(value, Labels) else value)


def as_options(keywords: Mapping[str, Any]) -> list[str]:
    return [
        word
        for keyword, value in keywords.items()
        if value is not None and value != ()
        for word in _option(keyword, value)
    ]


def _option(keyword: str, value: Any) -> list[str]:
    flag = "--" + keyword.replace("_", "-")
    if keyword in ("missing", "keep"):
        return [
            word
            for column, codes in by_column(value).items()
            for code in codes
            for word in ([flag, code] if column == "*" else [f"{flag}-in", column, code])
        ]
    if keyword == "good":
        return ["--good" if value else "--bad"]
    if keyword == "bounds":
        return [flag, *map(repr, value)]
    if isinstance(value, Labels):
        return [
            *(word for pair in value.columns for word in (flag, *pair)),
            *(word for triple in value.values for word in ("--value-labels", *triple)),
        ]
    if isinstance(value, bool):
        return [] if value else [flag.replace("--", "--no-")]
    if isinstance(value, Mapping):
        return [word for column, given in value.items() for word in (flag, column, _word(given))]
    return [flag, _word(value)]


def _word(value: Any) -> str:
    """Several values are one word, separated as in a CSV file."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(value)
    return line.getvalue()


def _shortened(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {column: _shortened(values) for column, values in value.items()}
    return value[:_MOST_LISTED] if isinstance(value, list) else value
