"""Several rows for a patient, many sites, and rows that stand for several."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.genmod.families import Binomial

import core
from benchmarks.patchy_truths import PREDICTORS, multicentre, visited
from core.cohort.reader import as_cohort
from core.exploration.gaps import missing_values
from core.exploration.rates import by_band
from core.exploration.tables import table_one
from core.study.study import Study

from .conftest import CLINIC, LINE, REFERENCE, needs_reference

NORMAL = {"model": "linear", "family": "normal"}
AT_SITES = {"outcome": "y", "predictors": ["Age"], "treatment": "Drug", "site": "Site"}


@needs_reference
@pytest.mark.parametrize("keywords", [{"model": "linear"}, LINE, NORMAL])
def test_sleepstudy_allows_for_slopes_that_differ(keywords):
    cohort = core.read_cohort(REFERENCE / "sleepstudy.csv")
    slope = core.fit(cohort, "Reaction", ["Days"], patient_id="Subject", **keywords).coefficients
    assert slope.estimate["Days"] == pytest.approx(10.47, abs=0.25)
    assert slope.se["Days"] == pytest.approx(1.55, abs=0.15)


@needs_reference
@pytest.mark.parametrize("site", [None, "center"])
def test_respiratory_has_111_patients_and_the_mixed_models_averages(site):
    cohort = core.read_cohort(REFERENCE / "respiratory.csv")
    predictors = ["treat", "sex", "age", "baseline", "center"]
    fit = core.fit(cohort, "outcome", predictors, treatment="treat", control="P", site=site)
    averages = [fit.predict(cohort.frame.assign(treat=arm)).estimate.mean() for arm in "PA"]
    assert cohort.patients == fit.source.patients == 111
    assert averages == pytest.approx([0.432, 0.679], abs=0.03)


@pytest.mark.parametrize("spread", [0.3, 2.5])
def test_a_dose_that_varies_within_patients_is_as_sure_as_in_a_mixed_model(spread):
    data = visited(150, seed=0, kind="normal", spread=spread).sample(frac=0.8, random_state=0)
    data["Marker"] = np.log(data.Marker)
    ours = core.fit(data, "y", PREDICTORS, **NORMAL).coefficients.loc["Dose"]
    peer = smf.mixedlm(f"y ~ {'+'.join(PREDICTORS)}", data, groups="Patient ID").fit()
    assert abs(ours.estimate - peer.params.Dose) < 0.5 * peer.bse.Dose
    assert 0.85 < ours.se / peer.bse.Dose < 1.2


def test_a_change_within_patients_is_not_taken_for_a_difference_between_them():
    """Patients improve by 1 a year, though the old do no better than the young."""
    rng = np.random.default_rng(0)
    year, patient = np.tile(np.arange(4), 200), np.repeat(np.arange(200), 4)
    data = pd.DataFrame({"id": patient, "Age": rng.uniform(30, 80, 200)[patient] + year})
    data["y"] = year + 3 * rng.normal(size=200)[patient] + 0.1 * rng.normal(size=800)
    assert abs(core.fit(data, "y", ["Age"], **NORMAL).coefficients.estimate["Age"]) < 0.04


def four_visits(patients=200, seed=0):
    """With each patient's own level as `y`, and the noise of each visit."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), 4)
    data = pd.DataFrame({"id": patient, "y": 2 * rng.normal(size=patients)[patient]})
    return data, np.tile(np.arange(4), patients), rng.normal(size=4 * patients), rng


def effect_of(data, name="Dose", others=(), **keywords):
    return core.fit(data, "y", [*others, name], **NORMAL, **keywords).coefficients.loc[name]


def test_a_dose_that_follows_the_last_result_shows_no_false_effect():
    data, visit, noise, rng = four_visits(400)
    data["Dose"] = np.where(visit > 0, np.roll(noise, 1), 0) + rng.normal(size=1600) + 10
    effect = effect_of(data.assign(y=data.y + noise))
    assert effect.lower < 0 < effect.upper


def test_getting_better_anyway_is_not_credited_to_the_treatment():
    data, visit, noise, _ = four_visits()
    data = data.assign(Visit=visit, Dose=(data.id % 2) * (visit > 0))
    assert abs(effect_of(data.assign(y=data.y + (visit > 0) + 0.3 * noise)).estimate) < 0.15


@pytest.mark.parametrize("gaps", [0, 0.5])
@pytest.mark.parametrize("family", ["normal", "amount"])
def test_nor_is_it_where_a_patients_rows_are_hardly_alike(family, gaps):
    rng = np.random.default_rng(1)
    patient, is_after = np.repeat(np.arange(2000), 2), np.tile([0, 1], 2000)
    marker = rng.normal(size=2000)
    data = pd.DataFrame({"id": patient, "Week": is_after, "Dose": (patient % 2) * is_after})
    data["Marker"] = np.where(rng.random(2000) < gaps, np.nan, marker)[patient]
    data["y"] = is_after + marker[patient] + rng.normal(size=4000)
    fit = core.fit(data, "y", ["Marker", "Dose"], model="linear", family=family)
    assert abs(fit.coefficients.estimate["Dose"]) < 0.12
    # With unrelated rows, the two arms' means afterwards are all that there is to compare.
    assert fit.coefficients.se["Dose"] > 0.95 * np.sqrt(2 / 1000)


@pytest.mark.parametrize(("visits", "difference"), [((2, 8), 0.12), ((1, 4), 1.0)])
def test_patients_who_respond_count_no_more_for_coming_more_often(visits, difference):
    responds = np.arange(400) % 2
    patient = np.repeat(np.arange(400), np.take(visits, responds))
    errors = []
    for rng in map(np.random.default_rng, range(12)):
        dose, noise = rng.normal(size=(2, len(patient)))
        y = difference * (responds - 0.5)[patient] * dose + rng.normal(size=400)[patient]
        effect = effect_of(pd.DataFrame({"id": patient, "Dose": 10 + dose, "y": y + noise / 3}))
        errors.append(effect.estimate / effect.se)
    assert abs(np.mean(errors)) < 0.7


@pytest.mark.parametrize(
    "when",
    [
        {"Week": [0, 2, 10, 26]},
        {"Seen": pd.to_datetime(["2020-01-05", "2020-03-01", "2020-11-01", "2021-02-01"])},
        {"Visit date": ["25/01/2020", "13/03/2020", "14/11/2020", "15/02/2021"]},
    ],
)
def test_visits_are_ordered_by_their_column_however_the_file_is_sorted(when):
    data, visit, noise, rng = four_visits()
    data["Dose"] = 10 + rng.normal(size=800) + (visit > 0)
    data["y"] += data.Dose + np.sqrt(visit) + noise / 3
    timed = data.assign(**{name: np.tile(values, 200) for name, values in when.items()})
    effect = effect_of(data.assign(Visit=visit))
    assert effect.lower < 1 < effect.upper
    pd.testing.assert_series_equal(effect_of(timed.sort_values("y")), effect, rtol=1e-3)


def staggered(rng, patients=1500):
    """Treatment starts at any visit or never, and adds 1 to a trend."""
    patient, visit = np.repeat(np.arange(patients), 4), np.tile(np.arange(4), patients)
    dose = 1.0 * (visit >= rng.integers(1, 6, patients)[patient])
    y = rng.normal(size=patients)[patient] + np.take([0, 1, 1.2, 2], visit) + dose
    return pd.DataFrame({"id": patient, "Visit": visit, "Dose": dose, "y": rng.normal(y, 0.7)})


@pytest.mark.parametrize(
    "recorded",
    [
        lambda d, rng: d.assign(
            Visit=np.take(["Screening", "Baseline", "6 weeks", "1 year"], d.Visit)
        ),
        lambda d, rng: d.assign(Visit=d.Visit.mask(rng.random(len(d)) < 0.03)),
        lambda d, rng: d.assign(Visit=30 * d.Visit + rng.integers(-5, 5, len(d))),
        lambda d, rng: d.assign(Month=np.take(["Baseline", "3", "6", "12"], d.Visit), Visit=0),
        lambda d, rng: d.sample(frac=0.7, random_state=rng),
        lambda d, rng: d.assign(**{"Sleep hours": rng.normal(d.y)}).iloc[:, ::-1],
    ],
)
def test_a_trend_is_not_credited_however_visits_are_recorded(recorded):
    rng = np.random.default_rng(0)
    assert effect_of(recorded(staggered(rng), rng)).estimate == pytest.approx(1, abs=0.12)


def test_a_few_controls_are_enough_to_show_the_trend():
    rng = np.random.default_rng(0)
    data = staggered(rng, 3000).query("Visit < 2")
    dose = data.Visit * (data.id % 10 > 0)
    effect = effect_of(data.assign(y=data.y - data.Dose + dose, Dose=dose))
    assert effect.lower < 1 < effect.upper and effect.se < 0.1


def test_a_file_sorted_by_its_outcome_is_not_taken_for_a_trend():
    data, visit, noise, _ = four_visits()
    data = data.assign(Dose=visit % 2, y=data.y + visit % 2 + noise)
    assert effect_of(data.sort_values("y")).estimate == pytest.approx(
        data.groupby("Dose").y.mean().diff()[1], rel=0.05
    )


def test_a_comparison_within_patients_is_adjusted_for_what_else_changed():
    data, _, noise, rng = four_visits()
    change = rng.normal(size=800)
    data["Weight"] = 70 + 10 * rng.normal(size=200)[data.id] + change
    data["Dose"] = 10 + change + rng.normal(size=800)
    assert (
        abs(effect_of(data.assign(y=data.y + change + noise / 3), others=["Weight"]).estimate)
        < 0.05
    )


def test_a_visit_with_a_gap_takes_no_part_in_it():
    data, _, noise, rng = four_visits()
    marker = rng.normal(size=800)
    data = data.assign(Dose=10 + marker + rng.normal(size=800), y=data.y + marker + noise / 5)
    effect = effect_of(
        data.assign(Marker=np.where(rng.random(800) < 0.4, np.nan, marker)), others=["Marker"]
    )
    assert abs(effect.estimate) < 0.04 and effect.se < 0.02


def test_two_patients_who_switch_do_not_settle_the_effect():
    data, visit, noise, _ = four_visits(100)
    data["Dose"] = np.where(data.id < 2, visit % 2, data.id % 2)
    assert effect_of(data.assign(y=data.y + 3 * (data.id < 2) * data.Dose + noise / 5)).se > 0.3


def test_a_treatment_is_not_carried_back_to_before_it_began():
    data, visit, noise, rng = four_visits()
    dose = rng.uniform(1, 5, 200)[data.id]
    data = data.assign(Dose=np.where(visit == 1, dose, np.nan), y=dose * (visit > 0) + noise)
    for rows in (data, data.assign(Visit=visit)[::-1]):
        fit = core.fit(rows, "y", ["Dose"], **NORMAL)
        assert fit.n == 600 and fit.coefficients.estimate["Dose"] == pytest.approx(1, abs=0.1)


def test_an_outcome_that_is_copied_to_every_row_makes_no_comparison_within_patients():
    data = visited(300, seed=0, kind="normal")
    by_patient = data.groupby("Patient ID")
    data["y"] = 5 * by_patient.Dose.transform("mean") + by_patient.y.transform("first")
    data.loc[0, "y"] += 0.1
    ours = core.fit(data, "y", ["Age", "Dose"], **NORMAL).coefficients.loc["Dose"]
    assert abs(ours.estimate - smf.ols("y ~ Age + Dose", data).fit().params.Dose) < 0.3 * ours.se
    assert ours.lower > 0


def test_what_is_recorded_once_holds_for_all_of_a_patients_rows():
    data = visited(80, seed=0)
    once = data.assign(Age=data.Age.where(data.index % 5 == 0))
    first, second = (core.fit(one, "y", ["Age", "Dose"]).predict(data) for one in (data, once))
    pd.testing.assert_frame_equal(first, second)


def test_gaps_and_visits_together():
    data = visited(200, seed=1, kind="normal", spread=2.5)
    gappy = data.assign(Pressure=data.Pressure.mask(data["Patient ID"] % 3 == 0))
    whole, found = (core.fit(one, "y", PREDICTORS, **NORMAL).coefficients for one in (data, gappy))
    assert found.loc["Dose"].tolist() == pytest.approx(whole.loc["Dose"].tolist(), abs=0.02)
    assert 1.05 < found.se["Pressure"] / whole.se["Pressure"] < 1.5


def two_sites(restarts, **columns):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 4)
    data = pd.DataFrame({"id": patient % 30 if restarts else patient, "y": rng.random(240) < 0.5})
    site = patient // 30 if restarts else np.arange(240) % 2
    age, sex = rng.uniform(20, 80, 60).round()[patient], rng.choice(["F", "M"], 60)[patient]
    return data.assign(Centre=site + 1, Age=age, Sex=sex, **columns)


@pytest.mark.parametrize("restarts", [True, False])
def test_ids_that_start_again_are_told_apart_and_patients_who_move_are_not(restarts):
    assert core.fit(two_sites(restarts), "y", ["Age"]).source.patients == 60


def test_ids_at_several_sites_are_asked_about_if_nothing_shows_whose_they_are():
    data = two_sites(restarts=True).rename(columns={"Age": "Weight"}).drop(columns="Sex")
    with pytest.raises(core.DataError, match="start again in each"):
        core.fit(data, "y", ["Weight"])
    assert core.fit(data, "y", ["Weight"], site="Centre").source.patients == 60


def test_a_patient_who_moves_stays_in_one_fold_by_site():
    data = two_sites(restarts=False)
    data["Centre"] += data.id % 3
    folds = core.compare(data, "y", ["Age"], site="Centre", models=["linear"], folds="site").folds
    assert folds.max() == 2 and (pd.Series(folds).groupby(data.id).nunique() == 1).all()


def test_an_id_whose_rows_disagree_on_sex_is_asked_about():
    data = two_sites(restarts=False)
    data.loc[5, "Sex"] = {"F": "M", "M": "F"}[data.Sex[5]]
    with pytest.raises(core.DataError, match=r"one ID.*'Sex', as rows 5 and 6.*id_within"):
        core.fit(data, "y", ["Age"])
    assert core.fit(data, "y", ["Age"], id_within=False).source.patients == 60
    assert core.fit(data, "y", ["Age"], id_within=["Sex"]).source.patients == 61


def test_small_sites_borrow_and_a_new_site_is_less_sure():
    data = multicentre(2000, 60, seed=0)
    fit = core.fit(data, **AT_SITES, design="randomised")
    said = fit.predict(data)
    by_site = data.assign(said=said.estimate).groupby("Site")[["y", "p", "said"]].mean()
    small = by_site[data.Site.value_counts()[by_site.index] < 15]
    assert (small.said - small.p).std() < 0.8 * (small.y - small.p).std()

    elsewhere = multicentre(1000, 500, seed=1)
    new = fit.predict(elsewhere.assign(Site="Far away"))
    assert new.equals(fit.predict(elsewhere.drop(columns="Site")))
    assert (new.support != "outside").mean() > 0.98
    assert 0.88 < elsewhere.p.between(new.lower, new.upper).mean() < 0.995
    assert (new.upper - new.lower).mean() > 1.5 * (said.upper - said.lower).mean()
    assert core.score(fit, data[:2].assign(Site=[data.Site[0], "?"])).unknown.tolist() == [
        "",
        "Site",
    ]
    pd.testing.assert_frame_equal(core.Fit.from_bytes(fit.to_bytes()).predict(data), said)


def test_a_tiny_site_is_neither_named_nor_answered_for():
    data = multicentre(600, 10, seed=0)
    data.loc[:3, "Site"] = "Lonely Cottage"
    data.loc[4:20, "Site"] = None
    fit = core.fit(data, **AT_SITES)
    said = fit.predict({"Age": 50, "Drug": 1, "Site": ["Lonely Cottage", "Nowhere"]})
    assert said.estimate[0] == said.estimate[1] and b"Lonely" not in fit.to_bytes()
    assert "average site: 17." in " ".join(fit.notes) and fit.n == 600


def test_nor_can_its_effect_be_worked_out_from_the_others():
    data = multicentre(600, 5, seed=0)
    lonely, blank = (data.assign(Site=data.Site.mask(data.index < 4, name)) for name in ("L", None))
    first, second = (core.fit(one, **AT_SITES).predict(data) for one in (lonely, blank))
    pd.testing.assert_frame_equal(first, second)


def test_the_intercept_is_the_average_sites():
    data = multicentre(3000, 6, seed=0)
    ours = core.fit(data, **AT_SITES, **LINE).coefficients.loc["(Intercept)"]
    peer = smf.logit("y ~ Age + Drug + C(Site, Sum)", data).fit(disp=0)
    assert [ours.estimate, ours.se] == pytest.approx(
        [peer.params.Intercept, peer.bse.Intercept], rel=1e-4
    )


def test_better_sites_that_treat_more_make_no_false_benefit():
    effects = []
    for seed in range(15):
        data = multicentre(1200, 80, seed, effect=0, confounding=2)
        effects.append(core.fit(data, **AT_SITES, model="linear").coefficients.estimate["Drug"])
    assert abs(np.mean(effects)) < 0.1


@pytest.mark.parametrize("arms", [2, 3])
def test_a_benefit_that_differs_by_site_is_learned_and_makes_a_new_sites_less_sure(arms):
    rng = np.random.default_rng(0)
    site, arm = rng.integers(5, size=3000), rng.integers(arms, size=3000)
    benefits = np.array([0.0, 0.5, 1.0, 1.5, 2.0])
    data = pd.DataFrame({"Age": rng.uniform(30, 80, 3000), "Site": np.take([*"VWXYZ"], site)})
    data["Drug"] = np.take(["Placebo", "A", "B"], arm)
    data["y"] = rng.normal(benefits[site] * (arm == 1), 1)
    fit = core.fit(data, **AT_SITES, family="normal", design="randomised")
    patients = {"Age": 50, "Drug": "A", "Site": [*"VWXYZ", "New"]}
    said = fit.benefit(patients)
    np.testing.assert_allclose(said.estimate, [*benefits, 1], atol=0.25)
    assert said.lower[5] < 0 and said.upper[5] > 2
    on_average = core.fit(data, **AT_SITES, family="amount", design="randomised").coefficients
    assert on_average.filter(like="Drug", axis=0).se.max() < 0.1
    pd.testing.assert_frame_equal(core.Fit.from_bytes(fit.to_bytes()).benefit(patients), said)


def test_a_treatment_that_sites_settled_is_compared_between_them():
    data = multicentre(4000, 100, seed=0, effect=0)
    rng = np.random.default_rng(0)
    data["Drug"] = data.Site.str[1:].astype(int) % 2
    data["y"] = data.p + data.Drug + rng.normal(0, 0.1, 4000)
    effect = core.fit(data, **AT_SITES, **NORMAL).coefficients.loc["Drug"]
    assert effect.lower < 1 < effect.upper and 0.02 < effect.se < 0.05


@pytest.mark.parametrize(
    "keywords",
    [{"model": "neural"}, LINE, {"time": "Years", "horizon": 1}, {"family": "categorical"}],
)
def test_sites_suit_every_shape_and_outcome(keywords):
    data = multicentre(1500, 4, seed=3).drop(columns=["p", "f"])
    rng = np.random.default_rng(0)
    if "time" in keywords:
        data["Years"] = rng.exponential(2, 1500)
    if "family" in keywords:
        data["y"] = np.where(rng.random(1500) < 0.2, "c", np.where(data.y, "a", "b"))
    fit = core.fit(data, **AT_SITES, **keywords)
    patients = {"Age": 50, "Drug": 1, "Site": [data.Site.mode()[0], "New"]}
    lower, upper = (fit.predict(patients).filter(like=end).iloc[:, 0] for end in ("lower", "upper"))
    assert fit.converged and (upper - lower)[1] > (upper - lower)[0]


def test_validation_can_leave_out_one_site_at_a_time():
    data = multicentre(1500, 8, seed=0)
    usual, by_site = (
        core.compare(data, **AT_SITES, models=["linear"], folds=folds) for folds in (5, "site")
    )
    assert pd.crosstab(by_site.folds, data.Site).astype(bool).sum(axis=1).tolist() == [1] * 8
    assert by_site.table.log_loss["linear"] > usual.table.log_loss["linear"]
    results = by_site.by_site()
    truth = data.groupby("Site").y.mean()[results.index]
    np.testing.assert_allclose(results.observed, truth, atol=1e-4)
    np.testing.assert_allclose(results.gap, results.observed - results.predicted, atol=1e-3)


def test_a_sites_gap_is_its_observed_less_its_predicted_under_censoring():
    data = multicentre(600, 3, seed=0).drop(columns=["p", "f"])
    data["Years"] = np.random.default_rng(0).exponential(2, 600)
    results = core.compare(
        data, **AT_SITES, time="Years", models=["linear"], folds="site"
    ).by_site()
    np.testing.assert_allclose(results.gap, results.observed - results.predicted, atol=1e-12)


def test_counts_give_what_their_rows_give_with_gaps_and_sites():
    data = multicentre(3000, 6, seed=0)[["Age", "Drug", "Site", "y"]]
    data["Age"] = data.Age.round(-1).mask(data.index % 7 == 0)
    table = data.value_counts(dropna=False).rename("Count").reset_index()
    rows = table.loc[table.index.repeat(table.Count)].drop(columns="Count").reset_index(drop=True)
    options = AT_SITES | {"models": ["linear"], "folds": 2}
    counted, written = core.compare(table, **options, counts="Count"), core.compare(rows, **options)
    pd.testing.assert_frame_equal(counted.table, written.table)
    pd.testing.assert_frame_equal(counted.fit().predict(table), written.fit().predict(table))


@pytest.mark.parametrize("of_non_events", [0.2, 20])
def test_weights_that_follow_the_outcome_get_the_sandwichs_interval(of_non_events):
    data = multicentre(800, 1, seed=0)
    data["w"] = np.where(data.y == 1, 1, of_non_events)
    ours = core.fit(data, "y", ["Age", "Drug"], weights="w", model="linear").coefficients.loc[
        "Drug"
    ]
    peer = smf.glm("y ~ Age + Drug", data, family=Binomial(), var_weights=data.w).fit(
        cov_type="HC0"
    )
    assert abs(ours.estimate - peer.params.Drug) < 0.25 * ours.se
    assert ours.se == pytest.approx(peer.bse.Drug, rel=0.05)


def test_sampling_weights_move_figures_and_add_no_patients():
    cohort = core.read_cohort(CLINIC / "survey-weights.csv")
    outcome, weights = "Response", "sampling_weight"
    frame = cohort.frame
    study = Study.from_keywords(cohort, outcome, ["Age", "Dose"], {"weights": weights})
    sample = study.sample()
    share = np.average(sample.y[0], weights=frame[weights])
    everyone = table_one(sample.cohort, [outcome], None).All.tolist()
    assert everyone[-1] == f"{int(sample.y.sum())} ({share:.1%})"

    bands = by_band(sample.cohort, sample.outcome.summaries(sample.y)[0], ["Age"])
    young = frame[frame.Age < 30]
    assert bands["mean"].iloc[0] == pytest.approx(
        np.average(young[outcome], weights=young[weights])
    )
    assert bands.patients.sum() == 200

    weighted, plain = (
        core.fit(cohort, outcome, ["Age", "Dose"], weights=name).support
        for name in (weights, False)
    )
    assert weighted.neighbours.groups.counts.tolist() == plain.neighbours.groups.counts.tolist()
    assert weighted.mean_outcomes == pytest.approx([share])
    mean_age = np.average(frame.Age, weights=frame[weights])
    assert weighted.ranges[0].means == pytest.approx([mean_age], abs=0.01)


def test_the_share_of_gaps_is_weighted():
    data = pd.DataFrame({"Age": [50, None, 60, 70], "w": [1, 7, 1, 1]})
    table = missing_values(replace(as_cohort(data), weighted_by="w"), None)
    assert table.iloc[0].tolist() == ["Age", 1, 70]
