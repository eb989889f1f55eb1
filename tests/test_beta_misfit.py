"""A Beta is chosen only where it gives the right means."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from statsmodels.othermod.betareg import BetaModel

import core
from core.cohort.variable import Variable
from core.outcomes.bounded_misfit import (
    _beta_regression,
    _is_misshapen,
    beta_misses_means,
    bounds_go_their_own_way,
)
from core.outcomes.misfit import Pilot
from core.reports import effects


def beta(log_odds, precision, rng):
    return rng.beta(precision * expit(log_odds), precision * expit(-log_odds))


@pytest.mark.parametrize("on_the_floor", [0, 0.1])
def test_a_treatment_that_changes_only_the_spread_has_no_benefit(on_the_floor):
    rng = np.random.default_rng(0)
    arm = rng.integers(0, 2, 3000)
    scores = beta(-1, np.where(arm, 3, 20), rng) * (rng.random(3000) >= on_the_floor)
    fit = core.fit(pd.DataFrame({"Arm": arm, "y": scores}), "y", ["Arm"], treatment="Arm")
    assert fit.benefit({"Arm": 1}).estimate[0] == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("interaction", [0, 0.8])
@pytest.mark.parametrize("precision", [3, 50])
def test_a_true_beta_is_kept(interaction, precision):
    rng = np.random.default_rng(0)
    denied = 0
    for _ in range(30):
        x = rng.uniform(-1.5, 1.5, (2, 400))
        y = beta(0.5 * x[0] + interaction * x[0] * x[1], precision, rng)
        denied += beta_misses_means(Pilot.of([Variable("a"), Variable("b")], x, y, 0), (0, 1))
    assert denied <= 2


def test_two_humps_are_no_beta_and_no_smooth_amount_even_in_a_small_trial():
    misses = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        arm = np.arange(100) % 2
        scores = beta(3 * (rng.random(100) < 0.1 + 0.25 * arm) - 1.5, 25, rng)
        data = pd.DataFrame({"Arm": arm, "y": scores})
        fit = core.fit(data, "y", ["Arm"], treatment="Arm")
        misses.append(fit.benefit({"Arm": 1}).estimate[0] - (scores[1::2] - scores[::2]).mean())
    assert abs(np.mean(misses)) < 0.02


def test_the_test_of_shape_is_anderson_and_darlings():
    levels = np.random.default_rng(0).beta(1.1, 1.1, (40, 100))
    known = {"known_params": {"loc": 0, "scale": 1}, "n_mc_samples": 1}
    statistics = [stats.goodness_of_fit(stats.uniform, one, **known).statistic for one in levels]
    assert list(map(_is_misshapen, levels)) == [statistic > 1.1 for statistic in statistics]


def test_scores_that_were_moved_off_their_bounds_are_no_beta():
    scores = np.random.default_rng(0).uniform(-0.2, 1.2, 100).clip(0.001, 0.999)
    assert beta_misses_means(Pilot.of([], np.zeros((0, 100)), scores, None), (0, 1))


def test_the_pilots_beta_regression_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    design = np.vstack([np.ones(300), rng.normal(size=(2, 300))])
    y = beta(design[1] - 1, 6, rng)
    means, precision, covariance = _beta_regression(design, y)
    expected = BetaModel(y, design.T).fit(method="newton", disp=False)
    np.testing.assert_allclose(means, expected.fittedvalues, atol=1e-5)
    assert np.log(precision) == pytest.approx(expected.params[-1], abs=1e-5)
    np.testing.assert_allclose(np.sqrt(covariance.diagonal()), expected.bse[:-1], rtol=0.05)


def ordered(inside, at_bounds, rng):
    latent = at_bounds + rng.logistic(size=len(inside))
    return np.select([latent < -1.5, latent > 1.5], [0, 1], beta(inside, 8, rng))


def test_a_drift_is_in_the_odds_ratio_at_the_ends_the_cut_points_and_a_recalibrated_slope():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=4000)
    first, later = (pd.DataFrame({"x": x, "y": ordered(k * (x - 1), 0, rng)}) for k in (1, 0.3))
    fit = core.fit(first, "y", ["x"], family="ordered-beta", model="linear")
    assert float(fit.effect_checks["x"].split()[-1]) == pytest.approx(1, abs=0.1)
    log_odds = fit.coefficients.estimate @ [1, np.median(x)]
    on_the_floor = expit(fit.shared_parameters["lower cut-point"] - log_odds)
    assert on_the_floor == pytest.approx(expit(-1.5), abs=0.015)
    moved = core.recalibrate(fit, later, method="slope").predict({"x": [0.1, 3]}).estimate
    truth = expit(-1.5) + (1 - 2 * expit(-1.5)) * expit(0.3 * np.array([-0.9, 2]))
    np.testing.assert_allclose(moved, truth, atol=0.02)


def test_many_small_differences_at_the_bounds_add_up():
    rng = np.random.default_rng(0)
    variables = [Variable(f"x{index}") for index in range(12)]
    denied = 0
    for _ in range(10):
        x = rng.normal(size=(12, 600))
        log_odds = 0.15 * x.sum(axis=0)
        y = ordered(log_odds, 2 * log_odds, rng)
        denied += bounds_go_their_own_way(Pilot.of(variables, x, y, None), (0, 1))
    assert denied >= 7


def test_a_spread_that_bends_leaves_the_trend_in_the_means_whole():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 3000)
    log_odds = 1 - 0.8 * x**2
    scores = beta(log_odds, 8 * np.exp(-1.4 * log_odds.clip(-1, 1)), rng).clip(1e-9, 1 - 1e-9)
    data = pd.DataFrame({"x": x, "y": scores})
    fitted = core.fit(data, "y", ["x"]).predict(data).estimate
    is_known = fitted.notna()
    assert np.polyfit(fitted[is_known], scores[is_known], 1)[0] == pytest.approx(1, abs=0.02)


def test_a_printed_ratio_of_spreads_is_the_arms_own():
    rng = np.random.default_rng(0)
    arm = rng.integers(0, 2, 2000)
    others = 0.3 + np.where(arm, 0.01, 0.08) * rng.normal(size=2000).clip(-3, 3)
    data = pd.DataFrame({"Arm": arm, "y": np.where(rng.random(2000) < 0.4, 1, others)})
    for rows in (data, data[data.y < 1]):
        fit = core.fit(rows, "y", ["Arm"], treatment="Arm", family="amount", model="linear")
        ratio = float(fit.effect_checks.iloc[-1].split(": ")[-1].split()[0])
        assert ratio == pytest.approx(1 / 8, rel=0.12)


def test_the_advice_is_not_a_beta_that_plainly_biases_the_means():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Arm": rng.integers(0, 2, 100), "x": rng.normal(size=100)})
    data["y"] = beta(data.x - 1.3, np.where(data.Arm, 5, 20), rng).round(3).clip(0.001, 0.999)
    advice = core.compare_bounded(data, "y", ["Arm", "x"], bounds=(0, 1))
    assert advice.table.rmse.idxmin() == "Beta" and advice.family == "amount"


def test_the_advice_checks_a_beta_along_the_treatment_as_a_fit_does():
    rng = np.random.default_rng(10)
    data = pd.DataFrame({"Arm": rng.integers(0, 2, 100), "x": rng.normal(size=100)})
    data["y"] = beta(0.4 * data.x - 1, np.where(data.Arm, 5, 20), rng)
    advice = core.compare_bounded(data, "y", ["Arm", "x"], bounds=(0, 1), treatment="arm")
    assert advice.family == core.fit(data, "y", ["Arm", "x"], treatment="Arm").family == "amount"
    with pytest.raises(core.DataError, match="one of the predictors"):
        core.compare_bounded(data, "y", ["x"], bounds=(0, 1), treatment="Arm")


def test_an_intercept_is_not_shown_as_a_change():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": (x := rng.normal(size=100)), "y": beta(x, 8, rng)})
    changes = effects.coefficients(core.fit(data, "y", ["x"], model="linear"))["Change in y"]
    assert changes[0] == "–" and changes[1].startswith("0.2")
