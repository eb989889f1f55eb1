"""Columns that give the outcome or the treatment away, and so were probably derived from it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..arrays import thinned
from ..cohort.table import Cohort
from ..study.follow_up import candidates
from ..study.role_names import says_later
from ..study.sample import Sample
from .values import is_grouping, labelled, numbers

_CLEAR = 0.98
_MOST_ROWS = 20_000


def giveaways(cohort: Cohort, outcome: str, columns: Iterable[str]) -> list[str]:
    """Those whose categories, or one cut-off, sort nearly every patient; or that copy a score."""
    cohort = cohort.take(thinned(len(cohort.frame), _MOST_ROWS))
    has_classes = is_grouping(cohort, outcome)
    outcomes = _codes(cohort, outcome, counted=has_classes)
    found = []
    for name in columns:
        is_category = cohort.kinds[name] == "category"
        if name == outcome or (is_category and not has_classes):
            continue
        values = _codes(cohort, name, counted=is_category)
        both = (values >= 0) & (outcomes >= 0)
        if both.sum() < 20 or np.ptp(values[both]) == 0 or np.ptp(outcomes[both]) == 0:
            continue
        if has_classes:
            explained = _errors_removed(values[both], outcomes[both], categorical=is_category)
        else:
            ranks = pd.DataFrame({"x": values[both], "y": outcomes[both]}).rank()
            explained = ranks.x.corr(ranks.y) ** 2
        if explained > _CLEAR:
            found.append(name)
    return found


def restating(cohort: Cohort, treatment: str, columns: Sequence[str]) -> list[str]:
    """Those that say the treatment again, as an arm does its dose, and so hide its effect."""
    cohort = cohort.take(thinned(len(cohort.frame), _MOST_ROWS))
    follow_from_it = [name for name in columns if giveaways(cohort, name, [treatment])]
    return list(dict.fromkeys([*giveaways(cohort, treatment, columns), *follow_from_it]))


def look_later(sample: Sample, names: Sequence[str]) -> dict[str, str]:
    """Why some of these unused columns seem to have come after the treatment."""
    cohort, outcome = sample.cohort, sample.roles.outcome
    times = [candidate.name for candidate in candidates(cohort, outcome)]
    reasons = {name: "is named as if from later" for name in names if says_later(name)}
    reasons |= {name: "looks like a time of follow-up" for name in names if name in times}
    return reasons | dict.fromkeys(giveaways(cohort, outcome, names), "gives the outcome away")


def _codes(cohort: Cohort, name: str, counted: bool) -> np.ndarray:
    """Each value's place in order, and -1 for a gap."""
    if counted:
        return labelled(cohort, name).codes.astype(int)
    return pd.factorize(numbers(cohort, name), sort=True)[0]


def _errors_removed(codes: np.ndarray, classes: np.ndarray, *, categorical: bool) -> float:
    """The share of the errors of guessing the commonest class that the column removes."""
    counts = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    class_sizes = counts.sum(axis=0)
    if categorical:  # Guess the commonest class within each category.
        correct = counts.max(axis=1).sum()
    else:  # Guess the commonest class on either side of the best cut-off.
        below = counts.cumsum(axis=0)
        above = class_sizes - below
        correct = (below.max(axis=1) + above.max(axis=1)).max()
    correct_without = class_sizes.max()
    errors_without = class_sizes.sum() - correct_without
    return float((correct - correct_without) / errors_without) if errors_without >= 5 else 0.0
