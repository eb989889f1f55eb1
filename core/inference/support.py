"""How well a cohort covers a patient, judged from aggregates alone.

A patient is `outside` if a value is beyond the range studied, if two values that are each common
never occurred together, or if no group of patients is anywhere near. Otherwise they are `sparse`
if few patients are similar, and else `ok`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ..arrays import Array, Indices, thinned
from ..models.variables import Variable
from ..parallel import each
from .axes import Axis
from .groups import form_groups
from .holes import Hole, find_holes

VERDICTS = np.array(["ok", "sparse", "outside"], dtype=object)
OK, SPARSE, OUTSIDE = range(3)
FEWEST_SIMILAR = 10
_GROUPED_ROWS = 20_000
_SAME_TREATMENT = 0.7
"""In standard deviations. However alike in all else, patients treated otherwise are not similar."""


@dataclass(frozen=True)
class Coverage:
    verdicts: Indices
    similar: Array
    """About how many similar patients the cohort has."""
    fared: Array
    """Their mean outcome, a row for each class; NaN where there are none."""


class Support(Struct, frozen=True):
    axes: tuple[Axis, ...]
    predictors: int
    treatment: int | None
    holes: tuple[Hole, ...]
    centres: np.ndarray
    counts: np.ndarray
    outcomes: np.ndarray
    near: tuple[float, float]
    """The distance that counts as similar: on predictors alone, and on every variable."""
    far: tuple[float, float]

    @classmethod
    def learn(
        cls,
        variables: Sequence[Variable],
        predictors: int,
        treatment: int | None,
        x: Array,
        outcomes: Array,
        weights: Array,
    ) -> "Support":
        """`outcomes` has a row for each mean that the model gives."""
        bands = int(np.clip(np.sqrt(weights.sum() / 10), 2, 14))
        axes = tuple(
            Axis.learn(row[~np.isnan(row)], len(variable.levels), bands, index == treatment)
            for index, (variable, row) in enumerate(zip(variables, x, strict=True))
        )
        some = thinned(x.shape[1], _GROUPED_ROWS)
        points = _coordinates(axes, x[:, some])
        if (gaps := np.isnan(points)).any():
            points = np.where(gaps, np.nanmean(points, axis=1, keepdims=True), points)
        # Groups are split by treatment first, so that they tell how each treatment fared.
        stress = np.ones((len(points), 1))
        stress[_rows(axes, treatment)] = (
            1 if treatment is None else 3 if axes[treatment].levels else 1.5
        )
        centres, counts, means = form_groups(points * stress, outcomes[:, some], weights[some])
        centres = (centres / stress).round(1)
        counts = np.rint(counts * weights.sum() / counts.sum())
        width = sum(max(axis.levels, 1) for axis in axes[:predictors])
        probes = points[:, thinned(points.shape[1], 400)]
        reaches = [
            _reaches(centres[:rows], counts, probes[:rows]) for rows in sorted({width, len(points)})
        ]
        near, far = zip(reaches[0], reaches[-1], strict=True)
        return cls(
            axes,
            predictors,
            treatment,
            find_holes(axes, x, weights),
            centres,
            counts,
            means,
            near,
            far,
        )

    def assess(self, x: Array) -> Coverage:
        """`x` has every predictor, and NaN for unknown measurements."""
        parts = each(
            lambda at: self._neighbours(x[:, at : at + 2048]), range(0, max(x.shape[1], 1), 2048)
        )
        remote, similar, *totals = np.concatenate(parts, axis=1)
        outside = (remote > 0) | self.beyond(x).any(axis=0)
        for _, inside in self.in_holes(x):
            outside |= inside
        verdicts = np.where(outside, OUTSIDE, np.where(similar < FEWEST_SIMILAR, SPARSE, OK))
        return Coverage(
            verdicts, similar, np.array(totals) / np.where(similar > 0, similar, np.nan)
        )

    def beyond(self, x: Array) -> np.ndarray:
        """For each variable and patient, whether the value is out of range."""
        low, high = np.array([(axis.low, axis.high) for axis in self.axes]).T[:, :, None]
        slack = 1e-7 * np.maximum(np.abs(low), np.abs(high))  # What 32-bit floats lose.
        return (x < low - slack) | (x > high + slack)

    def in_holes(self, x: Array) -> list[tuple[Hole, np.ndarray]]:
        needed = {index for hole in self.holes for index in (hole.first, hole.second)}
        bands, known = {index: self.axes[index].band(x[index]) for index in needed}, ~np.isnan(x)
        return [
            (
                hole,
                (hole.empty[bands[hole.first], bands[hole.second]] > 0)
                & known[hole.first]
                & known[hole.second],
            )
            for hole in self.holes
        ]

    def _neighbours(self, x: Array) -> Array:
        """Rows: whether no group is within `far`; the count within `near`; their outcomes' sums."""
        points, given = _coordinates(self.axes, x), _rows(self.axes, self.treatment)
        distances = _squared_distances(self.centres, points)
        alike = _squared_distances(self.centres[given], points[given]) <= _SAME_TREATMENT**2
        measured = (~np.isnan(x[self.predictors :])).any(axis=0).astype(np.intp)
        near, far = (np.array(reach, np.float32)[measured] ** 2 for reach in (self.near, self.far))
        sums = np.vstack([self.counts, self.counts * self.outcomes]).astype(np.float32)
        return np.vstack(
            [distances.min(axis=0) > far, sums @ (alike & (distances <= near)).astype(np.float32)]
        )


def _rows(axes: Sequence[Axis], index: int | None) -> slice:
    """One variable's coordinates."""
    ends = np.cumsum([0, *(max(axis.levels, 1) for axis in axes)])
    return slice(0) if index is None else slice(ends[index], ends[index + 1])


def _coordinates(axes: Sequence[Axis], x: Array) -> Array:
    return np.concatenate([axis.coordinates(row) for axis, row in zip(axes, x, strict=True)])


def _squared_distances(centres: Array, points: Array) -> np.ndarray:
    """From each group to each point, over the coordinates that the point has."""
    known = ~np.isnan(points)
    points = np.where(known, np.clip(points, -1e6, 1e6), 0)
    left = np.vstack([centres**2, -2 * centres, np.ones(centres.shape[1])])
    right = np.vstack([known, points, (points**2).sum(axis=0)])
    return left.T.astype(np.float32) @ right.astype(np.float32)


def _reaches(centres: Array, counts: Array, points: Array) -> tuple[float, float]:
    """Distances grow with the number of variables, so both are set by the cohort's own patients."""
    distances = np.maximum(_squared_distances(centres, points), 0)
    nearest = distances.min(axis=0)
    distances[distances.argmin(axis=0), np.arange(len(nearest))] = np.inf
    second = np.sort(np.sqrt(distances.min(axis=0) if len(counts) > 1 else nearest))
    near = max(0.5, second[int(0.9 * len(second))])
    far = max(1.0, 1.25 * near, 1.3 * np.sqrt(np.sort(nearest)[int(0.99 * len(nearest))]))
    return round(float(near), 2), round(float(far), 2)
