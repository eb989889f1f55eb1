"""The three transformations, each with sliders that its sentences and plots follow."""

from typing import Any

import streamlit as st

from core.charts import bounded as charts
from core.charts.beta_prior import BetaPrior

from ..shared import explorable
from ..shared.text import say
from ..shared.widgets import view
from .score_choice import Score


def beta_prior(score: Score) -> None:
    say(
        "Each value is mixed with α imagined successes and β failures, "
        "which pulls it off the bounds. "
        "Raising α lifts both ends, and raising β lowers both. The way back can overshoot.",
        "lead",
    )

    def prepare() -> tuple[BetaPrior, dict[str, Any]]:
        prior = BetaPrior(score.data)
        return prior, prior.explorable().packed()

    prior, packed = view(("prior", score.token), prepare)
    explorable.show("prior", packed, prior.pulled_in, about=score.token)
    _formula(
        r"z = \operatorname{logit}\frac{α + u}{α + β + 1} \qquad "
        r"\hat u = (α + β + 1)\,\operatorname{sigmoid}(\hat z) - α \qquad "
        r"α = mc,\; β = (1 - m)c,\; c = \frac{m(1 - m)}{v} - 1",
        "u is the score rescaled to 0 to 1; m and v are its mean and variance.",
    )


def epsilon_logit(score: Score) -> None:
    say(
        "Values are nudged ε away from the bounds so that they have log-odds. "
        "ε is arbitrary, and it "
        "matters: too large flattens the line, and too small turns exact bounds into outliers.",
        "lead",
    )
    packed = view(("epsilon", score.token), lambda: charts.epsilon_logit(score.data).packed())
    explorable.show("epsilon", packed)
    _formula(
        r"u = \frac{y - a}{b - a} \qquad z = \operatorname{logit}(\min(1 - ε, \max(ε, u))) "
        r"\qquad \hat y = a + (b - a)\,\operatorname{sigmoid}(\hat z)"
    )


def clipping(score: Score) -> None:
    say(
        "Outside the bounds the clip's gradient is zero, "
        "so a model that lands there stops learning. "
        "The sigmoid's never quite is.",
        "lead",
    )
    packed = view(("clipping", score.token), lambda: charts.clipping(score.data).packed())
    explorable.show("clipping", packed)
    _formula(
        r"\hat y = \min(b, \max(a, f(x))) \qquad \frac{\partial \hat y}{\partial f} = "
        r"\begin{cases} 1 & a < f < b \\ 0 & \text{otherwise} \end{cases}"
    )


def _formula(latex: str, words: str = "") -> None:
    with st.expander("The formula"):
        st.latex(latex)
        if words:
            say(words, "note")
