"""The report's flow of patients, small counts, checklist, and the user's own words."""

import re

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

import core
from benchmarks.dashboard import serve
from benchmarks.followed_truths import followed_trial
from core import cli
from core.reports.account import MOST_CHARACTERS, TOPICS
from core.reports.flow import flow
from core.reports.small_counts import without_counts
from core.study.study import Study
from pages.share import account
from pages.shared.visit import Visit, opening_model

from . import pinned
from .reading import quick_report, tables, words

DATA = pinned.cohort("bernoulli", 237)[["Age", "X3", "Arm", "Site", "y"]]
PREDICTORS = ["Age", "X3", "Arm"]


def with_gaps(**counts):
    """No two columns lack the same row, but that a row with no Arm has no outcome either."""
    data, start = DATA.astype({"y": float}), 0
    for name, count in counts.items():
        data.loc[start : start + count - 1, [name, "y"] if name == "Arm" else name] = np.nan
        start += count
    return data


def flow_of(data, **keywords):
    return flow(Study.from_keywords(data, "y", PREDICTORS, keywords).sample())


def checklist(page):
    return {int(row[0]): row[2:] for row in tables(page)[-1][1:]}


def test_the_flow_counts_each_row_once():
    data = with_gaps(Arm=6, y=30, Age=11)
    found = flow_of(data, method="mle", model="linear")
    assert (found.start, found.end) == ("237 rows in the file", "190 patients in the model")
    assert found.exclusions == ["6 with no Arm", "30 with no y", "11 with a gap in a predictor"]
    assert f"{(data.Arm[6:36] == 'drug').sum()} with Arm drug" in found.by_arm
    assert flow_of(data).end == "201 patients in the model"


def test_the_flow_counts_the_repeats_that_were_dropped():
    found = flow_of(core.read_cohort(DATA.iloc[np.r_[:237, :8]], duplicates="drop"))
    assert (found.start, found.exclusions) == ("245 rows in the file", ["8 that repeat another"])


@given(st.integers(0, 7), st.integers(0, 7))
@example(1, 4)
@settings(max_examples=10)
def test_the_flow_leaves_no_small_count_to_subtraction(no_arm, no_outcome):
    found = flow_of(with_gaps(Arm=no_arm, y=no_outcome))
    counts = re.findall(r"\d+", found.sentence)
    assert not {"1", "2", "3", "4"} & set(counts)
    total = [int(count) for count in re.findall(r"\d+", found.start)]
    hidden = (0 < no_arm < 5) + (0 < no_outcome < 5)
    assert total[0] <= 237 <= total[-1] and total[-1] - total[0] == 3 * hidden


def test_a_report_prints_no_total_that_gives_a_small_count_away():
    data = with_gaps(y=3, Age=2, Site=1)
    page, fit = quick_report(data, "y", PREDICTORS, site="Site", model="linear")
    assert "Left out 3 of 237" in fit.notes[0]
    text = words(page).split("9. To repeat")[0]
    assert "235 to 238 rows in the file" in text and "under 5 with no y" in text
    assert "gap in Age were kept" in text
    assert not re.findall(r"(?<![\d.,])(237|232|233)(?![\d.,]\d|\d)", text)
    assert not re.findall(r"(?<![\d.,])[1-4] (?:lack|of [\d,]+ (?:rows|patients))|site: 1", text)
    (by_age, *_) = (rows for rows in tables(page) if rows[0][0] == "Group")
    assert all(int(row[1]) % 10 == 0 and "(" in row[-1] for row in by_age[1:])
    sizes = re.findall(r'Age: [^"]*\((\d+)\)"', page)
    assert sizes and all(size.endswith("0") for size in sizes)


def test_a_few_competing_events_are_not_counted():
    data = followed_trial("proportional", 300, 1)
    data.loc[data.index[data.Status == 0][:3], "Status"] = 2
    page, _ = quick_report(data, "Status", ["Age"], time="Years", event=1, censored=0)
    assert "another one first" not in page and "Median follow-up" in page


def test_a_note_keeps_its_sentences_that_count_no_one():
    notes = ["'Week 3' is a score. 2 lack 'Pt's age'.", "4 of 300 rows.", "All 1,200 are used."]
    assert without_counts(notes, [1200]) == ["'Week 3' is a score.", "All 1,200 are used."]


def test_the_command_names_no_rare_value():
    wards = np.where(DATA.index % 2, "North", "South").astype(object)
    wards[:2], wards[2], wards[10:20] = "Leprosy", "Rabies", "Unsure"
    cohort = core.read_cohort(
        DATA.assign(Ward=wards).to_csv(index=False).encode(),
        missing={"Ward": ["Leprosy", "Unsure"], "Age": 999},
        derive={
            "Wing": ("merge", "Ward", "Northern", "North", "Rabies"),
            "First": ("died first", "Arm", "drug", "Ward", "South", "Rabies"),
        },
    )
    labels = {"Ward": {"Rabies": "Bitten"}, "Arm": {"drug": "Aspirin"}}
    page, _ = quick_report(cohort, "y", ["Age", "Arm", "Wing"], model="linear", labels=labels)
    assert not re.findall("Leprosy|Rabies|Bitten", page) and "Ward,South,WITHHELD" in page
    assert all(kept in page for kept in ("Ward Unsure", "Age 999", "Arm drug Aspirin", "WITHHELD"))


def test_the_checklist_follows_what_was_written():
    said = {"ethics": "Approved <b>twice</b>.", "funding": "None.", "setting": "  "}
    page, _ = quick_report(with_gaps(Age=20), "y", PREDICTORS, said, model="linear")
    items = checklist(page)
    assert list(items) == list(range(1, 28)) and "Approved &lt;b&gt;twice" in page
    assert items[17] == ["Covered", "Section 4", ""]
    assert items[18][0] == "Partly covered" and "Funding" not in items[18][2]
    assert items[6] == ["Still to write", "", "Setting; Eligibility; Treatments"]
    assert "unknown values" in items[22][2]


def test_every_topic_is_printed_where_the_checklist_says():
    page, _ = quick_report(DATA, "y", PREDICTORS, {name: f"[{name}]" for name in TOPICS})
    assert {state for state, *_ in checklist(page).values()} == {"Covered"}
    assert all(page.count(f"[{name}]") == 1 for name in TOPICS) and "Still to write:" not in page
    sections = re.split("<h2[^>]*>", page)
    for number, topic in {3: "background", 8: "outcome", 14: "fairness", 19: "involvement"}.items():
        assert f"[{topic}]" in sections[int(checklist(page)[number][1][-1])]


@pytest.mark.parametrize(
    "said", [{"fundng": "x"}, {"ethics": 3}, {"ethics": "x" * (MOST_CHARACTERS + 1)}, "ethics"]
)
def test_a_bad_account_is_refused(said):
    with pytest.raises(core.DataError, match=r"funding|ethics|mapping"):
        core.report(DATA, "y", PREDICTORS, account=said)


def test_writing_keeps_every_result_and_reaches_no_other_visitor():
    visit, before = Visit(), opening_model()
    account.write(visit, {"setting": "A ward"})
    assert visit.analysis.study.account == {"setting": "A ward"} and visit.holds_data
    assert visit.fit is before.fit and visit.analysis.memo is before.analysis.memo
    assert visit.model.token == before.token and Visit().analysis.study.account == {}


@pytest.fixture(scope="module")
def server(browser, rig):
    with serve(rig.command) as started:
        yield started


@pytest.mark.journey
def test_words_typed_just_before_the_click_are_in_a_report_that_exports(visitor, rig, tmp_path):
    names = {"Age": "=Age", "Arm": "Arm", "y": "Outcome"}
    DATA[list(names)].rename(columns=names).to_csv(file := tmp_path / "a.csv", index=False)
    visitor.upload(file)
    visitor.fit()
    visitor.go("Score and share")
    page = visitor.page
    page.get_by_text("Add what only you know").click()
    page.get_by_text("Declarations").click()
    with page.expect_download() as started, rig.holding("account"):
        page.get_by_label("Ethics").fill("Approved on Monday")
        page.get_by_role("button", name="Model report").first.click()
        page.wait_for_timeout(7000)  # Longer than a link would wait.
    started.value.save_as(path := tmp_path / "report.html")
    assert "Approved on Monday" in path.read_text()
    page.get_by_label("Funding").fill("The hospital")
    visitor.go("Patient")
    visitor.go("Score and share")
    assert page.get_by_label("Funding").input_value() == "The hospital"

    page.goto("about:blank")  # The dashboard fetches Plotly when it likes.
    visitor.requests.clear()
    page.goto(path.as_uri())
    assert b"237 patients in the model" in visitor.download("SVG")
    assert visitor.download("PNG")[16:20] == (4 * 660).to_bytes(4)
    page.evaluate("addEventListener('copy', e => copied = e.clipboardData.getData('text/html'))")
    page.get_by_role("button", name="Copy").nth(1).click()
    copied = page.evaluate("copied")
    assert "Table 1." in copied and "Copy" not in copied and "mso-number-format" in copied
    assert (
        tables(copied.replace("\n", ""))[0] == tables(path.read_text().split("</script>", 1)[1])[1]
    )
    assert all(url.startswith(("file:", "data:", "blob:")) for url in visitor.requests)


def test_the_command_line_takes_an_account_and_marks_only_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("a.csv", index=False)
    core.fit(DATA, "y", ["Age"]).save("model.json")

    def run(command, *more):
        return CliRunner().invoke(cli.main, [*command.split(), *more]).stdout_bytes

    report = "report a.csv --outcome y --predictors Age --folds 2 --account funding"
    assert b"A bake sale" in run(report, "A bake sale")
    run("predict model.json a.csv --out b.csv")
    assert (tmp_path / "b.csv").read_bytes() == b"\xef\xbb\xbf" + run("predict model.json a.csv")
