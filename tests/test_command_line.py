import html
import io
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner

import core
from benchmarks.dashboard import ROOT
from core.cli import main
from core.cohort.keywords import as_options
from pages.shared.visit import opening_model

from .conftest import IHH, MESSY
from .studies import KEYWORDS, READING, export, january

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


def invoke(*arguments):
    """In this process, which has already compiled the engine."""
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_study_is_written_read_and_applied_to_a_later_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export().to_csv("january.csv", index=False)
    export(1).rename(columns={"Age": "AGE_Y"}).to_csv("february.csv", index=False)
    options = as_options(READING | KEYWORDS | {"labels": None, "predictors": ["Age", "High"]})
    quick = ["--no-validation", "--out", "model.json"]
    done = invoke(
        "fit", "january.csv", "--outcome", "Status", *options, *quick, "--save-study", "a"
    )
    assert "'a' holds patient data" in done.stdout
    assert core.open_study("a").fit.log_likelihood == january().fit.log_likelihood
    assert "High" in invoke("inspect", "a").stdout
    scored = pd.read_csv(
        io.StringIO(invoke("predict", "a", "january.csv", "--missing", 999).stdout)
    )
    expected = january().fit.predict(january().cohort)
    assert scored.estimate.tolist() == pytest.approx(expected.estimate.tolist(), nan_ok=True)

    refusal = invoke("fit", "february.csv", "--like", "a", *quick)
    assert refusal.exit_code == 1 and "--renamed Age AGE_Y" in refusal.stderr
    later = ["fit", "february.csv", "--like", "a", "--renamed", "Age", "AGE_Y", *quick]
    assert "Carried over" in invoke(*later, "--degree", 3).stderr
    model = core.load("model.json")
    assert (model.source.name, model.roles.event, model.settings.degree) == ("february.csv", "2", 3)
    assert "this job reads" in invoke(*later, "--save-study", "a").stderr


def test_a_saved_study_keeps_its_model_unless_an_option_changes_it(tmp_path):
    marked = replace(january().fit, notes=("As it was stored.",))
    replace(january(), fit=marked).save(study := tmp_path / "a.study")
    fit = ["fit", study, "--no-validation", "--out", tmp_path / "model.json"]
    assert "As it was stored." in invoke(*fit).stdout
    assert "As it was stored." not in invoke(*fit, "--model", "linear").stdout
    assert core.load(tmp_path / "model.json").settings.model == "linear"
    assert "As it was stored." in invoke("report", study, "--folds", 2).stdout


def test_a_server_that_starts_with_a_study_has_none_of_its_patients(tmp_path, monkeypatch):
    january().save(study := tmp_path / "a.study")
    monkeypatch.setenv("IHH_DASHBOARD_MODEL", str(study))
    opening = opening_model.__wrapped__()
    assert opening.analysis is None and opening.fit.source.name == "january.csv"
