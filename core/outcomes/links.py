"""Link functions g: the scale on which a mean's uncertainty is nearly Gaussian."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, logsumexp

from ..arrays import Array


class Average:
    """g(Σ wᵢ g⁻¹(mᵢ)) over the last axis, for linked means m and weights w that add up to one.

    This class is for the identity link, and for a single mean under any link.
    """

    def __init__(self, means: Array, weights: Array) -> None:
        self.means = means
        self.weights = weights

    @cached_property
    def value(self) -> Array:
        return (self.means * self.weights).sum(axis=-1)

    @property
    def slopes_in_means(self) -> Array:
        return np.broadcast_to(self.weights, self.means.shape)

    @property
    def slopes_in_log_weights(self) -> Array:
        """With the weights scaled to add up to one again."""
        return self.weights * (self.means - self.value[..., None])


class _LogitAverage(Average):
    """Both tails are kept, since 1 - p has no digits left when p is nearly 1."""

    def __init__(self, means: Array, weights: Array) -> None:
        super().__init__(means, weights)
        odds = np.exp(np.clip(means, -300, 300))
        self.no = weights / (1 + odds)
        self.yes = self.no * odds
        self.total_no = self.no.sum(axis=-1, keepdims=True)
        self.total_yes = self.yes.sum(axis=-1, keepdims=True)

    @cached_property
    def value(self) -> Array:
        return np.log(self.total_yes / self.total_no)[..., 0]

    @property
    def slopes_in_means(self) -> Array:
        variances = self.yes * self.no / np.maximum(self.weights, 1e-300)
        return variances / (self.total_yes * self.total_no)

    @property
    def slopes_in_log_weights(self) -> Array:
        return self.yes / self.total_yes - self.no / self.total_no


class _LogAverage(Average):
    @cached_property
    def value(self) -> Array:
        return logsumexp(self.means, axis=-1, b=self.weights)

    @property
    def slopes_in_means(self) -> Array:
        return self.weights * np.exp(self.means - self.value[..., None])

    @property
    def slopes_in_log_weights(self) -> Array:
        return self.slopes_in_means - self.weights


class _HazardAverage(Average):
    """For m = log(-log(1 - p)). Survival is measured from the safest's, so that it keeps digits."""

    def __init__(self, means: Array, weights: Array) -> None:
        super().__init__(means, weights)
        self.hazards = _exp(means.clip(-200, 200))
        least = self.hazards.min(axis=-1, keepdims=True)
        self.lost = np.expm1(least - self.hazards)
        self.all_lost = np.maximum((weights * self.lost).sum(axis=-1, keepdims=True), 1e-15 - 1)
        self.hazard = least - np.log1p(self.all_lost)

    @cached_property
    def value(self) -> Array:
        return np.log(self.hazard[..., 0])

    @property
    def slopes_in_means(self) -> Array:
        return self.weights * (1 + self.lost) * self.hazards / ((1 + self.all_lost) * self.hazard)

    @property
    def slopes_in_log_weights(self) -> Array:
        return self.weights * (self.all_lost - self.lost) / ((1 + self.all_lost) * self.hazard)


@dataclass(frozen=True)
class Link:
    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    averaging: type[Average]
    written_inverse: str
    """A formula, with {} for its argument."""
    scale_name: str | None = None
    """What a coefficient changes, unless that is the outcome itself."""
    ratio_name: str | None = None
    """What the exponential of a coefficient is, if it means anything."""

    def average(self, means: Array, weights: Array) -> Average:
        averaging = Average if means.shape[-1] == 1 else self.averaging
        return averaging(means, weights)


def _log(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _exp(values: Array) -> Array:
    return np.exp(np.minimum(values, 700))


IDENTITY = Link(lambda means: means, lambda linked: linked, Average, "{}")
LOGIT = Link(
    logit,
    expit,
    _LogitAverage,
    "1 / (1 + exp(-{}))",
    scale_name="log-odds",
    ratio_name="odds_ratio",
)
LOG = Link(
    _log, _exp, _LogAverage, "exp({})", scale_name="log of the mean", ratio_name="mean_ratio"
)
RATE = Link(
    _log, _exp, _LogAverage, "exp({})", scale_name="log of the rate", ratio_name="rate_ratio"
)
HAZARD = Link(
    lambda chances: _log(-_log(1 - chances)),
    lambda log_hazards: -np.expm1(-_exp(log_hazards)),
    _HazardAverage,
    "(1 - exp(-exp({})))",
    scale_name="log hazard",
    ratio_name="hazard_ratio",
)
