"""Whatever a small table holds, every step gives a result or a `DataError`."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pytest

import core

from .conftest import spoken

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


def test_a_joint_model_whose_only_predictor_is_the_treatment():
    fit = core.fit(core.simulate_cohort(90, 1), "Control-After", ["Dose"], optional=["Age"])
    assert spoken(fit.predict({"Dose": 0.5}).estimate[0]) in core.handout(fit, {"Dose": 0.5})
    assert core.calculator(fit)


def test_a_predictor_that_looks_like_a_date_or_never_varies():
    data = core.simulate_cohort(90, 1).assign(Day=20240101 + np.arange(90) % 28, Same=7)
    assert "Day" in core.report(data, "Control-After", ["Day"], model="linear", folds=2)
    with suppress(core.DataError):
        assert core.compare(data, "Control-After", ["Same"], folds=2)


def test_an_unknown_measurement_answers_alike_in_any_unit():
    data, predictors, keywords = random_study(301)
    tiny, large = (
        core.fit(table, "y", predictors, **keywords).predict({"Dose": 0.5}).iloc[0]
        for table in (data, data.assign(A=1e12 * data.A))
    )
    assert tiny.lower < tiny.estimate < tiny.upper
    assert tiny.tolist()[:3] == pytest.approx(large.tolist()[:3], rel=0.01)


@pytest.mark.parametrize("scale", [1e-2, 1e-3, 1e-9])
def test_a_few_scores_near_a_bound_keep_their_mean(scale):
    rng = np.random.default_rng(5)
    data = pd.DataFrame(rng.normal(size=(10, 3)), columns=list("abc"))
    data["y"] = scale * rng.random(10) ** 3
    fit = core.fit(data, "y", list("abc"), model="neural")
    assert 0.5 < fit.predict(data).estimate.mean() / data.y.mean() < 2


def test_far_bounds_give_the_same_mean_or_a_refusal():
    data = core.simulate_cohort(200, 1)
    fit = partial(core.fit, data, "Glow", ["Age", "Dose"], model="linear")
    found = fit(bounds=(-1e6, 1e6)).predict(data).estimate
    assert found.mean() == pytest.approx(data.Glow[found.notna()].mean(), abs=0.01)
    for keywords in (
        {"bounds": (0, 1e300)},
        {"bounds": (-1e308, 1e308)},
        {"bounds": (0, 1e15)},
        {"bounds": (-1e6, 1e6), "family": "beta"},
    ):
        with pytest.raises(core.DataError, match="bounds"):
            fit(**keywords)
