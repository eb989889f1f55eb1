"""Charts of the treatment's effect. They hold aggregates only, so the report can carry them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array
from ..evaluation.treatment.balance import NOTABLE, Balance
from ..intervals import Interval
from ..sentences.averages import with_interval
from ..sentences.voice import Voice
from . import theme
from .theme import Trace, axis

MOST_BALANCED = 20
_ROW_HEIGHT = 25
_PADDING = 0.7
_LABEL_WIDTH = 24
"""In letters: what a phone has room for beside the marks and the figures."""
_LINE_HEIGHT = 16


def arms(table: pd.DataFrame, voice: Voice) -> Figure:
    return _forest(
        table, [_label(name) for name in table.index], np.arange(len(table)) * 1.0, voice
    )


def subgroups(table: pd.DataFrame, voice: Voice) -> Figure:
    """Everyone first, as a diamond; and a gap between columns."""
    columns = table.index.get_level_values(0)
    places = np.arange(len(table)) + 0.6 * np.cumsum([0, *(columns[1:] != columns[:-1])])
    labels = [
        _label(f"{column}:" if column else "", f"{group} ({patients:,})")
        for (column, group), patients in table.patients.items()
    ]
    everyone = table.estimate.iloc[0]
    marks = [
        theme.guide([everyone] * 2, [-_PADDING, places[-1] + _PADDING]),
        theme.dots([everyone], [0], index=2, size=15),
    ]
    return _forest(table.drop(columns="patients"), labels, places, voice, marks)


def _label(*parts: str) -> str:
    """On one line if it fits, and else with a line for each part."""
    whole = " ".join(filter(None, parts))
    lines = [whole] if len(whole) <= _LABEL_WIDTH else filter(None, parts)
    return "<br>".join(theme.plain(line, _LABEL_WIDTH) for line in lines)


def _forest(
    table: pd.DataFrame, labels: list[str], places: Array, voice: Voice, more: Sequence[Trace] = ()
) -> Figure:
    """With each row's figures on its right."""
    ends = [places[-1] + _PADDING, -_PADDING]
    estimate, lower, upper = table.to_numpy().T
    whiskers = theme.whiskers(estimate, lower, upper) | {"width": 0}
    traces = [
        theme.line([0, 0], ends) | {"line": {"color": theme.GREY, "width": 1}},
        theme.dots(estimate, places, size=9) | {"error_x": whiskers},
        *more,
    ]
    texts = [with_interval(voice, Interval(*row / voice.scale)) for row in table.to_numpy()]
    on_the_right = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 8, "showarrow": False}
    figures = [on_the_right | {"text": text, "y": y} for text, y in zip(texts, places, strict=True)]
    up = axis(tickvals=places, ticktext=labels, range=ends, showgrid=False)
    title = theme.plain(f"{voice.measure}: the difference", 36)
    across = axis(type="linear") | {"title": {"text": title}}
    row_height = _ROW_HEIGHT + _LINE_HEIGHT * max(label.count("<br>") for label in labels)
    height = int(110 + _LINE_HEIGHT * title.count("<br>") + row_height * ends[0])
    figure = theme.figure(traces, across, up, height=height, annotations=figures)
    return figure.update_layout(margin_r=18 + 6 * max(map(len, texts)))


def balance(found: Balance) -> Figure:
    shown = found.differences.iloc[:MOST_BALANCED]
    places, ends = np.arange(len(shown)), [len(shown) - 0.5, -0.5]
    traces = [theme.guide([NOTABLE] * 2, ends)]
    kinds = {
        "Adjusted for": shown.adjusted.to_numpy(),
        "Not adjusted for": ~shown.adjusted.to_numpy(),
    }
    for index, (name, rows) in enumerate(kinds.items()):
        if rows.any():
            traces.append(theme.dots(shown.difference[rows], places[rows], name, index, size=10))
    across = axis("Difference (standard deviations)", rangemode="tozero")
    up = axis(labels=shown.index, range=ends)
    return theme.figure(traces, across, up, height=max(140 + _ROW_HEIGHT * len(shown), 300))


def overlap(found: Balance) -> Figure:
    traces = [
        theme.bars(100 * found.overlap.index, 100 * found.overlap[index], f"With {name}", index)
        for index, name in enumerate(found.groups)
    ]
    across = axis(f"How likely to be given {found.groups[0]} (%)", range=[0, 100])
    return theme.figure(traces, across, "Share of the group (%)", height=320)
