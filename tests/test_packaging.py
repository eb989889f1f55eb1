"""Installed outside the checkout, the command opens the same app."""

import os
import shutil
import subprocess
import sys

import pytest

import core
from benchmarks.dashboard import ROOT, Visitor, serve

from .conftest import IHH, MESSY

pytestmark = pytest.mark.journey


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    ignore = shutil.ignore_patterns(".venv", ".git", ".*cache", "build", "*.egg-info", "tests")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignore)
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        folder / "site",
    ]
    subprocess.run([*install, source], check=True)
    shutil.rmtree(source)
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "site")}}


def test_it_adds_one_name_and_can_be_imported(installed):
    site = installed["cwd"] / "site"
    assert [
        path.name for path in site.iterdir() if path.name != "bin" and "." not in path.name
    ] == ["ihh_dashboard"]
    script = (
        "from ihh_dashboard import core; print(core.__file__, "
        "len(core.demonstration_cohort().frame))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, **installed)
    assert printed.startswith(str(site)) and printed.endswith(" 2000\n")


@pytest.mark.parametrize("saved", [False, True])
def test_the_command_serves_a_deep_link(installed, browser, saved):
    command = [str(installed["cwd"] / "site" / "bin" / "ihh-dashboard")]
    if saved:
        core.fit(core.read_cohort(MESSY / "clean.csv"), **IHH).save(installed["cwd"] / "ward.json")
        command += ["--model", "ward.json"]
    with serve(command, **installed) as server:
        visitor = Visitor(browser, server.url + "cohort")
        visitor.page.get_by_text("holds no patients" if saved else "regained it").first.wait_for()
        visitor.settle()
        visitor.go("Patient")
        assert (
            "of 100" in visitor.headline()
            and ("clean.csv" if saved else "fictional") in visitor.text
        )
        assert "Deploy" not in visitor.page.content()
