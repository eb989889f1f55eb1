"""Whose a visit is, and when it goes."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from pages.shared.first_screen import Arrival
from pages.shared.registry import MOST_ABSENT_BYTES, MOST_ABSENT_TABS, Registry, stated_idle_minutes


class Ward:
    """A registry that forgets after an hour, with a clock and connections to set."""

    def __init__(self):
        self.minutes = 0
        self.connected = set()
        self.registry = Registry(60, self.connected.__contains__, lambda: 60 * self.minutes)

    def open(self, session, is_connected=True, is_blank=False, table_bytes=0):
        if is_connected:
            self.connected.add(session)
        self.registry.open(session)
        tab = self.registry.shown_by(session)
        tab.visit = SimpleNamespace(is_blank=is_blank, table_bytes=table_bytes, stop_work=Mock())
        return tab

    def after(self, minutes, *sessions):
        self.minutes += minutes
        self.registry.sweep()
        return [session for session in sessions if self.registry.shown_by(session)]


@pytest.mark.parametrize(
    ("is_connected", "has_left", "owner"),
    [(True, False, "old"), (True, True, "new"), (False, False, "new"), (False, True, "new")],
)
def test_a_visit_has_one_page_at_a_time(is_connected, has_left, owner):
    ward = Ward()
    tab = ward.open("old", is_connected)
    ward.registry.claim(tab.secret[:-1], "stranger", has_left=True)
    ward.registry.claim(tab.secret, "new", has_left)
    assert ward.after(0, "old", "new", "stranger") == [owner]
    assert ward.registry.loss(tab.secret) == "elsewhere"


def test_idle_means_unused_whether_or_not_the_tab_is_open():
    ward = Ward()
    names = ["open", "closed", "used", "fitting", "blank"]
    tabs = {name: ward.open(name, name != "closed", name == "blank") for name in names}
    with ward.registry.using(tabs["fitting"]):
        assert ward.after(59, *names) == names
        with ward.registry.using(tabs["used"]):
            pass
        assert ward.after(2, *names) == ["used", "fitting", "blank"]
    ward.connected.remove("blank")  # As for a moment in a reload.
    assert ward.after(59, *names) == ["fitting", "blank"]
    assert ward.after(2, *names) == []
    assert ward.registry.loss(tabs["open"].secret) == "expired"
    assert Ward().registry.loss(tabs["open"].secret) == "restarted"


def test_many_visitors_push_out_blank_tabs_first_and_never_an_open_one():
    ward = Ward()
    ward.open("open")
    for number in range(MOST_ABSENT_TABS + 1):
        ward.minutes += 0.1
        ward.open(number, is_connected=False)
    ward.open("blank", is_connected=False, is_blank=True)
    kept = ward.after(0, "open", "blank", *range(MOST_ABSENT_TABS + 1))
    assert kept == ["open", *range(1, MOST_ABSENT_TABS + 1)]


def test_large_studies_of_absent_tabs_share_a_limit():
    ward = Ward()
    shares = {"patient": 0, "first": 0.4, "second": 0.4, "third": 0.4}
    for name, share in shares.items():
        ward.minutes += 1
        ward.open(name, is_connected=False, table_bytes=share * MOST_ABSENT_BYTES)
    assert ward.after(1, *shares) == ["patient", "second", "third"]
    ward.open("huge", is_connected=False, table_bytes=3 * MOST_ABSENT_BYTES)
    assert ward.after(1, *shares, "huge") == ["patient", "huge"]


@pytest.mark.parametrize("given", ["0", "-5", "2h", "nan", "inf"])
def test_an_idle_time_that_is_no_time_is_refused(monkeypatch, given):
    monkeypatch.setenv("IHH_DASHBOARD_IDLE_MINUTES", given)
    with pytest.raises(SystemExit, match="number of minutes"):
        stated_idle_minutes()


def test_a_tab_that_left_during_the_first_screen_is_forgotten_like_any_other():
    ward = Ward()
    ward.open("a", is_connected=False).visit = Arrival(session="a")
    ward.open("b", is_connected=False)
    assert ward.after(61, "a", "b") == []
