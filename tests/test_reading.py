"""Files as people save them give the clean result, or a message that names the cause."""

import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.cohort.ihh import DEMONSTRATION_FILE
from core.exploration.leaks import giveaways

from .conftest import IHH, LINE, MESSY

CLEAN = -63.7196


def line(source, **options):
    return core.fit(core.read_cohort(source, **options), **IHH, **LINE)


@pytest.fixture
def clean():
    return pd.read_csv(MESSY / "clean.csv", dtype={"Patient ID": str})


@pytest.mark.parametrize(
    "name",
    [
        "clean",
        "semicolons-decimal-commas",
        "byte-order-mark",
        "title-and-footer",
        "outcome-words",
        "units-and-thousands",
    ],
)
def test_gives_the_clean_result(name):
    fit = line(MESSY / f"{name}.csv")
    assert (fit.n, round(fit.log_likelihood, 4)) == (120, CLEAN)
    assert fit.coefficients.estimate["Dose"] > 0


def test_keeps_zeros_accents_and_units():
    assert core.read_cohort(MESSY / "byte-order-mark.csv").frame["Patient ID"][0] == "0001"
    assert {"Süd", "Genève"} < set(
        core.read_cohort(MESSY / "semicolons-decimal-commas.csv").frame.Site
    )
    cohort = core.read_cohort(MESSY / "units-and-thousands.csv")
    assert cohort.units["Dose"] == "mg" and 3000 < cohort.frame.Dose.max() <= 4000


def test_receipt_names_what_it_skipped_and_took_as_missing():
    assert "rows 1" in " ".join(core.read_cohort(MESSY / "title-and-footer.csv").notes)
    assert "'#NULL!'" in " ".join(core.read_cohort(MESSY / "missing-marks.csv").notes)
    fit = line(MESSY / "missing-marks.csv")
    assert (fit.n, round(fit.log_likelihood, 4)) == (115, -62.0196)
    assert "Left out 5 of 120" in fit.notes[0]


def test_a_missing_code_is_asked_about_only_where_it_is_used():
    path = MESSY / "missing-code-999.csv"
    with pytest.raises(core.DataError, match=r"999.*missing="):
        line(path)
    assert core.fit(core.read_cohort(path), "Control-After", ["Dose"]).n == 120
    fit = line(path, missing=[999])
    assert (fit.n, round(fit.log_likelihood, 4)) == (117, -60.4346)
    assert line(path, keep=[999]).n == 120


def test_an_outcome_of_1_and_2_is_never_guessed():
    cohort = core.read_cohort(MESSY / "outcome-1-2.csv")
    with pytest.raises(core.DataError, match="event="):
        core.fit(cohort, **IHH)
    one, two = (core.fit(cohort, **IHH, **LINE, event=e).predict(cohort).estimate for e in (1, 2))
    np.testing.assert_allclose(one + two, 1)


def test_a_word_among_numbers_and_a_stray_class_are_asked_about(clean):
    text = clean.astype(str)
    text.loc[3, "Age"] = "forty"
    with pytest.raises(core.DataError, match=r"forty.*row 5"):
        line(text.to_csv(index=False).encode())
    clean["Control-After"] = (
        clean["Control-After"].map({0: "No", 1: "Yes"}).mask(clean.index < 3, "Unknown")
    )
    with pytest.raises(core.DataError, match="Unknown"):
        core.fit(clean, **IHH)


def test_none_is_a_category():
    fit = core.fit(core.read_cohort(MESSY / "category-named-none.csv"), "Side-Effect", ["Dose"])
    assert (fit.n, set(fit.classes)) == (120, {"None", "Nausea", "Headache"})


def test_workbook_with_a_choice_of_sheet(clean):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        clean.head(60).to_excel(book, sheet_name="Pilot", index=False)
        clean.to_excel(book, sheet_name="Trial", index=False, startrow=2)
    assert line(content.getvalue()).n == 60
    assert round(line(content.getvalue(), sheet="trial").log_likelihood, 4) == CLEAN
    with pytest.raises(core.DataError, match="Pilot"):
        core.read_cohort(content.getvalue(), sheet="Main")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_statistical_files_bring_their_labels_and_missing_codes(clean, tmp_path, kind):
    frame = pd.DataFrame(
        {"Age": clean.Age.astype(float), "Dose": clean.Dose, "y": 2 - clean["Control-After"]}
    )
    path, labels = tmp_path / f"trial.{kind.replace('xport', 'xpt')}", {"y": {1: "Yes", 2: "No"}}
    options = {} if kind == "xport" else {"variable_value_labels": labels}
    if kind == "sav":
        frame.loc[120] = 99, 0.5, 1
        options["missing_ranges"] = {"Age": [99]}
    getattr(pyreadstat, f"write_{kind}")(frame, str(path), **options)
    fit = core.fit(
        core.read_cohort(path), "y", ["Age", "Dose"], **LINE, event=1 if kind == "xport" else None
    )
    assert (fit.n, round(fit.log_likelihood, 4)) == (120, CLEAN)
    assert fit.coefficients.estimate["Dose"] > 0


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-03-14", "2024-01-02"],
        ["14/03/2024", "02/01/2024"],
        ["3/14/2024", "1/2/2024"],
        ["14 Mar 2024", "2 Jan 2024"],
        ["14.03.2024", "02.01.2024"],
    ],
)
def test_dates_in_any_spelling(dates):
    frame = core.read_cohort(f"Seen,Age\n{dates[0]},30\n{dates[1]},40\n".encode()).frame
    assert frame.Seen.dt.strftime("%Y-%m-%d").tolist() == ["2024-03-14", "2024-01-02"]


def test_blank_and_repeated_headers_lose_no_column():
    assert core.read_cohort(b"a,,a,b\n1,2,3,4\n5,6,7,8\n").frame.to_numpy().tolist() == [
        [1, 2, 3, 4],
        [5, 6, 7, 8],
    ]


LABELS = st.sampled_from(
    ["Genève", "Süd", "None", "a, b", "x;y", 'said "no"', "two\nlines", "=1+1"]
)
NUMBERS = st.integers(-(10**7), 10**7).map(lambda n: n / 100)


@given(
    st.lists(st.tuples(NUMBERS, st.none() | st.integers(0, 70), LABELS), min_size=3, max_size=30),
    st.sampled_from(
        [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", "."), (",", ",")]
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_any_table_in_any_dialect_reads_back_equal(rows, marks, encoding, ending, quoting, titled):
    separator, decimal = marks
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    if titled:
        writer.writerows([["Trial export"], []])
    writer.writerow(["Weight", "Age", "Ward"])
    writer.writerows([f"{a:.2f}".replace(".", decimal), b, c] for a, b, c in rows)
    frame = core.read_cohort(text.getvalue().encode(encoding)).frame
    assert list(frame) == ["Weight", "Age", "Ward"]
    np.testing.assert_array_equal(
        frame[["Weight", "Age"]].astype(float), np.array([row[:2] for row in rows], float)
    )
    assert frame.Ward.tolist() == [row[2] for row in rows]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Age,Dose,Outcome\n", "no (patients|rows)"),
        (b"Age,Dose,Outcome\n30,0.5,1\n40,0.", "cut off"),
        (b'Age,Note\n30,"open\n40,x\n', "never closed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
        (b"%PDF-1.7\n", "not a table"),
        (b"PK\x03\x04 broken", "damaged"),
    ],
)
def test_each_bad_file_gets_its_own_message(content, cause):
    with pytest.raises(core.DataError, match=cause):
        core.read_cohort(content)


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap needs Linux")
@pytest.mark.parametrize("excess", ["MB", "rows", "columns", "Unpacked"])
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path, excess):
    path = tmp_path / "large"
    with path.open("wb") as file:
        if excess == "MB":
            file.truncate(5 * 2**30)
        elif excess == "Unpacked":
            with (
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
                book.open("xl/a.xml", "w") as part,
            ):
                part.writelines([bytes(2**20)] * 500)
        else:
            file.write(
                b"a,b\n" + b"1,2\n" * 5_100_000 if excess == "rows" else (b"a," * 2100 + b"\n") * 2
            )
    capped = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_DATA, "
        "(2**31,) * 2); runpy.run_module('core')"
    )
    done = subprocess.run(
        [sys.executable, "-c", capped, "inspect", path], capture_output=True, text=True
    )
    assert done.returncode == 1 and excess in done.stderr and "limit" in done.stderr


def test_a_column_that_gives_the_outcome_away_is_found(clean):
    cohort = core.read_cohort(clean.assign(Old=clean.Age > 45))
    assert giveaways(cohort, "Old", ["Age", "Dose", "Site"]) == ["Age"]


def test_the_demonstration_file_is_what_the_generator_draws():
    pd.testing.assert_frame_equal(
        pd.read_csv(DEMONSTRATION_FILE), core.simulate_cohort(), check_dtype=False
    )


@pytest.mark.parametrize(
    ("last", "value"), [("1.5", 1.5), ("n/a", np.nan), ("", np.nan), ("7 mg", 7)]
)
def test_a_late_row_may_be_unlike_all_before_it(last, value):
    rows = "".join(f"{1000 + n},{n % 9}\n" for n in range(500))
    frame = core.read_cohort(f"Patient ID,Dose\n{rows}0042,{last}\n".encode()).frame
    assert frame["Patient ID"].iloc[-1] == "0042"
    np.testing.assert_equal(frame.Dose.iloc[-1], value)


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        ("Max,55,0.3", 4),
        ("Total knee,55,0.3", 4),
        ("SD,55,0.3\nSD,56,0.2", 5),
        ("Total,150,1.2", 3),
        ("Mean,50,0.4\nSD,5,0.1", 3),
        (",50,Mean", 3),
        ("\n,50,0.4", 3),
        ("\nDee,50,0.4", 4),
        ("```", 3),
        ("\x1a", 3),
    ],
)
def test_totals_are_skipped_and_patients_named_like_them_are_not(last, rows):
    ending = "" if last == "\x1a" else "\n"
    content = f"Name,Age,Dose\nAnn,45,0.5\nBob,50,0.4\nCy,55,0.3\n{last}{ending}"
    assert len(core.read_cohort(content.encode()).frame) == rows


@pytest.mark.parametrize("top", ["Study X,Site 3,2024\nSite,Age,Dose", "Site,Age,Dose\n,-,-"])
def test_what_surrounds_the_names_is_no_patient(top):
    frame = core.read_cohort(f"{top}\nA,45,0.5\nB,50,0.4\n".encode()).frame
    assert frame.to_dict("list") == {"Site": ["A", "B"], "Age": [45, 50], "Dose": [0.5, 0.4]}


def test_rs_row_names_have_no_header():
    frame = core.read_cohort(
        b'"Age"\t"Dose"\t"y"\n"1"\t45\t0.5\t1\n"2"\t50\t0.4\t0\n"3"\t51\t0.1\t0\n'
    ).frame
    assert frame.Age.tolist() == [45, 50, 51]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Age", ["45", "60", "18 months"], "units"),
        ("Dose (mg)", ["748", "500", "0.405 g"], "units"),
        ("Share", ["0.405", "0.3", "74.8%"], "units"),
        ("Dose", ["748", "1.620", "2.992"], "decimal"),
    ],
)
def test_a_cell_on_another_scale_is_asked_about(name, cells, kind):
    content = f"y\t{name}\n" + "".join(f"1\t{cell}\n" for cell in cells)
    assert core.read_cohort(content.encode()).doubts([name])[0].kind == kind


def test_two_stray_quotes_swallow_no_rows():
    with pytest.raises(core.DataError, match="row 2"):
        core.read_cohort(b'Age,Dose,Note\n1,2,"tall\n3,4,x\n5,6,5 ft 2"\n7,8,y\n')


@pytest.mark.parametrize("labels", [["10 mg", "20 mg", "Placebo"], ["AA", "Aa", "aa"]])
def test_labels_that_look_alike_or_like_numbers_stay_categories(labels):
    data = pd.DataFrame({"Arm": labels * 20, "y": [0, 1] * 30})
    fit = core.fit(data, "y", ["Arm"])
    assert sorted(fit.variables[0].levels) == labels
    assert fit.predict({"Arm": labels[0]}).support[0] == "ok"


@pytest.mark.parametrize("name", ["patientid", "PATIENTID", "pt_id", "Case ID", "NHS number"])
def test_an_id_is_known_by_its_usual_names(name):
    frame = core.read_cohort(MESSY / "repeated-patients.csv").frame.rename(
        columns={"Patient ID": name}
    )
    assert core.fit(frame.assign(STUDYID="A1"), **IHH).source.patients == 120


def test_a_few_other_values_among_0s_and_1s_are_asked_about(clean):
    clean.loc[:2, "Control-After"] = -1
    with pytest.raises(core.DataError, match="except for '-1'"):
        core.fit(clean, **IHH)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    "labels", [["Ж", "Ю"], ["Süd", "µ"], ["≥65", "℃"], ["東京", "é"], ["A", "B"]]
)
def test_unicode_is_never_taken_for_windows_1252(labels, encoding):
    content = f"Site,Age\n{labels[0]},30\n{labels[1]},40\n".encode(encoding)
    assert core.read_cohort(content).frame.Site.tolist() == labels


@pytest.mark.parametrize("label", ["Süd", "µg", "Ærø", "ñ", "naïve “x”"])
@pytest.mark.parametrize("name", ["Age", "Ages"])
def test_windows_1252_is_never_taken_for_unicode(label, name):
    content = f"Site,{name}\n{label},30\né,40\n".encode("cp1252")
    assert core.read_cohort(content).frame.Site.tolist() == [label, "é"]


def test_a_last_patient_whose_category_sounds_like_a_summary_is_kept():
    content = b"Age,Dose,Nerve\n45,0.5,Ulnar\n50,0.4,Ulnar\n55,0.3,Radial\n60,0.2,Median\n"
    assert core.read_cohort(content).frame.Nerve.tolist() == ["Ulnar", "Ulnar", "Radial", "Median"]


def test_ragged_rows_keep_their_places_and_numbers_in_a_large_file():
    rows = [f"{number},0.5,{number % 7}" for number in range(2, 120_000)]
    rows[3] = "5,0.5"
    rows[100_000] = "100002"
    rows[110_000] += ", ,"
    cohort = core.read_cohort("\n".join(["Row,Dose,Score", *rows, ""]).encode())
    assert cohort.frame.Row.tolist() == list(range(2, 120_000))
    assert "Took the absent last cells of rows 5 and 100002 as missing." in cohort.remarks


def test_a_large_file_is_not_divided_within_a_quoted_cell():
    note = "line\n" * 20
    content = "Age,Note\n" + f'45,"{note}"\n' * 12_001
    assert core.read_cohort(content.encode()).frame.Age.tolist() == [45] * 12_001


def test_a_space_may_come_between_a_separator_and_a_quoted_cell():
    frame = core.read_cohort(b'Age, "Ward, wing", y\n45, "A, east", 1\n50, "B, west", 0\n').frame
    assert frame["Ward, wing"].tolist() == ["A, east", "B, west"]


@pytest.mark.parametrize("cells", [3, 500_000])
def test_a_row_with_too_many_cells_is_refused(cells):
    content = "Age,Dose\n" + "45,1\n" * 300 + ",".join(["1"] * cells) + "\n"
    with pytest.raises(core.DataError, match=f"Row 302 has {cells} cells"):
        core.read_cohort(content.encode())


@pytest.mark.parametrize("last", ["007", "+44", "12345678901234567"])
def test_a_number_that_reading_respells_is_kept_as_written(last):
    content = "Code,Dose\n" + "10,0.5\n" * 300 + f"{last},0.25\n"
    cohort = core.read_cohort(content.encode())
    assert cohort.column("Dose").written is None and cohort.column("Code").written.iloc[-1] == last


def test_skipped_rows_are_not_told_by_their_wording():
    cohort = core.read_cohort(b"Skipped rows,Age,\n1,45,\n\n,50,\n2,55,\n")
    assert cohort.skipped == ["Skipped row 3: empty."]
    assert cohort.skipped[0] in cohort.remarks
