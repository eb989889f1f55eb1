import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core
from benchmarks.graded_truths import TRUTHS, graded_trial
from benchmarks.grades import against_truth
from core.terms.shapes import SHAPES
from tests.conftest import LINE
from tests.test_amounts import FAMILIES, PATIENTS
from tests.test_grades import ROLES


@pytest.mark.parametrize("truth", FAMILIES)
def test_every_shape_and_method_gives_about_the_same(truth):
    data = graded_trial(truth, 300, 2)
    usual = core.fit(data, **ROLES, model="linear").predict(PATIENTS)
    width = usual.upper - usual.lower
    others = [{"model": model} for model in SHAPES] + [LINE, {"model": "linear", "method": "nuts"}]
    for keywords in others:
        fit = core.fit(data, **ROLES, **keywords)
        found = fit.predict(PATIENTS)
        assert fit.converged and fit.family == FAMILIES[truth]
        assert ((found.estimate - usual.estimate).abs() < 0.7 * width).all()
    assert ((found.upper - found.lower) / width).between(0.8, 1.5).all()


@pytest.mark.parametrize("truth", [truth for truth in TRUTHS if "end" not in truth])
def test_intervals_and_ranges_hold_the_truth(truth):
    found = against_truth(truth, 300, 25, first_seed=5).mean()
    assert found["mean"] > 0.88 and found.benefit > 0.88 and found.false < 0.1
    assert 0.75 < found.held < 0.9


def test_a_tiny_noisy_arm_shows_no_more_false_effects_than_welchs_test():
    ours, welchs = [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        drug = (np.arange(106) < 6).astype(int)
        data = pd.DataFrame({"Age": rng.uniform(30, 80, 106).round(), "Drug": drug})
        data["y"] = (50 + rng.normal(size=106) * np.where(drug, 3, 1)).round(2)
        fit = core.fit(core.read_cohort(data, keep=data.y.tolist()), "y", ["Age"], treatment="Drug")
        benefit = fit.benefit({"Age": 55, "Drug": 1}).iloc[0]
        ours.append(not benefit.lower <= 0 <= benefit.upper)
        welchs.append(stats.ttest_ind(data.y[:6], data.y[6:], equal_var=False).pvalue < 0.05)
    assert sum(ours) <= sum(welchs) + 1
