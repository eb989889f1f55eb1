"""No category of under five patients is named, or has a parameter, in anything that is shared."""

import re
from dataclasses import replace
from functools import cache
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
from core.study.preparing import prepare
from core.study.said_back import said_back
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


def test_a_number_in_which_one_patient_differs_has_no_effect():
    lone, none = (fit(having(clinic(), "Flag", flag), "y", ["Age", "Flag"]) for flag in (1, 0))
    np.testing.assert_array_equal(lone.joint.regression.theta, none.joint.regression.theta)
    assert any("'Flag' with under five" in note for note in lone.notes)


def test_the_rare_values_of_a_number_are_fitted_as_they_are():
    rng = np.random.default_rng(0)
    visits = np.repeat([0, 1, 2, 3, 5, 6, 7, 8], [150, 80, 40, 16, 4, 4, 3, 3])
    data = pd.DataFrame({"Admissions": visits, "Score": 20 + 3 * visits + rng.normal(0, 3, 300)})
    found = fit(data, "Score", ["Admissions"], model="auto").predict({"Admissions": [3, 5, 8]})
    np.testing.assert_allclose(found.estimate, [29, 35, 44], atol=2)


@pytest.mark.parametrize(("usual", "rare"), [("No", "Yes"), (0, 1)])
def test_a_rare_side_of_a_flag_never_gets_the_other_sides_number(usual, rare):
    fitted = fit(having(clinic().assign(Mets=usual), "Mets", *[rare] * 4), "y", ["Age", "Mets"])
    new = pd.DataFrame({"Age": 50, "Mets": [usual, rare]})
    scored = core.score(fitted, new)
    assert scored.estimate.notna().tolist() == [True, False]
    assert scored.equals(core.score(reopened(fitted), new))


@cache
def graded(*counts, grades=(0, 1, 2, 3, 4, 5), good=False):
    """The cohort, and its model as it is saved. Age says nothing of the grade."""
    cells = np.random.default_rng(0).permutation(np.repeat(grades, counts))
    data = clinic(size=sum(counts)).assign(Grade=cells)
    return data, reopened(fit(data, "Grade", ["Age"], order=grades, good=good))


@pytest.mark.parametrize(
    ("counts", "inside"),
    [((20, 20, 10, 4, 25, 21), 2), ((20, 20, 25, 4, 10, 21), 3), ((20, 20, 20, 20, 17, 3), 4)],
)
def test_a_cut_is_the_one_asked_for_or_is_refused(counts, inside):
    data, fitted = graded(*counts)
    for cut in range(5):
        for asked, share in [
            ({"at_most": cut}, (data.Grade <= cut).mean()),
            ({"at_least": cut + 1}, (data.Grade > cut).mean()),
        ]:
            if cut == inside:
                with pytest.raises(core.DataError, match=r"counted with its neighbour.*Ask for"):
                    fitted.predict(data, **asked)
            else:
                found = fitted.predict(data, **asked).estimate.mean()
                assert found == pytest.approx(share, abs=0.015)
    assert fitted.predict(data).estimate.mean() == pytest.approx(data.Grade.mean(), abs=0.02)


@pytest.mark.parametrize("good", [False, True])
def test_merged_grades_are_named_and_checked_by_their_true_cuts(good):
    data, fitted = graded(20, 20, 10, 4, 25, 21, good=good)
    assert fitted.classes == ("0", "1", "2 to 3", "4", "5")
    assert "estimate[2 to 3]" in fitted.predict(data)
    cuts = ["1 or higher", "2 or higher", "4 or higher", "5"]
    shares = [(data.Grade >= cut).mean() for cut in (1, 2, 4, 5)]
    if not good:
        cuts = ["0", "1 or lower", "3 or lower", "4 or lower"]
        shares = [1 - share for share in shares]
    checked = core.validate_externally(fitted, data).differences.set_index("Characteristic")
    found = checked["These patients"][[f"Grade: {cut} (share)" for cut in cuts]]
    np.testing.assert_allclose(found, shares)


def test_a_cut_among_words_is_the_one_asked_for_or_is_refused():
    grades = ("None", "Slight", "Mild", "Moderate", "Severe")
    data, saved = graded(20, 2, 45, 30, 3, grades=grades)
    assert saved.spoken_classes == ("lower than Mild", "Mild or lower")
    assert saved.classes == ("None or similar", "Mild", "Moderate or higher")
    for fitted in (saved, fit(data, "Grade", ["Age"], order=grades)):
        for asked in ({"at_least": "Severe"}, {"at_most": "Moderate"}, {"at_most": "None"}):
            with pytest.raises(core.DataError, match="'None or similar'"):
                fitted.predict(data, **asked)
        for asked, share in [
            ({"at_least": "Moderate"}, 0.33),
            ({"at_most": saved.classes[0]}, 0.22),
        ]:
            assert fitted.predict(data, **asked).estimate.mean() == pytest.approx(share, abs=0.015)
        with pytest.raises(core.DataError, match="holds 'Slight', which the model does not name"):
            core.validate_externally(fitted, data)


def test_a_class_that_holds_a_rare_one_says_so_wherever_it_is_named():
    data = clinic().assign(To=np.repeat(["Home", "Ward", "Rehab", "Died"], [12, 55, 49, 4]))
    fitted = reopened(fit(data, "To", ["Age"]))
    name = "Home or a rare outcome"
    assert f"estimate[{name}]" in core.score(fitted, data) and name in fitted.spoken_classes
    assert not re.search(r"Home(?! or a rare outcome)", core.handout(fitted, {"Age": 50}))


def test_another_hospitals_competing_events_are_never_taken_as_censored():
    keywords = {"time": "Wait", "event": "Relapse", "censored": "Alive"}
    fitted = fit(having(clinic(), "Status", *["Died"] * 3), "Status", ["Age"], **keywords)
    later = having(clinic(1), "Status", *["Died"] * 50)
    with pytest.raises(core.DataError, match="compete"):
        core.recalibrate(fitted, later)
    with pytest.raises(core.DataError, match="the model knows of none"):
        core.recalibrate(fitted, later, event="Relapse", censored="Alive")


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("Origin", ["a"]),
        ("Origin", list("aaabbb")),
        ("Flag", [1, 1]),
        ("Mets", ["Yes"]),
        ("Drug", ["Other"]),
        ("Dose", [15]),
    ],
)
def test_a_rare_value_does_not_let_a_model_be_recalibrated_to_its_own_cohort(column, values):
    data = having(clinic().assign(Mets="No", Dose=np.resize([0, 10, 20], 120)), column, *values)
    treatment = column if column in ("Drug", "Dose") else False
    fitted = reopened(fit(data, "y", ["Age", column], treatment=treatment))
    with pytest.raises(core.DataError, match="the patients that the model was fitted to"):
        core.recalibrate(fitted, data[::-1])


def test_no_recalibration_has_a_parameter_for_a_rare_outcome():
    later = having(clinic(1).replace({"Home": {"Hostel": "Own"}}), "Home", "Hostel")
    with pytest.raises(core.DataError, match="under five of these patients"):
        core.recalibrate(fit(clinic(), "Home", ["Age"]), later)

    old = graded(20, 20, 20, 20, 20, 20)[1]
    new = core.recalibrate(old, graded(1, 9, 10, 20, 30, 50)[0], method="refit")
    moves = np.subtract(*(list(one.shared_parameters.values()) for one in (new, old)))
    assert moves[0] < -0.5 and np.ptp(moves) < 1e-9

    keywords = {"time": "Wait", "event": "Relapse", "censored": "Alive"}
    old = fit(having(clinic(), "Status", *["Died"] * 30), "Status", ["Age"], **keywords)
    lone, none = (
        core.recalibrate(old, having(clinic(1), "Status", status), method="refit").to_bytes()
        for status in ("Died", "Alive")
    )
    assert np.array_equal(*(Fit.from_bytes(one).joint.regression.theta for one in (lone, none)))


def test_no_note_counts_a_rare_categorys_patients():
    fitted = fit(having(clinic(), "Origin", SECRET))
    assert fitted.notes[-1].endswith("under 5 of 120: under 5 lack 'Origin'.")
    new = core.recalibrate(fitted, having(clinic(1), "Origin", SECRET))
    assert new.notes[-1].startswith("Of the rows in data frame, it left out under 5 ")
    assert core.score(new, clinic()).scored_by[0].endswith(new.recalibrations[-1].words)


@pytest.mark.parametrize("seen", [0, 1])
def test_no_note_names_an_arm_that_was_left_out(seen):
    data = having(having(clinic(), "Drug", *[SECRET] * 6), "y", *[np.nan] * (6 - seen))
    data.loc[100:109, "y"] = np.nan
    saved = fit(data, treatment="Drug").to_bytes().decode()
    assert SECRET not in saved and "was not recorded for" in saved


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

    # It reads patients as it will once saved; and is fitted alike from the roles that were saved.
    assert core.score(fitted, data).equals(core.score(Fit.from_bytes(content), data))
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
    own = pooled.predict({"Age": 50, "Origin": [OTHER, "East"]}).estimate
    expected = by_hand.predict({"Age": 50, "Origin": ["Zz", "East"]}).estimate
    np.testing.assert_allclose(own, expected, atol=1e-9)
    assert pooled.variables[1].levels == (*ORIGINS, OTHER)


@pytest.mark.parametrize("count", [1, 3])
def test_a_slip_never_gets_the_number_of_the_rare(count):
    fitted = fit(having(clinic(), "Origin", *[f"{SECRET} {n // 2}" for n in range(2 * count)]))
    new = pd.DataFrame({"Age": 55, "Origin": [f"{SECRET} 0", "Nroth", "Other", "North"]})
    here, elsewhere = (core.score(one, new) for one in (fitted, reopened(fitted)))
    assert here.estimate.notna().tolist() == [False, False, False, True]
    assert here.equals(elsewhere)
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


def test_a_merged_grade_is_named_by_its_numbers_and_tells_how_to_recode():
    grades = np.repeat([4, 3, 2, 1, 0], [60, 50, 40, 47, 3])
    data = pd.DataFrame({"G": grades, "Age": np.random.default_rng(0).normal(60, 9, 200).round()})
    fit = core.fit(data, "G", ["Age"], order=[4, 3, 2, 1, 0])
    assert fit.classes[-1] == "1 or lower"
    with pytest.raises(core.DataError, match="'1' stands for '1 or lower'"):
        core.validate_externally(fit, data)
