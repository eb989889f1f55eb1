"""Which bounded score the page looks at."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.bounded import explorer
from core.bounded.transforms import UNIT, Bounds
from core.evaluation.analysis import Analysis

from ..shared.widgets import kept, pick, view

NOISY = explorer.EXAMPLES[-1]
_ASKS = "asks-for-the-noisy-example"


@dataclass(frozen=True)
class Score:
    data: explorer.Data
    analysis: Analysis | None
    """None for a worked example."""
    token: str
    column: str = ""
    example: str = ""


class _Option(NamedTuple):
    is_column: bool
    name: str


def choose(analysis: Analysis | None) -> Score:
    options = [_Option(False, name) for name in explorer.EXAMPLES]
    opening = None
    if analysis:
        outcome = analysis.sample.outcome.tabulated()
        columns = explorer.score_columns(analysis.sample.cohort)
        if analysis.sample.roles.design == "case-control" and not outcome.has_mean:
            # A line through its noughts and ones would be read as a chance.
            columns = [name for name in columns if name != outcome.name]
        options += [_Option(True, name) for name in columns]
        own = _Option(True, outcome.name)
        opening = own if outcome.has_mean and own in options else None
    token = analysis.token if analysis else ""
    asks = st.session_state.get(_ASKS, 0)
    if asks:
        opening = _Option(False, NOISY)
    for_data, *for_bounds, for_predictor = st.columns([3, 1, 1, 2])
    titles = analysis.sample.cohort.titles if analysis else {}

    def label(option: _Option) -> str:
        return f"Column: {titles[option.name]}" if option.is_column else f"Example: {option.name}"

    with for_data:
        option = pick("Data", options, opening, token, asks, format_func=label)
    if analysis and option.is_column:
        return _column(analysis, option.name, for_bounds, for_predictor)
    bounds = _ask_bounds(for_bounds, UNIT, token)
    return Score(
        explorer.example(option.name, bounds),
        None,
        repr((option.name, bounds)),
        example=option.name,
    )


def turn_to_the_noisy_example() -> None:
    """The Data box is made anew, and opens on it."""
    st.session_state[_ASKS] = st.session_state.get(_ASKS, 0) + 1


def _column(
    analysis: Analysis,
    name: str,
    for_bounds: Sequence[DeltaGenerator],
    for_predictor: DeltaGenerator,
) -> Score:
    cohort = analysis.sample.cohort
    roles = analysis.sample.roles
    token = analysis.token
    stated = roles.bounds if name == roles.outcome else None
    strays = 0.0 if name == roles.outcome else 0.1  # The model has accepted all of its outcomes.
    usual = stated or view(
        ("bounds", token, name), lambda: explorer.suggest_bounds(cohort, name, strays)
    )
    bounds = _ask_bounds(for_bounds, usual, token, name)
    others = [column for column in explorer.score_columns(cohort) if column != name]
    titles = cohort.titles
    with for_predictor:
        predictor = pick(
            "Draw its line against",
            [None, *others],
            next((column for column in roles.predictors if column in others), None),
            token,
            format_func=lambda column: titles.get(column, "Its own rank"),
        )
    about = repr((token, name, predictor, bounds))
    data = view(about, lambda: explorer.from_cohort(cohort, name, predictor, bounds))
    return Score(data, analysis, about, name)


def _ask_bounds(places: Sequence[DeltaGenerator], usual: Bounds, *about: Hashable) -> Bounds:
    low, high = (
        place.number_input(label, value=value, step=1.0, format="%g", **kept(label, *about))
        for place, label, value in zip(places, ("Lowest, a", "Highest, b"), usual, strict=True)
    )
    return low, high
