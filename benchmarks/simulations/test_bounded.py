import numpy as np
import pandas as pd
import pytest

import core
from tests.conftest import coverage


@pytest.mark.parametrize("rows", [8, 20, 40])
@pytest.mark.parametrize("family", ["normal", "beta", "kumaraswamy", "ordered-beta"])
@pytest.mark.parametrize("model", ["auto", "neural"])
def test_a_flexible_fit_to_few_scores_does_not_pass_through_them_all(family, rows, model):
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({"Age": rng.uniform(20, 80, rows), "Dose": rng.random(rows)})
        truth = 0.35 + 0.2 * data.Dose + data.Age / 1000
        fit = core.fit(
            data.assign(y=rng.beta(60 * truth, 60 * (1 - truth))),
            "y",
            ["Age", "Dose"],
            family=family,
            model=model,
        )
        found = fit.predict(data)
        assert fit.converged and 0.03 < (found.upper - found.lower).median() < 0.6
        covered.append(coverage(found, truth))
    whole, halved = np.mean(covered, axis=0)
    assert whole >= 0.9 and halved < 1
