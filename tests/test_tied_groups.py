"""A group that is all on a floor gets about the interval that its number of patients allows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import core
from core.outcomes.amount import Amount
from core.outcomes.outcome import Request

from .test_tied_arms import costs, fit, scores, with_a_tied_arm


def percentages(x, rng):
    return rng.normal(60 + 10 * x, 12).round().clip(1, 99)


def events(x, rng):
    return rng.random(len(x)) < expit(x)


def with_a_ward_of_zeros(draw, patients, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"Ward": rng.choice(list("ABCD"), patients), "x": rng.normal(size=patients)}
    )
    data["y"] = np.where(data.Ward == "D", 0, draw(data.x, rng))
    return data


def by_ward(data, **keywords):
    cohort = core.read_cohort(data, keep=data.y.tolist())
    return core.fit(cohort, "y", ["Ward", "x"], **keywords)


def exact_limit(patients):
    return stats.binomtest(0, patients).proportion_ci().high


@pytest.mark.parametrize(
    ("draw", "keywords"),
    [(costs, {}), (scores, {}), (percentages, {"bounds": (0, 100), "family": "amount"})],
)
def test_a_category_on_the_floor_ends_near_the_exact_limit(draw, keywords):
    data = with_a_ward_of_zeros(draw, 400)
    is_tied = data.Ward == "D"
    found = by_ward(data, **keywords).predict(data)
    level = data.y[~is_tied].mean()
    exact = exact_limit(is_tied.sum()) * level
    assert 0.8 * exact < found.upper[is_tied].mean() < 1.6 * exact
    assert found.upper[is_tied].median() > 0.3 * exact
    assert found.upper[is_tied].quantile(0.95) < 6 * exact
    assert found.estimate[is_tied].mean() < 0.2 * exact
    assert found.estimate[~is_tied].mean() == pytest.approx(level, rel=0.02)


@pytest.mark.parametrize("event", [0, 1])
def test_an_arm_with_no_events_is_no_surer_than_the_exact_limit(event):
    data = with_a_tied_arm(events, 30, 30)
    found = fit(data, event=event).predict(data[:30]).dropna()
    near, far = (found.lower, found.upper) if event else (1 - found.upper, 1 - found.lower)
    assert exact_limit(30) < far.mean() < 3 * exact_limit(30)
    assert near.median() < 0.001


def test_large_sampling_weights_do_not_count_as_more_patients_on_the_floor():
    data = with_a_ward_of_zeros(scores, 2000)
    data = data[(data.Ward != "D") | (data.index < 100)]
    is_tied = data.Ward == "D"
    found = by_ward(data.assign(w=np.where(is_tied, 8, 1)), weights="w").predict(data[is_tied])
    assert found.upper.mean() > 0.8 * exact_limit(is_tied.sum()) * data.y[~is_tied].mean()


@pytest.mark.parametrize("weight", [8, 50])
@pytest.mark.parametrize("family", ["bernoulli", "categorical", "ordinal"])
def test_large_sampling_weights_leave_no_events_as_unsure_as_their_patients(family, weight):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Ward": [*"D" * 25, *rng.choice(list("ABC"), 575)]})
    data["x"] = rng.normal(size=600)
    data["y"] = events(data.x - 1, rng) * (1 + (family != "bernoulli") * (data.index % 2))
    data.loc[:24, "y"] = 0
    data["w"] = np.where(data.Ward == "D", weight, 1)
    fitted = by_ward(data, weights="w", family=family)
    found = fitted.predict(data[:25], **({"at_least": 1} if family == "ordinal" else {}))
    upper = 1 - found["lower[0]"] if family == "categorical" else found.upper
    assert 0.7 * exact_limit(25) < upper.mean() < 3 * exact_limit(25)


@pytest.mark.parametrize("seed", range(3))
def test_grades_that_a_small_arm_never_reached_end_near_the_exact_limit(seed):
    rng = np.random.default_rng(seed)
    grades = np.r_[rng.choice([2, 3], 30), rng.choice([0, 1, 4, 5], 40)]
    data = pd.DataFrame({"Arm": [0] * 30 + [1] * 40, "x": rng.normal(size=70), "y": grades})
    fitted = fit(data, family="ordinal")
    for cut in ({"at_most": 0}, {"at_most": 1}, {"at_least": 4}, {"at_least": 5}):
        found = fitted.predict(data[:30], **cut)
        assert found.upper.mean() < 2.5 * exact_limit(30)
        assert found.estimate.mean() < 0.07


def test_a_tie_that_chance_explains_still_borrows_from_the_other_categories():
    data = with_a_ward_of_zeros(lambda x, rng: scores(x, rng) * (rng.random(len(x)) < 0.08), 800)
    data = data[(data.Ward != "D") | (data.index < 30)]
    found = by_ward(data, family="ordered-beta").predict({"Ward": "D", "x": 0}).iloc[0]
    assert found.upper < 0.85 * 3 / (data.Ward == "D").sum() * data.y[data.y > 0].mean()


def test_a_tied_arm_leaves_a_line_the_other_arms_slope():
    data = with_a_tied_arm(lambda x, rng: rng.normal(130 + 8 * x, 12).round(), 150, 150, tie=125)
    fitted = fit(data, model="linear", family="amount")
    slopes = [
        np.diff(fitted.predict(pd.DataFrame({"Arm": arm, "x": [0, 1]})).estimate) for arm in (0, 1)
    ]
    alone = stats.linregress(data.x[150:], data.y[150:])
    assert np.ravel(slopes) == pytest.approx([0, alone.slope], abs=0.3 * alone.stderr)
    assert fitted.draws(5).shape[0] == 5


def test_a_tied_third_arm_leaves_one_benefit_between_the_other_two():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(88, 10))).add_prefix("x")
    data["Arm"] = ["Placebo"] * 40 + ["A"] * 40 + ["B"] * 8
    y = rng.normal(50 + 4 * data.x0 - 5 * (data.Arm == "A"), 10).round()
    y[80:] = 50
    fitted = core.fit(data.assign(y=y), "y", list(data), model="linear", family="normal")
    assert np.ptp(fitted.benefit(data[:80].assign(Arm="A")).estimate.dropna()) < 0.01


@pytest.mark.parametrize("seed", [2, 65, 173, 251])
def test_a_group_that_skips_a_grade_leaves_the_top_one_rare(seed):
    rng = np.random.default_rng(seed)
    flags = (rng.random((400, 5)) < [0.5, 0.3, 0.1, 0.1, 0.2]).astype(int)
    data = pd.DataFrame(flags, columns=list("abcde")).assign(x=rng.normal(size=400))
    f = flags @ rng.normal(0, 0.5, 5) + data.x
    y = np.searchsorted([0, 1.5, 3, 4], f + rng.logistic(size=400))
    fitted = core.fit(data.assign(y=y), "y", list(data), family="ordinal")
    third, top = (fitted.predict(data, at_least=grade).dropna() for grade in (3, 4))
    assert (top.estimate <= third.estimate).all() and top.upper.max() < 0.6
    assert (top.estimate - expit(f - 4)).abs().quantile(0.99) < 0.1


def test_an_amount_far_below_its_floor_is_no_steeper_than_a_tobit_mean():
    values = np.random.default_rng(0).normal(size=(1, 300)).clip(0).round(2)
    outcome = Amount.read(core.read_cohort(pd.DataFrame({"y": values[0]})), Request("y"))
    outcome = outcome.without_priors(values)
    eta = np.zeros((3, 4000))
    eta[0] = np.linspace(-15, 0, 4000)
    spread = np.exp(outcome.ruler.log_spread + 0.5)
    # Within 4.5 deviations, the log of a Tobit mean rises by up to 4.9 for each.
    assert 4.9 < spread * outcome.linked_means(eta).slopes[0].max() < 7
