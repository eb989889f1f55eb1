"""What follows from acting on a model, tabulated for every threshold that a slider can choose."""

import html

import numpy as np
import pandas as pd

from ..evaluation import decisions
from ..outcomes.scoring.judged import Judged
from ..worksheet.steps import Worksheet
from . import validation
from .explorable import Axis, Explorable, Mark, Plot, Stops, Table, rule

_PERCENTS = np.rint(100 * decisions.LEVELS)


def by_chance(events: dict[str, Judged], shares: pd.DataFrame) -> Explorable:
    """The first of the `events` is the chosen model's, and `shares` are its own at each level."""
    event = next(iter(events.values()))
    first = round(100 * decisions.opening_threshold(event))
    stops = _stops("Flag a patient whose chance, of 100, is at least", first)
    figure = validation.decision_curve(events)
    marks = [
        Mark(
            "line",
            np.asarray(trace.x),
            np.asarray(trace.y),
            html.unescape(trace.name.replace("<br>", " ")),
            trace.line.color,
            trace.line.dash or "solid",
        )
        for trace in figure.data
    ]
    up = Axis(figure.layout.yaxis.title.text, *figure.layout.yaxis.range)
    marks.append(rule(stops.numbers(_PERCENTS), up, "This threshold"))
    plot = Plot(
        "Decision curve",
        Axis(figure.layout.xaxis.title.text, 0, 100),
        up,
        marks,
        "The model helps at thresholds where its curve lies above both grey lines.",
    )
    curve = (100 * decisions.decision_curve(event)).round(1) + 0.0
    benefits = [
        f"Net benefit, per 100 patients: {own:.1f}, against {of_all:.1f} for acting on everyone."
        for own, of_all in zip(curve["net benefit"], curve["net benefit of all"], strict=True)
    ]
    return Explorable([stops], [stops.said(benefits)], _table(stops, shares), [[plot]])


def by_cases_found(shares: pd.DataFrame) -> Explorable:
    """In a case-control study the threshold is set by what it finds, as it cannot be a chance."""
    stops = _stops("Flag the highest odds, until this many of 100 cases are found", first=80)
    return Explorable([stops], table=_table(stops, shares))


def _stops(label: str, first: int) -> Stops:
    words = [f"{percent:.0f}" for percent in _PERCENTS]
    return Stops.on(Worksheet(), "threshold", label, words, words.index(str(first)))


def _table(stops: Stops, shares: pd.DataFrame) -> Table:
    rows = [(name, meaning, stops.said(texts)) for name, meaning, texts in shares.to_numpy()]
    return Table("At this threshold", list(shares), rows)
