import json

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit, logit
from statsmodels.othermod.betareg import BetaModel

import core
from core.bounded import explorer, transforms
from core.bounded.prior_line import Groups, PriorLines
from core.charts.beta_prior import BetaPrior
from core.charts.bounded import clipping, epsilon_logit
from core.outcomes.families import family_named
from core.terms.shapes import SHAPES

from .conftest import LINE

SIGMOID = explorer.example(explorer.EXAMPLES[0], (0, 1))
BOUNDS = st.tuples(st.floats(-100, 100), st.floats(0.1, 500)).map(lambda pair: (pair[0], sum(pair)))


def scores(family, rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    x, level = rng.normal(size=rows), rng.uniform(size=rows)
    eta = 0.3 + 0.8 * x
    y = rng.beta(12 * expit(eta), 12 * expit(-eta))
    if family == "kumaraswamy":
        y = (1 - level ** (np.log1p(-(expit(eta) ** 3)) / np.log(0.5))) ** (1 / 3)
    if family == "ordered-beta":
        y = np.where(level < expit(-2 - eta), 0, np.where(level > expit(1.5 - eta), 1, y))
    return pd.DataFrame({"x": x, "y": y})


def test_the_epsilon_logit_of_a_sigmoid():
    fine, line = explorer.epsilon_lines(SIGMOID, [1e-5, 1e-2])
    assert fine.slope == pytest.approx(1)
    assert (line.slope, line.largest_error) == pytest.approx((0.635338, 0.100102), abs=1e-6)


def test_a_smaller_epsilon_is_worse_with_exact_bounds():
    noisy = explorer.example(explorer.EXAMPLES[2], (0, 1))
    errors = [line.error for line in explorer.epsilon_lines(noisy, [1e-12, 1e-5, 1e-2, 0.05])]
    assert errors == pytest.approx([0.19, 0.13, 0.04, 0.007], abs=0.01)


def test_the_beta_priors_figures():
    alpha, beta = core.estimate_beta_prior([0, 0.1, 0.2, 0.25, 0.4, 0.5, 0.7, 1])
    ends = transforms.regularise([0, 1], alpha, beta)
    assert (alpha, beta, *ends) == pytest.approx((0.580028, 0.893059, 0.234536, 0.638889), abs=1e-6)
    line = PriorLines(SIGMOID).at(*core.estimate_beta_prior(SIGMOID.y))
    assert line.raw(SIGMOID.centred)[[0, -1]] == pytest.approx((-0.0708, 1.0708), abs=1e-4)
    assert line.pulled_in(Groups.few(SIGMOID.centred)) == (30, 30)
    assert (
        transforms.regularise(0, 2, 1)
        > transforms.regularise(0, 1, 1)
        > transforms.regularise(0, 1, 2)
    )
    y = np.linspace(10.5, 19.5, 7)
    np.testing.assert_allclose(
        explorer.prior_density(y, 2, 5, (10, 20)), stats.beta.pdf(y, 2, 5, 10, 10)
    )
    np.testing.assert_allclose(explorer.prior_density(y, 1, 1, (10, 20)), 0.1)


def test_training_through_a_clip_stalls_outside_the_bounds():
    clip, sigmoid = explorer.training_runs(SIGMOID, np.array([1.25, 0.8])).values()
    assert np.ptp(clip[0]) == 0 and sigmoid[0, -1] < sigmoid[0, 0] / 5
    assert clip[1, -1] < clip[1, 0] / 5


@given(st.integers(0, 99), BOUNDS, st.floats(-6, 5), st.floats(-6, 5), st.sampled_from([9, 9000]))
def test_the_line_from_nodes_is_the_line_from_every_row(seed, bounds, power, other_power, rows):
    alpha, beta = 10**power, 10**other_power
    x, unit = scores("ordered-beta", rows, seed).to_numpy().T
    y = transforms.clip(transforms.from_unit(unit, bounds), bounds)
    peer = stats.linregress(x, logit((alpha + unit) / (alpha + beta + 1)))
    raw = expit(peer.intercept + peer.slope * x) * (alpha + beta + 1) - alpha
    data = explorer.Data("y", x, y, bounds)
    line = PriorLines(data).at(alpha, beta)
    np.testing.assert_allclose(
        (line.raw(data.centred) - bounds[0]) / np.ptp(bounds), raw, atol=1e-7
    )
    outside = ((raw < 0) | (raw > 1)).sum()
    assert line.pulled_in(Groups.of_each(data.centred)) == (outside, outside)
    fewest, most = line.pulled_in(Groups.few(data.centred))
    assert fewest <= outside <= most <= fewest + rows / 250


@pytest.mark.parametrize("x", [[0.1] * 6, [0, 0, 0, 1, 1, 1]])
def test_a_flat_line_or_one_that_ends_on_a_bound_pulls_nothing_in(x):
    data = explorer.Data("y", np.array(x), np.array([0, 0, 0, 4, 7, 10.0]), (0, 10))
    prior = BetaPrior(data)
    assert {prior.pulled_in({"α": alpha, "β": 1}) for alpha in np.arange(1, 50) / 10} == {0}
    for explorable in (prior.explorable(), epsilon_logit(data), clipping(data)):
        json.dumps(explorable.packed(), allow_nan=False)


@pytest.mark.parametrize(
    ("y", "bounds", "cause"),
    [
        ([0.2, 0.4, 0.5], (0, 1e300), "too far out"),
        ([0.2, 0.4, 0.5], (0, 1e12), "under a billionth"),
        ([1e12 + 0.25, 1e12 + 0.5, 1e12], (1e12, 1e12 + 1), "too close"),
        ([0, 1e-17, 1], (0, 1), "almost wholly"),
    ],
)
def test_a_score_that_cannot_be_explored_is_refused(y, bounds, cause):
    cohort = core.read_cohort(pd.DataFrame({"y": y * 10}))
    with pytest.raises(core.DataError, match=cause):
        BetaPrior(explorer.from_cohort(cohort, "y", None, bounds))


@given(
    st.floats(0.01, 0.99),
    BOUNDS,
    st.floats(1e-12, 0.01),
    st.floats(0.01, 5),
    st.floats(0.01, 5),
    st.floats(-1e3, 1e3),
)
def test_transformations_round_trip_and_stay_inside(unit, bounds, epsilon, alpha, beta, z):
    y = transforms.from_unit(unit, bounds)
    backs = [
        core.clip(y, bounds),
        core.inverse_epsilon_logit(core.epsilon_logit(y, epsilon, bounds), bounds),
        core.inverse_beta_prior_logit(
            core.beta_prior_logit(y, alpha, beta, bounds), alpha, beta, bounds
        ),
    ]
    np.testing.assert_allclose(backs, y, atol=1e-8)
    for any_back in (
        core.inverse_epsilon_logit(z, bounds),
        core.inverse_beta_prior_logit(z, alpha, beta, bounds),
    ):
        assert bounds[0] <= any_back <= bounds[1]


@given(
    st.sampled_from(["beta", "kumaraswamy", "ordered-beta"]),
    st.sampled_from(list(SHAPES)),
    BOUNDS,
    st.integers(0, 99),
)
def test_no_prediction_or_interval_leaves_the_bounds(family, model, bounds, seed):
    data = scores(family, 80, seed)
    data["y"] = np.where(data.y == 1, bounds[1], transforms.from_unit(data.y, bounds))
    fit, new = (
        core.fit(data, "y", ["x"], bounds=bounds, family=family, model=model),
        {"x": [-1e4, -3, 0, 3, 1e4]},
    )
    numbers = np.hstack([fit.predict(new).iloc[:, :3], fit.outcome_range(new).iloc[:, :2]])
    assert ((bounds[0] <= numbers) & (numbers <= bounds[1])).all()


def test_beta_regression_equals_statsmodels():
    data = scores("beta", 500)
    peer = BetaModel.from_formula("y ~ x", data).fit(disp=0, method="newton")
    fit = core.fit(data.assign(y=10 + 90 * data.y), "y", ["x"], bounds=(10, 100), **LINE)
    assert (fit.family, fit.log_likelihood) == ("beta", pytest.approx(peer.llf))
    np.testing.assert_allclose(
        fit.coefficients[["estimate", "se"]], np.c_[peer.params, peer.bse][:2], atol=1e-5
    )


@pytest.mark.parametrize(
    ("family", "shared"),
    [
        ("kumaraswamy", {"shape": 3}),
        ("ordered-beta", {"precision": 12, "lower cut-point": -2, "upper cut-point": 1.5}),
    ],
)
def test_simulated_parameters_are_recovered(family, shared):
    data = scores(family)
    fit = core.fit(data, "y", ["x"], bounds=(0, 1), family=family, model="linear")
    assert fit.coefficients.estimate.tolist() == pytest.approx([0.3, 0.8], abs=0.04)
    assert fit.shared_parameters == pytest.approx(shared, rel=0.07)
    if family == "kumaraswamy":
        ends = fit.outcome_range(data)
        assert data.y.between(ends.low, ends.high).mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("family", ["beta", "kumaraswamy", "ordered-beta"])
def test_densities_integrate_to_one_and_have_their_mean(family):
    kind = family_named(family)
    eta = jnp.array([0.4, 0.5, 1.1, -0.3, 0.2] if kind.holds_bounds else [0.4, 1.1])[:, None]
    outcome = kind.distribution(eta)
    y = np.linspace(0, 1, 20_001)[1:-1]
    density = np.exp(outcome.log_prob(y))
    zero, one = (
        np.exp(outcome.log_prob(np.array([0.0, 1.0]))) if family == "ordered-beta" else (0, 0)
    )
    assert integrate.simpson(density, y) + zero + one == pytest.approx(1, abs=1e-5)
    assert integrate.simpson(y * density, y) + one == pytest.approx(
        float(outcome.mean[0]), abs=1e-5
    )


def test_advice_prefers_the_true_likelihood_and_drops_no_row():
    data = scores("ordered-beta", 600)
    advice = core.compare_bounded(data, "y", ["x"], bounds=(0, 1))
    assert advice.family == "ordered-beta" and advice.table.out_of_bounds["Ordered Beta"] == 0
    assert advice.table.rmse["ε-logit, ε = 1e-05"] > advice.table.rmse["Ordered Beta"]
    assert core.fit(data, "y", ["x"], bounds=(0, 1)).n == 600


@pytest.mark.parametrize(
    ("y", "bounds", "cause"),
    [
        ([0.2, 1.3], (0, 1), "10 values outside"),
        ([0.5, 0.5], (0, 1), "constant"),
        ([0, 1], (0, 1), "only the bounds"),
        ([0.2, 0.4], (1, 1), "below the upper"),
    ],
)
def test_bad_scores_each_get_their_own_message(y, bounds, cause):
    with pytest.raises(core.DataError, match=cause):
        core.fit(pd.DataFrame({"x": range(20), "y": y * 10}), "y", ["x"], bounds=bounds)


def test_half_is_no_epsilon():
    with pytest.raises(core.DataError, match=r"below 0\.5"):
        core.epsilon_logit([0.2], 0.5)
