"""Scores with few values, or many on a bound: each group's mean must still be its own."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import core
from core.cohort.variable import Variable
from core.outcomes.bounded_misfit import bounds_go_their_own_way
from core.outcomes.choosing import choose, measurement_outcome
from core.outcomes.misfit import Pilot
from core.outcomes.outcome import Request
from core.outcomes.summaries import Average

from .reading import by_hand, quick_report

ARMS = pd.DataFrame({"Arm": [0, 1]})


def trial(steps: int) -> pd.DataFrame:
    """A score from 0 to 1, in so many steps."""
    rng = np.random.default_rng(0)
    arm = rng.integers(0, 2, 1000)
    score = ((1.4 * arm - 0.7 + rng.logistic(size=len(arm))) / 4 + 0.5).clip(0, 1)
    return pd.DataFrame({"Arm": arm, "y": ((score * steps).round() / steps).round(3)})


@pytest.mark.parametrize(
    ("data", "keywords", "family"),
    [
        (trial(2), {}, "ordinal"),
        (trial(4) * [1, 100], {"bounds": (0, 100)}, "ordinal"),
        (trial(10), {}, "amount"),
        (trial(2).clip(upper=[1, 0.5], axis=1), {"bounds": (0, 1)}, "amount"),
    ],
)
def test_each_arm_gets_its_own_mean(data, keywords, family):
    fit = core.fit(data, "y", ["Arm"], model="linear", treatment="Arm", **keywords)
    means = data.groupby("Arm").y.mean()
    assert fit.family == family and fit.joint.regression.converged
    np.testing.assert_allclose(fit.predict(ARMS).estimate, means, atol=0.015 * data.y.max())


@pytest.mark.parametrize(
    ("at_bounds", "inside", "predictors", "denied"),
    [(1, 1, 2, range(3)), (0, 0, 10, range(3)), (1, 0, 2, [100])],
)
def test_an_ordered_beta_is_kept_only_where_its_slopes_are_shared(
    at_bounds, inside, predictors, denied
):
    rng = np.random.default_rng(0)
    variables = [Variable(f"x{index}") for index in range(predictors)]
    misfits = []
    for _ in range(100):
        x = rng.normal(size=(predictors, 500))
        mean, latent = expit(inside * x[0]), at_bounds * x[0] + rng.logistic(size=500)
        y = np.select([latent < -1.5, latent > 1.5], [0, 1], rng.beta(8 * mean, 8 - 8 * mean))
        misfits.append(bounds_go_their_own_way(Pilot.of(variables, x, y, None), (0, 1)))
    assert sum(misfits) in denied


def test_a_measurement_in_halves_is_modelled_as_one_in_wholes():
    values = trial(2).y.to_numpy()
    halves, wholes = (measurement_outcome(Variable("m"), k * values) for k in (1, 2))
    assert halves.family == wholes.family


def test_the_family_does_not_depend_on_the_order_of_many_rows():
    counts = np.random.default_rng(0).negative_binomial(1, 0.2, 60_000)
    for values in counts, np.sort(counts):
        cohort = core.read_cohort(pd.DataFrame({"y": values}).to_csv(index=False).encode())
        assert choose(cohort, Request("y")).kind.family == "negative-binomial"


def test_only_the_column_that_separates_an_amount_is_blamed():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Group": rng.choice(list("abc"), 200), "Age": rng.normal(50, 9, 200)})
    data["Sex"] = rng.choice(["f", "m"], 200)
    data["y"] = np.where(data.Group == "a", 0, rng.gamma(2, 2, 200))
    with pytest.raises(core.DataError, match="exists: 'Group' separates"):
        core.fit(data, "y", ["Group", "Age", "Sex"], model="linear", method="mle", family="amount")


def test_a_small_groups_average_has_students_interval():
    values = np.array([3.0, 5.0, 4.0, 9.0, 6.0])
    _, *ends = Average("mean", "", values).of(np.arange(5), np.ones(5), 5)
    np.testing.assert_allclose(ends, stats.ttest_1samp(values, 0).confidence_interval())


def test_an_amount_with_three_values_converges():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Arm": rng.integers(0, 2, 600), "Age": rng.normal(50, 10, 600).round()})
    latent = 1.4 * data.Arm - 0.7 + 0.03 * (data.Age - 50) + rng.logistic(size=600)
    data["y"] = np.digitize(latent, [-1, 1]) / 2
    keywords = {"model": "linear", "treatment": "Arm", "family": "amount", "design": "randomised"}
    for first in range(0, 100, 20):
        fit = core.fit(data[first:], "y", ["Arm", "Age"], **keywords)
        assert fit.joint.regression.converged


def test_an_interval_is_the_same_when_the_rows_are_sorted_by_dose():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Dose": np.repeat(np.arange(20.0), 20)})
    data["y"] = data.Dose / 10 + rng.normal(size=400)
    found = [
        core.fit(rows, "y", ["Dose"], family="normal").benefit({"Dose": 15}).upper[0]
        for rows in (data, data.sample(frac=1, random_state=0))
    ]
    assert found[0] == pytest.approx(found[1], rel=1e-6)


def test_full_health_is_within_the_bounds_of_a_utility():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"Age": rng.uniform(20, 80, 80), "y": rng.uniform(-0.5, 1.2, 80).clip(max=1)}
    )
    fit = core.fit(data, "y", ["Age"], bounds=(-0.594, 1), family="ordered-beta")
    assert core.Fit.from_bytes(fit.to_bytes()).outcome.bounds == (-0.594, 1)


@pytest.mark.parametrize("heap", [0, 100])
def test_a_heap_on_a_bound_has_its_own_slopes_when_fitted_saved_and_printed(heap):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Age": rng.normal(50, 10, 3000), "Dose": rng.random(3000)})
    chance = expit(5 * data.Dose - 2 + (data.Age - 50) / 10)
    others = expit(data.Dose - 1)
    shares = np.where(rng.random(3000) < chance, 1, rng.beta(20 * others, 20 - 20 * others))
    data["y"], truth = (abs(100 - heap - 100 * y) for y in (shares, others + chance * (1 - others)))
    page, fit = quick_report(data, "y", ["Age", "Dose"], bounds=(0, 100), model="linear")
    patients = data[:30]
    found = fit.predict(patients)
    np.testing.assert_allclose(found.estimate, truth[:30], atol=2)
    pd.testing.assert_frame_equal(core.Fit.from_bytes(fit.to_bytes()).predict(patients), found)
    printed = [by_hand(page, patient)["mean"] for patient in patients[:5].to_dict("records")]
    np.testing.assert_allclose(printed, found.estimate[:5], rtol=1e-4)
    assert list(fit.coefficients.index) == ["Age", "Dose"]


def test_a_few_one_off_scores_are_not_grades():
    data = pd.DataFrame({"Age": np.arange(34) * 7 % 34 + 40, "y": [1] * 30 + [0.9, 0.8, 0.7, 0.95]})
    found = core.fit(data, "y", ["Age"]).predict({"Age": 56})
    assert found.estimate[0] == pytest.approx(data.y.mean(), abs=0.015)


@pytest.mark.parametrize("spread", [1e-2, 3e-4, 3e-5])
def test_a_kumaraswamy_fits_scores_that_lie_close_together(spread):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    errors = np.log(rng.exponential(size=1000)) + np.euler_gamma
    data = pd.DataFrame({"x": x, "y": 0.5 + spread * (x / 2 + errors)})
    page, fit = quick_report(data, "y", ["x"], family="kumaraswamy", model="linear")
    mean = fit.predict({"x": 1}).estimate[0]
    assert mean == pytest.approx(0.5 + spread / 2, abs=0.15 * spread)
    assert by_hand(page, {"x": 1})["mean"] == pytest.approx(mean, abs=0.02 * spread)
    ends = fit.outcome_range({"x": 1}).iloc[0, :2].astype(float)
    expected = 0.5 + np.euler_gamma + np.log(stats.expon.ppf([0.1, 0.9]))
    np.testing.assert_allclose((ends - 0.5) / spread, expected, atol=0.25)


def test_the_scores_between_do_not_set_the_slopes_at_the_bounds():
    rng = np.random.default_rng(0)
    arm = rng.integers(0, 2, 4000)
    inside = rng.beta(10 * expit(1.4 * arm - 0.7), 10 * expit(0.7 - 1.4 * arm))
    data = pd.DataFrame({"Arm": arm, "y": np.where(rng.random(4000) < 0.25, 0, inside)})
    page, fit = quick_report(data, "y", ["Arm"], family="ordered-beta", model="linear")
    found = fit.predict(ARMS).estimate
    np.testing.assert_allclose(found, data.groupby("Arm").y.mean(), atol=0.005)
    assert by_hand(page, {"Arm": 1})["mean"] == pytest.approx(found[1], rel=1e-4)
    assert "Changes at the ends" in page


def test_an_ordered_beta_is_not_kept_where_only_a_bound_has_a_curve():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (1, 300))
    y = np.where(rng.random(300) < expit(-(x[0] ** 2)), 1, rng.beta(5, 3, 300))
    assert bounds_go_their_own_way(Pilot.of([Variable("a")], x, y, None), (0, 1))
