"""Priors. Each block of coefficients is Normal(0, scale²), and the scale has a prior of its own.

Predictors are standardised and curves have unit size, so a scale is in log-odds (or, for a Normal
outcome, in the outcome's standard deviations).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array

SCALES = np.concatenate([[1e-4], np.geomspace(2e-3, 300, 47)])
"""The scales that are averaged over. The first stands for "this block is absent"."""


@dataclass(frozen=True)
class Prior:
    """With chance `presence` the scale is LogNormal(log median, spread); otherwise it is nil.

    A `spread` of 0 fixes the scale at its median.
    """

    median: float
    spread: float = 0.0
    presence: float = 1.0
    leeway: float = 1.0
    """Smoothing flattens sharp features, so intervals allow this many times the learned scale."""

    @cached_property
    def log_weights(self) -> Array:
        """The log of the prior chance of each of `SCALES`."""
        slab = -0.5 * (np.log(SCALES[1:] / self.median) / self.spread) ** 2
        slab += np.log(self.presence) - np.logaddexp.reduce(slab)
        return np.concatenate([[np.log(max(1 - self.presence, 1e-300))], slab])


WEAK = Prior(1.5, 1.0)
"""For a slope that is to be estimated rather than doubted."""

FLEXIBLE = {
    "level": Prior(10.0),
    "slope": WEAK,
    "curve": Prior(0.3, 1.5, leeway=1.5),
    "product": Prior(0.4, 1.0, 0.5),
    "surface": Prior(0.6, 0.8, 0.5, leeway=3),
    "input": Prior(0.7, 0.7),
    "output": Prior(1.0),
}
"""By kind of block, for a shape that the user has named."""

SCEPTICAL = FLEXIBLE | {
    "slope": Prior(1.0, 0.6),
    "curve": Prior(0.3, 1.2, 0.5, leeway=1.5),
    "product": Prior(0.3, 1.0, 0.3),
    "surface": Prior(0.6, 0.8, 0.45, leeway=3),
}
"""For `auto`: curves and interactions count by how far the marginal likelihood supports them."""

SPARING = {"slope": Prior(1.5, 1.0, 0.2), "curve": Prior(0.7, 0.8, 0.05)}
"""For `auto` in the joint model, where one measurement often makes others redundant."""
