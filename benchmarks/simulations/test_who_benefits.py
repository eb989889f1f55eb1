import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from benchmarks.advice_truths import confounded, glm_benefits, marker_trial
from tests.test_who_benefits import TRIAL, effect_of


def errors(truth, cohorts=16):
    """Ours, and a GLM's with every interaction and with none; and the non-responders covered."""
    found = []
    for seed in range(100, 100 + cohorts):
        data = marker_trial(truth, 800, seed)
        said = core.fit(data, **TRIAL).benefit(data.assign(Drug=1))
        estimates = said.estimate, glm_benefits(data, True), glm_benefits(data, False)
        covered = ((said.lower <= 0) & (said.upper >= 0))[data.benefit == 0].mean()
        found.append([*(np.sqrt(np.mean((one - data.benefit) ** 2)) for one in estimates), covered])
    return np.mean(found, axis=0)


def test_those_who_do_not_respond_are_not_promised_the_common_benefit():
    ours, every_interaction, _, covered = errors("weakly, only with the marker")
    assert ours < every_interaction and covered > 0.85


def test_a_constant_effect_costs_little_for_that():
    ours, _, no_interaction, _ = errors("constant")
    assert ours < 1.5 * no_interaction


@pytest.mark.parametrize("kind", ["by site", "by 40 columns", "by a curve"])
def test_shrinking_a_confounder_gives_a_useless_drug_no_benefit(kind):
    found = []
    for seed in range(100, 116):
        data = confounded(kind, 600, seed)
        found.append(core.fit(data, "y", list(data)[:-2], treatment="Drug").average_benefit)
    found = pd.concat(found)
    assert abs(found.estimate.mean()) < 0.025 and (found.lower > 0).sum() <= 1


def test_a_constant_effect_is_seldom_said_to_differ():
    said = [
        effect_of(marker_trial("constant", 400, seed), **TRIAL).does_it_differ(1.0, 0)[0]
        for seed in range(20)
    ]
    assert sum("do not show that the benefit differs" in sentence for sentence in said) >= 18


def test_a_product_of_two_confounders_is_not_taken_for_a_modifier():
    said = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("ABCD"))
        data["Drug"] = rng.binomial(1, expit(data.A))
        data["y"] = 0.5 * data.Drug + data.A + 0.4 * data.A * data.B + rng.normal(size=600)
        effect = effect_of(data, "y", list("ABCD"), treatment="Drug", family="normal")
        said.append(" ".join(effect.does_it_differ(1.0, 0)))
    assert sum("no clear sign" in sentences for sentences in said) >= 17
