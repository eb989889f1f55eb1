"""A chart agrees with the words beside it, and a colour keeps its meaning."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.bounded.advice import _recommend
from core.charts import cohort as cohort_charts
from core.charts import models as model_charts
from core.charts import treatment as treatment_charts
from core.charts import validation as validation_charts
from core.cohort.examples import EXAMPLES
from core.consult.consultation import Consultation
from core.evaluation.calibration import calibrate
from core.evaluation.decisions import opening_threshold
from core.evaluation.simulation import real_points
from core.evaluation.subgroups import regions
from core.evaluation.surfaces import surface
from core.outcomes.scoring.chances import JudgedChances
from core.reports import tables
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .test_pages import field, go, opened
from .test_verdict import right_by, verdict


def example(name):
    return next(each.draw() for each in EXAMPLES if each.file_name == f"example-{name}.csv")


def in_use(data, outcome, predictors, **keywords):
    return ModelInUse.of(Study.from_keywords(data, outcome, predictors, keywords))


def colours(figure):
    return {trace["name"]: trace["marker"]["color"] for trace in figure.to_dict()["data"][::-1]}


@pytest.fixture(scope="module")
def wards():
    """The smallest ward has by far the wildest stays."""
    ward = np.repeat(["Calm", "Busy", "Small"], [60, 60, 6])
    spread = pd.Series(ward).map({"Calm": 1, "Busy": 3, "Small": 12})
    stay = 50 + spread * np.random.default_rng(0).normal(size=len(ward))
    data = pd.DataFrame({"Ward": ward, "Stay (days)": stay})
    return core.compare(data, "Stay (days)", ["Ward"], models=["linear"], family="normal")


def test_the_worst_miss_on_the_map_is_the_one_that_is_named(wards):
    found = regions(wards, "linear", ["Ward"])
    assert found.table.error.idxmax() == "Small" and "worst for Ward Busy" in found.sentences[1]
    tiles = cohort_charts.band_map(found.misses, ["Ward"], "Miss").to_dict()["data"][0]
    assert tiles["text"].count("") == 1
    assert max(map(float, filter(None, tiles["text"]))) == round(found.table.error["Busy"], 1)


def test_calibration_names_the_outcome_and_its_unit(wards):
    figure = validation_charts.calibration(
        calibrate(wards.judged["linear"]), wards.sample.outcome.variable
    )
    assert figure.layout.xaxis.title.text == "Predicted Stay (days)"


@pytest.mark.parametrize(("auto", "leader"), [(0.7999, "line's"), (0.8001, "curves'")])
def test_a_clear_but_tiny_lead_is_called_too_small_to_matter(auto, leader):
    sentence = verdict({"linear": 0.8, "auto": auto}).sentence
    assert sentence.endswith(f"the {leader} lead is too small to matter.")


@pytest.mark.parametrize(("other", "rank"), [(12.44, "about as small as"), (12.6, "the smallest")])
def test_an_error_that_prints_like_another_is_not_called_the_smallest(other, rank):
    table = pd.DataFrame({"rmse": {"Beta": 12.41, "Clipping": other}})
    _, sentence = _recommend(table, dict.fromkeys(table.index, right_by(0.8)), ["Beta"], None)
    assert f"12.4, is {rank}" in sentence


def test_rounding_error_is_written_as_zero_but_a_small_number_is_kept():
    assert tables.interval(-1.87e-16, -0.597, 0.597) == "0.00 (-0.597 to 0.597)"
    assert tables.interval(2e-16, -1e-16, 5e-16).startswith("2.00e-16")
    assert tables.interval(2, 0.1, np.inf).startswith("2.00")


@pytest.fixture(scope="module")
def relapse():
    return core.fit(example("relapse"), "Relapse", ["Age", "Arm"], model="linear")


def test_one_patient_is_spoken_of_in_the_singular(relapse):
    voice = relapse.voice()
    assert "probably 1 or fewer (95%" in voice._interval(1, 0, 1)
    assert "probably 99 or more (95%" in voice._interval(99, 99, 100)
    assert voice._brief(2, 1, 4) == "2 of 100 (1 to 4)"
    assert voice._changed(1).startswith("1 more does ")
    assert voice._changed(-2).startswith("2 fewer do ")
    assert voice._never(1, False) == "1 does not"


def test_a_trifling_difference_between_models_stays_pale(relapse):
    first = surface(relapse, ["Age", "Arm"])

    def strength(shift):
        second = replace(first, estimate=first.estimate.map(lambda values: values + shift))
        return 100 * shift / model_charts.difference(second, first, "", 100).layout.coloraxis.cmax

    assert strength(0.001) < 0.05
    assert strength(0.3) == pytest.approx(1)


def test_a_status_has_one_colour_on_cohort_and_on_models():
    data = example("follow-up")
    model = in_use(
        data, "Status", ["Age", "Sex"], time="Follow-up (months)", event="Relapse", model="linear"
    )
    sample = model.analysis.sample
    order = sample.outcome.variable.spoken_levels
    points = real_points(sample, ["Age", "Sex"], model.fit.voice())
    on_models = {
        trace["name"].removeprefix("Status: "): trace["marker"]["color"]
        for trace in cohort_charts.patients(*points)
    }
    scatter = cohort_charts.scatter({"": (sample.cohort, "Status")}, "Age", "Sex", order=order)
    assert colours(scatter[""]) == on_models
    assert colours(cohort_charts.distribution(sample.cohort, "Age", "Status", order)) == on_models


def test_before_and_after_share_their_bands_and_colours():
    cohort = core.read_cohort(example("blood-pressure"))
    views = {when: (cohort, f"Systolic {when} (mmHg)") for when in ("before", "after")}
    before, after = cohort_charts.scatter(views, "Age", "Sex").values()
    assert colours(before) == colours(after) and len(colours(before)) > 2


def test_a_map_splits_grades_at_the_cut_that_it_shows():
    data = example("stroke")
    model = in_use(data, "Rankin outcome", ["Age", "Arm"], family="ordinal", model="linear")
    *_, groups = real_points(model.analysis.sample, ["Age", "Arm"], model.fit.voice(2))
    assert groups.categories[1].startswith("Rankin outcome: 2 or ")
    assert (groups.codes == (data["Rankin outcome"] <= 2)).all()


def test_a_long_subgroup_label_is_broken_for_a_phone(relapse):
    rows = [("", "All patients"), ("Systolic before (mmHg)", "148 to under 158")]
    figures = {"estimate": 1.0, "lower": 0.0, "upper": 2.0, "patients": 140}
    table = pd.DataFrame(figures, pd.MultiIndex.from_tuples(rows))
    assert list(treatment_charts.subgroups(table, relapse.voice()).layout.yaxis.ticktext) == [
        "All patients (140)",
        "Systolic before (mmHg):<br>148 to under 158 (140)",
    ]


@pytest.mark.parametrize(
    ("low", "high", "opening"), [(0.1, 0.8, 0.5), (0.05, 0.4, 0.22), (0.6, 0.91, 0.75)]
)
def test_the_threshold_opens_where_it_flags_some_patients_and_not_all(low, high, opening):
    chances = np.linspace(low, high, 101)[None]
    assert opening_threshold(JudgedChances(chances, chances.round())) == opening


def test_models_opens_on_the_class_that_patient_does():
    data = example("discharge")
    model = in_use(data, data.columns[-1], ["Age", "Arm"], treatment="Arm", model="linear")
    focus = Consultation.of(model.fit, {}).focus
    assert focus != model.fit.outcome.usual_class
    assert field(go(opened(model), "models").selectbox, "Outcome").value == focus
