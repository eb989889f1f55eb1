"""Scores for chances by a time, where some patients were not followed that long.

Each patient whose state at that time is known also stands for those like them who were censored
(Graf 1999). A competing event counts as not having had the event.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array
from ...intervals import Score
from ..aalen_johansen import RiskSets
from . import riley
from .chances import JudgedChances
from .concordance import concordance_influence
from .judged import Judged

_MOST_STRATA = 10
_FEWEST_IN_STRATUM = 50


def censoring_weights(times: Array, statuses: Array, horizon: float, weights: Array) -> Array:
    """One over the chance of being followed until the event or the horizon; 0 if censored sooner.

    If no one was followed that long, those followed longest stand in, as in Kaplan-Meier's curve.
    """
    if not len(times):
        return weights
    end = min(horizon, times.max())
    followed = RiskSets.of(times, statuses, weights).followed_before(np.minimum(times, end))
    return ((statuses > 0) | (times >= end)) / followed


@dataclass(frozen=True, kw_only=True)
class JudgedRisks(JudgedChances):
    loss_name = "Brier score"
    glossary = (
        "Brier score: how far the chances were from what had happened by the horizon. AUC: how "
        "often a patient with the event by then is ranked above one without (0.5 is guessing). "
        "Concordance: how often the one whose event came first is ranked higher, over all "
        "follow-up. Observed over expected: 1 is ideal, and more means that chances are too low.",
        "Patients who were not followed until the horizon are allowed for by weighting the others.",
    )
    sample_size_basis = "It is Cox and Snell's, as the concordance implies it."

    statuses: Array
    times: Array
    horizon: float

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), statuses=self.statuses[rows], times=self.times[rows])

    @cached_property
    def weights(self) -> Array:
        return self._weighted_within([slice(None)]).weights

    @cached_property
    def losses(self) -> Array:
        return (self.predicted - self.observed)[0] ** 2

    def scores(self) -> tuple[Score, ...]:
        everyone = self._everyone
        pairs = concordance_influence(
            self.predicted[0], self.times, self.statuses, everyone.weights
        )
        return (
            self.score("brier", self.losses, least=0),
            self._auc(),
            everyone.score("concordance", pairs, least=0, most=1),
            self._observed_over_expected(),
        )

    def subgroup_figures(self, focus: int) -> dict[str, float]:
        figures = super().subgroup_figures(focus) | {"predicted": round(self._expected, 4)}
        if self._risk_sets.is_known(np.array(self.horizon), fewest=3):
            return figures
        return {name: value if name == "predicted" else np.nan for name, value in figures.items()}

    @cached_property
    def as_plain(self) -> Judged:
        """Censoring is weighted for within bands of the prediction, in case it follows the risk."""
        count = int(np.clip(len(self.times) // _FEWEST_IN_STRATUM, 1, _MOST_STRATA))
        edges = np.quantile(self.predicted[0], np.arange(1, count) / count, method="lower")
        bands = np.searchsorted(edges, self.predicted[0])
        return self._weighted_within([bands == band for band in np.unique(bands)])

    @property
    def explained(self) -> float:
        concordance = next(score.value for score in self.scores() if score.name == "concordance")
        return riley.r_squared_of_concordance(concordance, self._event_share)

    def patients_needed(self, parameters: int) -> dict[str, int]:
        follow_up = self._everyone.average(self.times)
        return riley.for_times(
            parameters,
            self.explained,
            rate=self._event_share / follow_up,
            horizon=self.horizon,
            mean_follow_up=follow_up,
        )

    @property
    def _event_share(self) -> float:
        return self._everyone.average((self.statuses == 1).astype(float))

    @property
    def events(self) -> list[Judged]:
        return self.as_plain.events

    @cached_property
    def _everyone(self) -> JudgedChances:
        """With the censored, and no weight for censoring."""
        return JudgedChances(self.predicted, self.observed, self.patients, sampling=self.sampling)

    @cached_property
    def _risk_sets(self) -> RiskSets:
        return RiskSets.of(self.times, self.statuses, self._everyone.weights)

    @property
    def _expected(self) -> float:
        return self._everyone.average(self.predicted[0])

    def _observed_over_expected(self) -> Score:
        observed = self._risk_sets.incidence(np.array(self.horizon))
        return Score(
            "observed_over_expected", *(float(end) / max(self._expected, 1e-12) for end in observed)
        )

    def _weighted_within(self, strata: list[np.ndarray] | list[slice]) -> JudgedChances:
        plain = self._everyone.weights
        sampling = np.ones(len(plain)) if self.sampling is None else self.sampling.copy()
        for rows in strata:
            sampling[rows] *= censoring_weights(
                self.times[rows], self.statuses[rows], self.horizon, plain[rows]
            )
        return replace(self._everyone, sampling=sampling)
