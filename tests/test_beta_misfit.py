"""A Beta is chosen only where it gives the right means."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.othermod.betareg import BetaModel

import core
from core.cohort.variable import Variable
from core.outcomes.bounded_misfit import _beta_regression, beta_misses_means
from core.outcomes.misfit import Pilot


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
