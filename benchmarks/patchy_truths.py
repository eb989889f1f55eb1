"""Cohorts with a known truth, as registries are: with gaps, repeated visits, or many sites."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

PREDICTORS = ["Age", "Pressure", "Marker", "Smoker", "Weight", "Dose"]
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def patients(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Related numeric, skewed and binary predictors."""
    common = rng.normal(size=rows)
    age, pressure, marker, smoker, weight = 0.65 * common + 0.76 * rng.normal(size=(5, rows))
    return pd.DataFrame(
        {
            "Age": 30 + 50 * ndtr(age),
            "Pressure": 130 + 15 * pressure,
            "Marker": np.exp(1 + 0.8 * marker),
            "Smoker": (smoker > 0.4).astype(float),
            "Weight": 75 + 12 * weight.clip(-3, 3),
            "Dose": rng.uniform(0, 1, rows),
        }
    )


def linear_predictor(data: pd.DataFrame, curved: bool = False) -> np.ndarray:
    pressure = (data.Pressure - 130) / 15
    f = -0.03 * (data.Age - 55) + 0.5 * (np.log(data.Marker) - 1) - 0.7 * data.Smoker
    f += 1.5 * data.Dose - 0.6 + (0.6 - 0.6 * pressure**2 if curved else 0.5 * pressure)
    return f.to_numpy()


def with_outcome(
    data: pd.DataFrame, f: np.ndarray, kind: str, rng: np.random.Generator
) -> pd.DataFrame:
    """`y`, and its true mean `p`."""
    if kind == "binary":
        return data.assign(y=(rng.random(len(f)) < expit(f)).astype(float), p=expit(f))
    if kind == "count":
        return data.assign(
            y=rng.poisson(np.exp(f / 2) * rng.gamma(4, 1, len(f))), p=4 * np.exp(f / 2)
        )
    if kind == "grade":
        return data.assign(y=np.searchsorted([-1, 0, 1], rng.logistic(f)), p=expit(f))
    if kind == "time":
        death, seen = rng.exponential(np.exp(-f / 1.5)), rng.uniform(0.5, 3, len(f))
        chance = -np.expm1(-np.exp(f / 1.5))
        return data.assign(y=1.0 * (death < seen), Years=np.minimum(death, seen), p=chance)
    return data.assign(y=rng.normal(f, 0.5), p=f)


def gappy(
    rows: int, seed: int, kind: str = "binary", curved: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cohort as recorded, and whole. Four columns lack a quarter, by the outcome and age."""
    rng = np.random.default_rng([seed, 15])
    data = patients(rows, rng)
    whole = with_outcome(data, linear_predictor(data, curved), kind, rng)
    outcome = ((whole.y.rank() - rows / 2) / whole.y.rank().std()).to_numpy()
    chances = expit(-1.35 - 0.9 * outcome + 0.03 * (whole.Age.to_numpy() - 55))
    recorded = whole.copy()
    for name in ("Pressure", "Marker", "Smoker", "Weight"):
        recorded.loc[rng.random(rows) < chances, name] = np.nan
    return recorded, whole


def visited(
    count: int,
    seed: int,
    kind: str = "binary",
    spread: float = 1.5,
    slopes: float = 0.0,
    visits: int = 5,
) -> pd.DataFrame:
    """The dose changes at each visit. `p` is the true mean over patients, and `control` at 0."""
    rng = np.random.default_rng([seed, 16])
    data = patients(count, rng).rename_axis("Patient ID").reset_index()
    data = data.loc[data.index.repeat(visits)].reset_index(drop=True)
    data["Visit"] = np.tile(np.arange(visits), count)
    data["Dose"] = rng.uniform(0, 1, len(data))
    own, own_slope = rng.normal(size=(2, count)).repeat(visits, axis=1)
    f = linear_predictor(data)
    data = with_outcome(
        data, f + spread * own + slopes * own_slope * data.Dose.to_numpy(), kind, rng
    )

    def mean(f: np.ndarray, dose: np.ndarray) -> np.ndarray:
        at_nodes = f[:, None] + np.hypot(spread, slopes * dose)[:, None] * _NODES
        means = with_outcome(pd.DataFrame(), at_nodes.ravel(), kind, rng).p.to_numpy()
        return means.reshape(at_nodes.shape) @ _WEIGHTS / _WEIGHTS.sum()

    dose = data.Dose.to_numpy()
    return data.assign(p=mean(f, dose), control=mean(f - 1.5 * dose, 0 * dose))


def multicentre(
    rows: int, sites: int, seed: int, effect: float = 1.0, confounding: float = 0.0
) -> pd.DataFrame:
    """Sites of unequal size. With `confounding`, the better ones treat more."""
    rng = np.random.default_rng([seed, 17])
    sizes = rng.lognormal(0, 1, sites)
    site = rng.choice(sites, rows, p=sizes / sizes.sum())
    quality = rng.normal(0, 0.7, sites)[site]
    age = rng.uniform(30, 80, rows)
    drug = 1.0 * (rng.random(rows) < expit(confounding * quality))
    data = pd.DataFrame({"Age": age, "Drug": drug, "Site": [f"S{number}" for number in site]})
    f = -0.03 * (age - 55) + effect * (drug - 0.5)
    return with_outcome(data, f + quality, "binary", rng).assign(f=f)
