"""Clipping and the ε-logit, tabulated for every position of their sliders, in the score's units."""

import numpy as np

from ..arrays import thinned
from ..bounded import explorer, transforms
from ..bounded.explorer import Data
from ..worksheet.steps import Worksheet
from . import theme
from .explorable import Axis, Explorable, Mark, Plot, Stops, guide, line, rule

MOST_POINTS = 200
_EPSILONS = [float(f"{times}e{power}") for power in range(-12, 0) for times in (1, 2, 5)][:-1]
_LAST_SWEPT = 0.4


def clipping(data: Data) -> Explorable:
    shares = np.arange(-20, 41) / 20
    starts = transforms.from_unit(shares, data.bounds)
    starts[shares == 1] = data.bounds[1]
    start = Stops.on(
        Worksheet(),
        "start",
        "First guess of a small training run",
        [f"{round(value, 14):.12g}" for value in starts],
        first=shares.tolist().index(1.25),
    )
    errors = explorer.training_runs(data, starts)
    sentences = [
        "Through the clip it never moves. Start it inside the bounds, and it learns."
        if run[-1] == run[0]
        else "From inside the bounds, both learn. Start it outside them."
        for run in errors["Clip"]
    ]
    steps = np.arange(errors["Clip"].shape[1])
    training = Plot(
        "Error during training",
        Axis("Training step", 0, len(steps)),
        Axis("Error", 0, 1.05 * max(runs.max() for runs in errors.values())),
        [line(steps, start.numbers(errors[name]), name, i) for i, name in enumerate(errors)],
    )
    figures = [[training], _limiters(data, start.numbers(starts))]
    return Explorable([start], [start.said(sentences)], figures=figures)


def _limiters(data: Data, start: np.ndarray) -> list[Plot]:
    raw = transforms.from_unit(np.linspace(-1, 2, 241), data.bounds)
    across = Axis("The model's raw output", raw[0], raw[-1])
    passed = {name: explorer.through(name, raw, data.bounds) for name in explorer.LIMITERS}
    parts = {
        "What comes out": Axis.around("Prediction", np.array(data.bounds)),
        "Its gradient": Axis.around("Gradient", np.array(transforms.UNIT)),
    }
    plots = []
    for part, (title, up) in enumerate(parts.items()):
        marks = [line(raw, passed[name][part], name, i) for i, name in enumerate(passed)]
        marks.append(rule(start, up, "First guess"))
        plots.append(Plot(title, across, up, marks))
    return plots


def epsilon_logit(data: Data) -> Explorable:
    """Two values of ε side by side, above the error and slope at every ε."""
    shown = thinned(len(data.y), MOST_POINTS)
    swept = np.array([*_EPSILONS, _LAST_SWEPT])
    lines = explorer.epsilon_lines(data, swept.tolist(), shown)
    predicted = np.array([one.predicted for one in lines[:-1]])
    sheet = Worksheet()
    words = [f"{epsilon:g}" for epsilon in _EPSILONS]
    controls = [
        Stops.on(sheet, label, label, words, _EPSILONS.index(first))
        for label, first in (("First ε", 1e-5), ("Second ε", 1e-2))
    ]
    findings = [
        f"slope {one.slope:.4g}. Typical error {one.error:.3g}, largest {one.largest_error:.3g}."
        for one in lines[:-1]
    ]
    sentences = [stops.said([f"{stops.label}: {text}" for text in findings]) for stops in controls]
    scatters = [
        Plot(
            stops.said([f"{stops.label} = {epsilon}" for epsilon in words]),
            Axis(f"Real {data.name}", *data.bounds),
            Axis(f"Predicted {data.name}", *data.bounds),
            [
                guide(data.bounds, data.bounds, "Ideal"),
                Mark("dots", data.y[shown], stops.numbers(predicted), colour=theme.colour(index)),
            ],
        )
        for index, stops in enumerate(controls)
    ]

    def sweep(title: str, measure: str, values: np.ndarray) -> Plot:
        marks = [Mark("line", swept, values)]
        for index, stops in enumerate(controls):
            x = 10 ** stops.numbers(np.log10(_EPSILONS))
            y = stops.numbers(values[:-1])
            marks.append(Mark("point", x, y, stops.label, theme.colour(index)))
        across = Axis("ε", swept[0], 1, logarithmic=True)
        return Plot(title, across, Axis.around(measure, values), marks)

    sweeps = [
        sweep("Error at every ε", "Root-mean-square error", np.array([one.error for one in lines])),
        sweep("Slope at every ε", "Slope", np.array([one.slope for one in lines])),
    ]
    return Explorable(controls, sentences, figures=[scatters, sweeps])
