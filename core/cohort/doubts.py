"""What is in doubt about one column, whatever its role. The first rule with a question wins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from . import odd_values
from .choices import lists_choices
from .column import Column
from .files.grid import row_list
from .name_hints import names_an_age, names_an_exposure
from .names import counted, label, match_column, quoted
from .numbers import as_numbers
from .options import Options, for_each_column
from .question import Answer, Question, is_real, means_missing
from .units import mixed_by_column, unit_column_question


@dataclass(frozen=True, eq=False)
class AsRead:
    """A file's typed columns. A doubt about one is looked for when it is first needed."""

    columns: dict[str, Column] = field(default_factory=dict)
    row_numbers: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    options: Options = field(default_factory=Options)
    _doubts: dict[str, Question | None] = field(default_factory=dict)

    def doubt(self, name: str) -> Question | None:
        if name not in self._doubts and name in self.columns:
            questions = (rule(self, name) for rule in _RULES)
            self._doubts[name] = next(filter(None, questions), None)
        return self._doubts.get(name)

    def in_doubt(self, name: str) -> np.ndarray | None:
        """The rows whose numbers cannot be shown until a doubt is settled, if there is one."""
        doubt = self.doubt(name)
        column = self.columns.get(name)
        if doubt is None or column is None or column.kind != "number" or doubt.kind == "blank":
            return None
        is_recorded = column.values.notna().to_numpy()
        if _in_a_source(self, name) or _units_in_another_column(self, name):
            return is_recorded
        suspects = [value for _, found, _ in _suspects(self, name) for value in found]
        return (is_recorded & np.isnan(column.numbers)) | np.isin(column.numbers, suspects)

    @cached_property
    def kept(self) -> dict[str, list[str]]:
        return for_each_column(self.options.keep, list(self.columns))

    @cached_property
    def missing(self) -> dict[str, list[str]]:
        return for_each_column(self.options.missing, list(self.columns))


def _in_a_source(read: AsRead, name: str) -> Question | None:
    return next(filter(None, map(read.doubt, read.columns[name].sources)), None)


def _in_typing(read: AsRead, name: str) -> Question | None:
    return read.columns[name].doubt


def _blank_may_be_no(read: AsRead, name: str) -> Question | None:
    """A tick box or a flag is often left empty for "no"."""
    column = read.columns[name]
    if column.kind == "category":
        levels = [label(level) for level in column.values.cat.categories]
        is_flag = len(levels) == 1 or lists_choices(levels)
    elif column.kind == "number":
        levels = ["1"]
        is_flag = _holds_only_ones(column.numbers[:200]) and _holds_only_ones(column.numbers)
        is_flag = is_flag and bool((column.numbers == 1).any())
    else:
        return None
    blanks = int(column.values.isna().sum()) if is_flag else 0
    if not blanks or "" in read.missing[name]:
        return None
    return Question(
        "blank",
        name,
        f"'{name}' holds only {quoted(levels, most=3)}, and is blank in "
        f"{counted(blanks, 'row')}. "
        "Does blank mean no?",
        (
            Answer("Yes, blank means no", {"blank_is_no": [name]}),
            means_missing(name, [""], "No, it means not recorded"),
        ),
    )


def _holds_only_ones(values: Array) -> bool:
    return bool(((values == 1) | np.isnan(values)).all())


def _units_in_another_column(read: AsRead, name: str) -> Question | None:
    if read.columns[name].kind != "number" or match_column(name, read.options.convert or ()):
        return None
    mixed = mixed_by_column(name, read.columns)
    return mixed and unit_column_question(name, *mixed)


def _odd_numbers(read: AsRead, name: str) -> Question | None:
    for odd, suspects, others in _suspects(read, name):
        cells = [label(value) for value in suspects]
        rows = row_list(read.row_numbers[np.isin(read.columns[name].numbers, suspects)])
        doubt = odd.doubt.format(others=f"{others.min():.6g} to {others.max():.6g}")
        answers = (means_missing(name, cells, odd.for_missing), is_real(name, cells))
        return Question(
            odd.kind, name, f"'{name}' holds {quoted(cells)} ({rows}), {doubt}", answers
        )
    return None


def _suspects(read: AsRead, name: str) -> Iterator[tuple[_OddNumbers, list[float], Array]]:
    """Each kind of odd number that a column has, those numbers, and the values that are left."""
    column = read.columns[name]
    if column.kind != "number":
        return
    values = column.numbers
    if not (is_known := np.isfinite(values)).all():
        values = values[is_known]
    kept = set(as_numbers(read.kept[name])) if read.kept[name] else set()
    for odd in _ODD_NUMBERS:
        if len(values) and odd.applies(name, column) and (found := odd.find(values)):
            values = values[~np.isin(values, found)]
            if suspects := [value for value in found if value not in kept]:
                yield odd, suspects, values if len(values) else np.array(found)


@dataclass(frozen=True)
class _OddNumbers:
    kind: str
    find: Callable[[Array], list[float]]
    doubt: str
    for_missing: str = "Yes, it means missing"
    applies: Callable[[str, Column], bool] = lambda name, column: True


_ODD_NUMBERS = (
    _OddNumbers(
        "code",
        odd_values.codes,
        "far from all its other values ({others}). Is that a code for a missing value?",
    ),
    _OddNumbers(
        "order",
        odd_values.negatives,
        "where its dates come in the wrong order. Is that a mistake?",
        "Yes, take it as missing",
        lambda name, column: bool(column.sources) and column.unit in ("years", "months", "days"),
    ),
    _OddNumbers(
        "age",
        odd_values.impossible_ages,
        "which is no age in years. Is that a mistake, or a code for a missing value?",
        "Yes, take it as missing",
        lambda name, column: names_an_age(name) and column.unit in (None, "years"),
    ),
    _OddNumbers(
        "zero",
        odd_values.lone_zeros,
        "far below all its other values ({others}). Does that mean a missing value?",
        applies=lambda name, column: not names_an_exposure(name),
    ),
    _OddNumbers(
        "scale",
        odd_values.on_another_scale,
        "on quite another scale from the rest ({others}). If those are in another unit, convert "
        "them in the file. Are they?",
        "Yes, take them as missing for now",
    ),
    _OddNumbers(
        "stray",
        odd_values.strays,
        "far from all its other values ({others}). Is that a mistake?",
        "Yes, take it as missing",
    ),
)
_RULES = (_in_a_source, _in_typing, _blank_may_be_no, _odd_numbers, _units_in_another_column)
