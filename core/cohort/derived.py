"""Columns worked out from others. A recipe is its kind, a column, and what else it needs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from ..errors import DataError
from .choices import parts
from .column import Column, as_series
from .dates import parse_dates, swappable
from .name_hints import evident_time_unit, names_an_age
from .names import find_column, fold, label, match_column, natural_order, quoted
from .numbers import as_numbers
from .units import conversions, factor

type Columns = Mapping[str, Column]
DEATH = "Death"
ANY_VALUE = "recorded"
_FEWEST_PARTS = {"recorded": 2, "died first": 5}
TWO_PARTS = r"^\s*(\d+(?:[.,]\d+)?)\s*/\s*(\d+(?:[.,]\d+)?)\s*[^\d/]*$"
_TIME_POINT = re.compile(r"(?<![^\W_])\d+[ _-]*[^\W\d_]+")


def derive(name: str, recipe: Sequence[str | float], columns: Columns) -> Column:
    fewest_parts = _FEWEST_PARTS.get(str(recipe[0]) if recipe else "", 3)
    if isinstance(recipe, str) or len(recipe) < fewest_parts or recipe[0] not in _RECIPES:
        raise DataError(
            f"'{name}' needs a recipe: its kind ({quoted(_RECIPES, 'or')}), a column, and what "
            "else that kind takes."
        )
    if match_column(name, columns):
        raise DataError(f"There is already a column named '{name}'. Choose another name.")
    kind, source, *others = map(label, recipe)
    source = find_column(source, columns)
    column = _RECIPES[kind](columns, source, others)
    lost = int((column.values.isna().to_numpy() & columns[source].values.notna().to_numpy()).sum())
    note = f"{name}: worked out from '{source}'." + (f" {lost:,} could not be." if lost else "")
    return replace(column, notes=[note, *column.notes], sources=(source, *column.sources))


def _time_between(unit: str, columns: Columns, start: str, others: list[str]) -> Column:
    """To a date; or to the dates of other columns, of which a row's first that is filled counts."""
    names = []
    if match_column(others[0], columns):
        names = [find_column(name, columns) for name in others]
        ends = reduce(pd.Series.combine_first, (_dates(columns, name) for name in names))
    else:
        ends = parse_dates(others[:1], None).iloc[0]
        if pd.isna(ends) or swappable(others[:1]):
            raise DataError(f"'{others[0]}' is no column, nor a date written as 2025-01-31.")
    days = (ends - _dates(columns, start)).dt.total_seconds().to_numpy() / 86_400
    values = np.round(days * (factor("days", unit) or 1), 2)
    return Column(as_series(values), "number", unit=unit, sources=tuple(names))


def _dates(columns: Columns, name: str) -> pd.Series:
    """All gaps while the column is in doubt, which holds up whatever is made from it."""
    column = columns[name]
    if column.kind != "date":
        raise DataError(f"'{name}' does not hold dates. Choose another column.")
    if column.doubt:
        return pd.Series(pd.NaT, range(len(column.values)), "datetime64[s]")
    return column.values.dt.tz_localize(None).reset_index(drop=True)


def _part(columns: Columns, source: str, others: list[str]) -> Column:
    """The first or second number of such as 136/77."""
    if others[0] not in ("1", "2"):
        raise DataError(f"The part of '{source}' is '{others[0]}'. Give 1 or 2.")
    found = columns[source].values.astype("str").str.extract(TWO_PARTS)[int(others[0]) - 1]
    return Column(as_series(found.str.replace(",", ".").astype(float).to_numpy()), "number")


def _compared(
    comparison: Callable[..., np.ndarray], columns: Columns, source: str, others: list[str]
) -> Column:
    values = _numbers(columns, source)
    (threshold,) = as_numbers(others[:1])
    if np.isnan(threshold):
        raise DataError(f"The threshold for '{source}' is '{others[0]}'. Give a number.")
    answers = comparison(values, threshold)
    is_unknown = np.isnan(values)
    if (signs := columns[source].limits) is not None:
        # A result of "<5" lies somewhere below 5, which may be on either side of the threshold.
        for sign, far in (("<", -np.inf), (">", np.inf)):
            is_strict = (signs == sign).to_numpy()
            is_beyond = is_strict | (signs == f"{sign}=").to_numpy()
            nearest = comparison(np.where(is_strict, np.nextafter(values, far), values), threshold)
            answers = np.where(is_beyond, nearest, answers)
            is_unknown |= is_beyond & (nearest != comparison(far, threshold))
    return _yes_or_no(answers, is_unknown)


def _sum(columns: Columns, source: str, others: list[str]) -> Column:
    names = [find_column(name, columns) for name in others]
    unit = columns[source].unit
    total = np.sum(_in_one_unit(columns, [source, *names]), axis=0)
    return Column(as_series(total), "number", unit=unit, sources=tuple(names))


def _less(columns: Columns, source: str, others: list[str]) -> Column:
    other = find_column(others[0], columns)
    first, second = _in_one_unit(columns, [source, other])
    values = (first - second).round(10)
    unit = columns[source].unit or ("years" if names_an_age(source) else None)
    return Column(as_series(values), "number", unit=unit, sources=(other,))


def _first(columns: Columns, source: str, others: list[str]) -> Column:
    """Each row's first number among these columns, in the first column's unit."""
    names = [find_column(name, columns) for name in others]
    units = {name: columns[name].unit or _time_unit_in(name) for name in (source, *names)}
    values, *fallbacks = _in_one_unit(columns, [source, *names], units)
    for fallback in fallbacks:
        values = np.where(np.isnan(values), fallback, values)
    return Column(as_series(values), "number", unit=units[source], sources=tuple(names))


def _time_unit_in(name: str) -> str | None:
    """That of "Days to death". "Pain at 6 weeks" says when, and has none."""
    return evident_time_unit(_TIME_POINT.sub("", name), None)


def _in_one_unit(
    columns: Columns, names: list[str], units: Mapping[str, str | None] | None = None
) -> list[np.ndarray]:
    """Each column's numbers in the first one's unit, wherever both units are known."""
    units = units or {name: columns[name].unit for name in names}
    wanted = units[names[0]]
    converted = []
    for name in names:
        scale = conversions(name, np.array([units[name]]), wanted) if units[name] and wanted else 1
        converted.append(scale * _numbers(columns, name))
    return converted


def _recorded(columns: Columns, source: str, others: list[str]) -> Column:
    is_filled = columns[source].values.notna().to_numpy()
    return _yes_or_no(is_filled, np.zeros_like(is_filled))


def _has(columns: Columns, source: str, others: list[str]) -> Column:
    """Whether a list of choices includes this one."""
    codes, cells = pd.factorize(columns[source].values)
    has = [fold(others[0]) in map(fold, parts(label(cell))) for cell in cells]
    column = _yes_or_no(np.array([*has, False])[codes], codes < 0)
    return replace(column, notes=_never_holds(source, [] if any(has) else others[:1]))


def _merged(columns: Columns, source: str, others: list[str]) -> Column:
    """The first of `others` takes the place of all the rest."""
    merged, *members = others
    codes, cells = pd.factorize(columns[source].values)
    levels = [label(cell) for cell in cells]
    absent = [member for member in members if member not in levels]
    renamed = np.array([merged if level in members else level for level in levels] + [None])
    values = pd.Categorical(renamed[codes], natural_order(set(renamed[:-1])))
    return Column(pd.Series(values), "category", notes=_never_holds(source, absent))


def _died_first(columns: Columns, source: str, others: list[str]) -> Column:
    """A status, where the first of `others` becomes a death if another column records one."""
    no_event, other, *deaths = others
    other = find_column(other, columns)
    status = columns[source].values
    for name, wanted in ((source, [no_event]), (other, deaths)):
        if columns[name].values.nunique() > 1 and not holds(columns[name].values, *wanted).any():
            never = quoted(wanted, "or")
            raise DataError(f"'{name}' never holds {never}. Code it as the recipe has it.")
    has_died = holds(status, no_event) & holds(columns[other].values, *deaths)
    codes, cells = pd.factorize(status)
    levels = np.array([*map(label, cells), None])[codes]
    values = pd.Categorical(np.where(has_died, DEATH, levels))
    return Column(pd.Series(values), "category", sources=(other,))


def holds(cells: pd.Series, *values: str) -> np.ndarray:
    """Whether each cell has one of these."""
    codes, distinct = pd.factorize(cells)
    if ANY_VALUE in values:
        return codes >= 0
    wanted = set(map(fold, values))
    return np.array([*(fold(label(cell)) in wanted for cell in distinct), False])[codes]


def _never_holds(source: str, values: list[str]) -> list[str]:
    """No refusal, since a short list may well lack a category."""
    return [f"'{source}' never holds {quoted(values, 'or')}."] if values else []


def _numbers(columns: Columns, name: str) -> np.ndarray:
    if columns[name].kind != "number":
        raise DataError(f"'{name}' does not hold numbers. Choose another column.")
    return columns[name].numbers


def _yes_or_no(answers: np.ndarray, is_unknown: np.ndarray) -> Column:
    codes = np.where(is_unknown, -1, answers.astype(int))
    values = pd.Categorical.from_codes(codes, pd.Index(["No", "Yes"]))
    return Column(pd.Series(values.remove_unused_categories()), "category")


_RECIPES: dict[str, Callable[[Columns, str, list[str]], Column]] = {
    **{unit: partial(_time_between, unit) for unit in ("years", "months", "days")},
    "part": _part,
    "at least": partial(_compared, np.greater_equal),
    "below": partial(_compared, np.less),
    "sum": _sum,
    "less": _less,
    "first": _first,
    "recorded": _recorded,
    "has": _has,
    "merge": _merged,
    "died first": _died_first,
}
