"""Saving a study on the pages, opening it, and using it on other files."""

from dataclasses import replace

import pytest

import core
from benchmarks.dashboard import Visitor
from benchmarks.truths import trial
from core.evaluation.saved_study import SavedStudy
from core.study.settings import Settings
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .studies import ACCOUNT, as_csv, export, fitted, january, study_of
from .test_pages import field, go, opened, press, text, upload


def visit(app):
    return app.session_state.visit


def with_study(saved):
    return press(upload(opened(), "a.study", saved.to_bytes()), "Open this study")


def test_a_later_export_is_set_up_like_the_study_once_its_questions_are_answered():
    later = export(1).rename(columns={"Age": "AGE_Y", "Arm": "Care"})
    app = upload(with_study(january()), "february.csv", as_csv(later))
    assert "Carried over from january.csv" in text(app)
    assert field(app.button, "Fit the model").disabled
    press(press(press(app, "It is now AGE_Y"), "It is now Care"), "Fit the model")
    study = visit(app).analysis.study
    assert (study.cohort.name, study.account) == ("february.csv", ACCOUNT)
    assert visit(app).fit.settings == Settings("polynomial", degree=2)
    assert [column.title for column in visit(app).fit.variables] == ["Age in years", "High", "Care"]

    press(upload(app, "march.csv", as_csv(later)), "Start again")
    assert "Carried over" not in text(app) and "999" in text(app)
    assert "Carried over from february.csv" in text(press(app, "Set it up like"))


def test_the_models_page_starts_from_the_studys_settings():
    assert field(go(with_study(january()), "models").slider, "Degree").value == 2


def test_a_joint_model_is_shared_with_the_scores_of_its_own_shape(monkeypatch):
    shared = []
    monkeypatch.setattr("pages.share.model.show", shared.append)
    study = trial("saturating", 60, 0, predictors=3).drop(columns="p"), "y", ["Age", "Dose"]
    keywords = {"optional": ["X3"], "model": "linear"}
    go(opened(ModelInUse.of(Study.from_keywords(*study, keywords))), "share")
    assert (
        shared[0].validation == core.compare(*study, models=["joint"], **keywords).scores["joint"]
    )


def test_a_study_is_saved_with_its_confounder_questions_still_open():
    saved = fitted(study_of(as_csv(export()), after_treatment=[]))
    app = go(with_study(saved), "share")
    assert visit(app).model.unsettled == ["Visits"] and visit(app).fit.left_out.is_unsettled
    assert [button.label for button in app.get("download_button")] == [
        "Save study (holds patient data)"
    ]


def test_a_study_that_is_now_read_otherwise_keeps_its_model_and_its_settings():
    fit = january().fit
    app = upload(
        opened(),
        "a.study",
        replace(january(), fit=replace(fit, source=replace(fit.source, digest=""))).to_bytes(),
    )
    assert "same numbers as before" in text(app)
    press(app, "Open this study")
    assert visit(app).analysis is None and visit(app).fit.log_likelihood == fit.log_likelihood
    press(go(app, "set_up"), "Fit the model")
    assert visit(app).analysis.study.account == ACCOUNT


def test_a_damaged_study_leaves_the_present_one():
    app = upload(opened(), "a.study", january().to_bytes()[:-500])
    assert "damaged" in text(app) and visit(app).draft is None


def test_a_saved_model_is_kept_for_its_own_cohort_and_no_other():
    reading = {"missing": [999]}
    fit = fitted(study_of(as_csv(export()), reading=reading, inputs=["Age"])).fit
    app = press(upload(opened(ModelInUse(fit)), "b.csv", as_csv(export(1))), "Yes, it means")
    assert "not the cohort" in text(app) and "How was treatment assigned" in text(app)
    press(upload(app, "a.csv", as_csv(export(), sep=";")), "Yes, it means")
    assert visit(press(app, "Keep this model")).fit.to_bytes() == fit.to_bytes()
    assert visit(app).analysis.sample.cohort.title("Age") == "Age in years"


def pages_of(visitor):
    """The sentences and tables of each page."""
    texts = {"Patient": visitor.headline()}
    for title in ("Cohort", "Models", "Bounded outcomes", "Score and share"):
        visitor.go(title)
        if title == "Models":
            visitor.press("Compare and choose", "tab")
        texts[title] = " ".join(visitor.page.locator(".said, .scrolls").all_text_contents())
    return texts


@pytest.mark.journey
def test_in_a_browser_a_study_that_is_saved_and_reopened_gives_the_same_pages(
    visitor, browser, server, tmp_path
):
    visitor.upload(export().drop(columns="BP"))
    visitor.fit("Status", "Yes, it means", "2")
    visitor.press("After", "radio")
    visitor.press("Use these answers")
    visitor.go("Models")
    visitor.press("Compare and choose", "tab")
    visitor.choose("Model for the Patient page", "Splines")
    visitor.press("Use this model")
    visitor.go("Patient")
    before = pages_of(visitor)
    (path := tmp_path / "kept.study").write_bytes(visitor.download("Save study"))
    assert SavedStudy.from_bytes(path.read_bytes()).study.roles.after_treatment == ("Visits",)

    colleague = Visitor(browser, server.url)
    colleague.settle().upload(path)
    colleague.press("Open this study")
    assert pages_of(colleague) == before
    assert "uses: Splines" in before["Models"] and "of 100" in before["Patient"]
    colleague.page.close()
