"""The treatment's effect: who benefits, confounding, the average, and the view of them."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from click.testing import CliRunner
from scipy.special import expit

import core
from benchmarks.advice_truths import PREDICTORS, confounded, marker_trial
from benchmarks.followed_truths import followed_trial
from benchmarks.truths import trial
from core.cli import main
from core.evaluation.analysis import Analysis
from core.evaluation.treatment.effect import TreatmentEffect
from core.reports.treatment import TreatmentSection
from core.study.editing import with_role
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .conftest import JOINT, LINE, REFERENCE, needs_reference
from .test_pages import field, go, open_tab, opened, press, text

TRIAL = {"outcome": "y", "predictors": PREDICTORS, "treatment": "Drug", "design": "randomised"}


def effect_of(data, outcome, predictors, **keywords):
    analysis = Analysis.of(Study.from_keywords(data, outcome, predictors, keywords))
    return TreatmentEffect(analysis.chosen_fit(), analysis.sample)


def test_a_named_modifier_is_the_textbook_interaction():
    data = marker_trial("only with the marker", 600, 0)
    fit = core.fit(data, **TRIAL, **LINE, modifiers=["marker"])
    peer = smf.logit("y ~ Drug * Marker + X1 + X2 + X3 + X4", data).fit(disp=0)
    assert fit.log_likelihood == pytest.approx(peer.llf)
    expected = peer.predict(data.assign(Drug=1)) - peer.predict(data.assign(Drug=0))
    for method, tolerance in (("mle", 1e-6), ("laplace", 0.03)):
        fit = core.fit(data, **TRIAL, model="linear", method=method, modifiers="Marker")
        again = core.Fit.from_bytes(fit.to_bytes())
        found = again.benefit(data.assign(Drug=1)).estimate
        np.testing.assert_allclose(found, expected, atol=tolerance)
        assert again.roles.modifiers == ("Marker",)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"modifiers": ["Drug"]}, "is the treatment"),
        ({"modifiers": ["X1"], "treatment": False}, "there is none"),
        ({"modifiers": ["Marker"], "site": "Marker"}, "is the site"),
        ({"after_treatment": ["X1"]}, "cannot be adjusted for"),
    ],
)
def test_roles_that_contradict_each_other_are_refused(keywords, cause):
    with pytest.raises(core.DataError, match=cause):
        core.fit(marker_trial("constant", 100, 0), **TRIAL | keywords)


def test_a_modifier_goes_when_its_column_or_the_treatment_does():
    study = Study.from_keywords(
        marker_trial("constant", 100, 0), "y", PREDICTORS, {"treatment": "Drug", "modifiers": "X1"}
    )

    def modifiers(name, role):
        return with_role(study.cohort, study.roles, name, role).modifiers

    assert modifiers("X1", "optional") == modifiers("X2", "unused") == ("X1",)
    assert modifiers("X1", "unused") == modifiers("Drug", "unused") == ()


def test_with_a_normal_outcome_the_effect_is_that_of_least_squares_however_much_is_shrunk():
    data = confounded("by site", 600, 0)
    data["y"] += np.random.default_rng(0).normal(size=600)
    fit = core.fit(data, "y", ["Age", "Ward"], treatment="Drug", model="linear", family="normal")
    peer = smf.ols("y ~ Drug + Age + Ward", data).fit()
    found = fit.coefficients.loc["Drug"]
    assert found.estimate == pytest.approx(peer.params.Drug, abs=0.15 * peer.bse.Drug)
    assert found.se == pytest.approx(peer.bse.Drug, rel=0.05)


def test_the_average_benefit_is_statsmodels_average_marginal_effect():
    data = marker_trial("constant", 600, 1)
    peer = smf.logit("y ~ Drug + Marker + X1 + X2 + X3 + X4", data).fit(disp=0)
    effects = peer.get_margeff(dummy=True)
    fit = core.Fit.from_bytes(core.fit(data, **TRIAL, **LINE).to_bytes())
    found = fit.average_benefit.loc["1"]
    assert found.estimate == pytest.approx(effects.margeff[0], abs=1e-6)
    np.testing.assert_allclose(found[["lower", "upper"]], effects.conf_int()[0], atol=0.002)


def test_the_average_is_for_each_arm_and_class_or_for_the_doses_given():
    data = trial("saturating", 400, 0).assign(Dose=lambda d: d.Dose * (d.index % 3 > 0))
    fit = core.fit(data, "y", ["Age", "Dose"], **LINE)
    treated = fit.benefit(data[data.Dose > 0]).estimate.mean()
    assert fit.average_benefit.estimate["as given"] == pytest.approx(treated)

    data["Arm"] = np.resize(["Placebo", "High", "Low"], 400)
    data["Grade"] = data.y + (data.Age > 50) * (data.index % 2)
    fit = core.fit(data, "Grade", ["Age", "Arm"], family="ordinal", **LINE)
    for arm in ("High", "Low"):
        expected = fit.benefit(data.assign(Arm=arm)).filter(like="estimate").mean()
        np.testing.assert_allclose(fit.average_benefit.loc[arm, expected.index], expected)


def test_there_is_no_average_for_another_time_or_for_a_case_control_study():
    data = followed_trial("proportional", 300, 0)
    fit = core.fit(data, "Status", ["Age", "Drug"], time="Years", treatment="Drug", **LINE)
    expected = fit.benefit(data.assign(Drug=1)).estimate.mean()
    assert fit.at(fit.horizon).average_benefit.estimate["1"] == pytest.approx(expected)
    with pytest.raises(core.DataError, match="Fit it again"):
        _ = fit.at(fit.horizon / 2).average_benefit
    picked = core.fit(trial("straight", 200, 0), "y", ["Age", "Dose"], design="case-control")
    with pytest.raises(core.DataError, match="case-control"):
        _ = picked.average_benefit


@needs_reference
def test_stopping_smoking_adds_about_3_4_kg():
    others = ["sex", "race", "age", "smokeintensity", "smokeyrs", "wt71"]
    codes = ["education", "exercise", "active"]
    cohort = core.read_cohort(REFERENCE / "nhefs.csv")
    fit = core.fit(cohort, "wt82_71", others + codes, treatment="qsmk", categorical=codes)
    found = fit.average_benefit.iloc[0]
    assert found.estimate == pytest.approx(3.46, abs=0.15)
    assert found.upper - found.lower == pytest.approx(3.92 * 0.438, rel=0.1)


def test_coefficients_compare_with_the_control():
    data = trial("straight", 400, 0).assign(Arm=np.resize(["A", "B", "Placebo"], 400))
    found = core.fit(data, "y", ["Age", "Arm"], **LINE).coefficients.estimate
    peer = smf.logit("y ~ C(Arm, Treatment('Placebo')) + Age", data).fit(disp=0).params
    names = ["(Intercept)", "Arm: A against Placebo", "Arm: B against Placebo", "Age"]
    np.testing.assert_allclose(found[names], peer, atol=1e-6)
    data["Arm"] = data.index % 2
    plain, turned = (
        core.fit(data, "y", ["Arm"], treatment="Arm", control=control, **LINE).coefficients.estimate
        for control in (0, 1)
    )
    assert turned["Arm: 0 against 1"] == pytest.approx(-plain["Arm"])
    curved = core.fit(data, "y", ["Age", "Dose"], control=0.2)
    assert curved.coefficients.index[1].endswith("against 0.2")


def test_the_number_needed_to_treat_is_that_of_a_two_by_two_table():
    data = pd.DataFrame({"Drug": np.repeat([0, 1], 500)})
    data["Died"] = np.r_[np.arange(500) < 150, np.arange(500) < 100].astype(int)
    keywords = {"treatment": "Drug", "design": "randomised"} | LINE
    said = " ".join(effect_of(data, "Died", ["Drug"], **keywords).on_average(1.0, 0))
    assert "20.0 of 100" in said and "against 30.0" in said and "-10.0" in said
    assert "number needed to treat is 10 (7 to 22)" in said and "one fewer" in said
    harmful = effect_of(data, "Died", ["Drug"], **keywords, control=1).on_average(0.0, 0)
    assert "a loss" in harmful[1] and "needed to harm is 10" in harmful[2]


def test_the_forest_and_the_sentence_find_who_benefits():
    data = marker_trial("only with the marker", 1500, 0)
    effect = effect_of(data, **TRIAL)
    forest = effect.by_subgroup(1.0, 0)
    assert forest.index[1:3].tolist() == [("Marker", "Coded 0"), ("Marker", "Coded 1")]
    assert forest.patients.iloc[:3].tolist() == [1500, *data.Marker.value_counts().sort_index()]
    truths = 100 * data.groupby("Marker").benefit.mean().to_numpy()
    assert (forest.lower.iloc[1:3] < truths).all() and (truths < forest.upper.iloc[1:3]).all()
    assert forest.estimate.iloc[0] == pytest.approx(100 * effect.fit.average_benefit.estimate["1"])
    said = " ".join(effect.does_it_differ(1.0, 0))
    assert said.startswith("The benefit clearly differs") and "clearly acts more" in said
    assert "strongest for Marker" in said


def test_a_benefit_that_follows_the_outlook_is_said_to_differ(demonstration):
    effect = effect_of(demonstration, **JOINT)
    said = " ".join(effect.does_it_differ(effect.usual_value, 0))
    assert said.startswith("The benefit clearly differs") and "different outlooks" in said
    as_given = 100 * effect.fit.average_benefit.estimate["as given"]
    assert f"{as_given:+.1f}" in effect.on_average(effect.usual_value, 0)[-1]


def chosen_by_severity(rows=800):
    rng = np.random.default_rng(0)
    age, severity = rng.normal(60, 10, rows).round(), rng.normal(size=rows).round(2)
    drug = rng.binomial(1, expit(2 * severity))
    return pd.DataFrame(
        {
            "Age": age,
            "Drug": drug,
            "Severity": severity,
            "Level": (drug + rng.normal(size=rows)).round(2),
            "Cured": rng.binomial(1, expit(-severity)),
        }
    )


def test_balance_and_overlap_are_those_of_the_rows():
    data = chosen_by_severity()
    found = effect_of(data, "Cured", ["Age", "Severity"], treatment="Drug").balance(1.0)
    groups = data.groupby("Drug")
    expected = groups.mean().diff().iloc[1].abs() / np.sqrt(groups.var(ddof=0).mean())
    names = ["Severity", "Level", "Age"]
    np.testing.assert_allclose(found.differences.difference[names], expected[names])
    assert found.differences.adjusted[names].tolist() == [True, False, True]
    scores = sm.Logit(data.Drug, sm.add_constant(data[["Age", "Severity"]])).fit(disp=0).predict()
    assert found.unmatched == pytest.approx(np.mean(np.abs(scores - 0.5) > 0.45), abs=0.03)
    assert found.balance_sentence.endswith("does not adjust for Level.")


def test_what_was_left_out_reaches_the_handout_the_report_and_a_saved_model():
    data = chosen_by_severity().assign(Ward=lambda d: np.where(d.Severity > 0, "Acute", "Day"))
    roles = {"outcome": "Cured", "predictors": ["Age"], "treatment": "Drug"}
    roles["after_treatment"] = ["Level"]
    fit = core.Fit.from_bytes(core.fit(data, **roles).to_bytes())
    for page in core.handout(fit, {"Age": 60, "Drug": 1}), core.report(data, **roles, folds=2):
        assert "adjusted for Age. It is not adjusted for Severity or Ward" in page
        assert "said to have come later: Level." in page
    assert "The treatment's effect" in html.unescape(page) and "number needed to" in page


def test_a_missing_value_code_hides_no_confounder():
    data = chosen_by_severity().drop(columns="Level")
    data.loc[::20, "Severity"] = 9999
    fit = core.fit(data, "Cured", ["Age"], treatment="Drug")
    assert fit.left_out.confounders == ("Severity",)


def test_a_side_effect_is_adjusted_for_what_the_outcome_is():
    data = chosen_by_severity(2000).drop(columns="Level")
    data["Rash"] = np.random.default_rng(1).binomial(1, expit(1.5 * data.Severity - 1))
    fit = core.fit(data, "Cured", ["Age"], treatment="Drug", optional=["Severity"], harm="Rash")
    found = fit.harm.benefit({"Age": 60, "Drug": 1}).iloc[0]
    assert found.lower < 0 < found.upper < 0.1


def test_no_page_shows_a_benefit_until_each_column_is_placed_before_or_after():
    keywords = {"treatment": "Drug"}
    study = Study.from_keywords(chosen_by_severity(), "Cured", ["Age"], keywords)
    app = opened(ModelInUse.of(study.having_answered("design")))
    patient = {"Age": 60, "Drug": 1}
    page = core.handout(app.session_state.visit.fit, patient)
    assert "No benefit is given" in page and "With Drug coded 0" not in page
    go(app, "models").session_state["models-tab"] = "Treatment effect"
    assert "No benefit is shown yet" in text(app.run()) and "difference is" not in text(app)
    downloads = [button.label for button in go(app, "share").get("download_button")]
    assert downloads == ["Save study (holds patient data)"] and "No benefit is shown" in text(app)

    go(app, "patient").segmented_control[0].set_value("Before").run()
    assert next(button for button in app.button if button.label == "Use these answers").disabled
    app.segmented_control[1].set_value("After").run()
    fit = press(app, "Use these answers").session_state.visit.fit
    assert (fit.roles.predictors[-1], fit.roles.after_treatment) == ("Severity", ("Level",))
    assert "With Drug coded 0" in core.handout(fit, patient | {"Severity": 0})
    go(app, "models").session_state["models-tab"] = "Treatment effect"
    assert "could be chance" in text(app.run()) and not app.exception


def test_a_fifth_is_a_fifth_however_many_patients_are_alike():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Marker": rng.binomial(1, 0.15, 3000), "Drug": rng.integers(2, size=3000)})
    data["y"] = rng.binomial(1, 0.3 + 0.4 * data.Marker * data.Drug)
    said = effect_of(data, "y", ["Marker"], treatment="Drug").does_it_differ(1.0, 0)[0]
    highest = float(re.search(r"and (\S+) \(", said)[1])
    assert highest == pytest.approx(40 * 0.15 / 0.2, abs=5)


def test_there_is_no_average_for_longer_than_an_arm_was_followed():
    data = followed_trial("proportional", 600, 0)
    is_cut = (data.Drug == 1) & (data.Years > 2)
    data.loc[is_cut, ["Years", "Status"]] = 2, 0
    effect = effect_of(data, "Status", ["Age"], time="Years", treatment="Drug", horizon=5)
    section = TreatmentSection.of(effect, 1.0, 0)
    assert "were followed that long" in section.average[0] and section.forest is None
    with pytest.raises(core.DataError, match="enough patients were followed"):
        _ = effect.fit.average_benefit


def test_a_confounder_whose_both_extremes_are_treated_is_found():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Potassium": rng.normal(4.2, 0.5, 600), "Cured": np.arange(600) % 2})
    data["Drug"] = rng.binomial(1, expit(4 * (data.Potassium - 4.2) ** 2 - 1))
    fit = core.fit(data, "Cured", ["Drug"], treatment="Drug")
    assert fit.left_out.confounders == ("Potassium",)


def test_a_model_that_leaves_out_a_confounder_shows_no_benefit_and_advises_no_one():
    keywords = {"treatment": "Drug", "optional": ["Severity"], "after_treatment": ["Level"]}
    study = Study.from_keywords(chosen_by_severity(400), "Cured", ["Age"], keywords)
    app = go(opened(ModelInUse.of(study)), "models")
    assert field(app.multiselect, "Models to show").value == ["joint"]
    open_tab(app, "Compare and choose")
    assert field(app.selectbox, "Model for the Patient page").options == ["Joint"]
    app.session_state["models-tab"] = "Treatment effect"
    field(app.run().selectbox, "Model").select("linear")
    app.session_state["models-tab"] = "Treatment effect"
    assert "Only the joint model" in text(app.run()) and "difference is" not in text(app)


def test_an_odds_ratio_against_the_control_waits_for_the_answers_too():
    keywords = {"treatment": "Drug", "design": "case-control"}
    study = Study.from_keywords(chosen_by_severity(), "Cured", ["Age"], keywords)
    page = core.handout(ModelInUse.of(study).fit, {"Age": 60, "Drug": 1})
    assert "No benefit is given" in page and "Odds ratio" not in page


def test_a_case_control_study_gets_the_treatments_odds_ratio():
    data = chosen_by_severity()
    keywords = {"treatment": "Drug", "design": "case-control"} | LINE
    said = effect_of(data, "Cured", ["Severity"], **keywords).on_average(1.0, 0)[0]
    peer = smf.logit("Cured ~ Drug + Severity", data).fit(disp=0)
    ends = np.exp([peer.params.Drug, *peer.conf_int().loc["Drug"]]).round(2)
    assert said.endswith("is {:g} ({:g} to {:g}).".format(*ends))


def test_three_small_arms_can_show_who_benefits():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Dose": np.repeat([0, 1, 2], 20), "Kind": np.resize(["A", "B"], 60)})
    data["Length"] = 20 + 3 * data.Dose * (data.Kind == "B") + rng.normal(size=60)
    effect = effect_of(data, "Length", ["Kind", "Dose"], family="normal")
    assert effect.by_subgroup(2.0, 0).estimate.iloc[1:].tolist() == pytest.approx([0, 6], abs=1)
    assert effect.by_arm(0).estimate.tolist() == pytest.approx([1.5, 3], abs=0.7)


def test_the_subgroups_of_a_skewed_column_with_gaps_hold_everyone():
    data = marker_trial("constant", 120, 0)
    data["Nodes"] = np.exp(1.5 * data.X1).round().mask(data.index % 8 == 0)
    forest = effect_of(data, "y", ["Nodes"], treatment="Drug").by_subgroup(1.0, 0)
    assert forest.patients.iloc[1:].sum() == 120 and forest.index[-1] == ("Nodes", "not known")


def test_a_subgroup_in_which_no_one_was_treated_gets_no_row():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Nodes": rng.integers(1, 30, 1000) * rng.integers(2, size=1000)})
    data["Drug"] = (data.Nodes > 0) * rng.integers(2, size=1000)
    data["y"] = rng.binomial(1, 0.3 + 0.2 * data.Drug)
    effect = effect_of(data, "y", ["Nodes"], treatment="Drug")
    forest = effect.by_subgroup(1.0, 0)
    assert forest.patients.iloc[1:].sum() == (data.Nodes > 0).sum()
    assert f"For {(data.Nodes == 0).mean():.0%} of the patients" in effect.on_average(1.0, 0)[-1]


def test_a_column_that_gives_the_outcome_away_is_never_adjusted_for_in_bulk():
    data = chosen_by_severity().eval("Grade = Severity + Age / 10\nCause = Cured")
    study = Study.from_keywords(data, "Cured", ["Age"], {"treatment": "Drug"})
    app = opened(ModelInUse.of(study.having_answered("design")))
    assert "Cause (it gives the outcome away)" in text(app)
    assert field(app.button, "The rest came before").disabled


def test_the_command_line_takes_the_new_roles_and_names_what_it_left_out(tmp_path):
    chosen_by_severity(300).to_csv(path := tmp_path / "cohort.csv", index=False)
    options = "--outcome Cured --predictors Age --treatment Drug --modifiers Age --no-validation"
    words = ["fit", str(path), "--out", str(tmp_path / "model.json"), *options.split()]
    said = CliRunner().invoke(main, [*words, "--after-treatment", "Level"]).output
    assert "not adjusted for Severity, which went with the treatment" in said
    assert core.load(tmp_path / "model.json").roles.modifiers == ("Age",)
