"""One column of text, to typed values with a note of what was taken as missing."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import are_dates, parse_dates
from .doubts import Doubt
from .files.grid import as_text, row_list
from .name_hints import evident_control, names_an_age, names_an_id
from .names import fold, natural_order
from .numbers import Readings, header_unit, known_unit

Kind = Literal["number", "category", "date", "ID", "free text", "empty"]

MOST_LEVELS = 100
_MARKS = ["NA", "N/A", "n.a.", "NaN", "NULL", "<NA>", ".", "#N/A", "#NULL!", "#NV", "#NUM!"]
_MARKS += ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "\\N"]
_MISSING = pa.array(["", *{case for m in _MARKS for case in (m, m.lower(), m.upper())}])
_MISSING_AMONG_NUMBERS = {"-", "--", "–", "—", "?", "..", "inf", "-inf", "na", "n/a", "null"}
_SHORT_FORMS = {"y": "yes", "n": "no", "m": "male", "f": "female"}


@dataclass(frozen=True)
class Column:
    values: pd.Series
    kind: Kind
    unit: str | None = None
    doubt: Doubt | None = None
    notes: list[str] = field(default_factory=list)


class Cells:
    """A column's text. The decimal mark is settled across the file before any is `typed`."""

    def __init__(
        self, name: str, text: pa.ChunkedArray, numbers: np.ndarray, missing: Collection[str]
    ) -> None:
        self.name, self.cells, self.numbers, self.missing = name, text, numbers, missing
        self.parsed = text.type != pa.string()
        """Whether the file's parser has already read it as plain numbers."""
        self.plain = text.to_numpy() if self.parsed else _cast(text)
        self.absent = text.is_null().to_numpy() if text.null_count else np.zeros(len(text), bool)
        if self.plain is None:
            marked = pc.is_in(
                text, pa.concat_arrays([_MISSING, pa.array(list(missing), pa.string())])
            )
            self.absent = marked.to_numpy()
            self.plain = _cast(pc.if_else(marked, None, text))

    @cached_property
    def text(self) -> pa.ChunkedArray:
        return as_text(self.cells)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that this column's numbers need."""
        if self.parsed:
            return {"."} if self.cells.type == pa.float64() else set()
        if self.plain is not None:
            head = self.text.slice(0, 2000).combine_chunks()
            return Readings.of(head).marks if (self.plain[:2000] % 1 > 0).any() else set()
        return self._readings.marks if self._is_numeric else set()

    @property
    def written(self) -> pd.Series | None:
        """The cells as the file has them, unless they are plain numbers."""
        if self.parsed:
            return None
        odd = r"^(\+|0\d|\d{16})"
        if self.plain is not None and not pc.any(pc.match_substring_regex(self.text, odd)).as_py():
            return None
        return pd.Series(
            pd.array(pc.if_else(pc.equal(self.text, ""), None, self.text), dtype="str")
        )

    @property
    def uses_commas(self) -> bool:
        return self._is_numeric and pc.any(pc.match_substring(self._distinct[0], ",")).as_py()

    def typed(self, decimal: str | None, stated: bool) -> Column:
        """`decimal` is the file's mark, if anything shows it. The user may have `stated` it."""
        if self.absent.all():
            return Column(pd.Series(np.full(len(self.absent), np.nan)), "empty")
        if self._is_id:
            whole = self.plain is not None and self._spelled_plainly
            values = _tidy(self.plain) if whole else self._as_text()  # type: ignore[arg-type]
            return Column(values, "ID", notes=self._missing_notes(self.absent))
        if self.plain is not None and not stated and not self.marks and _mixes_sizes(self.plain):
            decimal = None
        if self.plain is not None and (
            decimal == "." or self.marks or not (self.plain % 1 > 0).any()
        ):
            return self._numbers(self.plain, header_unit(self.name), None)
        if self._is_numeric:
            return self._spelled_numbers(decimal, stated)
        return self._words()

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """The distinct texts, which of them each row has, and each one's count of recorded rows."""
        encoded = pc.dictionary_encode(self.text.combine_chunks())
        codes = encoded.indices.to_numpy()
        return (
            encoded.dictionary,
            codes,
            np.bincount(codes[~self.absent], minlength=len(encoded.dictionary)),
        )

    @cached_property
    def _readings(self) -> Readings:
        return Readings.of(self._distinct[0])

    @cached_property
    def _readable(self) -> np.ndarray:
        """`2b` and `3rd` are labels: a number's unit must be a known one, or the column's only."""
        readings = self._readings
        units = set(readings.units[readings.readable])
        odd = [unit for unit in units if unit and not known_unit(unit) and len(units) > 1]
        return readings.readable & ~np.isin(readings.units, odd) if odd else readings.readable

    @cached_property
    def _is_numeric(self) -> bool:
        texts, _, counts = self._distinct
        dashes = pc.is_in(pc.utf8_lower(texts), pa.array(list(_MISSING_AMONG_NUMBERS)))
        words = counts[~self._readable & ~dashes.to_numpy(zero_copy_only=False)]
        numbers = counts[self._readable]
        if len(texts) <= 8 and evident_control(texts.filter(~self._readable).to_pylist()):
            return False  # A trial's arms: 10 mg, 20 mg and Placebo.
        varied = (numbers > 0).sum() > max(8, 3 * (words > 0).sum())
        return bool(numbers.sum() > words.sum() or varied)

    @cached_property
    def _spelled_plainly(self) -> bool:
        """No leading zero, and no more digits than a float holds."""
        odd = pc.or_(pc.starts_with(self.text, "0"), pc.greater(pc.binary_length(self.text), 15))
        whole = not (self.plain is not None and (self.plain % 1 > 0).any())
        return whole and not pc.any(pc.and_(odd, pc.not_equal(self.text, "0"))).as_py()

    @cached_property
    def _is_id(self) -> bool:
        if names_an_id(self.name):
            return True
        head = as_text(self.cells.slice(0, 200)).to_pylist()
        padded = all(cell.isdigit() and len(cell) == len(head[0]) > 2 for cell in head)
        return padded and any(cell[0] == "0" for cell in head) and len(set(head)) == len(head)

    def _as_text(self) -> pd.Series:
        return pd.Series(pd.array(pc.if_else(self.absent, None, self.text), dtype="str"))

    def _numbers(self, values: np.ndarray, unit: str | None, doubt: Doubt | None) -> Column:
        declared: np.ndarray | list[float] = (
            Readings.of(pa.array(list(self.missing), pa.string())).values(".")
            if self.missing
            else []
        )
        absent = ~np.isfinite(values) | np.isin(values, declared)
        values = np.where(absent, np.nan, values) if absent.any() else values
        if doubt is None or doubt.kind != "word":
            return Column(_tidy(values), "number", unit, doubt, self._missing_notes(absent))
        stray = pc.is_in(self.text, pa.array(doubt.values)).to_numpy()
        mixed = np.where(stray, self.text.to_numpy(), values.astype(object))
        notes = self._missing_notes(absent & ~stray)
        return Column(pd.Series(mixed, dtype=object), "number", unit, doubt, notes)

    def _spelled_numbers(self, decimal: str | None, stated: bool) -> Column:
        (texts, codes, counts), readings = self._distinct, self._readings
        readable = self._readable & (counts > 0)
        if self.marks and not stated:
            decimal = next(iter(self.marks)) if len(self.marks) == 1 else None
        values = np.where(readable, readings.values(decimal or "."), np.nan)
        units = Counter(readings.units[readable & (readings.units != "")].tolist())
        unit = units.most_common(1)[0][0] if units else header_unit(self.name)
        words = np.flatnonzero(~readable & (counts > 0))
        ignored = _MISSING_AMONG_NUMBERS | {fold(value) for value in self.missing}
        words = words[[fold(text) not in ignored for text in texts.take(words).to_pylist()]]
        ambiguous = np.flatnonzero(readings.ambiguous & readable)
        doubt = None
        if len(words):
            doubt = self._doubt("word", texts.take(words).to_pylist(), np.isin(codes, words))
        elif clash := _unit_clash(self.name, readings.units[readable], values[readable]):
            other = (readable & (readings.units == clash[-1]))[codes]
            doubt = self._doubt("units", clash, other)
        elif decimal is None and len(ambiguous):
            doubt = self._doubt("decimal", [texts[ambiguous[0]].as_py()], codes == ambiguous[0])
        if doubt and doubt.kind != "word":
            return Column(self._as_text(), "number", unit, doubt)
        return self._numbers(values[codes], unit, doubt)

    def _doubt(
        self, kind: Literal["word", "units", "decimal"], values: list[str], rows: np.ndarray
    ) -> Doubt:
        return Doubt(self.name, kind, tuple(values), row_list(self.numbers[rows]))

    def _words(self) -> Column:
        texts, codes, counts = self._distinct
        present = np.flatnonzero(counts)
        notes = self._missing_notes(self.absent)
        if are_dates(texts.take(present[:200]).to_pylist()):
            dates = parse_dates(texts.take(present).to_pylist())
            if dates is None:
                unclear = (
                    f"{self.name}: kept as text, since its dates can be read in more than one way."
                )
                return Column(self._as_text(), "date", notes=[*notes, unclear])
            return Column(
                dates.set_axis(present).reindex(codes).reset_index(drop=True), "date", notes=notes
            )
        if len(present) > 10 * MOST_LEVELS:
            return Column(self._as_text(), "free text", notes=notes)
        commonest = present[np.argsort(-counts[present], kind="stable")]
        spellings = dict(zip(commonest.tolist(), texts.take(commonest).to_pylist(), strict=True))
        merged = _merge(list(spellings.values()), {fold(value) for value in self.missing})
        levels = natural_order(set(merged.values()))
        if len(levels) > MOST_LEVELS or len(levels) > max(10, counts.sum() / 2):
            return Column(self._as_text(), "free text", notes=notes)
        numbers = np.full(len(texts), -1)
        for index, text in spellings.items():
            numbers[index] = levels.index(merged[text]) if text in merged else -1
        notes = self._missing_notes(numbers[codes] < 0)
        if changed := [f"'{text}' as '{level}'" for text, level in merged.items() if text != level]:
            notes.append(f"{self.name}: read {', '.join(changed[:8])}.")
        return Column(
            pd.Series(pd.Categorical.from_codes(numbers[codes], pd.Index(levels))),
            "category",
            notes=notes,
        )

    def _missing_notes(self, absent: np.ndarray) -> list[str]:
        if not absent.any():
            return []
        reasons = pc.dictionary_encode(as_text(self.cells.filter(absent)).combine_chunks())
        numbers, codes = self.numbers[absent], reasons.indices.to_numpy()
        parts = [
            f"{(codes == code).sum():,} {f'marked {text!r}' if text else 'empty'} "
            f"({row_list(numbers[codes == code], 5)})"
            for code, text in enumerate(reasons.dictionary.to_pylist()[:12])
        ]
        return [f"{self.name}: {len(numbers):,} missing: {'; '.join(parts)}."]


def _mixes_sizes(values: np.ndarray) -> bool:
    """748 beside 1.620, where the point may well separate thousands."""
    head = values[:2000][np.isfinite(values[:2000])]
    whole, dotted = head[head % 1 == 0], head[head % 1 > 0]
    return bool(len(whole) and len(dotted) and np.median(whole) > max(99, 10 * np.median(dotted)))


def _unit_clash(name: str, units: np.ndarray, values: np.ndarray) -> list[str]:
    """The units of a column that has several, its name's included, the commonest first."""
    bare, named = units == "", header_unit(name)
    found = [unit for unit, _ in Counter(units[~bare].tolist()).most_common()]
    if found and bare.any() and not named:
        if names_an_age(name):
            named = "years"
        elif not 0.05 < np.abs(values[~bare]).mean() / (np.abs(values[bare]).mean() or np.nan) < 20:
            named = "none" if values[bare].any() else None
    found = list(dict.fromkeys([*filter(None, [named]), *found]))
    return found if len(found) > 1 else []


def _cast(text: pa.ChunkedArray) -> np.ndarray | None:
    try:
        pc.cast(text.slice(0, 100), pa.float64())  # Arrow reports a failure only at the end.
        return pc.cast(text, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _tidy(values: np.ndarray) -> pd.Series:
    """Whole numbers with no gaps become integers."""
    if values.dtype.kind == "i":
        return pd.Series(values, copy=False)
    whole = all(
        ((part == np.rint(part)) & (np.abs(part) < 2**53)).all() for part in (values[:50], values)
    )
    return pd.Series(values.astype(np.int64) if whole else values, copy=False)


def _merge(spellings: list[str], missing: set[str]) -> dict[str, str]:
    """Each spelling's level: the commonest that differs only in case or spacing, or Y for Yes."""
    first: dict[str, str] = {}
    for text in spellings:
        first.setdefault(fold(text), text)
    if len(first) == 1 < len(spellings) and len(spellings[0]) == 2:
        return {text: text for text in spellings}  # The genotypes AA, Aa and aa.
    if all(key in _SHORT_FORMS or key in _SHORT_FORMS.values() for key in first.keys() - missing):
        first |= {short: first[long] for short, long in _SHORT_FORMS.items() if long in first}
    return {text: first[fold(text)] for text in spellings if fold(text) not in missing}
