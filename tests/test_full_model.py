"""The model as the report prints it, followed by hand, against `Fit.predict`."""

import re

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

import core
from benchmarks.followed_truths import followed_trial
from core.outcomes.outcome import Outcome
from core.reports.equations.full_model import full_model

from . import pinned
from .reading import by_hand, quick_report, tables, words

PREDICTORS = ["Age", "Dose", "Site"]
CLOSE = {"rtol": 1e-4, "atol": 5e-5}


def cohort(family):
    data = pinned.cohort(family)
    rng = np.random.default_rng(0)
    grades = np.array([0, 1, 2, 4, 7])[(5 * data.y.rank(pct=True) - 0.01).astype(int)]
    months = rng.uniform(1, 6, len(data))
    outcomes = {
        "ordinal": lambda: grades,
        "negative-binomial": lambda: rng.poisson(months * rng.gamma(2, data.y)),
        "amount": lambda: np.exp(3 * data.y + (0.2 + data.Dose) * rng.normal(size=len(data))),
    }
    return data.assign(y=outcomes.get(family, lambda: data.y)(), Months=months)


def for_each(page, patients, symbol, **keywords):
    rows = patients.to_dict("records")
    return np.array([by_hand(page, patient, **keywords)[symbol] for patient in rows])


def check_chances(printed, found, forward=logit, inverse=expit, suffix=""):
    """As the report says: the middle of the interval, about which the estimate is a mean."""
    lower, upper = forward(found[f"lower{suffix}"]), forward(found[f"upper{suffix}"])
    np.testing.assert_allclose(printed, inverse((lower + upper) / 2), **CLOSE)
    scores = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)[:, None]
    means = inverse(forward(printed) + scores * np.array(upper - lower) / 3.92).mean(axis=0)
    np.testing.assert_allclose(means, found[f"estimate{suffix}"], atol=0.01 if suffix else 3e-4)


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": "auto", "site": "Site", "modifiers": ["Age"]},
        {"model": "polynomial", "degree": 5},
        {"model": "neural", "site": "Site"},
    ],
    ids=lambda keywords: keywords["model"],
)
def test_a_chance_in_every_shape(keywords):
    data = cohort("bernoulli")
    data["Dose"] += data.Age / 100  # So that there is a propensity term.
    page, fit = quick_report(data, "y", PREDICTORS, **keywords)
    patients = data[:12].assign(Site=["A", "B", "C", "elsewhere" if fit.roles.site else "A"] * 3)
    check_chances(for_each(page, patients, "p"), fit.predict(patients))


def test_by_maximum_likelihood_it_is_the_estimate_itself():
    data = cohort("bernoulli")
    page, fit = quick_report(data, "y", PREDICTORS, model="spline", method="mle")
    np.testing.assert_allclose(
        for_each(page, data[:9], "p"), fit.predict(data[:9]).estimate, **CLOSE
    )


@pytest.mark.parametrize(
    "family", ["normal", "beta", "kumaraswamy", "ordered-beta", "amount", "negative-binomial"]
)
def test_an_expected_value_is_the_estimate_itself(family):
    data = cohort(family)
    is_count = family == "negative-binomial"
    exposure = "Months" if is_count else False
    page, fit = quick_report(data, "y", PREDICTORS, family=family, exposure=exposure)
    expected = fit.predict(data[:9], 2.5 if is_count else None).estimate
    np.testing.assert_allclose(for_each(page, data[:9], "mean", t=2.5), expected, **CLOSE)


def test_each_class():
    data = cohort("categorical")
    page, fit = quick_report(data, "y", PREDICTORS, family="categorical", model="neural", hidden=3)
    for place, name in enumerate(fit.classes):
        printed = for_each(page, data[:9], f"p{place}")
        check_chances(printed, fit.predict(data[:9]), suffix=f"[{name}]")


@pytest.mark.parametrize("keywords", [{"good": False}, {"model": "linear", "method": "mle"}])
def test_every_cut_between_grades(keywords):
    data = cohort("ordinal")
    page, fit = quick_report(data, "y", PREDICTORS, family="ordinal", **keywords)
    patients = data[:9]
    printed = for_each(page, patients, "p").T
    if "good" in keywords:
        for chances, grade in zip(printed, [0, 1, 2, 4], strict=True):
            check_chances(chances, fit.predict(patients, at_most=grade))
        mean = [0, 1, 2, 4, 7] @ np.diff(printed, axis=0, prepend=0, append=1)
    else:
        np.testing.assert_allclose(printed[2], fit.predict(patients, at_least=4).estimate, **CLOSE)
        mean = fit.predict(patients).estimate
    np.testing.assert_allclose(for_each(page, patients, "mean"), mean, **CLOSE)


@pytest.mark.parametrize("truth", ["crossing", "competing"])
def test_a_chance_by_any_time(truth):
    data = followed_trial(truth, 400, 7)
    page, fit = quick_report(data, "Status", ["Age", "Drug"], time="Years", event=1, censored=0)
    for time in (0.7, 6):
        check_chances(
            for_each(page, data[:9], "p", t=time),
            fit.predict(data[:9], time),
            forward=lambda chances: np.log(-np.log1p(-chances)),
            inverse=lambda linked: -np.expm1(-np.exp(linked)),
        )


def test_a_case_control_study_gives_only_odds_ratios():
    data = cohort("bernoulli")
    page, fit = quick_report(data, "y", PREDICTORS, design="case-control")
    printed, scored = for_each(page, data[:9], "ratio"), core.score(fit, data[:9]).odds_ratio
    np.testing.assert_allclose(printed / printed[0], scored / scored[0], **CLOSE)
    assert "p" not in by_hand(page)


def test_the_worked_example_and_the_side_effect():
    data = cohort("bernoulli")
    page, fit = quick_report(data, "y", ["Age", "Arm"], optional=["Lab"], harm="Rash")
    check_chances(for_each(page, data[:9], "p"), fit.predict(data[:9]))
    check_chances(for_each(page, data[:9], "p", section="harm-model"), fit.harm.predict(data[:9]))

    said = r"with Age (\S*), Arm drug and Lab (\S*)\. For .*? give (\S*), .*? is (\S*)\. "
    age, lab, printed, shown = map(float, re.search(said, words(page)).groups())
    patient = {"Age": age, "Arm": "drug", "Lab": lab}
    assert shown == pytest.approx(fit.predict(patient).estimate[0], abs=1e-4)
    worked = by_hand(page, patient)
    assert printed == pytest.approx(worked["p"], abs=1e-4)
    first_model = tables(page.split('id="harm-model"')[0])
    (sums,) = (rows[-1] for rows in first_model if rows[0][:3] == ["Term", "Meaning", "f"])
    assert float(sums[2]) == pytest.approx(worked["f"], abs=1e-4)


def test_formulas_that_miss_the_model_are_not_printed(monkeypatch):
    fit = core.fit(cohort("ordered-beta"), "y", ["Dose"], family="ordered-beta", model="linear")
    assert full_model(fit, fit.typical)
    monkeypatch.setattr(type(fit.outcome), "written", Outcome.written)
    assert full_model(fit, fit.typical) is None
