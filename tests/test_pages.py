"""Every tab of every page, for every kind of study, without a browser."""

import gc
import weakref
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import core
from benchmarks.dashboard import ROOT
from benchmarks.truths import trial
from core.cohort.question import Answer
from core.study.roles import Roles
from core.study.study import Source, Study
from pages.shared.visit import ModelInUse, Visit

from .conftest import CASES, CLINIC, IHH, MESSY, REFERENCE

DATA = trial("saturating", 300, 0, 4).assign(
    Arm=lambda d: np.where(d.Dose > 0.5, "drug", "placebo"),
    Grade=lambda d: np.array(["low", "mid", "high"])[d.y + (d.X3 > 0)],
    Score=lambda d: (100 * d.p + 15 * d.X3).clip(0, 100).round(),
    Falls=lambda d: np.exp(d.p + d.X4 / 2).astype(int),
    Rash=lambda d: (d.X4 + d.Dose > 1) * 1,
)
STUDIES = {
    "one category": Roles("y", ("Arm",), good=False),
    "no treatment": Roles("y", ("Age", "X3", "X4"), optional=("Grade",)),
    "classes": Roles("Grade", ("Age", "Dose"), harm="Rash", family="categorical"),
    "grades": Roles("Grade", ("Age", "Dose"), order=("low", "mid", "high"), harm="Falls"),
    "numbered grades": Roles("Falls", ("Age", "Arm"), family="ordinal", good=False),
    "count": Roles("Falls", ("Dose",), exposure="Age", time_unit="days", optional=("X3",)),
    "amount": Roles("Score", ("Age", "Dose"), harm="Grade"),
    "bounded": Roles("Score", ("Age", "Arm"), bounds=(0, 100), optional=("X3",)),
    "normal": Roles("X3", ("Dose",)),
    "case-control": Roles("y", ("Age", "Dose"), design="case-control"),
}


def model_of(roles):
    return ModelInUse.of(Study(Source.read(DATA.to_csv(index=False).encode(), "a.csv"), roles))


def opened(model=None):
    app = AppTest.from_file(Path(__file__).parent / "entry.py", default_timeout=120)
    if model:
        app.session_state.visit = Visit(model)
    return app.run()


def text(app):
    return " ".join(
        element.proto.body for element in app.get("html") if "<style" not in element.proto.body
    )


def go(app, page):
    return app.switch_page(str(ROOT / "pages" / page / "page.py")).run()


def press(app, label):
    buttons = (button for button in app.button if button.label.strip("` ").startswith(label))
    return next(buttons).click().run()


def field(widgets, label):
    return next(element for element in widgets if element.label.startswith(label))


def upload(app, name, content=None):
    """AppTest does not stay on a page that the app has switched to."""
    content = (MESSY / name).read_bytes() if content is None else content
    app.file_uploader[0].upload(name, content).run()
    return go(app, "set_up") if app.session_state.visit.draft else app


def fit(app, *answers):
    """From the Set-up page."""
    for answer in answers:
        press(app, answer)
    if any("By choice" in button.label for button in app.button):
        press(app, "By choice")
    press(app, "Fit the model")
    return go(app, "patient")


def open_tab(app, *path, page="models"):
    """A tab, and then one within it. AppTest forgets the open ones at each run."""
    key = f"{page}-tab"
    for name in path:
        app.session_state[key] = name
        key = f"{key}-{name}"
    return app.run()


def press_in(app, label, *path):
    field(app.button, label).click()
    return open_tab(app, *path)


def every_tab(app, page):
    """Opens each in turn, and gives its path. A page with none has the empty path."""
    go(app, page)
    inner = {tab.label for outer in app.tabs for tab in outer.tabs if tab is not outer}
    names = [tab.label for tab in app.tabs if tab.label not in inner]
    if not names:
        yield ()
    for name in names:
        open_tab(app, name, page=page)
        within = [tab.label for tab in app.tabs if tab.label not in names]
        yield name, *within[:1]
        for other in within[1:]:
            open_tab(app, name, other, page=page)
            yield name, other


def assert_every_tab_draws(app):
    for page in ("patient", "cohort", "models", "bounded", "share"):
        for path in every_tab(app, page):
            assert not app.exception, (page, path)
            assert "said error" not in text(app), (page, path)


@pytest.mark.parametrize("name", STUDIES)
def test_every_kind_of_study_gets_every_page(name):
    assert_every_tab_draws(opened(model_of(STUDIES[name])))


@pytest.mark.parametrize(
    "name",
    ["repeated-patients", "three-doses", "separated", "category-named-none", "missing-marks"],
)
def test_hard_files_get_every_page(name):
    app = fit(upload(opened(), f"{name}.csv"))
    assert app.session_state.visit.fit.source.name == f"{name}.csv"
    assert_every_tab_draws(app)


@pytest.mark.parametrize(
    "name", [name for name in ("opt_periodontal", "stroke_barthel", "arthritis") if name in CASES]
)
def test_real_exports_get_every_page(name):
    app = upload(opened(), f"{name}.csv", (REFERENCE / CASES[name]["file"]).read_bytes())
    draft = app.session_state.visit.draft
    draft.answer(Answer("", roles={"outcome": CASES[name]["outcome"]}))
    if name == "stroke_barthel":
        draft.answer(Answer("", roles={"control": "C"}))
    fit(app.run())
    assert app.session_state.visit.fit.source.name == f"{name}.csv"
    assert_every_tab_draws(app)


def test_a_saved_model_gets_every_page_without_a_cohort(joint):
    app = upload(opened(), "model.json", joint.to_bytes())
    assert app.session_state.visit.analysis is not None
    press(app, "Open this model")
    assert app.session_state.visit.analysis is None
    assert_every_tab_draws(app)


def test_a_left_out_column_joins_only_when_confirmed():
    content = (
        DATA[["Age", "Dose", "y"]]
        .assign(Severity=DATA.Dose + DATA.X3 / 2)
        .to_csv(index=False)
        .encode()
    )
    app = fit(upload(opened(), "a.csv", content))
    assert app.session_state.visit.fit.roles.inputs == ("Age", "Dose")
    app.segmented_control[0].set_value("Before").run()
    assert press(app, "Use these").session_state.visit.fit.roles.predictors[-1] == "Severity"


def test_filters_never_change_the_model():
    app = go(fit(upload(opened(), "clean.csv")), "cohort")
    field(app.multiselect, "Filter by").select("Age").run()
    assert "Filters change this page only" in text(app.slider[0].set_range(30.0, 50.0).run())
    assert go(app, "models").session_state.visit.fit.n == 120


@pytest.mark.parametrize(
    ("column", "ends"),
    [("Height", (170, 180)), ("Potassium", (6.45, 7.4)), ("Potassium", (7, 7.4))],
)
def test_every_tab_draws_whatever_a_filter_leaves(column, ends):
    app = upload(opened(), "visits.csv", (CLINIC / "visits.csv").read_bytes())
    go(fit(app, "Yes, it identifies"), "cohort")
    assert "Showing" not in text(field(app.multiselect, "Filter by").select(column).run())
    app.slider[0].set_range(*map(float, ends)).run()
    for name in [tab.label for tab in app.tabs]:
        app.session_state["cohort-tab"] = name
        assert "Showing" in text(app.run()) and not app.exception, name


def test_the_cohort_page_can_show_the_models_rows():
    app = go(fit(upload(opened(), "missing-marks.csv")), "cohort")
    assert "Showing 117 of 120" in text(field(app.checkbox, "Only the 117").check().run())


def test_the_chosen_model_is_the_one_that_was_validated():
    app, cohort = (
        go(fit(upload(opened(), "clean.csv")), "models"),
        core.read_cohort(MESSY / "clean.csv"),
    )
    assert core.compare(cohort, **IHH).verdict in text(app)
    field(app.slider, "Degree").set_value(2).run()
    field(open_tab(app, "Compare and choose").selectbox, "Model for").set_value("polynomial")
    open_tab(app, "Compare and choose")
    chosen = press_in(app, "Use this model", "Compare and choose").session_state.visit.fit
    assert chosen.predict(cohort).equals(
        core.fit(cohort, **IHH, model="polynomial", degree=2).predict(cohort)
    )
    field(app.selectbox, "Method").set_value("mle").run()
    assert_every_tab_draws(app)


def test_a_list_goes_to_scoring_and_leaves_the_study_alone():
    app = go(press(upload(opened(), "new-patients.csv"), "Score these"), "share")
    assert "Scored 3 of 5 rows" in text(app) and app.session_state.visit.fit.source.fictional
    app.file_uploader[1].upload(
        "later.csv", core.simulate_cohort(300, 4).to_csv(index=False).encode()
    ).run()
    assert "Calibration slope" in text(app)


def test_glow_is_refused_within_0_and_1():
    app = go(opened(), "bounded")
    assert "values outside the bounds" in text(
        field(app.selectbox, "Data").set_value((True, "Glow")).run()
    )


@pytest.mark.parametrize("how", ["Forget", "upload"])
def test_nothing_refers_to_a_cohort_that_was_forgotten_or_replaced(how):
    app = fit(upload(opened(), "clean.csv"))
    cohort = weakref.ref(app.session_state.visit.analysis.study.cohort.frame)
    assert_every_tab_draws(app)
    if how == "Forget":
        press(app, how)
    else:  # One study is kept for undo.
        fit(upload(fit(upload(app, "three-doses.csv")), "separated.csv"))
    app.run()
    gc.collect()
    assert cohort() is None
