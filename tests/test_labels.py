"""Labels reach everything that a reader sees, and change no number."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import core
from core import cli
from core.study.study import Source, Study
from pages.shared.visit import ModelInUse

from .conftest import CLINIC
from .test_pages import every_tab, opened, text

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "agey": RNG.integers(20, 80, 300),
        "meno": RNG.integers(0, 2, 300),
        "rxgrp": RNG.choice(["0_pbo", "1_indo"], 300),
        "labx": RNG.normal(size=300).round(2),
        "dest": RNG.choice(["k1", "k2", "k3"], 300),
    }
)
LABELS = {
    "agey": "Age",
    "meno": ("Menopause", {0: "Before it", 1: "Past it"}),
    "rxgrp": ("Treatment", {"0_pbo": "Placebo", "1_indo": "Indomethacin"}),
    "labx": "Lipase",
    "dest": ("Discharge", {"k1": "Home", "k2": "Ward", "k3": "Theatre"}),
}
ROLES = {"treatment": "rxgrp", "control": "0_pbo", "optional": ["labx"]}
STUDY = (DATA, "dest", ["agey", "meno"])
RAW = r"agey|meno\b|rxgrp|labx|dest\b|_pbo|_indo|\bk[123]\b"
PATIENT = {"agey": 50, "meno": 1, "rxgrp": "1_indo", "labx": 0.2}


def test_labels_change_no_number_and_no_name_that_a_program_reads():
    plain, labelled = (core.fit(*STUDY, **ROLES, labels=labels) for labels in (None, LABELS))
    assert labelled.predict(DATA).equals(plain.predict(DATA))
    assert labelled.coefficients.equals(plain.coefficients)
    in_words = {"Age": 50, "Menopause": 1, "Treatment": "Indomethacin", "Lipase": 0.2}
    assert labelled.predict(in_words).equals(plain.predict(PATIENT))


def test_a_saved_models_handout_has_the_labels():
    fit = core.Fit.from_bytes(core.fit(*STUDY, **ROLES, labels=LABELS).to_bytes())
    handout = html.unescape(core.handout(fit, PATIENT))
    assert "Menopause: <b>Past it</b>" in handout and "With “Placebo”" in handout
    assert not re.findall(RAW, handout)


def test_the_report_has_the_labels_and_its_command_repeats_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("a.csv", index=False)
    cohort = core.read_cohort("a.csv", derive={"Old": ("at least", "agey", 65)})
    report = core.report(cohort, *STUDY[1:], **ROLES, labels=LABELS, folds=2, patient_id=False)
    body, command = re.split("9. To repeat", report.partition("<h1>")[2])
    assert not re.findall(RAW, re.sub(r'"bdata":"[^"]*"', "", body))
    words = shlex.split(html.unescape(re.findall("<pre>(.*)</pre>", command)[0]))
    assert CliRunner().invoke(cli.main, words[1:]).exit_code == 0
    cells = (
        re.findall("<td>.*</td>", page) for page in (report, (tmp_path / "report.html").read_text())
    )
    assert next(cells) == next(cells)


@pytest.mark.parametrize("page", ["cohort", "models"])
def test_every_tab_has_the_labels(page):
    source = Source.read(DATA.to_csv(index=False).encode(), "a.csv")
    study = Study.from_keywords(source.cohort, *STUDY[1:], ROLES | {"labels": LABELS})
    app = opened(ModelInUse.of(study))
    for name in every_tab(app, page):
        shown = re.sub(r"<div[^>]*aria-label=\"Columns\".*?</div>", "", text(app), flags=re.S)
        shown += " ".join(
            re.sub(r'"bdata":"[^"]*"', "", chart.proto.spec) for chart in app.get("plotly_chart")
        )
        shown += " ".join(
            option for box in (*app.selectbox, *app.multiselect) for option in box.options
        )
        assert not app.exception and not re.findall(RAW, shown), name


def test_a_files_own_labels_are_used_and_two_things_never_share_one():
    cohort = core.read_cohort(CLINIC / "qualtrics-three-headers.csv")
    fit = core.fit(cohort, "Response", ["Age", "Dose"], labels={"Dose": "How old are you?"})
    assert [variable.title for variable in fit.variables] == [
        "How old are you? (Age)",
        "How old are you? (Dose)",
    ]
    assert "Did it help?" in core.handout(fit, {"Age": 50, "Dose": 10})
