"""Whatever a small table holds, every step gives a result or a `DataError`."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import core

COLUMNS = {
    "normal": lambda rng, n: rng.normal(50, 10, n).round(1),
    "skewed": lambda rng, n: np.exp(2 * rng.normal(size=n)).round(3),
    "share": lambda rng, n: rng.random(n).round(1),
    "count": lambda rng, n: rng.poisson(2, n),
    "flag": lambda rng, n: rng.integers(0, 2, n),
    "words": lambda rng, n: rng.choice(["red", "green", "blue"], n, p=[0.6, 0.35, 0.05]),
    "yes": lambda rng, n: rng.choice(["Yes", "No"], n),
    "constant": lambda rng, n: np.full(n, 7),
    "date-like": lambda rng, n: 20240101 + rng.integers(0, 28, n),
    "tiny": lambda rng, n: 1e-9 * rng.random(n),
}


def random_study(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([12, 40, 90]))
    names = ["y", "Dose", "A", "B"][: rng.integers(2, 5)]
    data = pd.DataFrame({name: COLUMNS[rng.choice(list(COLUMNS))](rng, rows) for name in names})
    data = data.mask(rng.random(data.shape) < rng.choice([0, 0, 0.15]))
    keywords = {"model": str(rng.choice(["auto", "linear", "spline", "neural"]))}
    keywords["design"] = str(rng.choice(["observational", "randomised", "case-control"]))
    predictors = names[1:]
    if len(predictors) > 1 and rng.random() < 0.4:
        keywords["optional"] = [predictors.pop()]
    if rng.random() < 0.2:
        data["y"], data["Days"] = rng.integers(0, 2, rows), rng.integers(1, 900, rows)
        keywords["time"] = "Days"
    return data, predictors, keywords


@pytest.mark.parametrize("seed", [*range(8), 13, 27, 49, 84])
def test_nothing_raises_anything_else(seed, tmp_path):
    data, predictors, keywords = random_study(seed)
    data.to_csv(path := tmp_path / "any.csv", index=False)
    try:
        cohort = core.read_cohort(path)
        fit = core.fit(cohort, "y", predictors, **keywords)
    except core.DataError:
        return
    steps = [
        lambda: core.compare(cohort, "y", predictors, models=["linear"], folds=2, **keywords),
        lambda: core.score(core.Fit.from_bytes(fit.to_bytes()), cohort),
        lambda: core.handout(fit, cohort.frame.iloc[0].to_dict()),
        lambda: core.calculator(fit),
        lambda: core.report(cohort, "y", predictors, folds=2, **keywords),
    ]
    for step in steps:
        with suppress(core.DataError):
            assert step() is not None
