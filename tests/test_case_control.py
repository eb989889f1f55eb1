"""A case-control study gives ranks and odds ratios, and no absolute chance anywhere."""

import html
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import core
from benchmarks.truths import trial
from core.cli import main
from core.evaluation.calibration import calibrate
from core.evaluation.decisions import at_thresholds, threshold_to_find
from core.evaluation.stability import resampled
from core.evaluation.subgroups import by_subgroup, regions
from core.evaluation.surfaces import surface
from core.exploration.odds import odds_by_band
from core.reports import tables
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .conftest import LINE
from .test_pages import every_tab, field, go, opened, press_in, text

ROLES = {"outcome": "y", "predictors": ["Age", "Dose"], "design": "case-control"}
DATA = trial("straight", 300, 0)[["Age", "Dose", "y"]].assign(Centre=np.resize(list("ABC"), 300))
ABSOLUTE = re.compile(
    r"of 100(?! cases)|per 100|in 100|% with|[Pp]redictive value<|Net benefit|Intercept|>Accuracy"
    r"|>Brier|Accuracy:|score:|Observed|Predicted|toss-up|the chance, from|Overall rate"
    r"|Patients</td>\s*<td>[^<]*%|patients without"
)


@pytest.fixture(scope="module")
def comparison():
    return core.compare(DATA, **ROLES, site="Centre", models=["linear"])


def population(patients, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"Age": rng.uniform(20, 80, patients), "Dose": rng.uniform(0, 1, patients)})
    return data.assign(y=rng.binomial(1, expit(data.Age / 25 + data.Dose - 5.5)))


def picked(data, controls):
    return pd.concat([data[data.y == 1], data[data.y == 0].head(controls)], ignore_index=True)


def test_held_out_figures_are_only_those_that_hold(comparison):
    judged = comparison.judged["linear"]
    assert [score.name for score in comparison.fit().validation] == ["log_loss", "auc"]
    assert {name.split()[0] for name in at_thresholds(judged, [0.5])} == {
        "threshold",
        "sensitivity",
        "specificity",
    }
    calibration = calibrate(judged)
    peer = sm.Logit(DATA.y.to_numpy(), sm.add_constant(logit(judged.predicted[0]))).fit(disp=0)
    assert calibration.slope.value == pytest.approx(peer.params[1], abs=1e-5)
    assert calibration.intercept is None and calibration.curve.empty and calibration.bins.empty
    assert list(by_subgroup(comparison, "linear", "Age")) == ["group", "rows", "auc"]
    with pytest.raises(core.DataError, match="case-control"):
        regions(comparison, "linear", ["Age"])
    sites = comparison.by_site()
    assert list(sites) == ["rows", "auc", "auc_lower", "auc_upper"]
    assert sites.auc["A"] == pytest.approx(roc_auc_score(DATA.y[::3], judged.predicted[0, ::3]))


def test_a_threshold_is_set_by_the_cases_that_it_finds(comparison):
    judged = comparison.judged["linear"]
    found = at_thresholds(judged, [threshold_to_find(judged, 0.8)]).sensitivity[0]
    assert 0.8 <= found < 0.8 + 1 / DATA.y.sum()


def test_shapes_and_resampling_give_the_patient_pages_odds_ratio():
    fit = core.fit(DATA, **ROLES, **LINE)
    curve = surface(fit, ["Dose"], blank=False)
    slope = sm.Logit(DATA.y, sm.add_constant(DATA[["Age", "Dose"]])).fit(disp=0).params.Dose
    assert curve.estimate.value == pytest.approx(np.exp(slope * (curve.grids[0] - fit.control)))
    patient = {"Age": 50, "Dose": 0.7}
    sample = Study.from_keywords(DATA, "y", ["Age", "Dose"], {"design": "case-control"}).sample()
    scored = core.score(fit, patient).iloc[0]
    ends = np.quantile(resampled(fit, sample, patient, 200), [0.025, 0.5, 0.975])
    assert ends == pytest.approx([scored.lower, scored.odds_ratio, scored.upper], rel=0.25)


@pytest.mark.parametrize("is_the_models", [True, False])
def test_another_share_of_cases_is_not_taken_for_miscalibration(is_the_models):
    """The model's patients may have been picked by their outcome, or those that check it."""
    first, second = population(8000, 0), population(8000, 1)
    if is_the_models:
        fit = core.fit(picked(first, 500), **ROLES, model="linear")
        found = core.validate_externally(fit, second)
    else:
        fit = core.fit(first, "y", ["Age", "Dose"], model="linear")
        assert "too low" in core.validate_externally(fit, picked(second, 500)).verdict
        found = core.validate_externally(fit, picked(second, 500), design="case-control")
    assert found.verdict.endswith("odds ratios show no clear bias.")
    assert [score.name for score in found.scores] == ["auc"]
    assert found.calibrations[0].curve.empty and len(found.differences) == 2


def test_only_classes_can_be_checked_on_cases_and_controls():
    fit = core.fit(DATA, "Age", ["Dose"], model="linear", family="normal")
    for design, refusal in (("case-control", "only a model of classes"), ("cases", "no design")):
        with pytest.raises(core.DataError, match=refusal):
            core.validate_externally(fit, DATA, design=design)


def test_crude_odds_ratios_equal_statsmodels():
    counts = {("a", 1): 30, ("a", 0): 70, ("b", 1): 25, ("b", 0): 15, ("c", 0): 200}
    data = pd.DataFrame([cell for cell, n in counts.items() for _ in range(n)], columns=["g", "y"])
    sample = Study.from_keywords(data, "y", ["g"], {}).sample()
    found = odds_by_band(sample.cohort, sample.outcome.summaries(sample.y)[0], ["g"])
    peer = sm.stats.Table2x2([[25, 15], [30, 70]])
    assert found.loc["b"].tolist()[:5] == pytest.approx(
        [25, 15, peer.oddsratio, *peer.oddsratio_confint()]
    )
    assert found.is_reference["a"] and np.isnan(found.odds_ratio["c"])


def shown(app):
    assert not app.exception and "said error" not in text(app)
    charts = [chart.proto.spec for chart in app.get("plotly_chart")]
    for component in app.get("bidi_component"):
        charts.append(json.dumps(json.loads(component.proto.json), ensure_ascii=False))
    return html.unescape(" ".join([text(app), *charts, *(slider.label for slider in app.slider)]))


@pytest.mark.parametrize("outcome", ["y", "Kind"])
def test_no_page_gives_a_chance(outcome):
    data = DATA.assign(
        Kind=np.where(DATA.y == 0, "control", np.resize(["left", "right"], 300)),
        Before=np.resize([0, 0, 0, 1], 300),
    )
    other_outcome = {"y": "Kind", "Kind": "y"}[outcome]
    keywords = {"design": "case-control", "site": "Centre", "after_treatment": [other_outcome]}
    if outcome == "y":
        keywords |= {"baseline": "Before", "optional": ["Before"]}
    app = opened(ModelInUse.of(Study.from_keywords(data, outcome, ["Age", "Dose"], keywords)))
    app.session_state.visit.entered = {"Age": 50, "Dose": 0.7}
    for page in ("cohort", "models"):
        for path in every_tab(app, page):
            if "Enough patients?" in path:
                assert "Nine in ten" in text(press_in(app, "Resample", *path))
            assert "Made-up examples" in path or not ABSOLUTE.findall(shown(app)), path
    assert f"Column: {outcome}" not in field(go(app, "bounded").selectbox, "Data").options
    go(app, "share").file_uploader[1].upload("later.csv", data.to_csv(index=False).encode()).run()
    assert "Calibration slope" in shown(app) and not ABSOLUTE.findall(shown(app))


def test_the_report_gives_no_chance_and_says_why():
    page = html.unescape(
        core.report(DATA, **ROLES, site="Centre", folds=3).split("</script>", 1)[1]
    )
    assert not ABSOLUTE.findall(page)
    assert "says nothing of anyone's chance" in page and "sensitivity" in page
    cohort = core.report(DATA, "y", ["Age", "Dose"], folds=3).split("</script>", 1)[1]
    assert len(set(ABSOLUTE.findall(cohort))) > 6


def test_neither_the_command_line_nor_an_older_saved_model_gives_accuracy(tmp_path):
    DATA.to_csv(path := tmp_path / "cases.csv", index=False)
    options = "--outcome y --predictors Age,Dose --design case-control --model linear --out"
    said = CliRunner().invoke(main, ["fit", str(path), *options.split(), str(tmp_path / "m.json")])
    assert "case-control" in said.stdout and "AUC" in said.stdout and "Accuracy" not in said.stdout
    every_score = core.compare(DATA, "y", ["Dose"], models=["linear"]).scores["linear"]
    older = replace(core.load(tmp_path / "m.json"), validation=every_score)
    assert list(tables.validation(older)) == ["Log-loss", "AUC"]
