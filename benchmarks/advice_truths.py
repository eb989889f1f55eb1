"""Simulated cohorts in which it is known who benefits, and who is ordinary."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.typing import ArrayLike
from scipy.special import expit

PREDICTORS = ["Marker", "X1", "X2", "X3", "X4"]
LOG_ODDS_RATIOS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "constant": lambda d: 0.8 + 0 * d.X1,
    "only with the marker": lambda d: 1.5 * d.Marker,
    "weakly, only with the marker": lambda d: 0.9 * d.Marker,
    "only above a threshold": lambda d: 1.4 * (d.X1 > 0),
    "a little with each": lambda d: 0.6 + 0.3 * (d.X1 - d.X2 + d.X3 - d.X4),
}


def marker_trial(truth: str, rows: int, seed: int, predictors: int = 5) -> pd.DataFrame:
    """A randomised `Drug`, the outcome `y`, and each patient's true `benefit`."""
    rng = np.random.default_rng([seed, 16])
    numbers = {f"X{index}": rng.normal(size=rows) for index in range(1, predictors)}
    data = pd.DataFrame({"Marker": rng.binomial(1, 0.4, rows), **numbers})
    data["Drug"] = rng.binomial(1, 0.5, rows)
    untreated = -0.6 + 0.2 * data.Marker + 0.5 * data.X1 - 0.4 * data.X2 + 0.2 * data.X3
    effect = LOG_ODDS_RATIOS[truth](data)
    data["y"] = rng.binomial(1, expit(untreated + effect * data.Drug))
    return data.assign(benefit=expit(untreated + effect) - expit(untreated))


def glm_benefits(data: pd.DataFrame, interacts: bool) -> np.ndarray:
    """Each patient's, by a logistic regression with all of the drug's interactions or none."""
    others = sm.add_constant(data.drop(columns=["Drug", "y", "benefit"])).to_numpy(float)

    def design(drug: ArrayLike) -> np.ndarray:
        return np.hstack(
            [others, (others if interacts else others[:, :1]) * np.reshape(drug, (-1, 1))]
        )

    fitted = sm.Logit(data.y, design(data.Drug)).fit(disp=0)
    return fitted.predict(design(np.ones(len(data)))) - fitted.predict(design(np.zeros(len(data))))


def ordinary_patients(kind: str, rows: int, predictors: int, seed: int) -> pd.DataFrame:
    """The last predictor is a `Dose`. The outcome `y` is noise."""
    rng = np.random.default_rng([seed, 18])
    values = rng.normal(size=(rows, predictors - 1))
    if kind != "normal":
        values = 0.7 * values + 0.7 * rng.normal(size=(rows, 1))
    if kind == "skewed and correlated":
        values = np.exp(0.7 * values)
    if kind == "mixed":
        values[:, 1::3] = values[:, 1::3] > 0.5
        values[:, 2::3] = rng.poisson(2 * np.exp(values[:, 2::3] / 2))
    data = pd.DataFrame(values).add_prefix("X")
    return data.assign(Dose=rng.uniform(size=rows), y=rng.binomial(1, 0.4, rows))


def confounded(kind: str, rows: int, seed: int) -> pd.DataFrame:
    """A `Drug` with no effect on `y`, given more often to those who do well anyway."""
    rng = np.random.default_rng([seed, 17])
    if kind == "by site":
        site = rng.integers(60, size=rows)
        data = pd.DataFrame({"Age": rng.normal(60, 10, rows), "Ward": [f"W{n}" for n in site]})
        prognosis = rng.normal(0, 0.7, 60)[site]
        choice = 1.8 * prognosis
    elif kind == "by 40 columns":
        data = pd.DataFrame(rng.normal(size=(rows, 40))).add_prefix("X")
        prognosis = choice = 0.15 * data.sum(axis=1).to_numpy()
    else:
        data = pd.DataFrame(rng.normal(size=(rows, 5))).add_prefix("X")
        choice = (data.X0**2 + data.X1**2 - 2).to_numpy() / 2
        prognosis = 0.35 * choice
    return data.assign(Drug=rng.binomial(1, expit(choice)), y=rng.binomial(1, expit(prognosis)))
