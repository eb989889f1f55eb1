import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

import core
from benchmarks.truths import TRUTHS, trial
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
