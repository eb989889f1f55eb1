"""A new outcome or shape is one class. The first of each here is the manual's own example."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpyro import distributions as dist
from scipy import stats
from scipy.special import expit

import core
from benchmarks.dashboard import ROOT
from core.outcomes.families import FAMILIES
from core.outcomes.links import LOGIT
from core.outcomes.score import ScoreOutcome
from core.study.roles import Roles
from core.study.study import Source, Study
from core.terms.shapes import SHAPES
from pages.shared.visit import ModelInUse

from .conftest import LINE
from .test_docs import blocks
from .test_pages import assert_every_tab_draws, opened

EXAMPLES = {}
exec(blocks("architecture.md", "python"), EXAMPLES)
COUNTS = {"outcome": "Seizures", "predictors": ["Age", "Dose"], "family": "poisson"}


class Binomial(ScoreOutcome):
    """An outcome of two columns: events, out of a total."""

    family, label, link, has_range = "binomial", "Binomial", LOGIT, False

    @classmethod
    def column_names(cls, request):
        return request.column, "Total"

    @classmethod
    def distribution(cls, eta):
        return dist.BernoulliLogits(eta[0])

    @classmethod
    def row_distribution(cls, eta, other_columns):
        logits = eta[0] + 1e-30  # NumPyro's gradient is wrong at exactly 0.
        return dist.BinomialLogits(logits, other_columns[0], validate_args=False)

    def observed(self, y):
        return y[:1] / y[1]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(SHAPES, "quadratic", EXAMPLES["Quadratic"])
    FAMILIES.extend([EXAMPLES["Poisson"], Binomial])
    yield
    del FAMILIES[-2:]


def counts(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"Age": rng.uniform(20, 80, rows), "Dose": rng.random(rows)})
    data["Lab"] = rng.normal(size=rows)
    data["mean"] = np.exp(2.2 + 0.01 * data.Age - 1.5 * np.sqrt(data.Dose))
    return data.assign(Seizures=rng.poisson(data["mean"]))


def test_a_new_outcome_equals_statsmodels():
    data = counts()
    design = sm.add_constant(data[["Age", "Dose"]])
    peer = sm.GLM(data.Seizures, design, sm.families.Poisson()).fit()
    fit = core.fit(data, **COUNTS, **LINE)
    assert fit.log_likelihood == pytest.approx(peer.llf)
    np.testing.assert_allclose(fit.coefficients.mean_ratio, np.exp(peer.params), rtol=1e-5)
    expected = peer.get_prediction(design).summary_frame().drop(columns="mean_se")
    np.testing.assert_allclose(fit.predict(data).iloc[:, :3], expected, rtol=1e-5)


def test_a_new_outcome_is_fitted_validated_saved_scored_and_handed_out(tmp_path):
    data, later, patient = counts(), counts(300, 1), {"Age": 50, "Dose": 0.5}
    comparison = core.compare(data, **COUNTS, optional=["Lab"], folds=3, design="randomised")
    assert comparison.table.rmse["auto"] < 0.85 * comparison.table.rmse["no model"]
    comparison.fit("joint").save(tmp_path / "model.json")
    fit = core.load(tmp_path / "model.json")
    assert fit.family == "poisson" and fit.validation

    scored = core.score(fit, later.drop(columns="Lab")).dropna()
    assert scored["mean"].between(scored.lower, scored.upper).mean() > 0.85
    assert (scored.upper - scored.lower).median() < 0.35 * scored["mean"].median()
    external = core.validate_externally(fit, core.read_cohort(later))
    assert external.calibrations[0].slope.value == pytest.approx(1, abs=0.2)

    mean, ends = fit.predict(patient).estimate[0], fit.outcome_range(patient).iloc[0]
    assert [ends.low, ends.high] == pytest.approx(stats.poisson.ppf([0.1, 0.9], mean), abs=0.1)
    handout = html.unescape(core.handout(fit, patient))
    assert f"<b>{mean:.1f}</b> is the expected Seizures" in handout
    assert "lower because of this dose" in handout
    assert "Counts (Poisson)" in core.report(data, **COUNTS, folds=3)


def test_a_new_outcome_gets_every_page():
    source = Source.read(counts(200).to_csv(index=False).encode(), "counts.csv")
    roles = Roles("Seizures", ("Age", "Dose"), family="poisson")
    assert_every_tab_draws(opened(ModelInUse.of(Study(source, roles))))


def test_a_new_outcome_refuses_what_its_distribution_cannot_hold():
    with pytest.raises(core.DataError, match=r"cannot hold, such as -1"):
        core.fit(counts().replace({"Seizures": {0: -1}}), **COUNTS)


def test_an_outcome_may_have_several_columns():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Dose": rng.random(200), "Total": rng.integers(5, 40, 200)})
    data["Deaths"] = rng.binomial(data.Total, expit(-1 - data.Dose))
    both = np.c_[data.Deaths, data.Total - data.Deaths]
    peer = sm.GLM(both, sm.add_constant(data.Dose), sm.families.Binomial()).fit()
    data.loc[200] = 0.5, np.nan, 3
    comparison = core.compare(data, "Deaths", ["Dose"], family="binomial", method="mle", folds=3)
    fit = core.Fit.from_bytes(comparison.fit("linear").to_bytes())
    assert fit.n == 200 and "1 lacks 'Total'" in fit.notes[0]
    np.testing.assert_allclose(
        fit.coefficients[["estimate", "se"]].T, [peer.params, peer.bse], 1e-5
    )
    assert core.validate_externally(fit, core.read_cohort(data)).rows == 200
    assert "is the expected Deaths" in core.handout(fit, {"Dose": 0.5})


def test_a_new_shape_is_fitted_and_compared():
    data = core.simulate_cohort(500)
    comparison = core.compare(data, "Glow", ["Age"], folds=3)
    fit = core.Fit.from_bytes(comparison.fit("quadratic").to_bytes())
    assert "quadratic" in comparison.table.index
    assert fit.predict({"Age": 40}).estimate[0] == pytest.approx(0.6, abs=0.02)


def test_no_code_outside_the_outcomes_asks_which_kind_it_has():
    names = "|".join(kind.family for kind in FAMILIES)
    classes = "|".join({base.__name__ for kind in FAMILIES for base in kind.__mro__[:-3]})
    asking = re.compile(
        rf"family (==|!=|(not )?in \()|[\"']({names})[\"']\s*(==|!=)|(==|!=)\s*[\"']({names})[\"']"
        rf"|is(instance|subclass)\([^)]*\b({classes}|Judged\w+|\w+Voice)\b"
    )
    sources = [*ROOT.glob("core/**/*.py"), *ROOT.glob("pages/**/*.py")]
    found = [path for path in sources if asking.search(path.read_text("utf-8"))]
    assert [path.name for path in found if "outcomes" not in path.parts] == []
    assert found
