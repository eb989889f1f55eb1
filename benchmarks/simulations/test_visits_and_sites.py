import numpy as np
import pytest

import core
from benchmarks.patchy_truths import PREDICTORS, visited
from tests.test_visits_and_sites import effect_of, four_visits


@pytest.mark.parametrize(("kind", "slopes"), [("binary", 0), ("normal", 2)])
def test_answers_are_averages_over_patients_and_cover(kind, slopes):
    found = []
    for seed in range(20):
        data = visited(100, seed, kind, spread=1.5, slopes=slopes)
        data["Marker"] = np.log(data.Marker)
        family = {"family": "normal"} if kind == "normal" else {}
        fit = core.fit(data, "y", PREDICTORS, model="linear", **family)
        said, benefit = fit.predict(data), fit.benefit(data)
        found.append(
            [
                (said.estimate - data.p).mean() / data.p.std(),
                data.p.between(said.lower, said.upper).mean(),
                (data.p - data.control).between(benefit.lower, benefit.upper).mean(),
            ]
        )
    bias, *coverages = np.mean(found, axis=0)
    assert abs(bias) < 0.08 and min(coverages) > 0.88


def test_nuts_takes_the_comparisons_within_patients():
    data, _, noise, rng = four_visits(60)
    data["Dose"] = rng.random(240)
    data["y"] += data.Dose + noise / 3
    quick, sampled = (effect_of(data, method=method) for method in ("laplace", "nuts"))
    assert abs(sampled.estimate - quick.estimate) < 0.3 * quick.se
    assert sampled.se == pytest.approx(quick.se, rel=0.2)
