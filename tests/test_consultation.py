"""Benefit, dose, trust, the joint model, and the words that carry them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import core
from benchmarks.truths import trial
from core.cohort.name_hints import evident_control, evident_good
from core.consult.answers import answer
from core.consult.consultation import Consultation
from core.consult.dose import lowest_dose
from core.consult.slices import take_slice
from core.intervals import Interval
from core.study.imbalance import imbalanced_and_left_out
from core.study.preparing import prepare
from core.study.proposal import propose_roles

from .conftest import IHH, JOINT, LINE, MESSY, spoken


def said(fit, swept="Dose", **values):
    state = Consultation.of(fit, {"values": values})
    found = take_slice(fit, state, None, [None], [state.values[swept]])
    return {k: v.at(0, 0) for k, v in found.said.items()} | {
        k: v[0, 0] for k, v in found.numbers.items()
    }


def confounded(rows=6000):
    """Sicker patients got more, so the dose seems to harm. `Later` only passes its effect on."""
    rng = np.random.default_rng(5)
    age, severity = rng.uniform(20, 80, rows), rng.normal(size=rows)
    dose = expit(1.2 * severity + rng.normal(size=rows))
    y = rng.binomial(1, expit(1.2 * dose - 1.5 * severity - 0.5))
    return pd.DataFrame(
        {
            "Age": age,
            "Dose": dose,
            "Severity": severity,
            "Later": dose + y + rng.normal(size=rows),
            "Success": y,
        }
    )


@given(st.floats(0, 70), st.floats(0, 1))
def test_the_words_equal_predict_and_the_icons_make_a_hundred(joint, age, dose):
    words, patient = said(joint, Age=age, Dose=dose), {"Age": age, "Dose": dose}
    assert words["figure"] == spoken(joint.predict(patient).estimate[0])
    assert sum(words[group] for group in ("always", "gained", "lost", "never")) == 100
    assert abs(words["gained"] - words["lost"] - 100 * joint.benefit(patient).estimate[0]) <= 1


def test_regain_is_said_only_of_a_patient_without_control(joint):
    verbs = [
        said(joint, Age=35, **{"Control-Before": now})["headline"].split()[3]
        for now in (None, "0", "1")
    ]
    assert verbs == ["have", "regain", "keep"]


def test_outside_gets_a_reason_and_no_number(joint):
    words = said(joint, Age=10, Dose=0.5, **{"Control-Before": "0"})
    assert (
        words["figure"] == "" and np.isnan(words["estimate"]) and "No patient" in words["withheld"]
    )


def test_the_words_follow_the_design_and_whether_the_event_is_wanted():
    data, asked = trial("straight", 1500, 0), {"Age": 50, "Dose": 0.9}

    def words(**keywords):
        return said(core.fit(data, "y", ["Age", "Dose"], **keywords), **asked)

    assert words(design="randomised", good=True)["benefit"].endswith(
        "because of this dose, a gain."
    )
    assert words(good=False)["benefit"].endswith("among patients who took this dose, a loss.")
    odds = words(design="case-control")
    assert odds["figure"].startswith("Odds ratio") and "of 100" not in str(odds)


def test_case_control_odds_ratios_equal_statsmodels():
    data = trial("straight", 800, 0)
    fit = core.fit(data, "y", ["Age", "Dose"], design="case-control", **LINE)
    peer = sm.Logit(data.y, sm.add_constant(data[["Age", "Dose"]])).fit(disp=0)
    found = core.score(fit, pd.DataFrame({"Age": [50], "Dose": [0.5]})).filter(
        like="treatment_odds"
    )
    np.testing.assert_allclose(
        found.iloc[0], np.exp(0.5 * np.r_[peer.params.Dose, peer.conf_int().loc["Dose"]]), rtol=1e-4
    )


def test_the_lowest_dose_is_named_where_no_one_went_untreated():
    data = trial("straight", 800, 0).assign(Dose=lambda d: 10 + 40 * d.Dose)
    assert (
        "the lowest dose studied (10)"
        in said(core.fit(data, "y", ["Age", "Dose"]), Dose=40)["benefit"]
    )


def test_the_lowest_dose_on_a_curve_that_falls_again():
    fit = core.fit(trial("rising then falling", 8000, 0), "y", ["Age", "Dose"])
    choice = core.lowest_dose(fit, {"Age": 50}, 0.5)
    assert (
        choice.dose == pytest.approx(0.55 - np.sqrt(0.1), abs=0.03)
        and choice.earliest < choice.surest
    )
    assert core.lowest_dose(fit, {"Age": 50}, 0.95).dose is None


def test_side_effects_stand_beside_the_benefit():
    cohort = core.read_cohort(MESSY / "category-named-none.csv")
    harm = said(core.fit(cohort, **IHH, harm="Side-Effect"))["harm"]
    assert "Nausea" in harm and "Headache" in harm and "None" not in harm
    assert "do not record side effects" in core.handout(
        core.fit(cohort, **IHH), {"Age": 40, "Dose": 0.5}
    )


def test_averaging_over_a_measurement_equals_simulating_it(joint):
    patients = pd.DataFrame({"Age": [45] * 40_000, "Dose": 0.3})
    drawn = joint.simulate(patients)
    after, lacked = drawn["Control-After"] == "1", drawn["Control-Before"] == "0"
    assert after.mean() == pytest.approx(joint.predict(patients[:1]).estimate[0], abs=0.01)
    known = joint.predict(patients[:1].assign(**{"Control-Before": 1})).estimate[0]
    assert after[~lacked].mean() == pytest.approx(known, abs=0.035)


def test_simulation_does_not_echo_a_cohort_drawn_from_the_same_seed(joint, demonstration):
    drawn = joint.simulate(demonstration.frame[["Age", "Dose"]])
    assert np.std(drawn.Glow - (1 - drawn.Age / 100)) == pytest.approx(0.05, rel=0.1)


def test_gaps_in_a_measurement_lose_no_row(demonstration):
    frame = demonstration.frame.assign(Glow=lambda d: d.Glow.mask(d.index % 2 == 0))
    fit = core.fit(frame, **JOINT)
    assert fit.n == fit.joint.regression.rows == 2000


def test_adjusting_for_severity_puts_the_sign_right():
    data, patient = confounded(), {"Age": 50, "Dose": 0.8}
    truth = np.mean(
        expit(0.96 - 1.5 * data.Severity - 0.5) - expit(0.24 - 1.5 * data.Severity - 0.5)
    )
    roles = {"outcome": "Success", "predictors": ["Age", "Dose"], "control": 0.2}
    assert core.fit(data, **roles).benefit(patient).upper[0] < 0
    found = core.fit(data, **roles, optional=["Severity"]).benefit(patient).iloc[0]
    assert found.lower > 0 and abs(found.estimate - truth) < 3 * (found.upper - found.lower) / 3.92
    peer = sm.Logit.from_formula("Success ~ Dose + Severity", data).fit(disp=0)
    standardised = peer.predict(data.assign(Dose=0.8)) - peer.predict(data.assign(Dose=0.2))
    assert found.estimate == pytest.approx(standardised.mean(), abs=0.005)
    assert (
        core.compare(
            data, **roles, optional=["Severity"], models=["auto", "joint"], folds=3
        ).recommended
        == "joint"
    )


def test_a_mediator_is_asked_about_and_never_added_unasked():
    cohort = core.read_cohort(confounded(1500))
    roles = propose_roles(cohort)
    assert (roles.predictors, roles.optional) == (("Age", "Dose"), ())
    assert imbalanced_and_left_out(prepare(cohort, roles)) == ["Severity", "Later"]


@pytest.mark.parametrize(
    ("arms", "control"),
    [
        (["Drug + usual care", "Usual care"], "Usual care"),
        (["Drug + placebo", "Placebo"], "Placebo"),
        (["Active control", "Sham"], "Sham"),
        (["Aspirin, no statin", "No aspirin"], "No aspirin"),
        (["0_placebo", "1_drug"], "0_placebo"),
        (["0 mg", "0.5 mg"], "0 mg"),
        (["C", "T"], "C"),
        (["A", "B", "C"], None),
    ],
)
def test_the_control_arm_is_only_one_that_means_no_treatment(arms, control):
    assert evident_control(arms) == control


@pytest.mark.parametrize(
    ("outcome", "event", "good"),
    [
        ("Death", "1", False),
        ("Death", "0", True),
        ("Survived", "No", False),
        ("Response", "Unimproved", None),
        ("Success", "2", None),
    ],
)
def test_whether_the_event_is_good_depends_on_the_event(outcome, event, good):
    assert evident_good(outcome, event) is good


def test_gaps_that_follow_the_outcome_bias_no_one():
    data, rng = trial("straight", 3000, 0), np.random.default_rng(8)
    data["Lab"] = np.where(
        rng.random(3000) < np.where(data.y, 0.9, 0.3), rng.normal(size=3000), np.nan
    )
    found = core.fit(data, "y", ["Age", "Dose"], optional=["Lab"]).predict(data[["Age", "Dose"]])
    assert abs(np.mean(found.estimate - data.p)) < 0.02


@pytest.mark.parametrize("kind", ["mostly zero", "count", "skewed"])
def test_a_measurement_far_from_normal_is_averaged_over_as_it_is(kind):
    rng = np.random.default_rng(8)
    skewed = rng.lognormal(2, 1, 3000)
    lab = {
        "mostly zero": skewed * (rng.random(3000) < 0.4),
        "count": rng.poisson(0.5, 3000),
        "skewed": skewed,
    }[kind]
    data = pd.DataFrame(
        {
            "Age": rng.uniform(20, 80, 3000),
            "Lab": lab,
            "y": rng.binomial(1, expit(1.2 * np.log1p(lab) - 2)),
        }
    )
    fit = core.Fit.from_bytes(core.fit(data, "y", ["Age"], optional=["Lab"]).to_bytes())
    assert fit.predict({"Age": 50}).estimate[0] == pytest.approx(data.y.mean(), abs=0.02)


def test_similar_patients_had_the_same_treatment():
    data = pd.DataFrame(
        {
            "Arm": list("ABC") * 8,
            "Start": np.arange(24) % 7,
            "Score": np.arange(24) % 3 * 20 + np.arange(24) / 5,
        }
    )
    fit = core.fit(data, "Score", ["Start", "Arm"])
    assert set(fit.predict(data).support) == {"sparse"}
    doses = pd.DataFrame({"Dose": np.repeat([0, 5, 10, 200], 100), "y": np.arange(400) % 2})
    assert "about 100 similar" in said(core.fit(doses, "y", ["Dose"]), Dose=0)["similar"]


def test_a_difference_that_could_be_chance_is_not_called_a_gain():
    fit = core.fit(trial("no effect", 200, 1), "y", ["Age", "Dose"], good=True, design="randomised")
    assert said(fit, Age=50, Dose=0.9)["benefit"].endswith("though that could be chance.")


def test_no_dose_is_advised_or_denied_for_a_patient_outside(joint):
    state = Consultation.of(joint, {"values": {"Age": 140}, "target": 80})
    assert take_slice(joint, state, None, [None], [0.1, 0.9]).said["dose"].at(0, 0) == ""
    with pytest.raises(core.DataError, match="Age is outside"):
        core.lowest_dose(joint, {"Age": 140}, 0.8)


@pytest.mark.parametrize(
    ("truth", "words"), [("straight", "flexible one agree"), ("rising then falling", "disagree")]
)
def test_a_line_and_a_curve_disagree_only_where_the_truth_bends(truth, words):
    fit = core.compare(trial(truth, 2000, 0), "y", ["Age", "Dose"], models=["auto"], folds=2).fit()
    assert words in said(fit, Age=50, Dose=0.55)["rivals"]


def test_a_measurement_may_be_optional_when_the_treatment_is_the_only_predictor():
    data = trial("straight", 400, 0)
    fit = core.fit(data, "y", ["Dose"], optional=["Age"])
    dose = data.Dose.median()
    each_age = fit.predict({"Dose": [dose] * 400, "Age": data.Age}).estimate
    assert fit.predict({"Dose": dose}).estimate[0] == pytest.approx(each_age.mean(), abs=0.02)


def test_a_target_from_numpy_counts_and_impossible_arguments_are_named():
    data = trial("straight", 400, 0)
    fit = core.fit(data, "y", ["Age", "Dose"])
    assert Consultation.of(fit, {"target": np.int64(50)}).target == 50
    with pytest.raises(core.DataError, match="no class 7"):
        lowest_dose(fit, {"Age": 50}, 0.5, focus=7)
    with pytest.raises(core.DataError, match="between 0 and 1"):
        core.fit(data, "Age", ["Dose"]).outcome_range({"Dose": 1}, level=80)


def test_an_interval_that_is_spoken_as_reaching_none_is_not_called_clear():
    fit = core.fit(trial("straight", 400, 0), "y", ["Age", "Dose"])
    answers = answer(fit, pd.DataFrame({"Age": [50]}), "Dose", [0.8, 0.9])
    shape = answers.benefit.lower.shape
    lower = np.broadcast_to([0.004, 0.006], shape)
    barely = replace(answers, benefit=Interval(lower + 0.1, lower, lower + 0.2))
    said = fit.voice().sentences(barely, np.full((1, 1), np.nan))["benefit"]
    assert ["could be chance" in said.at(0, dose) for dose in (0, 1)] == [True, False]
