"""Dates in the usual spellings."""

import re

import numpy as np
import pandas as pd

_TIME = r"(?:[ T]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[AP]M|Z|[+-]\d{2}:?\d{2})?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_YEAR_LAST = r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)(?:\d{4}|\d{2})"
_NAMED = rf"\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
_DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}", re.I)


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def are_dates(cells: list[str]) -> bool:
    return bool(cells) and sum(map(is_date, cells)) > 0.8 * len(cells)


def parse_dates(cells: list[str], order: str | None, are_past: bool = False) -> pd.Series:
    """NaT for a cell that is no date. `order` is "day-first" or "month-first", if it is stated.

    A year of two digits is at most ten years ahead; or not ahead at all, if they `are_past`.
    """
    matches = [_DATE.fullmatch(cell) for cell in cells]
    texts = pd.Series([match and match[0] for match in matches], dtype="str")
    is_year_last = np.array([bool(match and match["first"]) for match in matches])
    day_first = order == "day-first" if order else _shown_orders(matches)[0]
    # pandas would swap the day and month of the other spellings too.
    parts = [
        pd.to_datetime(texts[rows], format="mixed", dayfirst=swapped, errors="coerce", utc=True)
        for rows, swapped in ((is_year_last, day_first), (~is_year_last, False))
    ]
    dates = pd.concat(parts).sort_index().dt.tz_localize(None)
    latest = pd.Timestamp.today() + pd.DateOffset(years=0 if are_past else 10)
    is_a_century_late = (dates > latest) & ~texts.str.contains(r"\d{4}")
    return dates.mask(is_a_century_late, dates - pd.DateOffset(years=100))


def swappable(cells: list[str]) -> str | None:
    """A date whose day and month could be swapped, unless the others show which comes first.

    A column of several spellings was typed by several hands, so there they show nothing.
    """
    matches = [_DATE.fullmatch(cell) for cell in cells]
    year_last = [match for match in matches if match and match["first"]]
    day_first, month_first = _shown_orders(matches)
    if day_first != month_first and len(year_last) == len(cells):
        return None
    for match in year_last:
        first, second = int(match["first"]), int(match["second"])
        if first != second and max(first, second) <= 12:
            return match[0]
    return None


def _shown_orders(matches: list[re.Match[str] | None]) -> tuple[bool, bool]:
    """Whether some date must have its day first, and whether some must have its month first."""
    year_last = [match for match in matches if match and match["first"]]
    return (
        any(int(match["first"]) > 12 or match["mark"] == "." for match in year_last),
        any(int(match["second"]) > 12 for match in year_last),
    )
