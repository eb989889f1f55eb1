"""Predictions beside what happened. In every score, each patient counts once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ...arrays import Array, Indices, row_weights
from ...intervals import Score, Z

SCORE_LABELS = {
    "log_loss": "Log-loss",
    "brier": "Brier score",
    "rps": "Ranked probability score",
    "deviance": "Poisson deviance",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "concordance": "Concordance",
    "observed_over_expected": "Observed over expected",
    "rmse": "Root-mean-square error",
    "mae": "Mean absolute error",
    "bias": "Bias",
    "r_squared": "R²",
    "coverage": "Coverage of the 80% range",
}


@dataclass(frozen=True)
class Judged(ABC):
    loss_name: ClassVar[str]
    glossary: ClassVar[tuple[str, ...]] = ()
    """What its scores mean, in plain words."""
    calibration_family: ClassVar[str]
    """The family that regresses what happened on what was predicted."""
    scale: ClassVar[int] = 1
    """From a prediction to what a chart shows."""
    scale_words: ClassVar[str] = ""
    """What follows the name of a figure on that scale."""
    is_relative: ClassVar[bool] = False
    """Whether the predictions hold only against each other, and are no one's chance."""
    sample_size_basis: ClassVar[str] = ""
    """How Riley's criteria are applied, where that is not plain."""

    predicted: Array
    observed: Array
    """Both are by class and row."""
    patients: Indices | None = None
    sampling: Array | None = field(default=None, kw_only=True)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            predicted=self.predicted[:, rows],
            observed=self.observed[:, rows],
            patients=None if self.patients is None else self.patients[rows],
            sampling=None if self.sampling is None else self.sampling[rows],
        )

    def one_class(self, index: int) -> Judged:
        """One class against the rest."""
        return replace(self, predicted=self.predicted[[index]], observed=self.observed[[index]])

    @cached_property
    def weights(self) -> Array:
        return row_weights(self.patients, self.sampling, self.observed.shape[1])

    def average(self, values: Array) -> float:
        """Over patients."""
        return float(values @ self.weights / self.weights.sum())

    def score(
        self, name: str, values: Array, least: float = -np.inf, most: float = np.inf
    ) -> Score:
        """The average, with a Normal interval in which a patient's rows are one cluster."""
        mean = self.average(values)
        deviations: np.ndarray = (values - mean) * self.weights
        if self.patients is not None:
            deviations = np.bincount(self.patients, deviations)
        count = self.weights.sum()
        half_width = Z * float(np.sqrt(deviations @ deviations / (count * max(count - 1, 1))))
        return Score(name, mean, max(mean - half_width, least), min(mean + half_width, most))

    @property
    def loss(self) -> float:
        return self.average(self.losses)

    @property
    @abstractmethod
    def losses(self) -> Array:
        """Each row's loss, on which the verdict rests."""

    @abstractmethod
    def scores(self) -> tuple[Score, ...]: ...

    def scores_of_the_average(self) -> tuple[Score, ...]:
        """The same, where the predictions are those of no model."""
        return self.scores()

    @property
    def ranking_words(self) -> str:
        """How well it tells patients apart, as an aside in a sentence."""
        return ""

    def subgroup_figures(self, focus: int) -> dict[str, float]:
        """The `observed` and `predicted` means, and each score's value."""
        figures = {
            "observed": self.average(self.observed[focus]),
            "predicted": self.average(self.predicted[focus]),
        }
        figures |= {score.name: score.value for score in self.scores()}
        return {name: round(value, 12) for name, value in figures.items()}

    def calibration_gap(self) -> Score:
        """For one class: the observed mean less the predicted one."""
        if not self.weights.any():
            return Score("gap", np.nan, np.nan, np.nan)
        return self.score("gap", (self.observed - self.predicted)[0])

    @property
    def as_plain(self) -> Judged:
        """In the form whose `observed` can be regressed on its `predicted`, under its `weights`."""
        return self

    def linked(self, predictions: Array) -> Array:
        """On the scale on which calibration is a straight line."""
        return predictions

    @abstractmethod
    def calibration_intercept(self) -> Score | None:
        """For one class: how much too low the predictions are. None if that cannot be told."""

    @property
    @abstractmethod
    def explained(self) -> float:
        """For one class: the R² that Riley's criteria take."""

    @abstractmethod
    def patients_needed(self, parameters: int) -> dict[str, int]:
        """For one class: the sample size that each of Riley's criteria asks for."""

    @abstractmethod
    def describe_gap(self, gap: float) -> str:
        """A distance between two predictions, in words."""

    @property
    def events(self) -> list[Judged]:
        """Each event that could be acted on at a threshold, against the rest."""
        return []
