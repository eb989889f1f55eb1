"""A small arm may scatter more than the others, and has too few patients to show it.

So its mean is made at least as unsure as Welch has it: by the arm's own scatter, on the arm's own
degrees of freedom. Any distance from the fit to their plain mean counts too.
"""

import numpy as np

from ..arrays import Array
from ..intervals import student_factor
from .layout import Problem
from .model import Model
from .scales import Gaussian

_MOST_DEVIATION = 3.0
"""In f, beyond which the mean is no longer near a line in it."""
_STEP = 1e-3


def small_arm_errors(problem: Problem, model: Model, posterior: Gaussian) -> Array:
    """More columns for the root of θ's covariance: one for each small arm."""
    columns = [
        _lacking_error(model, posterior, problem.x[:, rows], problem.y[:, rows])
        for rows in problem.small_arms
    ]
    return np.reshape(columns, (-1, model.size)).T


def _lacking_error(model: Model, posterior: Gaussian, x: Array, y: Array) -> Array:
    """Along the direction in which θ moves with these patients' mean f."""
    outcome = model.outcome
    eta, jacobians = model.linearised(posterior.mean, model.formula.design(x))
    raised = np.vstack([eta[0] + _STEP, eta[1:]])
    # Not by `unlink`, which holds a mean at a ceiling, where it would seem not to move with f.
    linked = np.stack([outcome.linked_values(one)[0] for one in (eta, raised)])
    means, raised_means = outcome.scaling.to_user(outcome.link.inverse(linked))
    slope = (raised_means - means).mean() / _STEP
    if slope <= 0:
        return np.zeros(model.size)
    size = x.shape[1]
    errors = y[0] - means
    welch = errors.std(ddof=1) / np.sqrt(size) * student_factor(size - 1)
    needed = min(float(np.hypot(welch, errors.mean()) / slope), _MOST_DEVIATION) ** 2

    mean_design = jacobians[0].mean(axis=1)
    moves = posterior.covariance[:, model.spans[0]] @ mean_design
    variance = moves[model.spans[0]] @ mean_design
    return moves / variance * np.sqrt(max(needed - variance, 0))
