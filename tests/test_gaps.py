"""Rows with gaps, new patients with gaps, and patients with no outcome."""

import json

import jax
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import core
from benchmarks.patchy_truths import PREDICTORS, gappy
from core.consult.consultation import Consultation
from core.engine.gaps.mixture import WithGaps
from core.engine.layout import lay_out
from core.engine.peak import find_peak
from core.evaluation.analysis import Analysis
from core.evaluation.folds import assign_folds, cross_validate
from core.evaluation.missing_outcomes import missing_outcomes
from core.exploration.gaps import gap_patterns
from core.posterior.problems import outcome_problem
from core.study.settings import Settings
from core.study.study import Study

from .conftest import LINE, REFERENCE, compiled, needs_reference


def analysis_of(data, predictors=PREDICTORS, **keywords):
    return Analysis.of(Study.from_keywords(data, "y", predictors, keywords))


@pytest.fixture(scope="module")
def cohort():
    return gappy(600, seed=0)[0]


@pytest.fixture(scope="module")
def fit(cohort):
    return core.fit(cohort, "y", PREDICTORS)


@needs_reference
def test_pima_is_within_half_a_standard_error_of_mice():
    case = json.loads((REFERENCE / "more-cases.json").read_text())["pima_gaps"]
    cohort = core.read_cohort(REFERENCE / case["file"])
    fit = core.fit(cohort, "type", case["predictors"], model="linear")
    mice = pd.DataFrame({name: case["reference"][name] for name in ("estimate", "se")})
    assert fit.n == 300
    assert ((fit.coefficients.estimate - mice.estimate) / mice.se).abs().max() < 0.5
    assert (fit.coefficients.se / mice.se).between(0.8, 1.1).all()


def test_the_mixture_has_jaxs_score_and_nearly_its_information(cohort):
    problem = outcome_problem(analysis_of(cohort, design="randomised").sample, seed=0)
    plain = lay_out(problem, Settings("linear"))
    likelihood = WithGaps(plain.model, plain.rows, True, problem.imputations)
    theta = find_peak(likelihood).expansion.theta
    rows, model = likelihood.sampled(), plain.model

    def log_likelihood(theta):
        complete = model.outcome.distribution(model.eta(theta, rows.design)).log_prob(rows.y[0])
        return complete.sum() + rows.mixtures.log_likelihood(model, theta)

    found = likelihood.expand(theta)
    assert found.value == pytest.approx(float(compiled(log_likelihood)(theta)))
    np.testing.assert_allclose(found.score, compiled(jax.grad(log_likelihood))(theta), atol=1e-8)
    np.testing.assert_allclose(likelihood.row_scores(theta).sum(axis=1), found.score, atol=1e-8)
    exact = np.diag(np.linalg.inv(-compiled(jax.hessian(log_likelihood))(theta)))
    np.testing.assert_allclose(np.diag(np.linalg.inv(found.information)), exact, rtol=0.1)


def test_a_gap_costs_what_a_normal_model_says():
    """With half of x missing at random, its slope is about as sure as the other half makes it."""
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 2000))
    data = pd.DataFrame({"x": np.where(np.arange(2000) % 2, x, np.nan), "z": z})
    data["y"] = 0.2 * x + z + rng.normal(size=2000)
    found = core.fit(data, "y", ["x", "z"], model="linear", family="normal").coefficients.se
    assert found.tolist()[1:] == pytest.approx([1000**-0.5, 2000**-0.5], rel=0.08)


def test_many_gaps_share_the_error_of_what_they_are_expected_to_be():
    """Rows that lack x tell of z's slope only as well as the others tell how x goes with z."""
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 2000))
    data = pd.DataFrame({"x": np.where(np.arange(2000) % 10, np.nan, x), "z": z})
    data["y"] = rng.normal(x + z, 0.5)
    found = core.fit(data, "y", ["x", "z"], model="linear", family="normal").coefficients.se["z"]
    information = 200 / 0.25 + 1 / (1.25 / 1800 + 1 / 200)
    assert found == pytest.approx(information**-0.5, rel=0.15)


def slopes_of(simulate, name, runs, predictors, **keywords):
    """The mean estimate, and the mean standard error over the estimates' own."""
    cohorts = (simulate(np.random.default_rng(seed)) for seed in range(runs))
    fits = (core.fit(data, "y", predictors, model="linear", **keywords) for data in cohorts)
    found = pd.DataFrame(fit.coefficients.loc[name] for fit in fits)
    return found.estimate.mean(), found.se.mean() / found.estimate.std()


def test_an_interval_allows_for_gaps_that_hide_most_events():
    def simulate(rng):
        x = rng.normal(size=1500)
        y = rng.random(1500) < expit(x - 3)
        return pd.DataFrame({"x": np.where(rng.random(1500) < 0.2 + 0.55 * y, np.nan, x), "y": y})

    slope, error_ratio = slopes_of(simulate, "x", 40, ["x"])
    assert slope == pytest.approx(1, abs=0.1) and 0.8 < error_ratio < 1.3


def test_gaps_with_competing_events_leave_a_hazard_ratio_whole():
    def simulate(rng):
        x = rng.normal(size=1000)
        times = np.array(
            [rng.exponential(np.exp(-x)), rng.exponential(np.exp(x)), np.full(1000, 3)]
        )
        status = np.array([1, 2, 0])[times.argmin(axis=0)]
        gappy = np.where(rng.random(1000) < 0.4, np.nan, x)
        return pd.DataFrame({"x": gappy, "y": status, "Years": times.min(axis=0)})

    slope, _ = slopes_of(simulate, "x", 6, ["x"], time="Years", event=1, censored=0)
    assert slope == pytest.approx(1, abs=0.09)


def test_a_gappy_confounder_that_differs_by_site_makes_no_effect():
    def simulate(rng):
        site = rng.integers(15, size=1500)
        x = rng.normal(1.5 * rng.normal(size=15)[site])
        data = pd.DataFrame({"Site": site, "Drug": 1 * (rng.random(1500) < expit(x))})
        y = rng.normal(x + 2 * rng.normal(size=15)[site])
        return data.assign(x=np.where(rng.random(1500) < 0.4, np.nan, x), y=y)

    roles = {"treatment": "Drug", "site": "Site", "family": "normal"}
    drug, x = (slopes_of(simulate, name, 6, ["x"], **roles)[0] for name in ("Drug", "x"))
    assert (drug, x) == pytest.approx((0, 1), abs=0.06)


def test_gaps_are_filled_along_a_curve():
    rng = np.random.default_rng(0)
    age = rng.uniform(-1, 1, 1000)
    marker = rng.normal(np.cos(4 * age), 0.1)
    data = pd.DataFrame({"a": age, "m": marker, "y": rng.random(1000) < expit(marker)})
    problem = outcome_problem(analysis_of(data.assign(m=data.m[:700]), ["a", "m"]).sample, seed=0)
    assert (problem.x[1, 700:] - marker[700:]).std() < 0.2


def test_a_total_may_have_gaps_beside_its_parts():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(20, 40, (300, 2)), columns=["Left", "Right"])
    data["Total"] = (data.Left + data.Right).mask(data.index % 20 == 0)
    data["y"] = rng.random(300) < expit((data.Left + data.Right - 60) / 10)
    fit = core.fit(data, "y", ["Left", "Right", "Total"])
    known, unknown = fit.predict({"Left": 35, "Right": 30, "Total": [65, None]}).estimate
    assert fit.converged and unknown == pytest.approx(known, abs=0.01)


def test_a_u_shaped_effect_survives_its_gaps():
    recorded, whole = gappy(3000, seed=0, curved=True)
    fits = (core.fit(data, "y", PREDICTORS) for data in (recorded, whole))
    with_gaps, without = ((fit.predict(whole).estimate - whole.p).std() for fit in fits)
    assert with_gaps < 1.3 * without


def test_a_patients_answer_does_not_depend_on_who_else_is_asked(fit, cohort):
    together = fit.predict(cohort[:30])
    alone = pd.concat(fit.predict(cohort[row : row + 1]) for row in range(30))
    pd.testing.assert_frame_equal(together, alone, rtol=1e-9)


def test_a_misspelt_column_is_not_taken_as_unknown(fit, cohort):
    with pytest.raises(core.DataError, match="have 'Presure', and the model's is 'Pressure'"):
        fit.predict(cohort.rename(columns={"Pressure": "Presure"}))


def test_an_unknown_predictor_is_averaged_over():
    recorded, whole = gappy(20_000, seed=1)
    fit, whole = core.fit(recorded, "y", PREDICTORS), whole[:2000]
    for name in ("Marker", "Smoker"):
        said = fit.predict(whole.drop(columns=name))
        assert said.estimate.equals(fit.predict(whole.assign(**{name: np.nan})).estimate)
        slope = sm.OLS(whole.p, sm.add_constant(said.estimate)).fit().params.estimate
        assert abs((said.estimate - whole.p).mean()) < 0.02 and slope == pytest.approx(1, abs=0.06)


def test_a_predictor_that_had_no_gaps_is_still_needed(fit, cohort):
    assert fit.reasons(cohort[:1].assign(Age=np.nan)).tolist() == ["Age is missing."]
    with pytest.raises(core.DataError, match="needs 'Age'"):
        fit.predict(cohort.drop(columns="Age"))


def test_a_scored_list_and_a_handout_say_what_was_unknown(fit, cohort):
    patients = cohort.dropna()[:3].assign(Marker=[2, None, None], Smoker=[1, 1, None])
    assert core.score(fit, patients).unknown.tolist() == ["", "Marker", "Marker, Smoker"]
    assert "Marker: <b>not known</b>" in core.handout(fit, patients.iloc[1].to_dict())
    entered = {"values": {"Marker": None, "Age": None}}
    values = Consultation.of(fit, entered).values
    assert values["Marker"] is None and values["Age"] and values["Pressure"]


def test_a_saved_model_answers_a_patient_with_gaps(fit, cohort):
    again = core.Fit.from_bytes(fit.to_bytes())
    pd.testing.assert_frame_equal(again.predict(cohort[:50]), fit.predict(cohort[:50]))


def test_a_held_out_patients_outcome_fills_none_of_their_gaps(cohort):
    sample = analysis_of(cohort).sample
    folds = assign_folds(sample, 2)
    flipped = analysis_of(cohort.assign(y=np.where(folds == 0, 1 - cohort.y, cohort.y))).sample
    first, second = (
        cross_validate(one, Settings("linear"), folds)[0].predicted.estimate.value[0]
        for one in (sample, flipped)
    )
    assert np.isfinite(first).all() and (first == second)[folds == 0].all()


def test_maximum_likelihood_takes_complete_rows(cohort):
    fit = core.fit(cohort, "y", PREDICTORS, **LINE)
    complete = cohort.dropna()
    peer = sm.Logit(complete.y, sm.add_constant(complete[PREDICTORS])).fit(disp=0)
    assert fit.n == len(complete) and fit.log_likelihood == pytest.approx(peer.llf)
    on_the_page = analysis_of(cohort).fit("linear", Settings("linear", "mle"))
    assert (on_the_page.n, on_the_page.log_likelihood) == (fit.n, pytest.approx(peer.llf))


@settings(max_examples=15)
@given(
    seed=st.integers(0, 10_000), share=st.sampled_from([0.02, 0.3, 0.7]), rows=st.integers(40, 120)
)
def test_any_column_may_have_gaps(seed, share, rows):
    rng = np.random.default_rng(seed)
    columns = {
        "Level": rng.choice(["a", "b", "c"], rows, p=[0.6, 0.37, 0.03]),
        "Flag": rng.choice([1.0, 2.0], rows),
        "Share": rng.random(rows).round(1),
        "Stage": rng.integers(0, 4, rows).astype(float),
        "Same": np.ones(rows),
    }
    names = rng.choice(list(columns), rng.integers(1, 4), replace=False).tolist()
    data = pd.DataFrame(columns).mask(rng.random((rows, 5)) < share)
    data = data.assign(y=np.arange(rows) % 2, Dose=rng.random(rows))
    try:
        fit = core.fit(data, "y", [*names, "Dose"])
    except core.DataError as error:
        assert "too few to learn from" in str(error) or "blank" in str(error).lower()
        return
    said = fit.predict(data.assign(Same=1))
    assert fit.n == rows and fit.converged
    # A model knows no category of under five patients by name.
    is_rare = data.Level.map(data.Level.value_counts()).lt(5) & ("Level" in names)
    assert said.estimate.isna().equals(is_rare)
    said = said[~is_rare]
    assert ((said.lower <= said.estimate) & (said.estimate <= said.upper)).all()


def test_the_pattern_of_gaps():
    data = pd.DataFrame({"a": [1, None, None, 4, None], "b": [1, None, 3, 4, None], "c": range(5)})
    patterns = gap_patterns(core.read_cohort(data), ["c", "b", "a"])
    found = dict(zip(map(tuple, patterns.is_missing.tolist()), patterns.rows, strict=True))
    assert patterns.titles == ["a", "b"]
    assert found == {(False, False): 2, (True, True): 2, (True, False): 1}


def test_patients_with_no_outcome_are_counted_by_arm_and_can_move_the_benefit():
    rng = np.random.default_rng(0)
    arm = np.repeat(["Placebo", "Drug"], 1000)
    y = np.tile(np.arange(1000) % 10, 2) < np.where(arm == "Drug", 5, 2)
    data = pd.DataFrame({"Age": rng.uniform(30, 80, 2000), "Arm": arm, "y": y.astype(float)})
    data.loc[np.r_[:100, 1000:1300], "y"] = np.nan
    analysis = analysis_of(data, ["Age", "Arm"], good=True)
    fit = analysis.chosen_fit()
    found = missing_outcomes(fit, analysis.sample, focus=0)
    assert found.counted in fit.notes
    assert "300 of 1,000 patients with Arm Drug and 100 of 1,000" in found.counted
    worse_with_drug = 0.3 * (1 / 3 - 0.5) - 0.1 * (expit(np.log(0.25 * 2)) - 0.2)
    benefits = pd.concat([found.moderate, found.extreme]).iloc[:, 0] / 100
    assert benefits.iloc[0] == pytest.approx(0.3, abs=0.005)
    assert benefits["did worse with treatment, and better with the control"] == pytest.approx(
        0.3 + worse_with_drug, abs=0.005
    )
    assert benefits.iloc[-2:].tolist() == pytest.approx([0.65 - 0.18, 0.35 - 0.28], abs=0.005)


def test_missed_visits_and_side_effects_are_counted_by_arm():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"id": np.arange(400) // 4, "Arm": np.repeat(["Placebo", "Drug"], 200)})
    data["y"], data["Harm"] = 1.0 * (rng.random((2, 400)) < 0.4)
    data.loc[(data.Arm == "Drug") & (data.index % 4 > 0), "y"] = np.nan
    data.loc[:9, "Harm"] = np.nan
    analysis = analysis_of(data, ["Arm"], harm="Harm")
    fit = analysis.chosen_fit()
    assert "'y' was not recorded for 150 of 200 visits with Arm Drug" in " ".join(fit.notes)
    assert "'Harm' was not recorded for 0 of 200 visits with Arm Drug and 10" in " ".join(fit.notes)
    assert np.ptp(missing_outcomes(fit, analysis.sample, 0).extreme) == pytest.approx(75)
