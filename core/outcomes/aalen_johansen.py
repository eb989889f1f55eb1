"""The share of patients who have had an event by each time, with no model.

Aalen and Johansen's estimate adds, at each time, the share still free of all events times the share
of those at risk who then have this one. With no competing event it is 1 less Kaplan and Meier's.
A status is 0 for a censored patient, 1 for the event, and more for one that competes with it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array
from ..intervals import Interval, Z, wilson


@dataclass(frozen=True, eq=False)
class RiskSets:
    """Each array has a value for every distinct time."""

    times: Array
    at_risk: Array
    events: Array
    competing: Array
    censored: Array

    @classmethod
    def of(cls, times: Array, statuses: Array, weights: Array) -> Self:
        distinct, place = np.unique(times, return_inverse=True)
        censored, events, competing = (
            np.bincount(place, weights * chosen, len(distinct)).astype(float)
            for chosen in (statuses == 0, statuses == 1, statuses > 1)
        )
        at_risk = (censored + events + competing)[::-1].cumsum()[::-1]
        return cls(distinct, at_risk, events, competing, censored)

    def still_at_risk(self, times: Array) -> Array:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, times)]

    def incidence(self, times: Array) -> Interval:
        """With an interval on log(-log(1 - share)); Wilson's where the share is 0 or 1."""
        shares = self._at(self._incidence, times)
        is_inside = (shares > 0) & (shares < 1 - 1e-12)
        hazard = -np.log1p(-np.where(is_inside, shares, 0.5))
        half_width = Z * self.standard_error(times) * np.exp(hazard) / hazard
        stretch = np.exp(half_width.clip(max=50))
        counted = np.where(shares > 0, self.at_risk[0], self.still_at_risk(times))
        lower, upper = wilson(shares * counted, counted)
        return Interval(
            shares,
            np.where(is_inside, -np.expm1(-hazard / stretch), lower),
            np.where(is_inside, -np.expm1(-hazard * stretch), upper),
        )

    def standard_error(self, times: Array) -> Array:
        """By the delta method, which with no competing event is Greenwood's formula."""
        at_risk = self.at_risk
        ended = self.events + self.competing
        left = at_risk - ended
        greenwood = ended / (at_risk * np.where(left > 1e-9, left, np.inf))
        crossed = self._free_before * self.events / at_risk**2
        own = crossed * self._free_before * (at_risk - self.events) / at_risk
        so_far = self._incidence
        # Σ (F(t) - F(s))² greenwood - 2 (F(t) - F(s)) crossed + own, over s ≤ t, multiplied out.
        variance = (
            so_far**2 * greenwood.cumsum()
            - 2 * so_far * (so_far * greenwood + crossed).cumsum()
            + (so_far**2 * greenwood + 2 * so_far * crossed + own).cumsum()
        )
        return np.sqrt(np.maximum(self._at(variance, times), 0))

    def is_known(self, times: Array, fewest: float) -> np.ndarray:
        """Whether enough patients are still at risk; or hardly any are left to have an event."""
        free = 1 - self._at((self._free_before * self._ending).cumsum(), times)
        return (self.still_at_risk(times) >= fewest) | (free < 1e-9)

    def followed_before(self, times: Array) -> Array:
        """The chance of not having been censored before each time. Events leave first."""
        return np.append(1, self._followed)[np.searchsorted(self.times, times)]

    @property
    def median_follow_up(self) -> float | None:
        """How long half would have been followed, had no event come (reverse Kaplan-Meier)."""
        reached = self._followed <= 0.5 + 1e-9
        return float(self.times[reached.argmax()]) if reached.any() else None

    @cached_property
    def _followed(self) -> Array:
        without_event = self.censored + np.append(self.at_risk[1:], 0)
        return np.cumprod(1 - self.censored / np.maximum(without_event, 1e-300))

    @property
    def _ending(self) -> Array:
        return (self.events + self.competing) / self.at_risk

    @cached_property
    def _free_before(self) -> Array:
        return np.append(1, np.cumprod(1 - self._ending)[:-1])

    @cached_property
    def _incidence(self) -> Array:
        return np.minimum((self._free_before * self.events / self.at_risk).cumsum(), 1)

    def _at(self, values: Array, times: Array) -> Array:
        return np.append(0, values)[np.searchsorted(self.times, times, "right")]
