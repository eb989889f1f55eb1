"""Pictures of a cohort, or of the part that the filters leave."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from core.charts import cohort as charts
from core.cohort.name_hints import evident_event
from core.cohort.proposal import evident_baseline, usable_columns
from core.cohort.roles import Roles
from core.cohort.table import Cohort
from core.consult.wording import outcome_noun
from core.errors import DataError
from core.exploration import rates
from core.exploration.filters import Filter, filtered

from ..shared.study import File
from ..shared.widgets import chart, kept, pick, say, view

T = TypeVar("T")


@dataclass(frozen=True)
class Shown:
    cohort: Cohort
    roles: Roles
    token: str
    filters: str

    @property
    def columns(self) -> list[str]:
        return usable_columns(self.cohort)

    def view(self, about: Hashable, compute: Callable[[], T]) -> T:
        return view((self.token, self.filters, self.roles, about), compute)

    def overview(self) -> None:
        cohort, outcome = self.cohort, self.roles.outcome
        baseline = self.roles.baseline or evident_baseline(cohort, outcome)
        if baseline and (event := self._event()):
            self._changes(baseline, event)
        x, y, colour = self._axes("Across", "Up", colour=True)
        assert y is not None
        titles = {f"Before: {baseline}": baseline, f"After: {outcome}": outcome}
        colours = titles if baseline and colour == outcome else {colour: colour}
        views = {title: (cohort, name) for title, name in colours.items()}
        chart(
            self.view(("scatter", x, y, colour), lambda: charts.scatter(views, x, y)),
            "Patients by two columns",
        )
        if len(cohort.frame) > charts.MOST_POINTS:
            say(
                f"A random {charts.MOST_POINTS:,} of {len(cohort.frame):,} rows are "
                "drawn. Every count uses all.",
                "note",
            )

    def by_group(self) -> None:
        cohort, outcome, event = self.cohort, self.roles.outcome, self._event()
        levels = cohort.levels(outcome, 100) if event or cohort.kinds[outcome] == "category" else ()
        if levels:
            event = pick("Value to count", levels, event, self.token)
        x, y, _ = self._axes("Bands of", "And of", colour=False)
        names = list(dict.fromkeys(filter(None, (x, y))))
        if any(cohort.kinds[n] == "category" and not cohort.levels(n, 20) for n in names):
            raise DataError(
                "That column has too many categories to draw. Choose another, or filter it."
            )
        measure = f"% with {outcome} “{event}”" if event else f"Average {outcome}"
        say(f"{measure}, with its 95% interval. A small disc means few patients.")
        table = self.view(
            ("bands", event, *names), lambda: rates.by_band(cohort, outcome, event, names)
        )
        if not table.rows.any():
            raise DataError("No row has the outcome and both of these columns. Choose others.")
        chart(charts.rates(table, names, measure, 100 if event else 1), "The outcome by band")

    def _event(self) -> str | None:
        levels = self.view("levels", lambda: self.cohort.levels(self.roles.outcome, 2))
        if self.roles.event is not None:
            return str(self.roles.event)
        return evident_event(levels) if len(levels) == 2 else None

    def _axes(self, first: str, second: str, colour: bool) -> tuple[str, str | None, str]:
        outcome, columns = self.roles.outcome, self.columns
        starts = [
            *dict.fromkeys([*self.roles.predictors, *(n for n in columns if n != outcome)]),
            outcome,
            outcome,
        ]
        places = st.columns(3)
        with places[0]:
            x = pick(first, columns, starts[0], self.token)
        with places[1]:
            y = pick(second, [*columns] if colour else [*columns, None], starts[1], self.token)
        with places[2]:
            return x, y, pick("Colour", columns, outcome, self.token, outcome) if colour else ""

    def _changes(self, baseline: str, event: str) -> None:
        cohort, outcome = self.cohort, self.roles.outcome
        found = self.view("changes", lambda: rates.changes(cohort, outcome, event, baseline))
        if found is None:
            return
        noun = outcome_noun(outcome, event, cohort.levels(outcome, 2))
        gained = "regained" if noun == "control" else "gained"
        noun, unit = (
            noun or f"{outcome} “{event}”",
            "patients" if cohort.patients == len(cohort.frame) else "rows",
        )
        words, picture = st.columns(2, vertical_alignment="center")
        with words:
            say(
                f"{found.regained:,} of {found.lacked:,} {unit} without {noun} "
                f"before treatment {gained} it "
                f"({found.regained / max(found.lacked, 1):.1%}). "
                f"{found.lost:,} of {found.had:,} who had it lost it.",
                "lead",
            )
        sizes = {
            gained.capitalize(): found.regained,
            "Kept": found.kept,
            "Lost": found.lost,
            "Never had": found.never,
        }
        with picture:
            chart(charts.counts(sizes), "Who changed")


def choose_patients(file: File, roles: Roles) -> Shown:
    cohort, filters = file.cohort, {}
    if not roles.outcome:
        raise DataError("There is nothing to explore: no column holds numbers or categories.")
    with st.expander("Filters"):
        names = st.multiselect(
            "Filter by",
            usable_columns(cohort),
            placeholder="Choose columns",
            **kept("filters", file.token),
        )
        for name in names:
            say(name)
            filters[name] = _filter(file, name)
    some = view(("filtered", file.token, repr(filters)), lambda: filtered(cohort, filters))
    if some.frame.empty:
        raise DataError("No patient passes these filters. Widen them.")
    if some is not cohort:
        say(
            f"Showing {len(some.frame):,} of {len(cohort.frame):,} rows. "
            "Filters change this page only, never the model.",
            "warning",
        )
    return Shown(some, roles, file.token, repr(filters))


def _filter(file: File, name: str) -> Filter:
    cohort, keywords = file.cohort, kept("filter", file.token, name)
    if rates.is_grouping(cohort, name):
        levels = list(rates.labelled(cohort.frame[name]).categories)
        return st.multiselect(
            "Values to keep", levels, levels, label_visibility="collapsed", **keywords
        )
    low, high, step = rates.round_range(cohort.frame[name])
    return st.slider(
        "Range to keep",
        low,
        high,
        (low, high),
        step,
        "%g",
        label_visibility="collapsed",
        **keywords,
    )
