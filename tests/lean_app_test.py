"""Sparing Streamlit's AppTest the work that a server would do once, or not at all."""

from functools import cache

from streamlit.components.v2 import manifest_scanner
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import app_test, local_script_runner


def spare_repeated_work(monkeypatch):
    """It would poll each run every millisecond, compile the scripts again for each run, and read
    every installed package's metadata for each app."""
    poll = local_script_runner.require_widgets_deltas

    def wait(runner, timeout):
        runner._script_thread.join(timeout)
        if not runner.script_stopped():
            poll(runner, 0)  # Stops the run, and raises.

    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", wait)
    one_cache = cache(ScriptCache)
    monkeypatch.setattr(local_script_runner, "ScriptCache", one_cache)
    monkeypatch.setattr(app_test, "ScriptCache", one_cache)
    scan = cache(manifest_scanner.scan_component_manifests)
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", scan)
