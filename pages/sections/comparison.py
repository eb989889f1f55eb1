"""The verdict, every model's scores, and the choice of the Patient page's model."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from core.charts import validation as charts
from core.evaluation.comparison import Comparison, candidates
from core.evaluation.verdict import JOINT, model_label
from core.inference.fitted import Fit
from core.inference.settings import MOST_DEGREE, MOST_HIDDEN, Settings
from core.reports import tables

from ..shared import visit
from ..shared.study import Fitting
from ..shared.visit import Visit
from ..shared.widgets import bullets, chart, kept, pick, say, table, view, working

T = TypeVar("T")
_METHODS = {"laplace": "With gentle priors (Laplace)", "mle": "Maximum likelihood"}
_GLOSSARY = (
    "Linear: each predictor's effect is a straight line. Polynomial, Splines and Neural network: "
    "three kinds of curve. Automatic: curves only as far as the data support them.",
    "Log-loss and Brier score: how far the chances were from what happened. AUC: how often a "
    "patient with the event is ranked above one without (0.5 is guessing).",
)


@dataclass(frozen=True)
class Bench:
    """The models as the page's settings have them."""

    fitting: Fitting
    comparison: Comparison
    in_use: str
    """The Patient page's model."""

    @property
    def keys(self) -> list[str]:
        tried = candidates(self.fitting.sample, self.comparison.settings.method)
        return [key for key in tried if key in self.comparison.judged]

    def fit(self, key: str) -> Fit:
        with working("Fitting"):
            return self.fitting.fit(key, self.comparison.settings)

    def view(self, about: Hashable, compute: Callable[[], T]) -> T:
        return view((self.fitting.token, self.comparison.settings, about), compute)

    def has_view(self, about: Hashable) -> bool:
        return (self.fitting.token, self.comparison.settings, about) in visit.current().views

    def pick_model(self, label: str = "Model", first: str = "") -> str:
        return pick(
            label,
            self.keys,
            first or self.in_use,
            self.fitting.token,
            first or self.in_use,
            format_func=model_label,
        )

    def pick_class(self) -> int:
        sample = self.fitting.sample
        if sample.response.support != "many":
            return 0
        levels = sample.outcome.levels
        return levels.index(pick("Class", levels, levels[-1], self.fitting.token))

    def pick_predictors(self) -> list[str]:
        """Two, or the only one."""
        roles, token = self.fitting.sample.roles, self.fitting.token
        names = list(roles.predictors)
        if len(names) <= 2:
            return names
        first = pick("Across", names, None, token)
        return [first, pick("Up", [n for n in names if n != first], roles.treatment, token)]


def verdict(fitting: Fitting, in_use: str) -> Bench:
    top = st.empty()
    with st.expander("Model settings"):
        first, second, third = st.columns(3)
        degree = first.slider(
            "Degree of the polynomial", 1, MOST_DEGREE, Settings.degree, **kept("degree")
        )
        hidden = second.slider(
            "Units in the network", 1, MOST_HIDDEN, Settings.hidden, **kept("hidden")
        )
        with third:
            method = pick("Method", list(_METHODS), format_func=_METHODS.get)
    interim = st.empty()

    def so_far(comparison: Comparison) -> None:
        with interim:
            table(tables.comparison_table(comparison), "Scores so far")

    settings = Settings("linear" if method == "mle" else "auto", method, degree, hidden)
    with (
        top.container(),
        working("Testing each model on patients that it has not seen") as progress,
    ):
        comparison = fitting.compare(settings, progress, so_far)
    interim.empty()
    with top:
        say(comparison.verdict, "lead")
    return Bench(fitting, comparison, in_use)


def scores(bench: Bench, here: Visit) -> None:
    comparison = bench.comparison
    table(tables.comparison_table(comparison), "Cross-validated scores")
    for failure in comparison.failures:
        say(failure, "warning")
    picture, choice = st.columns([3, 2], gap="large")
    with picture:
        say(
            "Each model against the recommended one. A bar that crosses the dotted line is no "
            "clear difference, and a gap under 0.5% of the loss is too small to matter.",
            "note",
        )
        chart(charts.ranking(comparison), "Paired differences between models")
    with choice:
        say(f"The Patient page uses: {tables.model_name(here.study.fit)}.")
        key = bench.pick_model("Model for the Patient page", comparison.recommended)
        if key != JOINT and bench.fitting.sample.roles.optional:
            say("This model does not read, or adjust for, the optional measurements.", "note")
        if st.button("Use this model"):
            use(bench, here, key, comparison.settings)
    folds = comparison.folds.max() + 1
    method = (
        f"Scores are on held-out patients ({folds}-fold cross-validation), "
        "with 95% intervals. Lower is better for losses and errors."
    )
    joint = [
        "Joint: also learns from the optional measurements, and is tested without and with them."
    ]
    glossary = _GLOSSARY if comparison.sample.response.classes else _GLOSSARY[:1]
    bullets([method, *glossary, *joint * (JOINT in bench.keys), *comparison.sample.notes], "note")


def use(bench: Bench, here: Visit, key: str, settings: Settings) -> None:
    with working("Fitting") as progress:
        here.study = bench.fitting.choose(key, settings, progress)
    st.rerun()
