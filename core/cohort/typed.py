"""One column of text, to typed values with a note of what was taken as missing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import MISSING_AMONG_NUMBERS, SAMPLE_ROWS, Cells
from .column import MOST_LEVELS, Column, Kind, as_series
from .dates import are_dates, parse_dates, swappable
from .files.grid import row_list
from .name_hints import names_a_birth
from .names import counted, fold, match_column, natural_order, quoted
from .numbers import as_numbers, column_unit
from .options import Options
from .question import Answer, Question, means_missing
from .spellings import merge, respellings
from .units import cell_units, conversions, units_question, written_units


def typed_column(cells: Cells, decimal: str | None, options: Options, unit: str | None) -> Column:
    """`decimal` is the file's mark, if anything shows it. `unit` is one to convert to."""
    column = _typed(cells, decimal, options, unit)
    if column.kind in ("ID", "free text"):
        return column
    is_flag = match_column(cells.name, options.blank_is_no)  # Its blanks must be told from NA.
    return replace(column, written=cells.as_written() if is_flag or cells.is_respelled else None)


def _typed(cells: Cells, decimal: str | None, options: Options, unit: str | None) -> Column:
    stated = options.decimal is not None
    if cells.absent.all():
        return Column(pd.Series(np.full(len(cells.absent), np.nan)), "empty")
    if cells.is_id:
        return _ids(cells)
    if cells.plain is not None:
        if not stated and not cells.decimal_marks and _mixes_sizes(cells.plain):
            decimal = None
        if decimal == "." or cells.decimal_marks or cells.all_typed or not cells.has_fractions:
            return _numbers(cells, cells.plain, column_unit(cells.name))
    if cells.is_numeric and not (cells.may_list_choices and decimal == "."):
        return _spelled_numbers(cells, decimal, unit, stated=stated)
    present = np.flatnonzero(cells.distinct.counts)
    if are_dates(cells.distinct.texts.take(present[:200]).to_pylist()):
        return _dates(cells, present, options.dates)
    return _categories(cells, present) or Column(
        cells.as_text(), "free text", gaps=_gaps(cells, cells.absent)
    )


def _ids(cells: Cells) -> Column:
    if cells.plain is not None and cells.are_plain_integers:
        values = as_series(cells.plain)
    else:
        values = cells.as_text()
    return Column(values, "ID", gaps=_gaps(cells, cells.absent))


def _numbers(cells: Cells, values: np.ndarray, unit: str | None) -> Column:
    absent = ~np.isfinite(values)
    if cells.missing:
        absent |= np.isin(values, as_numbers(cells.missing))
    if absent.any():
        values = np.where(absent, np.nan, values)
    return Column(as_series(values), "number", unit=unit, gaps=_gaps(cells, absent))


def _spelled_numbers(
    cells: Cells, decimal: str | None, wanted_unit: str | None, *, stated: bool
) -> Column:
    """Numbers with decimal commas, thousands marks, units, limits or stray words."""
    marks = cells.decimal_marks
    if marks and not stated:
        decimal = next(iter(marks)) if len(marks) == 1 else None
    is_number = cells.readable & (cells.distinct.counts > 0)
    values = np.where(is_number, cells.readings.values(decimal or "."), np.nan)
    units, unit = cell_units(cells, is_number, values)
    notes = _limits(cells, is_number)
    by_row = cells.by_row(values)
    if wanted_unit and (units != unit).any():
        by_row = by_row * conversions(cells.name, units, wanted_unit)[cells.distinct.codes]
        notes.append(f"{cells.name}: converted to {wanted_unit}.")
        units[:] = unit = wanted_unit

    word_doubt = _word_doubt(cells)
    scale_doubt = units_question(cells, units, unit)
    if scale_doubt is None and decimal is None:
        scale_doubt = _decimal_doubt(cells, is_number)
    have_unit = written_units(cells, is_number)[is_number] != ""
    column = replace(
        _numbers(cells, by_row, unit or None),
        notes=notes,
        cells_with_unit="none" if not have_unit.any() else "all" if have_unit.all() else "some",
    )
    doubt = word_doubt or scale_doubt
    if doubt is None:
        return column
    texts = [text for found in (word_doubt, scale_doubt) if found for text in found.cells]
    in_doubt = pc.is_in(cells.text, pa.array(texts)).to_numpy()
    certain = np.where(in_doubt, np.nan, column.numbers)
    # Until the doubt is settled, what it touches stays as it was written.
    if word_doubt:
        mixed = np.where(in_doubt, cells.text.to_numpy(), certain.astype(object))
        unsettled = pd.Series(mixed, dtype=object)
    else:
        unsettled = cells.as_text()
    return replace(
        column,
        values=unsettled,
        doubt=doubt,
        certain=certain,
        gaps=_gaps(cells, np.isnan(certain) & ~in_doubt),
    )


def _limits(cells: Cells, is_number: np.ndarray) -> list[str]:
    """Results such as ">60" and "<0.01", which a laboratory gives beyond what it measures."""
    at_limit = is_number & cells.readings.at_limit
    if not at_limit.any():
        return []
    count = cells.distinct.counts[at_limit].sum()
    return [
        f"{cells.name}: {counted(count, 'result')} of {quoted(cells.texts_where(at_limit), 'or')} "
        f"{'is taken as a number' if count == 1 else 'are taken as numbers'} at that limit."
    ]


def _word_doubt(cells: Cells) -> Question | None:
    ignored = MISSING_AMONG_NUMBERS | {fold(value) for value in cells.missing}
    unreadable = cells.texts_where(~cells.readable & (cells.distinct.counts > 0))
    words = [text for text in unreadable if fold(text) not in ignored]
    if not words:
        return None
    answers = [means_missing(cells.name, words)]
    if len(cells.distinct.texts) <= 20:
        answers.append(Answer("No, it holds categories", roles={"categorical": [cells.name]}))
    return Question(
        "word",
        cells.name,
        f"'{cells.name}' is a column of numbers, but holds {cells.found(words)}. "
        "Does that mean a missing value? If not, correct the file.",
        tuple(answers),
        cells=tuple(words),
    )


def _decimal_doubt(cells: Cells, is_number: np.ndarray) -> Question | None:
    if cells.may_list_choices:
        ambiguous = [text for text in cells.texts_where(is_number) if "," in text]
        doubt = "which could be a decimal or a list of choices"
        for_point = "A list of choices"
    else:
        ambiguous = cells.texts_where(cells.readings.ambiguous & is_number & cells.is_text)
        doubt = "where the mark could be a decimal mark or separate thousands"
        for_point = "Decimals follow a point"
    if not ambiguous:
        return None
    return Question(
        "decimal",
        cells.name,
        f"'{cells.name}' holds {cells.found(ambiguous[:1])}, {doubt}. Which is it?",
        (Answer(for_point, {"decimal": "."}), Answer("Decimals follow a comma", {"decimal": ","})),
        cells=tuple(ambiguous),
    )


def _dates(cells: Cells, present: np.ndarray, order: str | None) -> Column:
    """`present` is the indices of the distinct texts that are not marks of a missing value."""
    gaps = _gaps(cells, cells.absent)
    texts = cells.distinct.texts.take(present).to_pylist()
    dates = parse_dates(texts, order, are_past=names_a_birth(cells.name))
    doubt = None
    if dates.isna().any():
        strays = [text for text, date in zip(texts, dates, strict=True) if pd.isna(date)]
        text = (
            f"'{cells.name}' is a column of dates, but holds {cells.found(strays)}. "
            "Does that mean a missing value? If not, correct the file."
        )
        doubt = Question("word", cells.name, text, (means_missing(cells.name, strays),))
    elif order is None and (example := swappable(texts)):
        text = (
            f"'{cells.name}' holds {cells.found([example])}. Does the day or the month come first?"
        )
        answers = (
            Answer("The day", {"dates": "day-first"}),
            Answer("The month", {"dates": "month-first"}),
        )
        doubt = Question("dates", cells.name, text, answers)
    if doubt:
        return Column(cells.as_text(), "date", doubt=doubt, gaps=gaps)
    by_row = dates.set_axis(present).reindex(cells.distinct.codes).reset_index(drop=True)
    return Column(by_row, "date", gaps=gaps)


def _categories(cells: Cells, present: np.ndarray) -> Column | None:
    """None if the labels are too many, or too seldom repeated."""
    if len(present) > 10 * MOST_LEVELS:
        return None
    distinct = cells.distinct
    commonest_first = present[np.argsort(-distinct.counts[present], kind="stable")]
    spellings = distinct.texts.take(commonest_first).to_pylist()
    level_of = merge(spellings, missing={fold(value) for value in cells.missing})
    levels = natural_order(set(level_of.values()))
    if len(levels) > MOST_LEVELS or len(levels) > max(10, distinct.counts.sum() / 2):
        return None
    level_codes = np.full(len(distinct.texts), -1)
    for index, text in zip(commonest_first, spellings, strict=True):
        if text in level_of:
            level_codes[index] = levels.index(level_of[text])
    codes = level_codes[distinct.codes]
    notes = respellings(cells.name, level_of)
    values = pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels)))
    kind: Kind = "category" if levels else "empty"
    return Column(values, kind, gaps=_gaps(cells, codes < 0), notes=notes)


def _gaps(cells: Cells, absent: np.ndarray) -> str:
    """How many cells are missing and where, by what they hold."""
    if not absent.any():
        return ""
    marks = pc.dictionary_encode(cells.text.filter(absent).combine_chunks())
    mark_codes = marks.indices.to_numpy()
    absent_rows = cells.row_numbers[absent]
    parts = []
    for code, mark in enumerate(marks.dictionary.to_pylist()[:12]):
        rows = absent_rows[mark_codes == code]
        reason = f"marked {mark!r}" if mark else "empty"
        parts.append(f"{len(rows):,} {reason} ({row_list(rows, most=5)})")
    return f"{cells.name}: {len(absent_rows):,} missing: {'; '.join(parts)}."


def _mixes_sizes(values: np.ndarray) -> bool:
    """748 beside 1.620, where the point may well separate thousands."""
    sample = values[:SAMPLE_ROWS]
    sample = sample[np.isfinite(sample)]
    integers = sample[sample % 1 == 0]
    fractions = sample[sample % 1 > 0]
    if len(integers) == 0 or len(fractions) == 0:
        return False
    return bool(np.median(integers) > max(99, 10 * np.median(fractions)))
