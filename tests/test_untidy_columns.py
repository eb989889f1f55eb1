"""Columns that are a little untidy, and the values that they must still be read as."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.cohort.grades import higher_is_better
from core.cohort.reader import read_cohort
from core.cohort.variable import Variable
from core.errors import DataError
from core.study.harm import prepare_harm
from core.study.imbalance import imbalanced_and_left_out
from core.study.intake import read_like
from core.study.preparing import prepare
from core.study.roles import Roles
from core.study.source import Source
from core.study.study import Study
from pages.set_up.column_table import _markable


def as_csv(columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def read_column(cells, **options):
    return read_cohort(as_csv({"Row": range(len(cells)), "Value": cells}), **options).frame.Value


def trial(**columns):
    rng = np.random.default_rng(0)
    usual = {"Cured": rng.integers(0, 2, 240), "Arm": rng.choice(["Drug", "Placebo"], 240)}
    return pd.DataFrame(usual | columns)


@pytest.mark.parametrize("spelling", ["Drug.", "Ｄｒｕｇ", "Drug\u200b", "ＤＲＵＧ．"])
def test_a_full_stop_or_wide_letters_make_no_new_category(spelling):
    values = read_column(["Drug", "Placebo"] * 5 + [spelling])
    assert values.value_counts().to_dict() == {"Drug": 6, "Placebo": 5}
    assert Variable("Arm", levels=("Placebo", "Drug")).code(spelling) == 1


def test_a_spelling_that_is_declared_missing_takes_no_other_with_it():
    values = read_column(["Drug", "Placebo"] * 5 + ["Drug.", "drug."], missing=["Drug."])
    assert values.value_counts().to_dict() == {"Drug": 5, "Placebo": 5}


@pytest.mark.parametrize(
    "labels",
    [["HER2+", "HER2-"], ["x10²", "x102"], ["AA", "Aa", "aa"], ["AA", "Aa", "aa", "Failed"]],
)
def test_labels_that_mean_different_things_stay_apart(labels):
    assert sorted(read_column(labels * 5).cat.categories) == sorted(labels)


def test_a_short_word_in_two_cases_is_no_genotype():
    assert list(read_column(["No", "No", "no"] * 4).cat.categories) == ["No"]


@pytest.mark.parametrize("mark", ["NA", "9"])
def test_a_flag_that_is_marked_missing_does_not_become_no(mark):
    values = read_column(["1", "", mark] * 4, blank_is_no=["Value"], missing=[9])
    np.testing.assert_array_equal(values, [1, 0, np.nan] * 4)


@pytest.mark.parametrize("form", [as_csv, pd.DataFrame])
def test_rows_whose_id_is_declared_missing_are_not_one_patient(form):
    table = form({"Patient ID": [1, 2, 3, 9999, 9999, 9999], "Age": [50, 61, 72, 43, 54, 65]})
    assert read_cohort(table, missing={"Patient ID": [9999]}).patients == 6


def test_ages_in_whole_years_show_that_ids_start_again_at_each_site():
    ages = np.random.default_rng(0).integers(20, 90, 60)
    columns = {"ID": [*range(30)] * 2, "Site": np.repeat(["A", "B"], 30), "Sex": "F", "Age": ages}
    assert read_cohort(as_csv(columns)).patients == 60


@pytest.mark.parametrize(("kind", "expected"), [("sum", [17, 24]), ("less", [3, -4])])
def test_columns_in_different_units_are_added_in_the_first_ones(kind, expected):
    table = as_csv({"Ward (days)": [10, 10], "Rehabilitation (weeks)": [1, 2]})
    recipe = (kind, "Ward (days)", "Rehabilitation (weeks)")
    assert read_cohort(table, derive={"Both": recipe}).frame.Both.tolist() == expected


@pytest.mark.parametrize(("kind", "expected"), [("first", [4, 5]), ("less", [3, np.nan])])
def test_scores_at_two_times_are_not_rescaled(kind, expected):
    columns = {"Pain at 3 months": [4, np.nan], "Pain at 6 weeks": [1, 5]}
    cohort = read_cohort(as_csv(columns), derive={"Pain": (kind, *columns)})
    np.testing.assert_array_equal(cohort.frame.Pain, expected)


def test_unlike_units_are_not_added():
    table = as_csv({"Stay (days)": [10, 10], "Dose (mg)": [1, 2]})
    with pytest.raises(DataError, match="from mg to days"):
        read_cohort(table, derive={"Both": ("sum", "Stay (days)", "Dose (mg)")})


def test_a_doubt_about_a_converted_value_can_be_answered():
    heights = [*range(150, 190), 1.72, 999]
    table = as_csv({"Height": heights, "Height unit": ["cm"] * 40 + ["m", "m"]})
    source = Source.read(table, "clinic.csv", convert={"Height": "cm"})
    (doubt,) = source.cohort.doubts(["Height"])
    cohort = source.answering(doubt.answers[0].reading).cohort
    assert not cohort.doubts(["Height"])
    np.testing.assert_array_equal(cohort.frame.Height[-2:], [172, np.nan])


def test_a_list_meets_a_threshold_in_the_studys_unit():
    cohort = as_csv({"Height": ["160 cm", "180 cm"], "Cured": [0, 1]})
    source = Source.read(cohort, "clinic.csv", derive={"Tall": ("at least", "Height", 170)})
    patients = Source.read(as_csv({"Age": [50, 60], "Height": ["1.6 m", "1.8 m"]}), "list.csv")
    read = read_like(patients, Study(source, Roles("Cured", ("Tall",))))
    assert read.cohort.frame.Tall.tolist() == ["No", "Yes"]


def test_choices_and_time_points_in_a_name_are_no_unit():
    names = ["Smoker (Y/N)", "Sex (M/F)", "Side (L/R)", "Pain at 2 years", "Albumin (g/L)"]
    assert read_cohort(as_csv(dict.fromkeys(names, (0, 1)))).units == {"Albumin (g/L)": "g/L"}


@pytest.mark.parametrize("harm", ["Non-fatal bleed", "Gram-negative sepsis", "Nausea, no vomiting"])
def test_none_is_never_the_side_effect(harm):
    cohort = read_cohort(trial(Harm=[harm, "None", "None"] * 80))
    sample = prepare(cohort, Roles("Cured", ("Arm",), harm="Harm"))
    assert prepare_harm(sample, "Harm").roles.event == harm


@pytest.mark.parametrize(("name", "expected"), [("Paralysis", None), ("Response", True)])
def test_complete_is_best_only_of_something_good(name, expected):
    assert higher_is_better(name, ["None", "Partial", "Complete"]) is expected


@pytest.mark.parametrize("cells", [[None] * 240, [f"Town {n // 2}" for n in range(240)]])
def test_an_unused_column_of_no_or_very_many_categories_stops_nothing(cells):
    cohort = read_cohort(trial(Town=pd.Categorical(cells)))
    roles = Roles("Cured", ("Arm",), ruled_out=frozenset({"patient_id"}))
    assert imbalanced_and_left_out(prepare(cohort, roles)) == []


def test_a_unit_in_both_the_cell_and_a_column_is_converted_once():
    columns = {"Stay": ["7 days", "2 weeks", "21 days"], "Stay unit": ["days", "weeks", "days"]}
    assert read_cohort(as_csv(columns), convert={"Stay": "days"}).frame.Stay.tolist() == [7, 14, 21]
    with pytest.raises(DataError, match="in one place"):
        read_cohort(as_csv(columns | {"Stay": ["7 days", "2", "21"]}), convert={"Stay": "days"})


@pytest.mark.parametrize("treatment", ["Arm", "Dose"])
def test_a_column_that_says_the_treatment_again_is_not_marked_as_known_before_it(treatment):
    rng = np.random.default_rng(0)
    dose = rng.uniform(1, 2, 100) * (np.arange(100) % 2)
    columns = {
        "Arm": np.where(dose, "Drug", "Placebo"),
        "Dose": dose,
        "y": rng.integers(2, size=100),
    }
    cohort = read_cohort(as_csv(columns | {"Weight": rng.normal(70, 9, 100)}))
    assert _markable(cohort, Roles("y", (treatment,), treatment=treatment)) == {"Weight"}


def test_nor_is_one_that_differs_between_randomised_arms():
    rng = np.random.default_rng(0)
    drug = np.arange(200) % 2
    columns = {
        "Drug": drug,
        "Resistant": drug * (rng.random(200) < 0.6),
        "y": rng.integers(2, size=200),
    }
    cohort = read_cohort(as_csv(columns | {"Weight": rng.normal(70, 9, 200)}))
    roles = Roles("y", ("Drug",), treatment="Drug")
    assert _markable(cohort, roles) == {"Weight", "Resistant"}
    assert _markable(cohort, replace(roles, design="randomised")) == {"Weight"}
