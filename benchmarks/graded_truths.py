"""Trials whose outcome is a grade, a count or an amount, drawn from known truths."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from core.arrays import Array

type Truth = Callable[[Array, Array, np.random.Generator], Array]
"""From each patient's prognosis, and the share of the drug's effect that they get."""
_CUTS = np.array([-2.2, -1.2, -0.4, 0.3, 1.2, 2.0])


def _rankin(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return np.searchsorted(_CUTS, rng.logistic(risk - 0.6 * drug)).astype(float)


def _one_end(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    """The drug helps the mildly ill, and does nothing about death."""
    cuts = _CUTS + drug[:, None] * np.array([1.0, 1.0, 0.8, 0.5, 0.1, 0.0])
    return (rng.logistic(risk)[:, None] > cuts).sum(axis=1).astype(float)


def _pain(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return rng.normal(5 + 1.5 * risk - 1.2 * drug, 2).round().clip(0, 10)


def _counts(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return rng.poisson(rng.gamma(1.5, np.exp(1.5 + 0.5 * risk - 0.4 * drug) / 1.5)).astype(float)


def _log_normal(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return rng.lognormal(8 + 0.5 * risk - 0.3 * drug, 1).round(2)


def _gamma(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return rng.gamma(1.5, np.exp(7 + 0.5 * risk - 0.3 * drug)).round(2)


def _with_zeros(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    has_any = rng.random(len(risk)) < expit(0.8 + 0.6 * risk - 0.4 * drug)
    return has_any * rng.lognormal(7 + 0.4 * risk - 0.2 * drug, 0.9).round()


def _days_free(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    """Those who die have 0, far from all the others."""
    survives = rng.random(len(risk)) < expit(0.9 - 0.5 * risk + 0.7 * drug)
    return survives * rng.normal(21 - risk, 3).round().clip(1, 28)


def _normal(risk: Array, drug: Array, rng: np.random.Generator) -> Array:
    return rng.normal(240 + 8 * risk - 5 * drug, 12).round()


TRUTHS: dict[str, Truth] = {
    "0 to 6": _rankin,
    "0 to 6, helped at one end": _one_end,
    "0 to 10": _pain,
    "counts": _counts,
    "log-Normal costs": _log_normal,
    "Gamma costs": _gamma,
    "costs with zeros": _with_zeros,
    "days free of a ventilator": _days_free,
    "Normal": _normal,
    "unequal spreads": _normal,
}
NOISY_ARM = "unequal spreads"
"""A fifth take the drug, and they scatter three times as widely, whether or not it works."""


def patients(truth: str, rows: int, seed: int, noise: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    columns = {
        "Age": rng.uniform(40, 85, rows),
        "Marker": rng.normal(size=rows),
        "Drug": (rng.random(rows) < (0.2 if truth == NOISY_ARM else 0.5)).astype(int),
    }
    return pd.DataFrame(columns | {f"X{4 + i}": rng.normal(size=rows) for i in range(noise)})


def outcomes(truth: str, table: pd.DataFrame, seed: int, works: bool = True) -> Array:
    rng = np.random.default_rng([seed, 2])
    age, marker, drug = (table[name].to_numpy(float) for name in ("Age", "Marker", "Drug"))
    risk = (age - 62) / 22 + 0.6 * np.tanh(marker)
    drawn = TRUTHS[truth](risk, drug * works, rng)
    return drawn + drug * rng.normal(0, 34, len(drug)).round() if truth == NOISY_ARM else drawn


def graded_trial(
    truth: str, rows: int, seed: int, works: bool = True, noise: int = 0
) -> pd.DataFrame:
    table = patients(truth, rows, seed, noise)
    return table.assign(Outcome=outcomes(truth, table, seed, works))


def repeated(truth: str, table: pd.DataFrame, count: int = 100_000) -> Array:
    """Many outcomes for each patient, a row each."""
    many = table.loc[table.index.repeat(count)]
    return outcomes(truth, many, seed=0).reshape(len(table), count)
