"""A study lasts in its tab, and the page says when it has not."""

import os
import sys

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import core
from benchmarks.dashboard import ROOT, Visitor, serve
from benchmarks.truths import trial

from .conftest import IHH, MESSY, spoken, until
from .relay import Relay
from .test_pages import go, opened

pytestmark = pytest.mark.journey

# Notes every study that is ever drawn, across reloads, in the tab's name.
WATCH = """new MutationObserver(() => {
  for (const [study] of document.body?.innerText.matchAll(/(Cohort|Saved model of): \\S+/g) ?? [])
    if (!window.name.includes(study)) window.name += study;
}).observe(document, { subtree: true, childList: true, characterData: true })"""
PATIENT = {"Age": 43.21, "Dose": 0.55}
IDLE_MINUTES = 30


@pytest.fixture(scope="module")
def server(browser):
    """Streamlit drops a session as soon as its connection has gone."""
    with serve(env=os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}) as started:
        yield started


@pytest.fixture(scope="module")
def clean():
    return core.fit(core.read_cohort(MESSY / "clean.csv"), **IHH)


@pytest.fixture(scope="module")
def ward(browser, clean, rig, tmp_path_factory):
    clean.save(model := tmp_path_factory.mktemp("ward") / "model.json")
    settings = {"IHH_DASHBOARD_MODEL": str(model), "IHH_DASHBOARD_IDLE_MINUTES": str(IDLE_MINUTES)}
    with serve(rig.command, env=os.environ | settings) as started:
        yield started


def watch(visitor):
    visitor.page.add_init_script(WATCH)
    visitor.page.evaluate(WATCH)


def shows(visitor, fit, patient):
    visitor.settle()
    boxes = {name: visitor.page.get_by_label(f"{name}, exact value") for name in patient}
    is_entered = all(float(boxes[name].input_value()) == value for name, value in patient.items())
    return is_entered and visitor.headline().startswith(spoken(fit.predict(patient).estimate[0]))


def test_a_study_outlasts_reloads_and_a_cut_and_stays_in_its_tab(browser, server, clean):
    with Relay(server) as relay:
        visitor = Visitor(browser, relay.url)
        page = visitor.page
        assert "of 100" in visitor.headline() and "forgotten" not in visitor.settle().text
        visitor.upload(MESSY / "clean.csv")
        visitor.type("Label of Dose", "Daily dose")
        page.reload()
        assert page.get_by_label("Label of Dose").input_value() == "Daily dose"
        visitor.settle().type("Label of Dose", "Dose")
        visitor.fit()
        for name, value in PATIENT.items():
            visitor.type(f"{name}, exact value", value)
        assert "forgotten after 8 hours without use" in visitor.text
        watch(visitor)

        visitor.go("Cohort")
        visitor.press("Table 1", "tab")
        page.reload()
        page.get_by_role("button", name="Table 1 as CSV").wait_for()
        visitor.settle().go("Patient")
        assert shows(visitor, clean, PATIENT)

        relay.cut()
        page.get_by_text("Not connected").wait_for()
        assert page.locator("[inert] .panel").count() == 1
        with page.expect_event("load"):
            relay.join(server)
        assert shows(visitor, clean, PATIENT)
        visitor.type("Age, exact value", 70)
        assert shows(visitor, clean, PATIENT | {"Age": 70})
        assert page.evaluate("window.name") == "Cohort: clean.csv"

        with page.expect_popup() as popup:  # It gets a copy of the storage, as a duplicate does.
            page.evaluate("window.open(location.href)")
        popup.value.get_by_text("open in another tab").wait_for()
        popup.value.get_by_role("button", name="Start again").click()
        popup.value.get_by_text("fictional patients in the model").wait_for()
        popup.value.get_by_label("Age, exact value").fill("30")
        popup.value.keyboard.press("Enter")
        popup.value.get_by_role("button", name="Forget this data").wait_for()  # The server has it.
        page.reload()
        assert shows(visitor, clean, PATIENT | {"Age": 70})

        secret = page.evaluate("JSON.parse(sessionStorage.visit).secret")
        assert not [url for url in [*visitor.requests, page.url] if secret in url]
        visitor.press("Forget this data")
        page.reload()
        assert "of 100" in visitor.headline() and "fictional" in visitor.settle().text
        assert "Undo" not in visitor.text and visitor.errors == []
        page.close()


def test_a_new_session_has_the_open_tab_and_the_choices_of_its_visit():
    first = go(opened(), "cohort")
    first.session_state["cohort-tab"] = "Table 1"
    first.run().multiselect[-1].set_value(["Age"]).run()
    second = AppTest.from_file(ROOT / "tests" / "entry.py", default_timeout=120)
    second.session_state.visit = first.session_state.visit
    go(second.run(), "cohort")
    assert second.session_state["cohort-tab"] == "Table 1"
    assert second.multiselect[-1].value == ["Age"]


def test_a_restart_with_another_model_is_said_before_any_number(browser, server, ward):
    with Relay(server) as relay:
        visitor = Visitor(browser, relay.url)
        visitor.settle().type("Age, exact value", 43)
        watch(visitor)
        relay.cut()
        relay.join(ward)
        visitor.page.get_by_role("heading", name="The server was restarted").wait_for()
        assert "of 100" not in visitor.settle().text and not visitor.status.count()
        assert "Saved model" not in visitor.page.evaluate("window.name")
        visitor.press("Start again")
        assert "of 100" in visitor.headline()
        assert "Saved model of: clean.csv" in visitor.page.evaluate("window.name")
        visitor.page.close()


def told_that_it_has_gone(visitor):
    visitor.page.get_by_role("heading", name="This tab's study has gone").wait_for()
    return visitor.settle()


def test_typing_that_runs_only_a_fragment_counts_as_use(browser, ward, rig):
    idler, visitor = (Visitor(browser, ward.url).settle() for _ in range(2))
    idler.type("Age, exact value", 43)
    visitor.upload(pd.read_csv(MESSY / "clean.csv")[1:])
    visitor.fit()
    visitor.go("Score and share")
    visitor.page.get_by_text("Add what only you know").click()
    visitor.page.get_by_text("Declarations").click()
    visitor.settle()
    box = visitor.page.get_by_label("Ethics")
    for words in ("Approved", "Approved on Monday"):
        rig.pass_minutes(0.6 * IDLE_MINUTES)
        before = visitor.runs.requests
        box.fill(words)
        visitor.wait_until(lambda before=before: visitor.runs.requests > before)
        visitor.settle()
    told_that_it_has_gone(idler).page.close()  # So the server has looked for idle visits.
    visitor.go("Patient")
    assert "Cohort: cohort.csv" in visitor.text
    visitor.page.close()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems keep freed memory for longer")
def test_memory_returns_after_the_idle_time_and_an_open_tab_is_told(browser, ward, rig):
    def with_study(data):
        visitor = Visitor(browser, ward.url).settle()
        visitor.page.evaluate("() => { window.setInterval = () => 0; }")  # Ticks count as use.
        visitor.upload(data)
        visitor.fit()
        return visitor

    watcher = with_study(pd.read_csv(MESSY / "clean.csv")[1:])
    until(rig.has_warmed_up)  # The libraries that it loads meanwhile are there to stay.
    before = ward.megabytes
    guest = with_study(trial("straight", 200_000, 0, 20).drop(columns="p"))
    grown = ward.megabytes - before
    guest.page.close()
    rig.pass_minutes(IDLE_MINUTES + 1)
    assert "of 100" not in told_that_it_has_gone(watcher).text and grown > 50
    watcher.page.close()
    until(lambda: ward.megabytes - before < grown / 2)
