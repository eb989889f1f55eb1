"""An arm whose patients all have one outcome is neither certain nor taken for noise."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core


def with_a_tied_arm(draw, tied, others, tie=0):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Arm": [0] * tied + [1] * others, "x": rng.normal(size=tied + others)})
    data["y"] = np.where(data.Arm, draw(data.x, rng), tie)
    return data


def fit(data, **keywords):
    cohort = core.read_cohort(data, keep=data.y.tolist())
    return core.fit(cohort, "y", ["Arm", "x"], treatment="Arm", design="randomised", **keywords)


def scores(x, rng):
    return rng.beta(14 * np.exp(0.4 * x), 6)


def costs(x, rng):
    return rng.lognormal(5 + 0.5 * x, 0.7).round(2)


@pytest.mark.parametrize(("draw", "tie"), [(scores, 0), (scores, 1), (costs, 0)])
@pytest.mark.parametrize(("tied", "weights"), [(8, None), (50, "w"), (300, None)])
def test_its_interval_reaches_as_far_as_an_exact_one(draw, tie, tied, weights):
    data = with_a_tied_arm(draw, tied, 100, tie)
    if weights:
        data[weights] = np.linspace(1, 1.05, len(data))
    found = fit(data, weights=weights).predict({"Arm": 0, "x": 0}).iloc[0]
    exact = stats.beta.ppf(0.95, 1, tied) * abs(data.y[tied:].mean() - tie)
    assert found.estimate == pytest.approx(tie, abs=0.1 * exact)
    assert 0.8 * exact < found.upper - found.lower < 3 * exact


def test_a_tie_in_the_middle_may_be_left_either_way():
    data = with_a_tied_arm(lambda x, rng: rng.normal(0, 8, len(x)).round(1), 10, 100)
    found = fit(data, family="amount").predict({"Arm": 0, "x": 0}).iloc[0]
    exact = stats.beta.ppf(0.95, 1, 10) * data.y[10:].abs().mean()
    assert found.lower < -0.8 * exact and found.upper > 0.8 * exact


@pytest.mark.parametrize("draw", [scores, costs])
@pytest.mark.parametrize("tied", [10, 200])
def test_it_leaves_the_other_arm_its_slope(draw, tied):
    data = with_a_tied_arm(draw, tied, 200)
    others = data[tied:]
    found = fit(data).predict(others).estimate.dropna()
    assert np.polyfit(found, others.y[found.index], 1)[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("tie", [0, 150])
def test_it_leaves_the_other_arm_its_spread(tie):
    data = with_a_tied_arm(lambda x, rng: costs(0 * x, rng), 300, 80, tie)
    fitted, others = fit(data), data.y[300:]
    found = fitted.predict({"Arm": 1, "x": 0}).iloc[0]
    assert found.upper - found.lower == pytest.approx(2 * 1.96 * others.sem(), rel=0.15)
    low, high, _ = fitted.outcome_range({"Arm": 1, "x": 0}).iloc[0]
    assert others.between(low, high).mean() == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("tied", [5, 50])
def test_an_arm_of_zero_counts_has_a_low_rate_and_not_a_vast_dispersion(tied):
    data = with_a_tied_arm(lambda x, rng: rng.poisson(rng.gamma(2, 75 * np.exp(0.3 * x))), tied, 50)
    fitted = fit(data, family="negative-binomial")
    found = fitted.predict({"Arm": 0, "x": 0}).iloc[0]
    assert found.estimate < 1 / tied and found.upper < 5
    others = data[tied:]
    assert fitted.predict(others).estimate.mean() == pytest.approx(others.y.mean(), rel=0.1)


def test_grades_that_an_arm_never_reaches_have_next_to_no_chance():
    def two_humps(x, rng):
        return rng.choice([0, 1, 8, 9, 10], len(x), p=[0.35, 0.25, 0.15, 0.15, 0.1])

    data = with_a_tied_arm(two_humps, 120, 120, tie=np.resize([4, 5, 6, 7], 240))
    fitted = fit(data)
    for cut in (0, 1, 4, 7, 9):
        found = fitted.predict({"Arm": 0, "x": 0}, at_most=cut).iloc[0]
        assert found.estimate == pytest.approx((data.y[:120] <= cut).mean(), abs=0.03)
        assert found.upper - found.lower < 0.25


def test_a_rare_grade_keeps_the_interval_of_its_own_count():
    grades = np.repeat([0, 1, 2, 3], [3000, 2000, 990, 10])
    data = pd.DataFrame({"x": np.arange(6000) % 2, "y": grades})
    fitted = core.fit(data, "y", ["x"], family="ordinal", model="linear", method="mle")
    found = fitted.predict({"x": 0}, at_least=3).iloc[0]
    assert np.log(found.upper / found.lower) == pytest.approx(2 * 1.96 / np.sqrt(10), rel=0.02)
