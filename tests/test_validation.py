from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics

import core
from benchmarks.truths import trial
from core.evaluation import gallery
from core.evaluation.calibration import calibrate
from core.evaluation.decisions import at_thresholds
from core.evaluation.folds import assign_folds, cross_validate
from core.evaluation.stability import resampled
from core.evaluation.subgroups import by_subgroup, regions
from core.study.study import Study
from core.terms.shapes import SHAPES

from .conftest import IHH, MESSY

TRIAL = {"outcome": "y", "predictors": ["Age", "Dose"]}


def set_up(data, outcome, predictors, keywords):
    study = Study.from_keywords(data, outcome, predictors, keywords)
    return study.sample(), study.settings


@pytest.fixture(scope="module")
def curved():
    return core.compare(trial("rising then falling", 1000, 0), **TRIAL)


def test_scores_equal_scikit_learn(curved):
    judged, row = curved.judged["auto"], curved.table.loc["auto"]
    y, chance = judged.observed[0], judged.predicted[0]
    assert row.log_loss == pytest.approx(metrics.log_loss(y, chance))
    assert row.brier == pytest.approx(metrics.brier_score_loss(y, chance))
    assert row.auc == pytest.approx(metrics.roc_auc_score(y, chance))
    assert row.accuracy == pytest.approx(metrics.accuracy_score(y, chance > 0.5))
    at = at_thresholds(judged, [0.3]).iloc[0]
    assert at.sensitivity == pytest.approx(metrics.recall_score(y, chance >= 0.3))
    assert at["positive predictive value"] == pytest.approx(
        metrics.precision_score(y, chance >= 0.3)
    )


def test_the_auc_interval_is_as_wide_as_a_bootstraps(curved):
    judged, row = curved.judged["auto"], curved.table.loc["auto"]
    draws = np.random.default_rng(0).integers(1000, size=(400, 1000))
    spread = np.std(
        [
            metrics.roc_auc_score(judged.observed[0, rows], judged.predicted[0, rows])
            for rows in draws
        ]
    )
    assert row.auc_upper - row.auc_lower == pytest.approx(3.92 * spread, rel=0.1)


def test_calibration_equals_statsmodels(curved):
    judged, family = curved.judged["neural"], sm.families.Binomial()
    y, x, found = judged.observed[0], logit(judged.predicted[0]), calibrate(judged)
    assert found.slope.value == pytest.approx(
        sm.GLM(y, sm.add_constant(x), family).fit().params[1], abs=1e-5
    )
    assert found.intercept.value == pytest.approx(
        sm.GLM(y, np.ones_like(x), family, offset=x).fit().params[0], abs=1e-5
    )


def test_subgroups_add_up_to_the_whole(curved):
    groups = by_subgroup(curved, "auto", "Dose")
    assert np.average(groups.log_loss, weights=groups.rows) == pytest.approx(
        curved.table.log_loss["auto"], abs=1e-3
    )


def test_the_verdict_follows_the_truth(curved):
    assert (
        curved.recommended != "linear" and "clearly better than a straight line" in curved.verdict
    )
    quick = {"models": ["linear", "auto"]}
    assert (
        "cannot tell them apart"
        in core.compare(trial("straight", 1000, 0), **TRIAL, **quick).verdict
    )
    flat = core.compare(trial("no effect", 2000, 0), **TRIAL, **quick)
    assert "No model predicts" in flat.verdict and abs(flat.table.auc["auto"] - 0.5) < 0.06


@pytest.mark.parametrize("model", [*SHAPES, "joint"])
def test_a_folds_labels_cannot_reach_its_own_predictions(model):
    keywords = {"optional": ["X3"]} if model == "joint" else {"model": model}
    sample, settings = set_up(trial("saturating", 300, 0, 3), "y", ["Age", "Dose"], keywords)
    folds = assign_folds(sample, 3)
    flipped = replace(sample, y=np.where(folds == 0, 1 - sample.y, sample.y))
    first, second = (
        cross_validate(version, settings, folds)[0].predicted.estimate.value[0]
        for version in (sample, flipped)
    )
    np.testing.assert_array_equal(first[folds == 0], second[folds == 0])
    assert (first != second)[folds != 0].all()


def test_folds_are_stratified_and_keep_a_patient_together():
    sample, _ = set_up(core.read_cohort(MESSY / "repeated-patients.csv"), *IHH.values(), {})
    folds = assign_folds(sample)
    assert len(set(zip(sample.patients, folds, strict=True))) == 120
    assert np.ptp(np.bincount(folds, sample.y[0])) <= 3


def test_a_category_absent_from_a_fold_is_survived_and_a_failed_fold_is_counted():
    data = trial("straight", 200, 0).assign(Site="A")
    data.loc[[data.y.idxmax(), *data.index[data.y == 0][:4]], "Site"] = "B"
    sample, settings = set_up(data, "y", ["Dose", "Site"], {})
    folds = np.where(data.Site == "B", 0, data.index % 2)
    assert cross_validate(sample, settings, folds)[0].succeeded.all()
    strict = core.compare(data, "y", ["Dose", "Site"], models=["linear"], method="mle")
    assert strict.table.failed_folds["linear"] > 0 and "'Site'" in strict.failures[0]


def test_resampling_spreads_about_as_far_as_the_interval():
    data, patient = trial("straight", 500, 0), {"Age": 50, "Dose": 0.5}
    fit = core.fit(data, **TRIAL, model="linear")
    spread = resampled(fit, set_up(data, *TRIAL.values(), {})[0], patient, 200).std()
    assert fit.predict(patient).eval("upper - lower")[0] == pytest.approx(3.92 * spread, rel=0.15)


def test_a_line_fails_on_rings():
    assert (
        gallery.exhibit("Rings", "linear").accuracy
        < 0.6
        < 0.9
        < gallery.exhibit("Rings", "neural").accuracy
    )


def test_it_does_best_where_the_outcome_is_sure_and_worst_at_a_toss_up():
    rng = np.random.default_rng(0)
    ward = np.repeat(["Sure", "Likely", "Toss-up", "Small"], [300, 300, 300, 12])
    chance = pd.Series(ward).map({"Sure": 0.98, "Likely": 0.8, "Toss-up": 0.5, "Small": 0.9})
    data = pd.DataFrame({"Ward": ward, "y": rng.binomial(1, chance)})
    comparison = core.compare(data, "y", ["Ward"], models=["linear"])
    best, worst, toss_up, unsure = regions(comparison, "linear", ["Ward"]).sentences
    assert best.startswith("It does best for Ward Sure (300 rows)")
    assert worst.startswith("It does worst for Ward Toss-up (300 rows)")
    assert "toss-up for Ward Toss-up" in toss_up and "most unsure for Ward Small" in unsure


def test_a_model_without_the_measurements_is_resampled_without_them():
    data, patient = trial("straight", 300, 0, 3), {"Age": 50, "Dose": 0.5}
    fit = core.fit(data, **TRIAL, model="linear")
    plain, measured = (
        set_up(data, *TRIAL.values(), roles)[0] for roles in ({}, {"optional": "X3"})
    )
    np.testing.assert_array_equal(
        resampled(fit, measured, patient, 3), resampled(fit, plain, patient, 3)
    )


def test_patients_to_score_or_check_against_may_be_a_frame_or_a_mapping(joint):
    later = core.simulate_cohort(100, 2)
    cohort = core.read_cohort(later)
    for patients in (later, later.to_dict("list")):
        assert core.score(joint, patients).estimate.equals(core.score(joint, cohort).estimate)
        assert (
            core.validate_externally(joint, patients).scores
            == core.validate_externally(joint, cohort).scores
        )


def test_a_models_own_patients_are_not_called_external():
    own, other, third = (core.simulate_cohort(300, seed) for seed in (1, 2, 3))
    fit = core.recalibrate(core.fit(own, "Control-After", ["Age", "Dose"]), other, method="level")
    verdicts = [core.validate_externally(fit, data).verdict for data in (own, other, third)]
    assert ["no external validation" in verdict for verdict in verdicts] == [True, True, False]
