"""Each page says which model it shows, how good that is, and what a code stands for."""

from contextlib import nullcontext
from html import escape

import numpy as np
import pandas as pd
import pytest

import core
from core.consult.consultation import Consultation
from core.consult.controls import controls
from core.evaluation.analysis import Analysis
from core.evaluation.surfaces import surface
from core.exploration.filters import filtered
from core.exploration.values import labelled
from core.reports import effects, tables
from core.sentences.chances import agreeing
from core.study.size import check_at_a_glance
from core.study.study import Study
from pages.shared import live_panel, model_check
from pages.shared.visit import ModelInUse, Visit

from .conftest import LINE
from .studies import as_csv, export, january
from .test_follow_up import DAYS, DIED, PATIENT, answered, asked, draft_of, fitted
from .test_on_screen import model
from .test_pages import field, go, open_tab, opened, press, text, upload

NO_BETTER = "not clearly better than the average"
RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(
    {
        "Age": RNG.integers(30, 80, 120),
        "Dose": np.resize([0, 20], 120),
        "y": RNG.integers(2, size=120),
    }
)


@pytest.mark.parametrize("treatment_works", [False, True])
def test_a_model_no_better_than_the_average_says_so_calmly_wherever_it_answers(treatment_works):
    data = NOISE.assign(y=NOISE.y | (NOISE.Dose > 0)) if treatment_works else NOISE
    visit = Visit(model(data, model="linear"), entered={"ticket": 1})
    fit = model_check.when_tested(visit)
    panel = live_panel.view(visit).data
    saved = core.Fit.from_bytes(
        core.compare(data, "y", ["Age", "Dose"], models=["linear"]).fit().to_bytes()
    )
    texts = [
        " ".join(panel["caveats"]),
        panel["handout"]["page"],
        core.score(fit, data[:2]).to_csv(),
        core.handout(saved, {"Age": 50, "Dose": 20}),
    ]
    assert [NO_BETTER in said for said in texts] == 4 * [not treatment_works]
    assert not panel["warnings"] and not fit.warnings


@pytest.mark.parametrize("slope", [0, 0.15])
def test_recalibration_lifts_that_caveat_only_if_the_model_then_tells_patients_apart(slope):
    fit = core.compare(NOISE, "y", ["Age"], models=["linear"]).fit()
    rng = np.random.default_rng(1)
    later = pd.DataFrame({"Age": rng.integers(30, 80, 600)})
    later["y"] = (rng.logistic(size=600) < slope * (later.Age - 55)).astype(int)
    assert fit.caveats and bool(core.recalibrate(fit, later, method="refit").caveats) == (not slope)


def test_a_tab_says_whether_the_patient_page_uses_the_model_that_it_shows(monkeypatch):
    for module in ("core.evaluation.analysis", "pages.models.bench"):
        monkeypatch.setattr(f"{module}.candidates", lambda *_: ["linear", "polynomial"])
    tab = ("Validation", "For whom")
    app = open_tab(go(opened(model(model="polynomial", degree=2)), "models"), *tab)
    assert "page uses this model" in text(app)
    field(app.slider, "Degree").set_value(1)
    assert "It uses: Polynomial of degree 2, with other" in text(open_tab(app, *tab))
    next(box for box in app.selectbox if box.label == "Model").set_value("linear")
    assert "not use this model. It uses: Polynomial of degree 2." in text(open_tab(app, *tab))


@pytest.mark.parametrize(("patients", "values"), [(14, 14), (15, 15), (14, 2)])
def test_many_predictors_are_refused_at_a_glance_only_if_they_would_get_curves(patients, values):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(patients, 600))).add_prefix("X")
    study = Study.from_keywords(data.assign(y=data.index % values), "y", list(data), {})
    is_a_line = (patients, values) == (14, 14)
    with nullcontext() if is_a_line else pytest.raises(core.DataError, match="the limit is"):
        check_at_a_glance(study.cohort, study.roles, study.settings)


@pytest.mark.parametrize("categorical", [False, True])
@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [("sex", "Coded 0", "Coded 1"), ("has_cough", "No", "Yes"), ("Relapse", "No", "Yes")],
)
def test_a_column_of_0_and_1_has_the_same_words_everywhere(name, no, yes, categorical):
    cohort = core.read_cohort(NOISE.assign(**{name: (NOISE.index % 3 == 0) * 1}))
    fit = core.fit(cohort, "y", [name, "Age"], categorical=[name] * categorical, time=False, **LINE)
    assert controls(fit, Consultation.of(fit))[0]["choices"] == [no, yes]
    assert surface(fit, [name]).labels[0] == list(labelled(cohort, name).categories) == [no, yes]
    assert set(labelled(filtered(cohort, {name: [yes]}), name)) == {yes}
    assert f"{name}: {yes} against {no}" in effects.coefficients(fit).to_csv()
    shown = tables.differences(core.validate_externally(fit, cohort).differences)
    now = shown.set_index("Characteristic")["These patients"]
    assert now[f"{name}: {yes} (share)"] == "33%"
    assert now["y: Coded 1 (share)"] == f"{NOISE.y.mean():.0%}"


def test_a_verb_agrees_with_one_patient():
    flag = (np.arange(800) < 8) * 1
    rare = pd.DataFrame({"Arm": ["Placebo", "Drug"] * 400, "y": flag, "Rash": flag[::-1]})
    fit = core.fit(rare, "y", ["Arm"], harm="Rash", **LINE)
    page = core.handout(fit, {"Arm": "Drug"})
    assert "1 of 100</b> patients like this has the" in page and "effects: 1 of 100 has" in page
    phrases = ["still have pain", "get better", "will walk", "are cured"]
    assert [agreeing(2, phrase) for phrase in phrases] == phrases
    of_one = ["still has pain", "gets better", "will walk", "is cured"]
    assert [agreeing(1, phrase) for phrase in phrases] == of_one


@pytest.mark.parametrize(
    ("arms", "doses", "treatment"),
    [
        (["Control", "Drug"], [0, 2], "Arm"),
        (["Control", "Drug"], [None, 2], "Arm"),
        (["Control", "Drug", "Other drug"], [0, 2, 2], "Arm"),
        (["Control", "Low", "High"], [0, 2, 4], "Dose"),
        (["Control", "Drug", "Drug"], [0, 2, 4], "Dose"),
    ],
)
def test_a_dose_that_only_follows_from_the_arm_gives_way_to_it(arms, doses, treatment):
    draft = draft_of({"Arm": np.resize(arms, 120), "Dose": np.resize(doses, 120)}, NOISE)
    assert draft.roles.treatment == treatment


@pytest.mark.parametrize(("status", "answers"), [(DIED, ["Death"]), (~DIED, ["No event", "Death"])])
def test_a_coded_status_is_asked_about(status, answers):
    draft = answered(draft_of({"Days": DAYS, "status": status * 1}), *answers)
    named = draft_of({"Days": DAYS, "Death": DIED * 1})
    assert asked(draft) == asked(named) == []
    assert draft.roles.good is False and "good" not in draft.roles.ruled_out
    fit = fitted(draft)
    assert "patients like this have died" in core.handout(fit, PATIENT)
    pd.testing.assert_frame_equal(fit.predict(PATIENT), fitted(named).predict(PATIENT))


def test_a_later_exports_questions_and_buttons_keep_their_places():
    app = opened(ModelInUse(january().fit, Analysis.of(january().study)))
    later = export(1).rename(columns={"Age": "Years old", "Arm": "Given"})
    upload(app, "february.csv", as_csv(later))
    asked = app.session_state.visit.draft.asked
    first, second = (escape(question.text) for question, _ in asked.values())

    def assert_in_place():
        page = text(app)
        assert page.index(first) < page.index(second) < page.index("Carried over")

    def offers():
        return [(one.label, one.disabled) for one in app.button if "It is now" in one.label]

    assert_in_place()
    before = offers()
    press(app, "It is now Years old")
    assert_in_place()
    assert offers() == [(label, "Years old" in label) for label, _ in before[-len(offers()) :]]
    press(app, "It is now Given")
    assert_in_place()
    assert not field(app.button, "Fit the model").disabled


@pytest.mark.parametrize("rival", ["Relapse", "Other death"])
def test_preventing_relapse_is_not_called_a_loss_of_lives(rival):
    rng = np.random.default_rng(0)
    arm = np.resize(["Placebo", "Drug"], 400)
    ends = rng.exponential([np.full(400, 8), np.full(400, 4), np.where(arm == "Drug", 20, 1.5)])
    status = np.array(["Alive", "Death", rival])[ends.argmin(axis=0)]
    data = pd.DataFrame({"Arm": arm, "Years": ends.min(axis=0), "Status": status})
    fit = core.fit(data, "Status", ["Arm"], time="Years", event="Death", horizon=2, model="linear")
    page = core.handout(fit, {"Arm": "Drug"})
    can_be_outlived = rival == "Relapse"
    assert ("Any death after that is not counted" in page) == can_be_outlived
    assert ("a loss" in page) != can_be_outlived


def test_each_verb_of_a_phrase_agrees_but_none_in_a_quoted_label():
    assert agreeing(1, "get better and then go home") == "gets better and then goes home"
    assert agreeing(1, "will walk and go home") == "will walk and go home"
    assert agreeing(1, "have had “Slip or fall”") == "has had “Slip or fall”"


@pytest.mark.parametrize(
    ("name", "keywords", "control"),
    [
        ("Arm", {}, "Arm coded 0"),
        ("Arm", {"categorical": ["Arm"]}, "Arm coded 0"),
        ("Arm", {"labels": {"Arm": {1: "Licorice"}}}, "Arm coded 0"),
        ("Arm", {"labels": {"Arm": {0: "Sugar"}}}, "“Sugar”"),
        ("Drug B?", {}, "Drug B? “No”"),
        ("Dose", {}, "no treatment"),
    ],
)
def test_an_arm_coded_0_is_not_taken_for_no_treatment(name, keywords, control):
    data = NOISE[["Age", "y"]].assign(**{name: NOISE.index % 2})
    fit = core.fit(data, "y", ["Age", name], treatment=name, model="linear", **keywords)
    assert f"With {control}," in core.handout(fit, {"Age": NOISE.Age.median(), name: 1})


@pytest.mark.parametrize(("name", "arms"), [("Placebo", [0, 1]), ("Control", ["No", "Yes"])])
def test_a_flag_for_the_controls_is_not_taken_for_the_treatment(name, arms):
    data = NOISE[["Age", "y"]].assign(**{name: np.resize(arms, len(NOISE))})
    with pytest.raises(core.DataError, match=f"control='{arms[1]}'"):
        core.fit(data, "y", ["Age", name], treatment=name)
    fit = core.fit(data, "y", ["Age", name], treatment=name, control=str(arms[1]), model="linear")
    assert fit.control == 1
