"""What leaves the dashboard says what it must, and the same table gives the same result."""

import io
import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.consult.consultation import Consultation
from core.consult.controls import controls
from core.engine.newton import Status
from core.intervals import Score
from core.outcomes.two_part import TwoPart
from core.reports.equations.full_model import full_model
from core.reports.handout import handout_for
from core.reports.scoring import summary

from .conftest import LINE
from .reading import words

PATIENT = {"Age": 60, "Dose (mg)": 20}


@pytest.fixture(scope="module")
def ward():
    rng, size = np.random.default_rng(0), 200
    flags = ["sex", "surg", "has_cough", "Male", "Status"]
    data = pd.DataFrame({name: rng.integers(0, 2, size) for name in flags})
    data["Age"] = rng.normal(60, 9, size).round()
    data["Dose (mg)"] = rng.choice([0, 20], size)
    data["Frailty"] = data["Dose (mg)"] / 10 + rng.normal(size=size)
    data["Years"] = rng.exponential(4, size).round(1) + 0.1
    return data


@pytest.fixture(scope="module")
def confounded(ward):
    return core.fit(ward[["Status", "Frailty", *PATIENT]], "Status", list(PATIENT), **LINE)


# A scored list


def test_every_row_names_what_the_benefit_leaves_out(ward, confounded):
    scored = core.score(core.Fit.from_bytes(confounded.to_bytes()), ward[:3])
    assert scored.caution.str.contains("not adjusted for Frailty,").all()
    assert "not adjusted for Frailty," in summary(scored)
    columns = [*PATIENT, "Frailty"]
    adjusted = core.fit(ward[["Status", *columns]], "Status", columns, **LINE)
    assert "caution" not in core.score(adjusted, ward[:3])
    failed = replace(adjusted, warnings=("It failed validation.",))
    assert set(core.score(failed, ward[:3]).caution) == {"It failed validation."}


def test_a_lists_own_columns_are_not_taken_for_added_ones(ward, confounded):
    assert "not known" not in summary(core.score(confounded, ward[:3].assign(unknown="yes")))
    scored = ward[:3].assign(estimate="mine")
    for _ in range(3):
        scored = core.score(confounded, scored)
    assert scored.columns.is_unique and scored["estimate (original)"][0] == "mine"


# The handout and the calculator


def test_a_handout_refuses_what_a_dose_does(confounded):
    with pytest.raises(core.DataError, match="Give a number"):
        core.handout(confounded, PATIENT, target="0.8")
    stuck = replace(confounded.joint.regression, status=Status.OUT_OF_STEPS)
    with pytest.raises(core.DataError, match="gives no numbers"):
        core.handout(
            replace(confounded, joint=replace(confounded.joint, regression=stuck)), PATIENT
        )


def test_a_handout_gives_one_of_two_doses_its_unit(confounded):
    state = Consultation.of(confounded, {"values": PATIENT})
    assert "Dose: <b>20 mg</b>" in handout_for(confounded, state)


@pytest.mark.parametrize("categorical", [[], ["sex"]])
def test_a_code_is_a_yes_only_if_its_name_says_so(ward, categorical):
    columns = ["sex", "surg", "has_cough", "Male"]
    fit = core.fit(ward, "Status", columns, categorical=categorical, time=False, **LINE)
    choices = [control["choices"] for control in controls(fit, Consultation.of(fit))]
    assert choices == 2 * [["Coded 0", "Coded 1"]] + 2 * [["No", "Yes"]]


def test_a_question_that_asks_which_has_no_yes(ward):
    names = ["Sex?", "Which eye?", "Left or right?", "HAS-BLED group", "has_bled_high"]
    data = ward.assign(**{name: np.roll(ward.surg, shift) for shift, name in enumerate(names)})
    fit = core.fit(data, "Status", names, time=False, **LINE)
    choices = [control["choices"] for control in controls(fit, Consultation.of(fit))]
    assert choices == 5 * [["Coded 0", "Coded 1"]]


def test_a_baseline_answers_its_question(ward):
    data = ward.rename(columns={"Status": "Pain-After", "surg": "Pain-Before"})
    fit = core.fit(data, "Pain-After", ["Pain-Before"], baseline="Pain-Before", time=False, **LINE)
    assert "have pain now? <b>Yes</b>" in core.handout(fit, {"Pain-Before": 1})


def test_a_calculator_names_its_codes_until_they_have_labels(ward):
    keywords = {"time": "Years", "event": 1, "censored": 0, **LINE}
    page = core.calculator(core.fit(ward, "Status", ["sex", "surg"], **keywords))
    assert "what the codes of sex and surg stand for" in page
    assert "have had the event (Status 1)" in page
    labels = {"sex": {0: "Female", 1: "Male"}, "Status": {0: "Alive", 1: "Died"}}
    fit = core.fit(ward, "Status", ["sex"], labels=labels, **keywords)
    assert "Coded 0" not in (page := core.calculator(fit)) and "codebook" not in page
    assert "have died" in words(core.handout(fit, {"sex": 1}))


# The equations


def test_the_equations_have_only_the_drifts_that_they_read(ward):
    rng = np.random.default_rng(1)
    pain = rng.uniform(50, 95, len(ward)).round(1) * ward.Status
    data = ward.assign(Pain=pain, Chart=20240001 + ward.Age)
    fit = core.fit(
        data, "Pain", ["Chart", "Dose (mg)"], family="amount", bounds=(0, 100), model="linear"
    )
    assert isinstance(fit.outcome, TwoPart) and fit.joint.regression.model.formula.drifting
    patient, coefficients, _ = full_model(fit, fit.typical).parts
    assert list(coefficients.table) == ["Term", "Meaning", "f1", "f2", "Example"]
    assert float(patient.table.Example[0]) == fit.typical[0, 0]


# Saving


@pytest.mark.parametrize("score", [np.nan, np.inf])
def test_a_model_that_would_not_open_replaces_no_file(confounded, tmp_path, score):
    (path := tmp_path / "model.json").write_text("earlier")
    with pytest.raises(core.DataError, match="would not open"):
        replace(confounded, validation=(Score("auc", score, 0, 1),)).save(path)
    assert path.read_text() == "earlier"


@pytest.mark.skipif(os.name == "nt", reason="Links and named pipes are POSIX's")
def test_saving_follows_a_link_and_replaces_only_a_file(confounded, tmp_path):
    (served := tmp_path / "served.json").write_text("earlier")
    (link := tmp_path / "link.json").symlink_to(served)
    confounded.save(link)
    assert link.is_symlink() and served.read_bytes() == confounded.to_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(core.DataError, match="not a file"):
        confounded.save(pipe)
    assert pipe.is_fifo()


def test_a_long_integer_is_damage(confounded):
    with pytest.raises(core.DataError, match="damaged"):
        core.Fit.from_bytes(re.sub(b'"seed":0', b'"seed":%d' % 10**20, confounded.to_bytes()))


def test_a_file_name_in_another_encoding_can_be_saved(ward):
    cohort = core.read_cohort(ward.to_csv(index=False).encode(), name="caf\udce9.csv")
    fit = core.fit(cohort, "Status", ["Age"], time=False, **LINE)
    assert core.Fit.from_bytes(fit.to_bytes()).source.name == "caf?.csv"


# Reading

SPELLINGS = ["Yes", "yes", " YES", "Y", "No", "no.", "Not  sure", "not sure", "", "AA", "Aa"]


@given(st.lists(st.sampled_from([*SPELLINGS, None]), min_size=1, max_size=25))
def test_a_categorical_is_read_as_its_text_is(cells):
    text = pd.DataFrame({"Smoker": pd.Series(cells, dtype="str")})
    tables = text, text.astype("category")
    found = [core.read_cohort(table, duplicates="keep", missing=["not sure"]) for table in tables]
    first, second = (cohort.frame.Smoker.astype(object).fillna("gap").tolist() for cohort in found)
    assert first == second and found[0].kinds == found[1].kinds


def test_a_declared_category_is_never_a_mark_of_a_missing_value():
    arms = pd.DataFrame({"Arm": pd.Categorical(["NA", "Interferon", None] * 3)})
    assert core.read_cohort(arms).frame.Arm.value_counts().to_dict() == {"NA": 3, "Interferon": 3}


def test_a_categorical_keeps_its_order_and_its_type():
    grades = pd.Categorical(["high", "Low", "low", "low"], ["Low", "low", "high"], ordered=True)
    cohort = core.read_cohort(pd.DataFrame({"Grade": grades, "Band": pd.cut([1, 2, 3, 4], 2)}))
    assert cohort.levels("Grade") == ("low", "high") and cohort.frame.Grade.cat.ordered
    assert "Grade: read 'Low' as 'low'." in cohort.notes
    assert isinstance(cohort.frame.Band[0], pd.Interval)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_are_merged_as_text_is(tmp_path, suffix):
    table = pd.DataFrame({"arm": [1, 2, 2, 3, 3], "age": [50, 51, 52, 53, 54]})
    labels = {"arm": {1: "placebo", 2: "Placebo ", 3: "Drug"}}
    path = tmp_path / f"trial.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(table, path, variable_value_labels=labels)
    assert core.read_cohort(path).frame.arm.tolist() == 3 * ["Placebo"] + 2 * ["Drug"]


def test_full_width_digits_are_numbers():
    file = io.StringIO("Age,Weight\n６１,７２．５\n58,80.1\n70,－１\n66,１０³\n")
    cohort = core.read_cohort(file)
    assert cohort.frame.Age.tolist() == [61, 58, 70, 66]
    np.testing.assert_array_equal(cohort.column("Weight").numbers, [72.5, 80.1, -1, np.nan])
