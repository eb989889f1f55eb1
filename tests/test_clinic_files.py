"""Each file in `clinic/` stands for a kind. It is asked about, or read rightly with no question."""

import io
import re
import shlex
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

import core
from core import cli
from core.cohort.offers import offers
from core.study.intake import is_list_to_score
from core.study.proposal import propose_roles
from core.study.questions import open_questions
from core.study.study import Source

from .conftest import CLINIC, LINE


def read(name, **options):
    return core.read_cohort(CLINIC / name, **options)


def chance(fit, age, dose):
    return 100 * fit.predict(dict(zip(fit.roles.predictors, (age, dose), strict=True))).estimate[0]


ASKED = {
    "frequency-table.csv": ("Died", "Age,Dose", "counts='Count'"),
    "events-of-total.csv": ("Deaths", "Age,Dose", "out_of='Total'"),
    "survey-weights.csv": ("Response", "Age,Dose", "weights='sampling_weight'"),
    "duplicated-rows.csv": ("Response", "Age,Dose", "duplicates='drop'"),
    "visits.csv": ("Pain after", "Age,Dose", "patient_id='Hospital No'"),
    "censored-follow-up.csv": ("Death", "Age,Arm", "time='Follow-up (months)'"),
    "cnsr.csv": ("CNSR", "AGE,ARM", "time='AVAL'"),
    "dose-999.xlsx": ("Responded", "Dose (mg)", "missing={'Dose (mg)': ['999']}"),
    "dose-typo-50000.csv": ("Cured", "Age,Dose", "missing={'Dose': ['50000']}"),
    "age-300.csv": ("Response", "Age", "missing={'Age': ['300']}"),
    "age-minus-one.csv": ("Response", "Age", "missing={'Age': ['-1']}"),
    "zero-means-missing.csv": ("Outcome", "Glucose", "missing={'Glucose': ['0']}"),
    "age-unit-column.csv": ("Died", "Age", "convert={'Age': 'years'}"),
    "arms-coded-1-2-3.csv": ("Response", "Age,Arm", "categorical=['Arm'], control='1'"),
    "redcap-checkbox-blank.csv": ("Response", "history___1", "blank_is_no=['history___1']"),
    "death-flag-blank.csv": ("DTHFL", "Age", "blank_is_no=['DTHFL']"),
    "no-header-words.csv": ("Column 5", "Column 2", "header_row=0"),
}


@pytest.mark.parametrize("name", ASKED)
def test_python_refuses_with_the_keyword_and_the_shells_hint_can_be_pasted(name, tmp_path):
    outcome, predictors, keyword = ASKED[name]
    with pytest.raises(core.DataError, match=re.escape(keyword)) as refusal:
        core.fit(read(name), outcome, predictors.split(","))
    assert not re.search("=|--", refusal.value.plain)

    options = str(refusal.value).partition(f"{keyword} (")[2].partition("). For")[0]
    command = ["fit", str(CLINIC / name), "--outcome", outcome, "--predictors", predictors]
    command += ["--no-validation", "--out", str(tmp_path / "model.json")]
    done = CliRunner().invoke(cli.main, [*command, *shlex.split(options.removesuffix(")."))])
    assert done.exit_code == 0 and core.load(tmp_path / "model.json").converged, done.output


@pytest.mark.parametrize("path", sorted(CLINIC.iterdir()), ids=lambda path: path.name)
def test_no_other_file_raises_a_question_about_its_proposed_roles(path):
    cohort = Source.read(path.read_bytes(), path.name).cohort
    kinds = {question.kind for question in open_questions(cohort, propose_roles(cohort))}
    is_unused = path.name in ("zero-means-missing.csv", "redcap-checkbox-blank.csv")
    is_unused |= path.name == "censored-follow-up.csv"  # Its answer is proposed.
    has_codes = path.name in ("clinic-years.xlsx", "wide-title.xlsx")
    if not path.name.startswith("list-"):
        assert bool(kinds - {"design"}) == ((path.name in ASKED and not is_unused) or has_codes)


# What a row is


def test_counts_and_totals_give_what_statsmodels_gives_for_the_groups():
    groups = pd.read_csv(CLINIC / "events-of-total.csv")
    both = np.c_[groups.Deaths, groups.Total - groups.Deaths]
    peer = sm.GLM(both, sm.add_constant(groups[["Age", "Dose"]]), sm.families.Binomial()).fit()
    studies = [
        (read("frequency-table.csv"), "Died", {"counts": "Count"}),
        (read("events-of-total.csv"), "Deaths", {"out_of": "Total"}),
    ]
    for cohort, outcome, keywords in studies:
        line = core.fit(cohort, outcome, ["Age", "Dose"], **keywords, **LINE)
        found = line.coefficients[["estimate", "se"]].T
        np.testing.assert_allclose(found, [peer.params, peer.bse], rtol=1e-5)
        fit = core.fit(cohort, outcome, ["Age", "Dose"], **keywords)
        assert fit.source.patients == 3000 and chance(fit, 50, 10) == pytest.approx(3.5, abs=0.4)
        assert core.validate_externally(core.Fit.from_bytes(fit.to_bytes()), cohort).rows == 3000


def test_a_table_of_counts_is_known_by_its_values_whatever_its_names():
    table = pd.read_csv(CLINIC / "frequency-table.csv").rename(columns={"Count": "Anzahl"})
    with pytest.raises(core.DataError, match="counts='Anzahl'"):
        core.fit(table, "Died", ["Age", "Dose"])
    groups = pd.read_csv(CLINIC / "events-of-total.csv").rename(columns={"Total": "Gesamt"})
    with pytest.raises(core.DataError, match="out_of='Gesamt'"):
        core.fit(groups, "Deaths", ["Age", "Dose"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"Total": 2.5}, "whole numbers"), ({"Total": 3}, "more than"), ({"Total": 10**9}, "adds up")],
)
def test_totals_that_cannot_be_are_refused(change, cause):
    groups = pd.read_csv(CLINIC / "events-of-total.csv").assign(**change)
    with pytest.raises(core.DataError, match=cause):
        core.fit(groups, "Deaths", ["Age", "Dose"], out_of="Total")


def test_sampling_weights_move_the_estimate_and_add_no_patients():
    data = pd.read_csv(CLINIC / "survey-weights.csv")
    roles = {"outcome": "Response", "predictors": ["Age", "Dose"], "weights": "sampling_weight"}
    design = sm.add_constant(data[["Age", "Dose"]])
    peer = sm.GLM(data.Response, design, sm.families.Binomial(), var_weights=data.sampling_weight)
    peer = peer.fit(cov_type="HC0")
    line = core.fit(data, **roles, **LINE).coefficients
    np.testing.assert_allclose(line.estimate, peer.params, rtol=1e-5)
    assert (line.se > 0.95 * peer.bse.to_numpy()).all()
    fit = core.fit(data.assign(sampling_weight=1000 * data.sampling_weight), **roles)
    overall = np.average(fit.predict(data).estimate, weights=data.sampling_weight)
    assert fit.source.patients == 200 and overall == pytest.approx(0.16, abs=0.015)
    straight = core.fit(data, **roles, model="linear")
    assert chance(straight, 50, 20) == pytest.approx(100 * peer.predict([1, 50, 20])[0], abs=1)

    comparison = core.compare(data, **roles, models=["linear"], folds=5)
    held_out = comparison.held_out["linear"].predicted.estimate.value[0]
    brier = np.average((held_out - data.Response) ** 2, weights=data.sampling_weight)
    assert comparison.table.brier["linear"] == pytest.approx(brier)


def test_repeated_rows_are_dropped_on_request():
    cohort = read("duplicated-rows.csv", duplicates="drop")
    table = core.compare(cohort, "Response", ["Age", "Dose", "Weight", "Chol"]).table
    assert len(cohort.frame) == 100 and table.auc["auto"] == pytest.approx(0.73, abs=0.05)


@pytest.mark.parametrize("name", ["Hospital Number", "Chart No", "RANDID", "Akte"])
@pytest.mark.parametrize("order", ["by patient", "shuffled"])
def test_an_id_is_found_by_its_values_too(name, order):
    data = pd.read_csv(CLINIC / "visits.csv").rename(columns={"Hospital No": name})
    if order == "shuffled":
        data = data.sample(180, random_state=0)
    with pytest.raises(core.DataError, match=f"patient_id='{name}'"):
        core.fit(data, "Pain after", ["Age", "Dose"])
    fit = core.fit(data, "Pain after", ["Age", "Dose"], patient_id=name)
    assert fit.source.patients == data[name].nunique()
    assert core.fit(data, "Pain after", ["Age"], patient_id=False).source.patients == len(data)


def test_a_redcap_records_events_are_joined():
    joined = read("redcap-longitudinal.csv").frame
    rows = pd.read_csv(CLINIC / "redcap-longitudinal.csv").groupby("record_id").first()
    assert joined.set_index("record_id").to_dict() == rows[["age", "dose", "response"]].to_dict()
    assert len(read("redcap-longitudinal.csv", join=False).frame) == 400
    assert propose_roles(read("redcap-event-name.csv")).outcome == "seizure_free"


def test_what_changes_between_redcap_events_gets_a_column_for_each():
    content = (
        b"record_id,redcap_event_name,age,pain\n1,baseline_arm_1,50,7\n1,month_6_arm_1,,3\n"
        b"2,baseline_arm_2,60,8\n3,baseline_arm_2,70,5\n3,month_6_arm_2,,1\n"
    )
    frame = core.read_cohort(content).frame
    assert frame["pain (baseline)"].tolist() == [7, 8, 5]
    np.testing.assert_equal(frame["pain (month 6)"].to_numpy(), [3, np.nan, 1])
    assert frame["REDCap arm"].tolist() == ["Arm 1", "Arm 2", "Arm 2"]


# What a value is


def test_the_right_numbers_once_odd_values_are_missing():
    fit = core.fit(read("dose-999.xlsx", missing=999), "Responded", ["Age (years)", "Dose (mg)"])
    assert chance(fit, 55, 500) == pytest.approx(84, abs=3)
    fit = core.fit(read("dose-typo-50000.csv", missing=50000), "Cured", ["Age", "Dose"])
    assert core.lowest_dose(fit, {"Age": 57}, 0.6).dose == pytest.approx(66, abs=8)


def test_units_are_converted():
    given = pd.read_csv(CLINIC / "age-unit-column.csv")
    in_years = np.where(given["Age unit"] == "months", given.Age / 12, given.Age)
    np.testing.assert_allclose(
        read("age-unit-column.csv", convert={"Age": "years"}).frame.Age, in_years
    )
    heights = read("visits.csv", convert={"Height": "cm"}).frame.Height
    assert heights[5] == pytest.approx(172) and heights[0] == 168
    assert read("visits.csv", missing={"Height": "1.72 m"}).frame.Height.isna().sum() == 1


@pytest.mark.parametrize(
    ("name", "column", "outcome", "limit", "rows"),
    [
        ("egfr-over-60.csv", "eGFR", "Died", ">60", 106),
        ("troponin-mostly-below.csv", "Troponin", "Response", "<0.01", 177),
    ],
)
def test_a_result_beyond_a_limit_is_a_number_at_it(name, column, outcome, limit, rows):
    cohort = read(name)
    fit = core.fit(cohort, outcome, [column])
    assert fit.n == 200 and f"{rows} results of '{limit}'" in " ".join(cohort.notes)
    assert fit.predict({column: limit}).equals(fit.predict({column: float(limit[1:])}))
    assert read(name, missing=limit).frame[column].isna().sum() == rows


@pytest.mark.parametrize(
    "labels", [["<=20", "20-50", ">50"], ["0", "1", "2", ">2"], ["under 5", "5 to 9", "10 or more"]]
)
def test_bands_are_categories_in_their_natural_order(labels):
    assert core.read_cohort(pd.DataFrame({"Size": labels[::-1] * 5})).levels("Size") == tuple(
        labels
    )


def test_blank_means_no_on_request():
    for name, column, yes in (
        ("death-flag-blank.csv", "DTHFL", 105),
        ("redcap-checkbox-blank.csv", "history___1", 102),
    ):
        cohort = read(name, blank_is_no=column)
        fit = core.fit(cohort, column, ["Age"])
        assert fit.n == 200 and (cohort.frame[column] == fit.roles.event).sum() == yes
    marked = core.read_cohort(b"Age,Flag\n50,Y\n60,\n70,NA\n", blank_is_no="Flag").frame.Flag
    assert marked.tolist()[:2] == ["Y", "No"] and pd.isna(marked[2])


def taking_offers(name):
    (offer,) = offers(read(name))
    return read(name, **offer.reading).frame, pd.read_csv(CLINIC / name, dtype=str)


def test_a_list_of_choices_is_no_decimal_and_gives_a_column_for_each():
    frame, given = taking_offers("multi-select.csv")
    for choice in "123":
        found = frame[f"Comorbidities: {choice}"] == "Yes"
        assert found.tolist() == given.Comorbidities.str.contains(choice).tolist()
    unclear = b"Age;Codes\n50;1,2\n60;2\n70;1\n80;1,3\n81;3\n"
    assert core.read_cohort(unclear).doubts(["Codes"])[0].kind == "decimal"
    assert core.read_cohort(unclear, decimal=",").frame.Codes[0] == 1.2


def test_a_blood_pressure_gives_two_numbers():
    frame, given = taking_offers("blood-pressure.csv")
    both = frame["BP systolic"].astype(str) + "/" + frame["BP diastolic"].astype(str)
    assert both.tolist() == given.BP.tolist()


def test_age_comes_from_a_date_of_birth_once_its_order_is_known():
    age = {"derive": {"Age": ("years", "DOB", "2024-01-01")}}
    with pytest.raises(core.DataError, match="dates='day-first'"):
        core.fit(read("dob-mixed.csv", **age), "Response", ["Age"])
    found = read("dob-mixed.csv", dates="day-first", **age).frame.Age
    assert found[:3].tolist() == pytest.approx([92.24, 69.6, 73.13], abs=0.01)


def test_thresholds_and_merged_categories():
    content = b"CRP,Stage\n<5,I\n4,II\n30,III\n12,IV\n<=5,I\n"
    recipes = {
        "High": ("at least", "CRP", 5),
        "Over 3": ("at least", "CRP", 3),
        "Late": ("merge", "Stage", "III or IV", "III", "IV", "V"),
    }
    frame = core.read_cohort(content, derive=recipes).frame.astype(object).fillna("?")
    assert frame.High.tolist() == ["No", "No", "Yes", "Yes", "?"]
    assert frame["Over 3"].tolist() == ["?", "Yes", "Yes", "Yes", "?"]
    assert frame.Late.tolist() == ["I", "II", "III or IV", "III or IV", "I"]


def test_a_doubt_about_a_column_holds_up_what_is_made_from_it():
    cohort = read("age-300.csv", derive={"Old": ("at least", "Age", 65)})
    with pytest.raises(core.DataError, match="300"):
        core.fit(cohort, "Response", ["Old"])


@pytest.mark.parametrize(
    "pair",
    [
        "Ja Nee",
        "Ja Nein",
        "Oui Non",
        "Sí No",
        "Sim Não",
        "Tak Nie",
        "Да Нет",
        "是 否",
        "はい いいえ",
    ],
)
def test_yes_and_no_in_other_languages(pair):
    yes, no = pair.split()
    data = pd.read_csv(CLINIC / "yes-no-nl.csv").replace({"Ja": yes, "Nee": no})
    assert core.fit(data, "Response", ["Age"], **LINE).roles.event == yes


# Workbooks, exports and statistical files


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("merged-down.xlsx", 200, ["Dose"]),
        ("merged-header.xlsx", 200, ["Pain Before", "Pain After", "Response"]),
        ("wide-title.xlsx", 300, ["Patient ID", "Responded"]),
        ("qualtrics-three-headers.csv", 200, ["Age", "Dose"]),
        ("hidden-sheet.xlsx", 200, ["Age"]),
        ("formatted-far-cell.xlsx", 200, ["Age"]),
        ("not-at-all.sav", 200, ["Dose", "Pain"]),
        ("far-date.sav", 200, ["Age"]),
        ("list-with-late-rows.xlsx", 12, ["Age (years)"]),
    ],
)
def test_every_patient_is_read_with_every_value(name, rows, columns):
    cohort = read(name)
    assert len(cohort.frame) == rows and cohort.frame[columns].notna().all(axis=None)
    assert not cohort.doubts(columns)


def test_a_workbooks_cells_are_what_it_shows():
    frame = read("native-decimals.xlsx").frame
    assert (frame.Creatinine[0], frame.Weight[0]) == (1.125, 60.5)
    cohort = read("percent.xlsx")
    assert cohort.frame["EF (%)"][:3].tolist() == [30, 31, 32] and cohort.frame.MRN[0] == "0001200"
    assert "hides rows 2, 3" in " ".join(cohort.notes)


def workbook(rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_typed_number_keeps_its_value_beside_text_with_the_other_mark():
    rows = [["Age", "Dose"], [50, 1.125], [60, "2,5"], [70, "1.125"]]
    assert core.read_cohort(workbook(rows)).frame.Dose.tolist() == [1.125, 2.5, 1125]


def test_one_far_value_is_refused_in_excel_and_open_document():
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-row table:number-rows-repeated="1000000"></table:table-row>'
    far = f'<table:table-row><table:table-cell table:number-columns-repeated="89"/>{cell}'
    with zipfile.ZipFile(document := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="a">{gap}{far}</table:table-row>')
    for content in (workbook([["Age", "Dose"], [50, 1]], CL1000001=1), document.getvalue()):
        with pytest.raises(core.DataError, match="90,000,090 cells"):
            core.read_cohort(content)


@pytest.mark.parametrize(
    "top",
    ["ID,Pain,,Mood,\n,Before,After,Before,After", ",Pain,,Mood,\nID,Before,After,Before,After"],
)
def test_two_rows_of_names_are_joined(top):
    frame = core.read_cohort(f"{top}\nA,1,2,3,4\nB,5,6,7,8\nC,1,2,3,4\n".encode()).frame
    assert list(frame) == ["ID", "Pain Before", "Pain After", "Mood Before", "Mood After"]
    assert len(frame) == 3


def test_the_header_row_can_be_chosen():
    assert len(read("no-header-words.csv", header_row=0).frame) == 200
    assert "Clinic:" in read("wide-title.xlsx", header_row=1).frame
    with pytest.raises(core.DataError, match="Row 2 holds no"):
        read("dose-999.xlsx", header_row=2)


def test_statistical_files_are_what_their_programs_show(tmp_path):
    assert read("blank-strings.sav").levels("Sex") == ("Female", "Male")
    assert "Genève" in read("windows-1252.xpt").levels("Site")
    assert read("float32-doses.dta").levels("Dose") == ("0.1", "0.2", "0.3")
    assert str(read("far-date.sav").frame.Visit.max().date()) == "2020-01-07"
    seen = pd.DataFrame({"Seen": pd.to_datetime(["2021-03-04", "1955-12-31"]), "x": [1.0, 2.0]})
    for kind, suffix in (("sav", "sav"), ("dta", "dta"), ("xport", "xpt")):
        for frame in (seen, seen.assign(Seen=seen.Seen.dt.date)):
            write = getattr(pyreadstat, f"write_{kind}")
            write(frame, str(path := tmp_path / f"a.{suffix}"), column_labels={"x": "Dose given"})
            cohort = core.read_cohort(path)
            assert cohort.frame.Seen.tolist() == seen.Seen.tolist()
            assert cohort.title("x") == "Dose given"


# What the upload is for


def test_what_a_file_is_for():
    demonstration = propose_roles(core.demonstration_cohort())
    study = propose_roles(read("dose-999.xlsx"))
    assert not is_list_to_score(read("pain-cohort.csv"), demonstration, is_fictional=True)
    for name in ("list-with-a-yes-no-column.csv", "list-with-late-rows.xlsx"):
        assert is_list_to_score(read(name), study, is_fictional=False)
    for name in ("clinic-years.xlsx", "age-300.csv"):
        assert not is_list_to_score(read(name), study, is_fictional=False)


# One step off each file's own path


def test_an_id_or_a_percentage_beside_counts_changes_nothing():
    table = pd.read_csv(CLINIC / "frequency-table.csv").rename(columns={"Count": "Cases"})
    table = table.assign(ID=range(30), Percent=table.Cases / 2)
    with pytest.raises(core.DataError, match="counts='Cases'"):
        core.fit(table, "Died", ["Age", "Dose"])
    groups = pd.read_csv(CLINIC / "events-of-total.csv").assign(ID=range(15))
    with pytest.raises(core.DataError, match="out_of='Total'"):
        core.fit(groups, "Deaths", ["Age", "Dose"])
    assert core.fit(groups, "Deaths", ["Age", "Dose"], out_of="Total").source.patients == 3000


@pytest.mark.parametrize("name", ["weight", "weights", "wt"])
def test_a_sampling_weight_under_a_bare_name(name):
    data = pd.read_csv(CLINIC / "survey-weights.csv").rename(columns={"sampling_weight": name})
    with pytest.raises(core.DataError, match=f"weights='{name}'"):
        core.fit(data, "Response", ["Age"])
    fit = core.fit(data, "Response", ["Age"], weights=name)
    then, now = core.validate_externally(fit, data).differences.iloc[-1, 1:3]
    assert now == pytest.approx(then, abs=0.01) and now < 0.2


def test_a_frame_of_redcap_rows_keeps_them_all_when_scored():
    fit = core.fit(read("redcap-longitudinal.csv"), "response", ["age", "dose"])
    assert len(core.score(fit, pd.read_csv(CLINIC / "redcap-longitudinal.csv"))) == 400


def test_a_code_in_a_list_cannot_hide_in_a_derived_column():
    recipe = {"derive": {"Old": ("at least", "Age", 65)}}
    fit = core.fit(read("yes-no-nl.csv", **recipe), "Response", ["Old"])
    with pytest.raises(core.DataError, match="999"):
        core.score(fit, core.read_cohort(b"Age\n50\n70\n999\n", **recipe))


def test_a_title_is_not_joined_to_names_that_lack_only_the_first():
    frame = core.read_cohort(b"Audit,,March,\n,Age,Dose,Died\n1,50,2,0\n2,60,3,1\n").frame
    assert list(frame)[1:] == ["Age", "Dose", "Died"]


def test_a_percent_sign_that_is_only_shown_scales_nothing():
    book = openpyxl.Workbook()
    book.active.append(["Age", "Share"])
    for shown_as in ("0.0_%", '0.0"%"', "0.0\\%"):
        book.active.append([50, 5.5])
        book.active.cell(book.active.max_row, 2).number_format = shown_as
    book.save(content := io.BytesIO())
    assert core.read_cohort(content.getvalue()).frame.Share.tolist() == [5.5] * 3


def test_follow_up_as_dates_or_in_another_language_is_asked_about():
    data = pd.read_csv(CLINIC / "censored-follow-up.csv")
    months = data.pop("Follow-up (months)")
    entered = pd.Timestamp("2015-01-01") + pd.to_timedelta(np.arange(400), "D")
    seen = entered + pd.to_timedelta((30 * months).round().to_numpy(), "D")
    for extra in ({"Entered": entered, "Date last seen": seen}, {"Seguimiento_meses": months}):
        with pytest.raises(core.DataError, match="time=False"):
            core.fit(data.assign(**extra), "Death", ["Age", "Arm"])
    at_one_year = data.assign(Entered=entered, **{"Last seen": entered + pd.Timedelta(days=365)})
    assert core.fit(at_one_year, "Death", ["Age", "Arm"]).n == 400


def test_a_two_digit_year_of_birth_is_in_the_past_and_dates_out_of_order_are_asked_about():
    content = b"DOB,Seen\n18/12/67,18/12/20\n20/01/35,20/01/21\n25/03/04,25/03/22\n"
    ages = core.read_cohort(content, derive={"Age": ("years", "DOB", "Seen")}).frame.Age
    assert ages.tolist() == pytest.approx([53, 86, 18], abs=0.01)
    backwards = core.read_cohort(content, derive={"Age": ("years", "Seen", "DOB")})
    assert backwards.doubts(["Age"])[0].kind == "order"


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([*range(150, 190), 1.55, 1.62, 1.7, 1.81], "scale"),
        ([*(f"{n} umol/L" for n in range(60, 99)), "0.97 mg/dL", "1.1 mg/dL"], "units"),
        ([1, 2, 3, 4] * 10 + [9, 9], "code"),
    ],
)
def test_more_values_that_are_not_what_they_seem(cells, kind):
    assert core.read_cohort(pd.DataFrame({"x": cells})).doubts(["x"])[0].kind == kind


def test_an_open_ended_age_and_a_laboratorys_flags_lose_no_value():
    cohort = core.read_cohort(b"Age,Hb\n45,7.8 L\n80+,16.1 H\n62,13\n71,12.5\n")
    assert cohort.frame.to_dict("list") == {"Age": [45, 80, 62, 71], "Hb": [7.8, 16.1, 13, 12.5]}
    assert cohort.units == {} and not cohort.doubts(cohort.kinds)


def test_subtotals_are_no_patients():
    content = "Ward,Age\nW0,50\nW0,60\nW0 Average,55\nW1,70\nW1 Average,70\nMittelwert,60\n"
    assert core.read_cohort(content.encode()).frame.Age.tolist() == [50, 60, 70]


def test_a_few_groups_with_terse_names_are_asked_about():
    groups = pd.DataFrame({"age": [20, 25, 30, 35], "m": [900, 4000, 700, 90], "r": [2, 9, 4, 3]})
    with pytest.raises(core.DataError, match="out_of='m'"):
        core.fit(groups, "r", ["age"])


def test_a_list_in_another_unit_is_converted_on_request():
    fit = core.fit(read("dose-999.xlsx", missing=999), "Responded", ["Dose (mg)"], **LINE)
    with pytest.raises(core.DataError, match="convert="):
        fit.predict(core.read_cohort(b"ID,Dose (g)\n1,0.3\n"))
    converted = core.read_cohort(b"ID,Dose (g)\n1,0.3\n", convert={"Dose (g)": "mg"})
    assert fit.predict(converted).equals(fit.predict({"Dose (mg)": 300}))
