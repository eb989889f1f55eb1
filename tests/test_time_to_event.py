"""The model of hazards, against JAX, quadrature, other libraries and known truths."""

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpyro.infer.util import log_density
from scipy.integrate import trapezoid
from statsmodels.duration.hazard_regression import PHReg

import core
from benchmarks.followed_truths import followed_trial, true_risk
from benchmarks.survival import ROLES
from core.outcomes.links import HAZARD
from core.study.study import Study

from .conftest import LINE, compiled
from .test_engine import likelihood_for

ROLES = ROLES | {"predictors": ["Age", "Marker", "Drug"]}
PATIENTS = pd.DataFrame({"Age": [50, 62, 78], "Marker": [-1.0, 0.0, 1.0], "Drug": [1, 0, 1]})


@pytest.fixture(scope="module")
def competing():
    return core.fit(followed_trial("competing", 1500, 0), **ROLES)


@pytest.mark.parametrize("truth", ["crossing", "competing"])
def test_the_written_derivatives_are_jaxs(truth):
    likelihood = likelihood_for(
        Study.from_keywords(
            followed_trial(truth, 70, 0),
            "Status",
            ["Age", "Drug"],
            {"time": "Years", "censored": 0, "event": 1},
        )
    )
    model, rows = likelihood.model, likelihood.rows
    theta = 0.1 * np.random.default_rng(1).normal(size=model.size)
    scores = np.full(len(model.learned_blocks), 2.0)
    arguments = model.formula.design(rows.x), rows.y, rows.weights

    def log_likelihood(theta):
        trace = log_density(
            model.generate, arguments, {}, {"theta": theta, "scale_scores": scores}
        )[1]
        return (trace["y"]["fn"].log_prob(rows.y[0]) * rows.weights).sum()

    expansion = likelihood.expand(theta)
    assert model.formula.drifting and expansion.value == pytest.approx(
        float(compiled(log_likelihood)(theta))
    )
    np.testing.assert_allclose(
        expansion.score, compiled(jax.grad(log_likelihood))(theta), atol=1e-9
    )
    np.testing.assert_allclose(
        -expansion.information, compiled(jax.hessian(log_likelihood))(theta), atol=1e-9
    )


@pytest.mark.parametrize("about", ["event", "competing", "time lost"])
def test_chances_are_integrals_of_the_hazards_and_their_slopes_are_right(competing, about):
    regression = competing.joint.regression
    outcome = regression.outcome.asking(np.array([0.7, 4.3]), about)
    eta = regression.eta(competing.read(PATIENTS).x)
    found = outcome.linked_means(eta)

    grid, times = outcome.grid, np.linspace(0, 4.3, 43_001)
    logs = grid.functions[:, grid.interval(times[1:] - 5e-5)].T @ eta[outcome._parts]
    steps = 1e-4 * np.exp(logs + grid.log_rate)
    free = np.exp(steps.sum(axis=0) / 2 - steps.sum(axis=0).cumsum(axis=0))
    sums = {"event": free * steps[0], "competing": free * steps[1], "time lost": 1e-4 * (1 - free)}
    expected = sums[about].cumsum(axis=0)[[6999, -1]]
    if about == "time lost":
        expected /= np.array([[0.7], [4.3]])
    np.testing.assert_allclose(HAZARD.inverse(found.values), expected, rtol=1e-3)

    for part, nudge in enumerate(1e-6 * np.eye(len(eta))[:, :, None]):
        change = outcome.linked_values(eta + nudge) - outcome.linked_values(eta - nudge)
        np.testing.assert_allclose(found.slopes[part], change / 2e-6, atol=1e-6)


@given(st.lists(st.floats(-12, 2.5), min_size=2, max_size=6), st.integers(0, 99))
def test_the_average_over_unknown_measurements_is_of_chances(means, seed):
    means = np.array(means)
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(means)))
    average = HAZARD.average(means, weights)
    assert HAZARD.inverse(average.value) == pytest.approx(HAZARD.inverse(means) @ weights)
    nudge = 1e-6 * np.eye(len(means))[0]
    moved = HAZARD.average(means + nudge, weights).value - average.value
    assert moved / 1e-6 == pytest.approx(average.slopes_in_means[0], abs=1e-4)
    heavier = weights * np.exp(nudge)
    moved = HAZARD.average(means, heavier / heavier.sum()).value - average.value
    assert moved / 1e-6 == pytest.approx(average.slopes_in_log_weights[0], abs=1e-3)


@given(st.floats(41, 84), st.floats(-2, 2), st.integers(0, 1), st.floats(0.01, 4), st.floats(0, 4))
def test_a_chance_only_rises_with_time_and_leaves_room_for_the_competing_one(
    competing, age, marker, drug, early, wait
):
    patient = {"Age": age, "Marker": marker, "Drug": drug}
    first, then = (competing.predict(patient, at).iloc[0] for at in (early, early + wait))
    assert 0 < first.lower <= first.estimate <= then.estimate + 1e-3 and then.upper < 1
    assert then.estimate + competing.predict_competing(patient, early + wait).estimate[0] < 1


@pytest.mark.parametrize("whole_years", [False, True])
def test_linear_hazard_ratios_are_coxs(whole_years):
    data = followed_trial("proportional", 1500, 1)
    if whole_years:
        data["Years"] = np.ceil(data.Years)
    cox = PHReg(data.Years, data[ROLES["predictors"]], data.Status, ties="efron").fit()
    fit = core.fit(data, **ROLES, **LINE)
    assert (np.abs(fit.coefficients.estimate - cox.params) < 0.25 * cox.bse).all()
    np.testing.assert_allclose(fit.coefficients.se, cox.bse, rtol=0.03)
    np.testing.assert_allclose(fit.coefficients.hazard_ratio, np.exp(fit.coefficients.estimate))


@pytest.mark.parametrize("change", ["whole years", "a third at time 0", "one mistyped time"])
def test_the_mean_chance_is_kaplan_and_meiers_however_times_were_kept(change):
    data = followed_trial("proportional", 3000, 2)
    if change == "whole years":
        data["Years"] = np.ceil(data.Years)
    elif change == "a third at time 0":
        data.loc[:999, ["Years", "Status"]] = 0, 1
    else:
        data.loc[0, "Years"] = 4321.0
    fit = core.fit(data, **ROLES)
    observed = core.incidence(data, "Status", "Years", at=[1, 3, 5])
    expected = [fit.predict(data, at).estimate.mean() for at in observed.time]
    assert fit.n == 3000 and (np.abs(observed.estimate - expected) < 2 * observed.se).all()


def test_an_effect_that_crosses_is_followed_and_said_and_a_steady_one_is_not():
    data = followed_trial("crossing", 3000, 3)
    fit, patient = core.fit(data, **ROLES), {"Age": 62, "Marker": 0, "Drug": 1}
    assert fit.benefit(patient, 1).lower[0] > 0 > fit.benefit(patient, 8).upper[0]
    age, _, drug = fit.effect_checks
    assert age.startswith("No clear sign") and drug.startswith("Changes with time (p < 0.001): ")
    early, late = (float(part.split()[0]) for part in drug.split(": ")[1].split(", "))
    assert early > 1.2 and late < 0.8
    assert core.fit(data, **ROLES, **LINE).effect_checks.Drug.endswith("holds it constant")


def test_time_gained_and_the_competing_chance_follow_the_truth(competing):
    treated, times = PATIENTS.assign(Drug=1), np.linspace(0.25, 5, 20)

    def free(patients):
        lost = [
            competing.predict(patients, at).estimate
            + competing.predict_competing(patients, at).estimate
            for at in times
        ]
        return trapezoid(1 - np.array([0 * lost[0], *lost]), [0, *times], axis=0)

    gained = competing.time_gained(treated, at=5)
    np.testing.assert_allclose(
        gained.estimate, free(treated) - free(treated.assign(Drug=0)), atol=0.02
    )
    assert (gained.lower > 0).all() and (gained.upper > gained.estimate).all()
    np.testing.assert_allclose(
        competing.predict(PATIENTS, 5).estimate, true_risk("competing", PATIENTS, 5), atol=0.06
    )


def test_simulated_patients_have_the_models_chances(competing):
    patient = PATIENTS.iloc[[2]]
    drawn = competing.at(4).simulate(patient.loc[[2] * 20_000])
    assert drawn.Years.max() == pytest.approx(4) and (drawn.Years[drawn.Status == "0"] > 3.99).all()
    by_two = drawn[drawn.Years <= 2].Status.value_counts() / len(drawn)
    assert by_two["1"] == pytest.approx(competing.predict(patient, 2).estimate.item(), abs=0.012)
    assert by_two["2"] == pytest.approx(
        competing.predict_competing(patient, 2).estimate.item(), abs=0.012
    )


def test_an_unknown_measurement_is_averaged_over_and_may_have_gaps():
    data = followed_trial("proportional", 3000, 5)
    data.loc[::3, "Marker"] = np.nan
    fit = core.fit(data, **ROLES | {"predictors": ["Age", "Drug"]}, optional=["Marker"])
    many = pd.DataFrame(
        {"Age": 70, "Drug": 1, "Marker": np.random.default_rng(0).normal(size=4000)}
    )
    unknown = fit.predict({"Age": 70, "Drug": 1}, at=5).iloc[0]
    assert unknown.estimate == pytest.approx(fit.predict(many, at=5).estimate.mean(), abs=0.01)
    assert unknown.lower < true_risk("proportional", many, 5).mean() < unknown.upper
    assert fit.benefit({"Age": 70, "Drug": 1}, at=5).upper[0] < 0


def test_counts_and_repeated_rows_give_what_the_patients_give():
    data = followed_trial("proportional", 300, 6)
    twice = pd.concat([data, data]).reset_index(names="Patient ID")
    plain = core.fit(data, **ROLES, **LINE).coefficients
    by_patient = core.fit(twice, **ROLES, **LINE).coefficients
    counted = core.fit(data.assign(Count=2), **ROLES, **LINE, counts="Count").coefficients
    np.testing.assert_allclose(by_patient[["estimate", "se"]], plain[["estimate", "se"]], rtol=0.03)
    np.testing.assert_allclose(counted.se * np.sqrt(2), plain.se, rtol=0.03)


def test_no_number_is_given_beyond_an_arms_follow_up():
    data = followed_trial("proportional", 600, 7, "by arm")
    fit = core.fit(data, **ROLES)
    last = np.sort(data.Years[data.Drug == 1])[-10]
    assert (data.Years[data.Drug == 1] >= fit.horizon).mean() >= 0.2
    assert set(fit.predict(PATIENTS, 0.9 * last).support) <= {"ok", "sparse"}
    scored = core.score(fit, PATIENTS, 1.02 * last)
    assert scored.estimate.isna().tolist() == [True, False, True]
    assert scored.reason[0].startswith("Too few patients with this treatment were followed")
    assert fit.predict(PATIENTS, 11).estimate.isna().all()
    assert "No number can be given" in core.handout(fit, PATIENTS[:1], at=11)
    with pytest.raises(core.DataError, match="Too few patients were followed that long"):
        core.fit(data, **ROLES, horizon=11)


def test_a_group_with_no_event_is_refused_by_maximum_likelihood_only():
    data = followed_trial("proportional", 300, 8)
    data.loc[data.Drug == 1, "Status"] = 0
    with pytest.raises(core.DataError, match="'Drug' separates"):
        core.fit(data, **ROLES, **LINE)
    assert core.fit(data, **ROLES).predict(PATIENTS[:1], 3).estimate[0] < 0.02


@pytest.mark.parametrize("at", [0, -1, np.nan, np.inf, "soon", [1, 2]])
def test_a_time_that_is_none_is_refused(competing, at):
    with pytest.raises(core.DataError, match="time"):
        competing.predict(PATIENTS, at)


def test_an_outcome_with_no_follow_up_has_no_answer_by_a_time(joint):
    for ask in (lambda: joint.predict({"Age": 30, "Dose": 1}, at=5), lambda: joint.time_gained({})):
        with pytest.raises(core.DataError, match="no follow-up"):
            ask()


def test_the_unit_of_time_changes_no_chance():
    data = followed_trial("cured", 400, 9)
    in_days = data.assign(Years=365.25 * data.Years).rename(columns={"Years": "Time"})
    first = core.fit(data, **ROLES).predict(PATIENTS, 3)
    second = core.fit(in_days, **ROLES | {"time": "Time"}).predict(PATIENTS, 3 * 365.25)
    pd.testing.assert_frame_equal(first, second, atol=2e-3)  # The grid is of round times.


@pytest.mark.parametrize("count", [12, 40])
def test_a_rare_competing_event_leaves_the_events_own_hazard_alone(count):
    data = followed_trial("cured", 3000, 1)
    rare = data.copy()
    rare.loc[data.index[data.Status == 0][:count], "Status"] = 2
    alone, beside = (core.fit(table, **ROLES, **LINE) for table in (data, rare))
    assert beside.coefficients.estimate["Drug"] == pytest.approx(
        alone.coefficients.estimate["Drug"], abs=0.003
    )
    again = core.Fit.from_bytes(beside.to_bytes())
    for time in (1, 3, 8):
        observed = core.incidence(rare, "Status", "Years", event=1, censored=0, at=time).iloc[0]
        mean = again.predict(rare, time).estimate.mean()
        assert abs(mean - observed.estimate) < 2 * observed.se


def test_a_no_beside_lost_to_follow_up_is_no_competing_event():
    data = followed_trial("proportional", 300, 0)
    died = np.where(data.Status == 1, "Yes", np.where(data.index % 5, "No", "Lost to follow-up"))
    fit = core.fit(data.assign(Status=died), "Status", ["Age"], time="Years")
    assert (fit.outcome.event, fit.outcome.competing) == ("Yes", ())


def test_two_events_with_no_censoring_are_asked_about_and_compete():
    rng = np.random.default_rng(0)
    relapse, death = rng.exponential(4, (2, 800))
    status = np.where(relapse < death, "Relapse", "Death")
    data = pd.DataFrame({"Years": np.minimum(relapse, death), "Status": status})
    data["Age"] = rng.uniform(40, 80, 800)
    roles = {"time": "Years", "event": "Relapse"}
    with pytest.raises(core.DataError, match="censored=False"):
        core.fit(data, "Status", ["Age"], **roles)
    fit = core.fit(data, "Status", ["Age"], censored=False, **roles)
    assert fit.predict(data, 3).estimate.mean() == pytest.approx((1 - np.exp(-1.5)) / 2, abs=0.03)
    assert core.validate_externally(fit, data[data.Status == "Relapse"], at=1).rows > 300


def test_one_patient_on_an_odd_dose_sets_no_horizon_and_is_not_saved():
    data = followed_trial("proportional", 600, 0).assign(Drug=np.arange(600) % 3 * 10.0)
    odd = data.copy()
    odd.loc[0, ["Drug", "Years", "Status"]] = 12.5, 0.047, 1
    odd.loc[1, "Years"] = 13
    usual, fit = (core.fit(table, **ROLES) for table in (data, odd))
    assert fit.horizon == usual.horizon and fit.support.follow_up.edges.tolist() == [5, 15]
    arms = odd.assign(Drug=odd.Drug.map({0: "Placebo", 10: "A", 20: "B", 12.5: "C"}))
    fit = core.fit(arms, **ROLES)
    assert fit.horizon == usual.horizon and 0.047 not in fit.support.follow_up.limits
    assert fit.outcome.grid.edges[-1] == 14


def test_validation_heeds_the_coding_and_not_the_order_of_the_rows():
    def cohort(seed):
        data = followed_trial("proportional", 1500, seed)
        return data.assign(Marker=(data.Marker > 0).astype(int))

    fit = core.fit(cohort(0), **ROLES | {"predictors": ["Marker", "Drug"]}, horizon=5)
    later = cohort(1)
    plain = core.validate_externally(fit, later)
    turned = later.assign(Status=1 - later.Status).sort_values("Years")
    found = core.validate_externally(fit, turned, event=0, censored=1)
    assert [s.value for s in found.scores] == pytest.approx([s.value for s in plain.scores])
    intercepts = [result.calibrations[0].intercept.value for result in (found, plain)]
    assert intercepts[0] == pytest.approx(intercepts[1])
    with pytest.raises(core.DataError, match="at="):
        core.validate_externally(fit, later, horizon=2)


def test_a_model_with_no_unit_is_not_checked_on_times_in_another():
    data = followed_trial("proportional", 300, 0).rename(columns={"Years": "Time"})
    fit = core.fit(data, **ROLES | {"time": "Time"})
    with pytest.raises(core.DataError, match="never told"):
        core.validate_externally(fit, data.assign(Days=365 * data.Time), time="Days")


def test_follow_up_that_stops_a_day_short_of_the_horizon_reaches_it():
    data = followed_trial("proportional", 800, 0)
    days = (365.25 * data.Years).round()
    data = data.assign(Days=days.clip(upper=1825), Status=data.Status * (days <= 1825))
    fit = core.fit(data.drop(columns="Years"), **ROLES | {"time": "Days"}, horizon=1826)
    data.loc[data.index[data.Days == 1825][:14], "Days"] = 2500
    found, exact = (core.validate_externally(fit, data, at=at).scores for at in (1826, 1825))
    assert [s.value for s in found] == pytest.approx([s.value for s in exact], abs=2e-3)
