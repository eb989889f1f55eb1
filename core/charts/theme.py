"""One look for every chart, readable on light and dark and with any colour vision."""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ..cohort.numbers import with_unit as with_unit

type Trace = dict[str, Any]

BLUE = "#1f83c4"
ORANGE = "#c77400"
GREEN = "#009e73"
GREY = "#8b929a"
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#8f6fd0", "#d55e00", GREY)
SYMBOLS = ("circle", "x", "diamond", "square", "triangle-up", "star")
DASHES = ("solid", "dash", "dashdot", "longdash", "longdashdot")
SEQUENTIAL = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
DIVERGING = (ORANGE, "#f2f2f2", BLUE)
_GRID = "rgba(139,146,154,0.25)"
_AXIS = {"automargin": True, "gridcolor": _GRID, "zeroline": False, "title": {"standoff": 8}}
_TEMPLATE = {"layout": {"xaxis": _AXIS, "yaxis": _AXIS}}


def plain(text: object, width: int = 48) -> str:
    """Users' text, which Plotly would otherwise read as tags and templates."""
    lines = textwrap.wrap(str(text), width, break_long_words=False, break_on_hyphens=False)
    return "<br>".join(html.escape(line, quote=False).replace("%", "&#37;") for line in lines)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def axis(title: str = "", labels: Iterable[object] = (), **more: Any) -> dict[str, Any]:
    """With `labels`, positions 0, 1, ... carry them."""
    texts = [plain(label, 30) for label in labels]
    if texts:
        more = {"tickvals": list(range(len(texts))), "ticktext": texts} | more
    return {"title": {"text": plain(title)}} | more


def figure(traces: Iterable[Trace], x: str | dict, y: str | dict, **layout: Any) -> go.Figure:
    return panels({"": list(traces)}, x, y, **layout)


def panels(
    parts: dict[str, list[Trace]],
    x: str | dict | list,
    y: str | dict | list,
    columns: int = 0,
    height: int = 340,
    key: str = "",
    **layout: Any,
) -> go.Figure:
    """Titled charts side by side. An axis is shared, unless a list gives one for each chart.

    `key` is the legend's title.
    """
    columns = min(columns or len(parts), len(parts))
    rows = math.ceil(len(parts) / columns)
    column_gap = 0.1 if isinstance(y, list) else 0.035
    traces = []
    titles = []
    for index, (title, panel_traces) in enumerate(parts.items()):
        row, column = divmod(index, columns)
        x_domain = _span(column, columns, column_gap)
        y_domain = _span(rows - 1 - row, rows, gap=0.36 / rows)
        x_axis = _panel_axis(x, index, first_axis="x")
        y_axis = _panel_axis(y, index, first_axis="y")
        if column > 0 and not isinstance(y, list):  # A shared axis is labelled on the left only.
            y_axis |= {"title": None, "showticklabels": False}
        suffix = str(index + 1) if index else ""  # Plotly's axes are x, x2, x3, ...
        layout[f"xaxis{suffix}"] = x_axis | {"domain": x_domain, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = y_axis | {"domain": y_domain, "anchor": f"x{suffix}"}
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel_traces]
        if title:
            titles.append(_panel_title(plain(title, 120 // columns), x_domain, y_domain))
    _share_legend_entries(traces)
    has_legend = any(trace["showlegend"] for trace in traces)
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
    base = {
        "template": _TEMPLATE,
        "height": height * rows,
        # Plotly draws everything again each time that it has to widen a margin.
        "margin": {
            "l": 72,
            "r": 110 if "coloraxis" in layout else 16,
            "t": 40 if titles else 15,
            "b": 96 if has_legend else 64,
        },
        "legend": legend | {"title": {"text": plain(key, 80)}},
        "annotations": titles + layout.pop("annotations", []),
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


def _panel_axis(given: str | dict | list, index: int, first_axis: str) -> dict[str, Any]:
    """One panel's axis: its item of a list, or else a copy that moves with the first panel's."""
    chosen = given[index] if isinstance(given, list) else given
    settings = axis(chosen) if isinstance(chosen, str) else dict(chosen)
    if index > 0 and not isinstance(given, list):
        settings["matches"] = first_axis
    return settings


def _panel_title(text: str, x_domain: list[float], y_domain: list[float]) -> dict[str, Any]:
    return {
        "text": f"<b>{text}</b>",
        "x": sum(x_domain) / 2,
        "y": y_domain[1],
        "xref": "paper",
        "yref": "paper",
        "xanchor": "center",
        "yanchor": "bottom",
        "showarrow": False,
    }


def _share_legend_entries(traces: list[Trace]) -> None:
    """Give the traces of one name a single entry, which shows and hides them all."""
    seen = set()
    for trace in traces:
        name = trace.get("name", "")
        trace["showlegend"] = bool(name) and name not in seen
        trace["legendgroup"] = name
        seen.add(name)


def _span(index: int, count: int, gap: float) -> list[float]:
    """The start and end, from 0 to 1, of one of `count` equal parts with gaps between."""
    size = (1 - gap * (count - 1)) / count
    start = index * (size + gap)
    return [start, min(start + size, 1)]


def _trace(kind: str, x: ArrayLike, y: ArrayLike, name: str) -> Trace:
    return {"type": kind, "x": np.asarray(x), "y": np.asarray(y), "name": plain(name)}


def line(x: ArrayLike, y: ArrayLike, name: str = "", index: int = 0) -> Trace:
    style = {"color": colour(index), "dash": DASHES[index % len(DASHES)], "width": 2.5}
    return _trace("scatter", x, y, name) | {"mode": "lines", "line": style}


def guide(x: ArrayLike, y: ArrayLike, name: str = "") -> Trace:
    """A line to judge the others by."""
    return line(x, y, name) | {"line": {"color": GREY, "dash": "dot", "width": 1.5}}


def dots(x: ArrayLike, y: ArrayLike, name: str = "", index: int = 0, **marker: Any) -> Trace:
    style = {"color": colour(index), "symbol": SYMBOLS[index % len(SYMBOLS)], "size": 6}
    return _trace("scatter", x, y, name) | {"mode": "markers", "marker": style | marker}


def bars(x: ArrayLike, y: ArrayLike, name: str = "", index: int = 0) -> Trace:
    pattern = {"shape": ("", "/", ".", "x")[index % 4], "solidity": 0.15, "fillmode": "overlay"}
    marker = {"color": colour(index)} | ({"pattern": pattern} if index else {})
    return _trace("bar", x, y, name) | {"marker": marker}


def band(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, index: int = 0) -> Trace:
    """An interval, broken wherever it is NaN."""
    x, lower, upper = (np.asarray(values, float) for values in (x, lower, upper))
    known = np.flatnonzero(np.isfinite(lower))
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    # Each run is outlined along its lower edge and back along its upper. NaN lifts the pen.
    outline_x = np.concatenate([[*x[run], *x[run[::-1]], np.nan] for run in runs])
    outline_y = np.concatenate([[*lower[run], *upper[run[::-1]], np.nan] for run in runs])
    fill = {"fill": "toself", "fillcolor": colour(index), "opacity": 0.2, "hoverinfo": "skip"}
    return _trace("scatter", outline_x, outline_y, "") | {"mode": "none"} | fill


def whiskers(estimate: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> dict[str, Any]:
    """For a trace's `error_x` or `error_y`."""
    middle = np.asarray(estimate, float)
    return {"array": np.asarray(upper) - middle, "arrayminus": middle - np.asarray(lower)}


def heat(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Trace:
    """`z` is by x, then y. Its colours come from `colour_axis`."""
    style = {"z": np.asarray(z, np.float32).T, "coloraxis": "coloraxis", "hoverongaps": False}
    # Unsmoothed, Plotly paints and encodes an image of the screen's full resolution.
    return _trace("heatmap", x, y, "") | style | {"zsmooth": "fast"}


def colour_axis(
    title: str, low: float, high: float, colours: Sequence[str] = SEQUENTIAL
) -> dict[str, Any]:
    scale = [[index / (len(colours) - 1), shade] for index, shade in enumerate(colours)]
    bar = {"title": {"text": plain(title, 40), "side": "right"}, "thickness": 12}
    return {"cmin": low, "cmax": high, "colorscale": scale, "colorbar": bar}
