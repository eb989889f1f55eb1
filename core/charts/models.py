"""Charts of a fitted model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array
from ..cohort.numbers import with_unit
from ..evaluation.surfaces import Surface
from ..posterior.fit import Fit
from . import theme
from .cohort import patients
from .theme import Trace, axis

type Points = tuple[Array, Array, pd.Categorical]
_MAP_MARGIN = {"l": 76, "r": 72, "t": 16, "b": 104}
"""Plotly draws every mark again if it has to widen one."""


def _axis(surface: Surface, index: int, **more: object) -> dict:
    variable, labels = surface.variables[index], surface.labels[index]
    if labels:
        more["tickvals"] = surface.grids[index].tolist()
    return axis(with_unit(variable.title, variable.unit), labels, **more)


def _cell(grid: Array) -> float:
    return float(np.ptp(grid) / (len(grid) - 1)) if np.ptp(grid) else 1.0


def _ends(grid: Array, cells_beyond: float) -> list[float]:
    return [grid[0] - cells_beyond * _cell(grid), grid[-1] + cells_beyond * _cell(grid)]


def _map_axes(surface: Surface) -> list[dict]:
    """They end where the map does."""
    return [
        _axis(surface, index, showgrid=False, range=_ends(grid, 0.5))
        for index, grid in enumerate(surface.grids)
    ]


def _heat(surface: Surface, values: Array) -> Trace:
    """Smoothing would invent colours between two categories."""
    trace = theme.heat(surface.grids[0], surface.grids[1], values)
    return trace | {"zsmooth": False} if any(surface.labels) else trace


def _estimates(surface: Surface, values: Array) -> Trace:
    """Ratios are coloured by their logarithm."""
    if not surface.is_ratio:
        return _heat(surface, values)
    hover = {"customdata": values.T, "hovertemplate": "%{customdata:.3g}<extra></extra>"}
    return _heat(surface, np.log(values)) | hover


def _reach(ratios: Array) -> float:
    """How far they lie from 1, in logarithms."""
    return float(np.fmax.reduce(np.abs(np.log(ratios)), axis=None, initial=np.log(1.25)))


def _ratio_ticks(ratios: Array) -> dict[str, float]:
    """Round ratios on both sides of 1, by their labels."""
    reach = _reach(ratios)
    if reach < np.log(2.5):
        above = np.array([1.25, 2])
    elif reach < np.log(30):
        above = np.array([2.0, 5, 10, 20])
    else:
        above = 10 ** (np.ceil(reach / np.log(10) / 4) * np.arange(1, 5))
    return {f"{tick:,g}": float(tick) for tick in (*1 / above[::-1], 1, *above)}


def _ratio_colours(measure: str, ratios: Array, shades: Sequence[str] = theme.SEQUENTIAL) -> dict:
    colours = theme.colour_axis(measure, -_reach(ratios), _reach(ratios), shades)
    ticks = _ratio_ticks(ratios)
    colours["colorbar"] |= {"tickvals": np.log(list(ticks.values())), "ticktext": list(ticks)}
    return colours


def losses(values: Sequence[float]) -> dict[str, Figure]:
    """By title."""
    steps = np.arange(len(values))
    shown = {"Every step": steps, "The last steps": steps[-max(len(values) // 3, 3) :]}
    lines = {title: theme.line(chosen, np.array(values)[chosen]) for title, chosen in shown.items()}
    return {
        title: theme.figure(
            [line | {"mode": "lines+markers"}], "Step", "Loss per patient", height=240
        )
        for title, line in lines.items()
    }


def surfaces(
    models: dict[str, Surface], scale: int, points: Points | None = None
) -> dict[str, Figure]:
    """A map of each model on one colour scale, blank where the cohort has no such patients.

    The caller says once what the colours measure, which leaves a narrow screen room for the map.
    """
    marks = patients(*points, size=5, line={"width": 0.7, "color": "white"}) if points else []
    parts = {
        title: [_estimates(surface, scale * surface.estimate.value), *marks]
        for title, surface in models.items()
    }
    values = np.concatenate([surface.estimate.value.ravel() for surface in models.values()])
    low, high = (0, 100) if scale == 100 else (np.nanmin(values), np.nanmax(values))
    first = next(iter(models.values()))
    x, y = _map_axes(first)
    colours = _ratio_colours("", values) if first.is_ratio else theme.colour_axis("", low, high)
    colours["colorbar"] |= {"title": None, "x": 1, "xpad": 6}
    figures = {
        title: theme.figure(traces, x, y, height=380, coloraxis=colours, margin=_MAP_MARGIN)
        for title, traces in parts.items()
    }
    for figure in figures.values():
        figure.layout.legend.itemsizing = "constant"  # The marks are too small for a key.
    return figures


def difference(first: Surface, second: Surface, measure: str, scale: int) -> Figure:
    """A gap that is small beside the estimates' own margin of error stays pale."""
    x, y = _map_axes(first)
    if first.is_ratio:
        ratios = first.estimate.value / second.estimate.value
        colours = _ratio_colours(measure, ratios, theme.DIVERGING)
        return theme.figure([_estimates(first, ratios)], x, y, coloraxis=colours)
    gaps = scale * (first.estimate.value - second.estimate.value)
    margins = scale * (second.estimate.upper - second.estimate.lower) / 2
    margins = margins[np.isfinite(margins)]
    margin = np.median(margins) if margins.size else 0
    largest = float(np.fmax.reduce(np.abs(gaps), axis=None, initial=max(margin, 1e-9)))
    colours = theme.colour_axis(measure, -largest, largest, theme.DIVERGING)
    return theme.figure([_heat(first, gaps)], x, y, coloraxis=colours)


def effect(models: dict[str, Surface], measure: str, scale: int) -> Figure:
    """Along one predictor, with 95% intervals."""
    first = next(iter(models.values()))
    traces = []
    for index, (name, curve) in enumerate(models.items()):
        x = curve.grids[0]
        shown = curve.estimate.map(lambda values: scale * values)
        legend = name if len(models) > 1 else ""
        if first.labels[0]:
            marks = theme.dots(x + 0.1 * index * _cell(x), shown.value, legend, index, size=9)
            traces.append(marks | {"error_y": theme.whiskers(*shown)})
        else:
            traces.append(theme.band(x, shown.lower, shown.upper, index))
            traces.append(theme.line(x, shown.value, legend, index))
    up = axis(measure, range=[-2, 102]) if scale == 100 else axis(measure)
    if any(curve.is_ratio for curve in models.values()):
        ends_shown = np.concatenate([np.ravel(curve.estimate) for curve in models.values()])
        ticks = _ratio_ticks(ends_shown)
        up |= {"type": "log", "tickvals": list(ticks.values()), "ticktext": list(ticks)}
    up["title"]["text"] = theme.plain(measure, 28)
    ends = _ends(first.grids[0], 0.6) if first.labels[0] else None
    return theme.figure(traces, _axis(first, 0, range=ends), up, height=300)


def forest(rows: pd.DataFrame, measure: str, reference: float) -> Figure:
    """`rows` has an estimate, its lower and its upper bound."""
    estimate, lower, upper = rows.to_numpy().T
    marks = theme.dots(estimate, np.arange(len(rows)), size=9)
    marks["error_x"] = theme.whiskers(estimate, lower, upper)
    rule = theme.guide([reference] * 2, [-0.5, len(rows) - 0.5])
    up = axis(labels=rows.index, range=[len(rows) - 0.5, -0.5])
    across = axis(type="linear") | {"title": {"text": theme.plain(measure, 24)}}
    return theme.figure([rule, marks], across, up, height=106 + 36 * len(rows))


def joint_model(fit: Fit) -> Figure:
    """Each column in the joint model's order, with an arrow from those that clearly inform it."""
    names = [variable.title for variable in (*fit.variables, fit.outcome.variable)]
    outcome = len(fit.variables)
    traces = []
    for measurement in fit.joint.measurements:
        sources = measurement.regression.informative_inputs
        traces += [_arrow(measurement.inputs[source], measurement.row) for source in sources]
    traces += [_arrow(source, outcome) for source in fit.joint.regression.informative_inputs]
    predictors = len(fit.roles.predictors)
    roles = {
        "Predictor": list(range(predictors)),
        "Optional": list(range(predictors, outcome)),
        "Outcome": [outcome],
    }
    for index, (role, rows) in enumerate(roles.items()):
        traces.append(theme.dots([0] * len(rows), rows, role, index, size=14))
    up = axis(labels=names, autorange="reversed", showgrid=False)
    return theme.figure(traces, {"visible": False}, up, height=90 + 45 * len(names))


def _arrow(source: int, target: int) -> Trace:
    """Half an ellipse, from one row down to another."""
    angles = np.linspace(0, 0.97 * np.pi, 24)
    x = (target - source) * np.sin(angles)
    y = source + (target - source) * (1 - np.cos(angles)) / 2
    head = {"symbol": "arrow", "angleref": "previous", "size": [0] * 23 + [14]}
    return theme.line(x, y) | {"mode": "lines+markers", "marker": head, "hoverinfo": "skip"}
