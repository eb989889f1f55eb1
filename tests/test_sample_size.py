"""Riley's criteria: pmsampsize's numbers, for every parameter that a model could have used."""

from math import exp, sqrt

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import core
from benchmarks.truths import trial
from core.evaluation.parameters import count_parameters
from core.evaluation.sample_size import sample_size
from core.outcomes.scoring import riley
from core.study.study import Study


def test_pmsampsizes_binary_example():
    assert list(riley.for_events(24, 0.174, 0.288).values()) == [623, 662, 221]


def test_pmsampsizes_continuous_example():
    *needed, for_the_mean = riley.for_scores(25, 0.2, mean=1.9, deviation=0.6).values()
    assert needed == [918, 401, 259] and for_the_mean < 918


def test_pmsampsizes_survival_example():
    needed = riley.for_times(30, 0.051, rate=0.065, horizon=2, mean_follow_up=2.07)
    *overfitting, for_the_rate = needed.values()
    assert overfitting == [5143, 1039]

    def margin(patients):
        lowest_rate = 0.065 - 1.96 * sqrt(0.065 / (2.07 * patients))
        return exp(-2 * lowest_rate) - exp(-2 * 0.065)

    assert margin(for_the_rate) <= 0.05 < margin(for_the_rate - 1)


def test_a_widely_spread_score_needs_patients_for_its_mean():
    """1.9626 × 2 × √(0.5 / n) first falls to 0.1 at 771."""
    assert max(riley.for_scores(3, 0.5, mean=1, deviation=2).values()) == 771


def cohort(predictors, patients=400):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(patients, predictors))).add_prefix("X")
    return data.assign(y=rng.binomial(1, expit(data.X0)))


def counted(data, **keywords):
    names = [name for name in data if name.startswith("X")]
    sample = Study.from_keywords(data, "y", names, keywords).sample()
    return count_parameters(core.fit(data, "y", names, **keywords), sample)


@pytest.mark.parametrize(
    ("keywords", "candidates"),
    [
        ({"model": "linear"}, 6),
        ({"model": "polynomial", "degree": 2}, 6 + 6 + 15),  # Only six pairs pass the screen.
        ({"model": "polynomial", "degree": 3, "method": "mle"}, 3 * 6 + 3 * 15),
        ({"model": "neural", "hidden": 2}, 6 + 2 + 2 * 7),
    ],
)
def test_candidates_include_what_was_screened_out_or_shrunk_away(keywords, candidates):
    assert counted(cohort(6), **keywords) == (candidates, 6)


def test_a_category_or_a_site_counts_each_level_but_one():
    data = cohort(1).assign(X1=np.resize(list("abc"), 400), Centre=np.resize(list("ABCDE"), 400))
    data.loc[:5, "Centre"] = list("FFGGHH")
    assert counted(data, model="linear", site="Centre") == (1 + 2 + 7, 1 + 2 + 7)


def size_of(data, key, outcome="y", predictors=("Age", "Dose")):
    comparison = core.compare(data, outcome, predictors, models=[key])
    return comparison, sample_size(comparison.fit(key), comparison, key)


def test_each_figure_says_which_count_it_uses():
    data = trial("straight", 500, 0)
    comparison, size = size_of(data, "auto")
    gain = log_loss(data.y, np.full(500, data.y.mean())) - comparison.table.log_loss["auto"]
    assert size.r_squared == pytest.approx(1 - np.exp(-2 * gain))
    count = comparison.fit("auto").joint.regression.model.formula.size - 1
    full, straight = (
        max(riley.for_events(parameters, data.y.mean(), size.r_squared).values())
        for parameters in (count, 2)
    )
    assert f"{full:,} patients for this model's {count} candidate parameters" in size.sentence
    assert f"line's 2 parameters, at the same R², they ask for {straight:,}" in size.notes[1]
    assert "too few" in size.sentence and straight < 500


@pytest.mark.parametrize("outcome", ["y", "Noise"])
def test_no_size_is_invented_for_a_model_that_explains_nothing(outcome):
    data = trial("no effect", 300, 1).assign(Noise=np.random.default_rng(5).normal(size=300))
    _, size = size_of(data, "linear", outcome)
    assert size.r_squared <= 0 and not size.needed
    assert size.sentence.startswith("No sample size can be computed")


def test_a_change_that_averages_nothing_is_not_asked_for_a_tenth_of_that():
    data = cohort(2).assign(y=lambda d: d.X0 + d.X1 - (d.X0 + d.X1).mean() + 1e-4)
    assert max(size_of(data, "linear", predictors=["X0"])[1].needed.values()) == 235
