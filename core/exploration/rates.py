"""Observed outcomes: who changed, and rates by band."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ..arrays import Array, round_step, thinned
from ..cohort.name_hints import evident_event, evident_id
from ..cohort.names import label
from ..cohort.table import Cohort
from ..outcomes.summaries import Summary

MOST_GROUPS = 12


def numbers(column: pd.Series) -> pd.Series:
    """A numeric column, with any stray word as a gap."""
    return pd.to_numeric(column, errors="coerce").astype(float)


def labelled(column: pd.Series) -> pd.Categorical:
    """A column's values as ordered labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.rename_categories([label(level) for level in column.cat.categories])
    if column.dtype == object:
        column = column.map(label, na_action="ignore")
    codes, values = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, [label(value) for value in values.tolist()])


def bands(cohort: Cohort, name: str, count: int = 5) -> pd.Categorical:
    """A number cut at round values into about `count` bands; a category as it is."""
    if is_grouping(cohort, name, max(count, 8)):
        return labelled(cohort.frame[name])
    values = numbers(cohort.frame[name]).to_numpy()
    sample = values[thinned(len(values), 20_000)]
    if not np.isfinite(sample).any():
        return pd.Categorical([None] * len(values))
    edges = _round_edges(sample, count)
    inner = [f"{start:g} to under {end:g}" for start, end in pairwise(edges)]
    names = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} or more"]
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


def round_range(column: pd.Series) -> tuple[float, float, float]:
    """Round ends that hold every value, and a step between them."""
    values = numbers(column)
    step = round_step((values.max() - values.min()) / 50 or 1)
    low = float(np.floor(values.min() / step) * step)
    high = float(np.ceil(values.max() / step) * step)
    return low, high, step


def is_grouping(cohort: Cohort, name: str, most: int = 5) -> bool:
    """Whether a column is better counted than measured."""
    return cohort.kinds[name] == "category" or bool(cohort.levels(name, most))


def happened(cohort: Cohort, name: str, event: str) -> Array:
    """1 where a column holds the event, else 0; NaN where missing."""
    values = labelled(cohort.frame[name])
    event_code = values.categories.get_indexer([event])[0]
    return np.where(values.codes < 0, np.nan, values.codes == event_code)


def by_band(cohort: Cohort, summary: Summary, columns: list[str]) -> pd.DataFrame:
    """By band: `rows`, `patients`, and the `mean` rate or score, with its interval."""
    y = pd.Series(summary.values)
    keys = [bands(cohort, name) for name in columns]
    table = y.groupby(keys, observed=False).agg(rows="count", mean="mean", sd="std")
    table["patients"] = table.rows
    id_column = evident_id(cohort.kinds)
    if id_column and cohort.patients < len(y):
        codes, _ = pd.factorize(cohort.frame[id_column])
        # A row with no ID counts as a separate patient, under a negative code.
        patients = pd.Series(np.where(codes < 0, -1 - y.index, codes)).where(y.notna())
        table["patients"] = patients.groupby(keys, observed=False).nunique()
    lower, upper = summary.interval(table["mean"], table.sd, table.patients)
    return table.assign(lower=lower, upper=upper).drop(columns="sd")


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
    """None unless the baseline has two values, one of which evidently matches the event."""
    levels = cohort.levels(baseline, 2)
    if len(levels) != 2:
        return None
    baseline_event = event if event in levels else evident_event(levels)
    if baseline_event is None:
        return None
    before = happened(cohort, baseline, baseline_event)
    after = happened(cohort, outcome, event)
    return Changes(
        regained=int(np.sum((before == 0) & (after == 1))),
        kept=int(np.sum((before == 1) & (after == 1))),
        lost=int(np.sum((before == 1) & (after == 0))),
        never=int(np.sum((before == 0) & (after == 0))),
    )
