"""Patient data stay with their visitor, on this machine, and only for as long as needed."""

import logging
import os
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest

import core
from benchmarks.dashboard import Visitor, serve
from benchmarks.truths import trial
from pages.shared.server import record_without_values

from .conftest import IHH, MESSY, spoken, until

SECRET = "Zebedee"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def server(browser, folder, rig):
    environment = os.environ | {"TMPDIR": str(folder), "HOME": str(folder)}
    with (
        (folder / "log").open("w") as log,
        serve(rig.command, env=environment, stdout=log, stderr=log) as started,
    ):
        yield started


def test_it_listens_on_loopback_only(server):
    listening = [
        socket
        for socket in psutil.Process(server.process.pid).net_connections()
        if socket.status == "LISTEN"
    ]
    assert {socket.laddr.ip for socket in listening} == {"127.0.0.1"}


@pytest.mark.journey
def test_a_tour_shows_text_as_it_is_and_asks_no_other_host(visitor, server):
    visitor.upload(MESSY / "text-that-looks-like-markup.csv")
    visitor.press("Mark 1 more")
    assert "Site <i>" not in visitor.page.get_by_test_id("stMain").inner_html()
    visitor.fit()
    shown, main = {}, visitor.page.get_by_test_id("stMain")
    for place in visitor.tour():
        shown[place] = " ".join(
            [visitor.text, *main.locator("svg text, .panel .inputs").all_text_contents()]
        )
        assert "went wrong" not in visitor.text
        assert not main.locator(
            "a[href*='x'], .katex:visible, i:text-is('west'), b:text-is('y')"
        ).count()
    for place in (
        "Cohort",
        "Table 1",
        "Models",
        "Details",
        "For whom",
        "Score and share",
        "Patient",
    ):
        assert "*Age* <b>y</b> `x`" in shown[place] and "Dose $mg$ [day](x)" in shown[place], place
    assert all("<i>west</i>" in shown[place] for place in ("Table 1", "Each column", "Patient"))
    visitor.go("Score and share")
    visitor.show(visitor.download("Model report"))
    texts = visitor.page.locator("svg text")
    visitor.wait_until(lambda: "*Age* <b>y</b> `x`" in texts.all_text_contents())
    assert [
        url for url in visitor.requests if not url.startswith((server.url, "data:", "blob:"))
    ] == []


@pytest.mark.journey
def test_an_answers_button_shows_text_as_it_is(visitor, server):
    values = ["``![a](http://127.0.0.1:9/x.png)`", "<=5 *b* www.x.org $y$ :smile:"]
    visitor.upload(pd.DataFrame({"Age": range(40), "Outcome": values * 20}))
    labels = visitor.page.locator(".stButton button:visible").all_inner_texts()
    assert set(values) <= {label.strip() for label in labels}
    assert [url for url in visitor.requests if "x.png" in url] == []


@pytest.mark.journey
def test_two_visitors_never_see_each_other_and_nothing_is_left(visitor, browser, server, folder):
    other = Visitor(browser, server.url).settle()
    first = core.simulate_cohort(30_000, 1)[["Age", "Dose", "Control-After"]].assign(
        Name=SECRET * 5
    )
    second = first[:400].assign(Name="B", **{"Control-After": lambda d: 1 - d["Control-After"]})
    for guest, data in ((visitor, first), (other, second)):
        guest.upload(data, "same-name.csv")
        guest.fit()
        guest.type("Age, exact value", 43.21)
        guest.type("Dose, exact value", 0.55)
    for guest, data in ((visitor, first), (other, second)):
        figure = spoken(core.fit(data, **IHH).predict({"Age": 43.21, "Dose": 0.55}).estimate[0])
        assert guest.headline().startswith(figure) and figure in guest.download("Handout").decode()
        guest.go("Cohort")
        guest.press("Table 1", "tab")
        assert (
            (SECRET in guest.download("Table 1 as CSV").decode())
            == (guest is visitor)
            == (SECRET in guest.text)
        )
    other.page.close()
    visitor.press("Forget this data")
    visitor.press("Table 1", "tab")
    assert SECRET not in visitor.text and "fictional" in visitor.text
    for secret in (SECRET, "43.21"):
        assert not [url for url in [*visitor.requests, visitor.page.url] if secret in url]
        assert not [
            p for p in folder.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()
        ]


@pytest.mark.journey
def test_a_long_fit_freezes_no_one_and_never_shows_a_stale_result(visitor, browser, server, rig):
    visitor.upload(trial("interacting", 150_000, 0).drop(columns="p"))
    with rig.validating_endlessly():
        visitor.fit()
        visitor.page.get_by_role("link", name="Models").first.click()
        visitor.page.locator(".st-key-verdict [role=progressbar]").wait_for()
        other = Visitor(browser, server.url)
        assert "of 100" in other.headline() and "Use the" not in visitor.text
        other.page.close()
        visitor.upload(MESSY / "clean.csv")
    visitor.fit()
    visitor.go("Models")
    assert core.compare(core.read_cohort(MESSY / "clean.csv"), **IHH).verdict in visitor.text


def test_an_exceptions_message_is_kept_out_of_the_log():
    try:
        float(SECRET)
    except ValueError:
        record = record_without_values("app", logging.ERROR, "", 0, "Failed", (), sys.exc_info())
    written = logging.Formatter().format(record)
    assert "ValueError" in written and "test_privacy.py" in written and SECRET not in written


def status(url, **headers):
    address = urlsplit(url)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", address.path, headers=headers)
        return connection.getresponse().status


@pytest.mark.journey
def test_a_download_is_served_under_our_name_only_and_not_for_long(visitor, server):
    visitor.go("Score and share")
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Saved model").click()
    url = started.value.url
    assert "/media/" in url and core.load(started.value.path()).source.fictional
    for address in (url, server.url, f"{server.url}_stcore/health"):
        assert status(address, Host="elsewhere.example") == 403
    visitor.page.close()
    until(lambda: status(url) == 404)
