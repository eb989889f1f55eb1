"""Each column at a glance."""

from dataclasses import dataclass

import numpy as np

from ..arrays import thinned
from ..cohort.names import label
from ..cohort.table import Cohort
from .values import as_labels, is_grouping, numbers

_BARS = 12
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Sketch:
    bars: list[float]
    """The heights of a small histogram, the tallest 1."""
    caption: str
    gaps: str


def sketch(cohort: Cohort, name: str) -> Sketch:
    missing = int(cohort.frame[name].isna().sum())
    gaps = f"{missing:,} ({missing / len(cohort.frame):.0%})" if missing else ""
    kind = cohort.kinds[name]
    if kind not in ("number", "category"):
        return Sketch([], {"ID": "An ID", "date": "Dates"}.get(kind, kind.capitalize()), gaps)
    if is_grouping(cohort, name):
        values = as_labels(cohort, name)
        counts = np.bincount(values.codes[values.codes >= 0], minlength=1)[: 2 * _BARS]
        caption = ", ".join(values.categories[:6]) + (", …" if len(values.categories) > 6 else "")
    else:
        measured = numbers(cohort, name)
        measured = measured[np.isfinite(measured)]
        if not len(measured):
            return Sketch([], "In doubt", gaps)
        counts = np.histogram(measured[thinned(len(measured), _MOST_ROWS)], _BARS)[0]
        low, high = (label(float(f"{end:.4g}")) for end in (measured.min(), measured.max()))
        caption = f"{low} to {high} {cohort.units.get(name, '')}".strip()
    if cohort.in_doubt(name) is not None:
        caption += "; some in doubt"
    return Sketch((counts / max(int(counts.max()), 1)).round(3).tolist(), caption, gaps)
