"""What a page says does not depend on where the visitor has been, and stays where it is."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import core
from benchmarks.truths import trial
from core.engine.updating import Room
from core.evaluation.analysis import Analysis
from core.evaluation.saved_study import SavedStudy
from core.evaluation.surfaces import surface
from core.evaluation.verdict import Verdict
from core.study.source import Source
from core.study.study import Study
from pages.shared import live_panel, model_check, sessions
from pages.shared.visit import ListToScore, ModelInUse, Visit

from .conftest import CLINIC, LINE, until
from .test_pages import field, go, open_tab, opened, press, text, upload

DATA = trial("saturating", 60, 0, 3).drop(columns="p")
UNFIT = "so it is not fit for use"


def model(data=DATA, predictors=("Age", "Dose"), **keywords):
    return ModelInUse.of(Study.from_keywords(data, "y", list(predictors), keywords))


def overfitted():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 12))).add_prefix("N")
    return model(noise.assign(y=np.resize([0, 1], 60)), noise.columns, **LINE)


def test_the_patient_page_warns_of_a_failed_validation_by_itself(monkeypatch):
    app = opened(overfitted())
    visit = app.session_state.visit
    assert "Still testing" in text(app) and visit.validation is None
    with monkeypatch.context() as ticking:
        ticking.setattr(sessions, "runs_a_fragment", lambda: True)
        app.run()
    until(lambda: not visit.validation.is_running)
    assert UNFIT in text(app.run()) and "Still testing" not in text(app)
    analysis = visit.analysis
    whole = analysis.compare(analysis.study.settings.for_comparison, ["linear", "polynomial"])
    assert model_check.when_tested(visit).warnings == (whole.fault("linear"),)
    visit.use(model(**LINE))
    assert UNFIT not in text(app.run())


def test_a_handout_comes_at_once_and_says_how_far_the_validation_got():
    visit = Visit(overfitted(), entered={"ticket": 1})
    assert "still being tested" in live_panel.view(visit).data["handout"]["page"]
    model_check.when_tested(visit)
    page = live_panel.view(visit).data["handout"]["page"]
    assert UNFIT in page and "still being tested" not in page


@pytest.mark.journey
def test_a_warning_that_has_been_read_moves_above_the_answer(visitor, tmp_path):
    noise = overfitted().analysis.study.cohort.frame
    source = Source.read(noise.to_csv(index=False).encode(), "noise.csv")
    study = Study.from_keywords(source.cohort, "y", list(noise)[:-1], LINE)
    failing = ModelInUse.of(replace(study, source=source))
    SavedStudy.of(failing.analysis, failing.fit).save(path := tmp_path / "noise.study")
    visitor.send(path)
    visitor.press("Open this study")
    visitor.press("I have read this")
    visitor.page.locator("#warnings", has_text=UNFIT).wait_for()
    assert visitor.page.get_by_text(UNFIT).count() == 1


def test_a_sound_model_has_no_warning_and_one_that_cannot_be_tested_has(monkeypatch):
    assert model(model="linear").analysis.findings().warnings == ()
    monkeypatch.setattr(Analysis, "compare", lambda *_, **__: core.fit(DATA, "Absent", ["Age"]))
    assert "could not be tested" in model(model="linear").analysis.findings().warnings[0]


@pytest.mark.parametrize("best", ["joint", "spline"])
def test_the_recommended_model_is_in_the_picture(monkeypatch, best):
    comparison = "core.evaluation.comparison"
    monkeypatch.setattr(f"{comparison}.decide", lambda *_, **__: Verdict(best, "Use it."))
    monkeypatch.setattr("core.evaluation.analysis.candidates", lambda *_: ["linear", best])
    app = go(opened(model(optional=["X3"])), "models")
    assert field(app.multiselect, "Models to show").value == ["linear", best]


def test_an_answered_question_keeps_its_place():
    app = upload(opened(), "trial.csv", DATA.to_csv(index=False).encode())
    ((question, _),) = app.session_state.visit.draft.asked.values()
    before = text(app)
    after = text(press(app, "At random"))
    assert '"given">At random' in after and not field(app.button, "Fit the model").disabled
    for page in (before, after):
        assert page.index(escape(question.text)) < page.index("said lead")
    assert "answered" not in text(press(app, "Start again"))


def test_a_click_counts_after_an_answer_has_made_another_question_needless():
    app = upload(opened(), "counts.csv", (CLINIC / "frequency-table.csv").read_bytes())
    press(press(app, "Yes, it counts patients"), "By choice")
    assert not field(app.button, "Fit the model").disabled


def test_an_example_is_not_asked_how_its_treatment_was_assigned():
    app = go(press(opened(), "A yes or a no"), "set_up")
    assert not field(app.button, "Fit the model").disabled
    assert app.session_state.visit.draft.roles.design == "randomised"


def test_advice_is_never_on_other_data_than_the_page_shows(monkeypatch):
    monkeypatch.setattr("pages.bounded.advice._OF_THE_EXAMPLE.get", lambda *_: st.stop())
    app = open_tab(go(opened(), "bounded"), "Which should I use?", page="bounded")
    assert "no fair test" in text(app) and "Every method" not in text(app)
    press(app, "Use the example with noise")
    assert field(app.selectbox, "Data").value.name.startswith("Noisy")


@pytest.mark.parametrize("rival", ["Relapse", "Other death", "Other causes"])
def test_deaths_that_are_not_counted_are_owned_to(rival):
    data = DATA.assign(Years=DATA.Age, Status=np.resize(["Censored", "Death", rival], len(DATA)))
    fit = core.fit(data, "Status", ["Dose"], time="Years", event="Death", model="linear")
    page = core.handout(fit, {"Dose": 0.5})
    qualified = page.count("died before any “Relapse”")
    assert qualified == page.count(" died") > 2 if rival == "Relapse" else "before any" not in page


def test_the_cohort_page_opens_on_the_treatment():
    app = go(opened(model(predictors=["Age", "X3", "Dose"], **LINE)), "cohort")
    assert field(app.selectbox, "Up").value == "Dose"


def test_one_patient_does():
    rare = pd.DataFrame({"Arm": ["Placebo", "Drug"] * 400, "y": 1})
    rare.loc[:7, "y"] = 0
    page = core.handout(core.fit(rare, "y", ["Arm"], **LINE), {"Arm": "Drug"})
    assert "1 of 100 does not" in page and "99 of 100 do." in page


@pytest.mark.parametrize("names", [["Age", "Dose"], ["Dose", "Age"]])
def test_a_joint_models_map_is_each_patients_own_answer(joint, names):
    drawn = surface(joint, names, points=4)
    patients = pd.MultiIndex.from_product(drawn.grids, names=names).to_frame(index=False)
    expected = joint.predict(patients)[["estimate", "lower", "upper"]].to_numpy().T
    np.testing.assert_allclose(np.reshape(drawn.estimate, (3, -1)), expected)


def test_a_scored_list_carries_a_failed_validation():
    app = opened(overfitted())
    visit = app.session_state["visit"]
    visit.to_score = ListToScore(visit.analysis.study.source)
    summaries = [line for line in text(go(app, "share")).splitlines() if "Scored " in line]
    assert UNFIT in summaries[0]


def test_a_networks_drifts_are_not_scaled_without_its_effects():
    data = DATA.assign(y=np.resize([0, 1, 2, 3], len(DATA)))
    fit = core.fit(data, "y", ["Age", "Dose"], family="ordinal", model="neural")
    regression = fit.joint.regression
    assert Room(regression).scaled[regression.model.drift_spans[0]].all()
    assert not Room(regression, kept_input=1).scaled.size
