"""Where most patients' own outcomes fall."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..intervals import Range


class Predictive(NamedTuple):
    """What is known of some patients, a column each, averaged over their unknown measurements."""

    eta: Array
    linked: Array
    variance: Array
    """Of each linked estimate: its own uncertainty, and its scatter over the measurements."""
    slope: Array
    """Of the first linked estimate, in f."""
    range_factor: float
    """How much wider new patients spread than the fitted distribution says."""


def whole_range(
    cdf: Callable[[Array], Array], quantile: Callable[[Array], Array], level: float
) -> Range:
    """Whole values that hold at least `level`, with neither end further out than that needs.

    Equal tails alone would hold far more, since each end brings the whole of its own chance.
    """
    low = quantile(np.array(0.5 - level / 2))
    high = quantile(np.minimum(cdf(low - 1) + level, 1 - 1e-12))
    low = np.maximum(low, quantile(np.maximum(cdf(high) - level, 0)))
    return Range(low.astype(float), high.astype(float))
