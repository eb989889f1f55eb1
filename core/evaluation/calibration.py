"""Whether predicted chances come true at that rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from ..arrays import Array
from ..errors import DataError
from ..inference import coefficients
from ..inference.belief import Belief
from ..inference.chain import Chain
from ..inference.fitted import Score
from ..inference.regression import Regression, Task, regress
from ..inference.settings import Settings
from ..models.variables import Response, Variable
from .scores import Judged

_FEWEST_IN_BIN = 10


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


def calibrate(judged: Judged) -> Calibration:
    """For one class or a score. A chance is calibrated on the log-odds scale."""
    predicted, y, weights = judged.predicted[0], judged.observed[0], judged.weights
    x = logit(np.clip(predicted, 1e-9, 1 - 1e-9)) if judged.classes else predicted
    response = (
        Response("bernoulli", 2)
        if judged.classes
        else Response("normal", 0, float(y.mean()), float(y.std()) or 1.0)
    )
    task = Task(response, (0,), [Variable("prediction")], x[None], y, weights)
    low, high = np.quantile(predicted, [0.01, 0.99])
    grid = np.linspace(low, high, 60)
    smooth = Chain((), regress(task, Settings("spline")), None)
    at = logit(np.clip(grid, 1e-9, 1 - 1e-9)) if judged.classes else grid
    observed, lower, upper = smooth.summarise(Belief.interval, at[None])[:, 0, :, 0]
    count = int(np.clip(len(y) // _FEWEST_IN_BIN, 1, 10))
    group = np.argsort(np.argsort(predicted, kind="stable")) * count // len(y)
    means = (
        np.bincount(group, weights * own) / np.bincount(group, weights) for own in (predicted, y)
    )
    return Calibration(
        _slope(task),
        _offset(x, y, weights) if judged.classes else judged.mean("intercept", y - predicted),
        pd.DataFrame({"predicted": grid, "observed": observed, "lower": lower, "upper": upper}),
        pd.DataFrame(dict(zip(("predicted", "observed"), means, strict=True))),
    )


def _slope(task: Task) -> Score | None:
    try:
        line: Regression = regress(task, Settings("linear", "mle"))
    except DataError:
        return None
    mix = np.array([task.response.width])
    value, _, lower, upper = coefficients.contrast(line, mix, np.ones(1), np.zeros(1)).tolist()
    return Score("slope", value, lower, upper)


def _offset(x: Array, y: Array, weights: Array) -> Score | None:
    """The shift in log-odds that makes the expected count of events the observed one."""
    from scipy.optimize import brentq  # Slow to import, and not needed for the first page.

    if y.min() == y.max():
        return None
    shift = float(brentq(lambda shift: (expit(x + shift) - y) @ weights, -60, 60))
    chance = expit(x + shift)
    reach = float(ndtri(0.975) / np.sqrt((chance * (1 - chance)) @ weights))
    return Score("intercept", shift, shift - reach, shift + reach)
