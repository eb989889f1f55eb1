"""Each page says which model it shows, how good that is, and what a code stands for."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import core
from core.study.size import check_at_a_glance
from core.study.study import Study
from pages.shared import live_panel, model_check
from pages.shared.visit import Visit

from .conftest import LINE
from .test_on_screen import model
from .test_pages import field, go, open_tab, opened, text

NO_BETTER = "not clearly better than the average"
RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(
    {
        "Age": RNG.integers(30, 80, 120),
        "Dose": np.resize([0, 20], 120),
        "y": RNG.integers(2, size=120),
    }
)


@pytest.mark.parametrize("treatment_works", [False, True])
def test_a_model_no_better_than_the_average_says_so_calmly_wherever_it_answers(treatment_works):
    data = NOISE.assign(y=NOISE.y | (NOISE.Dose > 0)) if treatment_works else NOISE
    visit = Visit(model(data, model="linear"), entered={"ticket": 1})
    fit = model_check.when_tested(visit)
    panel = live_panel.view(visit).data
    saved = core.Fit.from_bytes(
        core.compare(data, "y", ["Age", "Dose"], models=["linear"]).fit().to_bytes()
    )
    texts = [
        " ".join(panel["caveats"]),
        panel["handout"]["page"],
        core.score(fit, data[:2]).to_csv(),
        core.handout(saved, {"Age": 50, "Dose": 20}),
    ]
    assert [NO_BETTER in said for said in texts] == 4 * [not treatment_works]
    assert not panel["warnings"] and not fit.warnings


def test_a_tab_says_whether_the_patient_page_uses_the_model_that_it_shows(monkeypatch):
    for module in ("core.evaluation.analysis", "pages.models.bench"):
        monkeypatch.setattr(f"{module}.candidates", lambda *_: ["linear", "polynomial"])
    tab = ("Validation", "For whom")
    app = open_tab(go(opened(model(model="polynomial", degree=2)), "models"), *tab)
    assert "page uses this model" in text(app)
    field(app.slider, "Degree").set_value(1)
    assert "It uses: Polynomial of degree 2, with other" in text(open_tab(app, *tab))
    next(box for box in app.selectbox if box.label == "Model").set_value("linear")
    assert "not use this model. It uses: Polynomial of degree 2." in text(open_tab(app, *tab))


@pytest.mark.parametrize(("patients", "values"), [(14, 14), (15, 15), (14, 2)])
def test_many_predictors_are_refused_at_a_glance_only_if_they_would_get_curves(patients, values):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(patients, 600))).add_prefix("X")
    study = Study.from_keywords(data.assign(y=data.index % values), "y", list(data), {})
    is_a_line = (patients, values) == (14, 14)
    with nullcontext() if is_a_line else pytest.raises(core.DataError, match="the limit is"):
        check_at_a_glance(study.cohort, study.roles, study.settings)
