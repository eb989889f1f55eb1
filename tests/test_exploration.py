import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import core
from core.exploration import rates, tables
from core.exploration.filters import filtered, round_range
from core.exploration.gaps import missing_values
from core.outcomes.choosing import read_outcome
from core.outcomes.outcome import Request
from core.outcomes.summaries import Rate
from core.study.study import Study

from .conftest import CLINIC


def test_who_changed_equals_a_crosstab(demonstration):
    seen = pd.crosstab(demonstration.frame["Control-Before"], demonstration.frame["Control-After"])
    found = rates.changes(demonstration, "Control-After", "1", "Control-Before")
    assert [[found.never, found.regained], [found.lost, found.kept]] == seen.to_numpy().tolist()


def test_bands_have_the_counts_and_intervals_of_statsmodels(demonstration):
    frame = demonstration.frame
    outcome = read_outcome(demonstration, Request("Control-After"))
    (share,) = outcome.summaries(outcome.encode(frame))
    table = rates.by_band(demonstration, share, ["Age"])
    y = frame["Control-After"][(frame.Age >= 30) & (frame.Age < 40)]
    row = table.loc["30 to under 40"]
    assert row.rows == len(y) and table.rows.sum() == 2000
    np.testing.assert_allclose(
        [row.lower, row.upper], proportion_confint(y.sum(), len(y), method="wilson")
    )


def test_filters_leave_the_cohort_itself_alone(demonstration):
    narrowed = filtered(demonstration, {"Age": (20, 30), "Control-Before": ["No"]})
    frame = demonstration.frame
    assert len(narrowed.frame) == (frame.Age.between(20, 30) & (frame["Control-Before"] == 0)).sum()
    assert len(frame) == 2000


def test_table_one_and_its_hidden_counts():
    frame = pd.DataFrame(
        {"y": [0, 1] * 20, "Age": np.arange(40.0), "Site": ["A"] * 30 + ["B"] * 8 + ["C"] * 2}
    )
    frame.loc[:3, "Age"] = np.nan
    cohort = core.read_cohort(frame)
    shown, hidden = (
        tables.table_one(cohort, ["Age", "Site"], "y", n).set_index("Characteristic")
        for n in (0, 5)
    )
    assert shown.All["Site: C"] == "2 (5.0%)" and shown.All["Age, median (quartiles)"].startswith(
        "21.5 "
    )
    assert hidden.All["Site: Other (rare)"] == hidden.All["Site: B"] == "hidden"
    assert "Site: C" not in hidden.index
    assert missing_values(cohort, "y").to_numpy().tolist() == [["Age", 4, 10, 10, 10]]


def visits(**keywords):
    cohort = core.read_cohort(CLINIC / "visits.csv")
    keywords |= {"patient_id": "Hospital No"}
    return Study.from_keywords(cohort, "Pain after", ["Age"], keywords).sample().cohort


def test_table_one_tells_the_truth_about_columns_that_are_not_settled():
    file = pd.read_csv(CLINIC / "visits.csv")
    everyone = tables.table_one(visits(), ["Height", "CRP"], None).set_index("Characteristic").All
    heights = file.Height[file.Height.str.endswith("cm")].str[:3].astype(float)
    assert everyone["Height in cm, median (quartiles)"].startswith(f"{heights.median():.0f} ")
    assert everyone["Height: in doubt, and left out above"] == "1 (0.5%)"
    assert everyone["CRP: <5"] == "50 (25.0%)" and everyone["Patients with such a row"][:3] == "100"
    assert not everyone.index.str.contains("missing").any()

    coded = core.read_cohort(CLINIC / "clinic-years.xlsx")
    weights = coded.frame["Weight (kg)"]
    everyone = tables.table_one(coded, ["Weight (kg)"], None).All
    assert everyone[1].endswith(f"to {weights[weights < 999].quantile(0.75):.3g})")
    assert everyone[2].startswith(f"{(weights == 999).sum()} ")

    below = core.read_cohort(CLINIC / "troponin-mostly-below.csv")
    assert tables.table_one(below, ["Troponin"], None).All[1] == "<0.01 (<0.01 to <0.01)"


@pytest.mark.parametrize(("event", "before"), [("1", "Yes"), ("0", "No")])
def test_who_changed_follows_the_event_and_counts_patients(event, before):
    patients = pd.read_csv(CLINIC / "visits.csv").groupby("Hospital No")
    had = patients["Pain before"].first() == before
    has = patients["Pain after"].last() == int(event)
    found = rates.changes(visits(), "Pain after", event, "Pain before")
    assert [[found.never, found.regained], [found.lost, found.kept]] == (
        pd.crosstab(had, has).to_numpy().tolist()
    )


@given(st.lists(st.none() | st.integers(-(10**5), 10**5), min_size=1), st.integers(0, 4))
def test_an_untouched_filter_drops_no_row(values, decimals):
    column = pd.Series([34, *values], dtype=float) / 10**decimals
    cohort = core.read_cohort(pd.DataFrame({"K": column, "Ward": ["A", *[None] * len(values)]}))
    low, high, _ = round_range(cohort, "K")
    assert low < high and filtered(cohort, {"K": (low, high), "Ward": ["A"]}) is cohort


def test_a_filter_keeps_the_value_at_its_end():
    cohort = core.read_cohort(pd.DataFrame({"K": [3.3, 3.4, 3.5]}))
    assert filtered(cohort, {"K": (34 * 0.1, 4.0)}).frame.K.tolist() == [3.4, 3.5]


def test_a_shared_tables_percentages_do_not_count_hidden_gaps():
    grades = ["good"] * 50 + ["fair"] * 38 + ["poor"] * 11 + [None]
    cohort = core.read_cohort(pd.DataFrame({"Grade": grades, "Age": np.arange(100)}))
    shown = tables.table_one(cohort, ["Grade"], None, fewest=5).set_index("Characteristic").All
    assert (shown["Grade: fair"], shown["Grade: missing"]) == ("38 (38.0%)", "hidden")


@pytest.mark.parametrize("counts", [[12, 13], [40, 40, 40], [3, 9, 30, 1, 14]])
def test_a_few_counts_are_no_surer_than_poisson_or_student_allows(counts):
    counts = np.array(counts, float)
    n = len(counts)
    summary = Rate("mean", "", counts, counts=counts, exposures=np.ones(n))
    mean, lower, upper = summary.of(np.arange(n), np.ones(n), n)
    poisson = sm.GLM(counts, np.ones(n), sm.families.Poisson()).fit().conf_int()[0]
    student = stats.t.interval(0.95, n - 1, np.log(mean), stats.sem(counts) / mean + 1e-12)
    widest = max(poisson, student, key=np.ptp)
    assert (mean, lower, upper) == pytest.approx((counts.mean(), *np.exp(widest)), rel=1e-4)
