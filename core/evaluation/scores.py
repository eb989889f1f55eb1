"""Scores with 95% intervals, in which each patient counts once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ..arrays import Array, Indices
from ..inference.fitted import Score
from ..inference.sample import patient_weights
from .folds import HeldOut

_Z = float(ndtri(0.975))
LABELS = {
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "rmse": "Root-mean-square error",
    "mae": "Mean absolute error",
    "bias": "Bias",
    "r_squared": "R²",
    "coverage": "Coverage of the 80% range",
}


@dataclass(frozen=True)
class Judged:
    """Predictions beside what happened, by class and row."""

    predicted: Array
    observed: Array
    classes: bool
    patients: Indices | None = None
    inside: Array | None = None
    """For a score, whether it fell in its predicted range."""

    @classmethod
    def of(
        cls, held: HeldOut, observed: Array, classes: bool, patients: Indices | None
    ) -> "Judged":
        inside = None if classes else ((held.low <= observed) & (observed <= held.high))[0] * 1.0
        return cls(held.estimate, observed, classes, patients, inside)

    def take(self, rows: np.ndarray) -> "Judged":
        patients, inside = (
            None if own is None else own[rows] for own in (self.patients, self.inside)
        )
        return Judged(
            self.predicted[:, rows], self.observed[:, rows], self.classes, patients, inside
        )

    def one_class(self, index: int) -> "Judged":
        """One class against the rest."""
        own = slice(index, index + 1)
        return Judged(
            self.predicted[own], self.observed[own], self.classes, self.patients, self.inside
        )

    @cached_property
    def weights(self) -> Array:
        return patient_weights(self.patients, self.observed.shape[1])

    @cached_property
    def losses(self) -> Array:
        """What the verdict rests on: each row's log-loss, or for a score its squared error."""
        if not self.classes:
            return (self.predicted - self.observed)[0] ** 2
        predicted, observed = self._all_classes
        return -np.log(np.maximum((predicted * observed).sum(axis=0), 1e-15))

    def mean(self, name: str, values: Array, least: float = -np.inf, most: float = np.inf) -> Score:
        """The average over patients."""
        total = self.weights.sum()
        mean = float(values @ self.weights / total)
        parts: np.ndarray = (values - mean) * self.weights
        parts = parts if self.patients is None else np.bincount(self.patients, parts)
        reach = _Z * float(np.sqrt(parts @ parts / (total * max(total - 1, 1))))
        return Score(name, mean, max(mean - reach, least), min(mean + reach, most))

    def scores(self) -> tuple[Score, ...]:
        errors = self.predicted - self.observed
        if not self.classes:
            return self._score_scores(errors[0])
        predicted, observed = self._all_classes
        right = observed[predicted.argmax(axis=0), np.arange(observed.shape[1])]
        return (
            self.mean("log_loss", self.losses, 0),
            self.mean("brier", (errors**2).sum(axis=0), 0),
            self._auc(),
            self.mean("accuracy", right, 0, 1),
        )

    @property
    def _all_classes(self) -> tuple[Array, Array]:
        if len(self.predicted) > 1:
            return self.predicted, self.observed
        return np.vstack([self.predicted, 1 - self.predicted]), np.vstack(
            [self.observed, 1 - self.observed]
        )

    def _score_scores(self, errors: Array) -> tuple[Score, ...]:
        square = self.mean("", self.losses, 0)
        spread = (self.observed[0] - np.average(self.observed[0], weights=self.weights)) ** 2
        variance = max(self.mean("", spread).value, 1e-300)
        share = square.value / variance
        return (
            Score("rmse", square.value**0.5, square.lower**0.5, square.upper**0.5),
            self.mean("mae", np.abs(errors), 0),
            self.mean("bias", errors),
            self.mean("r_squared", 1 - share - (self.losses - share * spread) / variance, most=1),
            *(() if self.inside is None else [self.mean("coverage", self.inside, 0, 1)]),
        )

    def _auc(self) -> Score:
        """DeLong's placements give the interval. Several classes average each against the rest."""
        rows, weights = [], self.weights
        for predicted, observed in zip(self.predicted, self.observed, strict=True):
            rank = np.unique(predicted, return_inverse=True)[1]
            events, others = (np.bincount(rank, weights * own) for own in (observed, 1 - observed))
            if events.sum() and others.sum():
                beats = ((others.cumsum() - others / 2) / others.sum())[rank]
                beaten = 1 - ((events.cumsum() - events / 2) / events.sum())[rank]
                auc = beats @ (weights * observed) / events.sum()
                pulls = np.where(
                    observed == 1, (beats - auc) / events.sum(), (beaten - auc) / others.sum()
                )
                rows.append(auc + pulls * weights.sum())
        return (
            self.mean("auc", np.mean(rows, axis=0), 0, 1) if rows else Score("auc", 0.5, 0.0, 1.0)
        )
