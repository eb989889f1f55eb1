"""Trials with follow-up, whose true chances by any time are known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

type Hazards = tuple[np.ndarray, np.ndarray | float]
"""The cumulative hazards of the event and of what competes with it, by patient and time."""
type Truth = Callable[[np.ndarray, np.ndarray, np.ndarray], Hazards]
"""Of the years, a patient's prognostic score, and 1 for one who had a working drug."""
_YEARS = np.linspace(0, 10, 401)


def _proportional(years: np.ndarray, score: np.ndarray, drug: np.ndarray) -> Hazards:
    return (years / 7) ** 1.3 * np.exp(score - 0.5 * drug), 0.0


def _crossing(years: np.ndarray, score: np.ndarray, drug: np.ndarray) -> Hazards:
    """As after surgery: more early deaths, and fewer late ones."""
    return (years / 3) ** (1.3 - 0.6 * drug) * np.exp(score - 0.9), 0.0


def _cured(years: np.ndarray, score: np.ndarray, drug: np.ndarray) -> Hazards:
    uncured = expit(0.2 + 1.3 * score - 0.8 * drug)
    return -np.log1p(uncured * np.expm1(-((years / 1.8) ** 1.4))), 0.0


def _competing(years: np.ndarray, score: np.ndarray, drug: np.ndarray) -> Hazards:
    return (years / 8) ** 0.8 * np.exp(score - 0.6 * drug), (years / 9) ** 1.6 * np.exp(0.6 * score)


TRUTHS: dict[str, Truth] = {
    "proportional": _proportional,
    "crossing": _crossing,
    "cured": _cured,
    "competing": _competing,
}
CENSORING = ("random", "by arm", "by age")


def followed_trial(
    truth: str, rows: int, seed: int, censoring: str = "random", works: bool = True, noise: int = 0
) -> pd.DataFrame:
    """`Status` is 0 for the censored, 1 for the event and 2 for one that competes with it."""
    rng = np.random.default_rng([seed, 13])
    data = pd.DataFrame({"Age": rng.uniform(40, 85, rows), "Marker": rng.normal(size=rows)})
    data["Drug"] = rng.integers(2, size=rows)
    for index in range(noise):
        data[f"X{index + 4}"] = rng.normal(size=rows)
    longest = {
        "random": np.full(rows, 12.0),
        "by arm": np.where(data.Drug == 1, 7.0, 16.0),
        "by age": 16 - 0.2 * (data.Age - 40),
    }[censoring]
    seen = np.minimum(rng.uniform(0, longest), _YEARS[-1])
    waits = rng.exponential(size=(2, rows))
    ends = np.empty((2, rows))
    for start in range(0, rows, 10_000):
        part = slice(start, start + 10_000)
        for cause, hazard in enumerate(_hazards(truth, data[part], works)):
            ends[cause, part] = _reached(hazard, waits[cause, part])
    first = ends.min(axis=0)
    status = np.where(first <= seen, ends.argmin(axis=0) + 1, 0)
    return data.assign(Years=np.minimum(first, seen), Status=status)


def true_risk(truth: str, patients: pd.DataFrame, by: float, works: bool = True) -> np.ndarray:
    event, competing = _hazards(truth, patients, works)
    free = np.exp(-event - competing)
    shares = np.diff(event) / np.maximum(np.diff(event + competing), 1e-300)
    return (-np.diff(free) * shares)[:, _YEARS[1:] <= by + 1e-9].sum(axis=1)


def _hazards(truth: str, patients: pd.DataFrame, works: bool) -> list[np.ndarray]:
    age = (patients.Age.to_numpy() - 62) / 13
    score = 0.45 * age + 0.12 * age**2 + 0.4 * np.tanh(patients.Marker.to_numpy())
    drug = patients.Drug.to_numpy() * works
    return list(np.broadcast_arrays(*TRUTHS[truth](_YEARS, score[:, None], drug[:, None])))


def _reached(hazards: np.ndarray, waits: np.ndarray) -> np.ndarray:
    """When each cumulative hazard reaches its patient's wait; infinite if it never does."""
    passed = ((waits[:, None] - hazards[:, :-1]) / np.maximum(np.diff(hazards), 1e-300)).clip(0, 1)
    return np.where(hazards[:, -1] > waits, passed @ np.diff(_YEARS), np.inf)
