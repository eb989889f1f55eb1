"""Narrowing a cohort for a look at it. No model is ever fitted to the result."""

from collections.abc import Mapping

import numpy as np

from ..cohort.table import Cohort
from .rates import labelled, numbers

Filter = tuple[float, float] | list[str]
"""A range of a number, or the labels of a category to keep."""


def filtered(cohort: Cohort, filters: Mapping[str, Filter]) -> Cohort:
    keep = np.ones(len(cohort.frame), bool)
    for name, wanted in filters.items():
        column = cohort.frame[name]
        if isinstance(wanted, list):
            keep &= labelled(column).isin(wanted)
        else:
            keep &= numbers(column).between(*wanted).to_numpy()
    return cohort if keep.all() else cohort.take(keep)
