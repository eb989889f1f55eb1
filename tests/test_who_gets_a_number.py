"""Refusals, and the dose that is advised."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import core
from benchmarks.advice_truths import ordinary_patients
from benchmarks.truths import trial
from core.applicability.ranges import StudiedRange
from core.applicability.tails import margin
from core.consult.consultation import Consultation
from core.consult.controls import controls
from core.consult.slices import take_slice

from .conftest import REFERENCE, needs_reference


def refused(fit, patients):
    return (fit.predict(patients).support == "outside").to_numpy()


@pytest.mark.parametrize(
    ("patient", "reason"),
    [
        ({"Age": 65, "Telekinetic-Ability": 0}, "Ability does not fit with this patient's Age"),
        ({"Age": 52, "Glow": 0.8}, "it was about 0.48"),
        ({"Age": 70, "Control-Before": 1}, "No patient in the cohort had both Age"),
    ],
)
def test_a_value_that_the_others_make_absurd_is_refused_at_every_dose(joint, patient, reason):
    joint = core.Fit.from_bytes(joint.to_bytes())
    reasons = joint.reasons(patient | {"Dose": np.linspace(0, 1, 21)})
    assert all(reason in text for text in reasons)
    with pytest.raises(core.DataError, match="No dose can be advised"):
        core.lowest_dose(joint, patient, 0.8)


@pytest.mark.parametrize(
    ("known", "changes"),
    [({}, 1), ({"Glow": 0.5}, 2), ({"Telekinetic-Ability": -0.3}, 2), ({"Control-Before": 1}, 1)],
)
def test_refusals_do_not_flicker_along_a_slider(joint, known, changes):
    ages = np.arange(5, 100, 0.5)
    assert 0 < np.diff(refused(joint, known | {"Age": ages, "Dose": 0.5})).sum() <= changes
    for age in range(5, 86, 5):
        doses = refused(joint, known | {"Age": age, "Dose": np.linspace(0, 1, 51)})
        assert not np.diff(doses).any()


@needs_reference
def test_a_child_gets_no_number_from_a_trial_of_adults():
    cohort = core.read_cohort(REFERENCE / "indo_rct.csv")
    fit = core.fit(cohort, "outcome", ["age", "risk", "gender", "rx"])
    reasons = fit.reasons(cohort.frame.iloc[[0, 0]].assign(age=[15, 19])).tolist()
    assert reasons == ["age is outside the range that was studied, 19 to 90.", ""]


def test_a_hard_edge_has_no_margin_and_a_thin_tail_has_one_that_is_called_sparse():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 20))).add_prefix("X")
    data["Age"] = rng.normal(30, 15, 400).round().clip(18)
    fit = core.fit(data.assign(y=data.index % 2), "y", list(data), model="linear")
    patients = pd.DataFrame(0.0, range(4), data.columns)
    patients["Age"] = [17, 18, data.Age.max() + 2, 150]
    found = fit.predict(patients).support.tolist()
    assert found[1] != "outside" and found[:1] + found[2:] == ["outside", "sparse", "outside"]


@pytest.mark.parametrize("draw", ["exponential", "normal", "uniform", "lognormal"])
def test_a_margin_leaves_out_no_more_than_about_the_chance_asked_for(draw):
    sample = getattr(np.random.default_rng(0), draw)
    later = np.sort(sample(size=200_000))
    limits = [values.max() + margin(values, 0.001) for values in sample(size=(300, 200))]
    assert 0 < np.mean(1 - np.searchsorted(later, limits) / len(later)) < 0.0015


@pytest.mark.parametrize("kind", ["normal", "skewed and correlated", "mixed"])
@pytest.mark.parametrize("predictors", [2, 22, 100])
def test_few_ordinary_patients_are_refused(kind, predictors):
    data = ordinary_patients(kind, 2000, predictors, seed=7)
    fit = core.fit(data[:800], "y", list(data)[:-1], model="linear")
    assert refused(fit, data[800:]).mean() <= 0.03


def test_values_that_are_each_ordinary_can_be_absurd_together():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 8))).add_prefix("X")
    data["Height"], data["BMI"] = rng.normal(1.7, 0.1, 1000), rng.normal(26, 4, 1000)
    data["Weight"] = data.BMI * data.Height**2
    fit = core.fit(data.assign(y=data.index % 2), "y", list(data), model="linear")
    usual = dict.fromkeys(data, 0.0) | {"Height": 1.85, "BMI": 26, "Weight": 89}
    changes = [{}, {"Weight": 68}, {f"X{index}": 2.6 for index in range(8)}]
    fine, light, extreme = fit.reasons(pd.DataFrame([usual | change for change in changes]))
    assert not fine and "does not fit with" in light and "in so many ways at once" in extreme


def test_the_outcome_rate_of_similar_patients_is_not_told(joint):
    page = core.handout(joint, {"Age": 45, "Dose": 0.5})
    assert "similar patients." in page and "of them had" not in page


@given(st.floats(-1e4, 1e4), st.floats(0.01, 1e4), st.integers(12, 200))
def test_a_sliders_values_span_the_studied_range_and_no_more(start, span, most):
    values = start + span * np.random.default_rng(0).uniform(size=50)
    studied = StudiedRange.of_number(values, bands=3, chance=0.01)
    grid = studied.grid(most)
    assert (grid[0], grid[-1]) == (studied.low, studied.high) and (np.diff(grid) > 0).all()
    assert 0 <= values.min() - studied.low < span / 60 > studied.high - values.max() >= 0


def advice(fit, values, target):
    state = Consultation.of(fit, {"values": values, "target": target})
    doses = controls(fit, state)[fit.joint.treatment]["values"]
    return take_slice(fit, state, None, [None], doses).said["dose"].at(0, 0)


@pytest.mark.parametrize("age", [40, 45, 50, 55])
def test_the_advice_agrees_with_the_rounded_headline_whatever_is_in_the_dose_box(joint, age):
    doses = np.arange(101) / 100
    spoken = np.rint(100 * joint.predict({"Age": age, "Dose": doses}).estimate)
    choice = core.lowest_dose(joint, {"Age": age}, 0.8)
    assert choice.dose == doses[np.argmax(spoken >= 80)]
    measured = {"Glow": 1 - age / 100, "Telekinetic-Ability": -0.15}
    for dose in (0, choice.dose - 0.001, 5):
        assert advice(joint, {"Age": age, "Dose": dose}, 80) == choice.sentence
    with_many_sliders = advice(joint, {"Age": age, "Dose": 0.123} | measured, 80)
    assert with_many_sliders == core.lowest_dose(joint, {"Age": age} | measured, 0.8).sentence


def test_a_useless_drug_is_seldom_given_a_dose():
    advised = 0
    for seed in range(30):
        fit = core.fit(trial("no effect", 300, seed), "y", ["Age", "Dose"], good=True)
        choices = [core.lowest_dose(fit, {"Age": 50}, target) for target in (0.38, 0.41, 0.45)]
        advised += any(choice.dose for choice in choices)
    assert advised <= 3


def test_no_dose_is_named_where_none_is_needed(joint):
    choice = core.lowest_dose(joint, {"Age": 10}, 0.8)
    assert choice.dose == 0 and "already reaches 80 of 100 with no treatment" in choice.sentence


def test_a_bad_outcomes_target_is_a_ceiling():
    data = trial("straight", 1500, 0).assign(y=lambda d: 1 - d.y)
    fit = core.fit(data, "y", ["Age", "Dose"], good=False)
    choice = core.lowest_dose(fit, {"Age": 50}, 0.4)
    assert choice.earliest < (1 + np.log(1.5)) / 2.5 < choice.surest
    assert "40 of 100 or less" in choice.sentence


def test_nothing_is_said_of_doses_that_such_patients_never_had():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 3000).round()
    dose = (rng.uniform(0, 100, 3000) * np.where(age > 60, 0.4, 1)).round()
    data = pd.DataFrame({"Age": age, "Dose": dose, "y": rng.binomial(1, expit(dose / 25 - 2))})
    fit = core.fit(data, "y", ["Age", "Dose"], good=True)
    assert core.lowest_dose(fit, {"Age": 40}, 0.75).dose == pytest.approx(77, abs=8)
    choice = core.lowest_dose(fit, {"Age": 75}, 0.75)
    assert choice.dose is None and choice.sentence.startswith("No dose from 0 to 4")
    assert "cannot speak for this patient at any other" in choice.sentence


def test_no_dose_is_advised_between_none_and_the_least_that_is_given():
    rng = np.random.default_rng(0)
    dose = rng.integers(50, 101, 800) * rng.integers(2, size=800)
    data = pd.DataFrame({"Dose": dose, "y": rng.binomial(1, expit(dose / 30 - 1.5))})
    fit = core.Fit.from_bytes(core.fit(data, "y", ["Dose"], good=True).to_bytes())
    assert fit.reasons({"Dose": [0, 5, 50]}).tolist() == [
        "",
        "No patient in the cohort had Dose between 0 and 50.",
        "",
    ]
    assert core.lowest_dose(fit, {}, 0.35).dose == 50
    few = core.fit(data.assign(Dose=dose // 50 * 50), "y", ["Dose"], good=True)
    assert "that very dose: it lies between 0 and 50" in core.lowest_dose(few, {}, 0.5).sentence


def test_columns_that_go_together_only_loosely_still_show_an_absurd_pair():
    rng = np.random.default_rng(0)
    age, systolic = rng.uniform(20, 85, 1000), rng.normal(135, 18, 1000)
    data = pd.DataFrame({"Age": age, "Duration": (age - 15) * rng.uniform(size=1000)})
    data["SBP"], data["DBP"] = systolic, 80 + 0.37 * (systolic - 135) + rng.normal(0, 9, 1000)
    fit = core.fit(data.assign(y=data.index % 2), "y", list(data), model="linear")
    usual = {"Age": 70, "Duration": 45, "SBP": 135, "DBP": 80}
    changes = [{}, {"Age": 22}, {"SBP": 90, "DBP": 110}]
    assert refused(fit, pd.DataFrame([usual | one for one in changes])).tolist() == [0, 1, 1]


def test_skewed_columns_that_rise_together_refuse_none_of_their_highest():
    rng = np.random.default_rng(0)
    first = rng.lognormal(3.5, 1, 600)
    data = pd.DataFrame({"AST": first, "ALT": first * rng.lognormal(0, 0.3, 600)})
    fit = core.fit(data.assign(y=data.index % 2), "y", ["AST", "ALT"], model="linear")
    assert not refused(fit, data.nlargest(10, "AST")).any()
    assert refused(fit, {"AST": [400, 10], "ALT": [10, 400]}).all()


def test_the_opening_patient_is_one_that_the_cohort_could_have_had():
    rng = np.random.default_rng(0)
    stage = rng.choice(3, 600, p=[0.4, 0.25, 0.35])
    data = pd.DataFrame({"Stage": np.array(list("ABC"))[stage], "y": np.arange(600) % 2})
    data["Size"] = (10 + 15 * stage + rng.normal(0, 2, 600)).round(1)
    data["PSA"] = rng.lognormal(1.6, 1.6, 600).round(1)
    fit = core.fit(data, "y", ["Stage", "Size", "PSA"], model="linear")
    opening = Consultation.of(fit).patient(fit)
    assert not refused(fit, opening)[0] and opening["PSA"] == pytest.approx(5, abs=1.5)


def test_the_least_of_doses_that_span_a_wide_ratio_can_be_advised():
    dose = np.repeat([0, 1, 10, 100, 1000], 300)
    data = pd.DataFrame({"Dose": dose, "y": np.arange(1500) % 10 < np.where(dose > 0, 7, 2)})
    fit = core.fit(data, "y", ["Dose"], good=True)
    assert core.lowest_dose(fit, {}, 0.5).dose == 1
    assert advice(fit, {"Dose": 100}, 50) == core.lowest_dose(fit, {}, 0.5).sentence


def test_one_empty_band_is_no_reason_to_refuse_and_a_long_run_is():
    age = np.linspace(20, 80, 1000)
    data = pd.DataFrame({"Age": age, "y": np.arange(1000) % 3 == 0})
    data["Smoker"] = (np.arange(1000) % 2) * ((age < 31) | (age > 39)) * (age < 67)
    fit = core.fit(data, "y", ["Age", "Smoker"], model="linear")
    found = refused(fit, {"Age": np.arange(20, 81), "Smoker": 1})
    assert not found[:45].any() and found[-10:].all()
