import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from tests import test_tied_arms as tied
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


def clipped(log_odds, rng):
    return ((log_odds + rng.logistic(size=len(log_odds))) / 4 + 0.5).clip(0, 1)


def in_tenths(log_odds, rng):
    return clipped(log_odds, rng).round(1)


def heaped_by_risk(log_odds, rng):
    count = len(log_odds)
    return np.where(rng.random(count) < expit(log_odds - 1), 1, rng.beta(5, 3, count))


def heaped_by_chance(log_odds, rng):
    inside = rng.beta(10 * expit(log_odds), 10 * expit(-log_odds))
    return np.where(rng.random(len(log_odds)) < 0.25, 0, inside)


def spreading(log_odds, rng):
    precision = 8 * np.exp(-1.4 * log_odds.clip(-1, 1))
    return rng.beta(precision * expit(log_odds), precision * expit(-log_odds)).clip(1e-9, 1 - 1e-9)


NOT_BETAS = [clipped, in_tenths, heaped_by_risk, heaped_by_chance, spreading]


def mean_of(scores, log_odds):
    return scores(np.full(200_000, log_odds), np.random.default_rng(0)).mean()


@pytest.mark.parametrize("scores", NOT_BETAS)
def test_a_small_trials_benefit_is_covered_however_the_scores_scatter(scores):
    truth = mean_of(scores, 0.7) - mean_of(scores, -0.7)
    covered = []
    for seed in range(1000, 1100):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"Arm": rng.integers(0, 2, 100), "x": rng.normal(size=100)})
        data["y"] = scores(1.4 * data.Arm.to_numpy() - 0.7 + 0.4 * data.x.to_numpy(), rng)
        fit = core.fit(data, "y", ["Arm", "x"], treatment="Arm", design="randomised")
        covered.append(coverage(fit.benefit({"Arm": 1, "x": 0}), truth))
    whole, halved = np.mean(covered, axis=0)
    assert whole >= 0.88 and halved < 0.85


@pytest.mark.parametrize("scores", NOT_BETAS)
def test_a_curve_keeps_its_height_however_the_scores_scatter(scores):
    patients = pd.DataFrame({"x": [-1.7, 0, 1.7]})
    truth = [mean_of(scores, 1 - 0.8 * x**2) for x in patients.x]
    found = []
    for seed in range(1000, 1010):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-2, 2, 1000)
        data = pd.DataFrame({"x": x, "y": scores(1 - 0.8 * x**2, rng)})
        found.append(core.fit(data, "y", ["x"]).predict(patients).estimate)
    np.testing.assert_allclose(np.mean(found, axis=0), truth, atol=0.02)


def test_a_small_trials_benefit_is_covered_where_only_some_patients_respond():
    def scores(arm, x, rng):
        log_odds = 0.3 * x - 1.5 + 3 * (rng.random(len(x)) < 0.1 + 0.35 * arm)
        return rng.beta(25 * expit(log_odds), 25 * expit(-log_odds))

    truth = 0.35 * (expit(1.5) - expit(-1.5))
    covered = []
    for seed in range(300):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"Arm": rng.integers(0, 2, 100), "x": rng.normal(size=100)})
        data["y"] = scores(data.Arm, data.x, rng)
        fit = core.fit(data, "y", ["Arm", "x"], treatment="Arm", design="randomised")
        covered.append(coverage(fit.benefit({"Arm": 1, "x": 0}), truth))
    whole, halved = np.mean(covered, axis=0)
    assert whole >= 0.92 and halved < 0.85


def test_full_sampling_leaves_a_tied_arm_as_unsure_as_the_rule_of_three_does():
    data = tied.with_a_tied_arm(tied.scores, 50, 50)
    found = tied.fit(data, model="linear", method="nuts").predict({"Arm": 0, "x": 0})
    assert found.upper[0] > 0.8 * 3 / 50 * data.y[50:].mean()
