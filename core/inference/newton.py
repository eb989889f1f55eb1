"""The one optimiser: damped Newton steps on the log-posterior, learning prior scales on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array, thinned
from ..models.functions import Network
from .objective import Expansion, Objective
from .smoothing import Group, rescale

_PILOT_ROWS = 16_384
_MOST_STEPS = 400
_SCALE_STEPS = 40
"""Scales stay as they are after this many steps, so that the last steps climb one fixed hill."""


@dataclass(frozen=True)
class Peak:
    theta: Array
    precision: Array
    """Of each parameter's prior; 0 for maximum likelihood."""
    covariance: Array
    log_likelihood: float
    last_step: Array
    losses: list[float]
    converged: bool


def maximise(objective: Objective, theta: Array, precision: Array, groups: Sequence[Group]) -> Peak:
    """Climb from `theta`. Many rows start from the peak for some of them, and all rows finish."""
    rows = len(objective.y)
    if rows > 3 * _PILOT_ROWS:
        pilot = maximise(
            objective.take(thinned(rows, max(_PILOT_ROWS, rows // 16))), theta, precision, groups
        )
        if pilot.converged and np.abs(pilot.last_step).max() < 0.1:
            theta, precision = pilot.theta, pilot.precision
    with np.errstate(all="ignore"):
        return _climb(objective, theta, precision.copy(), groups)


def _climb(objective: Objective, theta: Array, precision: Array, groups: Sequence[Group]) -> Peak:
    patients, tolerance = objective.weights.sum(), _tolerance(objective, bool(groups))
    here, damping, decrement, converged = objective.expand(theta), 0.0, np.inf, False
    restricted, tilt = bool(groups and objective.model.likelihood.sharpness), np.zeros(len(theta))
    losses, gains = [-here.log_likelihood / patients], []
    network = isinstance(objective.model.function, Network)
    for count in range(_MOST_STEPS):
        # Far from the peak the quadratic says little about the scales.
        learning = bool(groups) and count < _SCALE_STEPS and decrement < 0.05 * patients
        whole, here = here, _spread_apart(objective, here) if restricted else here
        covariance = inverse(here.information + np.diag(precision))
        if restricted and count < _SCALE_STEPS:
            tilt = _restriction(objective, precision, covariance)
        target = theta + covariance @ (here.score + tilt - precision * theta)
        if learning:
            rescale(groups, precision, target, covariance)
        step, slope = target - theta, here.score + tilt - precision * theta
        decrement = float(step @ slope)
        if decrement < tolerance and (learning or not groups or count >= _SCALE_STEPS):
            converged = True
            break
        moved = _advance(objective, theta, here, precision, tilt, step, damping)
        if moved is None:
            converged = decrement < max(tolerance, 1e-3)
            break
        theta, here, damping, gain = moved
        losses.append(-here.log_likelihood / patients)
        gains.append(gain)
        # A network's valleys are curved and nearly flat, so it stops when they no longer pay.
        if network and len(gains) >= 10 and sum(gains[-10:]) < max(0.3, 1e-4 * patients):
            converged = True
            break
    log_likelihood = here.log_likelihood
    if converged and not network:
        # The last step is so short that the quadratic stands in for another pass over the rows.
        theta = theta + step
        log_likelihood += float(step @ (here.score - 0.5 * here.information @ step))
    here = _spread_apart(objective, here) if restricted else here
    covariance = inverse(here.information + np.diag(precision))
    if restricted and all(group.prior.leeway == 1 for group in groups):
        # A slight dependence on the spread is real. Leeway, where there is any, allows for more.
        joint = inverse(whole.information + np.diag(precision))
        covariance = joint if (np.diag(joint) < 1.5 * np.diag(covariance)).all() else covariance
    converged = converged and bool(np.isfinite(covariance).all())
    return Peak(theta, precision, covariance, log_likelihood, step, losses, converged)


def _restriction(objective: Objective, precision: Array, covariance: Array) -> Array:
    """The slope that integrating the coefficients out adds for a score's spread, as in REML.

    Without it, a flexible fit to few patients passes through every one, with no spread at all.
    One more degree of freedom than the fit has keeps it clear of that edge.
    """
    at, tilt = objective.model.function.size, np.zeros(len(precision))
    freedom = 1 + at - precision[:at] @ np.diag(covariance)[:at]
    tilt[at] = -0.5 * objective.model.likelihood.sharpness * freedom
    return tilt


def _spread_apart(objective: Objective, here: Expansion) -> Expansion:
    """The spread and the coefficients are about orthogonal, though a prior's pull hides it."""
    at, information = objective.model.function.size, here.information.copy()
    information[at, :at] = information[:at, at] = 0
    # A patient far from the fit can curve a bounded likelihood the wrong way.
    values, vectors = np.linalg.eigh(information[:at, :at])
    information[:at, :at] = (vectors * np.maximum(values, 0)) @ vectors.T
    return replace(here, information=information)


def _tolerance(objective: Objective, learning: bool) -> float:
    """How far, in squared standard errors, the peak may still be."""
    return max(1e-3, 1e-7 * len(objective.y)) if learning else 1e-10 * len(objective.y)


def _advance(
    objective: Objective,
    theta: Array,
    here: Expansion,
    precision: Array,
    tilt: Array,
    step: Array,
    damping: float,
) -> tuple[Array, Expansion, float, float] | None:
    """Take the step, damped (Levenberg) until it leads uphill. None if none does."""
    slope, outputs = here.score + tilt - precision * theta, objective.model.likelihood.outputs
    extras = objective.model.spans[outputs - 1].stop
    for _ in range(30):
        if damping:
            step = inverse(here.information + np.diag(precision + damping)) @ slope
        # Extras are logarithms, which a long step would overflow.
        step = step / max(1.0, np.abs(step[extras:]).max(initial=0) / 1.5)
        there = objective.expand(theta + step)
        prior_gain = step @ (tilt - precision * (theta + step / 2))
        gain = there.log_likelihood - here.log_likelihood + prior_gain
        if gain > 0 and np.isfinite(there.information).all():
            foreseen = step @ (slope - (here.information @ step + precision * step) / 2)
            damping *= max(0.2, 1 - (2 * min(float(gain / foreseen), 1.0) - 1) ** 3)
            return theta + step, there, damping if damping > 1e-4 else 0.0, float(gain)
        damping = max(4 * damping, 0.25)
    return None


def inverse(matrix: Array) -> Array:
    """The inverse of a symmetric matrix, with any downward curvature turned upward."""
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if not failed:
        root, _ = lapack.dtrtri(factor, lower=True)
        return root.T @ root
    values, vectors = np.linalg.eigh(np.nan_to_num(matrix))
    return (vectors / np.maximum(np.abs(values), 1e-12 * np.abs(values).max() + 1e-300)) @ vectors.T
