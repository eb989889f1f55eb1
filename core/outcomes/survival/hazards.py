"""From each cause's log hazard, φ(t) · c, to a patient's likelihood and chances.

The coefficients c run over cause, function of the grid, and patient. With Hₖ the hazard that cause
k adds in an interval and H their sum, a patient who starts the interval free of all events

    has cause k in it with the chance    Hₖ ψ(H),    where ψ(H) = (1 - exp(-H)) / H,
    and on average stays free for        its length times ψ(H).

Derivatives are written out, since they are sums over the intervals that one product gives for all
functions at once. Tests hold them against JAX's.
"""

from typing import Any

import numpy as np

from ...arrays import Array
from .grid import TimeGrid

_SUREST = 1e-11
"""No share is nearer than this to 0 or 1, where a sum would have no digits left."""


def likelihood(grid: TimeGrid, coefficients: Any, causes: Any, times: Any) -> tuple[Any, Any, Any]:
    """The log-density; the functions at an event, by cause; and each interval's hazard met."""
    arrays = coefficients.__array_namespace__()
    had = causes == np.arange(1, len(coefficients) + 1)[:, None]
    at_event = had[:, None] * arrays.asarray(grid.functions)[:, grid.interval(times)]
    met = arrays.exp(grid.functions.T @ coefficients)
    met *= grid.exposure(times)
    log_hazard = (at_event * coefficients).sum(axis=(0, 1)) + had.sum(axis=0) * grid.log_rate
    return log_hazard - met.sum(axis=(0, 1)), at_event, met


class Course:
    """Patients' chances by each of some times, as log(-log(1 - chance)).

    Each method gives values by time and patient, and slopes by cause, function, time and patient.
    """

    def __init__(self, grid: TimeGrid, times: Array, with_slopes: bool) -> None:
        self.times = times
        self.grid = grid.cut_at(times)
        self.lengths = np.diff(self.grid.edges)[:, None]
        self.passed = (self.grid.edges[1:] <= times[:, None]).astype(float)
        functions = self.grid.functions if with_slopes else self.grid.functions[:0]
        self.passed_functions = (functions[:, None] * self.passed).reshape(-1, len(self.lengths))

    @classmethod
    def stopping_at(cls, grid: TimeGrid, time: Array) -> Course:
        """For one time, with the same intervals whichever it is: later ones shrink to nothing."""
        course = cls(grid, grid.edges[-1:], with_slopes=False)
        course.times = time
        whole = course.lengths
        course.lengths = (time - grid.edges[:-1, None]).clip(_SUREST * whole, whole)
        return course

    def incidence(self, coefficients: Array, cause: int) -> tuple[Array, Array]:
        """The cumulative incidence: the chance that this cause has come, and come first."""
        hazards = self._hazards(coefficients)
        if len(hazards) == 1:
            total = self.passed @ hazards[0]
            return np.log(total), self._over_time(hazards) / total
        chances, slopes = self._accumulated(hazards, hazards[cause], cause)
        return _linked(chances, slopes)

    def time_lost(self, coefficients: Array) -> tuple[Array, Array]:
        """The share of the time so far that comes after any event, on average."""
        free, slopes = self._accumulated(self._hazards(coefficients), self.lengths, cause=None)
        times = self.times[:, None]
        return _linked(1 - free / times, slopes / -times)

    def draw(self, coefficients: Array, rng: np.random.Generator) -> Array:
        """Each patient's cause and time, if all are followed to the last of the times."""
        hazards = self._hazards(coefficients)
        waits = rng.exponential(size=(len(hazards), 1, hazards.shape[2]))
        spent = (waits - hazards.cumsum(axis=1) + hazards) / hazards
        times = (spent.clip(0, 1) * self.lengths).sum(axis=1)
        has_come = (spent[:, -1] < 1).any(axis=0)
        return np.stack([np.where(has_come, times.argmin(axis=0) + 1, 0), times.min(axis=0)])

    def _hazards(self, coefficients: Array) -> Array:
        """By cause, interval and patient."""
        hazards = np.exp((self.grid.functions.T @ coefficients).clip(-200, 200))
        hazards *= np.exp(self.grid.log_rate) * self.lengths
        return hazards

    def _accumulated(self, hazards: Array, sizes: Array, cause: int | None) -> tuple[Array, Array]:
        """A(t) = Σ over the intervals until t of (the chance of reaching it) × size × ψ(H).

        An interval's log Hₖ changes its own part, and takes Hₖ times the parts that follow.
        """
        total = hazards.sum(axis=0)
        ended = -np.expm1(-total)
        parts = np.exp(total - total.cumsum(axis=0)) * sizes * ended / total
        values = self.passed @ parts
        if not len(self.passed_functions):
            return values, self._over_time(hazards)
        log_slope_of_psi = (1 - ended) / ended - 1 / total
        changes = hazards * (parts * log_slope_of_psi + parts.cumsum(axis=0))
        if cause is not None:
            changes[cause] += parts
        return values, self._over_time(changes) - values * self._over_time(hazards)

    def _over_time(self, values: Array) -> Array:
        """Each function's product with the values, summed until each time."""
        causes, _, patients = values.shape
        return (self.passed_functions @ values).reshape(causes, -1, len(self.times), patients)


def _linked(shares: Array, slopes: Array) -> tuple[Array, Array]:
    shares = shares.clip(_SUREST, 1 - _SUREST)
    hazard = -np.log1p(-shares)
    return np.log(hazard), slopes / (hazard * (1 - shares))
