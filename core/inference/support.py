"""How well a cohort covers a patient, judged from aggregates alone.

A patient is `outside` if a value is beyond the range studied, if two values that are each common
never occurred together, or if no group of patients is anywhere near. Otherwise they are `sparse`
if few patients are similar, and else `ok`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from msgspec import Struct

from ..models.arrays import Array, Indices, round_step, thinned
from ..models.parallel import each
from ..models.variables import Variable
from .groups import FEWEST_IN_GROUP, form_groups

VERDICTS = np.array(["ok", "sparse", "outside"], dtype=object)
OK, SPARSE, OUTSIDE = range(3)
FEWEST_SIMILAR = 10
_GROUPED_ROWS = 20_000
_MISMATCH = 2.0
"""How many standard deviations apart two different categories are."""


class Axis(Struct, frozen=True):
    """One variable's rounded range, scale and bands. A category's values are its level numbers."""

    low: float
    high: float
    step: float
    """The precision that a control for it needs."""
    typical: float
    scale: float
    edges: np.ndarray
    levels: int
    values: tuple[float, ...]
    """The values of a number that has only a few."""
    means: tuple[float, ...]
    """A number's mean; or each category's share, which is 0 for one with under five patients."""

    @property
    def middle(self) -> tuple[float, float]:
        """About the lower and upper quartiles."""
        if len(self.values) > 1 or len(self.edges) < 2:
            return self.low, self.high
        return float(self.edges[len(self.edges) // 4]), float(self.edges[-1 - len(self.edges) // 4])

    @classmethod
    def learn(cls, x: Array, levels: int, bands: int, strict: bool) -> "Axis":
        if levels:
            counts = np.bincount(x.astype(np.intp), minlength=levels)
            shares = np.where(counts < FEWEST_IN_GROUP, 0, counts / len(x)).round(2)
            edges = np.arange(levels - 1) + 0.5
            return cls(
                0.0,
                levels - 1.0,
                1.0,
                float(counts.argmax()),
                1.0,
                edges,
                levels,
                (),
                tuple(shares.tolist()),
            )
        low, high, ordered = (
            float(x.min()),
            float(x.max()),
            np.sort(x[thinned(len(x), _GROUPED_ROWS)]),
        )
        firsts = np.flatnonzero(np.concatenate([[True], ordered[1:] > ordered[:-1]]))
        distinct, counts = ordered[firsts], np.diff(firsts, append=len(ordered))
        few = len(distinct) <= 2 or (len(distinct) <= 12 and counts.min() >= FEWEST_IN_GROUP)
        values = (
            tuple(distinct.tolist()) if few and (low, high) == (distinct[0], distinct[-1]) else ()
        )
        span = high - low or abs(high) or 1.0
        step, coarse = round_step(span / 70), round_step(span / (30 if strict else 12))
        if (distinct == np.rint(distinct)).all():
            step, coarse = max(step, 1.0), max(coarse, 1.0)
        typical = float(ordered[len(ordered) // 2])
        edges = (distinct[1:] + distinct[:-1]) / 2
        if not values:
            # Rounding must not make it seem that some patients went untreated.
            down = step if strict and low < coarse else coarse
            low, high = np.floor(low / down + 1e-9) * down, np.ceil(high / coarse - 1e-9) * coarse
            typical, fine = round(typical / step) * step, round_step(ordered.std() / 10 or step)
            edges = np.unique(
                np.rint(ordered[len(ordered) * np.arange(1, bands) // bands] / fine) * fine
            )
            edges = edges[(edges > distinct[0]) & (edges <= distinct[-1])]
        scale = span / _MISMATCH if len(distinct) <= 2 else float(f"{ordered.std():.2g}")
        low, high, step, typical = (float(f"{v:.12g}") for v in (low, high, step, typical))
        return cls(
            low,
            high,
            step,
            typical,
            scale,
            edges,
            0,
            values,
            (float(f"{x.mean():.4g}"),),
        )

    def grid(self, most: int = 200) -> Array:
        """Round values across the range, at most about `most`, with a number's few values."""
        span = self.high - self.low
        step = max(self.step, round_step(2 * span / most))
        if self.values:
            unit = round_step(span / 1e4)
            common = (
                np.gcd.reduce(np.rint((np.array(self.values) - self.low) / unit).astype(int)) * unit
            )
            step = common / max(1, int(common / step)) if span / common <= most else step
        count = int(np.ceil(span / step - 1e-9))
        return np.array([float(f"{self.low + index * step:.10g}") for index in range(count + 1)])

    def band(self, x: Array) -> np.ndarray:
        """How many edges lie at or below each value. Counting beats searching so few."""
        return np.add.reduce(np.less_equal.outer(self.edges, x), axis=0, dtype=np.int16)

    def coordinates(self, x: Array) -> Array:
        """Rows in which straight-line distance means standard deviations. Unknown stays NaN."""
        if not self.levels:
            return (x[None] - self.typical) / self.scale
        indicators = (x == np.arange(self.levels)[:, None]) * (_MISMATCH / np.sqrt(2))
        return np.where(np.isnan(x), np.nan, indicators)


class Hole(Struct, frozen=True):
    """For two variables, the pairs of bands in which many patients were expected and none seen."""

    first: int
    second: int
    empty: np.ndarray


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
        centres, counts, means = form_groups(points, outcomes[:, some], weights[some])
        counts = np.rint(counts * weights.sum() / counts.sum())
        width = sum(max(axis.levels, 1) for axis in axes[:predictors])
        probes = points[:, thinned(points.shape[1], 400)]
        reaches = [
            _reaches(centres[:rows], counts, probes[:rows]) for rows in sorted({width, len(points)})
        ]
        near, far = zip(reaches[0], reaches[-1], strict=True)
        return cls(axes, predictors, _holes(axes, x, weights), centres, counts, means, near, far)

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
        return (x < low) | (x > high)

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
        distances = _squared_distances(self.centres, _coordinates(self.axes, x))
        measured = (~np.isnan(x[self.predictors :])).any(axis=0).astype(np.intp)
        near, far = (np.array(reach, np.float32)[measured] ** 2 for reach in (self.near, self.far))
        sums = np.vstack([self.counts, self.counts * self.outcomes]).astype(np.float32)
        return np.vstack(
            [distances.min(axis=0) > far, sums @ (distances <= near).astype(np.float32)]
        )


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


def _holes(axes: Sequence[Axis], x: Array, weights: Array) -> tuple[Hole, ...]:
    """Empty cells count only where, by Good and Turing, at most 1 new patient in 200 falls."""
    tables = _tables(
        axes,
        x[:, (some := thinned(x.shape[1], 20_000))],
        weights[some],
        combinations(range(min(len(axes), 40)), 2),
    )
    if x.shape[1] > 20_000:
        # A pair that some of the rows already fill has no hole.
        tables = _tables(
            axes, x, weights, [pair for pair, (seen, _) in tables.items() if seen.min() <= 1]
        )
    lone = np.sort(
        np.concatenate([[], *(due[(seen > 0) & (seen <= 1)] for seen, due in tables.values())])
    )
    allowed = int(weights.sum() / 200)
    least = max(7.0, lone[-allowed - 1] if len(lone) > allowed else 0)
    empties = {pair: (seen == 0) & (due > least) for pair, (seen, due) in tables.items()}
    return tuple(Hole(i, j, empty * 1.0) for (i, j), empty in empties.items() if empty.any())


def _tables(
    axes: Sequence[Axis], x: Array, weights: Array, pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], tuple[Array, Array]]:
    """For each pair of variables, the patients seen in each pair of bands, and those due there."""
    # An unknown value takes a band of its own, which is then dropped.
    sizes, tables = [len(axis.edges) + 2 for axis in axes], {}
    bands = cache(
        lambda i: np.where(np.isnan(x[i]), sizes[i] - 1, axes[i].band(x[i])).astype(np.intp)
    )
    for i, j in pairs:
        cells = np.bincount(bands(i) * sizes[j] + bands(j), weights, sizes[i] * sizes[j])
        seen: np.ndarray = cells.reshape(sizes[i], sizes[j])[:-1, :-1]
        across = seen.sum(axis=0)
        tables[i, j] = seen, seen.sum(axis=1)[:, None] * (across / max(across.sum(), 1))
    return tables
