"""A needless question is a fault too. And what is proposed is only what is evident."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.cohort import odd_values
from core.cohort.examples import EXAMPLES
from core.study import editing
from core.study.proposal import propose_roles
from core.study.questions import open_questions
from core.study.roles import Roles
from core.study.said_back import said_back

from .conftest import CASES, CLINIC, MESSY, REFERENCE, needs_reference

ORDINARY = {
    "CRP": lambda rng, n: rng.lognormal(1, 1.6, n).round(1) + 0.1,
    "Cost": lambda rng, n: (1000 * rng.pareto(1.2, n)).round(2),
    "Seizures": lambda rng, n: rng.negative_binomial(0.5, 0.05, n),
    "Admissions": lambda rng, n: rng.poisson(0.1, n),
    "Pack years": lambda rng, n: rng.binomial(1, 0.6, n) * rng.gamma(1.5, 15, n).round(),
    "Change": lambda rng, n: rng.standard_t(3, n).round(2),
    "Barthel": lambda rng, n: 5 * rng.integers(0, 21, n),
    "Age": lambda rng, n: rng.integers(0, 100, n),
    "Age in months": lambda rng, n: rng.integers(1, 216, n),
    "Dose": lambda rng, n: rng.choice([0, 1, 10, 100, 1000], n),
    "Share": lambda rng, n: rng.beta(0.5, 3, n),
}


@pytest.mark.parametrize("rows", [30, 300, 8000])
def test_ordinary_columns_seldom_raise_a_question(rows):
    asked = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame({name: draw(rng, rows) for name, draw in ORDINARY.items()})
        cohort = core.read_cohort(data.assign(y=np.arange(rows) % 2))
        asked += [question.text for question in open_questions(cohort, Roles("y", ("CRP",)))]
        asked += [doubt.text for doubt in cohort.doubts(ORDINARY)]
    assert len(asked) <= 0.005 * 40 * len(ORDINARY), asked


@given(st.integers(0, 999), st.sampled_from([50, 500, 20_000]), st.sampled_from([10, 1000, 0.01]))
def test_a_slipped_decimal_point_is_found(seed, rows, slip):
    weights = np.random.default_rng(seed).normal(75, 10, rows).round(1)
    weights[7] = 80 * slip
    assert odd_values.strays(weights) == [80 * slip]


@pytest.mark.parametrize("rows", [60, 600, 20_000])
def test_rows_that_coincide_by_chance_raise_nothing_and_copies_do(rows):
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, rows)
    data = pd.DataFrame({"Age": age, "Months": 12 * age, "Dose": rng.integers(0, 4, rows)})
    data["y"] = rng.integers(0, 2, rows)
    roles = Roles("y", ("Age",))
    assert open_questions(core.read_cohort(data), roles) == []
    data["Lab"] = rng.normal(size=rows).round(5)
    twice = core.read_cohort(pd.concat([data, data[: rows // 3]]))
    assert [question.kind for question in open_questions(twice, roles)] == ["duplicates"]


def test_a_site_or_a_banded_measurement_is_not_taken_for_the_patient():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Unit": rng.integers(0, 60, 600), "Pulse": rng.integers(50, 120, 600)})
    data = data.assign(Fast=data.Pulse > 90, Age=rng.integers(20, 80, 600), y=np.arange(600) % 2)
    for order in ("Unit", "Pulse"):
        cohort = core.read_cohort(data.sort_values(order))
        assert open_questions(cohort, Roles("y", ("Age",))) == []


def test_follow_up_that_is_the_same_for_all_raises_nothing():
    data = pd.read_csv(CLINIC / "censored-follow-up.csv").assign(**{"Follow-up (months)": 60})
    assert core.fit(data, "Death", ["Age", "Arm"]).n == 400


@needs_reference
@pytest.mark.parametrize("name", CASES)
def test_the_reference_cases_raise_only_their_follow_up(name):
    case = CASES[name]
    cohort = core.read_cohort(REFERENCE / case["file"])
    keywords = {
        key: case[key]
        for key in ("outcome", "predictors", "categorical", "event", "bounds")
        if key in case
    }
    asked = open_questions(cohort, Roles.from_keywords(keywords, list(cohort.kinds)))
    refused = [question.kind for question in asked if not question.has_default]
    assert refused == (["time"] if name == "flchain" else [])


@needs_reference
def test_no_outcome_is_proposed_where_none_is_evident():
    cohort = core.read_cohort(REFERENCE / "birthwt.csv")
    roles = propose_roles(cohort)
    assert roles.outcome == "" and roles.categorical == ("race",)


def test_roles_are_proposed_without_ids_dates_or_later_measurements(demonstration):
    clean = pd.read_csv(MESSY / "clean.csv")
    notes = [f"note {i}" for i in range(120)]
    cohort = core.read_cohort(clean.assign(Seen="2024-03-14", Note=notes, Week2=clean.Dose * 2))
    roles = propose_roles(cohort)
    assert (roles.outcome, roles.predictors) == ("Control-After", ("Age", "Dose"))
    assert editing.may_be_from_before(cohort, roles) == ["Site"]
    roles = propose_roles(demonstration)
    assert (roles.baseline, roles.design) == ("Control-Before", "observational")


def test_the_design_is_asked_whenever_there_is_a_treatment_and_only_then(demonstration):
    roles = propose_roles(demonstration)
    assert [question.kind for question in open_questions(demonstration, roles)] == ["design"]
    untreated = editing.with_role(demonstration, roles, "Dose", "predictor")
    assert open_questions(demonstration, untreated) == []
    assert untreated.as_shown().resolved(list(demonstration.kinds)).treatment is None


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 10)), max_size=12))
def test_each_column_has_the_role_that_it_was_last_given(demonstration, edits):
    roles = propose_roles(demonstration)
    for column, place in edits:
        name = list(demonstration.kinds)[column]
        possible = editing.possible_roles(demonstration, name)
        role = possible[place % len(possible)]
        roles = editing.with_role(demonstration, roles, name, role)
        assert editing.role_of(roles, name) == role
        used = [name for name in (*roles.modelled, *roles.about_rows.values()) if name]
        assert len(used) == len(set(used))
        assert {roles.treatment, roles.baseline} - {None} <= set(roles.inputs)


def test_a_file_is_said_back():
    cohort = core.read_cohort(CLINIC / "dose-999.xlsx", missing=999)
    assert said_back(cohort, propose_roles(cohort), True, True) == (
        "300 patients, one row each. Outcome: Responded, Yes in 154. Treatment: Dose, 0 to "
        "500 mg. Not randomised. Known before treatment: Age (years). Rows with no Dose (mg) will "
        "be left out: 25. Rows with other gaps will still be used: 2."
    )
    cohort = core.read_cohort(CLINIC / "events-of-total.csv")
    roles = editing.with_role(cohort, propose_roles(cohort), "Total", "out_of")
    deaths = cohort.frame.Deaths.sum()
    opening = f"3,000 patients, counted in 15 rows. Outcome: Deaths, Yes in {deaths}."
    assert said_back(cohort, roles, True, False).startswith(opening)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.file_name)
def test_an_example_is_what_its_generator_draws_and_needs_only_its_design(example):
    pd.testing.assert_frame_equal(pd.read_csv(example.path), example.draw(), check_dtype=False)
    cohort = core.read_cohort(example.path)
    asked = [asked.kind for asked in open_questions(cohort, propose_roles(cohort))]
    others = {"example-follow-up.csv": ["event"], "example-seizures.csv": ["exposure"]}
    assert asked == [*others.get(example.file_name, []), "design"]


def ordinary_patients(rows=600):
    rng = np.random.default_rng(0)
    columns = {"Age": rng.integers(30, 80, rows), "Pain": rng.integers(0, 11, rows)}
    return pd.DataFrame(columns | {"Died": rng.integers(0, 2, rows)}), rng


EXTRA_COLUMNS = {
    "a tumour's stage": lambda rng: {"N": rng.integers(0, 4, 600)},
    "a tumour's size": lambda rng: {"size": rng.integers(11, 60, 600)},
    "a total score": lambda rng: {"Total": rng.integers(11, 60, 600)},
    "filtered row numbers": lambda rng: {"No": np.sort(rng.choice(900, 600, replace=False)) + 11},
    "surgeons": lambda rng: {"Surgeon": (who := rng.integers(0, 30, 600)), "Ward": who % 4},
    "body weights": lambda rng: {"weight": rng.normal(80, 15, 600), "PW": rng.normal(9, 1, 600)},
    "objects": lambda rng: {"Codes": [[1, 2]] * 600, "Z": [1j] * 600, "Far": [np.inf, 1] * 300},
    "many counts": lambda rng: {f"Gene {i}": rng.integers(0, 200, 600) for i in range(300)},
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("extra", EXTRA_COLUMNS)
@pytest.mark.parametrize("outcome", ["Pain", "Died"])
def test_unused_columns_of_an_ordinary_frame_hold_nothing_up(extra, outcome):
    data, rng = ordinary_patients()
    data = pd.concat([data, pd.DataFrame(EXTRA_COLUMNS[extra](rng))], axis=1)
    fit = core.fit(data, outcome, ["Age"], model="linear")
    assert fit.n == 600 and fit.predict(data[:0]).empty and core.score(fit, data[:0]).empty


def test_cdisc_parameters_that_are_stacked_are_not_fitted_as_one_outcome():
    data, rng = ordinary_patients()
    data = data[["Age"]].assign(
        PARAMCD=["SYSBP", "DIABP"] * 300, AVAL=rng.normal([130, 80] * 300, 9)
    )
    with pytest.raises(core.DataError, match="several different measurements"):
        core.fit(data, "AVAL", ["Age"])
    assert core.fit(data[data.PARAMCD == "SYSBP"], "AVAL", ["Age"]).n == 300
    assert core.fit(data, "AVAL", ["Age", "PARAMCD"]).n == 600
