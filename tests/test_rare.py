"""No category of under five patients is named, or has a parameter, in anything that is shared."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import core
from core.applicability.rare import OTHER
from core.consult.consultation import Consultation
from core.consult.controls import controls
from core.evaluation.subgroups import by_subgroup
from core.exploration.tables import table_one
from core.posterior.fit import Fit
from core.reports import effects
from core.saving import model_file
from core.study.said_back import said_back
from core.study.sample import prepare
from core.study.study import Study

from .conftest import LINE

SAVED = Path(__file__).parent / "saved"
SECRET = "Zyzzyva"
"""Every rare value here starts with it."""
ORIGINS = ["East", "North", "South"]
GRADES = ["None", "Mild", "Moderate"]


def clinic(seed=0, size=120):
    rng = np.random.default_rng(seed)
    age = rng.integers(30, 80, size)
    return pd.DataFrame(
        {
            "Age": age,
            "Origin": rng.choice(ORIGINS, size),
            "Drug": rng.choice(["Placebo", "Active"], size),
            "Flag": 0,
            "Stage": rng.integers(0, 3, size),
            "y": (rng.random(size) < expit((age - 55) / 20)).astype(int),
            "Score": rng.normal(50, 10, size),
            "Grade": rng.choice(GRADES, size),
            "Home": rng.choice(["Own", "Ward", "Hostel"], size),
            "Status": rng.choice(["Alive", "Relapse"], size),
            "Wait": rng.uniform(1, 60, size).round(1),
        }
    )


def having(data, column, *values):
    """With its first patients changed."""
    return data.assign(**{column: [*values, *data[column].iloc[len(values) :]]})


def fit(data, outcome="y", predictors=("Age", "Origin"), **keywords):
    return core.fit(data, outcome, predictors, **{"model": "linear", "time": False} | keywords)


def reopened(fitted):
    return Fit.from_bytes(fitted.to_bytes())


def sample_of(data, outcome="y", predictors=("Age", "Origin"), **keywords):
    return Study.from_keywords(data, outcome, predictors, {"time": False} | keywords).sample()


def test_a_lone_patients_outcome_is_read_no_better_than_by_chance():
    """The textbook fit keeps the category, and so shows that each reading would work."""

    def from_model(fitted):
        own = SECRET if SECRET in fitted.variables[1].levels else None
        scores = fitted.predict({"Age": 55, "Origin": [own, *ORIGINS]}).estimate
        return scores[0] > scores[1:].mean()

    def from_table(fitted):
        """By the last category's row, which is the lone patient's if they have one."""
        return not effects.coefficients(fitted).iloc[-1, 1].startswith("-")

    right = np.zeros((2, 2))
    for seed in range(20):
        is_high = seed % 2 == 1
        data = having(having(clinic(seed), "Origin", SECRET), "Score", 65 if is_high else 35)
        textbook = fit(data, "Score", family="normal", **LINE)
        usual = reopened(fit(data, "Score", family="normal"))
        right += [
            [from_model(one) == is_high, from_table(one) == is_high] for one in (textbook, usual)
        ]
    assert (right[0] == 20).all()
    assert (right[1] <= 14).all()


@pytest.mark.parametrize(
    ("column", "value", "outcome", "predictors"),
    [
        ("Flag", 1, "y", ["Age", "Flag"]),
        ("Stage", 3, "y", ["Age", "Stage"]),
        ("Stage", 3, "Stage", ["Age"]),
    ],
)
def test_a_rare_number_is_fitted_as_the_nearest_common_one(column, value, outcome, predictors):
    lone, common = (
        fit(having(clinic(), column, given), outcome, predictors, model="auto")
        for given in (value, value - 1)
    )
    np.testing.assert_array_equal(lone.joint.regression.theta, common.joint.regression.theta)
    assert any(f"'{column}' with under five" in note for note in lone.notes)


def test_a_rare_step_of_a_number_is_still_answered_from_the_trend():
    data = having(clinic(), "Stage", 3)
    data = data.assign(Score=data.Score / 5 + 10 * data.Stage)
    found = reopened(fit(data, "Score", ["Stage"], model="auto")).predict({"Stage": 3}).iloc[0]
    assert found.lower < 40 < found.upper and found.estimate == pytest.approx(40, abs=2)


STUDIES = {
    "predictor": ("Origin", {"treatment": "Drug", "harm": "Grade"}),
    "measurement": ("Origin", {"predictors": ["Age"], "optional": ["Origin"]}),
    "arm": ("Drug", {"treatment": "Drug"}),
    "site": ("Home", {"site": "Home"}),
    "side effect": ("Grade", {"treatment": "Drug", "harm": "Grade"}),
    "class": ("Home", {"outcome": "Home"}),
    "not the event": ("Home", {"outcome": "Home", "event": "Own"}),
    "grade": ("Grade", {"outcome": "Grade"}),
    "competing": ("Status", {"outcome": "Status", "time": "Wait", "event": "Relapse"}),
    "censored": ("Status", {"outcome": "Status", "time": "Wait", "event": "Relapse"}),
}


@pytest.mark.parametrize("kind", STUDIES)
@pytest.mark.parametrize("names", [1, 4])
def test_no_rare_name_is_in_a_saved_model_or_its_controls(kind, names):
    rng = np.random.default_rng([names, list(STUDIES).index(kind)])
    column, keywords = STUDIES[kind]
    rare = [f"{SECRET} {letter}" for letter in "abcd"[:names]]
    data = having(clinic(), column, *np.repeat(rare, rng.integers(1, 5, names)))
    data = data.assign(y=data.y.mask(data.index == 100))
    keywords = keywords | {"labels": {column: {rare[0]: f"{SECRET} in words"}}}
    if kind == "grade":
        keywords["order"] = [*GRADES, *rare]
    if "time" in keywords:
        keywords["censored"] = ["Alive", *(rare if kind == "censored" else [])]
    fitted = fit(data, **keywords)
    content = fitted.to_bytes()
    assert SECRET not in f"{content.decode()}{controls(fitted, Consultation.of(fitted))}"

    # Its own cohort can be scored; and is fitted alike from the roles that were saved.
    assert kind == "arm" or fitted.predict(data).drop(columns="support").notna().all(axis=None)
    roles = replace(Fit.from_bytes(content).roles, ruled_out=fitted.roles.ruled_out)
    again = prepare(core.read_cohort(data), roles)
    assert (again.size, again.outcome.variable.levels) == (fitted.n, fitted.outcome.variable.levels)


def test_no_rare_name_is_in_a_report():
    data = having(clinic(), "Origin", f"{SECRET} origin")
    data.loc[1:2, "Drug"] = f"{SECRET} arm"
    data.loc[3, "Grade"] = f"{SECRET} grade"
    data.loc[4, "Flag"] = 1
    data.loc[[1, 9], "Grade"] = None
    page = core.report(
        data,
        "Grade",
        ["Origin", "Flag"],
        treatment="Drug",
        order=[*GRADES, f"{SECRET} grade"],
        labels={"Flag": {1: f"{SECRET} flag"}},
        time=False,
        folds=2,
    )
    assert SECRET not in page
    assert "Grade: Moderate or higher" in page


def test_a_pool_equals_the_same_grouping_made_by_hand():
    rare = [f"{SECRET} a"] * 3 + [f"{SECRET} b"] * 2
    data = having(clinic(), "Origin", *rare)
    pooled, by_hand = fit(data), fit(having(data, "Origin", *["Zz"] * 5))
    own = pooled.predict({"Age": 50, "Origin": [rare[0], rare[-1], OTHER, "East"]}).estimate
    expected = by_hand.predict({"Age": 50, "Origin": ["Zz", "Zz", "Zz", "East"]}).estimate
    np.testing.assert_allclose(own, expected, atol=1e-9)
    assert pooled.variables[1].levels == (*ORIGINS, OTHER)


@pytest.mark.parametrize("count", [1, 3])
def test_a_slip_never_gets_the_number_of_the_rare(count):
    fitted = fit(having(clinic(), "Origin", *[f"{SECRET} {n // 2}" for n in range(2 * count)]))
    new = pd.DataFrame({"Age": 55, "Origin": [f"{SECRET} 0", "Nroth", "Other", "North"]})
    here, elsewhere = (core.score(one, new) for one in (fitted, reopened(fitted)))
    assert here.estimate.notna().tolist() == [True, False, False, True]
    assert elsewhere.estimate.notna().tolist() == [False, False, False, True]
    assert here.support[0] == "sparse" and here.estimate[3] == elsewhere.estimate[3]
    assert (OTHER in elsewhere.reason[0]) == (count == 3)


def test_five_means_patients():
    def is_named(data, **keywords):
        return SECRET in sample_of(data, **keywords).variables[1].levels

    four, five = (having(clinic(), "Origin", *[SECRET] * count) for count in (4, 5))
    assert is_named(five) and not is_named(four)
    assert not is_named(having(five, "y", np.nan))
    assert not is_named(four.assign(w=100.0 + four.Age), weights="w")
    assert is_named(having(clinic(), "Origin", SECRET).assign(n=5), counts="n")
    visits = pd.concat([four.assign(ID=four.index, Visit=visit) for visit in range(3)])
    assert not is_named(visits, patient_id="ID")


def test_the_side_effects_own_rows_are_counted():
    data = having(having(clinic(), "Origin", *["West"] * 5), "Grade", None, None, None, None)
    fitted = fit(data, treatment="Drug", harm="Grade")
    assert "West" in fitted.variables[1].levels and "West" not in fitted.harm.variables[1].levels


def test_a_rare_side_effect_joins_the_grade_beside_it():
    data = clinic().assign(Grade=["Severe"] * 2 + ["None"] * 18 + ["Mild"] * 100)
    fitted = fit(data, treatment="Drug", harm="Grade")
    assert sorted(fitted.harm.outcome.variable.spoken_levels) == ["Mild or higher", "None"]
    assert any("“Mild or higher”" in note for note in fitted.notes)


def test_two_grades_that_are_left_are_a_logistic_regression():
    data = clinic().assign(Grade=lambda d: d.Grade.replace("Moderate", "Mild"))
    data = having(data, "Grade", "Severe")
    keywords = {"order": ["None", "Mild", "Severe"], "time": False, "folds": 2}
    fitted = core.compare(data, "Grade", ["Age"], models=["linear"], **keywords, **LINE).fit(
        "linear"
    )
    expected = smf.logit("some ~ Age", data.assign(some=1 * (data.Grade != "None"))).fit(disp=0)
    assert fitted.log_likelihood == pytest.approx(expected.llf, abs=1e-6)


@pytest.mark.parametrize("arms", [["Placebo", "Active", SECRET], [0, 10, 20]])
def test_a_rare_arm_is_left_out_and_never_merged(arms):
    data = having(clinic().assign(Drug=np.resize(arms[:2], 120)), "Drug", arms[2], arms[2])
    fitted, without = (fit(rows, treatment="Drug") for rows in (data, data[2:]))
    np.testing.assert_array_equal(fitted.joint.regression.theta, without.joint.regression.theta)
    assert core.score(fitted, data[:1]).support[0] == "outside"
    with pytest.raises(core.DataError, match="too few to compare with"):
        fit(data, treatment="Drug", control=arms[2])
    with pytest.raises(core.DataError, match="without singling out"):
        fit(data[data.Drug != arms[1]], treatment="Drug")


def test_a_measurement_that_few_have_is_dropped():
    roles = sample_of(having(clinic(), "Flag", 1, 1), optional=["Flag", "Score"]).roles
    assert roles.optional == ("Score",)


def test_a_textbook_fit_keeps_a_rare_category_and_cannot_be_saved(tmp_path):
    data = having(clinic(), "Origin", SECRET, SECRET)
    fitted = fit(data, "Score", family="normal", **LINE)
    assert fitted.log_likelihood == pytest.approx(smf.ols("Score ~ Age + Origin", data).fit().llf)
    with pytest.raises(core.DataError, match=r"cannot be shared.*'Origin'"):
        fitted.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())
    assert reopened(fit(having(data, "Stage", 3), "Score", ["Stage"], family="normal", **LINE))


def test_no_textbook_table_rests_on_the_few_who_have_no_gap():
    data = having(having(clinic(), "Origin", *["West"] * 5), "Age", *[np.nan] * 4)
    keywords = {"outcome": "Score", "family": "normal"}
    found = effects.textbook(fit(data, **keywords), sample_of(data, **keywords))
    assert found.table is None and "under five" in found.sentence


def test_a_version_1_model_with_a_rare_category_opens_but_is_not_saved_again():
    content = (SAVED / "version-1-joint.json").read_bytes()
    envelope = msgspec.json.decode(content)
    category = next(axis for axis in envelope["model"]["support"]["axes"] if axis["levels"])
    category["means"] = [0.0, 0.99]
    envelope["checksum"] = model_file._checksum(envelope["model"])
    old, patients = Fit.from_bytes(msgspec.json.encode(envelope)), SAVED / "version-1-joint.csv"
    expected = reopened(Fit.from_bytes(content)).predict(pd.read_csv(patients))
    pd.testing.assert_frame_equal(old.predict(pd.read_csv(patients)), expected)
    with pytest.raises(core.DataError, match="cannot be shared"):
        old.to_bytes()


@pytest.mark.parametrize("visits", [1, 12])
def test_subtraction_in_table_1_gives_no_lone_patient_away(visits):
    data = having(having(clinic(), "Origin", SECRET, None), "Home", "Own", "Own", SECRET)
    data = pd.concat([data.assign(ID=data.index, Visit=visit) for visit in range(visits)])
    cohort = replace(core.read_cohort(data), patient_id="ID")
    table = table_one(cohort, ["Origin"], "Home", 5).set_index("Characteristic")
    assert SECRET not in table.to_string()
    counts = table.map(lambda cell: int(re.sub(r"\D", "", cell.split()[0]) or 0))
    assert counts.iloc[0, 0] == counts.iloc[0, 1:].sum()
    unexplained = counts.All.iloc[0] - counts.All.filter(like="Origin").sum()
    assert unexplained >= 5 * visits


def test_no_subgroup_is_one_patients_many_visits():
    data = clinic().assign(ID=np.maximum(np.arange(120), 11), Visit=np.r_[:12, [0] * 108])
    data = having(having(data, "Origin", *[SECRET] * 12), "Age", *[50] * 12)
    keywords = {"family": "normal", "patient_id": "ID", "time": False, "folds": 2}
    comparison = core.compare(data, "Score", ["Age", "Origin"], models=["linear"], **keywords)
    shown = by_subgroup(comparison, "linear", "Origin", fewest=5).group.tolist()
    assert len(shown) == 2 and SECRET not in shown


def test_set_up_names_what_the_notes_do_not():
    study = Study.from_keywords(
        having(clinic(), "Origin", SECRET), "y", ["Age", "Origin"], {"time": False}
    )
    said = said_back(study.cohort, study.roles, True, True)
    assert said.endswith(f"Origin “{SECRET}” (under five patients): taken as not known.")
    assert study.sample().notes[-1].endswith("with under five patients are taken as not known.")
