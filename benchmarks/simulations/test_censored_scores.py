import numpy as np
import pandas as pd

import core
from core.outcomes.aalen_johansen import RiskSets
from tests.conftest import needs_reference
from tests.test_censored_scores import CASES, FOLLOWED, read


@needs_reference
def test_the_defaults_brier_score_is_on_average_as_good_as_the_best_peers():
    ratios = []
    for name in (name for name in FOLLOWED if "peer_cv_brier" in CASES[name]):
        case, data, roles = read(name)
        times = data[case["time"]].to_numpy(float)
        had = (data[case["outcome"]] == case["event"]).to_numpy()
        folds = np.random.default_rng(0).permutation(len(data)) % 5
        fits = [core.fit(data[folds != fold], **roles) for fold in range(5)]
        followed = RiskSets.of(times, had * 1.0, np.ones(len(data))).followed_before
        scores = []
        for at in case["horizons"]:
            held = [fit.predict(data[folds == fold], at) for fold, fit in enumerate(fits)]
            errors = pd.concat(held).estimate.sort_index() - (had & (times <= at))
            weights = np.where(times > at, 1, had) / followed(np.minimum(times, at + 0.5))
            scores.append(np.mean(weights * errors**2))
        ratios.append(np.mean(scores) / min(case["peer_cv_brier"].values()))
    assert np.mean(ratios) <= 1 and max(ratios) < 1.01
