"""For whom a model does well, does badly, or is unsure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort.names import counted
from ..errors import DataError
from ..exploration.rates import bands
from ..outcomes.scoring.cases import NO_CHANCES
from ..outcomes.scoring.judged import Judged
from .comparison import Comparison
from .headcounts import headcounts

_FEWEST = 10
_NEAR_A_HALF = 0.2


def by_subgroup(
    comparison: Comparison,
    key: str,
    column: str,
    focus: int = 0,
    fewest: int = 0,
    with_intervals: bool = False,
) -> pd.DataFrame:
    """Held-out scores in each band of a column. Groups of under ten rows are left out.

    So are those with under `fewest` patients, or of some class, and any that would give these away.
    """
    judged = comparison.judged[key]
    groups = _bands(comparison, key, column)
    members = groups.codes == np.arange(len(groups.categories))[:, None]
    lines = []
    for code in np.flatnonzero(_can_be_shown(judged, members, fewest)):
        rows = members[code]
        about = {"group": groups.categories[code], "rows": int(rows.sum())}
        group = judged.take(rows)
        figures = group.subgroup_figures(focus)
        for score in group.scores() if with_intervals else ():
            if score.name in figures:
                figures |= {f"{score.name}_lower": score.lower, f"{score.name}_upper": score.upper}
        lines.append(about | figures)
    return pd.DataFrame(lines)


def _can_be_shown(judged: Judged, members: np.ndarray, fewest: int) -> np.ndarray:
    def has_few(rows: np.ndarray) -> bool:
        return fewest > 0 and any(0 < count < fewest for count in headcounts(judged, rows))

    sizes = members.sum(axis=1)
    shown = (sizes >= _FEWEST) & ~np.array([has_few(rows) for rows in members], bool)
    # What is left out can be found by subtraction, so it must not be small either.
    if has_few(members[~shown].any(axis=0)):
        shown[np.where(shown, sizes, np.inf).argmin()] = False
    return shown


@dataclass(frozen=True)
class Regions:
    """For each pair of bands: `rows`, and the mean `estimate`, `error` and interval `width`."""

    table: pd.DataFrame
    sentences: list[str]

    @property
    def misses(self) -> pd.Series:
        """The `error` of the groups that the sentences rank. In a smaller one it is mostly luck."""
        return self.table.error.where(self.table.rows >= _FEWEST)


def regions(comparison: Comparison, key: str, columns: list[str], focus: int = 0) -> Regions:
    """A toss-up (an estimate near a half) is kept apart from too few patients (a wide interval)."""
    judged = comparison.judged[key].one_class(focus)
    if judged.is_relative:
        raise DataError(f"{NO_CHANCES} So no miss can be measured.")
    interval = comparison.held_out[key].predicted.estimate.at(focus)
    measures = {
        "estimate": judged.predicted[0],
        "error": np.abs(judged.predicted - judged.observed)[0],
        "width": (interval.upper - interval.lower)[comparison.rows[key]],
        "from_half": np.abs(judged.predicted[0] - 0.5),
    }
    keys = [_bands(comparison, key, name) for name in columns]
    weights = pd.Series(judged.weights).groupby(keys, observed=False)
    sums = pd.DataFrame(measures).mul(judged.weights, axis=0).groupby(keys, observed=False).sum()
    table = sums.div(weights.sum(), axis=0).assign(rows=weights.size())
    titles = [comparison.sample.cohort.title(name) for name in columns]
    return Regions(table, _sentences(table, titles, judged))


def _sentences(table: pd.DataFrame, columns: list[str], judged: Judged) -> list[str]:
    large = table[table.rows >= _FEWEST]
    if large.empty:
        return ["No group here has ten patients, too few to say where the model does well."]

    def who(cell: object) -> str:
        cell_bands = zip(columns, cell if isinstance(cell, tuple) else (cell,), strict=True)
        named = " and ".join(f"{name} {band}" for name, band in cell_bands)
        return f"{named} ({counted(table.rows[cell], 'row')})"

    sentences = [
        f"It does {how} for {who(cell)}: on average it misses the outcome by "
        f"{judged.describe_gap(table.error[cell])}."
        for how, cell in (("best", large.error.idxmin()), ("worst", large.error.idxmax()))
    ]
    if judged.events and large.from_half.min() < _NEAR_A_HALF:
        cell = large.from_half.idxmin()
        sentences.append(
            f"The outcome is nearest a toss-up for {who(cell)}, "
            f"at {100 * table.estimate[cell]:.0f} of 100. "
            "More patients would not make it predictable."
        )
    widest = table.width.idxmax()
    sentences.append(
        f"It is most unsure for {who(widest)}, where its interval spans "
        f"{judged.describe_gap(table.width[widest])}. More such patients would narrow it."
    )
    return sentences


def _bands(comparison: Comparison, key: str, column: str) -> pd.Categorical:
    sample = comparison.sample
    return bands(sample.cohort.take(sample.rows[comparison.rows[key]]), column)
