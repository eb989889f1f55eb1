import numpy as np
import pytest

import core
from benchmarks.patchy_truths import PREDICTORS, gappy
from core.cohort.ihh import true_probability
from tests.conftest import IHH, JOINT

KINDS = {
    "binary": {},
    "normal": {"family": "normal"},
    "count": {"family": "negative-binomial"},
    "grade": {"family": "ordinal"},
    "time": {"time": "Years", "horizon": 1},
}


@pytest.mark.parametrize("kind", KINDS)
def test_gaps_that_follow_the_outcome_leave_no_bias(kind):
    errors, covered, of_complete_rows = [], [], []
    cut = {"at_least": 2} if kind == "grade" else {}
    for seed in range(12):
        recorded, whole = gappy(600, seed, kind)
        fit = core.fit(recorded, "y", PREDICTORS, **KINDS[kind])
        said = fit.predict(whole, **cut)
        assert fit.n == 600 and fit.converged
        errors.append((said.estimate - whole.p).mean() / whole.p.std())
        ungapped = core.fit(whole, "y", PREDICTORS, **KINDS[kind]).predict(whole, **cut)
        covered.append([whole.p.between(one.lower, one.upper).mean() for one in (said, ungapped)])
        dropping = core.fit(recorded.dropna(), "y", PREDICTORS, model="linear", **KINDS[kind])
        of_complete_rows.append((dropping.predict(whole, **cut).estimate - whole.p).mean())
    with_gaps, without = np.mean(covered, axis=0)
    assert abs(np.mean(errors)) < 0.07 and with_gaps > min(without - 0.03, 0.92)
    assert np.mean(of_complete_rows) / whole.p.std() > 0.15


def test_gappy_measurements_still_sharpen_the_demonstration():
    errors = []
    for seed in range(4):
        data = core.simulate_cohort(2000, seed)
        truth = true_probability(data.Age, data.Dose)
        gaps = np.random.default_rng(seed).random((2000, 2)) < 0.4
        data = data.assign(**data[["Glow", "Telekinetic-Ability"]].mask(gaps))
        fits = (core.fit(data, **roles) for roles in (JOINT, IHH))
        errors.append([(fit.predict(data[["Age", "Dose"]]).estimate - truth).std() for fit in fits])
    joint, plain = np.mean(errors, axis=0)
    assert joint < 0.8 * plain


def test_a_precise_outcome_that_bends_in_a_column_with_gaps_is_hardly_biased():
    biases = []
    for seed in range(3):
        recorded, whole = gappy(1500, seed, "normal", curved=True)
        fit = core.fit(whole.assign(Pressure=recorded.Pressure), "y", PREDICTORS, family="normal")
        biases.append((fit.predict(whole).estimate - whole.p).mean())
    assert abs(np.mean(biases)) < 0.04


def test_a_nearly_empty_column_of_noise_costs_almost_nothing():
    widths = []
    for seed in range(4):
        _, whole = gappy(2000, seed)
        rng = np.random.default_rng(seed)
        whole["Noise"] = np.where(rng.random(2000) < 0.9, np.nan, rng.normal(size=2000))
        fits = [core.fit(whole, "y", ["Age", "Dose"], optional=some) for some in ([], ["Noise"])]
        said = [fit.predict(whole[["Age", "Dose"]]) for fit in fits]
        widths.append([(one.upper - one.lower).mean() for one in said])
        assert fits[1].n == fits[1].joint.regression.rows == 2000
    without, with_noise = np.mean(widths, axis=0)
    assert with_noise < 1.1 * without


def test_nuts_agrees_with_the_quick_fit():
    cohort = gappy(600, seed=0)[0]
    quick, sampled = (
        core.fit(cohort[:200], "y", ["Marker", "Dose"], model="linear", method=method).coefficients
        for method in ("laplace", "nuts")
    )
    assert ((quick.estimate - sampled.estimate) / quick.se).abs().max() < 0.3
    assert (sampled.se / quick.se).between(0.85, 1.2).all()
