import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from benchmarks.truths import trial
from core.arrays import highest_of
from core.engine.model import Block
from core.engine.scales import Evidence, Gaussian, learn_scales
from core.study import preparing
from core.terms.priors import ScalePrior


@given(st.integers(0, 10_000), st.lists(st.integers(1, 5), min_size=1, max_size=6))
def test_each_scale_is_learned_from_the_exact_posterior_under_those_before_it(seed, sizes):
    rng = np.random.default_rng(seed)
    count = sum(sizes) + 2
    design = rng.normal(size=(count, 40)) + rng.normal(size=40)
    information, pull = design @ design.T, design @ rng.normal(size=40)
    groups = np.split(rng.permutation(count), np.cumsum(sizes))[:-1]
    blocks = [Block(indices, ScalePrior(0.3, 1.0, presence=0.5)) for indices in groups]

    def posterior(precision):
        covariance = np.linalg.inv(information + np.diag(precision))
        return Gaussian(covariance @ pull, covariance, precision)

    expected = np.ones(count)
    for block in blocks:
        expected[block.indices] = Evidence.about(block, posterior(expected)).matching_precision()
    assert learn_scales(blocks, posterior(np.ones(count))) == pytest.approx(expected, rel=1e-6)


@given(st.integers(0, 10_000), st.integers(1, 40_000), st.integers(1, 30), st.integers(-1, 4))
def test_the_highest_values_are_those_of_a_full_sort(seed, size, count, decimals):
    values = np.random.default_rng(seed).normal(size=size).round(decimals)
    assert highest_of(values, count).tolist() == sorted(values, reverse=True)[:count]


@pytest.mark.parametrize("job", [core.fit, core.compare, core.report])
@pytest.mark.parametrize("categories", [False, True])
def test_too_many_are_refused_before_their_columns_are_examined(job, categories, monkeypatch):
    monkeypatch.setattr(preparing, "check_settled", None)
    rng = np.random.default_rng(0)
    values = rng.integers(8, size=(200, 550)) if categories else rng.normal(size=(200, 550))
    data = pd.DataFrame(values).add_prefix("X")
    names = list(data)
    with pytest.raises(core.DataError, match="the limit is 2,500"):
        job(data.assign(y=np.arange(200) % 2), "y", names, categorical=names * categories)


def test_as_many_are_fitted_in_a_line():
    data = trial("straight", 120, 0, predictors=520)
    fit = core.fit(data, "y", list(data)[:520], model="linear")
    assert fit.predict(data[:5]).estimate.between(0, 1).all()
