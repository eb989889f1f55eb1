"""The mean outcome over many patients, had they all had one treatment or another.

The patients are the particles of one prediction, so the interval is that of any other estimate.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..applicability.ranges import StudiedRange
from ..arrays import Array, thinned
from ..cohort.names import label
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..intervals import Interval
from .estimate import Estimate
from .grids import make_grid
from .particles import Particles
from .prediction import Prediction

AS_GIVEN = "as given"
_FEWEST_AVERAGED = 5000
_THINNING = 20
"""Beyond that many rows one in this many is averaged, which errs far less than the fit does."""


class AverageBenefit(NamedTuple):
    treatments: tuple[str, ...]
    """Each arm or dose but the control; or, for a dose with many values, `AS_GIVEN`."""
    benefits: Interval
    """By class and treatment."""


class Contrast(NamedTuple):
    """Each array is by class."""

    treated: Array
    control: Array
    benefit: Interval


@dataclass(frozen=True, eq=False)
class Population:
    """`x` has no gaps."""

    regression: Regression
    x: Array
    weights: Array
    treatment: int
    control: float

    def among(self, rows: np.ndarray | slice) -> Population:
        return replace(self, x=self.x[:, rows], weights=self.weights[rows])

    def contrast(self, value: float | None) -> Contrast:
        """Everyone at this value of the treatment. With None, the treated at their own."""
        rows = np.flatnonzero((value is not None) | (self.x[self.treatment] != self.control))
        most = max(_FEWEST_AVERAGED, len(rows) // _THINNING // self.regression.outcome.cost)
        patients = self.among(rows[thinned(len(rows), most)])
        treated, control = patients._mean(value), patients._mean(self.control)
        benefit = treated.minus(control).map(np.ravel)
        return Contrast(treated.value.ravel(), control.value.ravel(), benefit)

    def _mean(self, value: float | None) -> Estimate:
        """From the quick fit, even if there are draws, which would each need every patient."""
        regression = replace(self.regression, sampling=None)
        x, weights = self.x[:, None].copy(), self.weights[None]
        if value is not None:
            x[self.treatment] = value
        particles = Particles(x, weights / weights.sum(), scores=[])
        grid = make_grid(regression.model, x, treatment=None, tried=None)
        return Prediction(regression, particles, grid, has_control=False).estimate


def compared_values(studied: StudiedRange, control: float) -> list[float | None]:
    """What `Population.contrast` is asked for a treatment."""
    if studied.is_continuous:
        return [None]
    return [value for value in studied.values or range(studied.levels) if value != control]


def average_benefit(
    population: Population, variable: Variable, values: list[float | None]
) -> AverageBenefit | None:
    """For some of the `compared_values`. None if there is nothing to compare."""
    if not values or (population.x[population.treatment] == population.control).all():
        return None
    names = (
        AS_GIVEN if value is None else label(variable.decode(np.array([value])).tolist()[0])
        for value in values
    )
    benefits = np.array([population.contrast(value).benefit for value in values])
    return AverageBenefit(tuple(names), Interval(*benefits.transpose(1, 2, 0)))
