"""The options of `read_cohort`. They hold the answers to questions about a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ..errors import DataError
from .name_hints import names_an_id
from .names import label, match_column, quoted

type Values = str | float | Iterable[str | float]
ByColumn = Values | Mapping[str, Values] | None
"""Values for every column, or a mapping from a column's name ("*" for all) to its values."""

_CHOICES = {
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
    "duplicates": ("drop", "keep"),
}
WHICH_TABLE = ("header_row", "sheet", "encoding")


@dataclass(frozen=True)
class Options:
    """`docs/files.md` explains each."""

    missing: ByColumn = None
    keep: ByColumn = None
    sheet: str | int | None = None
    header_row: int | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    blank_is_no: Sequence[str] = ()
    convert: Mapping[str, str] | None = None
    derive: Mapping[str, Sequence[str | float]] | None = None
    duplicates: str | None = None
    join: bool = True

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in choices:
                raise DataError(f"{name} is '{value}'. Give {quoted(choices, 'or')}.")
        if isinstance(self.blank_is_no, str):
            object.__setattr__(self, "blank_is_no", [self.blank_is_no])

    @property
    def given(self) -> dict[str, Any]:
        """As keywords, less those left at their defaults."""
        values = {option: getattr(self, option.name) for option in fields(self)}
        return {
            option.name: value
            for option, value in values.items()
            if value is not option.default and not (isinstance(value, dict | list) and not value)
        }

    @property
    def named_columns(self) -> list[str]:
        listed = [*by_column(self.missing), *by_column(self.keep), *(self.convert or ())]
        return [name for name in [*listed, *self.blank_is_no] if name != "*"]


def answered(given: Mapping[str, Any], answer: Mapping[str, Any]) -> dict[str, Any]:
    """The options with an answer added. Another table drops what was said of the old columns."""
    if any(option in answer for option in WHICH_TABLE):
        stay = ("sheet", "encoding") if "sheet" in answer else WHICH_TABLE
        given = {option: given[option] for option in stay if option in given}
    options = dict(given)
    for option, value in answer.items():
        if option in ("missing", "keep"):
            options[option] = by_column(given.get(option))
            for column, values in by_column(value).items():
                options[option][column] = [*options[option].get(column, []), *values]
        elif option in ("convert", "derive"):
            options[option] = {**given.get(option, {}), **value}
        elif option == "blank_is_no":
            options[option] = [*given.get(option, []), *value]
        else:
            options[option] = value
    return options


def for_each_column(given: ByColumn, names: Sequence[str]) -> dict[str, list[str]]:
    """The values of `missing` or `keep` that apply to each of these columns."""
    listed = by_column(given)
    everywhere = listed.pop("*", [])
    applying: dict[str, list[str]] = {name: [] for name in names}
    for column, values in listed.items():
        if name := match_column(column, names):
            applying[name] += values
    for name in names if everywhere else ():
        if not names_an_id(name):  # Patient 999 is no missing value.
            applying[name] += everywhere
    return applying


def by_column(given: Any) -> dict[str, list[str]]:
    """`missing` or `keep` as a mapping, in which "*" stands for every column."""
    if given is None:
        return {}
    mapping = given if isinstance(given, Mapping) else {"*": given}
    return {name: _labels(values) for name, values in mapping.items()}


def _labels(values: Any) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [label(values)]
    return [label(value) for value in values]
