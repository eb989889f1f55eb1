"""The dashboard in headless Chromium, for benchmarks and browser tests."""

import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import psutil
from playwright.sync_api import Browser, BrowserContext, Locator, Page, expect, sync_playwright

from core.reports.spreadsheets import to_csv

from .runs import Runs

ROOT = Path(__file__).parents[1]
# The shell is the same engine with no toolbar, which takes a second to build for each visitor.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
_QUIET = ["background-networking", "component-update", "sync", "quic", "gpu"]
STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
_PATIENCE_SECONDS = 90

expect.set_options(timeout=1000 * _PATIENCE_SECONDS)


@contextmanager
def chromium(*more_flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in _QUIET), *more_flags]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    url: str

    @property
    def megabytes(self) -> float:
        return psutil.Process(self.process.pid).memory_info().rss / 2**20


@contextmanager
def serve(command: Sequence[str] = (*STREAMLIT, "app.py"), **popen: Any) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    direct = "streamlit" in command
    flags = (
        [f"--server.port={port}", "--server.headless=true"]
        if direct
        else [f"--port={port}", "--no-browser"]
    )
    quiet = {"cwd": ROOT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *flags], **quiet | popen) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield Server(process, f"http://127.0.0.1:{port}/")
        finally:
            process.kill()


class Visitor:
    """One browser, with its own cookies; or a new tab in a context."""

    def __init__(
        self, browser: Browser | BrowserContext, url: str, width: int = 1366, **context: Any
    ) -> None:
        self.page: Page = browser.new_page(**context)
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.set_default_timeout(1000 * _PATIENCE_SECONDS)
        self._folder = TemporaryDirectory()
        self.requests: list[str] = []
        self.errors: list[str] = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.runs = Runs(self.page)
        self.page.add_init_script(path=Path(__file__).with_name("drawing.js"))
        self.page.goto(url)

    @property
    def status(self) -> Locator:
        return self.page.locator(".panel [role=status]")

    @property
    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text()

    def headline(self) -> str:
        """Once it is there, and up to date."""
        ready = self.status.filter(
            has_text=re.compile(r"\w"), has_not_text="Updating", visible=True
        )
        return " ".join(ready.inner_text().split())

    def wait_until(self, is_so: Callable[[], object]) -> None:
        """Unlike a sleep, it lets the browser's events through."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_so():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The page never came to it. It says:\n{self.text}")
            self.page.wait_for_timeout(20)

    def finish_drawing(self) -> None:
        """All that the server has sent so far, though it may still be at work."""
        self.wait_until(lambda: self._is_drawn("[data-testid=stMain]"))

    def settle(self) -> Visitor:
        """Until the server has answered all that was done, and the browser has drawn it."""

        def is_settled() -> bool:
            requests = self.runs.requests
            return (
                self.runs.are_over
                and self._is_drawn("[data-test-script-state=notRunning] h1")
                and self.runs.are_over
                and self.runs.requests == requests
            )

        self.wait_until(is_settled)
        return self

    def _is_drawn(self, selector: str) -> bool:
        return self.page.evaluate("selector => isDrawn(selector)", selector)

    def go(self, title: str) -> None:
        self.page.get_by_role("link", name=title, exact=True).first.click()
        self.page.get_by_role("heading", name=title, exact=True).wait_for()
        self.settle()

    def press(self, name: str, role: Any = "button") -> None:
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def choose(self, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.settle()  # Scrolling closes the list.
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        self.settle()

    def type(self, label: str, value: object) -> None:
        self.page.get_by_label(label).first.fill(str(value))
        self.page.keyboard.press("Enter")
        self.settle()

    def send(self, source: Path | pd.DataFrame, name: str = "cohort.csv") -> None:
        """Start an upload."""
        if isinstance(source, pd.DataFrame):
            (path := Path(self._folder.name, name)).write_bytes(to_csv(source))
            source = path
        self.page.locator("input[type=file]").first.set_input_files(source)

    def fit(self, *answers: str) -> None:
        """On the Set-up page: press these answers, say that it is observational, and fit."""
        for answer in answers:
            self.press(answer)
        fit = self.page.get_by_role("button", name="Fit the model").first
        fit.wait_for()
        self.settle()
        if self.page.get_by_role("button", name="By choice").count():
            self.press("By choice")
        fit.click()
        self.page.get_by_role("heading", name="Patient", exact=True).wait_for()
        self.settle()

    def set_role(self, column: str, role: str) -> None:
        self.page.get_by_label(f"Role of {column}", exact=True).select_option(label=role)
        self.settle()

    def upload(self, source: Path | pd.DataFrame, name: str = "cohort.csv") -> None:
        self.send(source, name)
        shown = source.name if isinstance(source, Path) and source.suffix != ".json" else name
        self.page.locator(".said", has_text=shown).first.wait_for()
        self.settle()

    def download(self, name: str) -> bytes:
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path()).read_bytes()

    def show(self, document: bytes) -> None:
        """In place of the dashboard, whose scripts would go on working on it."""
        self.page.goto("about:blank")
        self.page.set_content(document.decode())

    def tour(self) -> Iterator[str]:
        """Open every tab of every page."""
        for title in ("Cohort", "Models", "Bounded outcomes", "Score and share", "Patient"):
            self.go(title)
            yield title
            tabs = self.page.get_by_role("tab")
            outer = tabs.all_inner_texts()
            for name in outer[1:]:
                self.press(name, "tab")
                yield name
                for inner in tabs.all_inner_texts()[len(outer) + 1 :]:
                    self.press(inner, "tab")
                    yield inner
