"""Charts of an event over time."""

import numpy as np
from plotly.graph_objects import Figure

from ..arrays import Array
from ..exploration.curves import Curves
from ..intervals import Interval
from . import theme
from .theme import Trace, axis

_FEWEST_AT_RISK = 5


def observed(curves: Curves, key: str = "") -> Figure:
    """Each group's steps, with their 95% intervals."""
    traces = []
    for index, name in enumerate(curves.groups):
        times, shares = curves.steps(name)
        stairs = shares.map(lambda values: np.repeat(values, 2)[:-1])
        traces += _curve(curves, np.repeat(times, 2)[1:], stairs, name, index)
    return _figure(curves, traces, key)


def coarse(curves: Curves, key: str = "") -> Figure:
    """At round times only, and while several are at risk, so that it shows no patient's own."""
    traces = []
    for index, (name, sets) in enumerate(curves.groups.items()):
        at_risk = curves.unweighted[name].still_at_risk(curves.ticks)
        times = curves.ticks[at_risk >= _FEWEST_AT_RISK]
        traces += _curve(curves, times, sets.incidence(times), name, index)
    return _figure(curves, traces, key)


def against_model(curves: Curves, times: Array, fitted: dict[str, Array]) -> Figure:
    """Each group's band, and the model's average chance for the same patients."""
    traces = []
    shown = [curves.clock.shown(time) for time in times]
    for index, (name, sets) in enumerate(curves.groups.items()):
        is_followed = np.where(sets.is_known(times, _FEWEST_AT_RISK), 100, np.nan)
        shares = sets.incidence(times).times(is_followed)
        traces.append(theme.band(shown, shares.lower, shares.upper, index))
        traces.append(theme.dots(shown, shares.value, "", index, size=5))
        traces.append(theme.line(shown, is_followed * fitted[name], name, index))
    return _figure(curves, traces, "")


def _curve(curves: Curves, times: Array, shares: Interval, name: str, index: int) -> list[Trace]:
    shown = [curves.clock.shown(time) for time in times]
    percent = shares.times(100)
    legend = name if len(curves.groups) > 1 else ""
    return [
        theme.band(shown, percent.lower, percent.upper, index),
        theme.line(shown, percent.value, legend, index),
    ]


def _figure(curves: Curves, traces: list[Trace], key: str) -> Figure:
    ticks = [curves.clock.shown(time) for time in curves.ticks]
    across = axis(curves.clock.title, tickvals=ticks, rangemode="tozero")
    return theme.figure(
        traces, across, axis(curves.measure, rangemode="tozero"), height=400, key=key
    )
