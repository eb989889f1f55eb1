"""The visits that the server holds, each for the one browser tab that knows its secret."""

import math
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol

type Loss = Literal["restarted", "expired", "elsewhere"]
"""Why a tab cannot have the visit that it asks for."""

IDLE_SETTING = "IHH_DASHBOARD_IDLE_MINUTES"
MOST_ABSENT_TABS = 50
MOST_ABSENT_BYTES = 500 * 2**20


def stated_idle_minutes() -> float | None:
    given = os.environ.get(IDLE_SETTING)
    if not given:
        return None
    try:
        minutes = float(given)
    except ValueError:
        minutes = math.nan
    if not 0 < minutes < math.inf:
        raise SystemExit(f"{IDLE_SETTING} must be a number of minutes above 0, not {given!r}.")
    return minutes


class Held(Protocol):
    @property
    def is_blank(self) -> bool: ...

    @property
    def table_bytes(self) -> int: ...

    def stop_work(self) -> None: ...


@dataclass(eq=False)
class Tab:
    secret: str = field(repr=False)
    session: str
    """Streamlit's name for the page that shows it. A reload makes a new one."""
    last_used: float
    visit: Held | None = None
    runs: int = 0
    """Those in progress, such as a long fit."""

    @property
    def is_blank(self) -> bool:
        return self.visit is None or self.visit.is_blank


class Registry:
    def __init__(
        self,
        idle_minutes: float,
        is_connected: Callable[[str], bool],
        clock: Callable[[], float] = time.time,  # Unlike `monotonic`, it runs on during sleep.
    ) -> None:
        self.idle_minutes = idle_minutes
        self._is_connected = is_connected
        self._clock = clock
        self._prefix = secrets.token_hex(8)
        """Of every secret, to tell those from before a restart."""
        self._tabs: dict[str, Tab] = {}
        self._lock = threading.RLock()

    def open(self, session: str) -> None:
        secret = self._prefix + secrets.token_urlsafe(32)
        with self._lock:
            if not self.shown_by(session):
                self._tabs[secret] = Tab(secret, session, self._clock())

    def claim(self, secret: str, session: str, has_left: bool) -> None:
        """A duplicated tab has the secret too, so a page that is still there keeps its visit.

        The browser says whether that page `has_left`, since a dead connection can look alive.
        """
        with self._lock:
            tab = self._tabs.get(secret)
            if tab and (has_left or not self._is_connected(tab.session)):
                tab.session = session
                self.note_use(tab)

    def shown_by(self, session: str) -> Tab | None:
        with self._lock:
            return next((tab for tab in self._tabs.values() if tab.session == session), None)

    def loss(self, secret: str) -> Loss:
        if secret in self._tabs:
            return "elsewhere"
        return "expired" if secret.startswith(self._prefix) else "restarted"

    @contextmanager
    def using(self, tab: Tab) -> Iterator[None]:
        with self._lock:
            tab.runs += 1
        try:
            yield
        finally:
            with self._lock:
                tab.runs -= 1
                self.note_use(tab)

    def note_use(self, tab: Tab) -> None:
        tab.last_used = self._clock()

    def sweep(self) -> None:
        with self._lock:
            now = self._clock()
            absent = []
            for tab in list(self._tabs.values()):
                is_connected = self._is_connected(tab.session)
                if tab.runs or (is_connected and tab.is_blank):
                    tab.last_used = now
                elif now - tab.last_used > 60 * self.idle_minutes:
                    self._drop(tab)
                elif not is_connected:
                    absent.append(tab)
            for tab in _beyond_the_limits(absent):
                self._drop(tab)

    def _drop(self, tab: Tab) -> None:
        del self._tabs[tab.secret]
        if tab.visit:
            tab.visit.stop_work()


def _beyond_the_limits(absent: list[Tab]) -> Iterator[Tab]:
    """Blank tabs go first, then the longest unused. The latest study stays, whatever its size."""
    absent = sorted(absent, key=lambda tab: (tab.is_blank, -tab.last_used))
    yield from absent[MOST_ABSENT_TABS:]
    kept = 0
    for tab in absent[:MOST_ABSENT_TABS]:
        size = tab.visit.table_bytes if tab.visit else 0
        if size and kept and kept + size > MOST_ABSENT_BYTES:
            yield tab
        else:
            kept += size
