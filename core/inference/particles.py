"""Filling in unknown measurements: weighted values that stand for all they could be."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

from ..arrays import Array
from .regression import Regression

_POINTS = 64
_MOST_LISTED = 4
"""Categories are listed in full up to this many combinations, and sampled beyond."""


@dataclass(frozen=True)
class _Score:
    """How a link's parameters move the log-density of each particle."""

    link: Regression
    channels: Array
    jacobians: list[Array]


@dataclass(frozen=True)
class Particles:
    values: Array
    """By variable, patient and particle."""
    weights: Array
    scores: list[_Score]

    def loadings(self, influence: Array) -> list[Array]:
        """How each link's uncertainty moves a weighted mean: ∇E[g] = E[(g - E[g]) ∇log p].

        `influence` is each particle's weight times g - E[g], by patient, treatment and particle.
        The last link comes first, so that the links which a patient does not need are at the end.
        """
        loadings = []
        for score in reversed(self.scores):
            _, patients, count = score.channels.shape
            own = influence.reshape(*influence.shape[:2], count, -1).sum(axis=-1)
            parts = []
            for channel, jacobian in zip(score.channels, score.jacobians, strict=True):
                slopes = jacobian.reshape(len(jacobian), patients, -1).transpose(1, 2, 0)
                pull = (own * channel[:, None]).reshape(*own.shape[:2], slopes.shape[1], -1)
                parts.append(pull.sum(axis=-1) @ slopes)
            loadings.append(np.concatenate(parts, axis=-1) @ score.link.root)
        return loadings


def most_particles(unknown: np.ndarray) -> int:
    return _POINTS * _MOST_LISTED if unknown.any() else 1


def fill_in(links: Sequence[Regression], x: Array) -> Particles:
    """Walk down the chain for patients who all lack the same measurements.

    An unknown category is listed; an unknown number takes quantiles from a fixed lattice, so that
    answers repeat; a known measurement weighs the particles by its density.
    """
    first, patients = len(x) - len(links), x.shape[1]
    values, log_weights = x[:, :, None], np.zeros((patients, 1))
    levels, listed, scores = np.empty((0, 1)), 1, []
    for row, link in enumerate(links, start=first):
        unknown = np.isnan(x[row, 0])
        if not unknown and values.shape[2] == 1:
            continue
        model, response = link.model, link.response
        features = link.function.features(values[list(link.inputs)].reshape(len(link.inputs), -1))
        z = model.channels(link.theta, features).reshape(-1, patients, values.shape[2])
        listing = unknown and 0 < listed * response.classes <= _MOST_LISTED
        drawing = unknown and not listing
        copies = response.classes if listing else _POINTS if drawing and not levels.size else 1
        values, log_weights, z, levels = (
            np.repeat(array, copies, axis=-1) for array in (values, log_weights, z, levels)
        )
        z, count = z.reshape(len(z), -1), values.shape[2]
        if listing:
            listed *= copies
            values[row] = np.arange(count) % copies
        elif drawing:
            levels = levels if levels.size else np.tile(_lattice(len(links)), count // _POINTS)
            drawn = model.likelihood.quantile(z, np.tile(levels[0], patients))
            values[row], levels = (
                response.to_user(drawn).reshape(patients, count),
                np.roll(levels, -1, 0),
            )
        y = response.to_model(values[row].ravel())
        y = np.clip(y, 1e-12, 1 - 1e-12) if response.support == "open" else y
        density, gradient, _ = model.likelihood.derivatives(z, y)
        if not drawing:
            log_weights += density.reshape(patients, count)
        jacobians = model.jacobians(link.theta, features)
        scores.append(_Score(link, gradient.reshape(-1, patients, count), jacobians))
    return Particles(values, softmax(log_weights, axis=1) if scores else log_weights + 1, scores)


@cache
def _lattice(dimensions: int) -> Array:
    """A rank-1 lattice. Each coordinate in turn takes the stride that spreads the points best."""
    candidates = (np.arange(1, _POINTS, 2)[:, None] * np.arange(_POINTS) % _POINTS) / _POINTS
    penalties = 1 + 2 * (candidates**2 - candidates + 1 / 6)
    chosen, so_far = [], np.ones(_POINTS)
    for _ in range(dimensions):
        chosen.append(int(np.argmin((penalties @ so_far).round(9))))
        so_far = so_far * penalties[chosen[-1]]
    # Shifts keep the coordinates from all being smallest in the first point.
    shifts = (np.arange(dimensions)[:, None] * 23 % _POINTS + 0.5) / _POINTS
    return (candidates[chosen] + shifts) % 1
