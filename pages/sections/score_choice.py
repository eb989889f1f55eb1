"""Which bounded score the page looks at."""

from dataclasses import dataclass

import streamlit as st

from core.bounded import explorer

from ..shared.study import Fitting
from ..shared.widgets import kept, pick, view


@dataclass(frozen=True)
class Score:
    data: explorer.Data
    fitting: Fitting | None
    """None for a worked example."""
    token: str


def choose(fitting: Fitting | None) -> Score:
    cohort, token = (fitting.file.cohort, fitting.token) if fitting else (None, "")
    columns = explorer.score_columns(cohort) if cohort else []
    options = [(False, name) for name in explorer.EXAMPLES] + [(True, name) for name in columns]
    roles = fitting.sample.roles if fitting else None
    scored = (
        fitting.sample.roles.outcome if fitting and not fitting.sample.response.classes else None
    )
    first, second, third, fourth = st.columns([3, 1, 1, 2])
    with first:
        own, name = pick(
            "Data",
            options,
            (True, scored),
            token,
            format_func=lambda option: f"{'Column' if option[0] else 'Example'}: {option[1]}",
        )
    usual = (0.0, 1.0)
    if own and cohort and roles:
        stated = roles.bounds if name == roles.outcome else None
        usual = stated or view(
            ("bounds", token, name), lambda: explorer.suggest_bounds(cohort, name)
        )
    low = second.number_input(
        "Lowest, a", value=usual[0], step=1.0, format="%g", **kept("a", token, own and name)
    )
    high = third.number_input(
        "Highest, b", value=usual[1], step=1.0, format="%g", **kept("b", token, own and name)
    )
    if not (own and cohort and roles):
        return Score(explorer.example(name, (low, high)), None, repr((name, low, high)))
    numbers = [column for column in columns if column != name]
    with fourth:
        predictor = pick(
            "Draw its line against",
            [None, *numbers],
            next((n for n in roles.predictors if n in numbers), None),
            token,
            format_func=lambda own: own or "Its own rank",
        )
    about = repr((token, name, predictor, low, high))
    return Score(
        view(about, lambda: explorer.from_cohort(cohort, name, predictor, (low, high))),
        fitting,
        about,
    )
