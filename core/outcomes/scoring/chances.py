"""Scores for chances: log-loss, the Brier score, AUC and accuracy."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from ...arrays import Array
from ...intervals import Score, Z, wilson
from . import riley
from .judged import Judged


@dataclass(frozen=True)
class JudgedChances(Judged):
    loss_name = "log-loss"
    glossary: ClassVar[tuple[str, ...]] = (
        "Log-loss and Brier score: how far the chances were from what happened. AUC: how often a "
        "patient with the event is ranked above one without (0.5 is guessing).",
    )
    calibration_family = "bernoulli"
    scale = 100
    scale_words = ", of 100"
    sample_size_basis = "It is Cox and Snell's."

    @cached_property
    def losses(self) -> Array:
        chance_given = (_every_class(self.predicted) * _every_class(self.observed)).sum(axis=0)
        return -np.log(np.maximum(chance_given, 1e-15))

    def scores(self) -> tuple[Score, ...]:
        likeliest = _every_class(self.predicted).argmax(axis=0)
        was_right = _every_class(self.observed)[likeliest, np.arange(len(likeliest))]
        return (
            self.score("log_loss", self.losses, least=0),
            self.score("brier", ((self.predicted - self.observed) ** 2).sum(axis=0), least=0),
            self._auc(),
            self.score("accuracy", was_right, least=0, most=1),
        )

    def scores_of_the_average(self) -> tuple[Score, ...]:
        """Folds' averages differ a little, but one figure for all cannot rank patients."""
        return tuple(
            Score(score.name, 0.5, 0.5, 0.5) if score.name in ("auc", "concordance") else score
            for score in self.scores()
        )

    @property
    def ranking_words(self) -> str:
        return f" (AUC {self._auc().value:.2f}, where 0.5 is chance)"

    def subgroup_figures(self, focus: int) -> dict[str, float]:
        figures = super().subgroup_figures(focus)
        if np.ptp(self.observed[:, self.weights > 0], axis=1).max() == 0:
            figures["auc"] = np.nan
        return {name: round(value, 4) for name, value in figures.items()}

    def calibration_gap(self) -> Score:
        """With Wilson's interval for the observed share, which may well be 0 in a small group."""
        if not self.weights.any():
            return super().calibration_gap()
        share, expected = self.average(self.observed[0]), self.average(self.predicted[0])
        patients = min(float(self.weights.sum()), int(np.count_nonzero(self.weights)))
        lower, upper = wilson(np.array(share * patients), np.array(patients))
        return Score("gap", share - expected, float(lower) - expected, float(upper) - expected)

    def calibration_intercept(self) -> Score | None:
        """The shift in log-odds that makes the expected count of events the observed one."""
        from scipy.optimize import brentq  # Slow to import, and not needed for the first page.

        observed = self.observed[0]
        if np.ptp(observed[self.weights > 0]) == 0:
            return None
        log_odds = self.linked(self.predicted[0])
        shift = float(brentq(lambda by: (expit(log_odds + by) - observed) @ self.weights, -60, 60))
        chances = expit(log_odds + shift)
        half_width = float(Z / np.sqrt((chances * (1 - chances)) @ self.weights))
        return Score("intercept", shift, shift - half_width, shift + half_width)

    def linked(self, predictions: Array) -> Array:
        return logit(np.clip(predictions, 1e-9, 1 - 1e-9))

    @property
    def explained(self) -> float:
        prevalence = self.average(self.observed[0])
        if not 0 < prevalence < 1:
            return 0.0
        return float(-np.expm1(2 * (self.loss - riley.null_log_loss(prevalence))))

    def patients_needed(self, parameters: int) -> dict[str, int]:
        return riley.for_events(parameters, self.average(self.observed[0]), self.explained)

    def describe_gap(self, gap: float) -> str:
        return f"{100 * gap:.0f} points in 100" if gap >= 0.015 else "1 point in 100 or less"

    @property
    def events(self) -> list[Judged]:
        return [self.one_class(index) for index in range(len(self.observed))]

    def _auc(self) -> Score:
        """Several classes average each against the rest."""
        influences = [
            self._auc_influence(predicted, observed)
            for predicted, observed in zip(self.predicted, self.observed, strict=True)
            if np.ptp(observed[self.weights > 0]) > 0
        ]
        if not influences:
            return Score("auc", 0.5, 0.0, 1.0)
        return self.score("auc", np.mean(influences, axis=0), least=0, most=1)

    def _auc_influence(self, predicted: Array, observed: Array) -> Array:
        """A value for each row whose mean is the AUC, and whose variance is DeLong's."""
        rank = np.unique(predicted, return_inverse=True)[1]
        events = np.bincount(rank, self.weights * observed)
        others = np.bincount(rank, self.weights * (1 - observed))
        # DeLong's placements, in which a tie counts half.
        others_below = ((others.cumsum() - others / 2) / others.sum())[rank]
        events_above = 1 - ((events.cumsum() - events / 2) / events.sum())[rank]
        auc = others_below @ (self.weights * observed) / events.sum()
        pulls = np.where(
            observed == 1, (others_below - auc) / events.sum(), (events_above - auc) / others.sum()
        )
        return auc + pulls * self.weights.sum()


def _every_class(chances: Array) -> Array:
    """A single event's row gains a second, for its absence."""
    return chances if len(chances) > 1 else np.vstack([chances, 1 - chances])
