"""Dates in the usual spellings."""

import re

import pandas as pd

_TIME = r"(?:[ T]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[AP]M|Z|[+-]\d{2}:?\d{2})?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})\2(?:\d{4}|\d{2})"
_NAMED = rf"\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
_DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}", re.I)


def are_dates(cells: list[str]) -> bool:
    return bool(cells) and sum(bool(_DATE.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)


def parse_dates(cells: list[str]) -> pd.Series | None:
    """None where a cell is no date, or nothing shows whether the day or the month comes first."""
    found = [_DATE.fullmatch(cell) for cell in cells]
    open_order = [match for match in found if match and match[1]]
    day = any(int(match[1]) > 12 or match[2] == "." for match in open_order)
    month = any(int(match[3]) > 12 for match in open_order)
    if not all(found) or (open_order and day == month) or (day and len(open_order) < len(cells)):
        return None
    dates = pd.to_datetime(
        pd.Series(cells), format="mixed", dayfirst=day, errors="coerce", utc=True
    )
    return None if dates.isna().any() else dates.dt.tz_localize(None)
