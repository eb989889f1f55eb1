"""One look for every chart, readable on light and dark and with any colour vision."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

Trace = dict[str, Any]

BLUE, ORANGE, GREEN, GREY = "#1f83c4", "#e08a00", "#009e73", "#8b929a"
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#d55e00", "#56b4e9", GREY)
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
    return "<br>".join(html.escape(line, False).replace("%", "&#37;") for line in lines)


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and unit not in name else name


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def axis(title: str = "", labels: Iterable[object] = (), **more: Any) -> dict[str, Any]:
    """With `labels`, positions 0, 1, ... carry them."""
    if texts := [plain(label, 30) for label in labels]:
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
    rows, traces, titles = -(-len(parts) // columns), [], []
    gap = 0.1 if isinstance(y, list) else 0.035
    for index, (title, own) in enumerate(parts.items()):
        (row, column), n = divmod(index, columns), str(index + 1) if index else ""
        across, up = _span(column, columns, gap), _span(rows - 1 - row, rows, 0.36 / rows)
        for letter, given, domain in (("x", x, across), ("y", y, up)):
            spec = given[index] if isinstance(given, list) else given
            spec = axis(spec) if isinstance(spec, str) else dict(spec)
            if index and not isinstance(given, list):
                spec["matches"] = letter
                if letter == "y" and column:
                    spec |= {"title": None, "showticklabels": False}
            anchor = "xy".replace(letter, "") + n
            layout[f"{letter}axis{n}"] = spec | {"domain": domain, "anchor": anchor}
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in own]
        if title:
            place = {"x": sum(across) / 2, "y": up[1], "xref": "paper", "yref": "paper"}
            anchors = {"xanchor": "center", "yanchor": "bottom", "showarrow": False}
            titles.append({"text": f"<b>{plain(title, 120 // columns)}</b>"} | place | anchors)
    named: set[str] = set()
    for trace in traces:
        name = trace.get("name", "")
        trace |= {"showlegend": bool(name) and name not in named, "legendgroup": name}
        named.add(name)
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
    base = {
        "template": _TEMPLATE,
        "height": height * rows,
        # Plotly draws everything again each time that it has to widen a margin.
        "margin": {
            "l": 72,
            "r": 110 if "coloraxis" in layout else 16,
            "t": 40 if titles else 15,
            "b": 96 if any(named) else 64,
        },
        "legend": legend | {"title": {"text": plain(key, 80)}},
        "annotations": titles + layout.pop("annotations", []),
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


def _span(index: int, count: int, gap: float) -> list[float]:
    size = (1 - gap * (count - 1)) / count
    return [index * (size + gap), min(index * (size + gap) + size, 1)]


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
    x, lower, upper = (np.asarray(own, float) for own in (x, lower, upper))
    known = np.flatnonzero(np.isfinite(lower))
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    across = np.concatenate([[*x[run], *x[run[::-1]], np.nan] for run in runs])
    up = np.concatenate([[*lower[run], *upper[run[::-1]], np.nan] for run in runs])
    fill = {"fill": "toself", "fillcolor": colour(index), "opacity": 0.2, "hoverinfo": "skip"}
    return _trace("scatter", across, up, "") | {"mode": "none"} | fill


def whiskers(estimate: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> dict[str, Any]:
    """For a trace's `error_x` or `error_y`."""
    return {"array": np.subtract(upper, estimate), "arrayminus": np.subtract(estimate, lower)}


def heat(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Trace:
    """`z` is by x, then y. Its colours come from `colour_axis`."""
    style = {"z": np.asarray(z, np.float32).T, "coloraxis": "coloraxis", "hoverongaps": False}
    # Unsmoothed, Plotly paints and encodes an image of the screen's full resolution.
    return _trace("heatmap", x, y, "") | style | {"zsmooth": "fast"}


def colour_axis(
    title: str, low: float, high: float, colours: Sequence[str] = SEQUENTIAL
) -> dict[str, Any]:
    scale = [[index / (len(colours) - 1), own] for index, own in enumerate(colours)]
    bar = {"title": {"text": plain(title, 40), "side": "right"}, "thickness": 12}
    return {"cmin": low, "cmax": high, "colorscale": scale, "colorbar": bar}
