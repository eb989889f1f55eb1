"""The patients that the page shows: the whole cohort, or the part that the filters leave."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from core.cohort.table import Cohort
from core.errors import DataError
from core.exploration import rates
from core.exploration.filters import Filter, filtered
from core.outcomes.choosing import read_outcome
from core.outcomes.outcome import Outcome
from core.study.proposal import usable_columns
from core.study.roles import Roles
from core.study.study import Source

from ..shared.widgets import kept, say, view

T = TypeVar("T")


@dataclass(frozen=True)
class Shown:
    cohort: Cohort
    whole: Cohort
    roles: Roles
    token: str
    filters: str

    @property
    def columns(self) -> list[str]:
        return usable_columns(self.cohort)

    @property
    def outcome(self) -> Outcome:
        """As the whole cohort shows it, whatever the filters leave."""
        return view(
            ("outcome", self.token, self.roles),
            lambda: read_outcome(self.whole, self.roles.outcome_request),
        )

    def view(self, about: Hashable, compute: Callable[[], T]) -> T:
        return view((self.token, self.filters, self.roles, about), compute)


def choose_patients(source: Source, roles: Roles) -> Shown:
    cohort = source.cohort
    if not roles.outcome:
        raise DataError("There is nothing to explore: no column holds numbers or categories.")
    filters = {}
    with st.expander("Filters"):
        names = st.multiselect(
            "Filter by",
            usable_columns(cohort),
            placeholder="Choose columns",
            **kept("filters", source.token),
        )
        for name in names:
            say(name)
            filters[name] = _filter(source, name)
    passing = view(("filtered", source.token, repr(filters)), lambda: filtered(cohort, filters))
    if passing.frame.empty:
        raise DataError("No patient passes these filters. Widen them.")
    if passing is not cohort:
        say(
            f"Showing {len(passing.frame):,} of {len(cohort.frame):,} rows. "
            "Filters change this page only, never the model.",
            "warning",
        )
    return Shown(passing, cohort, roles, source.token, repr(filters))


def _filter(source: Source, name: str) -> Filter:
    column = source.cohort.frame[name]
    keywords = kept("filter", source.token, name)
    keywords["label_visibility"] = "collapsed"
    if rates.is_grouping(source.cohort, name):
        levels = list(rates.labelled(column).categories)
        return st.multiselect("Values to keep", levels, levels, **keywords)
    low, high, step = rates.round_range(column)
    return st.slider("Range to keep", low, high, (low, high), step, "%g", **keywords)
