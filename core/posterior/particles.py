"""Unknown measurements, as weighted values (particles) that stand for all they could be.

The measurements are taken in the joint model's order. An unknown category is listed, with each
level weighted by its chance. An unknown number takes quantiles of its distribution, at levels from
a fixed lattice so that answers repeat. A known measurement weighs the particles by its density.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

from ..arrays import Array
from .measurements import Measurement

LATTICE_POINTS = 64
MOST_LISTED = 4
"""Categories are listed in full up to this many combinations, and drawn like numbers beyond."""


@dataclass(frozen=True, eq=False)
class _MeasurementScore:
    """The gradient of one measurement's log-density in its model's θ, in two factors."""

    in_eta: Array
    """By part of η, patient, and particle as they were after this measurement."""
    jacobians: list[Array]
    """Of η in θ, for the particles as they were before it."""
    root: Array


@dataclass(frozen=True, eq=False)
class Particles:
    values: Array
    """By variable, patient and particle."""
    weights: Array
    scores: list[_MeasurementScore]

    def errors(self, slopes: Array) -> list[Array]:
        """How each measurement model's uncertainty moves an average over the particles.

        It does so through their probabilities: ∇E[g] = E[(g - E[g]) ∇log p]. `slopes` is the
        average's derivative in each particle's log-weight, by patient, treatment and particle.
        The last measurement comes first, so that those which a patient does not need are last.
        """
        errors = []
        for score in reversed(self.scores):
            _, patients, count = score.in_eta.shape
            slopes_then = _summed_into(slopes, count)
            gradients = []
            for in_eta, jacobian in zip(score.in_eta, score.jacobians, strict=True):
                if not len(jacobian):  # A drift that has no slopes.
                    continue
                by_parent = jacobian.reshape(len(jacobian), patients, -1).transpose(1, 2, 0)
                pulls = _summed_into(slopes_then * in_eta[:, None], by_parent.shape[1])
                gradients.append(pulls @ by_parent)
            errors.append(np.concatenate(gradients, axis=-1) @ score.root)
        return errors


def most_particles(unknown: np.ndarray) -> int:
    return LATTICE_POINTS * MOST_LISTED if unknown.any() else 1


def are_all_drawn(measurements: Sequence[Measurement], x: Array) -> np.ndarray:
    """For each patient, whether no category is listed: they lack a predictor, and something more.

    Such patients may each lack other things, and can still be worked out together.
    """
    unknown = np.isnan(x[[measurement.row for measurement in measurements]])
    are_predictors = np.array([measurement.is_predictor for measurement in measurements], bool)
    return unknown[are_predictors].any(axis=0) & (unknown.sum(axis=0) > 1)


def fill_in(measurements: Sequence[Measurement], x: Array) -> Particles:
    """For patients who all lack the same measurements, or for whom all are drawn."""
    cloud = _Cloud(x, len(measurements), lists=not are_all_drawn(measurements, x).any())
    scores = []
    for measurement in measurements:
        is_unknown = np.isnan(x[measurement.row])
        # A known one can tell the particles apart only if it rests on something unknown.
        if is_unknown.any() or np.isnan(x[list(measurement.inputs)]).any():
            scores.append(cloud.add(measurement, is_unknown))
    weights = softmax(cloud.log_weights, axis=1) if scores else np.ones_like(cloud.log_weights)
    return Particles(cloud.values, weights, scores)


class _Cloud:
    """The particles so far. A particle's copies always lie next to each other."""

    def __init__(self, x: Array, measurements: int, lists: bool) -> None:
        self.values = x[:, :, None]
        self.log_weights = np.zeros((x.shape[1], 1))
        self.combinations_listed = 1
        self.most_listed = MOST_LISTED if lists else 0
        self.numbers_drawn = np.zeros(x.shape[1], np.intp)
        """For each patient."""
        self.lattice = lattice(measurements)
        self.lattice_points = np.zeros(1, np.intp)
        """Each particle's point of the lattice."""
        if not lists:
            self._spread_over_lattice(np.zeros(0))

    @property
    def count(self) -> int:
        return self.values.shape[2]

    def add(self, measurement: Measurement, is_unknown: np.ndarray) -> _MeasurementScore:
        regression = measurement.regression
        model = regression.model
        outcome = regression.outcome
        inputs = self.values[list(measurement.inputs)]
        design = model.formula.design(inputs.reshape(len(inputs), self.log_weights.size))
        eta, jacobians = model.linearised(regression.theta, design)

        levels = outcome.possible_values
        is_listed = 0 < self.combinations_listed * levels <= self.most_listed
        is_drawn = is_unknown & (not is_listed)
        if is_drawn.any():
            eta = self._draw(measurement, eta, is_drawn)
        elif is_unknown.any():
            eta = self._list(measurement, levels, eta)

        y = outcome.nearest_possible(outcome.to_model(self.values[measurement.row].reshape(1, -1)))
        density = outcome.derivatives(eta, y)
        if not is_drawn.all():
            log_densities = density.log_density.reshape(self.log_weights.shape)
            self.log_weights += np.where(is_drawn[:, None], 0, log_densities)
        return _MeasurementScore(
            in_eta=density.gradient.reshape(-1, *self.log_weights.shape),
            jacobians=jacobians,
            root=regression.root,
        )

    def _list(self, measurement: Measurement, levels: int, eta: Array) -> Array:
        eta = self._copy(levels, eta)
        scaling = measurement.regression.outcome.scaling
        self.values[measurement.row] = scaling.to_user(np.arange(self.count, dtype=float) % levels)
        self.combinations_listed *= levels
        return eta

    def _draw(self, measurement: Measurement, eta: Array, patients: np.ndarray) -> Array:
        """The first draw makes a copy for each lattice point. Each later one takes a coordinate."""
        if self.count < LATTICE_POINTS:
            eta = self._spread_over_lattice(eta)
        levels = self.lattice[self.numbers_drawn[patients, None], self.lattice_points]
        outcome = measurement.regression.outcome
        theirs = eta if patients.all() else eta[:, np.repeat(patients, self.count)]
        drawn = outcome.quantile(theirs, levels.ravel())
        self.values[measurement.row, patients] = outcome.scaling.to_user(drawn).reshape(
            levels.shape
        )
        self.numbers_drawn += patients
        return eta

    def _spread_over_lattice(self, eta: Array) -> Array:
        eta = self._copy(LATTICE_POINTS, eta)
        self.lattice_points = np.arange(self.count) % LATTICE_POINTS
        return eta

    def _copy(self, copies: int, eta: Array) -> Array:
        """Repeat every particle, and return their η repeated to match."""
        self.values = np.repeat(self.values, copies, axis=-1)
        self.log_weights = np.repeat(self.log_weights, copies, axis=-1)
        self.lattice_points = np.repeat(self.lattice_points, copies)
        return np.repeat(eta, copies, axis=-1)


def _summed_into(values: Array, ancestors: int) -> Array:
    """Add up, along the last axis, the copies of each earlier particle."""
    return values.reshape(*values.shape[:-1], ancestors, -1).sum(axis=-1)


@cache
def lattice(dimensions: int) -> Array:
    """A rank-1 lattice. Each coordinate in turn takes the stride that spreads the points best."""
    points = LATTICE_POINTS
    candidates = (np.arange(1, points, 2)[:, None] * np.arange(points) % points) / points
    penalties = 1 + 2 * (candidates**2 - candidates + 1 / 6)
    chosen: list[int] = []
    penalty_so_far = np.ones(points)
    for _ in range(dimensions):
        chosen.append(int(np.argmin((penalties @ penalty_so_far).round(9))))
        penalty_so_far = penalty_so_far * penalties[chosen[-1]]
    # Shifts keep the coordinates from all being smallest in the first point.
    shifts = (np.arange(dimensions)[:, None] * 23 % points + 0.5) / points
    return (candidates[chosen] + shifts) % 1
