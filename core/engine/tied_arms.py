"""An arm whose n patients all have one score shows no scatter, so its mean would seem certain.

By the rule of three, up to 3 in n of later patients may yet be like those of the other arms. The
interval is made to reach that far.
"""

import numpy as np

from ..arrays import Array, Indices
from ..intervals import Z
from .layout import Problem
from .model import Model
from .scales import Gaussian

_MOST_SHARE = 0.5


def tied_arm_errors(problem: Problem, model: Model, posterior: Gaussian) -> Array:
    """More columns for the root of θ's covariance: one for each tied arm."""
    columns = [_lacking_error(problem, model, posterior, rows) for rows in problem.tied_arms]
    return np.reshape(columns, (-1, model.size)).T


def _lacking_error(problem: Problem, model: Model, posterior: Gaussian, rows: Indices) -> Array:
    """Along the direction in which θ moves with these patients' linked mean."""
    outcome = model.outcome
    eta, jacobians = model.linearised(posterior.mean, model.formula.design(problem.x[:, rows]))
    linked = outcome.linked_means(eta)
    gradient = np.zeros(model.size)
    for span, jacobian, slopes in zip(model.spans, jacobians, linked.slopes[:, 0], strict=False):
        gradient[span] = jacobian @ slopes / len(rows)
    moves = posterior.covariance @ gradient
    if (variance := moves @ gradient) <= 0:
        return np.zeros(model.size)
    furthest = outcome.link.forward(outcome.scaling.to_model(_furthest_mean(problem, rows)))
    needed = (furthest - linked.values.mean()) / Z
    return moves / variance * np.sqrt(max(needed**2 - variance, 0))


def _furthest_mean(problem: Problem, rows: Indices) -> Array:
    scores = problem.outcome.observed(problem.y)[0]
    tie = scores[rows[0]]
    share = min(3 / problem.weights[rows].sum(), _MOST_SHARE)
    return tie + share * (scores - tie).sum() / max(np.count_nonzero(scores - tie), 1)
