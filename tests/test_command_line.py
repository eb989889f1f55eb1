import html
import io
import os
import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import core
from benchmarks.dashboard import ROOT

from .conftest import IHH, MESSY

ROLES = ["--outcome", "Control-After", "--predictors", "Age,Dose"]


def run(*arguments, cwd=None, flags=()):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, *flags, "-m", "core", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment)


def test_help_imports_nothing_heavy():
    done = run("fit", "--help", flags=["-X", "importtime"])
    assert "--predictors" in done.stdout and not re.search(
        "numpy|pandas|jax|streamlit", done.stderr
    )


def test_inspect_prints_the_receipt():
    path = MESSY / "missing-marks.csv"
    assert run("inspect", path).stdout.splitlines() == list(core.read_cohort(path).notes)


def test_fit_and_predict_give_pythons_numbers(tmp_path):
    model, path = tmp_path / "model.json", MESSY / "missing-code-999.csv"
    assert run("fit", path, *ROLES, "--missing", 999, "--out", model).returncode == 0
    scored = pd.read_csv(io.StringIO(run("predict", model, MESSY / "clean.csv").stdout))
    expected = core.score(
        core.fit(core.read_cohort(path, missing=[999]), **IHH),
        core.read_cohort(MESSY / "clean.csv"),
    )
    pd.testing.assert_frame_equal(
        scored[["estimate", "benefit"]], expected[["estimate", "benefit"]]
    )
    assert core.load(model).validation


def test_the_reports_command_repeats_it(tmp_path):
    name = "it's $(a) file.csv"
    (tmp_path / name).write_bytes((MESSY / "missing-code-999.csv").read_bytes())
    first = run("report", name, *ROLES, "--missing-in", "Age", 999, "--bad", cwd=tmp_path).stdout
    command = shlex.split(html.unescape(re.findall("<pre>(.*)</pre>", first)[-1]))
    assert run(*command[1:], cwd=tmp_path).returncode == 0
    assert re.findall("<td>.*</td>", (tmp_path / "report.html").read_text()) == re.findall(
        "<td>.*</td>", first
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["inspect", "absent.csv"], "absent.csv"),
        (["fit", MESSY / "clean.csv"], "Missing option"),
        (["fit", MESSY / "outcome-1-2.csv", *ROLES, "--out", "model.json"], "--event"),
        (["predict", MESSY / "clean.csv", MESSY / "clean.csv"], "not a saved model"),
    ],
)
def test_an_error_is_one_line_and_a_failing_exit(arguments, cause, tmp_path):
    done = run(*arguments, cwd=tmp_path)
    assert done.returncode and not done.stdout and not list(tmp_path.iterdir())
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_label_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("Site,Age\nЖ,30\nЮ,40\n", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "u0416" in run("inspect", path).stdout
