"""Charts of the treatment's effect. They hold aggregates only, so the report can carry them."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..evaluation.treatment.balance import NOTABLE, Balance
from ..intervals import Interval
from ..sentences.averages import with_interval
from ..sentences.voice import Voice
from . import theme
from .theme import axis

MOST_BALANCED = 20
_ROW_HEIGHT = 25


def subgroups(table: pd.DataFrame, voice: Voice) -> Figure:
    """A forest plot, with a gap between columns and each row's figures on its right."""
    columns = table.index.get_level_values(0)
    places = np.arange(len(table)) + 0.6 * np.cumsum([0, *(columns[1:] != columns[:-1])])
    ends = [-0.7, places[-1] + 0.7]
    traces = [
        theme.line([0, 0], ends) | {"line": {"color": theme.GREY, "width": 1}},
        theme.guide([table.estimate.iloc[0]] * 2, ends),
    ]
    for index, rows in ((2, slice(1)), (0, slice(1, None))):
        estimate, lower, upper = table.iloc[rows, 1:].to_numpy().T
        marks = theme.dots(estimate, places[rows], index=index, size=9 + 2 * index)
        traces.append(marks | {"error_x": theme.whiskers(estimate, lower, upper) | {"width": 0}})
    labels = [
        theme.plain(f"{f'{column}: ' if column else ''}{group} ({patients:,})", 60)
        for (column, group), patients in table.patients.items()
    ]
    figures = [
        {
            "text": with_interval(voice, Interval(*row / voice.scale)),
            "x": 1,
            "xref": "paper",
            "xanchor": "left",
            "y": place,
            "showarrow": False,
        }
        for place, row in zip(places, table.iloc[:, 1:].to_numpy(), strict=True)
    ]
    up = axis(tickvals=places, ticktext=labels, range=ends[::-1], showgrid=False)
    across = axis(f"{voice.measure}: the difference", type="linear")
    height = int(100 + _ROW_HEIGHT * ends[1])
    figure = theme.figure(traces, across, up, height=height, annotations=figures)
    return figure.update_layout(margin_r=8 * max(len(str(note["text"])) for note in figures))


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
    across = axis("Difference between the groups, in standard deviations", rangemode="tozero")
    up = axis(labels=shown.index, range=ends)
    return theme.figure(traces, across, up, height=max(140 + _ROW_HEIGHT * len(shown), 300))


def overlap(found: Balance) -> Figure:
    traces = [
        theme.bars(100 * found.overlap.index, 100 * found.overlap[index], f"With {name}", index)
        for index, name in enumerate(found.groups)
    ]
    across = axis(f"How likely to be given {found.groups[0]} (%)", range=[0, 100])
    return theme.figure(traces, across, "Share of the group (%)", height=320)
