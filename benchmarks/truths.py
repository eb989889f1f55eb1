"""Simulated cohorts whose true probabilities are known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

type Truth = Callable[[np.ndarray, np.ndarray], np.ndarray]

TRUTHS: dict[str, Truth] = {
    "straight": lambda age, dose: -1 - 0.04 * (age - 50) + 2.5 * dose,
    "saturating": lambda age, dose: -2 - 0.03 * (age - 50) + 3.5 * dose / (dose + 0.12),
    "rising then falling": lambda age, dose: 1.2 - 0.02 * (age - 50) - 12 * (dose - 0.55) ** 2,
    "interacting": lambda age, dose: -1.2 + 3 * np.exp(-(((dose - age / 100) / 0.3) ** 2)),
    "no effect": lambda age, dose: -0.5 + 0 * age,
}


def trial(truth: str, rows: int, seed: int, predictors: int = 2) -> pd.DataFrame:
    """Age, Dose, any further predictors X3, X4, ..., the true chance `p`, and the outcome `y`."""
    rng = np.random.default_rng(seed)
    age, dose = 18 + 70 * rng.beta(2.5, 2.5, rows), rng.uniform(size=rows)
    others = {f"X{index}": rng.normal(size=rows) for index in range(3, predictors + 1)}
    logit = TRUTHS[truth](age, dose)
    for index, values in enumerate(list(others.values())[:6]):
        logit = logit + 0.3 * (np.sin(1.5 * values) if index % 2 else values)
    chance = expit(logit)
    return pd.DataFrame(
        {"Age": age, "Dose": dose, **others, "p": chance, "y": rng.binomial(1, chance)}
    )
