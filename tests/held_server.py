"""A dashboard that stops at a step for as long as a test holds it, so that no test has to race."""

import sys
import time
from contextlib import contextmanager, suppress
from functools import wraps
from os import SEEK_END
from pathlib import Path
from pkgutil import resolve_name

STEPS = {
    "validation": ("core.evaluation.analysis", "cross_validate"),
    "sampling": ("core.engine.nuts", "sample"),
    "frame": ("pages.shared.frame", "show"),
    "heading": ("pages.shared.heading", "show"),
}


def command(folder):
    return [sys.executable, "-m", __name__, str(folder)]


@contextmanager
def holding(folder, step):
    """It gives a function that says how often the server has come to the step."""
    (held := folder / step).touch()
    try:
        yield lambda: len(held.read_text())
    finally:
        held.unlink()


def _waiting(function, held):
    @wraps(function)
    def wait_then_call(*arguments, **keywords):
        with suppress(FileNotFoundError), held.open("r+") as file:
            file.seek(0, SEEK_END)
            file.write(".")
        while held.exists():
            time.sleep(0.02)
        return function(*arguments, **keywords)

    return wait_then_call


if __name__ == "__main__":
    from core.cli import main

    folder = Path(sys.argv.pop(1))
    for step, (place, name) in STEPS.items():
        module = resolve_name(place)
        setattr(module, name, _waiting(getattr(module, name), folder / step))
    main()
