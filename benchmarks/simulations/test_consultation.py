import numpy as np
from scipy.special import expit

import core
from benchmarks.truths import trial
from core.cohort.ihh import true_probability
from tests.conftest import IHH, JOINT


def test_the_benefits_interval_covers_the_truth():
    covered, truth = [], expit(-1 + 2.5 * 0.8) - expit(-1)
    for seed in range(100):
        found = core.fit(trial("straight", 400, seed), "y", ["Age", "Dose"]).benefit(
            {"Age": 50, "Dose": 0.8}
        )
        covered.append(found.lower[0] <= truth <= found.upper[0])
    assert 0.9 <= np.mean(covered) <= 0.99


def test_the_joint_model_is_closer_to_the_truth_and_covers_it():
    errors, covered = [], []
    for seed in range(1, 9):
        data = core.simulate_cohort(2000, seed)
        asked = data[["Age", "Dose"]][:400]
        truth = true_probability(asked.Age, asked.Dose)
        alone, joint = (core.fit(data, **roles).predict(asked) for roles in (IHH, JOINT))
        errors.append([np.sqrt(np.mean((found.estimate - truth) ** 2)) for found in (alone, joint)])
        covered.append(np.mean((joint.lower <= truth) & (truth <= joint.upper)))
    alone, joint = np.mean(errors, axis=0)
    assert joint < 0.015 < alone and 0.9 <= np.mean(covered) <= 0.99


def test_optional_columns_of_noise_cost_under_a_tenth():
    errors = []
    for seed in range(8):
        data = trial("saturating", 1000, seed)
        data[["A", "B", "C"]] = np.random.default_rng([seed, 9]).normal(size=(1000, 3))
        fits = (core.fit(data, "y", ["Age", "Dose"], optional=names) for names in ([], list("ABC")))
        errors.append(
            [
                np.sqrt(np.mean((fit.predict(data[["Age", "Dose"]]).estimate - data.p) ** 2))
                for fit in fits
            ]
        )
    assert np.mean(errors, axis=0)[1] < 1.1 * np.mean(errors, axis=0)[0]
