"""Shrunken effects say that they are, and the textbook's stand beside them."""

import numpy as np
import pytest
import statsmodels.api as sm

import core
from benchmarks.followed_truths import followed_trial
from benchmarks.truths import trial
from core.evaluation.unshrunken import unshrunken
from core.reports import effects, tables
from core.study.study import Study
from pages.shared.visit import ModelInUse

from .conftest import LINE
from .test_censored_scores import ROLES as FOLLOWED
from .test_pages import go, open_tab, opened, text

DATA = trial("straight", 200, 0, 3)
NAMES = ["Age", "Dose"]


def fitted(data, names=NAMES, **keywords):
    sample = Study.from_keywords(data, "y", names, keywords).sample()
    return core.fit(data, "y", names, **keywords), sample


def odds_ratio_of_dose():
    peer = sm.Logit(DATA.y, sm.add_constant(DATA[NAMES])).fit(disp=0)
    return tables.interval(*np.exp([peer.params.Dose, *peer.conf_int().loc["Dose"]]))


def test_the_unshrunken_fit_is_the_textbooks_on_complete_rows_with_every_measurement():
    data = DATA.assign(Age=DATA.Age.mask(np.arange(200) < 20))
    fit, sample = fitted(data, optional=["X3"])
    peer = sm.Logit(data.y, sm.add_constant(data[[*NAMES, "X3"]]), missing="drop").fit(disp=0)
    found = unshrunken(fit, sample).coefficients
    assert found.estimate.tolist() == pytest.approx(peer.params.tolist(), abs=1e-5)
    assert "180 of 200 rows" in effects.textbook(fit, sample).sentence


def test_separation_gives_a_reason_in_place_of_a_table():
    found = effects.textbook(*fitted(DATA.assign(Sign=DATA.y * (DATA.Age > 50)), ["Age", "Sign"]))
    assert found.table is None and "'Sign' separates" in found.sentence


def test_the_note_names_the_kind_of_effect_and_needs_priors():
    def note(data, **keywords):
        return effects.shrinkage_note(core.fit(data, **keywords))

    assert "odds ratios are shrunken" in note(DATA, outcome="y", predictors=NAMES)
    assert "effects are shrunken" in note(DATA, outcome="X3", predictors=NAMES)
    assert "hazard ratios are shrunken" in note(followed_trial("competing", 300, 0), **FOLLOWED)
    assert note(DATA, outcome="y", predictors=NAMES, **LINE) == ""


def test_the_unshrunken_table_is_one_click_away_and_a_saved_model_only_says_so():
    model = ModelInUse.of(Study.from_keywords(DATA.drop(columns="p"), "y", NAMES, {}))
    app = go(opened(model), "models")
    assert "are shrunken" in text(open_tab(app, "Details"))
    assert odds_ratio_of_dose() not in text(app)
    app.toggle[0].set_value(True)
    assert odds_ratio_of_dose() in text(open_tab(app, "Details"))
    saved = go(opened(ModelInUse(model.fit)), "models")
    assert "are shrunken" in text(saved) and not saved.toggle


def test_the_report_gives_both_tables():
    page = core.report(DATA, "y", NAMES, folds=3)
    assert "are shrunken" in page and odds_ratio_of_dose() in page
    assert "shrunken" not in core.report(DATA, "y", NAMES, folds=3, **LINE)
