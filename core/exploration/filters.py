"""Narrowing a cohort for a look at it. No model is ever fitted to the result."""

from collections.abc import Mapping

import numpy as np

from ..cohort.table import Cohort
from .rates import labelled, numbers

Filter = tuple[float, float] | list[str]
"""A range of a number, or some of a category's labels."""


def filtered(cohort: Cohort, filters: Mapping[str, Filter]) -> Cohort:
    keep = np.ones(len(cohort.frame), bool)
    for name, wanted in filters.items():
        column = cohort.frame[name]
        keep &= np.asarray(
            labelled(column).isin(wanted)
            if isinstance(wanted, list)
            else numbers(column).between(*wanted)
        )
    return cohort if keep.all() else cohort.take(keep)
