"""An arm whose n patients all have one score shows no scatter, so its mean would seem certain.

By the rule of three, up to 3 in n of later patients may yet be like those of the other arms. The
interval is made to reach that far.
"""

import numpy as np

from ..arrays import Array, Indices
from ..intervals import Z
from .layout import Problem
from .model import Model

_MOST_SHARE = 0.5


def tied_arm_errors(problem: Problem, model: Model, theta: Array, covariance: Array) -> Array:
    """More columns for the root of θ's covariance: one for each tied arm."""
    return np.column_stack(
        [_lacking_error(problem, model, theta, covariance, rows) for rows in problem.tied_arms]
    )


def _lacking_error(
    problem: Problem, model: Model, theta: Array, covariance: Array, rows: Indices
) -> Array:
    """Along the direction in which θ moves with these patients' linked mean."""
    outcome = model.outcome
    eta, jacobians = model.linearised(theta, model.formula.design(problem.x[:, rows]))
    linked = outcome.linked_means(eta)
    gradient = np.zeros(model.size)
    for span, jacobian, slopes in zip(model.spans, jacobians, linked.slopes[:, 0], strict=False):
        gradient[span] = jacobian @ slopes / len(rows)
    moves = covariance @ gradient
    if (variance := moves @ gradient) <= 0:
        return np.zeros(model.size)
    furthest = outcome.link.forward(outcome.scaling.to_model(_furthest_mean(problem, rows)))
    needed = (furthest - linked.values.mean()) / Z
    return moves / variance * np.sqrt(max(needed**2 - variance, 0))


def _furthest_mean(problem: Problem, rows: Indices) -> Array:
    """Towards the other patients' scores, by their usual distance."""
    scores = problem.outcome.observed(problem.y)[0]
    tie = scores[rows[0]]
    distances = scores - tie
    usual = np.abs(distances).sum() / max(np.count_nonzero(distances), 1)
    share = min(3 / problem.weights[rows].sum(), _MOST_SHARE)
    return tie + np.copysign(share * usual, distances.sum())
