import jax
import numpy as np
import pytest
from numpyro import optim
from numpyro.infer import MCMC, NUTS, SVI, Predictive, Trace_ELBO, autoguide
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

import core
from benchmarks.truths import TRUTHS, trial
from core.cohort.ihh import true_probability
from tests.conftest import coverage
from tests.test_fitting import TRIAL, assert_neither_narrow_nor_wide


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(("rows", "cohorts"), [(200, 30), (2000, 12)])
def test_auto_is_nearer_the_truth_than_scikit_learn_and_covers_it(truth, rows, cohorts):
    errors, covered = [], []
    for seed in range(cohorts):
        data = trial(truth, rows, seed)
        found = core.fit(data, **TRIAL).predict(data)
        x = SplineTransformer().fit_transform(data[["Age", "Dose"]])
        x = PolynomialFeatures(interaction_only=True).fit_transform(x)
        peer = LogisticRegression().fit(x, data.y).predict_proba(x)[:, 1]
        errors.append(
            [np.sqrt(np.mean((chances - data.p) ** 2)) for chances in (found.estimate, peer)]
        )
        covered.append(coverage(found, data.p))
    assert np.less(*np.mean(errors, axis=0))
    assert_neither_narrow_nor_wide(covered)


def test_nuts_agrees_with_laplace_and_reports_its_checks():
    data, shares = trial("rising then falling", 800, 0), []
    quick = core.fit(data, **TRIAL, model="spline")
    sampled = core.fit(
        data, **TRIAL, model="spline", method="nuts", progress=lambda share, _: shares.append(share)
    )
    assert sampled.converged and "R-hat" in sampled.status and shares[-1] == 1
    assert (
        quick.predict(data).iloc[:, :3] - sampled.predict(data).iloc[:, :3]
    ).abs().mean().max() < 0.012


@pytest.mark.parametrize(
    ("model", "most"),
    [(core.model_linear_classifier, 0.13), (core.model_nonlinear_classifier, 0.08)],
)
def test_plain_classifiers_work_with_numpyro(model, most):
    data, key = core.simulate_cohort(600, 3), jax.random.PRNGKey(0)
    age, dose, control = (data[name].to_numpy() for name in ("Age", "Dose", "Control-After"))
    guide = autoguide.AutoDelta(model)
    params = (
        SVI(model, guide, optim.Adam(0.05), Trace_ELBO())
        .run(key, 1500, 600, age, dose, control, progress_bar=False)
        .params
    )
    point = Predictive(model, guide=guide, params=params, num_samples=1)
    together, alone = point(key, 600, age, dose), point(key, 1, age[:1], dose[:1])
    assert together["control"].shape == (1, 600)
    assert alone["probability"][0, 0] == pytest.approx(together["probability"][0, 0])
    chain = MCMC(NUTS(model, max_tree_depth=6), num_warmup=100, num_samples=100, progress_bar=False)
    chain.run(key, 600, age, dose, control)
    for chance in (together["probability"][0], chain.get_samples()["probability"].mean(axis=0)):
        assert np.std(chance - true_probability(age, dose)) < most
