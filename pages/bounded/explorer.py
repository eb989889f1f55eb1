"""The three transformations. Each is a fragment, so its controls redraw it and nothing else."""

from functools import partial

import streamlit as st

from core.bounded import explorer, transforms
from core.charts import bounded as charts
from core.cohort.names import counted

from ..shared import widgets
from ..shared.widgets import kept, refusals, say, view
from .score_choice import Score

chart = partial(widgets.chart, still=True)
_EPSILONS = [float(f"{times}e{power}") for power in range(-12, 0) for times in (1, 2, 5)][:-1]
_WAY_BACK = "The prior and the way back"
_MAPS = "Heat maps: where each bound goes"
_ESTIMATED = "Estimated from the data"
_BY_PARAMETERS = "Set α and β"
_BY_MEAN = "Set mean and strength"


@st.fragment
def clipping(score: Score) -> None:
    low, high = score.data.bounds
    say(
        "Outside the bounds the clip's gradient is zero, "
        "so a model that lands there stops learning. "
        "The sigmoid's never quite is.",
        "lead",
    )
    chart(charts.clipping((low, high)), "The clip and the sigmoid, with their gradients")
    control, picture = st.columns([1, 2], gap="large")
    with control:
        width = high - low
        start = st.slider(
            "First guess of a small training run",
            low - width,
            high + width,
            high + width / 4,
            width / 20,
            "%g",
            **kept("start", low, high),
        )
        errors = explorer.training_run(score.data, start)
        stalled = errors.Clip.iloc[-1] == errors.Clip.iloc[0]
        say(
            "Through the clip it never moves. Start it inside the bounds, and it learns."
            if stalled
            else "From inside the bounds, both learn. Start it outside them."
        )
    with picture:
        chart(charts.training(errors), "Error during training")
    _formula(
        r"\hat y = \min(b, \max(a, f(x))) \qquad \frac{\partial \hat y}{\partial f} = "
        r"\begin{cases} 1 & a < f < b \\ 0 & \text{otherwise} \end{cases}"
    )


@st.fragment
def epsilon_logit(score: Score) -> None:
    data = score.data
    say(
        "Values are nudged ε away from the bounds so that they have log-odds. "
        "ε is arbitrary, and it "
        "matters: too large flattens the line, and too small turns exact bounds into outliers.",
        "lead",
    )
    lines = []
    for place, label, start in zip(
        st.columns(2, gap="large"), ("First ε", "Second ε"), (1e-5, 1e-2), strict=True
    ):
        with place:
            epsilon = st.select_slider(label, _EPSILONS, start, "{:g}".format, **kept(label))
            line = explorer.epsilon_line(data, epsilon)
            say(
                f"Slope {line.slope:.4g}. Typical error {line.error:.3g}, "
                f"largest {line.largest_error:.3g}.",
                "note",
            )
            lines.append((epsilon, line))
    sweep = view(("sweep", score.token), lambda: explorer.epsilon_sweep(data))
    chart(
        charts.epsilons(data, lines, sweep), "Two values of ε, and the error and slope at every ε"
    )
    _formula(
        r"u = \frac{y - a}{b - a} \qquad z = \operatorname{logit}(\min(1 - ε, \max(ε, u))) "
        r"\qquad \hat y = a + (b - a)\,\operatorname{sigmoid}(\hat z)"
    )


@st.fragment
def beta_prior(score: Score) -> None:
    data = score.data
    say(
        "Each value is mixed with α imagined successes and β failures, "
        "which pulls it off the bounds. "
        "Raising α lifts both ends, and raising β lowers both. The way back can overshoot.",
        "lead",
    )
    with refusals():
        estimated = view(
            ("prior", score.token), lambda: transforms.estimate_beta_prior(data.y, data.bounds)
        )
        alpha, beta = _prior(estimated)
        line = explorer.beta_prior_line(data, alpha, beta)
        ends = transforms.regularise(data.bounds, alpha, beta, data.bounds)
        say(
            f"With α = {alpha:.4g} and β = {beta:.4g}, "
            f"the bounds map to {ends[0]:.3f} and {ends[1]:.3f}. A fitted line "
            f"predicts {line.raw.min():.3g} to {line.raw.max():.3g}; "
            f"{counted(line.pulled_in, 'prediction')} had to be pulled in."
        )
        if st.radio("Show", [_WAY_BACK, _MAPS], horizontal=True, **kept("beta view")) == _WAY_BACK:
            chart(charts.beta_prior(data, alpha, beta, line), _WAY_BACK)
            say("The round trip is exact, so it says nothing of how well a model predicts.", "note")
        else:
            chart(charts.prior_maps(alpha, beta, data.bounds), _MAPS)
    _formula(
        r"z = \operatorname{logit}\frac{α + u}{α + β + 1} \qquad "
        r"\hat u = (α + β + 1)\,\operatorname{sigmoid}(\hat z) - α \qquad "
        r"α = mc,\; β = (1 - m)c,\; c = \frac{m(1 - m)}{v} - 1",
        "u is the score rescaled to 0 to 1; m and v are its mean and variance.",
    )


def _prior(estimated: tuple[float, float]) -> tuple[float, float]:
    choice, left, right = st.columns(3, gap="large")
    way = choice.radio("The prior", [_ESTIMATED, _BY_PARAMETERS, _BY_MEAN], **kept("prior"))
    if way == _BY_PARAMETERS:
        alpha = left.slider("α", 0.05, 5.0, 1.0, 0.05, **kept("α"))
        beta = right.slider("β", 0.05, 5.0, 1.0, 0.05, **kept("β"))
        return alpha, beta
    if way == _BY_MEAN:
        mean = left.slider("Mean, α / (α + β)", 0.01, 0.99, 0.5, 0.01, **kept("mean"))
        strength = right.slider("Strength, α + β", 0.1, 10.0, 2.0, 0.1, **kept("strength"))
        return mean * strength, (1 - mean) * strength
    return estimated


def _formula(latex: str, words: str = "") -> None:
    with st.expander("The formula"):
        st.latex(latex)
        if words:
            say(words, "note")
