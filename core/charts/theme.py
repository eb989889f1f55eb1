"""One look for every chart, readable on light and dark and with any colour vision."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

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
_AXIS = {
    "automargin": True,
    "gridcolor": _GRID,
    "zeroline": False,
    "title": {"standoff": 8},
    "minexponent": 7,  # Or 0.0005 would be written "500µ".
}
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


def figure(
    traces: Iterable[Trace],
    x: str | dict,
    y: str | dict,
    height: int = 340,
    key: str = "",
    **layout: Any,
) -> go.Figure:
    """`key` is the legend's title."""
    traces = [dict(trace) for trace in traces]
    _share_legend_entries(traces)
    has_legend = any(trace["showlegend"] for trace in traces)
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
    base = {
        "template": _TEMPLATE,
        "height": height,
        "xaxis": axis(x) if isinstance(x, str) else dict(x),
        "yaxis": axis(y) if isinstance(y, str) else dict(y),
        # Plotly draws everything again each time that it has to widen a margin.
        "margin": {
            "l": 72,
            "r": 110 if "coloraxis" in layout else 16,
            "t": 15,
            "b": 96 if has_legend else 64,
        },
        "legend": legend | {"title": {"text": plain(key, 80)}},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


def _share_legend_entries(traces: list[Trace]) -> None:
    """Give the traces of one name a single entry, which shows and hides them all."""
    seen = set()
    for trace in traces:
        name = trace.get("name", "")
        trace["showlegend"] = bool(name) and name not in seen
        trace["legendgroup"] = name
        seen.add(name)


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
