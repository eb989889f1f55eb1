"""How far beyond a cohort's most extreme value an ordinary new patient may lie.

A new patient passes the r-th most extreme of n about r times in n. Beyond it the tail is taken as
exponential, with a scale learned from the next k spacings, whose excesses add up to S. The chance
of lying a further m out is then (1 + m / S)⁻ᵏ. A hard edge has no spacing, and so no margin.
A heavy tail is treated in the same way on the log of the distance from the median, as by Hill.
"""

import numpy as np

from ..arrays import Array, highest_of, thinned
from .groups import FEWEST_IN_GROUP

_SPACINGS = 8
_FEWEST_ROWS = 100
"""A smaller cohort gets no wider a margin, since it knows too little of what lies there."""
_HEAVY = 3.4
"""How many times as far from the median the 97.5th centile is as the 75th. A Normal's is 2.9."""


def margin(values: Array, chance: float, rank: int = 1) -> float:
    """Above the `rank`-th highest value, so that about that `chance` of new patients lie beyond."""
    count = min(rank + _SPACINGS, len(values))
    highest = highest_of(values, count)[rank - 1 :]
    if len(highest) < 2 or highest[0] == highest[min(FEWEST_IN_GROUP, len(highest)) - 1]:
        return 0.0
    ratio = max(rank / (max(len(values), _FEWEST_ROWS) * chance), 1)
    growth = ratio ** (1 / (len(highest) - 1)) - 1
    some = np.sort(values[thinned(len(values), 2000)])
    median, quartile, far = (some[int(share * len(some))] for share in (0.5, 0.75, 0.975))
    if highest[-1] <= median or not 0 < _HEAVY * (quartile - median) < far - median:
        return float(growth * (highest - highest[-1]).sum())
    distances = highest - median
    return float(distances[0] * np.expm1(min(growth * np.log(distances / distances[-1]).sum(), 2)))
