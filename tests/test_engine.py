"""The engine against the NumPyro model, and each part of its intervals against an exact answer."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import expit, ndtri, softmax

import core
from benchmarks.truths import trial
from core.cohort.variable import Variable
from core.engine import layout, newton
from core.engine.layout import Problem, lay_out
from core.engine.model import Block
from core.engine.scales import Evidence, Gaussian, integrate_scales
from core.outcomes.links import IDENTITY, LOG, LOGIT
from core.study.study import Study
from core.terms.priors import ABSENT, SCALES, ScalePrior

from . import pinned
from .conftest import LINE, compiled


def likelihood_of(data, **keywords):
    return likelihood_for(Study.from_keywords(data, "y", ["Age", "Dose"], keywords))


def likelihood_for(study):
    sample = study.sample()
    weights = np.random.default_rng(0).uniform(0.2, 1, sample.size)
    outcome = sample.outcome.scaled_for(sample.y)
    return lay_out(Problem(outcome, sample.variables, sample.x, sample.y, weights), study.settings)


@pytest.mark.parametrize("shape", ["auto", "neural"])
@pytest.mark.parametrize("family", pinned.FAMILIES)
def test_the_engine_climbs_the_numpyro_models_density(family, shape):
    likelihood = likelihood_of(pinned.cohort(family, 80), family=family, model=shape)
    model, rows, rng = likelihood.model, likelihood.rows, np.random.default_rng(1)
    theta, scores = 0.2 * rng.normal(size=model.size), 1.5 + rng.random(len(model.learned_blocks))
    arguments = model.formula.design(rows.x), rows.y, rows.weights

    def density(theta):
        sites = {"theta": theta, "scale_scores": scores}
        return log_density(model.generate, arguments, {}, sites)[0], model.scales(scores)

    (value, scales), gradient = compiled(jax.value_and_grad(density, has_aux=True))(theta)
    expansion = likelihood.expand(theta)
    prior = newton.LogPrior(np.asarray(scales) ** -2, np.zeros(model.size))
    np.testing.assert_allclose(
        expansion.score + prior.gradient(theta), gradient, rtol=1e-8, atol=1e-8
    )
    priors = stats.norm.logpdf(theta, 0, scales).sum() + stats.norm.logpdf(scores).sum()
    assert expansion.value + priors == pytest.approx(float(value))


def test_the_numpyro_model_and_the_grid_have_one_prior_on_each_scale():
    model = likelihood_of(pinned.cohort("bernoulli")).model
    scores = ndtri((np.arange(4000) + 0.5) / 4000)[:, None].repeat(len(model.learned_blocks), 1)
    drawn = np.asarray(compiled(jax.vmap(model.scales))(scores))
    for block in model.learned_blocks:
        scales, weights = drawn[:, block.indices[0]], np.exp(block.prior.log_weights)
        assert np.mean(scales == ABSENT) == pytest.approx(weights[0], abs=1e-3)
        assert np.log(scales).mean() == pytest.approx(weights @ np.log(SCALES), abs=0.01)


def test_a_climb_ends_with_a_status_that_says_why():
    likelihood = likelihood_of(trial("saturating", 300, 0), **LINE)
    flat = newton.LogPrior(np.zeros(3), np.zeros(3))
    start = newton.Climb.begin(likelihood, np.zeros(3))
    assert newton.maximise(likelihood, flat, start, 1e-9).status is newton.Status.AT_PEAK
    assert newton.maximise(likelihood, flat, start, 1e-9, 1).status is newton.Status.OUT_OF_STEPS
    misled = start._replace(expansion=replace(start.expansion, score=-start.expansion.score))
    assert newton.maximise(likelihood, flat, misled, 1e-9).status is newton.Status.NO_WAY_UP
    fit = core.fit(trial("interacting", 2000, 0), "y", ["Age", "Dose"], model="neural")
    assert fit.joint.regression.status is newton.Status.ON_PLATEAU and fit.converged
    stuck = replace(fit.joint.regression, status=newton.Status.NO_WAY_UP)
    assert "no step led uphill" in replace(fit, joint=replace(fit.joint, regression=stuck)).status


@pytest.mark.parametrize("for_intervals", [None, ScalePrior(1.5, 0.5, 0.9)])
@pytest.mark.parametrize("undersmoothing", [1, 2])
def test_integrating_over_a_scale_equals_the_exact_mixture(undersmoothing, for_intervals):
    """With one learned block and a quadratic likelihood, nothing is approximate."""
    rng = np.random.default_rng(0)
    design = rng.normal(size=(5, 12)) + 0.5
    information, score = design @ design.T, design @ (design[1] / 2 + rng.normal(size=12))
    block = Block(np.arange(1, 5), ScalePrior(0.5, 1.0, 0.5, undersmoothing, for_intervals))

    def given(scale):
        precision = np.array([0.01, *[scale**-2] * 4])
        covariance = np.linalg.inv(information + np.diag(precision))
        return Gaussian(covariance @ score, covariance, precision)

    parts = [given(scale) for scale in SCALES]
    evidence = [
        score @ part.mean + np.linalg.slogdet(part.covariance * part.prior_precision)[1]
        for part in parts
    ]
    weights = softmax(np.array(evidence) / 2 + block.prior.log_weights)
    means = np.array([part.mean for part in parts])
    cautious = softmax(np.array(evidence) / 2 + (for_intervals or block.prior).log_weights)
    mean_square = sum(
        weight * (given(undersmoothing * scale).covariance + np.outer(offset, offset))
        for weight, scale, offset in zip(cautious, SCALES, means - weights @ means, strict=True)
    )
    found = Evidence.about(block, given(0.4))
    mean, covariance = integrate_scales([found], given(0.4), information)
    assert 0.1 < found.presence == pytest.approx(1 - weights[0]) and found.presence < 0.95
    np.testing.assert_allclose(mean, weights @ means, atol=1e-8)
    np.testing.assert_allclose(covariance, mean_square, atol=1e-8)


def few_scores(rows, predictors):
    rng = np.random.default_rng(3)
    x = pd.DataFrame(rng.normal(size=(rows, predictors))).add_prefix("X")
    return x, 50 + 10 * x.sum(axis=1) + rng.normal(0, 0.5, rows)


def test_with_few_scores_the_spread_interval_and_range_are_students():
    """A flat prior on σ leaves n - p - 1 where least squares has n - p."""
    x, y = few_scores(12, 4)
    fit, peer = core.fit(x.assign(y=y), "y", list(x)), sm.OLS(y, sm.add_constant(x)).fit()
    sigma = np.sqrt(peer.ssr / (peer.df_resid - 1))
    assert fit.shared_parameters["sigma"] == pytest.approx(sigma, rel=0.02)
    leverage, t = peer.get_influence().hat_matrix_diag, stats.t(peer.df_resid)
    interval, ends = fit.predict(x), fit.outcome_range(x)
    np.testing.assert_allclose(
        interval.upper - interval.estimate, t.ppf(0.975) * sigma * np.sqrt(leverage), rtol=0.02
    )
    np.testing.assert_allclose(
        (ends.high - ends.low) / 2, t.ppf(0.9) * sigma * np.sqrt(1 + leverage), rtol=0.05
    )


def test_a_maximum_likelihood_range_allows_for_the_coefficients_it_fitted():
    x, y = few_scores(40, 10)
    fit, peer = core.fit(x.assign(y=y), "y", list(x), **LINE), sm.OLS(y, sm.add_constant(x)).fit()
    expected = peer.get_prediction().summary_frame(0.2).eval("obs_ci_upper - obs_ci_lower")
    np.testing.assert_allclose(fit.outcome_range(x).eval("high - low"), expected, rtol=0.08)


def test_coefficients_carry_their_dependence_on_a_spread():
    """A Kumaraswamy's median and shape are far from orthogonal."""
    data = pinned.cohort("kumaraswamy", 4000)
    quick, textbook = (
        core.fit(data, "y", ["Age", "Dose"], family="kumaraswamy", model="linear", method=method)
        for method in ("laplace", "mle")
    )
    middle = {"Age": 50, "Dose": 0.5}
    widths = [fit.predict(middle).eval("upper - lower")[0] for fit in (quick, textbook)]
    assert widths[0] == pytest.approx(widths[1], rel=0.005)


def test_a_normals_coefficients_do_not_depend_on_its_spread():
    root = core.fit(pinned.cohort("normal", 40), "y", ["Age", "Dose"]).joint.regression.root
    np.testing.assert_allclose((root @ root.T)[-1, :-1], 0, atol=1e-12)


def test_nuts_samples_the_scales_and_equals_an_exact_answer():
    """With a line through Normal scores, all but two scales can be integrated out by hand."""
    rng = np.random.default_rng(2)
    x = rng.normal(size=30)
    data = pd.DataFrame({"x": x, "y": 0.2 * x + rng.normal(size=30)})
    fit = core.fit(data, "y", ["x"], model="linear", method="nuts")
    model = fit.joint.regression.model
    design, y = model.formula.design(x[None]), model.outcome.scaling.to_model(data.y.to_numpy())
    log_weights, means, variances = [], [], []
    for scale, log_prior in zip(SCALES[1:], model.blocks[1].prior.log_weights[1:], strict=True):
        for log_sigma in np.linspace(-1, 1, 41):
            precision = np.diag([10.0**-2, scale**-2])
            covariance = np.linalg.inv(design @ design.T / np.exp(2 * log_sigma) + precision)
            mean = covariance @ design @ y / np.exp(2 * log_sigma)
            misfit = y @ (y - mean @ design) / np.exp(2 * log_sigma)
            occam = np.linalg.slogdet(covariance @ precision)[1]
            log_weights.append(log_prior - 30 * log_sigma + (occam - misfit) / 2)
            means.append(mean[1])
            variances.append(covariance[1, 1])
    weights, slopes = softmax(log_weights), fit.joint.regression.sampling.draws[:, 1]
    deviation = np.sqrt(weights @ (np.array(variances) + (means - weights @ means) ** 2))
    assert fit.converged and slopes.mean() == pytest.approx(weights @ means, abs=0.12 * deviation)
    assert slopes.std() == pytest.approx(deviation, rel=0.1)


@pytest.mark.parametrize("link", [IDENTITY, LOGIT, LOG])
def test_an_average_over_particles_and_its_slopes_equal_jaxs(link):
    forward, inverse = {
        IDENTITY: (lambda mean: mean, lambda linked: linked),
        LOGIT: (jax.scipy.special.logit, jax.nn.sigmoid),
        LOG: (jnp.log, jnp.exp),
    }[link]
    means, log_weights = np.random.default_rng(0).normal(size=(2, 5))
    value, slopes = jax.value_and_grad(
        lambda means, log_weights: forward(jax.nn.softmax(log_weights) @ inverse(means)), (0, 1)
    )(means, log_weights)
    average = link.average(means, softmax(log_weights))
    assert average.value == pytest.approx(float(value))
    np.testing.assert_allclose([average.slopes_in_means, average.slopes_in_log_weights], slopes)


def test_an_unrelated_measurement_leaves_a_weak_slope_as_it_was():
    rises = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(300, 3)), columns=["Age", "Dose", "Noise"])
        data["y"] = rng.binomial(1, expit(0.28 * data.Age + 0.5 * data.Dose))
        fits = [core.fit(data, "y", ["Age", "Dose"], optional=some) for some in ([], ["Noise"])]
        found = [fit.predict({"Age": [-1.5, 1.5], "Dose": [0, 0]}).estimate for fit in fits]
        rises.append([estimate[1] - estimate[0] for estimate in found])
    alone, joint = np.mean(rises, axis=0)
    assert alone > 0.1 and joint == pytest.approx(alone, rel=0.05)


def test_a_benefits_interval_is_that_of_draws_which_include_the_hidden_curve():
    """The error at the control dose belongs to the control, whose chance it hardly moves."""
    fit = core.fit(core.demonstration_cohort(), "Control-After", ["Age", "Dose"])
    regression = fit.joint.regression
    root = np.hstack([regression.root, regression.contrast_root])
    draws = (
        regression.theta + np.random.default_rng(0).normal(size=(200_000, root.shape[1])) @ root.T
    )
    control, treated = expit(
        draws @ regression.model.formula.design(np.array([[45, 45], [0, 0.35]]))
    ).T
    found = fit.benefit({"Age": 45, "Dose": 0.35})
    expected = np.quantile(treated - control, [0.025, 0.975])
    np.testing.assert_allclose([found.lower[0], found.upper[0]], expected, atol=0.01)


@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1], [1, 0, 2]])
def test_overlapping_inputs_are_found_whatever_the_order_of_a_categorys_levels(order):
    rng = np.random.default_rng(0)
    group = rng.integers(0, 3, 500)
    x = np.stack([np.take(order, group), group + rng.normal(0, 0.3, 500), rng.normal(size=500)])
    variables = [Variable("Group", levels=("a", "b", "c")), Variable("Lab"), Variable("Noise")]
    assert layout._collinear(variables, x, site=None) == [0, 1]
