"""The docs' examples run, and their links lead somewhere."""

import re
import shlex

from benchmarks.dashboard import ROOT

from .test_command_line import run


def blocks(page, language):
    return "\n".join(
        re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    )


def test_the_python_and_command_line_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python.md", "python"), {})
    for line in blocks("python.md", "sh").splitlines():
        assert run(*shlex.split(line)[1:]).returncode == 0, line
    assert {"scored.xlsx", "report.html"} < {path.name for path in tmp_path.iterdir()}


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
