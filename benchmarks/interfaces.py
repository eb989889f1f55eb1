"""The command line and the pages, as a user meets them: imports and compilation included."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Locator, Page

import core
from core.reports.spreadsheets import to_csv

from .dashboard import ROOT, STREAMLIT, Visitor, chromium, serve
from .measure import Row, once, timed
from .python import SEED, SIZES
from .truths import trial

_AS_INSTALLED = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
"""Python keeps its compiled modules, as it does for a user."""
INPUT_TO_PAINT = """async (slider) => {
  const times = [];
  for (let i = 0; i < 60; i++) {
    await new Promise((go) => setTimeout(go, 20 + (i * 7) % 17));
    const start = performance.now();
    slider.value = +slider.min + (slider.max - slider.min) * (0.2 + i / 150);
    slider.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    await new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
    times.push((performance.now() - start) / 1000);
  }
  slider.dispatchEvent(new Event("change"));
  return times;
}"""
_WATCH_MOVES = """() => {
  window.painted = [];
  window.onpointermove = ({ timeStamp }) => {
    const note = () => painted.push((performance.now() - timeStamp) / 1000);
    requestAnimationFrame(() => setTimeout(note));
  };
}"""


def command_line() -> Iterator[Row]:
    def run(*words: str | Path) -> None:
        command = [sys.executable, "-m", "core", *words]
        subprocess.run(command, cwd=ROOT, env=_AS_INSTALLED, check=True, capture_output=True)

    yield Row("Command: --help", timed(lambda: run("--help"))[0])
    with TemporaryDirectory() as folder:
        file, model = Path(folder, "cohort.csv"), Path(folder, "model.json")
        roles = [file, "--outcome", "y", "--predictors", "Age,Dose"]
        for rows in SIZES:
            file.write_bytes(to_csv(trial("saturating", rows, SEED)))
            jobs = {
                "inspect": [file],
                "fit": [*roles, "--out", model],
                "predict": [model, file],
                "report": roles,
            }
            for job, words in jobs.items():
                measure = timed if rows == SIZES[0] else once
                yield Row(f"Command: {job}, {rows:,} rows", measure(partial(run, job, *words))[0])


def _await(page: Page, selector: str) -> None:
    """Playwright's own waiting looks only twice a second."""
    start = time.perf_counter()
    while not page.locator(selector).count():
        if (waited := time.perf_counter() - start) > 900:
            raise TimeoutError(selector)
        time.sleep(max(0.02, waited / 50))


def _launch(browser: Browser, command: list[str], selector: str, **popen: Any) -> float:
    page, start = browser.new_page(), time.perf_counter()
    with serve(command, **popen) as server:
        page.goto(server.url)
        _await(page, selector)
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def start_up() -> Iterator[Row]:
    commands = {
        "streamlit run": [*STREAMLIT, "app.py"],
        "ihh-dashboard": [sys.executable, "-m", "core"],
    }
    with TemporaryDirectory() as folder, chromium() as browser:
        (empty := Path(folder, "empty.py")).write_text("import streamlit as st\nst.text('Ready')")
        launch_empty = partial(_launch, browser, [*STREAMLIT, str(empty)], "text=Ready")
        launch = partial(
            _launch,
            browser,
            selector=".panel strong:has-text('of 100')",
            env=_AS_INSTALLED | {"IHH_DASHBOARD_CACHE": str(Path(folder, "cache"))},
        )
        first = launch(commands["streamlit run"])
        yield Row(
            "Command to first probability, first start", first, "an empty app", launch_empty()
        )
        for name, command in commands.items():
            pairs = [(launch(command), launch_empty()) for _ in range(5)]
            ours, theirs = map(median, zip(*pairs, strict=True))
            yield Row(f"Command to first probability, {name}", ours, "an empty app", theirs)


def _until(visitor: Visitor, act: Callable[[], object], selector: str) -> float:
    """From an action until the page shows `selector` and has finished."""
    start, page = time.perf_counter(), visitor.page
    act()
    _await(page, f"[data-test-script-state=notRunning] {selector}")
    seconds = time.perf_counter() - start
    visitor.settle()
    return seconds


def open_page(visitor: Visitor, title: str) -> float:
    content = {
        "Patient": ".panel strong:has-text('of 100')",
        "Bounded outcomes": ".heat-map image",
        "Score and share": "button:has-text('Saved model')",
    }
    selector = content.get(title, ".main-svg")
    click = partial(
        visitor.page.get_by_role("link", name=title, exact=True).first.dispatch_event, "click"
    )
    return _until(visitor, click, f":has(h1:has-text('{title}')) {selector}")


def upload(visitor: Visitor, path: Path, needs_set_up: bool) -> float:
    """Less the time that the user takes to answer."""
    fitted = f":has(.said:has-text('Cohort: {path.name}')) .panel strong:not(:empty)"
    if not needs_set_up:
        return _until(visitor, partial(visitor.send, path), fitted)
    to_set_up = _until(visitor, partial(visitor.send, path), "[aria-label='Role of Dose']")
    visitor.settle().press("At random")
    fit = visitor.page.get_by_role("button", name="Fit the model").first
    return to_set_up + _until(visitor, fit.click, fitted)


def pages() -> Iterator[Row]:
    titles = ("Cohort", "Models", "Bounded outcomes", "Score and share", "Patient")
    with TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        visitor = Visitor(browser, server.url)
        visitor.page.set_default_timeout(900_000)
        visitor.headline()
        for name in ("Age", "Dose"):
            times = visitor.page.get_by_role("slider", name=name).evaluate(INPUT_TO_PAINT)
            yield Row(
                f"{name} slider, input to paint",
                median(times),
                note=f"slowest {1000 * max(times):.0f} ms",
            )
        for title in titles[:-1]:
            yield Row(f"First draw: {title}", open_page(visitor, title))
        for title in titles:
            yield Row(f"Return to {title}", open_page(visitor, title))
        yield from _controls(visitor)
        cohorts = {
            "IHH": partial(core.simulate_cohort, seed=SEED),
            "trial": lambda rows: trial("saturating", rows, SEED).drop(columns="p"),
        }
        for kind, draw in cohorts.items():
            for rows in SIZES:
                (path := Path(folder, f"{kind}-{rows}.csv")).write_bytes(to_csv(draw(rows)))
                visitor.go("Patient")
                if visitor.page.get_by_role("button", name="Forget this data").count():
                    visitor.press("Forget this data")
                seconds = upload(visitor, path, needs_set_up=kind != "IHH")
                yield Row(f"Upload to probability: {kind}, {rows:,} rows", seconds)
            yield Row(
                f"Cohort page: {kind}, {rows:,} rows",
                open_page(visitor, "Cohort"),
                note=f"server {server.megabytes:,.0f} MB",
            )


def _controls(visitor: Visitor) -> Iterator[Row]:
    sliders = {
        ("Bounded outcomes", "Beta prior"): ["α", "Strength"],
        ("Bounded outcomes", "ε-logit"): ["First ε"],
        ("Bounded outcomes", "Clipping"): ["First guess"],
        ("Models", "Validation"): ["Flag a patient"],
    }
    page = visitor.page
    for (title, tab), names in sliders.items():
        visitor.go(title)
        visitor.press(tab, "tab")
        targets = {name: page.get_by_role("slider", name=name).first for name in names}
        if tab == "Beta prior":
            targets["heat map"] = page.locator(".heat-map image").first
        for name, target in targets.items():
            times = _drag(page, target)
            note = f"slowest {1000 * max(times):.0f} ms"
            yield Row(f"Drag, input to paint: {tab}, {name}", median(times), note=note)


def _drag(page: Page, target: Locator) -> list[float]:
    """From each move of a pressed mouse until the frame that answers it has been painted."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.1 * box["width"], y)
    page.mouse.down()
    page.evaluate(_WATCH_MOVES)
    for step in range(1, 21):
        page.wait_for_timeout(20 + step * 7 % 17)
        page.mouse.move(box["x"] + (0.1 + step / 25) * box["width"], y)
    page.wait_for_timeout(100)
    page.mouse.up()
    return page.evaluate("window.painted")


def load() -> Iterator[Row]:
    cohorts = [trial("straight", 2000, SEED + seed).drop(columns="p") for seed in range(50)]
    with chromium() as browser, serve() as server:
        visitors = [Visitor(browser, server.url) for _ in range(10)]
        for visitor in visitors:
            visitor.headline()
        for visitor, data in zip(visitors, cohorts, strict=False):
            visitor.send(data)
        right = 0
        for visitor, data in zip(visitors, cohorts, strict=False):
            visitor.page.get_by_role("button", name="By choice").wait_for()
            visitor.fit()
            patient = {
                name: visitor.settle().page.get_by_label(f"{name}, exact").input_value()
                for name in ("Age", "Dose")
            }
            chance = core.fit(data, "y", ["Age", "Dose"]).predict(patient).estimate[0]
            right += visitor.headline().startswith(f"{100 * chance:.0f} of") and not visitor.errors
        yield Row("Ten browsers at once", right, unit="right")
        for visitor in visitors[1:]:
            visitor.page.close()
        memory = []
        for index, data in enumerate(cohorts):
            visitors[0].upload(data, f"cohort-{index}.csv")
            visitors[0].fit()
            memory.append(server.megabytes)
        yield Row("Server memory after 50 uploads", memory[-1], "after 5", memory[4], unit="MB")
