"""Each page says which model it shows, how good that is, and what a code stands for."""

import numpy as np
import pandas as pd
import pytest

import core
from pages.shared import live_panel, model_check
from pages.shared.visit import Visit

from .conftest import LINE
from .test_on_screen import model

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
    assert [NO_BETTER in text for text in texts] == 4 * [not treatment_works]
    assert not panel["warnings"] and not fit.warnings
