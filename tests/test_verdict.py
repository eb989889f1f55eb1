"""Each model is judged on its own patients, and the verdict names one that is fit for use."""

import html

import numpy as np
import pytest
from sklearn import metrics

import core
from benchmarks.truths import trial
from core.evaluation.decisions import at_thresholds
from core.evaluation.pairs import Pairs
from core.evaluation.subgroups import by_subgroup, regions
from core.evaluation.verdict import decide
from core.outcomes.scoring.chances import JudgedChances
from core.reports import tables
from core.study.settings import Settings
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .conftest import CASES, LINE, REFERENCE, needs_reference
from .test_pages import field, go, open_tab, opened, press_in, text

Y = np.arange(1000) % 2 * 1.0


def right_by(chance):
    return JudgedChances(np.where(Y, chance, 1 - chance)[None], Y[None])


def verdict(chances, failed=(), **given):
    judged = {key: right_by(chance) for key, chance in ({"no model": 0.5} | chances).items()}
    pairs = Pairs(judged, dict.fromkeys(judged, np.ones(len(Y), bool)))
    usual = {"is_mle": False, "is_treated": False, "confounded": False}
    return decide(pairs, failed, **usual | given)


def real(name):
    case = CASES[name]
    return core.read_cohort(REFERENCE / case["file"]), case["outcome"], case["predictors"]


def models_by_maximum_likelihood(data, outcome, predictors, **keywords):
    model = ModelInUse.of(Study.from_keywords(data, outcome, predictors, keywords))
    app = go(opened(model), "models")
    field(app.selectbox, "Method").set_value("mle")
    return open_tab(app, "Compare and choose")


@pytest.fixture(scope="module")
def patchy():
    """One patient alone has the event at the highest of five doses, which only a curve fits."""
    data = trial("straight", 300, 0).assign(Dose=lambda d: (4 * d.Dose).round(), Site="A")
    data.loc[::2, "Site"] = "B"
    data.loc[data.Dose == 4, "y"] = 0
    data.loc[data.Dose.idxmax(), "y"] = 1
    keywords = {"method": "mle", "site": "Site", "models": ["linear", "polynomial"]}
    return data, core.compare(data, "y", ["Dose"], **keywords)


def test_one_models_failed_fold_costs_no_other_model_a_patient(patchy):
    data, comparison = patchy
    table = comparison.table
    assert table.failed_folds.tolist() == [0, 0, 1]
    assert table.patients.tolist() == table.paired_patients.tolist() == [300, 300, 270]
    line, curve = (
        comparison.held_out[key].predicted.estimate.value[0] for key in ("linear", "polynomial")
    )
    assert table.log_loss["linear"] == pytest.approx(metrics.log_loss(data.y, line))
    both = ~np.isnan(curve)
    losses = {
        key: metrics.log_loss(data.y[both], chances[both])
        for key, chances in {"linear": line, "polynomial": curve}.items()
    }
    assert comparison.recommended == "linear"
    assert table.difference["polynomial"] == pytest.approx(losses["polynomial"] - losses["linear"])


@pytest.mark.parametrize(("key", "patients"), [("linear", 300), ("polynomial", 270)])
def test_every_figure_is_of_the_models_own_patients(patchy, key, patients):
    _, comparison = patchy
    assert by_subgroup(comparison, key, "Dose").rows.sum() == patients
    assert regions(comparison, key, ["Dose"]).table.rows.sum() == patients
    assert comparison.by_site(key).rows.sum() == patients
    assert ("270 of 300 patients" in " ".join(comparison.fit(key).notes)) == (patients < 300)


def test_a_report_says_how_many_patients_its_figures_rest_on(patchy):
    page = core.report(patchy[0], "y", ["Dose"], model="polynomial", method="mle")
    assert "The polynomial model is judged on 270 of 300 patients" in page
    assert "whom both could predict: 270 for the" in page
    assert "This report describes the polynomial model of degree 4." in page


@needs_reference
def test_birthwt_by_maximum_likelihood_judges_the_line_on_everyone():
    comparison = core.compare(*real("birthwt"), categorical=["race"], method="mle")
    assert comparison.table.patients[["linear", "polynomial"]].tolist() == [189, 132]
    at = at_thresholds(comparison.judged["linear"], [0.2]).iloc[0]
    assert at["net benefit"] > at["net benefit of all"] == pytest.approx(59 / 189 - 130 / 189 / 4)
    assert "the linear model" in comparison.verdict and "treatment" not in comparison.verdict


@needs_reference
def test_a_model_worse_than_none_is_not_offered_for_the_patient_page():
    app = models_by_maximum_likelihood(*real("birthwt"), categorical=["race"])
    offered = field(app.selectbox, "Model for")
    assert offered.value == "linear" and "Neural network" not in offered.options
    assert "The Patient page uses the automatic model, fitted with priors." in text(app)


@needs_reference
def test_maximum_likelihood_cannot_fit_endometrial():
    comparison = core.compare(*real("endometrial"), method="mle")
    assert comparison.verdict.startswith("Maximum likelihood cannot fit these data")
    assert comparison.recommended == "no model" and comparison.fault("neural")
    with pytest.raises(core.DataError, match=r"cannot fit these data.*'NV' separates"):
        comparison.fit()


def test_a_method_that_cannot_fit_offers_no_model_but_a_way_back():
    data = trial("straight", 120, 0).assign(Sign=lambda d: d.y * (d.Age > 50))
    app = models_by_maximum_likelihood(data, "y", ["Age", "Sign"])
    assert not app.exception and "cannot fit these data" in text(app)
    assert "Use this model" not in [button.label for button in app.button]
    for tab in ("Linear or not?", "Validation", "Details"):
        assert not open_tab(app, tab).get("plotly_chart") and not app.exception, tab
    press_in(app, "Go back to the default method", "Compare and choose")
    assert not app.exception and field(app.selectbox, "Model for").value == "auto"


@pytest.mark.parametrize(("gain", "recommended"), [(0.001, "auto"), (0.02, "neural")])
def test_a_sure_gain_displaces_the_default_only_if_it_is_worth_having(gain, recommended):
    assert verdict({"auto": 0.7, "neural": 0.7 + gain}).recommended == recommended


def test_a_model_that_is_clearly_worse_than_none_is_never_recommended():
    assert verdict({"auto": 0.45, "neural": 0.4}).recommended == "no model"
    found = verdict({"auto": 0.45, "spline": 0.5})
    assert found.recommended == "spline" and list(found.faults) == ["auto"]


def test_one_wild_prediction_does_not_hide_in_its_own_interval():
    wild = right_by(0.5)
    wild.predicted[0, 1] = 0
    judged = {"no model": right_by(0.5), "neural": wild}
    rows = np.arange(len(Y)) < 40
    pairs = Pairs({key: of.take(rows) for key, of in judged.items()}, dict.fromkeys(judged, rows))
    assert pairs.gap("neural", "no model").lower < 0 and pairs.is_worse_than_no_model("neural")


def test_a_network_is_not_recommended_because_the_line_failed():
    assert verdict({"neural": 0.7}, ["linear"], is_mle=True).recommended == "no model"
    assert verdict({"linear": 0.7, "neural": 0.7}, ["linear"], is_mle=True).recommended == "linear"


@pytest.mark.parametrize(("known", "recommended"), [(0.7, "joint"), (0.4, "no model")])
def test_under_confounding_the_joint_model_is_tested_with_its_measurements(known, recommended):
    chances = {"auto": 0.6, "joint": 0.45, "joint, measurements known": known}
    assert verdict(chances, confounded=True).recommended == recommended


@pytest.mark.parametrize("is_treated", [False, True])
def test_a_verdict_of_no_difference_names_its_model_and_only_a_real_treatment(is_treated):
    sentence = verdict({"linear": 0.5, "auto": 0.5}, is_treated=is_treated).sentence
    assert "use the automatic model" in sentence and ("treatment" in sentence) == is_treated


def test_the_model_in_use_is_named_if_it_is_not_the_recommended_one():
    data = trial("straight", 300, 0)
    comparison = core.compare(data, "y", ["Dose"], models=["linear", "auto"])

    def added(key, settings):
        return tables.verdict(comparison, key, settings, "We use").removeprefix(comparison.verdict)

    assert added("auto", Settings()) == added("auto", Settings(method="nuts")) == ""
    assert added("linear", Settings("linear")) == " We use the linear model."
    assert added("linear", Settings(**LINE)).endswith("fitted with maximum likelihood.")
    page = html.unescape(core.report(data, "y", ["Dose"], model="linear", folds=3))
    assert "This report describes the linear model." in page
