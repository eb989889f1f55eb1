"""Counts are of real patients, a baseline is read as it is coded, and a benefit can wait."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.consult.consultation import Consultation
from core.consult.slices import take_slice
from core.evaluation.analysis import Analysis
from core.evaluation.sites import site_results
from core.evaluation.subgroups import _can_be_shown
from core.exploration import rates
from core.exploration.curves import Curves
from core.outcomes.scoring.chances import JudgedChances
from core.study.study import Study

from .studies import as_csv, export, fitted, study_of

ROWS = 200


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    columns = {
        "Dose": rng.uniform(0, 10, ROWS).round(1),
        "Drug": rng.integers(0, 2, ROWS),
        "Pain-Before": rng.integers(0, 2, ROWS),
        "Pain-After": rng.integers(0, 2, ROWS),
        "Years": rng.exponential(3, ROWS).round(2) + 0.01,
        "Died": rng.integers(0, 2, ROWS),
        "Share": rng.choice([1.0, 10.0], ROWS),
    }
    return pd.DataFrame(columns)


def pain_model(data, predictors=("Dose", "Pain-Before")):
    data = data[[*predictors, "Pain-After"]]
    return core.fit(
        data, "Pain-After", predictors, baseline="Pain-Before", good=False, model="linear"
    )


def headlines(fit, name, rows, columns):
    said = take_slice(fit, Consultation.of(fit), name, rows, columns).said["headline"]
    return [text.removeprefix("patients like this ") for text in said.spelled_out().ravel()]


@pytest.mark.parametrize("codes", [(1, 2), tuple(range(11))])
def test_a_baseline_that_is_not_0_or_1_is_not_taken_for_the_event(trial, codes):
    fit = pain_model(trial.assign(**{"Pain-Before": np.resize(codes, ROWS)}))
    assert headlines(fit, "Pain-Before", [1, 2], [5.0]) == ["have pain after treatment"] * 2


def test_the_headline_follows_a_baseline_along_the_curve_as_along_a_row(trial):
    expected = ["develop pain after treatment", "still have pain after treatment"]
    assert headlines(pain_model(trial), "Pain-Before", [0, 1], [5.0]) == expected
    assert headlines(pain_model(trial, ["Pain-Before"]), None, [None], [0, 1]) == expected


def test_a_dose_needs_one_patient_a_numeric_target_and_a_model_that_converged(trial):
    fit, patient = pain_model(trial), {"Pain-Before": 1}
    for target in (None, "0.4"):
        with pytest.raises(core.DataError, match="target"):
            core.lowest_dose(fit, patient, target)
    with pytest.raises(core.DataError, match="one patient"):
        core.lowest_dose(fit, pd.DataFrame([patient]), 0.4)
    regression = fit.joint.regression
    stuck = replace(regression, status=type(regression.status).NO_WAY_UP)
    with pytest.raises(core.DataError, match="Not converged"):
        core.lowest_dose(replace(fit, joint=replace(fit.joint, regression=stuck)), patient, 0.4)


def test_sampling_weights_move_a_curve_and_not_its_counts_of_patients(trial):
    data = trial[["Drug", "Years", "Died", "Share"]]
    found = core.incidence(data, "Died", "Years", by="Drug", at=2, weights="Share")
    assert found.at_risk.tolist() == (data.Years >= 2).groupby(data.Drug).sum().tolist()
    repeated = data.loc[data.index.repeat(data.Share.astype(int))].drop(columns="Share")
    expected = core.incidence(repeated, "Died", "Years", by="Drug", at=2)
    assert found.estimate.tolist() == pytest.approx(expected.estimate.tolist())

    study = Study.from_keywords(data, "Died", ["Drug"], {"time": "Years", "weights": "Share"})
    sample = Analysis.of(study).sample
    curves = Curves.of(sample.cohort, sample.outcome)
    assert curves.sentence.startswith(f"{data.Died.sum()} of {ROWS} patients")
    assert curves.at_risk().iloc[0, 1] == str(ROWS)


@pytest.mark.parametrize(
    "given",
    [{"by": "Note"}, {"by": "Day"}, {"at": "soon"}, {"at": np.nan}, {"at": -1}, {"time": False}],
)
def test_incidence_refuses_what_it_cannot_count_by(trial, given):
    data = trial[["Years", "Died"]].assign(
        Note=[f"seen in room {row}" for row in range(ROWS)], Day=pd.date_range("2020", periods=ROWS)
    )
    with pytest.raises(core.DataError):
        core.incidence(data, "Died", **{"time": "Years"} | given)


def test_who_changed_goes_by_the_last_visit_however_the_file_is_sorted():
    visits = pd.DataFrame(
        {
            "Patient ID": np.repeat(np.arange(100, 120), 2),
            "Visit": np.tile([1, 2], 20),
            "Pain before": np.repeat([0, 1], 20),
            "Pain after": np.tile([1, 0], 20),
        }
    )
    for rows in (visits, visits[::-1]):
        found = rates.changes(core.read_cohort(rows), "Pain after", "1", "Pain before")
        assert found == rates.Changes(regained=0, kept=0, lost=10, never=10)


def test_one_patients_many_visits_do_not_make_a_group_fit_to_share():
    """Four groups of twelve patients, with six visits each. One has the event in the first."""
    patients = np.repeat(np.arange(48), 6)
    groups = patients // 12
    observed = (patients % 12 < np.where(groups == 0, 1, 6)).astype(float)
    predicted = np.random.default_rng(0).uniform(0.2, 0.8, len(patients))
    judged = JudgedChances(predicted[None], observed[None], patients)
    assert site_results(judged, groups, list("ABCD"), fewest=5).index.tolist() == list("BCD")
    members = groups == np.arange(4)[:, None]
    assert _can_be_shown(judged, members, fewest=5).tolist() == [False, False, True, True]


def test_a_study_saved_with_open_questions_gives_no_benefit_anywhere(tmp_path):
    saved = fitted(study_of(as_csv(export()), after_treatment=[]))
    patient = {"Age": 60, "High": 1, "Arm": "New"}
    saved.save(tmp_path / "unasked.study")
    assert core.load(tmp_path / "unasked.study").benefit(patient).estimate.notna().all()

    replace(saved, fit=saved.fit.awaiting_answers()).save(tmp_path / "asked.study")
    fit = core.load(tmp_path / "asked.study")
    pd.testing.assert_frame_equal(fit.predict(patient), saved.fit.predict(patient))
    for ask in (
        lambda: fit.benefit(patient),
        lambda: fit.average_benefit,
        lambda: core.score(fit, patient),
        lambda: core.calculator(fit),
        fit.to_bytes,
    ):
        with pytest.raises(core.DataError, match="'Visits' went with the treatment"):
            ask()
    assert "No benefit is given" in core.handout(fit, patient)
