"""Finding the peak of the posterior, and each block's scale with it; or that of the likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, thinned
from .algebra import inverse
from .likelihood import Expansion, Likelihood
from .model import Model
from .newton import Climb, LogPrior, Status, maximise, summit
from .scales import Gaussian, learn_scales
from .spread import restriction

_PILOT_ROWS = 16_384
_MOST_ROUNDS = 40
"""The scales then stay as they are, so that the last steps climb one fixed hill."""
_NETWORK_RIDGE = 1e-4
"""A network's weights are never all identified. With no prior, this picks among equal fits."""


@dataclass(frozen=True, eq=False)
class Peak:
    expansion: Expansion
    prior_precision: Array
    climb: Climb

    @cached_property
    def gaussian(self) -> Gaussian:
        """Laplace's approximation, with the scales fixed."""
        covariance = inverse(self.expansion.information + np.diag(self.prior_precision))
        return Gaussian(self.expansion.theta, covariance, self.prior_precision)

    @property
    def status(self) -> Status:
        return (
            self.climb.status if np.isfinite(self.gaussian.covariance).all() else Status.NO_WAY_UP
        )

    @property
    def freedom(self) -> Array:
        """How much of each parameter the data decide, and not the prior."""
        return 1 - self.prior_precision * np.diag(self.gaussian.covariance)

    @property
    def degrees_of_freedom(self) -> float:
        """The effective number of parameters."""
        return float(self.freedom.sum())


def find_peak(likelihood: Likelihood, seed: int = 0, start: Peak | None = None) -> Peak:
    """With no `start`, many rows start from the peak for some of them, and all rows finish."""
    model = likelihood.model
    theta = model.start(seed)
    if likelihood.penalised:
        precision = model.median_scales**-2.0
    else:
        precision = np.full(model.size, 0.0 if model.formula.is_linear else _NETWORK_RIDGE)
    if start is None and likelihood.row_count > 3 * _PILOT_ROWS:
        rows = thinned(likelihood.row_count, max(_PILOT_ROWS, likelihood.row_count // 16))
        pilot = find_peak(likelihood.take(rows), seed)
        if pilot.status.converged and np.abs(pilot.climb.newton_step).max() < 0.1:
            theta = pilot.expansion.theta
            precision = pilot.prior_precision
    elif start is not None:
        theta = start.expansion.theta
        precision = start.prior_precision
    with np.errstate(all="ignore"):
        climb = Climb.begin(likelihood, theta)
        if start is not None:  # It is near the peak, so the scales need not wait.
            climb = climb._replace(decrement=0.0)
        if likelihood.penalised:
            climb, precision = _climb_and_learn(likelihood, climb, precision)
        else:
            prior = LogPrior(precision, slope=np.zeros(model.size))
            climb = maximise(likelihood, prior, climb, tolerance=1e-10 * likelihood.row_count)
        return Peak(summit(likelihood, climb), precision, climb)


def _climb_and_learn(likelihood: Likelihood, climb: Climb, precision: Array) -> tuple[Climb, Array]:
    """Revise the prior and take one step, in turn, until neither moves θ."""
    tolerance = max(1e-3, 1e-7 * likelihood.row_count)
    for _ in range(_MOST_ROUNDS):
        # Far from the peak the quadratic says little about the scales, so they wait.
        is_near = climb.decrement < 0.05 * likelihood.patients
        prior = _revised_prior(likelihood.model, climb.expansion, precision, learn=is_near)
        precision = prior.precision
        climb = maximise(likelihood, prior, climb, tolerance if is_near else 0.0, steps=1)
        if climb.status is not Status.OUT_OF_STEPS:
            return climb, precision
    return maximise(likelihood, prior, climb, tolerance), precision


def _revised_prior(model: Model, expansion: Expansion, precision: Array, learn: bool) -> LogPrior:
    prior = LogPrior(precision, slope=np.zeros(model.size))
    has_spread = bool(model.outcome.spread_exponent)
    if not (learn or has_spread):
        return prior
    covariance = inverse(expansion.information + np.diag(precision))
    if has_spread:
        prior = LogPrior(
            precision, slope=restriction(model, expansion.theta, precision, covariance)
        )
    if not learn:
        return prior
    mean = expansion.theta + covariance @ (expansion.score + prior.gradient(expansion.theta))
    learned = learn_scales(model.learned_blocks, Gaussian(mean, covariance, precision))
    return LogPrior(learned, prior.slope)
