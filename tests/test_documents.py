"""Scored lists, the handout and the report."""

import codecs
import csv
import html
import io
import re
import shlex
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import core
from core.cohort.ihh import DEMONSTRATION_FILE
from core.cohort.numbers import with_unit
from core.cohort.shell import command_line
from core.posterior.coefficients import coefficient_table
from core.reports import tables
from core.reports.scoring import summary
from core.reports.spreadsheets import to_csv, to_workbook

from .conftest import IHH, MESSY, spoken


def test_a_list_keeps_every_row_with_a_number_or_a_reason():
    fit = core.fit(core.read_cohort(MESSY / "clean.csv"), "Control-After", ["Age", "Dose", "Site"])
    scored = core.score(fit, core.read_cohort(MESSY / "new-patients.csv"))
    assert scored["patient id"].tolist() == ["0201", "0202", "0203", "0204", "0205"]
    assert (
        scored.estimate.notna().tolist()
        == scored.benefit.notna().tolist()
        == [True] * 2 + [False] * 3
    )
    assert [reason.split()[0] for reason in scored.reason[2:]] == ["Site", "Dose", "Dose"]
    assert scored.estimate[0] == pytest.approx(
        fit.predict({"Age": 40, "Dose": 0.5, "Site": "Nord"}).estimate[0]
    )


def test_one_row_works_and_another_unit_is_refused():
    fit = core.fit(core.read_cohort(MESSY / "units-and-thousands.csv"), **IHH)
    assert core.score(fit, core.read_cohort(b"age,dose\n40,2000 mg\n")).estimate.notna().all()
    for content in (b"Age,Dose\n40,2 g\n", b"Age,Dose (g)\n40,2\n"):
        with pytest.raises(core.DataError, match=r"in g here.*in mg"):
            core.score(fit, core.read_cohort(content))


def test_text_stays_text_in_a_spreadsheet():
    table = pd.DataFrame(
        {"=name": ["=1+1", "@ward", "-3", "-x", "0042"], "change": [-1.5, 2, 3, 4, np.nan]}
    )
    back = pd.read_csv(io.BytesIO(to_csv(table)), dtype={"'=name": str})
    assert (
        back["'=name"].tolist() == ["'=1+1", "'@ward", "-3", "'-x", "0042"]
        and back.change[0] == -1.5
    )
    sheet = openpyxl.load_workbook(io.BytesIO(to_workbook(table))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=name", *table["=name"]]
    ]
    assert sheet["B2"].value == -1.5


@settings(max_examples=200)
@given(st.text(",;|\t\r\n؛；\"' \u00a0\u200b\u3000=+-@＝＋－＠x1", max_size=7))
@example("x;=1+1")
@example("＝1+1")
@example('x;"\t @x')
def test_no_separator_leaves_a_formula_in_a_csv(text):
    content = to_csv(pd.DataFrame({text: [text], "b": [-1.5], "c": [text]})).decode("utf-8-sig")
    for separator in ",;|\t؛；":
        for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator):
            for cell in row:
                seen = unicodedata.normalize("NFKC", cell).replace("\u200b", "").lstrip()
                is_number = separator == "," and re.fullmatch(r"-[\d.,]+", cell)
                starts_with_number = cell.startswith(f"{text},") and re.fullmatch(r"-[1,]+", text)
                assert not seen.startswith(tuple("=+-@")) or is_number or starts_with_number


def test_a_csv_file_has_a_byte_order_mark_and_loses_nothing():
    table = pd.DataFrame({"Größe": ["a-b; c", "-1,5"], "n": [-2e-9, 3]})
    assert to_csv(table) == codecs.BOM_UTF8 + to_csv(table, for_excel=False)
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(to_csv(table))), table)


def test_a_scored_list_names_its_model_and_says_if_that_is_fictional(joint):
    patients = pd.DataFrame({"Age": [40, 200], "Dose": 0.5, "model": "pump B"})
    scored = core.score(joint, patients)
    assert list(scored)[:4] == [*patients, "estimate"] and list(scored)[-1] == "scored_by"
    (name,) = set(scored.scored_by)
    assert "fictional" in name and "Control-After" in name and joint.source.name in name
    assert core.score(core.Fit.from_bytes(joint.to_bytes()), patients).scored_by[0] == name
    assert pd.read_excel(io.BytesIO(to_workbook(scored)), engine="openpyxl").scored_by[1] == name
    data = core.simulate_cohort(100)
    one, other = (core.score(core.fit(rows, **IHH), patients) for rows in (data, data[1:]))
    assert "fictional" not in one.scored_by[0] and one.scored_by[0] != other.scored_by[0]


def test_external_validation_equals_scikit_learn(joint):
    fresh = core.simulate_cohort(500, 9)[["Age", "Dose", "Control-After"]].query("Age < 70")
    found = core.validate_externally(joint, core.read_cohort(fresh))
    auc = next(score.value for score in found.scores if score.name == "auc")
    assert auc == pytest.approx(
        roc_auc_score(fresh["Control-After"], joint.predict(fresh).estimate)
    )
    assert found.differences["These patients"][0] == pytest.approx(fresh.Age.mean())


def test_the_handout_agrees_with_the_model_to_the_person(joint):
    patient = {"Age": 45, "Dose": 0.4}
    page, chance = core.handout(joint, patient, 0.9), joint.predict(patient).estimate[0]
    assert spoken(chance) in page and "fictional" in page and "reaches 90 of 100" in page
    assert page.count('<path class="never"') - 1 == 100 - round(100 * chance)
    assert "of 100" not in core.handout(joint, {"Age": 200, "Dose": 0.4})


def test_the_report_escapes_text_and_holds_no_row():
    cohort = core.read_cohort(MESSY / "text-that-looks-like-markup.csv")
    page = core.report(cohort, "Control-After", list(cohort.kinds)[1:4])
    body = page.split("</script>", 1)[1]
    assert "<b>y</b>" not in body and "<i>west" not in body
    assert "*Age* <b>y</b> `x`" in html.unescape(body) and "<i>west</i>" in html.unescape(body)
    assert not re.search(r"(?<![\d.])0042", body) and "Decision curve" in body


def test_columns_that_pass_through_stay_as_written(joint):
    content = (
        b"Bed,Phone,Weight,Age,Dose\n007,+447700900123,70 kg,40,0.5\n12,07700900123,81 kg,50,0.5\n"
    )
    scored = core.score(joint, core.read_cohort(content))
    assert scored.iloc[0, :3].tolist() == ["007", "+447700900123", "70 kg"]


def test_one_patients_value_is_in_neither_the_model_nor_the_report():
    data = core.simulate_cohort(300, 1).assign(Load=[48213.7] + [0] * 299)
    roles = {"outcome": "Control-After", "predictors": ["Dose", "Load"]}
    assert b"48213" not in core.fit(data, **roles).to_bytes()
    assert "48213" not in core.report(data, **roles).split("</script>", 1)[1]


def test_a_copy_of_a_built_in_cohort_is_fictional_and_an_edited_one_is_not(tmp_path):
    content = DEMONSTRATION_FILE.read_bytes()
    (path := tmp_path / "ours.csv").write_bytes(content)
    cohort = core.read_cohort(path)
    scored = core.score(core.fit(cohort, "Control-After", ["Age", "Dose"]), cohort)
    assert "fictional" in scored.scored_by[0]
    path.write_bytes(content.replace(b"0.5", b"0.6"))
    assert not core.read_cohort(path).fictional


@pytest.mark.parametrize(
    ("word", "on_windows"),
    [
        ("--time-unit", "--time-unit"),
        ("data/trial.csv", "data/trial.csv"),
        ("Age,Dose (mg)", '"Age,Dose (mg)"'),
        ("Crohn's & colitis", '"Crohn\'s & colitis"'),
        ('a" & echo "b', '"a"" & echo ""b"'),
        ("$(echo 1) `a” b\nc", '"`$(echo 1) ``a`” b`nc"'),
        ("", '""'),
    ],
)
def test_a_command_is_quoted_for_the_system_that_it_was_made_on(word, on_windows):
    assert command_line(["run", word], "win32") == f"run {on_windows}"
    assert shlex.split(command_line(["run", word], "linux")) == ["run", word]


def test_a_unit_is_said_once_and_a_flag_is_no_amount():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Age (yrs)": rng.integers(30, 80, 90), "smoke": rng.integers(0, 2, 90)})
    data["Weight"] = [f"{grams} g" for grams in rng.integers(2000, 4000, 90)]
    data["Sex"] = ["F", "M", "M"] * 30
    data["SBP (mmHg)"] = rng.normal(140, 10, 90).round()
    cohort = core.read_cohort(to_csv(data))
    fit = core.fit(cohort, "SBP (mmHg)", list(data)[:4], model="linear")
    patient = {"Age (yrs)": 50, "smoke": 1, "Weight": 3000, "Sex": "M"}
    page = core.handout(fit, patient)
    assert "Age: <b>50 years</b>" in page and "mmHg</b> is the expected SBP for" in page
    assert "<h1>What to expect</h1>" in page
    assert "Age is outside" in core.handout(fit, patient | {"Age (yrs)": 200})
    effects = coefficient_table(fit.joint.regression, fit.variables, fit.support.ranges, {}, True)
    assert list(effects.index[1:3]) == ["Age, each 1 year more", "smoke: Coded 1 against Coded 0"]
    titles = [with_unit(variable.title, variable.unit) for variable in fit.variables]
    assert titles == ["Age (yrs)", "smoke", "Weight (g)", "Sex"]
    shown = tables.differences(core.validate_externally(fit, cohort).differences)
    then = dict(zip(shown["Characteristic"], shown["Model's cohort"], strict=True))
    assert then["Sex: F (share)"] == "33%"
    assert then["smoke: Coded 1 (share)"] == f"{data.smoke.mean():.0%}"


def test_one_of_anything_is_singular(joint):
    one = core.read_cohort(b"Age,Dose\n40,0.5\n")
    assert one.headline == "Read 1 row and 2 columns."
    assert summary(core.score(joint, one)).startswith("Scored 1 of 1 row,")
    with pytest.raises(core.DataError, match="has 1 value outside"):
        core.fit(
            pd.DataFrame({"y": [*np.linspace(0, 1, 20), 2], "x": range(21)}),
            "y",
            ["x"],
            bounds=(0, 1),
        )


def test_a_handout_is_never_for_another_patient_than_was_given(joint):
    with pytest.raises(core.DataError, match="Age"):
        core.handout(joint, {"Age": 1e30, "Dose": 0.4})
