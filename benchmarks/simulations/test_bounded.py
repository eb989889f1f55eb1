import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from tests.conftest import coverage


@pytest.mark.parametrize("rows", [8, 20, 40])
@pytest.mark.parametrize("family", ["normal", "beta", "kumaraswamy", "ordered-beta"])
@pytest.mark.parametrize("model", ["auto", "neural"])
def test_a_flexible_fit_to_few_scores_does_not_pass_through_them_all(family, rows, model):
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"Age": rng.uniform(20, 80, rows), "Dose": rng.random(rows)})
        truth = 0.35 + 0.2 * data.Dose + data.Age / 1000
        fit = core.fit(
            data.assign(y=rng.beta(60 * truth, 60 * (1 - truth))),
            "y",
            ["Age", "Dose"],
            family=family,
            model=model,
        )
        found = fit.predict(data)
        assert fit.converged and 0.03 < (found.upper - found.lower).median() < 0.6
        covered.append(coverage(found, truth))
    whole, halved = np.mean(covered, axis=0)
    assert whole >= 0.9 and halved < 1


@pytest.mark.parametrize(
    ("heap", "slope", "shapes"), [(1, 1, (2, 3)), (0, -1, (5, 1.2))], ids=["ceiling", "floor"]
)
def test_intervals_cover_a_score_in_two_parts(heap, slope, shapes):
    def chance(rows):
        return expit(slope * (5 * rows.Dose - 2) + (rows.Age - 50) / 10)

    doses = np.linspace(0, 1, 5)
    patients = pd.DataFrame({"Age": 50, "Dose": doses})
    truth = heap * chance(patients) + (1 - chance(patients)) * shapes[0] / sum(shapes)
    covered, errors = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"Age": rng.normal(50, 10, 600), "Dose": rng.choice(doses, 600)})
        data["y"] = np.where(rng.random(600) < chance(data), heap, rng.beta(*shapes, 600))
        found = core.fit(data, "y", ["Age", "Dose"], design="randomised").predict(patients)
        covered.append(coverage(found, truth))
        errors.append(found.estimate - truth)
    whole, halved = np.mean(covered, axis=0)
    assert whole >= 0.9 and halved < 0.9
    assert np.abs(np.mean(errors, axis=0)).max() < 0.015


@pytest.mark.parametrize("end", [0, 100])
@pytest.mark.parametrize("rows", [20, 40])
def test_a_few_scores_near_a_bound_keep_their_distance_from_it(rows, end):
    truth = 70 * 2 / 152
    covered, distances = [], []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        scores = np.where(rng.random(rows) < 0.3, 0, 100 * rng.beta(2, 150, rows))
        data = pd.DataFrame({"x": rng.normal(size=rows), "y": abs(end - scores)})
        found = core.fit(data, "y", ["x"], bounds=(0, 100)).predict({"x": 0})
        covered.append(coverage(found, abs(end - truth))[0])
        distances.append(abs(end - found.estimate[0]))
    assert np.mean(covered) >= 0.9
    assert np.mean(distances) == pytest.approx(truth, rel=0.1)
