"""For whom a model does well, does badly, or is unsure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..exploration.rates import bands
from .comparison import Comparison

_FEWEST = 10


def _bands(comparison: Comparison, column: str) -> pd.Categorical:
    sample = comparison.sample
    return bands(
        replace(
            sample.cohort, frame=sample.cohort.frame[[column]].iloc[sample.rows[comparison.rows]]
        ),
        column,
    )


def by_subgroup(
    comparison: Comparison, key: str, column: str, focus: int = 0, fewest: int = 0
) -> pd.DataFrame:
    """Held-out scores in each band of a column. Groups of under ten rows are left out.

    So are those with under `fewest` of some class, and any that would give these away.
    """
    judged, groups, lines = comparison.judged[key], _bands(comparison, column), []
    members = groups.codes == np.arange(len(groups.categories))[:, None]
    sizes = members.sum(axis=1)
    counts = members @ judged.observed.T if judged.classes else sizes[:, None]
    counts = np.hstack([counts, sizes[:, None] - counts])
    shown = (sizes >= _FEWEST) & ~((counts > 0) & (counts < fewest)).any(axis=1)
    if (((rest := counts[~shown].sum(axis=0)) > 0) & (rest < fewest)).any():
        shown[np.where(shown, sizes, np.inf).argmin()] = False
    for code, name in enumerate(groups.categories):
        if shown[code]:
            rows = members[code]
            own = judged.take(rows)
            means = {"observed": own.observed[focus], "predicted": own.predicted[focus]}
            line = {"group": name, "rows": int(rows.sum())} | {
                n: own.mean(n, v).value for n, v in means.items()
            }
            scores = {score.name: score.value for score in own.scores()}
            if own.classes and np.ptp(own.observed, axis=1).max() == 0:
                scores["auc"] = np.nan
            lines.append(line | scores)
    return pd.DataFrame(lines).round(4 if judged.classes else 12)


@dataclass(frozen=True)
class Regions:
    """For each pair of bands: `rows`, and the mean `estimate`, `error` and interval `width`."""

    table: pd.DataFrame
    sentences: list[str]


def regions(comparison: Comparison, key: str, columns: list[str], focus: int = 0) -> Regions:
    """A toss-up (an estimate near a half) is kept apart from too few patients (a wide interval)."""
    judged, held, rows = comparison.judged[key], comparison.held_out[key], comparison.rows
    measures = {
        "estimate": judged.predicted[focus],
        "error": np.abs(judged.predicted - judged.observed)[focus],
        "width": (held.upper - held.lower)[focus, rows],
        "doubt": np.abs(judged.predicted[focus] - 0.5),
    }
    groups = pd.DataFrame(measures).groupby(
        [_bands(comparison, name) for name in columns], observed=False
    )
    table = groups.mean().assign(rows=groups.size())
    enough = table[table.rows >= _FEWEST]
    if enough.empty:
        return Regions(
            table, ["No group here has ten patients, too few to say where the model does well."]
        )

    def who(cell: object) -> str:
        parts = zip(columns, cell if isinstance(cell, tuple) else (cell,), strict=True)
        return (
            f"{' and '.join(f'{name} {band}' for name, band in parts)} ({table.rows[cell]:,} rows)"
        )

    def size(value: float) -> str:
        if not judged.classes:
            return f"{value:.3g}"
        return f"{100 * value:.0f} points in 100" if value >= 0.015 else "1 point in 100 or less"

    widest = table.width.idxmax()
    sentences = [
        (
            f"It does {how} for {who(cell)}: on average it misses the outcome by "
            f"{size(table.error[cell])}."
        )
        for how, cell in (("best", enough.error.idxmin()), ("worst", enough.error.idxmax()))
    ]
    if judged.classes and enough.doubt.min() < 0.2:
        cell = enough.doubt.idxmin()
        sentences.append(
            f"The outcome is nearest a toss-up for {who(cell)}, "
            f"at {100 * table.estimate[cell]:.0f} of 100. "
            "More patients would not make it predictable."
        )
    sentences.append(
        f"It is most unsure for {who(widest)}, where its interval spans "
        f"{size(table.width[widest])}. More such patients would narrow it."
    )
    return Regions(table, sentences)
