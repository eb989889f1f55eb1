"""Observed outcomes: who changed, and rates by band."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..arrays import Array, round_step, thinned
from ..cohort.name_hints import evident_event, evident_id
from ..cohort.names import label
from ..cohort.table import Cohort

_Z = float(ndtri(0.975))
MOST_GROUPS = 12


def wilson(events: Array, counts: Array) -> tuple[Array, Array]:
    """The 95% interval of a proportion."""
    middle = (events + _Z**2 / 2) / (counts + _Z**2)
    reach = (
        _Z
        / (counts + _Z**2)
        * np.sqrt(events * (counts - events) / np.maximum(counts, 1e-9) + _Z**2 / 4)
    )
    return np.maximum(middle - reach, 0), np.minimum(middle + reach, 1)


def numbers(column: pd.Series) -> pd.Series:
    """A numeric column, with any stray word as a gap."""
    return pd.to_numeric(column, errors="coerce").astype(float)


def labelled(column: pd.Series) -> pd.Categorical:
    """A column's values as ordered labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.rename_categories([label(level) for level in column.cat.categories])
    codes, values = pd.factorize(
        column.map(label, na_action="ignore") if column.dtype == object else column, sort=True
    )
    return pd.Categorical.from_codes(codes, [label(value) for value in values.tolist()])


def bands(cohort: Cohort, name: str, count: int = 5) -> pd.Categorical:
    """A number cut at round values into about `count` bands; a category as it is."""
    if is_grouping(cohort, name, max(count, 8)):
        return labelled(cohort.frame[name])
    values = numbers(cohort.frame[name]).to_numpy()
    some = values[thinned(len(values), 20_000)]
    if not np.isfinite(some).any():
        return pd.Categorical([None] * len(values))
    low, high = np.nanquantile(some, [0.01, 0.99])
    step = round_step(1.4 * (high - low or 1) / count)
    edges = (
        np.arange(np.floor(low / step) + 1, max(np.ceil(high / step), np.floor(low / step) + 2))
        * step
    )
    edges = np.array([float(f"{edge:.12g}") for edge in edges])
    inner = [f"{a:g} to under {b:g}" for a, b in pairwise(edges)]
    names = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} or more"]
    return pd.Categorical.from_codes(
        np.where(np.isnan(values), -1, np.searchsorted(edges, values, "right")), names
    )


def round_range(column: pd.Series) -> tuple[float, float, float]:
    """Round ends that hold every value, and a step between them."""
    values = numbers(column)
    step = round_step((values.max() - values.min()) / 50 or 1)
    return (
        float(np.floor(values.min() / step) * step),
        float(np.ceil(values.max() / step) * step),
        step,
    )


def is_grouping(cohort: Cohort, name: str, most: int = 5) -> bool:
    """Whether a column is better counted than measured."""
    return cohort.kinds[name] == "category" or bool(cohort.levels(name, most))


def happened(cohort: Cohort, name: str, event: str | None) -> Array:
    """1 where a column holds the event, else 0; NaN where missing. With no event, its numbers."""
    if event is None:
        return numbers(cohort.frame[name]).to_numpy()
    values = labelled(cohort.frame[name])
    return np.where(
        values.codes < 0, np.nan, values.codes == values.categories.get_indexer([event])[0]
    )


def by_band(cohort: Cohort, outcome: str, event: str | None, columns: list[str]) -> pd.DataFrame:
    """By band: `rows`, `patients`, and the `mean` rate or score, with its interval."""
    y = pd.Series(happened(cohort, outcome, event))
    keys = [bands(cohort, name) for name in columns]
    table = y.groupby(keys, observed=False).agg(rows="count", mean="mean", sd="std")
    table["patients"] = table.rows
    if (ids := evident_id(cohort.kinds)) and cohort.patients < len(y):
        codes = pd.factorize(cohort.frame[ids])[0]
        codes = pd.Series(np.where(codes < 0, -1 - y.index, codes)).where(y.notna())
        table["patients"] = codes.groupby(keys, observed=False).nunique()
    if event is None:
        reach = _Z * table.sd / np.sqrt(table.patients)
        lower, upper = table["mean"] - reach, table["mean"] + reach
    else:
        lower, upper = wilson(table["mean"] * table.patients, table.patients)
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
    if (
        len(levels) != 2
        or (matching := event if event in levels else evident_event(levels)) is None
    ):
        return None
    before, after = happened(cohort, baseline, matching), happened(cohort, outcome, event)
    pairs = (0, 1), (1, 1), (1, 0), (0, 0)
    return Changes(*(int(((before == first) & (after == second)).sum()) for first, second in pairs))
