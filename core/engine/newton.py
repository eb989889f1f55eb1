"""Damped Newton steps up one fixed hill: the log-likelihood plus a Gaussian log-prior."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .algebra import solve
from .likelihood import Expansion, Likelihood

MOST_STEPS = 400
_MOST_DAMPINGS = 30
_LONGEST_SHARED_STEP = 1.5
"""Shared parameters are logarithms, which a longer step could overflow."""


class Status(Enum):
    """Why a climb ended."""

    AT_PEAK = "the next step would gain nothing"
    ON_PLATEAU = "ten steps together gained almost nothing"
    NO_WAY_UP = "no step led uphill, though the peak was not reached"
    OUT_OF_STEPS = "the peak was not reached in the steps allowed"

    @property
    def converged(self) -> bool:
        return self in (Status.AT_PEAK, Status.ON_PLATEAU)


@dataclass(frozen=True, eq=False)
class LogPrior:
    """slope · θ - ½ Σ precision θ². Maximum likelihood has neither."""

    precision: Array
    slope: Array

    def gradient(self, theta: Array) -> Array:
        return self.slope - self.precision * theta

    def gain(self, theta: Array, step: Array) -> float:
        return float(step @ self.gradient(theta + step / 2))


class Climb(NamedTuple):
    """Where a climb stands. It can be taken up again from here, on another hill too."""

    expansion: Expansion
    newton_step: Array
    """The last undamped step that was worked out."""
    decrement: float = np.inf
    """That step's length, in squared standard errors."""
    damping: float = 0.0
    gains: tuple[float, ...] = ()
    log_likelihoods: tuple[float, ...] = ()
    """At the start, and after each step."""
    status: Status = Status.OUT_OF_STEPS

    @classmethod
    def begin(cls, likelihood: Likelihood, theta: Array) -> Climb:
        expansion = likelihood.expand(theta)
        return cls(expansion, np.zeros_like(theta), log_likelihoods=(expansion.value,))


def maximise(
    likelihood: Likelihood, prior: LogPrior, climb: Climb, tolerance: float, steps: int = MOST_STEPS
) -> Climb:
    """Climb until Newton's decrement is under `tolerance`, or the status says why not."""
    with np.errstate(all="ignore"):
        for _ in range(steps):
            climb = _aim(climb, prior)
            if climb.decrement < tolerance:
                return climb._replace(status=Status.AT_PEAK)
            higher = _step_uphill(likelihood, prior, climb)
            if higher is None:
                within_rounding = climb.decrement < 1e-3
                return climb._replace(
                    status=Status.AT_PEAK if within_rounding else Status.NO_WAY_UP
                )
            climb = higher
            if _is_on_plateau(likelihood, climb):
                return climb._replace(status=Status.ON_PLATEAU)
    return climb._replace(status=Status.OUT_OF_STEPS)


def summit(likelihood: Likelihood, climb: Climb) -> Expansion:
    """Where a climb ended. At a peak, the last step is so short that the quadratic can take it."""
    if climb.status is Status.AT_PEAK and likelihood.model.formula.is_linear:
        return climb.expansion.moved(climb.newton_step)
    return climb.expansion


def _aim(climb: Climb, prior: LogPrior) -> Climb:
    expansion = climb.expansion
    gradient = expansion.score + prior.gradient(expansion.theta)
    step = solve(expansion.information + np.diag(prior.precision), gradient)
    return climb._replace(newton_step=step, decrement=float(step @ gradient))


def _step_uphill(likelihood: Likelihood, prior: LogPrior, climb: Climb) -> Climb | None:
    """Take Newton's step, damped (Levenberg) until it leads uphill. None if none does."""
    start = climb.expansion
    gradient = start.score + prior.gradient(start.theta)
    damping = climb.damping
    step = climb.newton_step
    for _ in range(_MOST_DAMPINGS):
        if damping:
            step = solve(start.information + np.diag(prior.precision + damping), gradient)
        longest_shared = np.abs(step[likelihood.model.coefficient_count :]).max(initial=0)
        step = step / max(1.0, longest_shared / _LONGEST_SHARED_STEP)
        end = likelihood.expand(start.theta + step)
        prior_gain = prior.gain(start.theta, step)
        gain = end.value - start.value + prior_gain
        if gain > 0 and np.isfinite(end.information).all():
            foreseen = start.moved(step).value - start.value + prior_gain
            return climb._replace(
                expansion=end,
                damping=_next_damping(damping, np.divide(gain, foreseen)),
                gains=(*climb.gains, gain),
                log_likelihoods=(*climb.log_likelihoods, end.value),
            )
        damping = max(4 * damping, 0.25)
        if likelihood.model.formula.is_linear:  # As much as the curvature along the step halves it.
            damping = max(damping, float(step @ start.information @ step / (step @ step)))
    return None


def _next_damping(damping: float, share_of_foreseen_gain: float) -> float:
    """Nielsen's rule: the better the quadratic foresaw the gain, the less damping is kept."""
    damping *= max(0.2, 1 - (2 * min(share_of_foreseen_gain, 1.0) - 1) ** 3)
    return float(damping) if damping > 1e-4 else 0.0


def _is_on_plateau(likelihood: Likelihood, climb: Climb) -> bool:
    """Some valleys are curved and nearly flat, so a climb stops when they no longer pay."""
    model = likelihood.model
    has_valleys = not model.formula.is_linear or (model.outcome.drifts and likelihood.penalised)
    if not (has_valleys or likelihood.is_roughly_curved) or len(climb.gains) < 10:
        return False
    return sum(climb.gains[-10:]) < max(0.3, 1e-4 * likelihood.patients)
