import numpy as np
import pandas as pd
import pytest

import core
from benchmarks.followed_truths import CENSORING, TRUTHS, followed_trial, true_risk
from core.terms.shapes import SHAPES
from tests.conftest import coverage
from tests.test_time_to_event import PATIENTS, ROLES


@pytest.mark.parametrize("truth", TRUTHS)
def test_intervals_cover_and_a_useless_drug_shows_no_benefit(truth):
    new = followed_trial(truth, 50, 99).assign(Drug=1)
    covered, false = [], []
    for seed in range(24):
        by, censoring = (1, 3, 5, 2)[seed % 4], CENSORING[seed % 3]
        risk = true_risk(truth, new, by)
        fit = core.fit(followed_trial(truth, 600, seed, censoring), **ROLES)
        benefit = risk - true_risk(truth, new.assign(Drug=0), by)
        covered.append(
            [coverage(fit.predict(new, by), risk), coverage(fit.benefit(new, by), benefit)]
        )
        useless = core.fit(followed_trial(truth, 600, seed, censoring, works=False), **ROLES)
        false.append(np.mean(useless.benefit(new, by).upper < 0))
    whole, halved = np.mean(covered, axis=0).T
    assert whole.min() >= 0.9 and halved.max() < 0.9 and np.mean(false) <= 0.05


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (model, method)
        for model in SHAPES
        for method in ("laplace", "mle")
        if (model, method) != ("auto", "mle")
    ]
    + [("linear", "nuts")],
)
def test_every_shape_and_method_finds_the_truth_and_is_saved_whole(model, method):
    data = followed_trial("competing", 500 if method == "nuts" else 1500, 4)
    fit = core.fit(data, **ROLES, model=model, method=method, hidden=2, degree=2)
    again = core.Fit.from_bytes(fit.to_bytes())
    assert fit.converged and again.horizon == fit.horizon
    errors = again.predict(data[:100], 3).estimate - true_risk("competing", data[:100], 3)
    assert errors.abs().mean() < 0.05
    pd.testing.assert_frame_equal(core.score(again, PATIENTS, 2), core.score(fit, PATIENTS, 2))
    pd.testing.assert_frame_equal(again.coefficients, fit.coefficients)
