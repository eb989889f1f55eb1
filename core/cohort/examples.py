"""Fictional cohorts, one for each kind of outcome. `data/` holds each as it is drawn here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from .ihh import DEMONSTRATION_FILE

_PATIENTS = 400


@dataclass(frozen=True)
class Example:
    title: str
    file_name: str
    outcome: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]

    @property
    def path(self) -> Path:
        return DEMONSTRATION_FILE.with_name(self.file_name)

    def draw(self) -> pd.DataFrame:
        rng = np.random.default_rng(0)
        patients = {
            "Patient ID": np.arange(1, _PATIENTS + 1),
            "Age": rng.integers(30, 86, _PATIENTS),
            "Sex": rng.choice(["Female", "Male"], _PATIENTS),
        }
        return self.outcome(pd.DataFrame(patients), rng)


def _relapse(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    arm = rng.choice(["Placebo", "Drug"], _PATIENTS)
    chance = expit(0.03 * (patients.Age - 60) - 1.0 * (arm == "Drug"))
    return patients.assign(Arm=arm, Relapse=np.where(rng.random(_PATIENTS) < chance, "Yes", "No"))


def _discharge(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    arm = rng.choice(["Usual care", "Early therapy"], _PATIENTS)
    age = (patients.Age - 60) / 15
    logits = np.column_stack([0.5 + 0.9 * (arm == "Early therapy"), 0.3 * age, age - 0.5])
    places = np.array(["Home", "Rehabilitation", "Nursing home"])
    drawn = rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    return patients.assign(Arm=arm, Outcome=places[drawn])


def _pressure(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    dose = rng.choice([0, 5, 10, 20, 40], _PATIENTS)
    before = rng.normal(130 + 0.4 * patients.Age, 10).round()
    after = rng.normal(30 + 0.8 * before - 18 * dose / (dose + 10), 8).round()
    columns = {"Systolic before (mmHg)": before, "Dose (mg)": dose, "Systolic after (mmHg)": after}
    return patients.assign(**{name: values.astype(int) for name, values in columns.items()})


def _pain(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    dose = rng.choice([0, 25, 50, 75, 100], _PATIENTS)
    pain = rng.normal(62 - 0.4 * dose + 0.2 * (patients.Age - 60), 22).clip(0, 100).round()
    return patients.assign(**{"Dose (mg)": dose, "Pain score": pain.astype(int)})


def _recurrence(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    arm = rng.choice(["Placebo", "Drug"], _PATIENTS)
    age = (patients.Age - 60) / 15
    relapse = 100 * rng.weibull(0.9, _PATIENTS) * np.exp(-0.7 * age + 0.9 * (arm == "Drug"))
    death = 260 * rng.weibull(1.4, _PATIENTS) * np.exp(-0.6 * age)
    ends = np.stack([rng.uniform(48, 150, _PATIENTS), relapse, death])
    status = np.array(["No event", "Relapse", "Death"])[ends.argmin(axis=0)]
    return patients.assign(
        Arm=arm, **{"Follow-up (months)": ends.min(axis=0).round(1)}, Status=status
    )


def _stroke(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    arm = rng.choice(["Usual care", "Clot removal"], _PATIENTS)
    disability = rng.logistic((patients.Age - 60) / 18 - 0.9 * (arm == "Clot removal"))
    grades = np.searchsorted([-2.6, -1.5, -0.6, 0.2, 1.1, 1.7], disability)
    return patients.assign(Arm=arm, **{"Rankin outcome": grades})


def _seizures(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    dose = rng.choice([0, 100, 200, 400], _PATIENTS)
    months = rng.integers(2, 13, _PATIENTS)
    rate = rng.gamma(1.5, np.exp(1.1 - 0.01 * (patients.Age - 60) - 1.2 * dose / (dose + 200)))
    columns = {"Dose (mg)": dose, "Months observed": months, "Seizures": rng.poisson(months * rate)}
    return patients.assign(**columns)


def _stay(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    arm = rng.choice(["Usual care", "Enhanced recovery"], _PATIENTS)
    log_days = 1.9 + 0.015 * (patients.Age - 60) - 0.3 * (arm == "Enhanced recovery")
    days = np.ceil(rng.lognormal(log_days, 0.7)).astype(int)
    return patients.assign(Arm=arm, **{"Stay (days)": days})


EXAMPLES = (
    Example("A yes or a no: relapse in a two-arm trial", "example-relapse.csv", _relapse),
    Example("Time to an event: relapse over ten years", "example-follow-up.csv", _recurrence),
    Example("Several classes: where patients go next", "example-discharge.csv", _discharge),
    Example("Grades: the Rankin scale after a stroke", "example-stroke.csv", _stroke),
    Example("A count: seizures a month, by dose", "example-seizures.csv", _seizures),
    Example("A skewed amount: days in hospital", "example-stay.csv", _stay),
    Example("A measurement: blood pressure by dose", "example-blood-pressure.csv", _pressure),
    Example("A score with bounds: pain from 0 to 100", "example-pain.csv", _pain),
)
