"""About how many of a cohort's patients are like a new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, thinned
from ..parallel import each
from .groups import Groups, form_groups
from .ranges import StudiedRange

FEWEST_SIMILAR = 10
_GROUPED_ROWS = 20_000
_BLOCK_ROWS = 2048
_SAME_TREATMENT = 0.7
"""In standard deviations. However alike in all else, patients treated otherwise are not similar."""
_TIE = 1e-4
"""Centres and radii are round numbers, so a group often lies just on the edge. It is inside."""


class Radii(NamedTuple):
    near: float
    """Patients within this many standard deviations are similar."""
    far: float | None = None
    """A model of format version 1 has no relations, and refuses a patient with no group so near."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    ranges: Sequence[StudiedRange]
    predictors: int
    """How many of the variables are predictors. The rest are optional measurements."""
    treatment: int | None
    groups: Groups
    predictor_radii: Radii
    """For a patient with no measurement known."""
    measured_radii: Radii

    @classmethod
    def learn(
        cls,
        ranges: Sequence[StudiedRange],
        x: Array,
        predictors: int,
        treatment: int | None,
        weights: Array,
    ) -> Neighbours:
        rows = thinned(x.shape[1], _GROUPED_ROWS)
        points = _coordinates(ranges, x[:, rows])
        gaps = np.isnan(points)
        if gaps.any():
            points = np.where(gaps, np.nanmean(points, axis=1, keepdims=True), points)

        # Groups are split by treatment first, so that each has only one.
        emphasis = np.ones((len(points), 1))
        if treatment is not None:
            emphasis[_coordinate_rows(ranges, treatment)] = 3 if ranges[treatment].levels else 1.5
        groups = form_groups(points * emphasis, weights[rows])
        centres = (groups.centres / emphasis).round(1)
        counts = np.rint(groups.counts * weights.sum() / groups.counts.sum())

        probes = points[:, thinned(points.shape[1], 400)]
        width = sum(studied.width for studied in ranges[:predictors])
        radii = _radii(centres[:width], counts, probes[:width])
        measured = _radii(centres, counts, probes) if width < len(points) else radii
        return cls(ranges, predictors, treatment, Groups(centres, counts), radii, measured)

    def count(self, x: Array) -> Array:
        """For each patient. NaN for one who is beyond any `far`."""
        starts = range(0, max(x.shape[1], 1), _BLOCK_ROWS)
        return np.hstack(each(lambda start: self._count(x[:, start : start + _BLOCK_ROWS]), starts))

    def _count(self, x: Array) -> Array:
        centres, counts = self.groups
        points = _coordinates(self.ranges, x)
        distances = _squared_distances(centres, points)
        is_measured = (~np.isnan(x[self.predictors :])).any(axis=0)
        squares = np.array([self.measured_radii, self.predictor_radii], np.float32) ** 2
        near, far = np.where(is_measured, *squares[:, :, None])
        is_similar = distances <= near + _TIE
        if self.treatment is not None:
            rows = _coordinate_rows(self.ranges, self.treatment)
            in_treatment = _squared_distances(centres[rows], points[rows])
            is_similar &= in_treatment <= _SAME_TREATMENT**2 + _TIE
        similar = counts.astype(np.float32) @ is_similar.astype(np.float32)
        return np.where(distances.min(axis=0) > far, np.nan, similar)


def _coordinate_rows(ranges: Sequence[StudiedRange], index: int) -> slice:
    start = sum(studied.width for studied in ranges[:index])
    return slice(start, start + ranges[index].width)


def _coordinates(ranges: Sequence[StudiedRange], x: Array) -> Array:
    return np.vstack([studied.coordinates(row) for studied, row in zip(ranges, x, strict=True)])


def _squared_distances(centres: Array, points: Array) -> np.ndarray:
    """From each group to each point, over the coordinates that the point has: c² - 2cp + p²."""
    known = ~np.isnan(points)
    points = np.where(known, np.clip(points, -1e6, 1e6), 0)
    left = np.vstack([centres**2, -2 * centres, np.ones(centres.shape[1])])
    right = np.vstack([known, points, (points**2).sum(axis=0)])
    return left.T.astype(np.float32) @ right.astype(np.float32)


def _radii(centres: Array, counts: Array, points: Array) -> Radii:
    """Distances grow with the number of variables, so it is set by the cohort's own patients.

    Nine in ten of them have a second group within it. Patients who have plenty just like them, as
    where all predictors are categories, need no second.
    """
    distances = np.sqrt(np.maximum(_squared_distances(centres, points), 0))
    has_twins = counts @ (distances < 0.05) >= 2 * FEWEST_SIMILAR
    second = min(1, len(distances) - 1)
    needed = np.where(has_twins, 0, np.partition(distances, second, axis=0)[second])
    return Radii(round(max(0.5, float(np.sort(needed)[int(0.9 * len(needed))])), 2))
