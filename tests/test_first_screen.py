"""The cache of the demonstration's first screen, and the page that takes over from it."""

import os
import sys

import pytest

from benchmarks.dashboard import ROOT, Visitor, serve
from pages.shared import cache

from .conftest import MESSY

# The dashboard, with its engine held back until the test lets it go.
HELD_BACK = """
import sys, time
from pathlib import Path
from pages.shared import warm_up

folder, open_model = Path(sys.argv.pop(1)), warm_up._open

def held_back(then):
    while not (folder / "go").exists():
        time.sleep(0.05)
    (folder / "imported").write_text(" ".join({"numpy", "pandas", "scipy", "jax"} & {*sys.modules}))
    open_model(then)

warm_up._open = held_back
from core.cli import main
main()
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.SETTING, str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_damaged_file_is_ignored_and_replaced(folder):
    cache.write("a", b"72 of 100")
    whole = (folder / "a").read_bytes()
    for damaged in (b"", whole[:-1], whole.replace(b"72 of", b"27 of")):
        (folder / "a").write_bytes(damaged)
        assert cache.read("a") is None
    cache.write("a", b"14")
    assert cache.read("a") == b"14" and os.listdir(folder) == ["a"]


@pytest.mark.parametrize("changed", ["core/a.py", "data/a.csv", "pages/a.js", "lib/a-2.dist-info"])
def test_other_code_data_or_libraries_make_it_stale(folder, tmp_path, monkeypatch, changed):
    for name in ("core/a.py", "data/a.csv", "pages/a.js", "lib/a-1.dist-info"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("1")
    monkeypatch.setattr(cache, "_ROOT", tmp_path)
    monkeypatch.setattr(cache, "_edition", cache._edition.__wrapped__)
    monkeypatch.syspath_prepend(tmp_path / "lib")
    cache.write("a", b"72")
    assert cache.read("a") == b"72"
    (tmp_path / changed).write_text("2")
    assert cache.read("a") is None


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's folders private itself")
def test_only_a_private_folder_is_used(folder):
    cache.write("a", b"72")
    assert [path.stat().st_mode & 0o077 for path in (folder, folder / "a")] == [0, 0]
    folder.chmod(0o777)
    cache.write("b", b"14")
    assert cache.read("a") is None and os.listdir(folder) == ["a"]


def test_a_folder_that_cannot_be_made_is_done_without(folder):
    folder.write_text("A file is in the way.")
    cache.write("a", b"72")
    assert cache.read("a") is None


def places(visitor):
    parts = "h1, .said, .panel, [data-testid=stMain] button"
    return [part.bounding_box() for part in visitor.page.locator(parts).filter(visible=True).all()]


@pytest.mark.journey
def test_the_second_start_answers_before_the_engine_and_keeps_no_patient(folder, browser, tmp_path):
    def start(name):
        (signals := tmp_path / name).mkdir()
        return signals, serve([sys.executable, "-c", HELD_BACK, str(signals)], cwd=ROOT)

    signals, first_start = start("first")
    with first_start as server:
        visitor = Visitor(browser, server.url)
        visitor.page.get_by_text("Starting: loading").wait_for()
        (signals / "go").touch()
        expected = visitor.headline(), visitor.settle().text, places(visitor)
        kept = {path: path.read_bytes() for path in folder.iterdir()}
        visitor.type("Age, exact", 61)
        at_61 = visitor.headline()
        visitor.upload(MESSY / "clean.csv")
        if not visitor.page.locator(".panel").count():
            visitor.fit()
        assert len(kept) == 1 and kept == {path: path.read_bytes() for path in folder.iterdir()}

    signals, second_start = start("second")
    with second_start as server:
        # A tab from before the restart is shown no number.
        visitor.page.evaluate("window.name = sessionStorage.getItem('visit')")
        visitor.page.goto(server.url + "_stcore/health")
        visitor.page.evaluate("sessionStorage.setItem('visit', window.name)")
        visitor.page.goto(server.url)
        visitor.page.get_by_text("Starting: loading").wait_for()
        visitor.finish_drawing()
        assert not visitor.page.locator(".panel").count()

        early = Visitor(browser, server.url)
        for name in ("Set-up", "Examples", "Upload"):
            early.page.locator("button:visible", has_text=name).first.wait_for()
        early.page.get_by_text("not a certified").wait_for()
        early.finish_drawing()
        assert (early.headline(), early.text, places(early)) == expected
        early.page.get_by_label("Age, exact").fill("61")
        early.page.keyboard.press("Enter")
        early.page.locator(".panel").evaluate("panel => panel.isTheFirst = true")
        early.page.get_by_label("Dose, exact").fill("0.1")  # And half-way through the next value.

        eager = Visitor(browser, server.url)
        eager.headline()
        eager.finish_drawing()
        eager.page.get_by_role("button", name="Examples").click()
        eager.page.get_by_role("button", name="A count").click()
        eager.page.get_by_text("Starting: loading").wait_for()

        (signals / "go").touch()
        early.page.get_by_role("button", name="Forget this data").wait_for()
        assert early.settle().headline() == at_61 != expected[0]
        assert early.page.locator(".panel").evaluate("panel => panel.isTheFirst")
        assert early.page.get_by_label("Dose, exact").input_value() == "0.1"
        eager.page.get_by_text("File: example-seizures.csv").wait_for()
        visitor.page.get_by_text("The server was restarted").wait_for()
        assert (signals / "imported").read_text() == ""
        for one in (visitor, early, eager):
            one.page.close()
            assert one.errors == []
