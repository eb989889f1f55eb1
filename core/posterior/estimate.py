"""An estimate: its value, its interval, and the joint uncertainty that a contrast needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..intervals import Interval
from ..outcomes.outcome import Outcome
from .uncertainty import Uncertain


@dataclass(frozen=True, eq=False)
class Estimate:
    """Chances or mean scores in the user's units, by class, patient and treatment."""

    outcome: Outcome
    linked: Uncertain
    bayesian: bool

    @cached_property
    def value(self) -> Array:
        """By maximum likelihood, the plain fitted value. With priors, as the outcome chooses."""
        unlink = self.outcome.unlink
        median = unlink(self.linked.centre)
        if not self.bayesian:
            return median
        return self.outcome.point_estimate(median, lambda: self.linked.mean_of(unlink))

    @property
    def interval(self) -> Interval:
        ends = self.linked.interval().map(self.outcome.unlink)
        return _holding(self.value, ends.lower, ends.upper)

    def minus(self, other: Estimate) -> Interval:
        """A benefit is the estimate under treatment minus that under the control."""
        lower, upper = self.linked.limits_of_difference(other.linked, self.outcome.unlink)
        return _holding(self.value - other.value, lower, upper)

    def over(self, other: Estimate) -> Interval:
        """The exponential of the linked difference: for chances, the odds ratio."""
        difference = self.linked.minus(other.linked).interval()
        return difference.map(lambda log_ratio: np.exp(log_ratio.clip(-50, 50)))


def _holding(value: Array, lower: Array, upper: Array) -> Interval:
    """A skewed posterior's mean can lie beyond its quantiles, and no interval leaves it out."""
    return Interval(value, np.minimum(lower, value), np.maximum(upper, value))
