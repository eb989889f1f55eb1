"""The patients that the page shows: the whole cohort, or the part that the filters leave."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.cohort.table import Cohort
from core.errors import DataError
from core.evaluation.analysis import Analysis
from core.exploration.filters import Filter, filtered, round_range
from core.exploration.values import is_grouping, labelled
from core.outcomes.outcome import Outcome
from core.study.proposal import usable_columns
from core.study.roles import Roles

from ..shared.text import say
from ..shared.widgets import kept, pick_column, view


@dataclass(frozen=True)
class Shown:
    cohort: Cohort
    roles: Roles
    outcome: Outcome
    token: str
    filters: str
    is_case_control: bool
    """If so, no share of patients with the outcome is shown."""

    @property
    def columns(self) -> list[str]:
        return usable_columns(self.cohort)

    def pick(self, label: str, names: Sequence[Any], first: str | None) -> Any:
        return pick_column(label, self.cohort, names, first, self.token)

    def view[T](self, about: Hashable, compute: Callable[[], T]) -> T:
        return view((self.token, self.filters, about), compute)


def choose_patients(analysis: Analysis, is_case_control: bool) -> Shown:
    sample = analysis.sample
    cohort = sample.cohort
    token = analysis.token
    filters = {}
    with st.expander("Filters"):
        only_modelled = sample.size < len(cohort.frame) and st.checkbox(
            f"Only the {sample.size:,} rows that the model and the report use",
            **kept("modelled", token),
        )
        names = st.multiselect(
            "Filter by",
            usable_columns(cohort),
            format_func=cohort.titles.__getitem__,
            placeholder="Choose columns",
            **kept("filters", token),
        )
        for name in names:
            say(cohort.title(name))
            filters[name] = _filter(cohort, name, token)
    about = repr((only_modelled, filters))
    passing = view(
        ("filtered", token, about),
        lambda: filtered(cohort, filters, sample.rows if only_modelled else None),
    )
    if passing.frame.empty:
        raise DataError("No patient passes these filters. Widen them.")
    if passing is not cohort:
        say(
            f"Showing {len(passing.frame):,} of {len(cohort.frame):,} rows. "
            "Filters change this page only, never the model.",
            "warning",
        )
    return Shown(passing, sample.roles, sample.outcome, token, about, is_case_control)


def _filter(cohort: Cohort, name: str, token: str) -> Filter:
    keywords = kept("filter", token, name)
    keywords["label_visibility"] = "collapsed"
    if is_grouping(cohort, name):
        levels = list(labelled(cohort, name).categories)
        return st.multiselect("Values to keep", levels, levels, **keywords)
    low, high, step = round_range(cohort, name)
    return st.slider("Range to keep", low, high, (low, high), step, "%g", **keywords)
