"""A saved model, corrected for another hospital's patients."""

import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy.special import expit, logit

import core
from benchmarks.recalibration_truths import KEYWORDS, PREDICTORS, hospital
from core.cli.recalibrate import recalibrate as command
from core.evaluation.recalibration import recalibration
from core.posterior.fitting import with_rivals
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .conftest import LINE, coverage
from .test_pages import go, opened, press, text

SAVED = Path(__file__).parent / "saved"
SHIFTED, FLATTER, CHANGED = "a shifted level", "a slope of 0.6", "a changed effect"


def patients(truth, rows=600, seed=1, **keywords):
    return hospital(truth, rows, seed, **keywords)[0]


def saved(fit):
    return core.Fit.from_bytes(fit.to_bytes())


@cache
def model(family="bernoulli", rows=1500, **keywords):
    data = patients("no change", rows, 0, family=family)
    keywords = {"model": "linear", "treatment": "Drug"} | KEYWORDS[family] | keywords
    return saved(core.fit(data, "y", PREDICTORS, family=family, **keywords))


def answered(fit, data):
    return data[fit.predict(data).support != "outside"]


def method_of(fit):
    return fit.recalibrations[-1].method


def error(fit, truth, family="bernoulli"):
    data, means = hospital(truth, 200, 9, family)
    return np.sqrt(np.mean((fit.predict(data).iloc[:, 0] - means) ** 2))


def log_odds_ratios(fit, data):
    """Of the treatment, for each patient."""
    treated, untreated = (fit.read(data.assign(Drug=arm)).x for arm in (1, 0))
    return fit.joint.regression.eta(treated)[0] - fit.joint.regression.eta(untreated)[0]


def known_exactly(fit):
    regression = fit.joint.regression
    exact = regression.corrected(-regression.root @ regression.root.T)
    return core.Fit(**vars(fit) | {"joint": type(fit.joint)(exact, (), fit.joint.treatment)})


@pytest.mark.parametrize("method", ["level", "slope"])
@pytest.mark.parametrize("rows_are", ["patients", "weighted"])
def test_level_and_slope_are_statsmodels(method, rows_are):
    fit = known_exactly(model(**LINE))
    data = answered(fit, patients(FLATTER, 2000))
    score = logit(fit.predict(data).estimate.to_numpy())
    design = np.ones((len(data), 1)) if method == "level" else sm.add_constant(score)
    offset = score if method == "level" else 0 * score
    keywords, weights, kind = {}, np.ones(len(data)), "nonrobust"
    if rows_are == "weighted":
        weights = 1 + 3.0 * data.y.to_numpy()
        data, keywords, kind = data.assign(w=weights), {"weights": "w"}, "HC0"
    glm = sm.GLM(data.y, design, sm.families.Binomial(), offset=offset, var_weights=weights)
    peer = glm.fit(cov_type=kind).get_prediction(design, offset=offset, which="linear")
    found = core.recalibrate(fit, data, method=method, **keywords).predict(data)
    np.testing.assert_allclose(found.estimate, expit(peer.predicted), atol=5e-4)
    np.testing.assert_allclose(found[["lower", "upper"]], expit(peer.conf_int()), atol=1e-3)


def test_the_old_models_uncertainty_is_carried_over():
    """The old cohort is so small that nearly all of the error is its own."""
    found = []
    for seed in range(12):
        fit = core.fit(patients("no change", 150, 100 + seed), "y", PREDICTORS, **LINE)
        data, chances = hospital(SHIFTED, 2000, seed)
        new = core.recalibrate(fit, data, method="level")
        found.append(coverage(new.predict(data[:200]), chances[:200]))
    full, halved = np.mean(found, axis=0)
    assert full > 0.9 and halved < 0.8


def test_intervals_allow_for_a_wrong_choice():
    """On so few patients a real shift often goes unproven."""
    found, methods = [], []
    for seed in range(20):
        data, chances = hospital(SHIFTED, 60, seed)
        new = core.recalibrate(model(), data)
        found.append(coverage(new.predict(data), chances)[0])
        methods.append(method_of(new))
    assert methods.count("none") >= 5 and np.mean(found) > 0.9


@pytest.mark.parametrize(
    ("truth", "method"),
    [("no change", "none"), (SHIFTED, "level"), (FLATTER, "slope"), (CHANGED, "refit")],
)
def test_held_out_patients_choose_the_simplest_that_is_right(truth, method):
    new = core.recalibrate(model(rows=20_000), patients(truth, 1500, 3))
    assert method_of(new) == method and error(new, truth) < 0.04


@pytest.mark.parametrize("family", sorted(KEYWORDS.keys() - {"kumaraswamy"}))
def test_every_kind_of_outcome(family):
    fit = model(family, model="auto")
    new = saved(core.recalibrate(fit, patients(SHIFTED, family=family)))
    assert error(new, SHIFTED, family) < error(fit, SHIFTED, family) / 2
    assert new.joint.regression.model.formula.terms == fit.joint.regression.model.formula.terms
    assert "recalibrated to" in new.origin and new.origin in new.notes
    assert new.validation and not new.average_benefit.equals(fit.average_benefit)


def test_amounts_beyond_any_in_the_old_cohort_count():
    fit, data = model("amount", model="auto"), patients("no change", family="amount")
    new = core.recalibrate(fit, data.assign(y=4 * data.y))
    assert new.predict(data).estimate.mean() == pytest.approx(4 * data.y.mean(), rel=0.05)


def test_a_class_that_no_new_patient_has():
    data = patients("no change", 300, family="categorical").query("y != 1")
    found = recalibration(model("categorical", model="auto"), data)
    assert found.before.calibrations[1].slope is None and found.before.is_miscalibrated
    assert found.fit.predict(data)["estimate[1]"].mean() < 0.02


def test_a_wider_spread_widens_the_range():
    fit, data = model("normal", model="auto"), patients("no change", family="normal")
    data["y"] += np.random.default_rng(0).normal(0, 15, len(data))
    ends = core.recalibrate(fit, data).outcome_range(data)
    assert data.y.between(ends.low, ends.high).mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("shape", ["spline", "neural"])
def test_a_trials_effect_survives_a_confounded_cohort(shape):
    trial = model(model=shape, design="randomised")
    data = patients(FLATTER, 1500)
    flips = np.random.default_rng(0).random(len(data)) < 0.3
    data["Drug"] = np.where(flips, data.y, data.Drug)  # The frail were treated.
    for method in ("auto", "refit"):
        new = core.recalibrate(trial, data, method=method)
        np.testing.assert_allclose(log_odds_ratios(new, data), log_odds_ratios(trial, data))
        assert new.roles.design == "randomised" and "randomised trial" in " ".join(new.notes)
    randomised = core.recalibrate(trial, data, method="refit", design="randomised")
    assert log_odds_ratios(randomised, data).mean() > log_odds_ratios(trial, data).mean() + 0.5


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda data: data[data.Drug == 0], "too few"),
        (lambda data: data[data.Drug == 1], "too few"),
        (lambda data: data.assign(Frailty=data.Drug + data.Marker / 2), "Frailty"),
        (lambda data: data.assign(**{"Patient ID": data.index // 2}), "between visits"),
    ],
)
def test_an_effect_stays_where_the_cohort_cannot_speak_for_it(change, why):
    data = change(patients(FLATTER, 2000))
    keywords = {"patient_id": "Patient ID", "id_within": False} if "Patient ID" in data else {}
    new = core.recalibrate(model(), data, method="slope", **keywords)
    effects = [fit.coefficients[["estimate", "lower", "upper"]] for fit in (new, model())]
    np.testing.assert_allclose(*(table.loc["Drug"] for table in effects))
    assert effects[0].estimate["Marker"] < 0.8 * effects[1].estimate["Marker"]
    assert why in " ".join(new.notes)


def test_a_patients_repeated_rows_count_once():
    data = patients(SHIFTED, 200).assign(ID=np.arange(200))
    once, thrice = (
        core.recalibrate(model(), rows, method="level", patient_id="ID").predict(data)
        for rows in (data, pd.concat([data] * 3, ignore_index=True))
    )
    pd.testing.assert_frame_equal(once, thrice, atol=0.004)


def test_gaps_a_missing_measurement_the_side_effect_and_rivals():
    old = patients("no change", 800, 0).assign(Rash=patients("no change", 800, 5).y)
    old.loc[::9, "Age"] = np.nan
    roles = {"optional": ["Marker"], "harm": "Rash", "treatment": "Drug", "model": "linear"}
    study = Study.from_keywords(old, "y", ["Age", "Sex", "Drug"], roles)
    fit = with_rivals(core.fit(old, "y", ["Age", "Sex", "Drug"], **roles), study.sample())
    data = patients(SHIFTED, 400)
    data = data[data.Marker > -0.5].assign(Rash=lambda d: (np.arange(len(d)) % 10 == 0) * 1)
    blind = data.drop(columns="Marker")
    new = saved(core.recalibrate(fit, data.assign(Age=data.Age.mask(data.index % 5 == 0))))
    for rows in (data, blind):
        assert new.predict(rows).estimate.mean() == pytest.approx(data.y.mean(), abs=0.025)
    assert new.harm.predict(data).estimate.mean() == pytest.approx(0.1, abs=0.02)
    rival = expit(new.rivals["spline"].eta(new.read(data).x))
    assert rival.mean() == pytest.approx(data.y.mean(), abs=0.025)
    new = core.recalibrate(fit, blind.drop(columns="Rash"))
    assert new.predict(blind).estimate.mean() == pytest.approx(data.y.mean(), abs=0.025)
    assert new.harm is fit.harm and "does not record it" in new.notes[-1]


def test_a_new_site_gets_its_own_level_and_the_old_ones_keep_theirs():
    old = patients("no change", 1200, 0).assign(Site=lambda d: "S" + (d.index % 6).astype(str))
    old["y"] |= (old.Site == "S1") & (old.index % 4 == 1)
    fit = core.fit(old, "y", PREDICTORS, site="Site", model="linear")
    data = patients(SHIFTED, 1500)
    one = core.recalibrate(fit, data, method="level")
    several = core.recalibrate(fit, data.assign(Site=data.index % 4), method="level")
    assert error(one, SHIFTED) < error(fit, SHIFTED) / 2
    np.testing.assert_allclose(one.predict(old).estimate, fit.predict(old).estimate)
    widths = [new.predict(data).eval("upper - lower").mean() for new in (one, several)]
    assert widths[1] > 1.5 * widths[0]


def test_follow_up_that_is_shorter_longer_or_lacks_the_competing_event():
    family = "time-to-event"
    fit = model(family, model="auto")
    short = core.recalibrate(fit, patients(SHIFTED, 1500, family=family, years=1.5))
    assert short.horizon == 3 and not short.validation and "Later chances" in short.notes[-1]
    data = patients(SHIFTED, 1000, family=family, years=12)
    hidden = core.recalibrate(fit, data.assign(y=data.y % 2), method="refit")
    for new in (short, hidden, core.recalibrate(fit, data)):
        assert error(new, SHIFTED, family) < error(fit, SHIFTED, family) / 2
    competing = [one.joint.regression.eta(fit.typical)[1] for one in (hidden, fit)]
    assert competing[0] == competing[1]


def test_case_control():
    cases = model(design="case-control")
    data = patients(SHIFTED)
    assert core.recalibrate(cases, data).voice().relative
    absolute = core.recalibrate(cases, data, design="observational")
    assert not absolute.voice().relative and error(absolute, SHIFTED) < 0.05
    with pytest.raises(core.DataError, match="picked by their outcome"):
        core.recalibrate(model(), data, design="case-control")


def test_version_1_files_of_every_kind():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Age": rng.uniform(25, 70, 150), "Dose": rng.uniform(0.1, 0.9, 150)})
    data["Site"] = rng.choice(["North", "South"], 150)
    with zipfile.ZipFile(SAVED / "version-1-every-kind.zip") as kinds:
        files = [kinds.read(name) for name in kinds.namelist() if name.endswith("neural.json")]
    for content in [*files[:2], *(path.read_bytes() for path in sorted(SAVED.glob("*.json")))]:
        fit = core.Fit.from_bytes(content)
        later = fit.simulate(data, seed=1)
        new = saved(core.recalibrate(fit, later, method="level"))
        before, after = (one.predict(later).iloc[:, 0] for one in (fit, new))
        assert 0 < abs(before - after).mean() < 0.1 * fit.outcome.span
        assert (new.joint.regression.sampling is None) == (fit.joint.regression.sampling is None)


def test_draws_give_the_intervals_that_the_gaussian_does():
    fit = core.load(SAVED / "version-1-sampled.json")
    data = pd.DataFrame({"Age": np.linspace(25, 70, 200), "Dose": 0.5, "Site": "North"})
    new = core.recalibrate(fit, fit.simulate(data), method="refit")
    regression = new.joint.regression
    deviations = np.linalg.norm(regression.root, axis=1)
    np.testing.assert_allclose(regression.sampling.draws.std(axis=0), deviations, rtol=0.1)
    np.testing.assert_allclose(regression.sampling.draws.mean(axis=0), regression.theta, atol=1e-9)


def test_a_rare_category_leaves_no_trace():
    data = patients(SHIFTED)
    data = pd.concat([data[data.Sex == "F"], data[data.Sex == "M"][:4]])
    other = data.assign(y=np.where(data.Sex == "M", 1 - data.y, data.y))
    first, second = (core.recalibrate(model(), rows, method="refit") for rows in (data, other))
    assert json.loads(first.to_bytes()) == json.loads(second.to_bytes())


def test_twice_keeps_the_whole_history():
    data = patients(SHIFTED)
    once = saved(core.recalibrate(model(), data))
    twice = saved(core.recalibrate(once, patients(FLATTER, seed=2), method="slope"))
    assert twice.source == model().source and twice.origin.count("recalibrated to") == 2
    with pytest.raises(core.DataError, match="already been"):
        core.recalibrate(twice, data[::-1])


def test_none_changes_no_number():
    data = patients(SHIFTED)
    assert (
        core.recalibrate(model(), data, method="none").predict(data).equals(model().predict(data))
    )


@pytest.mark.parametrize(
    ("family", "data", "cause"),
    [
        ("bernoulli", patients("no change", 1500, 0)[::-1], "fitted to"),
        ("bernoulli", patients(SHIFTED, 20), "at least 30"),
        ("bernoulli", patients(SHIFTED).assign(y=lambda d: (d.index < 3) * 1), "too few events"),
        ("bernoulli", patients(SHIFTED).assign(y=lambda d: 1 - d.y), "wrong way round"),
        ("bernoulli", patients(SHIFTED).drop(columns="y"), "no 'y'"),
        ("beta", patients(SHIFTED, family="ordered-beta"), "on a bound"),
        ("beta", patients(SHIFTED, family="normal"), "outside the bounds"),
        ("negative-binomial", patients(SHIFTED, family="amount").assign(Years=1), "no counts"),
    ],
)
def test_refusals(family, data, cause):
    with pytest.raises(core.DataError, match=cause):
        core.recalibrate(model(family, model="auto"), data)


def test_a_correction_that_does_harm_is_refused(joint):
    """The trial's model is sure of a high dose, and here three in ten fail whatever they had."""
    data = core.simulate_cohort(400, 4)
    data.loc[np.random.default_rng(0).random(400) < 0.3, "Control-After"] = 0
    with pytest.raises(core.DataError, match="worse than none"):
        core.recalibrate(joint, data)
    new = core.recalibrate(joint, data, design="randomised")
    patient = {"Age": 30, "Dose": 0.9}
    assert joint.predict(patient).estimate[0] > 0.95
    assert new.predict(patient).estimate[0] == pytest.approx(0.7, abs=0.12)


def test_after_is_judged_on_patients_that_the_correction_never_saw():
    data = patients(SHIFTED, 80)
    found = recalibration(model(), data, method="refit")
    apparent = core.validate_externally(found.fit, data).scores[0].value
    assert found.after.scores == found.fit.validation and found.after.scores[0].value > apparent


def test_the_command(tmp_path):
    old, file, out = (str(tmp_path / name) for name in ("old.json", "leeds.csv", "new.json"))
    model().save(old)
    patients(SHIFTED).to_csv(file, index=False)
    done = CliRunner().invoke(command, [old, file, "--out", out, "--method=level", "--no-weights"])
    assert "patients in leeds.csv" in done.output and "too low on average" in done.output
    assert error(core.load(out), SHIFTED) < 0.05
    assert "--out" in str(CliRunner().invoke(command, [old, file, "--out", old]).exception)


def test_the_page_offers_it_only_where_it_is_needed():
    def listing(truth):
        app = go(opened(ModelInUse(model())), "share")
        content = patients(truth, 400, 4).to_csv(index=False).encode()
        return app.file_uploader[1].upload("leeds.csv", content).run()

    assert "Recalibrate" not in [button.label for button in listing("no change").button]
    app = press(listing(SHIFTED), "Recalibrate")
    assert "too low on average" in text(app) and "no clear bias" in text(app)
    visit = press(app, "Use this model").session_state.visit
    assert "leeds.csv" in visit.fit.origin and visit.previous.fit is model()
