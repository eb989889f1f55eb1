"""A fitted model along one or two predictors, for a patient who is typical in all else."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..inference.belief import Belief
from ..inference.fitted import Fit
from ..inference.support import OUTSIDE
from ..models.variables import Variable


@dataclass(frozen=True)
class Surface:
    variables: list[Variable]
    grids: list[Array]
    values: Array
    """Estimate, lower and upper, then an axis for each variable. NaN where there is no support."""


def surface(
    fit: Fit, names: list[str], focus: int = 0, points: int = 40, blank: bool = True
) -> Surface:
    indices = [fit.roles.predictors.index(name) for name in names]
    axes = [fit.support.axes[index] for index in indices]
    grids = [np.linspace(axis.low, axis.high, axis.levels or points) for axis in axes]
    mesh = np.meshgrid(*grids, indexing="ij")
    x = np.repeat(fit.typical, mesh[0].size, axis=1)
    x[indices] = [own.ravel() for own in mesh]
    values = fit.chain.summarise(Belief.interval, x)[:, focus, :, 0]
    if blank:
        values[:, fit.support.assess(x).verdicts == OUTSIDE] = np.nan
    return Surface(
        [fit.variables[index] for index in indices], grids, values.reshape(3, *mesh[0].shape)
    )
