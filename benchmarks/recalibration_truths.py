"""Two hospitals whose true means are known, for every kind of outcome."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

PREDICTORS = ["Age", "Marker", "Sex", "Drug"]
TRUTHS = {
    "no change": (0.0, 1.0, 0.0),
    "a shifted level": (0.6, 1.0, 0.0),
    "a slope of 0.6": (0.3, 0.6, 0.0),
    "a changed effect": (0.0, 1.0, -0.7),
}
"""At the second hospital: the shift, the slope, and the change in the marker's effect."""
KEYWORDS: dict[str, dict[str, Any]] = {
    "bernoulli": {},
    "categorical": {},
    "ordinal": {},
    "negative-binomial": {"exposure": "Years", "time_unit": "years"},
    "amount": {},
    "normal": {},
    "beta": {},
    "kumaraswamy": {},
    "ordered-beta": {},
    "time-to-event": {"time": "Years", "event": 1, "censored": 0, "horizon": 3},
}
"""Of `core.fit`, beside the family."""


def hospital(
    truth: str, rows: int, seed: int, family: str = "bernoulli", years: float = 5
) -> tuple[pd.DataFrame, np.ndarray]:
    """Its patients, with the outcome `y`; and the truth of the first estimate of `predict`."""
    rng = np.random.default_rng(seed)
    age, marker = rng.normal(60, 10, rows).clip(30, 90), rng.normal(size=rows).clip(-3, 3)
    sex, drug = rng.integers(2, size=(2, rows))
    shift, slope, change = TRUTHS[truth]
    effects = 0.07 * (age - 60) + (0.7 + change) * marker + 0.4 * (sex - 0.5) - 0.8 * (drug - 0.5)
    columns, means = _outcome(family, shift - 0.5 + slope * effects, rng, years)
    patients = {"Age": age, "Marker": marker, "Sex": np.array(["F", "M"])[sex], "Drug": drug}
    return pd.DataFrame(patients | columns), means


def _outcome(
    family: str, f: np.ndarray, rng: np.random.Generator, years: float
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    rows = len(f)
    match family:
        case "bernoulli":
            return {"y": rng.binomial(1, expit(f))}, expit(f)
        case "categorical":
            chances = softmax([f, 0 * f, -f / 2], axis=0)
            return {"y": (chances.cumsum(axis=0) < rng.random(rows)).sum(axis=0)}, chances[0]
        case "ordinal":
            cuts = np.array([[-2], [-0.7], [0.3], [1.5]])
            grades = (f + rng.logistic(size=rows) > cuts).sum(axis=0)
            return {"y": grades}, expit(f - cuts).sum(axis=0)
        case "negative-binomial":
            watched, rate = rng.uniform(0.5, 2, rows), 2 * np.exp(f / 2)
            return {"y": rng.poisson(rng.gamma(3, watched * rate / 3)), "Years": watched}, rate
        case "amount":
            return {"y": 9 * np.exp(f / 3 + rng.normal(0, 0.4, rows))}, 9 * np.exp(f / 3 + 0.08)
        case "normal":
            return {"y": 120 + 8 * f + rng.normal(0, 10, rows)}, 120 + 8 * f
        case "time-to-event":
            event, other = 0.2 * np.exp(f / 1.5), 0.05
            waits = rng.exponential(size=(2, rows)) / np.stack([event, np.full(rows, other)])
            ends = np.vstack([np.minimum(rng.uniform(0, 3 * years, rows), years), waits])
            by_three = event / (event + other) * -np.expm1(-3 * (event + other))
            return {"y": ends.argmin(axis=0), "Years": ends.min(axis=0)}, by_three
    mean = expit(f / 2)
    scores = rng.beta(8 * mean, 8 * (1 - mean)).clip(1e-4, 1 - 1e-4)
    return {"y": scores.round(1) if family == "ordered-beta" else scores}, mean
