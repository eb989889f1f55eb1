"""How well a cohort covers a patient.

A patient is `outside` if a value is beyond the range studied, if two values that are each common
never occurred together, if no group of patients is anywhere near, or if too few with their
treatment were followed as long as is asked. Otherwise they are `sparse` if few patients are
similar, and else `ok`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices, thinned
from ..cohort.variable import Variable
from ..parallel import each
from .empty_cells import EmptyCells, find_empty_cells
from .follow_up import ROUNDING, FollowUp
from .groups import Groups, form_groups
from .ranges import StudiedRange

VERDICTS = np.array(["ok", "sparse", "outside"], dtype=object)
OK, SPARSE, OUTSIDE = range(3)
FEWEST_SIMILAR = 10
_GROUPED_ROWS = 20_000
_BLOCK_ROWS = 2048
_SAME_TREATMENT = 0.7
"""In standard deviations. However alike in all else, patients treated otherwise are not similar."""


@dataclass(frozen=True)
class Assessment:
    verdicts: Indices
    similar: Array
    """About how many similar patients the cohort has."""
    similar_outcomes: Array
    """Their mean outcome, a row for each class; NaN where there are none."""


class Radii(NamedTuple):
    """Patients within `near` are similar. With no group within `far`, a patient is outside."""

    near: float
    far: float


@dataclass(frozen=True, eq=False)
class Support:
    ranges: tuple[StudiedRange, ...]
    predictors: int
    """How many of the variables are predictors. The rest are optional measurements."""
    treatment: int | None
    empty_cells: tuple[EmptyCells, ...]
    groups: Groups
    predictor_radii: Radii
    """For a patient with no measurement known."""
    measured_radii: Radii
    follow_up: FollowUp | None = None
    mean_outcomes: tuple[float, ...] = ()
    """Under sampling weights, where the groups' own do not add up to them."""

    @classmethod
    def learn(
        cls,
        variables: Sequence[Variable],
        x: Array,
        *,
        predictors: int,
        treatment: int | None,
        outcomes: Array,
        weights: Array,
        sampling: Array | None = None,
        times: Array | None = None,
    ) -> Support:
        """`outcomes` has a row for each mean that the model gives. `times` are of follow-up.

        `weights` add up to one for each patient, whatever their sampling weight.
        """
        ranges = _learn_ranges(variables, x, treatment, weights.sum())
        if sampling is not None:
            pairs = zip(ranges, x, strict=True)
            ranges = tuple(studied.weighted(row, weights * sampling) for studied, row in pairs)
        rows = thinned(x.shape[1], _GROUPED_ROWS)
        points = _coordinates(ranges, x[:, rows])
        gaps = np.isnan(points)
        if gaps.any():
            points = np.where(gaps, np.nanmean(points, axis=1, keepdims=True), points)

        # Groups are split by treatment first, so that they tell how each treatment fared.
        emphasis = np.ones((len(points), 1))
        if treatment is not None:
            emphasis[_coordinate_rows(ranges, treatment)] = 3 if ranges[treatment].levels else 1.5
        stands_for = np.ones(len(weights)) if sampling is None else sampling
        groups = form_groups(points * emphasis, outcomes[:, rows], weights[rows], stands_for[rows])
        means = () if sampling is None else np.average(outcomes, axis=1, weights=weights * sampling)
        centres = (groups.centres / emphasis).round(1)
        counts = np.rint(groups.counts * weights.sum() / groups.counts.sum())

        probes = points[:, thinned(points.shape[1], 400)]
        width = sum(studied.width for studied in ranges[:predictors])
        predictor_radii = _radii(centres[:width], counts, probes[:width])
        follow_up = None
        if times is not None:
            treatments = None if treatment is None else x[treatment]
            are_arms = treatment is not None and bool(ranges[treatment].levels)
            follow_up = FollowUp.learn(times, weights, treatments, are_arms)
        return cls(
            follow_up=follow_up,
            mean_outcomes=tuple(map(float, means)),
            ranges=ranges,
            predictors=predictors,
            treatment=treatment,
            empty_cells=find_empty_cells(ranges, x, weights),
            groups=Groups(centres, counts, groups.outcomes),
            predictor_radii=predictor_radii,
            measured_radii=_radii(centres, counts, probes)
            if width < len(points)
            else predictor_radii,
        )

    def assess(self, x: Array, at: float | Array | None = None) -> Assessment:
        """`x` has NaN for what is unknown. `at` is the time asked."""
        starts = range(0, max(x.shape[1], 1), _BLOCK_ROWS)
        blocks = each(lambda start: self._neighbours(x[:, start : start + _BLOCK_ROWS]), starts)
        remote, similar, outcome_sums = (np.hstack(parts) for parts in zip(*blocks, strict=True))
        outside = remote | self.beyond(x).any(axis=0) | self.too_late(x, at)
        for _, inside in self.in_empty_cells(x):
            outside |= inside
        verdicts = np.where(outside, OUTSIDE, np.where(similar < FEWEST_SIMILAR, SPARSE, OK))
        return Assessment(verdicts, similar, outcome_sums / np.where(similar > 0, similar, np.nan))

    def beyond(self, x: Array) -> np.ndarray:
        """For each variable and patient, whether the value is out of range."""
        low = np.array([[studied.low] for studied in self.ranges])
        high = np.array([[studied.high] for studied in self.ranges])
        slack = 1e-7 * np.maximum(np.abs(low), np.abs(high))  # What 32-bit floats lose.
        return (x < low - slack) | (x > high + slack)

    def followed_until(self, x: Array) -> Array:
        """For each patient, the latest time that can be asked about."""
        if self.follow_up is None:
            return np.full(x.shape[1], np.inf)
        return self.follow_up.limit(
            np.zeros_like(x[0]) if self.treatment is None else x[self.treatment]
        )

    def too_late(self, x: Array, at: float | Array | None) -> np.ndarray:
        return (0 if at is None else at) > ROUNDING * self.followed_until(x)

    def in_empty_cells(self, x: Array) -> list[tuple[EmptyCells, np.ndarray]]:
        """Each pair of variables that has empty cells, and whether each patient is in one."""
        needed = {index for cells in self.empty_cells for index in (cells.first, cells.second)}
        bands = {index: self.ranges[index].band(x[index]) for index in needed}
        known = ~np.isnan(x)
        found = []
        for cells in self.empty_cells:
            inside = cells.empty[bands[cells.first], bands[cells.second]]
            found.append((cells, inside & known[cells.first] & known[cells.second]))
        return found

    def _neighbours(self, x: Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether no group is within reach, the count of similar patients, and their outcomes."""
        centres, counts, outcomes = self.groups
        points = _coordinates(self.ranges, x)
        distances = _squared_distances(centres, points)
        is_measured = (~np.isnan(x[self.predictors :])).any(axis=0)
        radii = np.array([self.predictor_radii, self.measured_radii], np.float32)
        near, far = radii[is_measured.astype(np.intp)].T ** 2
        is_similar = distances <= near
        if self.treatment is not None:
            rows = _coordinate_rows(self.ranges, self.treatment)
            is_similar &= _squared_distances(centres[rows], points[rows]) <= _SAME_TREATMENT**2
        totals = np.vstack([counts, counts * outcomes]).astype(np.float32)
        sums = totals @ is_similar.astype(np.float32)
        return distances.min(axis=0) > far, sums[0], sums[1:]


def _learn_ranges(
    variables: Sequence[Variable], x: Array, treatment: int | None, patients: float
) -> tuple[StudiedRange, ...]:
    bands = int(np.clip(np.sqrt(patients / 10), 2, 14))
    ranges = []
    for index, (variable, row) in enumerate(zip(variables, x, strict=True)):
        known = row[~np.isnan(row)]
        if variable.is_site:
            ranges.append(StudiedRange.of_sites(known, len(variable.levels)))
        elif variable.levels:
            ranges.append(StudiedRange.of_category(known, len(variable.levels)))
        else:
            ranges.append(StudiedRange.of_number(known, bands, is_treatment=index == treatment))
    return tuple(ranges)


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
    """Distances grow with the number of variables, so both are set by the cohort's own patients.

    Nine in ten of them have a second group within `near`, and nearly all a first within `far`.
    Patients who have plenty just like them, as where all predictors are categories, need no second.
    """
    distances = np.sqrt(np.maximum(_squared_distances(centres, points), 0))
    nearest = distances.min(axis=0)
    has_twins = counts @ (distances < 0.05) >= 2 * FEWEST_SIMILAR
    distances[distances.argmin(axis=0), np.arange(len(nearest))] = np.inf
    second_nearest = distances.min(axis=0) if len(distances) > 1 else nearest
    ninth = int(0.9 * len(nearest))
    near = max(0.5, np.sort(np.where(has_twins, 0, second_nearest))[ninth])
    reach = 1.25 * np.sort(second_nearest)[ninth]
    far = max(1.0, reach, 1.3 * np.sort(nearest)[int(0.99 * len(nearest))])
    return Radii(round(float(near), 2), round(float(far), 2))
