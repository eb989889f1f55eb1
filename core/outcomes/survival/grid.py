"""Follow-up cut into short intervals, in each of which a patient's hazard is constant.

The log hazard is a sum of functions of time, tabulated by interval: 1, the drifts along which an
effect may change, and the baseline's spline. Every integral over time is then an exact sum.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...applicability.follow_up import followed_until
from ...arrays import Array, Indices, round_step, thinned
from ...terms.splines import Spline

_INTERVALS = 40
_MOST_ROWS = 20_000
_DRIFT_SIZES = (1.0, 0.5)
"""A steady change in an effect is expected to be twice the size of a bend."""


@dataclass(frozen=True, eq=False)
class TimeGrid:
    edges: Array
    """From 0 to the longest follow-up. An interval includes its end."""
    drifts: Array
    baseline: Array
    """These two are by function and interval. The baseline's line in log time comes first."""
    log_rate: float
    """The cohort's events per unit of time, which the log hazard is measured from."""

    @classmethod
    def learn(cls, times: Array, had_event: np.ndarray) -> Self:
        edges = _edges(times, had_event)
        events = np.bincount(_interval(edges, times[had_event]), minlength=len(edges) - 1)
        return cls(
            edges=edges,
            drifts=_drifts(events),
            baseline=_baseline(edges, events),
            log_rate=float(np.log(events.sum() / times.sum())),
        )

    @cached_property
    def functions(self) -> Array:
        return np.vstack([np.ones(len(self.edges) - 1), self.drifts, self.baseline])

    def interval(self, times: Any) -> Any:
        return _interval(self.edges, times)

    def exposure(self, times: Any) -> Any:
        """The time that each patient spent in each interval, times the cohort's rate."""
        edges = np.exp(self.log_rate) * self.edges[:, None]
        return (np.exp(self.log_rate) * times - edges[:-1]).clip(0, np.diff(edges, axis=0))

    def cut_at(self, times: Array) -> Self:
        """The same hazards up to the last of these times, with an edge at each of them."""
        edges = np.union1d(self.edges[self.edges < times.max()], times)
        within = self.interval(edges[1:])
        return replace(
            self, edges=edges, drifts=self.drifts[:, within], baseline=self.baseline[:, within]
        )


def _interval(edges: Array, times: Any) -> Any:
    return times.__array_namespace__().searchsorted(edges[1:-1], times)


def _edges(times: Array, had_event: np.ndarray) -> Array:
    """Evenly spaced on a scale that is half the share of events so far, and half time itself.

    Each is an observed time, rounded up, so that times in whole years give whole intervals.
    """
    event_times = times[had_event]
    event_times = np.sort(event_times[thinned(len(event_times), _MOST_ROWS)])
    distinct = np.union1d(times[thinned(len(times), _MOST_ROWS)], [times.max()])
    distinct = distinct[distinct > 0]
    # One mistyped time must not stretch the scale.
    span = followed_until(times[thinned(len(times), _MOST_ROWS)]) or distinct[-1]
    shares = np.searchsorted(event_times, distinct, "right") / len(event_times)
    places = (shares + np.minimum(distinct / span, 1)) / 2
    chosen = np.searchsorted(places, np.arange(1, _INTERVALS) / _INTERVALS)
    steps = 10 ** (np.floor(np.log10(distinct[chosen])) - 1)
    edges = np.ceil(distinct[chosen] / steps - 1e-9) * steps
    last_step = round_step(distinct[-1] / 5)  # Coarser, since that time is one patient's own.
    last = np.ceil(distinct[-1] / last_step - 1e-9) * last_step
    return np.unique([0, *edges[edges < distinct[-1]], last])


def _drifts(events: Indices) -> Array:
    """A line and a bend in the share of events so far, which average 0 over the events.

    So the effect without them is the average effect, as Cox's model has it.
    """
    shares = events / events.sum()
    place = 2 * (shares.cumsum() - shares / 2) - 1
    line = np.sqrt(3) * place
    bend = np.sqrt(5) * (3 * place**2 - 1) / 2
    drifts = np.stack([line, bend]) * np.array(_DRIFT_SIZES)[:, None]
    return drifts - (drifts @ shares)[:, None]


def _baseline(edges: Array, events: Indices) -> Array:
    """A spline in log time, whose line alone is Weibull's hazard."""
    log_times = np.log(edges[1:] + edges[:-1])
    log_times -= log_times.mean()
    if len(log_times) < 3:
        return np.sign(log_times)[None]
    knots = int(np.clip(3 * events.sum() ** 0.25, 7, 16))
    return Spline.learn(log_times, knots=knots, order=2)(log_times)
