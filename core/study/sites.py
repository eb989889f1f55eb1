"""The sites of a study. One with too few patients is fitted, but never named."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..applicability.groups import FEWEST_IN_GROUP
from ..arrays import Array, Indices
from ..cohort.names import label, natural_order
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError

MOST_SITES = 1000
ANOTHER_SITE = "Another site"


def site_variable(cohort: Cohort, name: str) -> Variable:
    values = cohort.frame[name].dropna().unique().tolist()
    if len(values) > MOST_SITES:
        raise DataError(
            f"'{name}' has {len(values):,} different values, and the limit for sites is "
            f"{MOST_SITES:,}. Group them, or choose another column."
        )
    levels = natural_order({label(value) for value in values} - {ANOTHER_SITE})
    return replace(cohort.variable(name, (*levels, ANOTHER_SITE)), unit="", is_site=True)


class Renumbered(NamedTuple):
    variable: Variable
    """With only the sites that are named, and then any other."""
    codes: Indices
    """For each row. The sites that are too small come after the variable's levels."""
    notes: list[str]


def with_small_sites_last(variable: Variable, codes: Array, patients: Indices | None) -> Renumbered:
    sites = codes.astype(np.intp)
    other = len(variable.levels) - 1
    once_each = (
        sites
        if patients is None
        else pd.DataFrame({"site": sites, "of": patients}).drop_duplicates().site
    )
    sizes = np.bincount(once_each, minlength=other + 1)[:other]
    named, small = (
        np.flatnonzero(which)
        for which in (sizes >= FEWEST_IN_GROUP, (sizes > 0) & (sizes < FEWEST_IN_GROUP))
    )
    numbers = np.zeros(other + 1, np.intp)
    numbers[[*named, other, *small]] = np.arange(len(named) + 1 + len(small))
    if sizes[small].sum() < FEWEST_IN_GROUP:  # The named sites' effects would add up to theirs.
        numbers[small] = len(named)
    levels = (*(variable.levels[site] for site in named), ANOTHER_SITE)
    labels = tuple(pair for pair in variable.value_labels if pair[0] in levels)
    notes = []
    if blank := int((sites == other).sum()):
        notes.append(
            f"Rows with no '{variable.name}' count as being at an average site: {blank:,}."
        )
    if len(small):
        notes.append(
            f"Sites with under {FEWEST_IN_GROUP} patients are used, but are answered for as "
            f"“{ANOTHER_SITE}”, so that no patient stands out. This file has {len(small):,}."
        )
    return Renumbered(replace(variable, levels=levels, value_labels=labels), numbers[sites], notes)
