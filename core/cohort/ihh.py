"""The fictional IHH telekinesis cohort: its generator, and the truth behind it.

The scenario is from Yaniv Yacoby's *Probabilistic Foundations of Machine Learning*.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, ndtr, ndtri

from .reader import BUILT_IN, read_cohort
from .table import Cohort

DEMONSTRATION_FILE = BUILT_IN / "ihh-demonstration.csv"
DEMONSTRATION_NAME = "IHH demonstration cohort"
EXAMPLE_PATIENT = {"Age": 45.0, "Dose": 0.35}
"""Whom the demonstration opens with: the dose matters to them."""

_ABILITY_NOISE = 0.03
_ability_by_age = np.polynomial.Polynomial.fit(
    [0, 10, 20, 40, 60, 80, 90], np.array([-3, 14.0859375, 5, -3, -9, -19, -11.7890625]) / 30, 6
)


def _chance(ability: ArrayLike, dose: ArrayLike) -> NDArray[np.float64]:
    return expit(30 * np.asarray(ability) + 10 * np.asarray(dose))


def simulate_cohort(n: int = 2000, seed: int = 0) -> pd.DataFrame:
    """Draw `n` fictional patients. The defaults give the built-in demonstration cohort."""
    rng = np.random.default_rng(seed)
    age = 20 + 20 * ndtri(rng.uniform(ndtr(-1), ndtr(4), n))
    dose = rng.uniform(0, 1, n)
    glow = rng.normal(1 - age / 100, 0.05)
    ability = rng.normal(_ability_by_age(age), _ABILITY_NOISE)
    columns = {
        "Patient ID": np.arange(n),
        "Age": age,
        "Dose": dose,
        "Glow": glow,
        "Telekinetic-Ability": ability,
        "Control-Before": rng.binomial(1, _chance(ability, 0)),
        "Control-After": rng.binomial(1, _chance(ability, dose)),
    }
    return pd.DataFrame(columns).round(6)


def true_probability(age: ArrayLike, dose: ArrayLike) -> NDArray[np.float64]:
    """The chance of control after treatment given age and dose. For checking models only."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    ability = _ability_by_age(np.asarray(age))[..., None] + _ABILITY_NOISE * nodes
    return _chance(ability, np.asarray(dose)[..., None]) @ (weights / weights.sum())


def demonstration_cohort() -> Cohort:
    """The built-in cohort of 2,000 fictional patients."""
    return read_cohort(DEMONSTRATION_FILE, name=DEMONSTRATION_NAME)
