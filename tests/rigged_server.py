"""A dashboard whose clock, and whose time over some steps, are in a test's hands."""

import runpy
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import SEEK_END
from pathlib import Path
from pkgutil import resolve_name

STEPS = {
    "validation": ("core.evaluation.analysis", "cross_validate"),
    "sampling": ("core.engine.nuts", "sample"),
    "frame": ("pages.shared.frame", "show"),
    "heading": ("pages.shared.heading", "show"),
    "account": ("pages.share.account", "write"),
}


@dataclass
class Rig:
    """The test and the server signal to each other through files in the folder."""

    folder: Path

    @property
    def command(self):
        return [sys.executable, "-m", __name__, str(self.folder), "streamlit", "run", "app.py"]

    def has_warmed_up(self):
        return (self.folder / "warm").exists()

    def pass_minutes(self, minutes):
        """For the registry, which forgets idle visits."""
        (ahead := self.folder / "next").write_text(str(self._seconds_ahead() + 60 * minutes))
        ahead.replace(self.folder / "ahead")

    @contextmanager
    def validating_endlessly(self):
        """The real work is done over and over, so the server is as busy as with a huge cohort."""
        (signal := self.folder / "endless").touch()
        try:
            yield
        finally:
            signal.unlink()

    @contextmanager
    def holding(self, step):
        """The server stops there. It gives a function that says how often it has come that far."""
        (held := self.folder / step).touch()
        try:
            yield lambda: len(held.read_text())
        finally:
            held.unlink()

    def _held(self, step, function):
        held = self.folder / step

        def wait_then_call(*arguments, **keywords):
            with suppress(FileNotFoundError), held.open("r+") as file:
                file.seek(0, SEEK_END)
                file.write(".")
            while held.exists():
                time.sleep(0.02)
            return function(*arguments, **keywords)

        return wait_then_call

    def _seconds_ahead(self):
        ahead = self.folder / "ahead"
        return float(ahead.read_text()) if ahead.exists() else 0

    def _install(self):
        from core.evaluation.analysis import Analysis
        from pages.shared import tab, warm_up

        load_the_rest, validate = warm_up.load_the_rest, Analysis._validate

        def load_and_say_so():
            load_the_rest()
            (self.folder / "warm").touch()

        def validate_until_let_go(*arguments):
            while (self.folder / "endless").exists():
                validate(*arguments)
            return validate(*arguments)

        def make_registry(*arguments, make=tab.Registry):
            registry = make(*arguments)
            clock = registry._clock
            registry._clock = lambda: clock() + self._seconds_ahead()
            return registry

        warm_up.load_the_rest = load_and_say_so
        Analysis._validate = validate_until_let_go
        tab.Registry = make_registry
        for step, (place, name) in STEPS.items():
            module = resolve_name(place)
            setattr(module, name, self._held(step, getattr(module, name)))


if __name__ == "__main__":
    Rig(Path(sys.argv[1]))._install()
    sys.argv = sys.argv[2:]
    runpy.run_module("streamlit", run_name="__main__")
