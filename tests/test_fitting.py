"""The engine against statsmodels, NumPyro's table inference and known truths."""

import jax
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import core
from benchmarks.truths import trial
from core.terms.shapes import SHAPES

from .conftest import IHH, LINE, MESSY, coverage

TRIAL = {"outcome": "y", "predictors": ["Age", "Dose"]}


def assert_neither_narrow_nor_wide(coverages):
    whole, halved = np.mean(coverages, axis=0)
    assert whole >= 0.9 and halved <= 0.9


@pytest.mark.parametrize("rows", [150, 60_000])
def test_linear_maximum_likelihood_equals_statsmodels(rows):
    data = trial("straight", rows, 1).assign(Site=lambda d: np.array(list("ABC"))[d.index % 3])
    design = sm.add_constant(
        pd.get_dummies(data[["Age", "Dose", "Site"]], drop_first=True, dtype=float)
    )
    peer = sm.GLM(data.y, design, sm.families.Binomial()).fit(tol=1e-12)
    fit = core.fit(data, "y", ["Age", "Dose", "Site"], **LINE)
    assert fit.log_likelihood == pytest.approx(peer.llf, abs=1e-6)
    np.testing.assert_allclose(
        fit.coefficients[["estimate", "se"]], np.c_[peer.params, peer.bse], atol=1e-5
    )
    expected = peer.get_prediction(design[:20]).summary_frame()[
        ["mean", "mean_ci_lower", "mean_ci_upper"]
    ]
    np.testing.assert_allclose(fit.predict(data[:20]).iloc[:, :3], expected, atol=1e-5)


def test_classes_and_normal_scores_equal_statsmodels():
    data, rng = trial("straight", 400, 2), np.random.default_rng(7)
    data["grade"] = np.array(list("abc"))[data.y + rng.binomial(1, data.Dose)]
    data["score"] = 50 + data.Age / 3 + rng.normal(0, 4, 400)
    design = sm.add_constant(data[["Age", "Dose"]])
    peer, fit = (
        sm.MNLogit(data.grade, design).fit(disp=0),
        core.fit(data, "grade", ["Age", "Dose"], **LINE),
    )
    np.testing.assert_allclose(
        fit.predict(data).filter(like="estimate"), peer.predict(design), atol=1e-6
    )
    peer, fit = sm.OLS(data.score, design).fit(), core.fit(data, "score", ["Age", "Dose"], **LINE)
    assert fit.log_likelihood == pytest.approx(peer.llf)
    np.testing.assert_allclose(fit.coefficients.estimate, peer.params, atol=1e-6)


@pytest.mark.parametrize("model", ["polynomial", "spline", "neural"])
def test_every_curve_finds_what_a_line_misses(model):
    data = trial("interacting", 3000, 0)
    line, curve = (
        np.std(core.fit(data, **TRIAL, model=m).predict(data).estimate - data.p)
        for m in ("linear", model)
    )
    assert curve < 0.3 * line


@given(st.floats(1e-3, 1e4), st.floats(-1e3, 1e3), st.integers(0, 50))
def test_units_and_row_order_do_not_change_maximum_likelihood(scale, shift, seed):
    data = trial("straight", 200, seed)
    moved = data.assign(Age=(data.Age + shift) * scale).sample(frac=1, random_state=seed)
    first, second = (
        core.fit(table, **TRIAL, **LINE).predict(table).estimate.sort_index()
        for table in (data, moved)
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_a_new_row_count_compiles_nothing():
    core.fit(data := trial("straight", 300, 0), **TRIAL).predict(data)
    events = []
    jax.monitoring.register_event_duration_secs_listener(lambda name, *_, **__: events.append(name))
    core.fit(data := trial("saturating", 4321, 1, 4), "y", ["Age", "Dose", "X3"]).predict(data)
    jax.monitoring.clear_event_listeners()
    assert not [name for name in events if "compile" in name]


@pytest.mark.parametrize("model", SHAPES)
def test_hard_data_give_finite_answers(model):
    three = core.read_cohort(MESSY / "three-doses.csv")
    awkward = trial("straight", 60, 0, 25).assign(Same=1.0, Twin=lambda d: d.Age)
    fits = [
        (core.fit(three, **IHH, model=model), three),
        (core.fit(apart := core.read_cohort(MESSY / "separated.csv"), **IHH, model=model), apart),
        (core.fit(awkward, "y", list(awkward.drop(columns=["y", "p"])), model=model), awkward),
    ]
    for fit, data in fits:
        found = fit.predict(data)
        assert (
            fit.converged
            and ((found.lower <= found.estimate) & (found.estimate <= found.upper)).all()
        )
        assert (found.upper - found.lower).max() > 0.1
    assert model == "linear" or "simplified" in " ".join(fits[0][0].notes)


@pytest.mark.parametrize(
    ("name", "keywords", "cause"),
    [
        ("separated", LINE, "No maximum.*'Dose'"),
        ("two-events", {}, "too few.*At least 5"),
        ("clean", {"method": "mle"}, "automatic"),
        ("clean", {"model": "forest"}, "no model 'forest'"),
        ("clean", {"predictors": ["Weight"]}, "Weight"),
        ("clean", {"predictors": ["Patient ID"]}, "ID column"),
        ("clean", {"predictors": ["Control-After"]}, "two roles"),
    ],
)
def test_refusals_name_the_cause(name, keywords, cause):
    with pytest.raises(core.DataError, match=cause):
        core.fit(core.read_cohort(MESSY / f"{name}.csv"), **IHH | keywords)


def test_maximum_likelihood_names_a_duplicated_column():
    with pytest.raises(core.DataError, match="Twin"):
        core.fit(
            trial("straight", 100, 0).assign(Twin=lambda d: 2 * d.Age), "y", ["Age", "Twin"], **LINE
        )


def test_repeated_rows_count_as_one_patient():
    once, thrice = (
        core.read_cohort(MESSY / f"{name}.csv") for name in ("clean", "repeated-patients")
    )
    assert "120 patients in 360 rows" in thrice.headline
    first, second = (
        core.fit(table, **IHH).predict(once).eval("upper - lower").mean()
        for table in (once, thrice)
    )
    assert second == pytest.approx(first, rel=0.1)


def test_predictions_keep_the_index_and_every_row(joint):
    found = joint.predict(
        pd.DataFrame({" dose": [0.5, None, 0.2], "AGE": [40, 30, 500]}, index=list("xyz"))
    )
    assert list(found.index) == list("xyz") and list(found.support) == ["ok", "outside", "outside"]
    assert found.estimate.isna().tolist() == [False, True, False]


def test_draws_have_the_posterior_covariance():
    fit = core.fit(trial("straight", 500, 0), **TRIAL, model="linear")
    root = fit.joint.regression.root
    np.testing.assert_allclose(np.cov(fit.draws(40_000).T), root @ root.T, atol=4e-4)


@pytest.mark.parametrize("spread", [1, 2.5])
def test_a_skewed_predictor_is_covered(spread):
    covered = []
    for seed in range(10):
        z = (rng := np.random.default_rng(seed)).normal(size=1000)
        data = pd.DataFrame(
            {"x": np.exp(spread * z), "y": rng.binomial(1, chance := 1 / (1 + np.exp(-1.2 * z)))}
        )
        found = core.fit(data, "y", ["x"]).predict(data)
        covered.append(coverage(found, chance))
    assert_neither_narrow_nor_wide(covered)
