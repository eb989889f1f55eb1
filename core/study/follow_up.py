"""Which columns may say how long each patient was followed, for a given status."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array, thinned
from ..cohort.derived import derive
from ..cohort.name_hints import evident_event, names_a_birth, names_an_age
from ..cohort.names import label, match_column
from ..cohort.offers import dates
from ..cohort.table import Cohort
from ..cohort.units import factor
from . import role_names

_MOST_ROWS = 2000
_MOST_STARTS = 3
_FEWEST_TIMES = 20


class Candidate(NamedTuple):
    name: str
    """A column, or the one that the recipe would make."""
    recipe: tuple[str, ...] = ()
    is_named: bool = True
    """Whether a name says so, and not only the values."""


def may_be_a_status(cohort: Cohort, name: str) -> bool:
    most = 8 if role_names.says_status(name) else 4
    return cohort.kinds[name] in ("number", "category") and len(cohort.levels(name, most)) > 1


def candidates(cohort: Cohort, status: str, used: Collection[str] = ()) -> list[Candidate]:
    """The likeliest first. A column that is `used` otherwise is among them only by its name."""
    if not may_be_a_status(cohort, status):
        return []
    search = _Search(cohort, status)
    return [*search.among_numbers(used), *search.among_dates(), *search.between_numbers()]


def statuses_of(cohort: Cohort, time: str) -> list[str]:
    """The columns named like a status that this one is named like the follow-up of."""
    names = (name for name in cohort.kinds if name != time and role_names.says_status(name))
    return [name for name in names if Candidate(time) in candidates(cohort, name)]


def event_dates(cohort: Cohort) -> dict[str, str]:
    """For each column of dates that is named for an event and has blanks: a status's name."""
    found = {}
    for name in dates(cohort):
        if role_names.says_date_of_event(name) and cohort.frame[name].isna().any():
            found[name] = _unused_name(cohort, role_names.event_of_date(name))
    return found


class _Search:
    def __init__(self, cohort: Cohort, status: str) -> None:
        self.cohort = cohort
        self.status = status
        self.rows = thinned(len(cohort.frame), _MOST_ROWS)
        self.codes, self.distinct = pd.factorize(cohort.frame[status].iloc[self.rows])

    def among_numbers(self, used: Collection[str]) -> Iterator[Candidate]:
        numbers = [
            name
            for name, kind in self.cohort.kinds.items()
            if kind == "number" and name not in (self.status, self.cohort.patient_id)
        ]
        named = [name for name in numbers if self._is_named_so(name)]
        named.sort(key=lambda name: -role_names.kinship(name, self.status))
        partial = [name for name in named if self._is_of_one_status(name)]
        last_seen = [name for name in named if not role_names.says_time_to_an_event(name)]
        if ends := [(first, last) for first in partial for last in last_seen if first != last]:
            first, last = max(ends, key=lambda pair: pair[0] not in last_seen)
            yield Candidate(_unused_name(self.cohort, "Follow-up"), ("first", first, last))
        # A time to an event that only those with the event have is no sign of censoring.
        yield from (Candidate(name) for name in named if name not in partial or name in last_seen)
        for name in numbers:
            if name not in named and name not in used and self._looks_so(name):
                yield Candidate(name, is_named=False)

    def among_dates(self) -> Iterator[Candidate]:
        names = [name for name in dates(self.cohort) if not names_a_birth(name)]
        last_seen = [name for name in names if role_names.says_last_seen(name)]
        partial = [name for name in names if self._is_of_one_status(name)]
        of_events = [name for name in partial if name not in last_seen]
        of_events.sort(key=lambda name: -role_names.kinship(name, self.status))
        whole = [name for name in names if name not in partial]
        whole_ends = [name for name in whole if role_names.says_date_of_event(name)]
        ends = [*of_events[:1], *(last_seen or whole_ends)[:1]]
        if not (last_seen or whole_ends) or not (of_events or role_names.says_status(self.status)):
            return
        name = _unused_name(self.cohort, "Follow-up")
        recipes = [("days", start, *ends) for start in whole if start not in ends]
        spans = {recipe: self._median_span(recipe) for recipe in recipes}
        possible = [recipe for recipe in recipes if spans[recipe] > 0]
        for recipe in sorted(possible, key=spans.__getitem__)[:_MOST_STARTS]:
            yield Candidate(name, recipe)
        if not recipes and last_seen:  # With no start, it can only be asked about.
            yield Candidate(last_seen[0])

    def between_numbers(self) -> Iterator[Candidate]:
        """Ages, or days' numbers: one named for an end, and one that it never comes before."""
        numbers = [name for name, kind in self.cohort.kinds.items() if kind == "number"]
        ends = [n for n in numbers if role_names.says_end(n) and not self.cohort.levels(n, 20)]
        for end, start in product(ends if role_names.says_status(self.status) else (), numbers):
            both = pd.DataFrame({"start": self._values(start), "end": self._values(end)}).dropna()
            spans = both.end - both.start
            if (
                len(both) > 0.8 * len(self.codes)
                and both.start.min() > 0
                and both.start.nunique() > 10
                and abs(spans.quantile(0.005)) < spans.max() / 10
                and both.start.corr(both.end) > 0.3
            ):
                yield Candidate(_unused_name(self.cohort, "Follow-up"), ("less", end, start))

    def _median_span(self, recipe: tuple[str, ...]) -> float:
        """0 if it is the same for all, and 1 while the dates are in doubt."""
        if self.cohort.doubts(recipe[1:]):
            return 1.0
        days = derive("days between", recipe, self.cohort.as_read.columns).values
        return float(days.median()) if days.nunique() > 1 else 0.0

    def _is_named_so(self, name: str) -> bool:
        """A bare "time" with a few values numbers the visits."""
        if not role_names.says_follow_up(name, self.status):
            return False
        values = self._values(name)
        fewest = 5 if role_names.says_just_time(name) else 1
        return len(np.unique(values[~np.isnan(values)])) > fewest

    def _looks_so(self, name: str) -> bool:
        """Whether it runs from near 0, and is shorter with the event. A hint in its name counts.

        A laboratory value can be too, but its other values have a long tail, and follow-up ends.
        """
        unit = self.cohort.units.get(name)
        values = self._values(name)
        is_known = ~np.isnan(values) & (self.codes >= 0)
        if is_known.mean() < 0.8 or (unit and not factor(unit, "days")) or names_an_age(name):
            return False
        values, codes = values[is_known], self.codes[is_known]
        if not 0 <= values.min() < values.max() / 20:
            return False
        if role_names.says_just_time(name) and "time" in name.casefold():
            return len(np.unique(values)) >= _FEWEST_TIMES
        is_timelike = bool(unit) or role_names.may_be_a_time(name)
        for code in self._may_be_censored:
            longer, shorter = values[codes == code], values[codes != code]
            if (
                min(len(longer), len(shorter)) >= 10
                and shorter.mean() < (0.8 if is_timelike else 0.55) * longer.mean()
                and longer.max() < (5 if is_timelike else 3) * np.median(longer)
            ):
                return len(np.unique(values)) >= _FEWEST_TIMES and _is_no_row_number(values)
        return False

    @cached_property
    def _may_be_censored(self) -> list[int]:
        """Any value of a column that is named like a status; the "no" of any other yes or no."""
        levels = [label(value) for value in self.distinct.tolist()]
        if role_names.says_status(self.status):
            return list(range(len(levels)))
        event = evident_event(levels) if len(levels) == 2 else None
        return [] if event is None else [1 - levels.index(event)]

    def _is_of_one_status(self, name: str) -> bool:
        """Whether it is mostly filled in with some status, and mostly blank with another."""
        is_filled = self.cohort.frame[name].iloc[self.rows].notna().to_numpy()[self.codes >= 0]
        codes = self.codes[self.codes >= 0]
        shares = np.bincount(codes, is_filled) / np.bincount(codes)
        return bool(len(shares) and shares.max() > 0.7 and shares.min() < 0.3)

    def _values(self, name: str) -> Array:
        return self.cohort.column(name).numbers[self.rows]


def _is_no_row_number(values: Array) -> bool:
    """A file that is sorted by its outcome has numbered its rows that way."""
    steps = np.diff(np.sort(values))
    return bool(steps.min() == 0 or steps.max() > 5 * np.median(steps))


def _unused_name(cohort: Cohort, wanted: str) -> str:
    names = (wanted if count == 1 else f"{wanted} {count}" for count in range(1, 3000))
    return next(name for name in names if not match_column(name, cohort.kinds))
