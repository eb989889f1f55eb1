"""The explorer's charts, in the outcome's own units."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import thinned
from ..bounded import explorer, transforms
from ..bounded.explorer import Data, Line
from ..bounded.transforms import Bounds
from . import theme
from .theme import Trace, axis

MOST_POINTS = 200


def clipping(bounds: Bounds) -> Figure:
    low, high = bounds
    raw = np.linspace(2 * low - high, 2 * high - low, 241)
    curves = {name: explorer.through(name, raw, bounds) for name in ("Clip", "Sigmoid")}
    parts = {
        title: [theme.line(raw, own[part], name, i) for i, (name, own) in enumerate(curves.items())]
        for part, title in enumerate(("What comes out", "Its gradient"))
    }
    return theme.panels(parts, "The model's raw output", ["Prediction", "Gradient"], height=300)


def training(errors: pd.DataFrame) -> Figure:
    traces = [theme.line(errors.index, errors[name], name, i) for i, name in enumerate(errors)]
    return theme.figure(traces, "Training step", axis("Error", rangemode="tozero"), height=280)


def _against_real(data: Data, values: np.ndarray, name: str = "", index: int = 0) -> list[Trace]:
    some = thinned(len(data.y), MOST_POINTS)
    ideal = theme.guide(data.bounds, data.bounds, "Ideal")
    return [ideal, theme.dots(data.y[some], values[some], name, index, size=5)]


def epsilons(data: Data, lines: list[tuple[float, Line]], sweep: pd.DataFrame) -> Figure:
    """Two values of ε side by side, above the error and slope at every ε."""
    parts = {
        f"{order}: ε = {epsilon:g}": _against_real(data, own.predicted, index=index)
        for index, (order, (epsilon, own)) in enumerate(
            zip(("First", "Second"), lines, strict=True)
        )
    }
    for title, name in (("Error at every ε", "error"), ("Slope at every ε", "slope")):
        parts[title] = [theme.line(sweep.epsilon, sweep[name]) | {"line": {"color": theme.GREY}}]
        parts[title] += [
            theme.dots([epsilon], [getattr(own, name)], index=index, size=11)
            for index, (epsilon, own) in enumerate(lines)
        ]
    x = [f"Real {data.name}"] * 2 + [axis("ε", type="log", exponentformat="power")] * 2
    y = [f"Predicted {data.name}"] * 2 + ["Root-mean-square error", "Slope"]
    return theme.panels(parts, x, y, 2, 290)


def beta_prior(data: Data, alpha: float, beta: float, line: Line) -> Figure:
    """The prior over the data, the map to the regularised value, and the way back."""
    bounds = data.bounds
    tally, edges = np.histogram(data.y, 20, bounds, density=True)
    y = transforms.from_unit(np.linspace(0.005, 0.995, 100), bounds)
    regularised = transforms.regularise(bounds, alpha, beta, bounds)
    parts = {
        "The prior and the data": [
            theme.bars((edges[1:] + edges[:-1]) / 2, tally, "Data"),
            theme.line(y, explorer.prior_density(y, alpha, beta, bounds), "Prior", 1),
        ],
        "The regularised value": [theme.guide(bounds, [0, 1]), theme.line(bounds, regularised)],
        "Back on the original scale": [
            theme.line(y, explorer.round_trip(y, alpha, beta, bounds), "The round trip", 2),
            _against_real(data, line.raw, "A fitted line, not yet pulled in")[1],
        ],
    }
    y_axes = ["Density", "Regularised (0 to 1)", "Mapped back"]
    return theme.panels(parts, [data.name] * 3, y_axes)


def prior_maps(alpha: float, beta: float, bounds: Bounds) -> Figure:
    """Where each bound is sent, for every α and β up to 5."""
    grid = np.linspace(0, 5, 26)
    mark = theme.dots([alpha], [beta], "Your α and β", 1, size=13, line={"width": 1})
    parts = {
        f"Where y = {end:g} goes": [
            theme.heat(grid, grid, transforms.regularise(end, grid[:, None], grid, bounds)),
            mark,
        ]
        for end in bounds
    }
    x, y = (axis(name, range=[0, max(5, own)]) for name, own in (("α", alpha), ("β", beta)))
    return theme.panels(parts, x, y, coloraxis=theme.colour_axis("Regularised value", 0, 1))
