from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from benchmarks.truths import trial
from core.terms.priors import ABSENT
from core.terms.terms import Curve


def test_nuts_finds_a_doubtful_curve_present_as_often_as_the_quick_fit_says():
    fit = core.fit(trial("straight", 600, 1), "y", ["Age", "Dose"], method="nuts")
    regression = fit.joint.regression
    present = [
        np.mean(np.abs(regression.sampling.draws[:, span]).max(axis=1) > 10 * ABSENT)
        for span in regression.model.formula.spans
    ]
    terms = regression.model.formula.terms
    curves = [share for share, term in zip(present, terms, strict=True) if isinstance(term, Curve)]
    assert fit.converged and 0.02 < min(curves) < 0.5
    np.testing.assert_allclose(present, regression.presence, atol=0.1)


@pytest.mark.parametrize("optional", [[], ["Noise"]])
def test_a_benefit_is_covered_when_the_data_barely_show_the_doses_curve(optional):
    def effect(dose):
        return 2.4 * dose - 1.4 * dose**2

    doses, covered = np.array([0.1, 0.25, 0.5, 0.9]), []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.uniform(size=(300, 3)), columns=["Age", "Dose", "Noise"])
        data["y"] = effect(data.Dose) + 0.5 * data.Age + rng.normal(size=300)
        fit = core.fit(data, "y", ["Age", "Dose"], optional=optional, control=0)
        found = fit.benefit({"Age": [0.5] * 4, "Dose": doses})
        covered.append((found.lower <= effect(doses)) & (effect(doses) <= found.upper))
    assert 0.9 <= np.mean(covered) < 1


def test_the_joint_models_interval_allows_for_a_weak_slope_that_it_sets_aside():
    covered = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(300, 3)), columns=["Age", "Dose", "Lab"])
        data["Lab"] = data.Age + 0.5 * data.Lab
        truth = expit(0.28 * data.Age + 0.5 * data.Dose)
        data["y"] = rng.binomial(1, truth)
        fit = core.fit(data, "y", ["Age", "Dose"], optional=["Lab"])
        found = fit.predict(data[["Age", "Dose"]])
        covered.append(truth.between(found.lower, found.upper).mean())
    assert 0.9 <= np.mean(covered) <= 0.99


def test_two_visitors_may_sample_at_once():
    def sample(seed):
        data = trial("straight", 120 + seed, seed)
        return core.fit(data, "y", ["Age", "Dose"], model="linear", method="nuts")

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(sample, [0, 1]))
    assert together[0].converged and together[1].coefficients.equals(sample(1).coefficients)
