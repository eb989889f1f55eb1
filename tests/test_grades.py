"""Ordered grades: the model against statsmodels and R, and what the patient is told."""

import html
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import brier_score_loss, log_loss
from statsmodels.miscmodels.ordinal_model import OrderedModel

import core
from benchmarks.dashboard import ROOT
from benchmarks.graded_truths import graded_trial, repeated
from core import cli
from core.cohort.grades import evident_order, higher_is_better
from core.consult.consultation import Consultation
from core.consult.slices import take_every_cut
from core.reports import effects

from .conftest import LINE, REFERENCE, needs_reference, spoken
from .test_pages import field, fit, go, opened, text, upload

ROLES = {"outcome": "Outcome", "predictors": ["Age", "Marker", "Drug"], "treatment": "Drug"}
TRIAL = graded_trial("0 to 6", 500, 0)
PATIENTS = TRIAL[:20].assign(Drug=1)
WORDS = TRIAL.assign(Outcome=np.array(["None", "Some", "Marked"])[TRIAL.Outcome.astype(int) // 3])


def more_case(name):
    return json.loads((REFERENCE / "more-cases.json").read_text())[name]


@pytest.fixture(scope="module")
def rankin():
    return core.fit(graded_trial("0 to 6", 3000, 0), **ROLES, good=False, design="randomised")


def test_the_textbook_fit_equals_statsmodels():
    x = TRIAL[ROLES["predictors"]]
    peer = OrderedModel(TRIAL.Outcome, x, distr="logit").fit(method="newton", disp=False)
    found = core.fit(TRIAL, **ROLES, **LINE)
    assert found.family == "ordinal" and found.log_likelihood == pytest.approx(peer.llf)
    np.testing.assert_allclose(found.coefficients.estimate, peer.params[:3], atol=1e-5)
    np.testing.assert_allclose(found.coefficients.se, peer.bse[:3], rtol=1e-3)
    cuts = peer.model.transform_threshold_params(peer.params)[1:-1]
    np.testing.assert_allclose(list(found.shared_parameters.values()), cuts, atol=1e-4)
    predicted = found.predict(TRIAL)
    np.testing.assert_allclose(predicted.filter(like="estimate["), peer.predict(x), atol=1e-5)
    np.testing.assert_allclose(predicted.estimate, peer.predict(x) @ np.arange(7), atol=1e-4)


@needs_reference
@pytest.mark.parametrize("name", ["strep_tb", "arthritis_ordered"])
def test_the_textbook_fit_equals_r(name):
    case = more_case(name)
    r, cohort = case["reference"], core.read_cohort(REFERENCE / case["file"])
    found = core.fit(cohort, case["outcome"], case["predictors"], family="ordinal", **LINE)
    assert found.log_likelihood == pytest.approx(r["log_likelihood"], abs=1e-4)
    ours = [*found.shared_parameters.values(), *found.coefficients.estimate]
    assert ours == pytest.approx(list(r["estimate"].values()), abs=1e-4)
    assert list(found.shared_parameters) == [key for key in r["estimate"] if "|" in key]
    if "first5" in r:
        predicted = found.predict(cohort.frame[:5]).filter(like="estimate[")
        np.testing.assert_allclose(predicted, r["first5"], atol=1e-4)


def test_the_mean_the_grades_and_the_cuts_agree(rankin):
    for ask in (rankin.predict, rankin.benefit):
        table = ask(PATIENTS)
        each = table.filter(like="estimate[").to_numpy()
        np.testing.assert_allclose(each @ np.arange(7), table.estimate, atol=1e-9)
        np.testing.assert_allclose(ask(PATIENTS, at_most=2).estimate, each[:, :3].sum(axis=1))
        np.testing.assert_allclose(ask(PATIENTS, at_least=2.5).estimate, each[:, 3:].sum(axis=1))
    for cut in ({"at_most": 6}, {"at_least": 0}, {"at_least": "x"}, {"at_least": 1, "at_most": 2}):
        with pytest.raises(core.DataError):
            rankin.predict(PATIENTS, **cut)


def test_proportional_odds_are_relaxed_where_the_data_demand():
    truth = "0 to 6, helped at one end"
    data = graded_trial(truth, 20_000, 0)
    treated, control = (repeated(truth, PATIENTS.assign(Drug=drug), 20_000) for drug in (1, 0))
    relaxed, rigid = (core.fit(data, **ROLES, model=model) for model in ("auto", "linear"))
    for cut in (1, 5):
        gain = (treated <= cut).mean() - (control <= cut).mean()
        errors = [
            abs(m.benefit(PATIENTS, at_most=cut).estimate.mean() - gain) for m in (relaxed, rigid)
        ]
        assert errors[0] < 0.02 < errors[1]
    age, _, drug = relaxed.effect_checks
    assert age.startswith("No clear sign") and drug.startswith("Changes with the cut (p < 0.001): ")
    assert rigid.effect_checks.Drug.endswith("holds it constant")


@pytest.mark.parametrize(
    "order",
    [
        ["None", "Some", "Marked"],
        ["No pain", "Mild pain", "Moderate pain", "Severe pain"],
        ["Grade I", "Grade II", "Grade IV", "Grade V"],
        ["PD", "SD", "PR", "CR"],
        ["1_Death", "2_Worse", "10_Well"],
        ["<20", "20-50", ">50"],
        ["much_worse", "Worse", "No change", "Improved"],
    ],
)
def test_an_order_is_found_in_the_words(order):
    assert evident_order(sorted(order)) == tuple(order)


@pytest.mark.parametrize(
    "labels",
    [
        ["Home", "Hospice", "Dead"],
        ["None", "Nausea", "Headache"],
        ["Ward 1", "Ward 2", "Ward 3"],
        ["1 Home", "2 Died", "9 Unknown"],
        ["10 days", "2 weeks", "3 months"],
    ],
)
def test_no_order_is_made_up(labels):
    assert evident_order(labels) is None


def test_which_way_is_better_is_taken_only_from_plain_words():
    assert higher_is_better("x", ["PD", "SD", "CR"]) and not higher_is_better(
        "x", ["CR", "SD", "PD"]
    )
    assert higher_is_better("Pain", ["Severe", "Mild", "None"]) is True
    assert higher_is_better("Pain", ["Mild", "Severe", "None"]) is None
    assert higher_is_better("Days without pain", "012") is None
    assert higher_is_better("mRS at 90 days", "012") is False
    assert [higher_is_better(name, "012") for name in ("Pain reduction", "Score")] == [None, None]


def test_an_order_is_evident_stated_or_ruled_out():
    assert core.fit(WORDS, **ROLES).classes == ("None", "Some", "Marked")
    turned = ["Marked", "none", "Some"]
    assert core.fit(WORDS, **ROLES, order=turned).classes == ("Marked", "None", "Some")
    ordered = WORDS.assign(Outcome=pd.Categorical(WORDS.Outcome, ["Some", "None", "Marked"], True))
    assert core.fit(ordered, **ROLES).classes == ("Some", "None", "Marked")
    for keywords in ({"order": False}, LINE, {"design": "case-control"}):
        assert core.fit(WORDS, **ROLES, **keywords).family == "categorical"
    with pytest.raises(core.DataError, match="must have 'Some' exactly once"):
        core.fit(WORDS, **ROLES, order=["None", "Marked"])
    with pytest.raises(core.DataError, match="order="):
        core.fit(WORDS.replace({"Some": "Ward"}), **ROLES, family="ordinal")


def test_set_up_proposes_the_order_and_the_user_can_change_it():
    app = upload(opened(), "a.csv", WORDS.to_csv(index=False).encode())
    assert "since its values have an order: None, Some, Marked" in text(app)
    field(app.selectbox, "Grade 1 (lowest)").set_value(2).run()
    assert fit(app).session_state.visit.fit.classes == ("Marked", "Some", "None")
    assert "from lowest to highest Marked, Some, None" in text(go(app, "set_up"))


def test_the_headline_and_the_bars_agree_at_every_cut(rankin):
    patient = {"Age": 60, "Marker": 0.0, "Drug": 1}
    taken = take_every_cut(rankin, Consultation.of(rankin, {"values": patient}), [1.0])
    for cut in range(6):
        chance = rankin.predict(patient, at_most=cut).estimate[0]
        without = rankin.predict(patient | {"Drug": 0}, at_most=cut).estimate[0]
        assert taken.said["figure"].at(cut, 0).startswith(spoken(chance))
        assert (
            taken.said["headline"]
            .at(cut, 0)
            .endswith(f"{cut} or better" if cut else "Outcome of 0")
        )
        assert taken.numbers[f"treated {cut}"][0, 0] == round(100 * chance)
        assert taken.numbers[f"control {cut}"][0, 0] == round(100 * without)
    mean = rankin.predict(patient).estimate[0]
    assert f"average Outcome is {mean:.1f}, against" in taken.said["classes"].at(2, 0)
    assert taken.said["benefit"].at(2, 0).endswith("more because of this treatment, a gain.")


def test_the_handout_speaks_of_the_cut_that_is_asked_for(rankin):
    patient = {"Age": 60, "Marker": 0.0, "Drug": 1}
    pages = [
        html.unescape(core.handout(rankin, patient, **cut))
        for cut in ({"at_most": 3}, {"at_least": 4})
    ]
    assert "have Outcome of 3 or better" in pages[0] and "Outcome of 4 or worse" in pages[1]
    assert "a gain" in pages[0] and "a gain" in pages[1] and "each grade" in pages[0]


def test_a_dose_is_found_for_a_mean_or_for_a_cut():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, 3000)
    data = pd.DataFrame({"Dose": dose, "Pain": rng.normal(7 - 0.4 * dose, 1).round().clip(0, 10)})
    found = core.fit(data, "Pain", ["Dose"])
    assert core.lowest_dose(found, {}, 5).dose == pytest.approx(5, abs=0.3)
    assert core.lowest_dose(found, {}, 0.5, at_most=4).dose == pytest.approx(6.25, abs=0.3)
    assert "is the expected Pain" in core.handout(found, {"Dose": 3}, target=5)


def test_scores_equal_scikit_learns(rankin):
    later = graded_trial("0 to 6", 400, 1)
    later = later[rankin.predict(later).support != "outside"]
    found = core.validate_externally(rankin, later)
    scores = {score.name: score.value for score in found.scores}
    each = rankin.predict(later).filter(like="estimate[").to_numpy()
    briers = [brier_score_loss(later.Outcome <= k, each.cumsum(axis=1)[:, k]) for k in range(6)]
    assert scores["rps"] == pytest.approx(np.mean(briers))
    assert scores["log_loss"] == pytest.approx(log_loss(later.Outcome, each))
    assert scores["mae"] == pytest.approx(np.abs(each @ np.arange(7) - later.Outcome).mean())
    assert len(found.calibrations) == 6


def test_a_number_that_the_cohort_lacked_can_still_be_validated():
    found = core.fit(TRIAL[TRIAL.Outcome < 6], **ROLES)
    assert core.validate_externally(found, TRIAL).rows > 480


def test_the_command_line_fits_scores_and_reports(tmp_path):
    WORDS.to_csv(file := tmp_path / "a.csv", index=False)
    roles = ["--outcome", "Outcome", "--predictors", "Age,Drug", "--order", "None,Some,Marked"]
    model = tmp_path / "model.json"

    def run(*words):
        result = CliRunner().invoke(cli.main, list(map(str, words)))
        assert result.exit_code == 0, result.output
        return result.stdout

    assert "Ranked probability score" in run("fit", file, *roles, "--folds", 3, "--out", model)
    assert "at least Some" in run("predict", model, file, "--at-least", "Some")
    report = html.unescape(run("report", file, *roles, "--folds", 3))
    assert "Does it hold at every cut?" in report and "--order None,Some,Marked" in report
    assert report.count("Calibration slope") == 2


def test_the_example_speaks_of_better_grades():
    cohort = core.read_cohort(ROOT / "data" / "example-stroke.csv")
    found = core.fit(cohort, "Rankin outcome", ["Age", "Arm"])
    assert "or better" in core.handout(found, {"Age": 60, "Arm": "Clot removal"})


def test_a_9_beyond_a_scale_is_asked_about():
    coded = TRIAL.assign(Outcome=TRIAL.Outcome.mask(TRIAL.index < 4, 9))
    with pytest.raises(core.DataError, match="a code for unknown"):
        core.fit(coded, **ROLES)


def test_an_unseen_grade_is_on_its_own_side_of_each_cut():
    found = core.fit(TRIAL[TRIAL.Outcome != 5], **ROLES, good=False)
    later = TRIAL[found.predict(TRIAL).support != "outside"]
    shares = core.validate_externally(found, later).differences.set_index("Characteristic")
    assert shares["These patients"]["Outcome: 4 or lower (share)"] == pytest.approx(
        (later.Outcome <= 4).mean()
    )


def test_similar_patients_share_the_category_and_effects_are_against_the_control():
    data = TRIAL.assign(Drug=np.where(TRIAL.Drug == 1, "Aspirin", "Placebo"))
    data["Band"] = np.where(data.Age > 70, "Old", "Young")
    found = core.fit(data, "Outcome", ["Band", "Drug"], treatment="Drug")
    count = len(data.query("Band == 'Old' and Drug == 'Aspirin'"))
    assert f"about {count} similar" in core.handout(found, {"Band": "Old", "Drug": "Aspirin"})
    assert "Drug: Aspirin against Placebo" in effects.coefficients(found).Term.tolist()


def test_a_list_is_scored_on_the_page_at_the_cut_that_is_chosen():
    content = WORDS.to_csv(index=False).encode()
    app = go(fit(upload(opened(), "a.csv", content)), "share")
    app.file_uploader[-1].upload("list.csv", content).run()
    box = field(app.selectbox, "Give")
    scored = box.set_value(box.options[0]).run().dataframe[0].value
    model = app.session_state.visit.fit
    assert scored.chance_of[0] == "at least Marked"
    np.testing.assert_allclose(scored.estimate[:5], model.predict(WORDS[:5])["estimate[Marked]"])


def test_no_model_gives_a_grade_that_its_fold_lacks_half_a_patient():
    grades = np.r_[np.arange(90) % 3, 3:13]  # So many are rare that none is merged.
    data = pd.DataFrame({"y": grades, "x": np.random.default_rng(0).normal(size=100)})
    table = core.compare(data, "y", ["x"], family="ordinal", models=["linear"]).table
    expected = 0.9 * np.log(90.5 / 27) + 0.1 * np.log(90.5 / 0.5)
    assert table.log_loss["no model"] == pytest.approx(expected, abs=0.01)
