"""One column of text, to typed values with a note of what was taken as missing."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import MISSING_AMONG_NUMBERS, SAMPLE_ROWS, Cells
from .dates import are_dates, parse_dates
from .doubts import Doubt
from .files.grid import row_list
from .name_hints import names_an_age
from .names import fold, natural_order
from .numbers import as_numbers, header_unit

Kind = Literal["number", "category", "date", "ID", "free text", "empty"]

MOST_LEVELS = 100
_SHORT_FORMS = {"y": "yes", "n": "no", "m": "male", "f": "female"}


@dataclass(frozen=True)
class Column:
    values: pd.Series
    kind: Kind
    unit: str | None = None
    doubt: Doubt | None = None
    notes: list[str] = field(default_factory=list)


def typed_column(cells: Cells, decimal: str | None, *, stated: bool) -> Column:
    """`decimal` is the file's mark, if anything shows it. The user may have `stated` it."""
    if cells.absent.all():
        return Column(pd.Series(np.full(len(cells.absent), np.nan)), "empty")
    if cells.is_id:
        return _ids(cells)
    if cells.plain is not None:
        if not stated and not cells.decimal_marks and _mixes_sizes(cells.plain):
            decimal = None
        if decimal == "." or cells.decimal_marks or not cells.has_fractions:
            return _numbers(cells, cells.plain, unit=header_unit(cells.name), doubt=None)
    if cells.is_numeric:
        return _spelled_numbers(cells, decimal, stated=stated)
    present = np.flatnonzero(cells.distinct.counts)
    if are_dates(cells.distinct.texts.take(present[:200]).to_pylist()):
        return _dates(cells, present)
    return _categories(cells, present) or Column(
        cells.as_text(), "free text", notes=_missing_notes(cells, cells.absent)
    )


def _ids(cells: Cells) -> Column:
    if cells.plain is not None and cells.are_plain_integers:
        values = _as_series(cells.plain)
    else:
        values = cells.as_text()
    return Column(values, "ID", notes=_missing_notes(cells, cells.absent))


def _numbers(cells: Cells, values: np.ndarray, *, unit: str | None, doubt: Doubt | None) -> Column:
    """A `doubt` is about words among the numbers, which stay as they are until it is settled."""
    absent = ~np.isfinite(values)
    if cells.missing:
        absent |= np.isin(values, as_numbers(cells.missing))
    if absent.any():
        values = np.where(absent, np.nan, values)
    if doubt is None:
        return Column(_as_series(values), "number", unit=unit, notes=_missing_notes(cells, absent))
    is_word = pc.is_in(cells.text, pa.array(doubt.values)).to_numpy()
    mixed = np.where(is_word, cells.text.to_numpy(), values.astype(object))
    notes = _missing_notes(cells, absent & ~is_word)
    return Column(pd.Series(mixed, dtype=object), "number", unit=unit, doubt=doubt, notes=notes)


def _spelled_numbers(cells: Cells, decimal: str | None, *, stated: bool) -> Column:
    """Numbers with decimal commas, thousands marks, units or stray words."""
    marks = cells.decimal_marks
    if marks and not stated:
        decimal = next(iter(marks)) if len(marks) == 1 else None
    is_number = cells.readable & (cells.distinct.counts > 0)
    values = np.where(is_number, cells.readings.values(decimal or "."), np.nan)
    units = _commonest_first(cells.readings.units[is_number])
    unit = units[0] if units else header_unit(cells.name)

    word_doubt = _word_doubt(cells)
    if word_doubt is None:
        scale_doubt = _units_doubt(cells, is_number, values)
        if scale_doubt is None and decimal is None:
            scale_doubt = _decimal_doubt(cells, is_number)
        if scale_doubt:
            return Column(cells.as_text(), "number", unit=unit, doubt=scale_doubt)
    return _numbers(cells, values[cells.distinct.codes], unit=unit, doubt=word_doubt)


def _word_doubt(cells: Cells) -> Doubt | None:
    distinct = cells.distinct
    ignored = MISSING_AMONG_NUMBERS | {fold(value) for value in cells.missing}
    unreadable = np.flatnonzero(~cells.readable & (distinct.counts > 0))
    texts = distinct.texts.take(unreadable).to_pylist()
    words = {
        code: text
        for code, text in zip(unreadable, texts, strict=True)
        if fold(text) not in ignored
    }
    if not words:
        return None
    rows = cells.row_numbers[np.isin(distinct.codes, list(words))]
    return Doubt(cells.name, "word", tuple(words.values()), row_list(rows))


def _units_doubt(cells: Cells, is_number: np.ndarray, values: np.ndarray) -> Doubt | None:
    units = _all_units(cells.name, cells.readings.units[is_number], values[is_number])
    if len(units) < 2:
        return None
    in_rarest_unit = is_number & (cells.readings.units == units[-1])
    rows = cells.row_numbers[in_rarest_unit[cells.distinct.codes]]
    return Doubt(cells.name, "units", tuple(units), row_list(rows))


def _decimal_doubt(cells: Cells, is_number: np.ndarray) -> Doubt | None:
    ambiguous = np.flatnonzero(cells.readings.ambiguous & is_number)
    if len(ambiguous) == 0:
        return None
    example = cells.distinct.texts[ambiguous[0]].as_py()
    rows = cells.row_numbers[cells.distinct.codes == ambiguous[0]]
    return Doubt(cells.name, "decimal", (example,), row_list(rows))


def _all_units(name: str, units: np.ndarray, values: np.ndarray) -> list[str]:
    """A column's units: that of its name or its bare numbers, then those written in its cells."""
    written = _commonest_first(units)
    implied = header_unit(name)
    is_bare = units == ""
    if written and is_bare.any() and not implied:
        if names_an_age(name):
            implied = "years"
        elif values[is_bare].any():
            # Bare numbers twenty times larger or smaller are not in the written unit.
            ratio = np.abs(values[~is_bare]).mean() / np.abs(values[is_bare]).mean()
            if not 0.05 < ratio < 20:
                implied = "none"
    return list(dict.fromkeys([implied, *written])) if implied else written


def _commonest_first(units: np.ndarray) -> list[str]:
    return [unit for unit, _ in Counter(units[units != ""].tolist()).most_common()]


def _dates(cells: Cells, present: np.ndarray) -> Column:
    """`present` is the indices of the distinct texts that are not marks of a missing value."""
    notes = _missing_notes(cells, cells.absent)
    dates = parse_dates(cells.distinct.texts.take(present).to_pylist())
    if dates is None:
        unclear = f"{cells.name}: kept as text, since its dates can be read in more than one way."
        return Column(cells.as_text(), "date", notes=[*notes, unclear])
    by_row = dates.set_axis(present).reindex(cells.distinct.codes).reset_index(drop=True)
    return Column(by_row, "date", notes=notes)


def _categories(cells: Cells, present: np.ndarray) -> Column | None:
    """None if the labels are too many, or too seldom repeated."""
    if len(present) > 10 * MOST_LEVELS:
        return None
    distinct = cells.distinct
    commonest_first = present[np.argsort(-distinct.counts[present], kind="stable")]
    spellings = distinct.texts.take(commonest_first).to_pylist()
    level_of = _merge(spellings, missing={fold(value) for value in cells.missing})
    levels = natural_order(set(level_of.values()))
    if len(levels) > MOST_LEVELS or len(levels) > max(10, distinct.counts.sum() / 2):
        return None
    level_codes = np.full(len(distinct.texts), -1)
    for index, text in zip(commonest_first, spellings, strict=True):
        if text in level_of:
            level_codes[index] = levels.index(level_of[text])
    codes = level_codes[distinct.codes]
    notes = _missing_notes(cells, codes < 0)
    respelled = [f"'{text}' as '{level}'" for text, level in level_of.items() if text != level]
    if respelled:
        notes.append(f"{cells.name}: read {', '.join(respelled[:8])}.")
    values = pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels)))
    return Column(values, "category", notes=notes)


def _merge(spellings: list[str], missing: set[str]) -> dict[str, str]:
    """Each spelling's level: the commonest that differs only in case or spacing, or Y for Yes."""
    commonest: dict[str, str] = {}
    for text in spellings:
        commonest.setdefault(fold(text), text)
    if len(commonest) == 1 and len(spellings) > 1 and len(spellings[0]) == 2:
        return {text: text for text in spellings}  # The genotypes AA, Aa and aa.
    if commonest.keys() - missing <= {*_SHORT_FORMS, *_SHORT_FORMS.values()}:
        for short, long in _SHORT_FORMS.items():
            if long in commonest:
                commonest[short] = commonest[long]
    return {text: commonest[fold(text)] for text in spellings if fold(text) not in missing}


def _missing_notes(cells: Cells, absent: np.ndarray) -> list[str]:
    """How many cells are missing and where, by what they hold."""
    if not absent.any():
        return []
    marks = pc.dictionary_encode(cells.text.filter(absent).combine_chunks())
    mark_codes = marks.indices.to_numpy()
    absent_rows = cells.row_numbers[absent]
    parts = []
    for code, mark in enumerate(marks.dictionary.to_pylist()[:12]):
        rows = absent_rows[mark_codes == code]
        reason = f"marked {mark!r}" if mark else "empty"
        parts.append(f"{len(rows):,} {reason} ({row_list(rows, most=5)})")
    return [f"{cells.name}: {len(absent_rows):,} missing: {'; '.join(parts)}."]


def _mixes_sizes(values: np.ndarray) -> bool:
    """748 beside 1.620, where the point may well separate thousands."""
    sample = values[:SAMPLE_ROWS]
    sample = sample[np.isfinite(sample)]
    integers = sample[sample % 1 == 0]
    fractions = sample[sample % 1 > 0]
    if len(integers) == 0 or len(fractions) == 0:
        return False
    return bool(np.median(integers) > max(99, 10 * np.median(fractions)))


def _as_series(values: np.ndarray) -> pd.Series:
    """Whole numbers with no gaps become integers."""
    # The first few values nearly always settle it.
    if values.dtype.kind == "f" and _are_integers(values[:50]) and _are_integers(values):
        values = values.astype(np.int64)
    return pd.Series(values, copy=False)


def _are_integers(values: np.ndarray) -> bool:
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**53)).all())
