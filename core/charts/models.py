"""Charts of a fitted model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array
from ..evaluation.surfaces import Surface
from ..inference.fitted import Fit
from ..models.variables import Variable
from . import theme
from .cohort import patients
from .theme import axis, with_unit

Points = tuple[Array, Array, pd.Categorical]


def _axis(variable: Variable, **more: object) -> dict:
    return axis(with_unit(variable.name, variable.unit), variable.levels, **more)


def losses(values: Sequence[float]) -> Figure:
    steps, last = np.arange(len(values)), -max(len(values) // 3, 3)
    parts = {
        title: [theme.line(steps[own], np.array(values)[own]) | {"mode": "lines+markers"}]
        for title, own in (("Every step", slice(None)), ("The last steps", slice(last, None)))
    }
    return theme.panels(parts, ["Step"] * 2, ["Loss per patient", ""], height=260)


def surfaces(
    models: dict[str, Surface], measure: str, scale: int, points: Points | None = None
) -> Figure:
    """Models side by side on one colour scale, blank where the cohort has no such patients."""
    marks = patients(*points, size=5, line={"width": 0.5, "color": "white"}) if points else []
    parts = {
        title: [theme.heat(own.grids[0], own.grids[1], scale * own.values[0]), *marks]
        for title, own in models.items()
    }
    every = np.concatenate([own.values[0].ravel() for own in models.values()])
    low, high = (0, 100) if scale == 100 else (np.nanmin(every), np.nanmax(every))
    x, y = (_axis(own, showgrid=False) for own in next(iter(models.values())).variables)
    return theme.panels(parts, x, y, 3, 380, coloraxis=theme.colour_axis(measure, low, high))


def difference(first: Surface, second: Surface, measure: str, scale: int) -> Figure:
    gap = scale * (first.values[0] - second.values[0])
    reach = float(np.fmax.reduce(np.abs(gap), axis=None, initial=1e-9))
    x, y = (_axis(own, showgrid=False) for own in first.variables)
    colours = theme.colour_axis(measure, -reach, reach, theme.DIVERGING)
    return theme.figure([theme.heat(first.grids[0], first.grids[1], gap)], x, y, coloraxis=colours)


def effect(models: dict[str, Surface], measure: str, scale: int) -> Figure:
    """Along one predictor, with 95% intervals."""
    traces, variable = [], next(iter(models.values())).variables[0]
    for index, (name, own) in enumerate(models.items()):
        (x,), (estimate, lower, upper) = own.grids, scale * own.values
        name = name if len(models) > 1 else ""
        if variable.levels:
            marks = theme.dots(x + 0.1 * index, estimate, name, index, size=9)
            traces.append(marks | {"error_y": theme.whiskers(estimate, lower, upper)})
        else:
            traces += [theme.band(x, lower, upper, index), theme.line(x, estimate, name, index)]
    up = axis(measure, range=[-2, 102]) if scale == 100 else axis(measure)
    up["title"]["text"] = theme.plain(measure, 28)
    ends = [-0.6, len(variable.levels) - 0.4] if variable.levels else None
    return theme.figure(traces, _axis(variable, range=ends), up, height=300)


def forest(rows: pd.DataFrame, measure: str, reference: float, log: bool = False) -> Figure:
    """`rows` has an estimate, its lower and its upper bound."""
    (estimate, lower, upper), places = rows.to_numpy().T, np.arange(len(rows))
    marks = theme.dots(estimate, places, size=9)
    marks["error_x"] = theme.whiskers(estimate, lower, upper)
    rule = theme.guide([reference] * 2, [-0.5, len(rows) - 0.5])
    across = axis(measure, type="log" if log else "linear")
    up = axis(labels=rows.index, range=[len(rows) - 0.5, -0.5])
    return theme.figure([rule, marks], across, up, height=90 + 36 * len(rows))


def chain(fit: Fit) -> Figure:
    """Each column in the chain's order, with an arrow from those that clearly inform it."""
    names = [variable.name for variable in (*fit.variables, fit.outcome)]
    links, first = (*fit.chain.measurements, fit.chain.outcome), len(fit.roles.predictors)
    traces = []
    for row, link in enumerate(links, start=first):
        blocks = zip(link.function.blocks, link.presence, strict=True)
        used = {link.inputs[i] for block, chance in blocks if chance > 0.5 for i in block.inputs}
        for source in sorted(used):
            turn = np.linspace(0, 0.97 * np.pi, 24)
            x, y = np.sin(turn) * (row - source), source + (row - source) * (1 - np.cos(turn)) / 2
            head = {"symbol": "arrow", "angleref": "previous", "size": [0] * 23 + [14]}
            arc = {"mode": "lines+markers", "marker": head, "hoverinfo": "skip"}
            traces.append(theme.line(x, y) | arc)
    roles = {"Always known": range(first), "Optional": range(first, len(names) - 1)}
    for index, (role, rows) in enumerate((roles | {"Outcome": [len(names) - 1]}).items()):
        traces.append(theme.dots([0] * len(rows), list(rows), role, index, size=14))
    up = axis(labels=names, autorange="reversed", showgrid=False)
    return theme.figure(traces, {"visible": False}, up, height=90 + 45 * len(names))
