"""One regression's corrections on a later cohort, and how each does on held-out patients."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices, independent_rng
from ..engine.gaps.mixture import Imputations, WithGaps
from ..engine.likelihood import Likelihood
from ..engine.model import Rows
from ..engine.regression import Regression
from ..engine.updating import Room, Update, slope_error, updated, updates
from ..errors import DataError
from ..posterior.joint_model import JointModel
from ..posterior.measurements import Measurement
from ..progress import Progress
from ..study.sample import Sample
from .recalibration_rows import FEWEST_PATIENTS

_FEW_GAPS = 1000
"""Up to this many rows with gaps each get twice the imputations."""
_IMPUTATIONS = 16
_CLEARLY = 2.5
"""Standard errors."""
_WORST_LOSS = 1e6
"""For an outcome that a model takes to be impossible."""


class Fold(NamedTuple):
    """By method, from corrections that never saw the patients of these rows."""

    rows: Indices
    losses: dict[str, Array]
    """Minus each row's log-density."""
    regressions: dict[str, Regression]


@dataclass(frozen=True, eq=False)
class Correction:
    room: Room
    likelihood: Likelihood
    clusters: Indices | None
    """Each row's patient, if rows are weighted or go together."""
    near: dict[str, Update] | None = None
    """The same on more rows, for the climbs to start from."""

    @classmethod
    def of(cls, room: Room, sample: Sample, imputations: Imputations | None = None) -> Correction:
        regression = room.regression.restated(lambda outcome: outcome.holding(sample.y))
        model = regression.model
        rows = Rows(
            filled_once(sample.x, imputations), model.outcome.to_model(sample.y), sample.weights
        )
        likelihood = Likelihood(model, rows, penalised=False)
        if imputations:
            likelihood = WithGaps(model, rows, False, imputations)
        is_plain = sample.patients is None and sample.sampling is None
        clusters = None if is_plain else sample.patient_numbers
        return cls(replace(room, regression=regression), likelihood, clusters)

    @cached_property
    def found(self) -> dict[str, Update]:
        return updates(self.room, self.likelihood, self.near)

    @property
    def is_reversed(self) -> bool:
        """Whether the best slope is clearly below 0."""
        update = self.found.get("slope")
        if update is None or update.slopes[0] >= 0:
            return False
        return bool(update.slopes[0] < -_CLEARLY * slope_error(self.room, self.likelihood, update))

    def regression(self, method: str, was_chosen: bool = False) -> Regression:
        """A simpler method that was chosen has not been shown to be right, so its interval is for
        all that the refit cannot rule out."""
        update = self.found.get(method, self.found["level"])
        truth = self.found["refit"] if was_chosen else update
        return updated(self.room, self.likelihood, update, truth, self.clusters)

    def among(self, rows: Indices) -> Correction:
        clusters = self.clusters
        if clusters is not None:
            clusters = np.unique(clusters[rows], return_inverse=True)[1]
        return Correction(self.room, self.likelihood.take(rows), clusters, near=self.found)

    def held_out(self, folds: Indices, progress: Progress) -> Iterator[Fold]:
        count = int(folds.max()) + 1
        for fold in range(count):
            progress(fold / count, f"Fold {fold + 1} of {count}")
            rows = np.flatnonzero(folds == fold)
            training = self.among(np.flatnonzero(folds != fold))
            testing = self.likelihood.take(rows)
            with np.errstate(all="ignore"):
                losses = {
                    method: np.fmin(-testing.row_values(update.theta), _WORST_LOSS)
                    for method, update in training.found.items()
                }
            yield Fold(rows, losses, {method: training.regression(method) for method in losses})


def simplest_good_method(folds: list[Fold], sample: Sample, methods: list[str]) -> str:
    """The first whose held-out loss is within a standard error of the best (Breiman's rule)."""
    rows = np.concatenate([fold.rows for fold in folds])
    losses = {}
    for method in methods:
        by_row = np.concatenate([fold.losses[method] for fold in folds]) * sample.weights[rows]
        losses[method] = np.bincount(sample.patient_numbers[rows], by_row)
    best = min(losses.values(), key=np.sum)

    def is_as_good(method: str) -> bool:
        excess = losses[method] - best
        return bool(excess.sum() <= excess.std() * np.sqrt(len(excess)))

    return next(filter(is_as_good, methods))


def imputed(joint: JointModel, x: Array, seed: int) -> Imputations | None:
    """From the model's own regressions of what may be unknown, so a whole column may be missing."""
    rows = np.flatnonzero(np.isnan(x).any(axis=0))
    if not len(rows):
        return None
    count = _IMPUTATIONS * (2 if len(rows) <= _FEW_GAPS else 1)
    filled = joint.filled(x[:, rows], count, independent_rng(seed))
    log_weights = np.full((len(rows), count), -np.log(count))
    return Imputations(rows, filled, log_weights, blind=filled, odds=np.zeros(len(rows)))


def filled_once(x: Array, imputations: Imputations | None) -> Array:
    """The draws are in order of size, so each row takes another of them."""
    if imputations is None:
        return x
    rows, count = imputations.log_weights.shape
    x = x.copy()
    x[:, imputations.rows] = imputations.x[:, np.arange(rows), np.arange(rows) % count]
    return x


def corrected_measurement(measurement: Measurement, sample: Sample) -> Measurement:
    """Refitted on the rows that have it and its inputs, if they are enough and it can hold them."""
    columns = [*measurement.inputs, measurement.row]
    known = sample.take(np.flatnonzero(~np.isnan(sample.x[columns]).any(axis=0)))
    if known.patient_count < FEWEST_PATIENTS:
        return measurement
    known = replace(known, x=known.x[list(measurement.inputs)], y=known.x[[measurement.row]])
    try:
        regression = Correction.of(Room(measurement.regression), known).regression("refit")
    except DataError:
        return measurement
    return replace(measurement, regression=regression)
