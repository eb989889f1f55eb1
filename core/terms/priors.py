"""Every prior on a term. Its coefficients are Normal(0, τ²), and the scale τ has a prior too.

Predictors are standardised and curves have unit size, so a scale is in log-odds or log hazard (or,
for a Normal outcome, in the outcome's standard deviations).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array

ABSENT = 1e-4
"""The scale that stands for a term that is not there."""
SCALES = np.concatenate([[ABSENT], np.geomspace(2e-3, 300, 47)])
"""The scales that are summed over."""
_LEAST_SLOPE_SHARE = 0.25
USUAL_MODIFIERS = 5
"""With fewer predictors, none is any likelier to change the treatment's effect."""


@dataclass(frozen=True)
class ScalePrior:
    """With chance `presence`, τ is LogNormal(log median, spread). Otherwise the term is absent.

    A `spread` of 0 fixes τ at its median.
    """

    median: float
    spread: float = 0.0
    presence: float = 1.0
    undersmoothing: float = 1.0
    """Smoothing flattens sharp features, so intervals take τ to be this many times larger."""
    for_intervals: ScalePrior | None = None
    """Intervals weigh the scales by this instead, to allow for a large term that the data hide."""
    for_contrasts: ScalePrior | None = None
    """A difference, such as a benefit, is at least as uncertain as it would be under this."""
    is_shared: bool = False
    """Whether all the terms that have this prior have one τ between them."""

    @property
    def is_learned(self) -> bool:
        return self.spread > 0

    def one_among(self, rivals: int) -> ScalePrior:
        """The more terms there are to choose from, the less likely each is."""
        for_intervals = self.for_intervals and self.for_intervals.one_among(rivals)
        return replace(self, presence=self.presence / rivals, for_intervals=for_intervals)

    @cached_property
    def log_weights(self) -> Array:
        """The log of the prior chance of each of `SCALES`."""
        present = -0.5 * (np.log(SCALES[1:] / self.median) / self.spread) ** 2
        present += np.log(self.presence) - np.logaddexp.reduce(present)
        absent = np.log(max(1 - self.presence, 1e-300))
        return np.concatenate([[absent], present])


FLAT = ScalePrior(np.inf)
"""For the terms of a saved model, which is never fitted again."""


@dataclass(frozen=True)
class Priors:
    """A prior for each kind of term. The defaults are for a shape that the user has named."""

    intercept: ScalePrior = ScalePrior(10.0)
    slope: ScalePrior = ScalePrior(1.5, 1.0)
    large_slopes: float = np.inf
    """With more predictors than this, each slope is expected to be smaller in proportion."""
    redundant_slope: ScalePrior | None = None
    """In place of `slope`, for a predictor that the others largely explain."""
    curve: ScalePrior = ScalePrior(0.3, 1.5, undersmoothing=2)
    product: ScalePrior = ScalePrior(0.4, 1.0, presence=0.5)
    """For the product of two slopes."""
    surface: ScalePrior = ScalePrior(0.6, 0.8, presence=0.5, undersmoothing=3)
    """For the rest of an interaction."""
    treatment_product: ScalePrior = ScalePrior(0.4, 0.5, presence=0.8)
    treatment_surface: ScalePrior = ScalePrior(
        0.6, 0.5, presence=0.3, undersmoothing=2, for_intervals=ScalePrior(0.8, 0.5)
    )
    """In place of those two, where a predictor may decide who benefits."""
    modification: ScalePrior = ScalePrior(
        0.16, 0.55, presence=0.8, for_intervals=ScalePrior(0.1, 0.8), is_shared=True
    )
    """For how every predictor may change the treatment's slope a little. Intervals never take that
    as absent, which would promise a common benefit to patients who have none."""
    hidden_weights: ScalePrior = ScalePrior(0.7, 0.7)
    output_weights: ScalePrior = ScalePrior(1.0)

    def slope_among(self, predictors: int) -> ScalePrior:
        share = float(np.clip(self.large_slopes / predictors, _LEAST_SLOPE_SHARE, 1))
        return replace(self.slope, median=share * self.slope.median)

    def modification_among(self, predictors: int) -> ScalePrior:
        """Many small changes need many predictors. One alone has its `treatment_product`."""
        share = float(np.clip(predictors / USUAL_MODIFIERS, 0.1, 1))
        usual = self.modification
        wary = usual.for_intervals or usual
        return replace(
            usual,
            presence=share**2 * usual.presence,
            for_intervals=replace(wary, median=share**0.7 * wary.median),
        )


FLEXIBLE = Priors()

SCEPTICAL = Priors(
    slope=ScalePrior(1.0, 0.9, for_intervals=ScalePrior(0.7, 0.7)),
    large_slopes=4,
    curve=ScalePrior(
        0.3, 1.2, presence=0.5, undersmoothing=1.5, for_intervals=ScalePrior(1.5, 0.7, presence=0.4)
    ),
    product=ScalePrior(0.3, 1.0, presence=0.1),
    surface=ScalePrior(
        0.6, 0.8, presence=0.45, undersmoothing=2, for_intervals=ScalePrior(1.0, 0.5, presence=0.85)
    ),
)
"""For `auto`: curves and interactions count by how far the marginal likelihood supports them."""

SPARING = replace(
    SCEPTICAL,
    redundant_slope=ScalePrior(1.5, 1.0, presence=0.2, for_intervals=ScalePrior(1.0, 0.6)),
    curve=ScalePrior(0.7, 0.8, presence=0.05),
)
"""For `auto` in a joint model whose inputs overlap, so that one may make others redundant."""

SURELY_CURVED = ScalePrior(0.3, 1.2, undersmoothing=1.5)
"""For contrasts along the treatment, whose curve's error is the same for every patient."""

DOUBLING_DOSE = ScalePrior(0.5, 0.8, presence=0.8, undersmoothing=1.5)
"""For the curve of doses that span a wide ratio, which are seldom expected to act in a line."""

FOR_HAZARDS = Priors(
    slope=ScalePrior(0.5, 0.7),
    redundant_slope=SPARING.redundant_slope,
    curve=ScalePrior(
        0.2,
        1.1,
        presence=0.5,
        undersmoothing=1.5,
        for_intervals=ScalePrior(0.15, 0.9, presence=0.8),
    ),
    product=ScalePrior(0.3, 1.0, presence=0.3),
    treatment_product=ScalePrior(0.3, 0.5, presence=0.5),
    treatment_surface=ScalePrior(0.2, 0.8, presence=0.2),
    modification=ScalePrior(0.05, 0.6, for_intervals=ScalePrior(0.07, 0.7), is_shared=True),
    surface=replace(SCEPTICAL.surface, median=0.2, presence=0.2),
)
"""For `auto` on a log hazard, where effects are about half the size that they have in log-odds.

Wherever some patients are cured, a treatment's hazard ratio differs a little with their prognosis.
"""

NAMED_MODIFIER = ScalePrior(1.0)
"""For the product of the treatment's slope with one that the user expects to change its effect."""

PROPENSITY = ScalePrior(3.0)
"""For the slope on a patient's expected treatment."""

SITES = ScalePrior(0.3, 1.0)
"""For each site's own effect."""
SITE_SLOPES = ScalePrior(0.15, 0.8, presence=0.3)
"""For how the treatment's slope differs by site."""

BASELINE_LINE = ScalePrior(2.0)
BASELINE_CURVE = ScalePrior(0.3, 1.2, undersmoothing=1.5)
"""For a hazard's course over log time."""

GAPS = ScalePrior(2.0)
"""For the log of each gap between two grades' cuts, against the cohort's own."""

SPREAD = ScalePrior(10.0)
SKEW = ScalePrior(0.3)
TAIL = ScalePrior(0.12)
AMOUNT_BEND = ScalePrior(0.2, 0.8, presence=0.6)
AMOUNT_CURVE = ScalePrior(0.15, 0.9, presence=0.4)
"""For how an amount departs from a Normal or a log-Normal."""


@dataclass(frozen=True)
class DriftPriors:
    usual: ScalePrior | None
    of_treatment: ScalePrior
    in_a_line: bool = False
    """Whether the linear shape has them too, since they leave its effects as they are."""


OVER_TIME = DriftPriors(ScalePrior(0.09, 0.9, presence=0.6), ScalePrior(0.09, 0.9, presence=0.6))
OVER_CUTS = DriftPriors(ScalePrior(0.1, 0.8, presence=0.3), ScalePrior(0.12, 0.7, presence=0.7))
OVER_SPREAD = DriftPriors(ScalePrior(0.15, 0.8, presence=0.4), ScalePrior(0.3, 0.6), in_a_line=True)
MOST_DRIFT = 2.0
"""A drift in the log of a spread or a dispersion levels off there. Or else a group of zeros would
pass for one with any mean and a vast spread."""
MOST_PLAIN_DRIFT = 4.0
"""A plain mean runs no such risk. With less, a tied arm would pull the others' spread down."""
AT_BOUNDS = DriftPriors(
    ScalePrior(0.3, 0.7, presence=0.5), ScalePrior(0.4, 0.6, presence=0.9), in_a_line=True
)

FIXED = Priors(slope=ScalePrior(10.0), curve=ScalePrior(5.0))
"""For the two plain classifiers, whose only unknowns are their coefficients."""
