"""Curves and scores under censoring, against statsmodels, scikit-survival and R."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sksurv import metrics
from sksurv.util import Surv
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import core
from benchmarks.followed_truths import followed_trial, true_risk
from core.evaluation.calibration import calibrate
from core.evaluation.decisions import at_thresholds
from core.exploration.rates import by_band
from core.outcomes.aalen_johansen import RiskSets
from core.outcomes.scoring import riley
from core.outcomes.scoring.concordance import concordance_influence
from core.outcomes.scoring.risks import JudgedRisks
from core.study.study import Study

from .conftest import LINE, REFERENCE, needs_reference
from .test_time_to_event import ROLES

CASES = json.loads((REFERENCE / "more-cases.json").read_text()) if REFERENCE else {}
FOLLOWED = [name for name, case in CASES.items() if "horizons" in case]
ROWS = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 2), st.integers(0, 4)), min_size=3, max_size=30
)


def judged(data, predicted, horizon):
    statuses, times = data.Status.to_numpy(float), data.Years.to_numpy()
    observed = (statuses == 1) & (times <= horizon)
    return JudgedRisks(
        predicted[None], observed[None] * 1.0, statuses=statuses, times=times, horizon=horizon
    )


def values(scores):
    return {score.name: score.value for score in scores}


def test_curves_equal_statsmodels():
    data = followed_trial("competing", 400, 0).round({"Years": 1})
    peer = CumIncidenceRight(data.Years, data.Status)
    found = core.incidence(data, "Status", "Years", event=1, censored=0, at=peer.times[:-3])
    np.testing.assert_allclose(found.estimate, peer.cinc[0][:-3], atol=1e-12)
    np.testing.assert_allclose(found.se, peer.cinc_se[0][:-3], atol=1e-12)
    data["Status"] = data.Status.clip(0, 1)
    for group, rows in core.incidence(data, "Status", "Years", by="Drug").groupby("group"):
        arm = data[data.Drug == int(group)]
        peer = SurvfuncRight(arm.Years, arm.Status)
        np.testing.assert_allclose(rows.estimate, 1 - peer.surv_prob, atol=1e-12)
        np.testing.assert_allclose(rows.se[:-1], peer.surv_prob_se[:-1], atol=1e-12)
        np.testing.assert_array_equal(rows.at_risk, peer.n_risk)
        assert (rows.lower < rows.estimate).all() and (rows.upper <= 1).all()


def test_median_follow_up_is_the_reversed_curves():
    data = followed_trial("proportional", 501, 1)
    sets = RiskSets.of(data.Years.to_numpy(), data.Status.to_numpy(), np.ones(501))
    assert sets.median_follow_up == SurvfuncRight(data.Years, 1 - data.Status).quantile(0.5)


def test_scores_equal_scikit_survivals():
    data = followed_trial("proportional", 800, 2).query("Years < 10")
    predicted = true_risk("proportional", data, 4).round(2)
    y = Surv.from_arrays(data.Status == 1, data.Years)
    found = values(judged(data, predicted, 4).scores())
    assert found["brier"] == pytest.approx(metrics.brier_score(y, y, 1 - predicted, 4)[1][0])
    assert found["auc"] == pytest.approx(metrics.cumulative_dynamic_auc(y, y, predicted, 4)[0][0])
    harrell = metrics.concordance_index_censored(y["event"], y["time"], predicted)[0]
    assert found["concordance"] == pytest.approx(harrell)
    observed = core.incidence(data, "Status", "Years", at=4).estimate[0]
    assert found["observed_over_expected"] == pytest.approx(observed / predicted.mean())


@given(ROWS)
def test_concordance_counts_every_pair_whatever_the_ties(rows):
    times, statuses, risks = np.array(rows, float).T
    weights = 1.0 + np.arange(len(rows)) % 3
    outlasts = (
        (times > times[:, None]) | (statuses == 2) | ((times == times[:, None]) & (statuses == 0))
    )
    pairs = outlasts * np.outer(weights * (statuses == 1), weights)
    agreeing = (np.sign(risks[:, None] - risks) + 1) / 2
    expected = (pairs * agreeing).sum() / pairs.sum() if pairs.any() else 0.5
    found = concordance_influence(risks, times, statuses, weights)
    assert np.average(found, weights=weights) == pytest.approx(expected)


@given(ROWS, st.integers(1, 7))
def test_the_weighted_share_with_the_event_is_aalen_and_johansens(rows, horizon):
    data = pd.DataFrame(rows, columns=["Years", "Status", "risk"], dtype=float)
    scored = judged(data, data.risk.to_numpy() / 5, horizon)
    curve = RiskSets.of(scored.times, scored.statuses, np.ones(len(rows)))
    assert scored.average(scored.observed[0]) == pytest.approx(
        curve.incidence(np.array(horizon)).value
    )


def test_the_scores_intervals_are_as_wide_as_their_spread_over_cohorts():
    found = []
    for seed in range(150):
        data = followed_trial("competing", 300, seed)
        scores = judged(data, true_risk("competing", data, 4), 4).scores()
        found.append([(score.value, (score.upper - score.lower) / 3.92) for score in scores])
    ratios = np.mean(found, axis=0)[:, 1] / np.std(found, axis=0)[:, 0]
    assert ratios.min() > 0.85 and ratios.max() < 1.25


def test_true_chances_are_calibrated_though_censoring_follows_the_risk():
    data = followed_trial("competing", 20_000, 3, "by age")
    predicted = true_risk("competing", data, 6)
    right = calibrate(scored := judged(data, predicted, 6))
    assert right.slope.value == pytest.approx(1, abs=0.1) and abs(right.intercept.value) < 0.05
    assert (right.bins.observed - right.bins.predicted).abs().max() < 0.04
    assert calibrate(judged(data, predicted / 2, 6)).intercept.lower > 0.7
    expected = np.mean((predicted >= 0.35) * (predicted - (1 - predicted) * 0.35 / 0.65))
    assert at_thresholds(scored.events[0], [0.35])["net benefit"][0] == pytest.approx(
        expected, abs=0.012
    )


def test_each_band_of_the_cohort_has_its_own_curves_figure():
    data = followed_trial("proportional", 600, 4, "by arm")
    roles = {name: value for name, value in ROLES.items() if name not in ("outcome", "predictors")}
    sample = Study.from_keywords(data, "Status", ["Drug"], roles | {"horizon": 8}).sample()
    table = by_band(sample.cohort, sample.outcome.summaries(sample.y)[0], ["Drug"])
    untreated = SurvfuncRight(*data[data.Drug == 0][["Years", "Status"]].to_numpy().T)
    assert table["mean"]["Coded 0"] == pytest.approx(
        1 - untreated.surv_prob[untreated.surv_times <= 8][-1]
    )
    assert np.isnan(table["mean"]["Coded 1"])


def test_rileys_size_follows_his_steps_from_a_concordance():
    d = 5.5 * 0.2 + 10.26 * 0.2**3
    royston = np.pi / 8 * d**2 / (np.pi**2 / 6 + np.pi / 8 * d**2)
    o_quigley = -(np.pi**2) / 6 * royston / ((1 - np.pi**2 / 6) * royston - 1)
    cox_snell = 1 - np.exp(0.3 * np.log(1 - o_quigley))
    assert riley.r_squared_of_concordance(0.7, event_share=0.3) == pytest.approx(cox_snell)


def test_another_hospital_is_checked_in_the_models_unit_and_at_any_time():
    fit = core.fit(followed_trial("competing", 2000, 5), **ROLES)
    other = followed_trial("competing", 2000, 6)
    found = core.validate_externally(fit, other, at=3)
    assert values(found.scores)["observed_over_expected"] == pytest.approx(1, abs=0.12)
    in_days = other.assign(Years=365.25 * other.Years).rename(columns={"Years": "Until"})
    with pytest.raises(core.DataError, match="time_unit='days'"):
        core.validate_externally(fit, in_days, at=3, time="Until")
    again = core.validate_externally(fit, in_days, at=3, time="Until", time_unit="days")
    assert values(again.scores) == pytest.approx(values(found.scores))
    short = other.assign(Status=other.Status * (other.Years < 2), Years=other.Years.clip(0, 2))
    with pytest.raises(core.DataError, match="cannot be checked by 3 years"):
        core.validate_externally(fit, short, at=3)


def test_models_are_compared_and_reported_at_the_horizon():
    data = followed_trial("competing", 600, 7)
    table = core.compare(data, **ROLES, models=["linear", "auto"], folds=3, horizon=3).table
    assert table.brier["auto"] < table.brier["no model"] and table.concordance["no model"] == 0.5
    report = core.report(data, **ROLES, folds=3, horizon=3)
    for words in ("by 3 years", "Aalen-Johansen", "Hazard ratio", "hold over time", "--horizon 3"):
        assert words in report


# Against R


def read(name):
    case = CASES[name]
    keys = ("outcome", "time", "event", "censored", "predictors", "categorical")
    roles = {key: case[key] for key in keys if key in case}
    data = pd.read_csv(REFERENCE / case["file"])
    return case, data.dropna(subset=case["predictors"]).reset_index(drop=True), roles


@needs_reference
@pytest.mark.parametrize("name", FOLLOWED)
def test_curves_equal_rs_and_the_mean_chance_is_near_them(name):
    case, data, roles = read(name)
    reference = case["reference"]
    status = {key: roles[key] for key in roles if key not in ("predictors", "categorical")}
    everyone = pd.read_csv(REFERENCE / case["file"]) if "censored" in case else data
    curve = core.incidence(everyone, at=case["horizons"], **status)
    expected = reference.get("kaplan_meier_risk") or reference["aalen_johansen_progression"]
    np.testing.assert_allclose(curve.estimate, expected, atol=1e-6)
    np.testing.assert_allclose(curve.se, reference.get("kaplan_meier_se", curve.se), atol=1e-6)
    for fit in (core.fit(data, **roles), core.fit(data, **roles, **LINE)):
        means = [fit.predict(data, at).estimate.mean() for at in case["horizons"]]
        assert (np.abs(means - curve.estimate) < 2 * curve.se).all()


@needs_reference
@pytest.mark.parametrize("name", FOLLOWED)
def test_linear_hazard_ratios_are_within_a_quarter_of_coxs_standard_error(name):
    case, data, roles = read(name)
    if name == "colon":
        data["rx"] = data.rx.replace({"Obs": "Control"})  # R's first level.
    fit = core.fit(data, **roles, **LINE)
    fits = [
        found
        for key, found in case["reference"].items()
        if isinstance(found, dict) and "se" in found
    ]
    estimates, errors = (
        np.array([v for cox in fits for v in cox[key].values()]) for key in ("estimate", "se")
    )
    assert (np.abs(fit.coefficients.estimate - estimates) < errors / 4).all()
    if harrell := case["reference"].get("cox_harrell_c"):
        risks = fit.predict(data, case["horizons"][0]).estimate.to_numpy()
        statuses = (data[case["outcome"]] == case["event"]).to_numpy() * 1.0
        pairs = concordance_influence(
            risks, data[case["time"]].to_numpy(), statuses, np.ones(len(data))
        )
        assert pairs.mean() == pytest.approx(harrell, abs=0.003)


@needs_reference
def test_the_effects_that_change_in_veteran_are_those_that_r_finds():
    _, data, roles = read("veteran")
    words = core.fit(data, **roles, **LINE).effect_checks
    changing = {term.split(":")[0] for term in words.index[words.str.startswith("Changes")]}
    assert changing == {"celltype", "karno"}
