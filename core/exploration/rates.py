"""Observed outcomes: who changed, and rates by band."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..arrays import Array, Indices, round_step, thinned
from ..cohort.name_hints import evident_event
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..outcomes.bernoulli import Bernoulli
from ..outcomes.summaries import Summary
from ..study.visit_times import visit_times
from .values import as_labels, is_grouping, labelled, numbers

MOST_GROUPS = 12
MOST_AS_THEY_ARE = 8
"""A number with no more values than this is not cut into bands."""


def bands(cohort: Cohort, name: str, count: int = 5) -> pd.Categorical:
    """A number cut at round values into about `count` bands; a category as it is."""
    if is_grouping(cohort, name, max(count, MOST_AS_THEY_ARE)):
        return labelled(cohort, name)
    values = numbers(cohort, name)
    sample = values[thinned(len(values), 20_000)]
    if not np.isfinite(sample).any():
        return pd.Categorical([None] * len(values))
    return _cut(values, _round_edges(sample, count))


def common_bands(columns: list[tuple[Cohort, str]], count: int) -> list[pd.Categorical]:
    """As `bands`, but alike for columns that measure one thing, as before and after do."""
    each = [bands(cohort, name, count) for cohort, name in columns]
    if len(each) < 2:
        return each
    if any(is_grouping(cohort, name, max(count, MOST_AS_THEY_ARE)) for cohort, name in columns):
        fullest = max((column.categories for column in each), key=len)
        return [
            column.set_categories(fullest) if column.categories.isin(fullest).all() else column
            for column in each
        ]
    measured = [numbers(cohort, name) for cohort, name in columns]
    pooled = np.concatenate([values[thinned(len(values), 20_000)] for values in measured])
    if not np.isfinite(pooled).any():
        return each
    edges = _round_edges(pooled, count)
    return [_cut(values, edges) for values in measured]


def thirds(cohort: Cohort, name: str) -> pd.Categorical:
    """A number cut into up to three bands of about equal size; a category as it is."""
    if is_grouping(cohort, name):
        return labelled(cohort, name)
    values = numbers(cohort, name)
    lower, upper = np.nanquantile(values, [1 / 3, 2 / 3])
    step = round_step((upper - lower or np.nanstd(values) or 1) / 3)
    lowest = np.nanmin(values)
    # If a third lie on the lowest value, as at 0, they are a band of their own.
    first = (lowest // step + 1) * step
    if not np.nan_to_num(values % 1).any():
        step, first = max(step, 1.0), lowest + 1
    edges = np.maximum(np.rint([lower / step, upper / step]) * step, first)
    return _cut(values, np.unique([float(f"{edge:z.12g}") for edge in edges]))


def _cut(values: Array, edges: Array) -> pd.Categorical:
    inner = [f"{start:.12g} to under {end:.12g}" for start, end in pairwise(edges)]
    names = [f"under {edges[0]:.12g}", *inner, f"{edges[-1]:.12g} or more"]
    codes = np.where(np.isnan(values), -1, np.searchsorted(edges, values, "right"))
    return pd.Categorical.from_codes(codes, names)


def _round_edges(values: Array, count: int) -> Array:
    """Multiples of a round step within the middle 98% of the values, and at least one."""
    low, high = np.nanquantile(values, [0.01, 0.99])
    step = round_step(1.4 * (high - low or 1) / count)
    first = np.floor(low / step) + 1
    stop = max(np.ceil(high / step), first + 1)
    # Rounding makes 3 × 0.1 equal to the 0.3 of a file.
    return np.array([float(f"{edge:.12g}") for edge in np.arange(first, stop) * step])


def by_band(cohort: Cohort, summary: Summary, columns: list[str]) -> pd.DataFrame:
    """By band: `rows`, `patients`, and the `mean` rate or score, with its interval."""
    keys = [bands(cohort, name) for name in columns]
    index = pd.Series(summary.values).groupby(keys, observed=False).size().index
    codes = np.array([key.codes for key in keys], np.intp)
    cells = np.ravel_multi_index(codes, [max(len(key.categories), 1) for key in keys], mode="clip")
    is_known = (codes >= 0).all(axis=0) & ~np.isnan(summary.values) & (cohort.stands_for > 0)
    patient_numbers = cohort.patient_numbers()
    all_weights = cohort.stands_for
    lines = []
    for cell in range(len(index)):
        rows = np.flatnonzero(is_known & (cells == cell))
        patients = len(rows if patient_numbers is None else np.unique(patient_numbers[rows]))
        figure = (np.nan,) * 3
        if patients:
            weights = all_weights[rows]
            worth = patients * weights.mean() ** 2 / (weights**2).mean()  # Kish's.
            figure = summary.of(rows, weights, worth)
        lines.append((len(rows), patients, *figure))
    return pd.DataFrame(lines, index, ["rows", "patients", "mean", "lower", "upper"])


@dataclass(frozen=True)
class Changes:
    """A two-valued outcome, before treatment against after."""

    regained: int
    kept: int
    lost: int
    never: int

    @property
    def lacked(self) -> int:
        return self.regained + self.never

    @property
    def had(self) -> int:
        return self.kept + self.lost


def changes(cohort: Cohort, outcome: str, event: str, baseline: str) -> Changes | None:
    """Each patient's first baseline against their last outcome.

    None unless the baseline has a value that evidently matches the event.
    """
    baseline_event = _matching(event, _all_levels(cohort, outcome), _all_levels(cohort, baseline))
    if baseline_event is None:
        return None
    before = _happened(cohort, baseline, baseline_event)
    after = _happened(cohort, outcome, event)
    if (patients := cohort.patient_numbers()) is not None:
        order = _visit_order(cohort, patients, outcome)
        before = before.iloc[order].groupby(patients[order]).first()
        after = after.iloc[order].groupby(patients[order]).last()
    return Changes(
        regained=int(np.sum((before == 0) & (after == 1))),
        kept=int(np.sum((before == 1) & (after == 1))),
        lost=int(np.sum((before == 1) & (after == 0))),
        never=int(np.sum((before == 0) & (after == 0))),
    )


def _visit_order(cohort: Cohort, patients: Indices, outcome: str) -> Indices:
    """By the date or number of each visit; or as the file has them, if nothing gives that."""
    found = visit_times(cohort, patients, Bernoulli((Variable(outcome),)), treatment=None)
    if found is None or found.times is None:
        return np.arange(len(patients))
    return np.argsort(found.times, kind="stable")


def _all_levels(cohort: Cohort, name: str) -> tuple[str, ...]:
    """Whatever a filter has left of them."""
    return replace(cohort, frame=cohort.as_read.columns[name].values.to_frame(name)).levels(name, 2)


def _matching(event: str, of_outcome: tuple[str, ...], of_baseline: tuple[str, ...]) -> str | None:
    """The baseline's value that means what the event does, though one be Yes and the other 1."""
    if len(of_outcome) != 2 or len(of_baseline) != 2:
        return None
    if set(of_baseline) == set(of_outcome):
        return event
    yes_after = evident_event(of_outcome)
    yes_before = evident_event(of_baseline)
    if yes_after is None or yes_before is None:
        return None
    return next(level for level in of_baseline if (level == yes_before) == (event == yes_after))


def _happened(cohort: Cohort, name: str, event: str) -> pd.Series:
    """1 where a column holds the event, else 0; NaN where missing."""
    values = as_labels(cohort, name)
    return pd.Series(np.where(values.isna(), np.nan, values.isin([event])))
