import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

import core
from core.exploration import rates, tables
from core.exploration.filters import filtered
from core.outcomes.choosing import read_outcome
from core.outcomes.outcome import Request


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
    narrowed = filtered(demonstration, {"Age": (20, 30), "Control-Before": ["0"]})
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
    assert hidden.All["Site: C"] == hidden.All["Site: B"] == "hidden"
    assert tables.missing_values(cohort, "y").to_numpy().tolist() == [["Age", 4, 10, 10, 10]]
