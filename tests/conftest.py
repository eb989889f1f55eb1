import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import settings

import core
from benchmarks import dashboard
from core.deferred import jax

from .lean_app_test import spare_repeated_work
from .rigged_server import Rig

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

MESSY = Path(__file__).parent / "messy"
CLINIC = Path(__file__).parent / "clinic"
REFERENCE = Path(os.environ["REFERENCE_DATA"]) if os.environ.get("REFERENCE_DATA") else None
CASES = json.loads((REFERENCE / "cases.json").read_text()) if REFERENCE else {}
CASES.pop("_conventions", None)
needs_reference = pytest.mark.skipif(not REFERENCE, reason="REFERENCE_DATA is not set")
IHH = {"outcome": "Control-After", "predictors": ["Age", "Dose"]}
JOINT = IHH | {
    "optional": ["Glow", "Telekinetic-Ability", "Control-Before"],
    "baseline": "Control-Before",
    "design": "randomised",
}
LINE = {"model": "linear", "method": "mle"}


def spoken(chance):
    count = round(100 * chance)
    return f"{'More than 99' if count > 99 else 'Fewer than 1' if count < 1 else count} of 100"


def compiled(function):
    """By JAX, for one call. Optimising the code would take far longer than running it."""
    options = {"xla_backend_optimization_level": 0, "xla_llvm_disable_expensive_passes": True}
    return jax.jit(function, compiler_options=options)


def until(is_so):
    """For something that a server does in its own time."""
    for _ in range(900):
        if is_so():
            return
        time.sleep(0.2)
    pytest.fail("It never came about")


def pytest_configure(config):
    """The workers, and the servers and commands that they start, share all that they compile."""
    if hasattr(config, "workerinput"):
        return
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["IHH_DASHBOARD_CACHE"] = str(Path(folder.name, "screen"))
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(Path(folder.name, "jax"))
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """Files that wait on a browser go first, so that the others can fill the cores meanwhile."""
    waiting = {item.path for item in items if "browser" in item.fixturenames}
    items.sort(key=lambda item: item.path not in waiting)


@pytest.fixture(scope="session", autouse=True)
def lean_app_test():
    with pytest.MonkeyPatch.context() as monkeypatch:
        spare_repeated_work(monkeypatch)
        yield


@pytest.fixture(scope="session")
def demonstration():
    return core.demonstration_cohort()


@pytest.fixture(scope="session")
def joint(demonstration):
    return core.fit(demonstration, **JOINT)


@pytest.fixture(scope="module")
def browser():
    if not dashboard.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with dashboard.chromium("--process-per-site") as opened:
        yield opened


@pytest.fixture(scope="session")
def server():
    with dashboard.serve() as started:
        yield started


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return Rig(tmp_path_factory.mktemp("signals"))


@pytest.fixture(scope="module")
def window(browser, server):
    """An idle tab keeps the site's process alive, and with it the scripts that it has compiled."""
    with browser.new_context() as context:
        context.new_page().goto(f"{server.url}_stcore/health")
        yield context


@pytest.fixture
def visitor(window, server):
    window.clear_cookies()
    visitor = dashboard.Visitor(window, server.url)
    visitor.settle().headline()
    yield visitor
    visitor.page.close()
    assert visitor.errors == []


def coverage(found, truth):
    """Of the intervals, and of ones half as wide. Those would cover 67% if these were exact."""
    halved = (found.lower + found.estimate) / 2, (found.upper + found.estimate) / 2
    return [
        np.mean((low <= truth) & (truth <= high))
        for low, high in [(found.lower, found.upper), halved]
    ]
