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
    outputs = []
    gradients = []
    for index, name in enumerate(explorer.LIMITERS):
        output, gradient = explorer.through(name, raw, bounds)
        outputs.append(theme.line(raw, output, name, index))
        gradients.append(theme.line(raw, gradient, name, index))
    parts = {"What comes out": outputs, "Its gradient": gradients}
    return theme.panels(parts, "The model's raw output", ["Prediction", "Gradient"], height=300)


def training(errors: pd.DataFrame) -> Figure:
    traces = [theme.line(errors.index, errors[name], name, i) for i, name in enumerate(errors)]
    return theme.figure(traces, "Training step", axis("Error", rangemode="tozero"), height=280)


def _against_real(data: Data, values: np.ndarray, name: str = "", index: int = 0) -> list[Trace]:
    shown = thinned(len(data.y), MOST_POINTS)
    ideal = theme.guide(data.bounds, data.bounds, "Ideal")
    return [ideal, theme.dots(data.y[shown], values[shown], name, index, size=5)]


def epsilons(data: Data, lines: list[tuple[float, Line]], sweep: pd.DataFrame) -> Figure:
    """Two values of ε side by side, above the error and slope at every ε."""
    parts = {}
    errors = [theme.line(sweep.epsilon, sweep.error) | {"line": {"color": theme.GREY}}]
    slopes = [theme.line(sweep.epsilon, sweep.slope) | {"line": {"color": theme.GREY}}]
    for index, (order, (epsilon, line)) in enumerate(zip(("First", "Second"), lines, strict=True)):
        parts[f"{order}: ε = {epsilon:g}"] = _against_real(data, line.predicted, index=index)
        errors.append(theme.dots([epsilon], [line.error], index=index, size=11))
        slopes.append(theme.dots([epsilon], [line.slope], index=index, size=11))
    parts |= {"Error at every ε": errors, "Slope at every ε": slopes}
    x = [f"Real {data.name}"] * 2 + [axis("ε", type="log", exponentformat="power")] * 2
    y = [f"Predicted {data.name}"] * 2 + ["Root-mean-square error", "Slope"]
    return theme.panels(parts, x, y, columns=2, height=290)


def beta_prior(data: Data, alpha: float, beta: float, line: Line) -> Figure:
    """The prior over the data, the map to the regularised value, and the way back."""
    bounds = data.bounds
    density, edges = np.histogram(data.y, bins=20, range=bounds, density=True)
    y = transforms.from_unit(np.linspace(0.005, 0.995, 100), bounds)
    regularised = transforms.regularise(bounds, alpha, beta, bounds)
    _, fitted = _against_real(data, line.raw, "A fitted line, not yet pulled in")
    parts = {
        "The prior and the data": [
            theme.bars((edges[1:] + edges[:-1]) / 2, density, "Data"),
            theme.line(y, explorer.prior_density(y, alpha, beta, bounds), "Prior", index=1),
        ],
        "The regularised value": [theme.guide(bounds, [0, 1]), theme.line(bounds, regularised)],
        "Back on the original scale": [
            theme.line(y, explorer.round_trip(y, alpha, beta, bounds), "The round trip", index=2),
            fitted,
        ],
    }
    y_axes = ["Density", "Regularised (0 to 1)", "Mapped back"]
    return theme.panels(parts, [data.name] * 3, y_axes)


def prior_maps(alpha: float, beta: float, bounds: Bounds) -> Figure:
    """Where each bound is sent, for every α and β up to 5."""
    grid = np.linspace(0, 5, 26)
    mark = theme.dots([alpha], [beta], "Your α and β", index=1, size=13, line={"width": 1})
    parts = {
        f"Where y = {end:g} goes": [
            theme.heat(grid, grid, transforms.regularise(end, grid[:, None], grid, bounds)),
            mark,
        ]
        for end in bounds
    }
    x = axis("α", range=[0, max(5, alpha)])
    y = axis("β", range=[0, max(5, beta)])
    return theme.panels(parts, x, y, coloraxis=theme.colour_axis("Regularised value", 0, 1))
