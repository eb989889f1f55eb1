"""Counts and amounts, and the choice of a family, against other libraries and known truths."""

import html

import jax
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpyro.infer.util import log_density
from scipy import stats

import core
from benchmarks.graded_truths import graded_trial
from core.evaluation.simulation import real_and_simulated
from core.outcomes.ranges import whole_range
from core.posterior.fitting import fit_sample
from core.study.study import Study
from core.terms.shapes import SHAPES

from .conftest import LINE, REFERENCE, compiled, needs_reference
from .test_engine import likelihood_for
from .test_grades import ROLES, more_case

PATIENTS = pd.DataFrame({"Age": [50, 62, 78], "Marker": [-1.0, 0.0, 1.0], "Drug": 1})
FAMILIES = {"0 to 6": "ordinal", "counts": "negative-binomial", "costs with zeros": "amount"}


def watched(rows=800, seed=0):
    """The drug does nothing, but those who took it were watched for longer."""
    rng = np.random.default_rng(seed)
    data = graded_trial("counts", rows, seed).drop(columns="Outcome")
    data["Months observed"] = rng.uniform(1, 6, rows) + 6 * data.Drug
    rates = rng.gamma(2, 1.5 * np.exp(0.3 * data.Marker))
    return data.assign(Outcome=rng.poisson(rates * data["Months observed"]))


@pytest.mark.parametrize("truth", FAMILIES)
def test_the_written_derivatives_are_jaxs(truth):
    data = graded_trial(truth, 150, 0)
    keywords = {"family": FAMILIES[truth]}
    likelihood = likelihood_for(Study.from_keywords(data, "Outcome", ["Age", "Drug"], keywords))
    model, rows = likelihood.model, likelihood.rows
    theta = 0.1 * np.random.default_rng(1).normal(size=model.size)
    arguments = model.formula.design(rows.x), rows.y, rows.weights

    def log_likelihood(theta):
        sites = {"theta": theta, "scale_scores": np.full(len(model.learned_blocks), 2.0)}
        site = log_density(model.generate, arguments, {}, sites)[1]["y"]
        return site["fn"].log_prob(site["value"]) @ rows.weights

    expansion = likelihood.expand(theta)
    value, score = compiled(jax.value_and_grad(log_likelihood))(theta)
    assert expansion.value == pytest.approx(float(value))
    np.testing.assert_allclose(expansion.score, score, atol=1e-5)

    outcome, eta = model.outcome.tabulated(), model.eta(theta, arguments[0][:, :5])
    for part, slopes in enumerate(outcome.linked_means(eta).slopes):
        step = 1e-6 * (np.arange(len(eta)) == part)[:, None]
        change = outcome.linked_values(eta + step) - outcome.linked_values(eta - step)
        np.testing.assert_allclose(slopes, change / 2e-6, atol=1e-5)


# Counts


def test_a_count_with_an_exposure_equals_statsmodels():
    data = watched()
    design = sm.add_constant(data[ROLES["predictors"]])
    peer = sm.NegativeBinomial(data.Outcome, design, exposure=data["Months observed"])
    peer = peer.fit(method="newton", disp=False)
    fit = core.fit(data, **ROLES, exposure="Months observed", **LINE)
    assert fit.log_likelihood == pytest.approx(peer.llf)
    np.testing.assert_allclose(fit.coefficients.rate_ratio, np.exp(peer.params[:4]), rtol=1e-4)
    assert fit.shared_parameters["theta"] == pytest.approx(1 / peer.params.alpha, rel=1e-4)
    rates = np.exp(design @ peer.params[:4])
    np.testing.assert_allclose(fit.predict(data).estimate, rates, rtol=1e-4)
    np.testing.assert_allclose(fit.predict(data, at=12).estimate, 12 * rates, rtol=1e-4)
    counts = stats.nbinom(1 / peer.params.alpha, 1 / (1 + peer.params.alpha * rates))
    np.testing.assert_allclose(fit.predict(data, at_most=0).estimate, counts.cdf(0), atol=1e-4)
    np.testing.assert_allclose(fit.predict(data, at_least=3).estimate, counts.sf(2), atol=1e-4)


@needs_reference
def test_a_count_equals_r():
    case, data = more_case("epil_last_visit"), pd.read_csv(REFERENCE / "epil.csv")
    r, last = case["reference"], data[data.period == 4]
    fit = core.fit(last, "y", case["predictors"], **LINE)
    assert fit.log_likelihood == pytest.approx(r["log_likelihood"], abs=1e-4)
    assert fit.shared_parameters["theta"] == pytest.approx(r["theta"], abs=1e-4)
    for column in ("estimate", "se"):
        np.testing.assert_allclose(fit.coefficients[column], list(r[column].values()), atol=1e-4)
    np.testing.assert_allclose(fit.predict(last[:5]).estimate, r["first5"], atol=1e-4)


def test_counts_that_vary_less_than_poissons_get_its_fit():
    data = graded_trial("counts", 300, 0)
    data["Outcome"] = np.random.default_rng(0).binomial(20, data.Age / 150)
    fit = core.fit(data, **ROLES, family="negative-binomial", **LINE)
    design = sm.add_constant(data[ROLES["predictors"]])
    peer = sm.GLM(data.Outcome, design, sm.families.Poisson()).fit()
    assert fit.converged
    np.testing.assert_allclose(fit.coefficients.estimate, peer.params, atol=1e-4)


def test_unequal_watching_is_asked_about_and_allowed_for():
    data = watched()
    with pytest.raises(core.DataError, match="exposure='Months observed'"):
        core.fit(data, **ROLES)
    assert (core.fit(data, **ROLES, exposure=False).benefit(PATIENTS).lower > 0).all()
    fit = core.Fit.from_bytes(core.fit(data, **ROLES, exposure="Months observed").to_bytes())
    assert fit.benefit(PATIENTS).eval("lower < 0 < upper").all()
    patient = PATIENTS[1:2]
    low, high, _ = fit.outcome_range(patient).iloc[0]
    page = html.unescape(core.handout(fit, patient))
    assert f"About {fit.predict(patient).estimate[1]:.1f} a month" in page
    assert f"80 of 100 such patients have {low:g} to {high:g} a month." in page
    none = fit.predict(patient, at_most=0).estimate[1]
    assert f"{100 * none:.0f} of 100 have none in that time" in page
    assert core.score(fit, patient).counted[1] == "a month"
    yearly = core.Fit.from_bytes(fit.at(12).to_bytes())
    assert yearly.predict(patient).estimate[1] == pytest.approx(
        12 * fit.predict(patient).estimate[1]
    )


def test_another_cohorts_exposure_may_be_in_another_unit():
    def cohort(seed):
        return watched(seed=seed).rename(columns={"Months observed": "Time"})

    fit = core.fit(cohort(0), **ROLES, exposure="Time", time_unit="months")
    in_days = cohort(1).assign(Time=lambda table: table.Time * 365.25 / 12)
    with pytest.raises(core.DataError, match="time_unit='days'"):
        core.validate_externally(fit, in_days)
    found = core.validate_externally(fit, in_days, time_unit="days")
    same = core.validate_externally(fit, cohort(1))
    assert [s.value for s in found.scores] == pytest.approx([s.value for s in same.scores])
    predicted = fit.predict(cohort(1)).query("support != 'outside'")
    errors = predicted.estimate * cohort(1).Time - cohort(1).Outcome
    assert {s.name: s.value for s in same.scores}["bias"] == pytest.approx(errors.mean())


def test_simulated_counts_are_for_the_same_times_as_the_real_ones():
    study = Study.from_keywords(watched(), "Outcome", ["Marker"], {"exposure": "Months observed"})
    sample = study.sample()
    real, drawn = real_and_simulated(fit_sample(sample, study.settings), sample).values()
    assert drawn.frame.Outcome.mean() == pytest.approx(real.frame.Outcome.mean(), rel=0.15)


def test_a_rare_event_is_told_over_a_usual_time():
    data = watched().rename(columns={"Months observed": "Days"})
    fit = core.fit(data.assign(Days=30.4 * data.Days), **ROLES, exposure="Days")
    daily = fit.predict(PATIENTS[1:2]).estimate[1]
    assert daily == pytest.approx(0.1, abs=0.02)
    assert f"About {180 * daily:.1f} in 180 days" in core.handout(fit, PATIENTS[1:2], target=5)


@given(st.floats(0.05, 60), st.floats(0.2, 50), st.floats(0.3, 0.95))
def test_a_whole_range_holds_its_level_and_has_no_end_to_spare(mean, size, level):
    counts = stats.nbinom(size, size / (size + mean))
    low, high = whole_range(counts.cdf, lambda share: np.maximum(counts.ppf(share), 0), level)
    held = counts.cdf(high) - counts.cdf(low - 1)
    assert held >= level - 1e-9
    assert held - min(counts.pmf(low), counts.pmf(high)) < level + 1e-9


# Amounts


def test_the_textbook_amount_is_a_log_normal_regression():
    data = graded_trial("log-Normal costs", 2000, 3)
    fit = core.fit(data, **ROLES, **LINE)
    peer = sm.OLS(np.log(data.Outcome), sm.add_constant(data[ROLES["predictors"]])).fit()
    means = np.exp(peer.predict(PATIENTS.assign(const=1)[peer.params.index]) + peer.scale / 2)
    np.testing.assert_allclose(fit.predict(PATIENTS).estimate, means, rtol=0.04)


@pytest.mark.parametrize("truth", ["Normal", "log-Normal costs", "counts"])
@pytest.mark.parametrize("rows", [80, 6000])
@pytest.mark.parametrize("factor", [100, 1e6])
def test_one_wild_value_moves_nothing(truth, rows, factor):
    data = graded_trial(truth, rows, 1)
    wild = data.copy()
    wild.loc[7, "Outcome"] = factor * data.Outcome.max()
    clean = core.fit(data.drop(7), **ROLES, family="amount")
    fit = core.fit(wild, **ROLES)
    assert fit.family == "amount" and fit.outcome.ruler.high < wild.Outcome[7] / 50
    before, after = clean.predict(PATIENTS), fit.predict(PATIENTS)
    assert ((after.estimate - before.estimate).abs() < 0.2 * (before.upper - before.lower)).all()
    widths = [model.outcome_range(PATIENTS).eval("high - low").sum() for model in (clean, fit)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_a_rare_costly_complication_is_in_the_mean_of_its_own_arm_only():
    data = graded_trial("Normal", 600, 0)
    data.loc[data.index[data.Drug == 0][:9], "Outcome"] += np.linspace(4000, 9000, 9)
    cohort = core.read_cohort(data, keep=data.Outcome.nlargest(9).tolist())
    fit = core.Fit.from_bytes(core.fit(cohort, **ROLES).to_bytes())
    means = fit.predict(data).estimate.groupby(data.Drug).mean()
    np.testing.assert_allclose(means, data.Outcome.groupby(data.Drug).mean(), rtol=0.05)
    assert (fit.outcome_range(PATIENTS.assign(Drug=0)).high < 300).all()


def test_another_cohorts_higher_costs_are_not_cut_down_to_the_models():
    fit = core.fit(graded_trial("log-Normal costs", 300, 0), **ROLES)
    dearer = graded_trial("log-Normal costs", 300, 1).assign(Outcome=lambda d: 5 * d.Outcome)
    predicted = fit.predict(dearer).query("support != 'outside'")
    bias = next(s for s in core.validate_externally(fit, dearer).scores if s.name == "bias")
    assert bias.value == pytest.approx((predicted.estimate - dearer.Outcome).mean())


@pytest.mark.parametrize("truth", ["0 to 6", "counts"])
def test_a_case_control_study_gets_no_chance_of_a_grade_or_of_none(truth):
    fit = core.fit(graded_trial(truth, 300, 0), **ROLES, design="case-control")
    assert fit.family in ("amount", "normal")


def test_the_unit_of_an_amount_changes_nothing():
    data = graded_trial("unequal spreads", 300, 0)
    usual = core.fit(data, **ROLES).predict(PATIENTS).estimate
    large = core.fit(data.assign(Outcome=1e6 * data.Outcome), **ROLES).predict(PATIENTS).estimate
    np.testing.assert_allclose(large, 1e6 * usual, rtol=1e-4)


def test_a_few_uneven_heaps_keep_their_mean():
    data = graded_trial("Gamma costs", 1500, 0)
    tariffs = np.array([100, 331, 702.5, 1499, 2203, 4101, 9007])
    data["Outcome"] = tariffs[np.abs(data.Outcome.to_numpy()[:, None] - tariffs).argmin(axis=1)]
    fit = core.fit(data, **ROLES, family="amount")
    assert fit.converged
    assert fit.predict(data).estimate.mean() == pytest.approx(data.Outcome.mean(), rel=0.03)


def test_a_small_group_far_from_the_rest_is_no_slip():
    data = graded_trial("Normal", 600, 0).assign(Drug=lambda d: (d.index < 15) * 1)
    fit = core.fit(data.assign(Outcome=data.Outcome + 400 * data.Drug), **ROLES, family="amount")
    assert fit.benefit(PATIENTS).estimate.between(380, 420).all()


def test_a_noisier_arm_gets_its_own_range_and_welchs_interval():
    data = graded_trial("unequal spreads", 1000, 0)
    fit = core.fit(data, **ROLES, model="linear")
    treated, control = (
        fit.outcome_range(PATIENTS.assign(Drug=drug)).eval("high - low").mean() for drug in (1, 0)
    )
    assert (treated, control) == pytest.approx((2.56 * 36, 2.56 * 12), rel=0.12)
    design = sm.add_constant(data[ROLES["predictors"]])
    robust = sm.OLS(data.Outcome, design).fit(cov_type="HC2").bse.Drug
    assert fit.coefficients.se.Drug == pytest.approx(robust, rel=0.12)
    assert "its spread differs with the treatment" in fit.notes[0] or "far from" in fit.notes[0]
    assert fit.effect_checks.Drug.startswith("Changes the spread (p < 0.001): ")


@needs_reference
def test_a_bounded_scores_effects_are_in_its_own_units_too():
    cohort = core.read_cohort(REFERENCE / "stroke_barthel.csv")
    fit = core.fit(cohort, "week8", ["Group", "week1"], bounds=(0, 100), **LINE)
    groups = fit.variables[0].levels
    means = fit.predict({"Group": groups, "week1": fit.typical[1, 0]}).estimate
    assert fit.coefficients.change.iloc[1] == pytest.approx(means[1] - means[0])


# The choice


@pytest.mark.parametrize(
    ("draw", "family", "reason"),
    [
        (lambda rng, x: rng.normal(130 + 5 * x, 12).round(), "normal", "scatter evenly"),
        (lambda rng, x: rng.normal(3 * x, 1), "normal", "scatter evenly"),
        (lambda rng, x: rng.normal(5 + x, 2).round().clip(0, 10), "ordinal", "from 0 to 10."),
        (lambda rng, x: 20 * rng.integers(0, 6, len(x)), "ordinal", "from 0 to 100"),
        (lambda rng, x: rng.negative_binomial(1, 0.1, len(x)), "negative-binomial", "tail off"),
        (lambda rng, x: 1 + rng.negative_binomial(1, 0.15, len(x)), "amount", "lowest|skewed"),
        (lambda rng, x: rng.lognormal(7 + x / 2, 1).round(), "amount", "skewed"),
        (lambda rng, x: rng.normal(85 + 9 * x, 15).round().clip(0, 100), "amount", "share its"),
        (lambda rng, x: rng.normal(50, 5 * np.exp(x / 2)), "amount", "spread|far from"),
        (lambda rng, x: rng.beta(2, 5, len(x)), "beta", "from 0 to 1"),
    ],
)
def test_the_default_suits_the_data_and_says_why(draw, family, reason):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    fit = core.fit(pd.DataFrame({"x": x, "y": draw(rng, x)}), "y", ["x"])
    assert fit.family == family
    assert pd.Series(fit.notes[:1]).str.contains(f"'y' is modelled as .*since.*(?:{reason})")[0]


DRAWS = {
    "grades": (lambda rng, f: rng.normal(3 + f, 1.5).round().clip(1, 6), (1, 6)),
    "counts": (lambda rng, f: rng.poisson(rng.gamma(1, np.exp(1.5 + f / 2))), (0, np.inf)),
    "costs": (lambda rng, f: rng.lognormal(5 + f, 1.5), (0, np.inf)),
    "zeros": (lambda rng, f: np.maximum(rng.normal(f, 2), 0) ** 2 * 50, (0, np.inf)),
    "pressure": (lambda rng, f: rng.normal(120 + 8 * f, 10), (0, np.inf)),
    "ceiling": (lambda rng, f: rng.normal(85 + 10 * f, 20).clip(0, 100), (0, 100)),
    "share": (lambda rng, f: rng.beta(np.exp(f / 2) + 1, 3), (0, 1)),
}
NAMED = {
    "grades": ["ordinal", "amount"],
    "counts": ["negative-binomial", "amount"],
    "share": ["beta", "kumaraswamy", "ordered-beta"],
}


@settings(max_examples=60)
@given(st.data(), st.sampled_from(list(DRAWS)), st.integers(30, 300), st.integers(0, 2**20))
def test_no_number_leaves_the_outcomes_possible_values(data, kind, rows, seed):
    draw, (low, high) = DRAWS[kind]
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=rows), "Dose": rng.random(rows)})
    table["y"] = draw(rng, table.x - table.Dose)
    family = data.draw(st.sampled_from([None, None, *NAMED.get(kind, ["amount"])]))
    keywords = {"family": family, "model": data.draw(st.sampled_from(list(SHAPES)))}
    cohort = core.read_cohort(table, keep=list(table.y.nlargest(3)) + list(table.y.nsmallest(3)))
    fit = core.fit(cohort, "y", ["x", "Dose"], **keywords)
    patients = pd.DataFrame({"x": [-1e3, -6, -2, 0, 2, 6, 1e3], "Dose": 0.9})
    predicted, ranges = fit.predict(patients), fit.outcome_range(patients)
    drawn = fit.simulate(patients)
    for values in (
        predicted.estimate,
        predicted.lower,
        predicted.upper,
        ranges.low,
        ranges.high,
        drawn.y,
    ):
        assert values.between(low, high).all()
    assert predicted.eval("lower <= estimate <= upper").all() and (ranges.low <= ranges.high).all()
    chances = predicted.filter(like="[")
    assert ((chances >= 0) & (chances <= 1)).all(axis=None)


def test_a_score_is_no_count():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=300), "y": rng.negative_binomial(2, 0.2, 300)})
    assert core.fit(data, "y", ["x"]).family == "negative-binomial"
    assert core.fit(data.rename(columns={"y": "PHQ-9"}), "PHQ-9", ["x"]).family == "amount"


def test_a_mistyped_count_is_asked_about():
    data = watched().assign(Outcome=lambda table: table.Outcome // 20)
    data.loc[3, "Outcome"] = 100
    with pytest.raises(core.DataError, match=r"holds '?100"):
        core.fit(data, **ROLES, exposure="Months observed")
    assert (
        core.fit(core.read_cohort(data, keep=[100]), **ROLES, exposure="Months observed").n == 800
    )


def test_a_range_moves_smoothly_as_zeros_grow_common():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    data = pd.DataFrame({"x": x, "y": np.maximum(rng.normal(3 + 2 * x, 2), 0)})
    ends = core.fit(data, "y", ["x"]).outcome_range({"x": np.linspace(-1, 2, 300)})
    assert ends.low.iloc[0] == 0 < ends.low.iloc[-1] and ends.high.pct_change().max() < 0.05
