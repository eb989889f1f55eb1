"""Narrowing a cohort for a look at it. No model is ever fitted to the result."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Indices, round_step
from ..cohort.table import Cohort
from .values import labelled, numbers

type Filter = tuple[float, float] | list[str]
"""A range of a number, or the labels of a category to keep."""


def filtered(cohort: Cohort, filters: Mapping[str, Filter], among: Indices | None = None) -> Cohort:
    """A filter that excludes no value leaves the gaps in too."""
    keep = np.full(len(cohort.frame), among is None)
    if among is not None:
        keep[among] = True
    for name, wanted in filters.items():
        if isinstance(wanted, list):
            levels = labelled(cohort, name)
            passes, is_known = levels.isin(wanted), levels.notna()
        else:
            values = numbers(cohort, name)
            low, high = map(_decimal, wanted)
            passes, is_known = (values >= low) & (values <= high), ~np.isnan(values)
        if (is_known & ~passes).any():
            keep &= passes
    return cohort if keep.all() else cohort.take(keep)


def round_range(cohort: Cohort, name: str) -> tuple[float, float, float]:
    """Round ends that hold every value, and a step between them."""
    values = numbers(cohort, name)
    lowest = float(np.fmin.reduce(values, initial=np.inf))
    highest = float(np.fmax.reduce(values, initial=-np.inf))
    if lowest > highest:
        return 0.0, 1.0, 1.0
    step = round_step((highest - lowest) / 50 or 1)
    low = _decimal(np.floor(lowest / step + 1e-9) * step)
    high = _decimal(np.ceil(highest / step - 1e-9) * step)
    # A value within rounding error of a step may still lie just beyond it.
    low = low if low <= lowest else _decimal(low - step)
    high = high if high >= highest and high > low else _decimal(high + step)
    return low, high, step


def _decimal(value: float) -> float:
    """34 × 0.1 as the 3.4 of a file."""
    return float(f"{value:.14g}")
