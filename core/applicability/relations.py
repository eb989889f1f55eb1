"""What a patient's other values lead one to expect of a number, and how far off anyone was.

A value is absurd if its residual is well beyond every one that the cohort had. That needs no near
neighbour, so it holds with any number of predictors, and changes smoothly along a slider.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, thinned
from .groups import FEWEST_IN_GROUP
from .ranges import StudiedRange
from .tails import margin

_FITTED_ROWS = 3000
_CHECKED_ROWS = 20_000
_FEWEST_ROWS = 30
_REFUSED = 0.002
"""Of ordinary patients, by all the relations together."""
_MOST_INPUTS = 5
_LEAST_SHARE = 0.08
"""Of a number's variance, for another variable to count as explaining it."""
_MOST_UNEXPLAINED = 0.5
"""A relation must leave no more than this of the variance, or of what a simpler one leaves."""
_LEAST_LIMIT = 0.5
"""In standard deviations. Where parts add up to a total exactly, rounding is not absurd."""


class Part(NamedTuple):
    """A broken line in one variable. A category has a knot for each level."""

    variable: int
    knots: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Relation:
    """Ordinary patients' `residuals` lie from `low` to `high`."""

    target: int | None
    """None for the sum of a patient's squared standard scores, which only has a `high`."""
    parts: tuple[Part, ...]
    low: float = 0.0
    high: float = 0.0

    def expected(self, x: Array) -> Array:
        return np.sum([np.interp(x[row], knots, values) for row, knots, values in self.parts], 0)

    def residuals(self, x: Array) -> Array:
        """NaN for a patient who lacks any of its variables."""
        return self.expected(x) if self.target is None else x[self.target] - self.expected(x)

    def is_broken(self, x: Array) -> np.ndarray:
        residuals = self.residuals(x)
        return (residuals < self.low) | (residuals > self.high)


def find_relations(
    ranges: Sequence[StudiedRange], x: Array, treatment: int | None, unknowable: Collection[int]
) -> tuple[Relation, ...]:
    x = x[:, thinned(x.shape[1], _CHECKED_ROWS)]
    if x.shape[1] < _FEWEST_ROWS:
        return ()
    numbers = [row for row, studied in enumerate(ranges) if studied.is_continuous]
    inputs = [row for row, studied in enumerate(ranges) if row != treatment and not studied.is_site]
    found = list(
        _fitted(ranges, x[:, thinned(x.shape[1], _FITTED_ROWS)], numbers, inputs, unknowable)
    )
    always_known = [row for row in numbers if row != treatment and row not in unknowable]
    if len(always_known) > 2:
        found.insert(0, Relation(None, tuple(_squares(row, ranges[row]) for row in always_known)))
    return tuple(_with_limits(relation, ranges, x, _REFUSED / len(found)) for relation in found)


def _fitted(
    ranges: Sequence[StudiedRange],
    x: Array,
    targets: list[int],
    inputs: list[int],
    unknowable: Collection[int],
) -> Iterator[Relation]:
    """Each target on the input that best explains it, on the best few, and on the best that every
    patient has."""
    knots = {row: _knots(ranges[row]) for row in inputs}
    hats = {row: _hats(x[row], knots[row]) for row in inputs}
    shares = _shares_explained(x[targets], hats)
    for target, explained in zip(targets, shares.T, strict=True):
        ranked = [
            inputs[place] for place in np.argsort(-explained)[: (explained > _LEAST_SHARE).sum()]
        ]
        ranked = [row for row in ranked if row != target]
        always_known = [row for row in ranked if row not in unknowable]
        choices = {
            tuple(rows) for rows in (ranked[:1], always_known[:1], ranked[:_MOST_INPUTS]) if rows
        }
        simplest = 1.0
        for rows in sorted(choices, key=lambda rows: (len(rows), rows)):
            is_known = ~np.isnan(x[[target, *rows]]).any(axis=0)
            columns = np.vstack([hats[row] for row in rows])[:, is_known]
            if is_known.sum() < max(_FEWEST_ROWS, 3 * len(columns)):
                continue
            values, unexplained = _least_squares(x[target, is_known], columns)
            if unexplained > _MOST_UNEXPLAINED * (simplest if len(rows) > 1 else 1):
                continue
            simplest = min(simplest, unexplained)
            step = ranges[target].step / 10
            tables = np.split(
                np.rint(values / step) * step, np.cumsum([len(knots[r]) for r in rows])
            )
            tables[0] += np.rint(x[target, is_known].mean() / step) * step
            parts = (Part(row, knots[row], table) for row, table in zip(rows, tables, strict=False))
            yield Relation(target, tuple(parts))


def _knots(studied: StudiedRange) -> Array:
    """For a number, halfway between its bands' edges and even spacing."""
    if not studied.is_continuous:
        return np.array(studied.values or range(studied.levels), float)
    edges = np.array([studied.low, *studied.edges[1::2], studied.high])
    return np.unique((edges + np.linspace(studied.low, studied.high, len(edges))) / 2)


def _hats(values: Array, knots: Array) -> Array:
    """A row for each knot, that falls from 1 there to 0 at the next. A gap is 0 in all."""
    places = np.interp(values, knots, np.arange(len(knots)))
    hats = np.nan_to_num(np.maximum(1 - np.abs(places - np.arange(len(knots))[:, None]), 0))
    # No level that few patients have gets a figure of its own.
    return hats * (np.count_nonzero(hats, axis=1) >= FEWEST_IN_GROUP)[:, None]


def _shares_explained(targets: Array, hats: dict[int, Array]) -> Array:
    """By input and target: about the adjusted R² on the rows that have both."""
    are_known = ~np.isnan(targets)
    centred = np.nan_to_num(targets - np.nanmean(targets, axis=1, keepdims=True))
    variances = np.maximum((centred**2).sum(axis=1) / are_known.sum(axis=1), 1e-300)
    shares = np.zeros((len(hats), len(targets)))
    for share, columns in zip(shares, hats.values(), strict=True):
        has_input = columns.any(axis=0)
        both = np.maximum(np.count_nonzero(are_known & has_input, axis=1), 1)
        sums = columns @ centred.T
        gram = columns @ columns.T + 1e-6 * np.eye(len(columns))
        explained = (sums * np.linalg.solve(gram, sums)).sum(axis=0) * has_input.sum() / both
        share[:] = (explained / variances - 2 * len(columns)) / both
    return shares


def _least_squares(target: Array, columns: Array) -> tuple[Array, float]:
    """The coefficients, and the share of the variance that they leave."""
    mean = target.mean()
    gram = columns @ columns.T + 1e-3 * np.eye(len(columns))
    values = np.linalg.solve(gram, columns @ (target - mean))
    errors = target - mean - values @ columns
    unexplained = errors @ errors / (len(target) - len(columns)) / max(target.var(), 1e-300)
    return values, float(unexplained)


def _squares(row: int, studied: StudiedRange) -> Part:
    knots = np.linspace(studied.low, studied.high, 13)
    return Part(row, knots, (((knots - studied.typical) / studied.scale) ** 2).round(2))


def _with_limits(
    relation: Relation, ranges: Sequence[StudiedRange], x: Array, chance: float
) -> Relation:
    """The very furthest patients are passed over, so that a typo does not blunt the check."""
    residuals = relation.residuals(x)
    residuals = residuals[~np.isnan(residuals)]
    rank = 2 + len(residuals) // 2000
    if relation.target is not None:  # New patients lie further off than those who were fitted.
        fitted = sum(len(part.knots) for part in relation.parts) / min(len(residuals), _FITTED_ROWS)
        residuals = residuals * (1 + fitted) / (1 - fitted)

    def limit(values: Array) -> float:
        return float(np.partition(values, -rank)[-rank]) + margin(values, chance / 2, rank)

    if relation.target is None:
        return replace(relation, high=float(np.ceil(limit(residuals))))
    studied = ranges[relation.target]
    low, high = (
        float(np.ceil(max(limit(side), _LEAST_LIMIT * studied.scale) / studied.step) * studied.step)
        for side in (-residuals, residuals)
    )
    return replace(relation, low=-low, high=high)
