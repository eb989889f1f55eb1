"""One column's text, and what it shows before the file's decimal mark is known."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .choices import may_be_numbered_choices, surely_numbered_choices
from .files.grid import row_list
from .name_hints import evident_control, names_an_id
from .names import quoted
from .numbers import Readings, known_unit
from .strings import any_plus_or_leading_zero, digit_values, lengths, only_digits

MISSING_AMONG_NUMBERS = {"-", "--", "–", "—", "?", "..", "inf", "-inf", "na", "n/a", "null"}
SAMPLE_ROWS = 2000
"""How many rows of plain numbers are looked at for signs of the decimal mark."""

_MARKS = ["NA", "N/A", "n.a.", "NaN", "NULL", "<NA>", ".", "#N/A", "#NULL!", "#NV", "#NUM!"]
_MARKS += ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "\\N"]
_MISSING = ["", *{spelling for mark in _MARKS for spelling in (mark, mark.lower(), mark.upper())}]
_EXACT_DIGITS = 15
"""A float holds any number of this many digits."""
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}([eE].*)?")


@dataclass(frozen=True)
class Distinct:
    """A column's distinct texts."""

    texts: pa.Array
    codes: np.ndarray
    """For each row, the index of its text."""
    counts: np.ndarray
    """For each text, how many rows have it. A mark of a missing value has none."""


class Cells:
    """`text` is trimmed and has no nulls. `missing` is what the user has declared missing.

    `typed` has the value of each cell that a workbook holds as a number, and NaN for the others.
    """

    def __init__(
        self,
        name: str,
        text: pa.ChunkedArray,
        row_numbers: np.ndarray,
        missing: Collection[str],
        typed: np.ndarray | None = None,
    ) -> None:
        self.typed = typed
        self.name = name
        self.text = text
        self.row_numbers = row_numbers
        self.missing = missing
        sizes = lengths(text)
        self.longest = int(sizes.max(initial=0))
        self.absent = sizes == 0
        self.plain = self._cast()
        """The values, if every recorded cell is a number as a program would write it."""
        if self._may_hold_marks():  # Those are slower to find than empty cells, and rarer.
            self.absent = pc.is_in(text, pa.array([*_MISSING, *missing])).to_numpy()
            self.plain = self._cast()

    def _may_hold_marks(self) -> bool:
        """Whether to look for marks of a missing value. `NaN` and 999 cast as numbers do."""
        if self.plain is None or (self.missing and self.is_id):
            return True
        if not self.absent.any():
            return False
        return bool(self.missing) or bool((np.isnan(self.plain) != self.absent).any())

    def _cast(self) -> np.ndarray | None:
        are_integers = self.longest <= _EXACT_DIGITS and only_digits(self.text)
        if are_integers and self.longest == 1 and not self.absent.any():
            return digit_values(self.text)  # Columns of 0 and 1 are common, and need no parsing.
        number_type = pa.int64() if are_integers else pa.float64()
        try:
            # Arrow reports a failure only at the end, so a few rows go first.
            _without(self.text[:100], self.absent[:100]).cast(number_type)
            return _without(self.text, self.absent).cast(number_type).to_numpy()
        except pa.ArrowInvalid:
            return None

    @property
    def all_typed(self) -> bool:
        return self.typed is not None and not np.isnan(self.typed[~self.absent]).any()

    @cached_property
    def is_text(self) -> np.ndarray:
        """Which of the distinct texts some cell holds as text, so that its spelling matters."""
        if self.typed is None:
            return np.ones(len(self.distinct.texts), bool)
        codes = self.distinct.codes[np.isnan(self.typed)]
        return np.bincount(codes, minlength=len(self.distinct.texts)) > 0

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """From a value for each distinct text. A typed cell keeps its own."""
        values = values[self.distinct.codes]
        if self.typed is None:
            return values
        return np.where(np.isnan(self.typed) | self.absent, values, self.typed)

    def texts_where(self, wanted: np.ndarray) -> list[str]:
        """Some of the distinct texts."""
        return self.distinct.texts.filter(wanted).to_pylist()

    def found(self, texts: list[str]) -> str:
        """For a question: these texts, and the rows that hold them."""
        rows = self.row_numbers[pc.is_in(self.text, pa.array(texts)).to_numpy()]
        return f"{quoted(texts)} ({row_list(rows)})"

    def as_text(self) -> pd.Series:
        return pd.Series(pd.array(_without(self.text, self.absent), dtype="str"))

    def as_written(self) -> pd.Series:
        """The cells as the file has them, with any marks of a missing value."""
        return pd.Series(pd.array(_without(self.text, lengths(self.text) == 0), dtype="str"))

    @property
    def is_respelled(self) -> bool:
        """Whether reading may lose words, a plus sign, a leading zero, or a 16th digit."""
        if self.plain is None or (self.longest > 1 and any_plus_or_leading_zero(self.text)):
            return True
        if self.longest <= _EXACT_DIGITS:
            return False
        large = self.text.filter(np.abs(self.plain) >= 10**_EXACT_DIGITS)
        return bool(pc.any(pc.match_substring_regex(large, r"^\d{16}")).as_py())

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that this column's numbers need."""
        if self.plain is None:
            shows_marks = self.is_numeric and not self.may_list_choices
            return self.readings.marks(among=self.is_text) if shows_marks else set()
        if self.plain.dtype.kind == "i":
            return set()
        silent = self.absent if self.typed is None else self.absent | ~np.isnan(self.typed)
        sample = _without(self.text[:SAMPLE_ROWS], silent[:SAMPLE_ROWS])
        dotted = sample.filter(pc.match_substring(sample, "."))
        needs_a_point = any(not _MAY_BE_THOUSANDS.fullmatch(cell.as_py()) for cell in dotted)
        return {"."} if needs_a_point else set()

    @property
    def uses_commas(self) -> bool:
        if self.plain is not None or not self.is_numeric:
            return False
        return pc.any(pc.match_substring(self.distinct.texts, ",")).as_py()

    @cached_property
    def distinct(self) -> Distinct:
        encoded = pc.dictionary_encode(self.text.combine_chunks())
        codes = encoded.indices.to_numpy()
        counts = np.bincount(codes[~self.absent], minlength=len(encoded.dictionary))
        return Distinct(encoded.dictionary, codes, counts)

    @cached_property
    def readings(self) -> Readings:
        """Of the distinct texts."""
        return Readings.of(self.distinct.texts)

    @cached_property
    def readable(self) -> np.ndarray:
        """Which of the distinct texts are numbers.

        `2b` and `3rd` are labels: a number's unit must be a known one, or the column's only.
        """
        readable = self.readings.readable
        units = set(self.readings.units[readable])
        unknown_units = [unit for unit in units if unit and not known_unit(unit)]
        if len(units) > 1 and unknown_units:
            return readable & ~np.isin(self.readings.units, unknown_units)
        return readable

    @cached_property
    def is_numeric(self) -> bool:
        """Whether numbers outweigh words, in rows or in variety."""
        texts = self.distinct.texts
        if len(texts) <= 8 and evident_control(texts.filter(~self.readable).to_pylist()):
            return False  # A trial's arms: 10 mg, 20 mg and Placebo.
        if self._are_bands or surely_numbered_choices(self._few_texts):
            return False
        is_gap = pc.is_in(pc.utf8_lower(texts), pa.array(list(MISSING_AMONG_NUMBERS)))
        word_counts = self.distinct.counts[~self.readable & ~is_gap.to_numpy(zero_copy_only=False)]
        number_counts = self.distinct.counts[self.readable]
        varied = (number_counts > 0).sum() > max(8, 3 * (word_counts > 0).sum())
        return bool(number_counts.sum() > word_counts.sum() or varied)

    @cached_property
    def may_list_choices(self) -> bool:
        return self.plain is None and may_be_numbered_choices(self._few_texts)

    @cached_property
    def _few_texts(self) -> list[str]:
        """The distinct texts that are recorded; none if they are very many."""
        return self.texts_where(self.distinct.counts > 0) if len(self.distinct.texts) < 2000 else []

    @property
    def _are_bands(self) -> bool:
        """Whether such as ">2" is a category: beside no plain number, or beside 0, 1 and 2."""
        is_number = self.readable & (self.distinct.counts > 0)
        if not (is_number & self.readings.at_limit).any():
            return False
        plain = np.unique(self.readings.values(".")[is_number & ~self.readings.at_limit])
        return (
            len(plain) <= 6
            and bool((plain == plain[:1] + np.arange(len(plain))).all())
            and (plain[:1].sum() <= 2)
        )

    @property
    def is_id(self) -> bool:
        """By its name, or as distinct numbers padded with zeros to one length."""
        if names_an_id(self.name):
            return True
        head = self.text[:200].to_pylist()
        width = len(head[0])
        padded = width > 2 and all(cell.isdigit() and len(cell) == width for cell in head)
        return padded and any(cell[0] == "0" for cell in head) and len(set(head)) == len(head)

    @property
    def has_fractions(self) -> bool:
        if self.plain is None or self.plain.dtype.kind == "i":
            return False
        return bool((self.plain > np.floor(self.plain)).any())

    @property
    def are_plain_integers(self) -> bool:
        """With no leading zero, and no more digits than a float holds."""
        if self.plain is None or self.has_fractions or self.longest > _EXACT_DIGITS:
            return False
        from_zero = self.text.filter(pc.starts_with(self.text, "0"))
        return not pc.any(pc.not_equal(from_zero, "0")).as_py()


def _without(text: pa.ChunkedArray, absent: np.ndarray) -> pa.ChunkedArray:
    """The text, with nulls where it is absent."""
    return pc.if_else(absent, None, text) if absent.any() else text
