"""Whether predictions come true at the predicted rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort.variable import Variable
from ..engine.layout import Problem
from ..engine.regression import regress
from ..errors import DataError
from ..intervals import Score
from ..outcomes.families import family_named
from ..outcomes.scoring.judged import Judged
from ..posterior.effects import Change, effect
from ..posterior.joint_model import JointModel
from ..study.settings import Settings
from .folds import Predicted

_FEWEST_IN_BIN = 10
_MOST_BINS = 10


@dataclass(frozen=True)
class Calibration:
    slope: Score | None
    """1 is ideal; less means that predictions are too extreme. None if it cannot be estimated."""
    intercept: Score | None
    """With the slope held at 1. 0 is ideal; more means that predictions are too low."""
    curve: pd.DataFrame
    """A smooth `observed`, with `lower` and `upper`, at each `predicted`."""
    bins: pd.DataFrame
    """The mean `predicted` and `observed` in up to ten equal groups."""
    scale: int
    scale_words: str
    """These two are as the predictions' `Judged` has them."""
    is_relative: bool = False
    """If so it has only a slope: no intercept, and no row in `curve` or `bins`."""


def calibrate(judged: Judged) -> Calibration:
    """For one class or a score: what happened, regressed on what was predicted."""
    judged = judged.as_plain
    problem = _problem(judged)
    nothing = pd.DataFrame(columns=["predicted", "observed", "lower", "upper"], dtype=float)
    return Calibration(
        slope=_slope(problem),
        intercept=judged.calibration_intercept(),
        curve=nothing if judged.is_relative else _curve(judged, problem),
        bins=nothing if judged.is_relative else _bins(judged),
        is_relative=judged.is_relative,
        scale=judged.scale,
        scale_words=judged.scale_words,
    )


def calibration_slope(judged: Judged) -> Score | None:
    return _slope(_problem(judged.as_plain))


def _problem(judged: Judged) -> Problem:
    outcome = family_named(judged.calibration_family)((Variable("observed"),))
    return Problem(
        outcome=outcome.scaled_for(judged.observed),
        variables=[Variable("predicted")],
        x=judged.linked(judged.predicted),
        y=judged.observed,
        weights=judged.weights,
    )


def _slope(problem: Problem) -> Score | None:
    if np.ptp(problem.y) == 0:  # As for a class that none of a later cohort has.
        return None
    try:
        line = regress(problem, Settings("linear", "mle"))
    except DataError:
        return None
    slope = effect(line, Change("slope", "", 0), np.zeros(1), np.ones(1))
    return Score("slope", slope.estimate, slope.lower, slope.upper)


def _curve(judged: Judged, problem: Problem) -> pd.DataFrame:
    low, high = np.quantile(judged.predicted[0], [0.01, 0.99])
    grid = np.linspace(low, high, 60)
    smooth = JointModel(regress(problem, Settings("spline")))
    observed = Predicted.by(smooth, judged.linked(grid[None])).estimate.at(0)
    return pd.DataFrame(
        {
            "predicted": grid,
            "observed": observed.value,
            "lower": observed.lower,
            "upper": observed.upper,
        }
    )


def _bins(judged: Judged) -> pd.DataFrame:
    rows = len(judged.weights)
    count = int(np.clip(rows // _FEWEST_IN_BIN, 1, _MOST_BINS))
    ranks = np.argsort(np.argsort(judged.predicted[0], kind="stable"))
    bins = ranks * count // rows
    sizes = np.bincount(bins, judged.weights)
    sizes = np.where(sizes > 0, sizes, np.nan)
    return pd.DataFrame(
        {
            "predicted": np.bincount(bins, judged.weights * judged.predicted[0]) / sizes,
            "observed": np.bincount(bins, judged.weights * judged.observed[0]) / sizes,
        }
    )
