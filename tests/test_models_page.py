"""The Models and Cohort pages in a browser: what is shown is what is used, on any screen."""

import re
import time
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import core
from benchmarks.dashboard import Visitor, serve
from benchmarks.truths import trial
from core.charts import cohort as cohort_charts
from core.charts import curves as curve_charts
from core.charts import models as model_charts
from core.engine import nuts
from core.evaluation.surfaces import surface
from core.exploration.curves import Curves
from core.outcomes.choosing import read_outcome
from core.study.roles import Roles
from core.study.study import Study
from pages.shared.jobs import Job
from pages.shared.visit import ModelInUse, Visit

from .conftest import LINE, until
from .test_pages import field, go, open_tab, opened, press, press_in, text
from .test_registry import Ward

DATA = trial("saturating", 60, 0).drop(columns="p")
NAMES = ["Age", "Dose"]


def model(data=DATA, predictors=NAMES):
    return ModelInUse.of(Study.from_keywords(data, "y", predictors, {"model": "linear"}))


def endless(progress):
    while True:
        progress(0.5, "Going on")
        time.sleep(0.01)


def method_box(visitor):
    settings = visitor.page.locator("details", has_text="Model settings")
    if settings.get_attribute("open") is None:
        settings.get_by_text("Model settings").click()
    box = settings.get_by_role("combobox", name="Method")
    box.wait_for()
    expect(settings).not_to_have_attribute("style", re.compile("height"))  # It has unfolded.
    return box


def method(visitor):
    return method_box(visitor).input_value()


def choose_maximum_likelihood(visitor):
    """Without waiting for the verdict."""
    box = method_box(visitor)
    box.click()
    box.fill("Maximum")
    visitor.page.get_by_role("option", name="Maximum likelihood").click()
    visitor.page.get_by_text("fitted by maximum likelihood").wait_for()


def open_tabs(visitor):
    return visitor.page.get_by_role("tab", selected=True).all_inner_texts()


def places(visitor, selector):
    return [found.bounding_box() for found in visitor.page.locator(selector).all()]


@pytest.fixture(scope="module")
def server(browser, rig):
    with serve(rig.command) as started:
        yield started


@pytest.fixture(scope="module")
def clinician(browser, server):
    """With a small cohort of their own."""
    visitor = Visitor(browser, server.url)
    visitor.headline()
    visitor.upload(DATA)
    visitor.fit("At random")
    yield visitor
    visitor.page.close()
    assert visitor.errors == []


_WATCH = """() => {
  window.tops = new Set();
  const look = () => {
    const tab = document.querySelector(".st-key-verdict") && document.querySelector("[role=tab]");
    if (tab) tops.add(Math.round(tab.getBoundingClientRect().top));
    requestAnimationFrame(look);
  };
  look();
}"""
_ALL_FIT = """() => [...document.querySelectorAll(".stPlotlyChart")].every(
  (chart) => chart.querySelector(".main-svg")?.getBoundingClientRect().right <= innerWidth
)"""
_COUNT_DRAWINGS = """() => {
  window.drawings = 0;
  document.querySelector(".js-plotly-plot").on("plotly_react", () => drawings++);
}"""


def test_models_opens_on_both_fits_and_the_verdict_moves_nothing(visitor, rig):
    page = visitor.page
    with rig.holding("validation"):
        visitor.upload(DATA)
        visitor.fit("At random")
        page.wait_for_function("window.Plotly")  # On the Patient page, which has no such chart.
        page.evaluate(_WATCH)
        page.get_by_role("link", name="Models").first.click()
        page.locator(".st-key-verdict [role=progressbar]").wait_for()
        page.locator(".hm image").nth(2).wait_for()
        page.wait_for_function("tops.size")
    page.locator(".st-key-verdict .lead").wait_for()
    visitor.settle()
    page.locator(".hm image").nth(2).wait_for()
    assert page.evaluate("tops.size") == 1
    titles = page.locator(".said.title").all_inner_texts()
    difference = "Where the two differ: Automatic less Linear"
    assert titles == ["Linear", "Automatic (non-linear)", difference]
    left, right = places(visitor, "[class*=side-by-side] .stPlotlyChart")
    assert left["y"] == right["y"] and left["y"] + left["height"] < 900


@pytest.mark.parametrize("button", ["Forget this data", "Undo"])
def test_a_click_that_a_busy_server_has_not_answered_outlasts_the_next(visitor, rig, button):
    page = visitor.page
    with rig.holding("validation"):  # Its end would start a run too.
        visitor.upload(core.simulate_cohort(40, 1))
        with rig.holding("frame") as runs:
            page.get_by_role("button", name=button).first.click()
            visitor.wait_until(lambda: runs() == 1)
            page.get_by_role("link", name="Cohort").first.click()
            visitor.wait_until(lambda: runs() == 2)
    page.get_by_role("heading", name="Cohort", exact=True).wait_for()
    expect(page.get_by_text("cohort.csv")).to_have_count(0)


def test_forget_counts_though_the_page_has_not_yet_shown_the_undo_before_it(visitor, rig):
    page = visitor.page
    with rig.holding("validation"):
        visitor.upload(core.simulate_cohort(40, 1), "first.csv")
        visitor.upload(DATA)
        visitor.fit("At random")
        with rig.holding("heading") as runs:
            page.get_by_role("button", name="Undo").first.click()
            visitor.wait_until(lambda: runs() == 1)
            page.get_by_role("button", name="Forget this data").first.click()
            visitor.wait_until(lambda: runs() == 2)
    page.get_by_text("fictional patients").wait_for()
    expect(page.get_by_role("button", name="Forget this data")).to_have_count(0)


def test_on_a_phone_charts_are_stacked_and_the_recommended_row_is_in_sight(clinician):
    page = clinician.page
    clinician.go("Models")
    page.locator(".hm image").nth(2).wait_for()
    page.set_viewport_size({"width": 390, "height": 844})
    clinician.settle()
    page.wait_for_function(_ALL_FIT)
    page.evaluate(_COUNT_DRAWINGS)
    upper, lower = places(clinician, "[class*=side-by-side] .stPlotlyChart")
    assert upper["y"] + upper["height"] <= lower["y"] and upper["width"] > 300
    clinician.settle()
    assert page.evaluate("drawings") == 0
    clinician.press("Compare and choose", "tab")
    scores = page.get_by_role("region", name="Cross-validated scores")
    assert "(recommended)" in scores.locator("tbody tr").first.inner_text()
    assert scores.evaluate("box => box.scrollHeight <= box.clientHeight")
    page.set_viewport_size({"width": 1366, "height": 900})


def test_a_setting_outlasts_a_reload_on_another_page(clinician):
    clinician.go("Models")
    choose_maximum_likelihood(clinician)
    clinician.go("Patient")
    clinician.page.reload()
    clinician.headline()
    clinician.go("Models")
    assert method(clinician) == "Maximum likelihood"
    clinician.page.get_by_text("fitted by maximum likelihood").wait_for()
    clinician.press("Go back to the default method")
    clinician.page.get_by_text("fitted by maximum likelihood").wait_for(state="detached")
    assert method(clinician).startswith("With gentle priors")


def test_sampling_outlasts_a_change_of_page_or_axis_until_it_is_cancelled(clinician, rig):
    clinician.go("Models")
    clinician.press("Details", "tab")
    clinician.press("Full sampling", "tab")
    clinician.choose("Model", "Neural network")
    sampling = clinician.page.get_by_text("Sampling the neural network model")
    with rig.holding("sampling") as starts:
        clinician.press("Start full sampling")
        until(starts)
        clinician.choose("Along", "Age")
        clinician.go("Patient")
        clinician.go("Models")
        sampling.wait_for()
        clinician.press("Cancel sampling")
        clinician.page.get_by_role("button", name="Start full sampling").wait_for()
        sampling.wait_for(state="detached")
        assert starts() == 1


def test_another_file_resets_the_controls_and_the_model_that_is_shown_is_used(clinician, rig):
    page = clinician.page
    clinician.go("Models")
    with rig.holding("validation"):
        page.get_by_role("button", name="Forget this data").click()
        page.get_by_text("fictional patients").wait_for()
        page.locator(".st-key-verdict [role=progressbar]").wait_for()
        choose_maximum_likelihood(clinician)
        page.get_by_role("tab", name="Compare and choose").click()
    clinician.upload(core.simulate_cohort(40, 1), "another.csv")  # It needs no set-up.
    assert method(clinician).startswith("With gentle priors")
    assert open_tabs(clinician) == ["Linear or not?"] and "Models to show" in clinician.text
    clinician.press("Compare and choose", "tab")
    clinician.choose("Model for the Patient page", "Linear")
    clinician.press("Use this model")
    page.get_by_text("The Patient page uses: Linear.").first.wait_for()


def test_a_sampled_model_is_used_as_it_was_shown_and_reaches_nobody_else(monkeypatch):
    steps = set()
    monkeypatch.setattr(nuts, "_REPORT_SECONDS", 0)  # As if the chains were very slow.
    monkeypatch.setattr(Job, "_report", lambda job, share, doing: steps.add(doing))
    shared = model()
    app = open_tab(go(opened(shared), "models"), "Details", "Full sampling")
    press_in(app, "Start full sampling", "Details", "Full sampling")
    (job,) = app.session_state.visit.samplings.values()
    until(lambda: not job.is_running)
    assert "Draw 7 of 250 in 4 chains" in steps  # So it could have been cancelled there.
    assert job.result.status in text(open_tab(app, "Details", "Full sampling"))
    press_in(app, "Use the sampled", "Details", "Full sampling")
    assert app.session_state.visit.fit.joint is job.result.joint
    other = open_tab(go(opened(shared), "models"), "Details", "Full sampling")
    assert field(other.button, "Start full sampling") and not shared.analysis.kept


@pytest.mark.parametrize("how", ["forgotten", "refitted", "expired"])
def test_sampling_stops_when_its_study_or_visit_goes(how):
    visit = Visit(model())
    job = visit.samplings["linear", visit.fit.settings] = Job(endless)
    visit.use(replace(visit.model))
    assert visit.samplings and job.is_running
    if how == "forgotten":
        app = opened()
        app.session_state.visit = visit
        press(app.run(), "Forget this data")
    elif how == "refitted":
        visit.use(model(predictors=["Dose"]))
    else:
        ward = Ward()
        ward.open("a").visit = visit
        ward.after(61)
    until(lambda: not job.is_running)
    assert not (visit.samplings or job.result or job.problem)


def test_a_job_that_fails_says_why_but_never_quotes_an_exception():
    refused = Job(lambda progress: core.fit(DATA, "Absent", NAMES))
    broken = Job(lambda progress: float("Mrs Secret"))
    until(lambda: not (refused.is_running or broken.is_running))
    assert "Absent" in refused.problem
    assert broken.problem and "Secret" not in broken.problem


def test_maps_of_categories_are_not_smoothed():
    data = DATA.assign(Arm=np.resize(["a", "b", "c"], len(DATA)))
    fit = core.fit(data, "y", ["Age", "Dose", "Arm"], **LINE)

    def smoothing(*names):
        figures = model_charts.surfaces({"Linear": surface(fit, list(names))}, 100)
        return figures["Linear"].to_dict()["data"][0]["zsmooth"]

    assert smoothing("Age", "Dose") and not smoothing("Age", "Arm")


def test_nothing_is_drawn_between_a_numbers_only_two_values():
    fit = core.fit(DATA.assign(Dose=(DATA.Dose > 0.5) * 500), "y", ["Age", "Dose"], **LINE)
    drawn = model_charts.surfaces({"": surface(fit, ["Age", "Dose"])}, 100)[""].to_dict()
    assert drawn["layout"]["yaxis"]["tickvals"] == [0, 500] and not drawn["data"][0]["zsmooth"]
    patients = {"Age": fit.typical[0, 0], "Dose": [0, 500]}
    assert surface(fit, ["Dose"]).estimate.value == pytest.approx(fit.predict(patients).estimate)


def test_curves_and_their_table_name_groups_alike():
    cohort = core.read_cohort(DATA.assign(Drug=DATA.index % 2, Years=DATA.Age / 10))
    roles = Roles("y", ("Drug",), time="Years")
    curves = Curves.of(cohort, read_outcome(cohort, roles.outcome_request), "Drug")
    legend = [trace.name for trace in curve_charts.observed(curves).data if trace.name]
    assert legend == curves.at_risk().iloc[:, 0].tolist() == ["Coded 0", "Coded 1"]


def test_no_legend_says_only_1_and_0():
    cohort = model().analysis.sample.cohort
    scatter = cohort_charts.scatter({"": (cohort, "y")}, "Age", "Dose")[""]
    for figure in (scatter, cohort_charts.distribution(cohort, "Age", "y")):
        assert {trace["name"] for trace in figure.to_dict()["data"]} == {"Coded 0", "Coded 1"}
    drawn = {trace.name: len(trace.x) for trace in scatter.data}
    assert drawn["Coded 1"] == DATA.y.sum()


@pytest.mark.parametrize("predictors", [NAMES, ["Ward"]])
def test_constant_predictors_are_compared_and_drawn(predictors):
    """A category with one value leaves the network no input at all."""
    constant = model(DATA[["y"]].assign(Age=50, Dose=1.0, Ward="East"), predictors)
    app = go(opened(constant), "models")
    assert "No model predicts new patients" in text(app)
    assert app.get("plotly_chart") and not app.exception
