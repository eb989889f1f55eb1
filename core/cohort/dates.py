"""Dates in the usual spellings."""

import re

import pandas as pd

_TIME = r"(?:[ T]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[AP]M|Z|[+-]\d{2}:?\d{2})?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_YEAR_LAST = r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)(?:\d{4}|\d{2})"
_NAMED = rf"\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
_DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}", re.I)


def are_dates(cells: list[str]) -> bool:
    return bool(cells) and sum(bool(_DATE.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)


def parse_dates(cells: list[str]) -> pd.Series | None:
    """None where a cell is no date, or nothing shows whether the day or the month comes first."""
    matches = [_DATE.fullmatch(cell) for cell in cells]
    if not all(matches):
        return None
    year_last = [match for match in matches if match and match["first"]]
    day_first = any(int(match["first"]) > 12 or match["mark"] == "." for match in year_last)
    month_first = any(int(match["second"]) > 12 for match in year_last)
    if year_last and day_first == month_first:
        return None
    if day_first and len(year_last) < len(cells):  # pandas would swap the other spellings too.
        return None
    dates = pd.to_datetime(
        pd.Series(cells), format="mixed", dayfirst=day_first, errors="coerce", utc=True
    )
    return None if dates.isna().any() else dates.dt.tz_localize(None)
