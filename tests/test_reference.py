"""Real data sets against R. They run when REFERENCE_DATA names the folder that holds them."""

import numpy as np
import pytest

import core
from core.evaluation.decisions import at_thresholds
from core.exploration.leaks import giveaways
from core.exploration.rates import changes
from core.outcomes.scoring.chances import JudgedChances
from core.study.intake import is_like_the_demonstration

from .conftest import CASES, IHH, JOINT, LINE, REFERENCE, needs_reference

pytestmark = needs_reference


def cases(wanted):
    return pytest.mark.parametrize(
        "case", [pytest.param(c, id=n) for n, c in CASES.items() if wanted(c)]
    )


def read(case):
    """The complete rows, and the keywords that fit them."""
    frame = core.read_cohort(REFERENCE / case["file"]).frame
    roles = {
        key: case[key]
        for key in ("outcome", "predictors", "categorical", "event", "bounds")
        if key in case
    }
    if "futime" in frame:  # R's result takes the status as a yes or no, whatever the follow-up.
        roles["time"] = False
    return frame.dropna(subset=[case["outcome"], *case["predictors"]]), roles


def folds(data):
    fold = np.random.default_rng(0).permutation(len(data)) % 5
    return [(data[fold != held], data[fold == held]) for held in range(5)]


@cases(lambda case: True)
def test_every_file_opens_and_fits_by_default(case):
    cohort = core.read_cohort(REFERENCE / case["file"])
    fit = core.fit(cohort, **read(case)[1])
    needed = list(filter(None, [fit.roles.outcome, fit.roles.treatment]))
    usable = len(cohort.frame[needed].dropna())
    assert (len(cohort.frame), fit.n, fit.converged) == (case["rows"], usable, True)
    assert np.isfinite(fit.coefficients.to_numpy()).all()


@cases(lambda case: case["reference"].get("separated") is False)
def test_binary_cases_equal_r(case):
    (data, roles), r = read(case), case["reference"]["glm"]
    fit = core.fit(data, **roles, **LINE)
    found, close = fit.predict(data), {"atol": 1e-4, "rtol": 0}
    np.testing.assert_allclose(fit.log_likelihood, r["loglik"], **close)
    terms = fit.coefficients.rename(lambda term: term.split(" against ")[0].replace(": ", ""))
    np.testing.assert_allclose(
        terms.estimate[list(r["coefficients"])], list(r["coefficients"].values()), **close
    )
    np.testing.assert_allclose(
        terms.se[list(r["standard_errors"])], list(r["standard_errors"].values()), **close
    )
    np.testing.assert_allclose(
        found.iloc[:5, :3].T,
        [r["first5"][k] for k in ("probability", "lower95", "upper95")],
        **close,
    )
    judged = JudgedChances(
        found.estimate.to_numpy()[None],
        (data[case["outcome"]] == case["event"]).to_numpy(float)[None],
    )
    scores = {score.name: score.value for score in judged.scores()}
    np.testing.assert_allclose([scores["auc"], scores["brier"]], [r["auc"], r["brier"]], **close)
    benefit = at_thresholds(judged, [float(level) for level in r["net_benefit"]])["net benefit"]
    np.testing.assert_allclose(benefit, list(r["net_benefit"].values()), **close)


@cases(lambda case: case["reference"].get("separated"))
def test_separation_names_the_column(case):
    data, roles = read(case)
    column = next(
        n for n in case["predictors"] if str(case["reference"]["separating_terms"]).count(n)
    )
    with pytest.raises(core.DataError, match=f"No maximum.*'{column}'"):
        core.fit(data, **roles, **LINE)


@cases(lambda case: case["kind"] == "categorical")
def test_categorical_cases_equal_r(case):
    (data, roles), r = read(case), case["reference"]
    fit = core.fit(data, **roles, **LINE)
    assert fit.log_likelihood == pytest.approx(r["multinom"]["loglik"], abs=1e-4)
    found = fit.predict(data[:5])[[f"estimate[{name}]" for name in r["classes"]]]
    np.testing.assert_allclose(found, r["multinom"]["first5_probabilities"], atol=1e-4)
    ages = {name: fit.coefficients.estimate.get(f"Age [{name}]", 0) for name in r["classes"]}
    for name, terms in r["multinom"]["coefficients"].items():
        assert ages[name] - ages[r["reference_class"]] == pytest.approx(terms["Age"], abs=1e-4)


@cases(lambda case: case["kind"] == "bounded")
def test_beta_regression_equals_betareg(case):
    (data, roles), outcome = read(case), case["outcome"]
    low, high = roles.pop("bounds")
    unit = (data[outcome] - low) / (high - low)
    squeezed = (unit * (len(unit) - 1) + 0.5) / len(unit)
    versions = {
        "beta": unit,
        "beta_interior_rows_only": unit[(unit > 0) & (unit < 1)],
        "beta_smithson_verkuilen_squeeze": squeezed,
    }
    for name in versions.keys() & case["reference"].keys():
        fit, r = (
            core.fit(data.assign(**{outcome: versions[name]}), **roles, **LINE, family="beta"),
            case["reference"][name],
        )
        assert fit.log_likelihood == pytest.approx(r["loglik"], abs=1e-5)
        assert fit.shared_parameters["precision"] == pytest.approx(r["phi"], rel=1e-5)


def test_auto_is_on_average_within_0_4_percent_of_each_sets_best_peer():
    excess = []
    for case in CASES.values():
        if peers := case.get("peer_cv_log_loss"):
            (data, roles), loss = read(case), 0
            for training, held in folds(data):
                chance = core.fit(training, **roles).predict(held).estimate
                loss -= np.log(
                    chance.where(held[case["outcome"]] == case["event"], 1 - chance)
                ).sum()
            excess.append(loss / len(data) / min(peers.values()) - 1)
    assert np.mean(excess) <= 0.004


@cases(lambda case: case["complete_rows"] >= 500)
def test_few_held_out_patients_are_outside(case):
    data, roles = read(case)
    outside = sum(
        (core.fit(a, **roles, model="linear").predict(b).support == "outside").sum()
        for a, b in folds(data)
    )
    assert outside <= 0.02 * len(data)


def test_the_original_ihh_file():
    cohort = core.read_cohort(REFERENCE / CASES["ihh"]["file"])
    line = core.fit(cohort, **IHH, **LINE)
    assert line.log_likelihood == pytest.approx(-320.058938, abs=1e-6)
    np.testing.assert_allclose(
        line.coefficients.estimate * [1, 100, 1], [4.55754, -18.48263, 9.46220], atol=1e-4
    )
    assert core.fit(cohort, **IHH, model="spline").log_likelihood > line.log_likelihood + 30
    found = changes(cohort, "Control-After", "1", "Control-Before")
    assert (found.regained, found.lacked, found.lost, found.had) == (574, 845, 19, 1155)
    assert is_like_the_demonstration(cohort)
    asked = {
        "Age": [95, 10, 30, 30],
        "Dose": [0.95, 0.5, 0, 0.5],
        "Control-Before": [None, 0, None, None],
    }
    assert core.fit(cohort, **JOINT).predict(asked).support.tolist() == [
        "outside",
        "outside",
        "ok",
        "ok",
    ]
    with pytest.raises(core.DataError, match="71 values outside"):
        core.fit(cohort, "Glow", ["Age"], bounds=(0, 1))


def test_birth_weight_gives_low_birth_weight_away():
    assert giveaways(core.read_cohort(REFERENCE / "birthwt.csv"), "low", ["age", "lwt", "bwt"]) == [
        "bwt"
    ]
