"""What a patient's other values lead one to expect of a number, and how far off anyone was.

A value is absurd if its residual is well beyond every one that the cohort had. That needs no near
neighbour, so it holds with any number of predictors, and changes smoothly along a slider.

Numbers are regressed on each other's Normal scores, so no one extreme patient draws a line to
themselves. A skewed number is itself taken by its scores, which evens out its spread.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Array, skewness, thinned
from .groups import FEWEST_IN_GROUP
from .ranges import StudiedRange
from .tails import margin

_FITTED_ROWS = 3000
_CHECKED_ROWS = 20_000
_FEWEST_ROWS = 30
_REFUSED = 0.004
"""Of ordinary patients, by all the relations together."""
_MOST_INPUTS = 5
_LEAST_SHARE = 0.08
"""Of a number's variance, for another variable to count among those that explain it."""
_LEFT_BY_ONE = 0.8
_LEFT_BY_SEVERAL = 0.5
"""The most of the variance that one input may leave; and the most of that, that several may."""
_LEAST_LIMIT = 0.5
"""In standard deviations. Where parts add up to a total exactly, rounding is not absurd."""
_SKEWED = 0.8
_FEWEST_IN_TAIL = 15
"""So many patients share the last straight piece of a broken line."""


class Part(NamedTuple):
    """A broken line in one variable. A category has a knot for each level."""

    variable: int
    knots: Array
    values: Array

    def at(self, x: Array) -> Array:
        return np.interp(x[self.variable], self.knots, self.values)


@dataclass(frozen=True, eq=False)
class Relation:
    """For ordinary patients, the sum of its parts lies from `low` to `high`."""

    parts: tuple[Part, ...]
    is_residual: bool = True
    """Whether the first part is a number, and the rest take away what is expected of it. If not,
    the sum is of squared scores, and says how far from the usual a patient is in all."""
    low: float = 0.0
    high: float = 0.0

    def total(self, x: Array) -> Array:
        """NaN for a patient who lacks any of its variables."""
        return np.stack([part.at(x) for part in self.parts]).sum(axis=0)

    def is_broken(self, x: Array) -> np.ndarray:
        total = self.total(x)
        return (total < self.low) | (total > self.high)

    def expected(self, x: Array) -> Array:
        """The value of a residual's number that would make it 0."""
        own = self.parts[0]
        return np.interp(own.at(x) - self.total(x), own.values, own.knots)


def find_relations(
    ranges: Sequence[StudiedRange], x: Array, treatment: int | None, unknowable: Collection[int]
) -> tuple[Relation, ...]:
    x = x[:, thinned(x.shape[1], _CHECKED_ROWS)]
    fitted = x[:, thinned(x.shape[1], _FITTED_ROWS)]
    scores = {
        row: _scores(row, studied, fitted[row])
        for row, studied in enumerate(ranges)
        if not studied.is_site and np.count_nonzero(~np.isnan(fitted[row])) >= _FEWEST_ROWS
    }
    numbers = [row for row in scores if ranges[row].is_continuous and len(scores[row].knots) > 1]
    targets = [_as_target(scores[row], ranges[row], fitted[row]) for row in numbers]
    inputs = [_Input.of(scores[row], row in numbers, fitted) for row in scores if row != treatment]
    found = list(_residuals(fitted, targets, inputs, unknowable)) if targets else []
    always_known = [scores[row] for row in numbers if row != treatment and row not in unknowable]
    if len(always_known) > 2:
        squares = (part._replace(values=(part.values**2).round(2)) for part in always_known)
        found.append(Relation(tuple(squares), is_residual=False))
    return tuple(_with_limits(relation, x, _REFUSED / len(found)) for relation in found)


def _scores(row: int, studied: StudiedRange, values: Array) -> Part:
    """A number's Normal scores, with each inner knot a mean of five. Anything else is numbered."""
    if not studied.is_continuous:
        knots = np.array(studied.values or range(studied.levels), float)
        return Part(row, knots, np.arange(len(knots), dtype=float))
    ordered = np.sort(values[~np.isnan(values)])
    count = len(ordered)
    step = 0.4 if count >= 1000 else 0.8
    inner = np.arange(-2.4, 2.5, step)
    inner = inner[count * ndtr(-np.abs(inner)) >= FEWEST_IN_GROUP]
    around = (count * ndtr(inner)).astype(np.intp)[:, None] + np.arange(FEWEST_IN_GROUP) - 2
    precision = studied.step / 100
    knots = np.rint(ordered[around].mean(axis=1) / precision) * precision
    furthest = -ndtri(0.5 / count)
    knots, tied = np.unique([studied.low, *knots, studied.high], return_inverse=True)
    means = np.bincount(tied, [-furthest, *inner, furthest]) / np.bincount(tied)
    return Part(row, knots, means.round(2))


def _as_target(scores: Part, studied: StudiedRange, values: Array) -> Part:
    """In about standard deviations."""
    if abs(skewness(values[~np.isnan(values)])) > _SKEWED:
        return scores
    ends = np.array([studied.low, studied.high])
    return Part(scores.variable, ends, (ends - studied.typical) / studied.scale)


class _Input(NamedTuple):
    scores: Part
    bends: Array
    """The scores at which its line may bend."""
    hats: Array
    """By bend and patient: 1 there, falling to 0 at the next. A gap is 0 in all."""

    @classmethod
    def of(cls, scores: Part, is_number: bool, x: Array) -> _Input:
        bends, own = scores.values, scores.at(x)
        if is_number:
            is_free = np.count_nonzero(~np.isnan(own)) * ndtr(-np.abs(bends)) >= _FEWEST_IN_TAIL
            bends = np.unique([bends[0], *bends[is_free], bends[-1]])
        places = np.interp(own, bends, np.arange(len(bends)))
        hats = np.fmax(1 - np.abs(places - np.arange(len(bends))[:, None]), 0)
        if not is_number:  # No level that few patients have gets a figure of its own.
            hats *= hats.sum(axis=1, keepdims=True) >= FEWEST_IN_GROUP
        return cls(scores, bends, hats)

    def part(self, at_bends: Array) -> Part:
        values = np.interp(self.scores.values, self.bends, at_bends)
        return self.scores._replace(values=values.round(2))


def _residuals(
    x: Array, targets: list[Part], inputs: list[_Input], unknowable: Collection[int]
) -> Iterator[Relation]:
    """Each target on the input that best explains it, on the best that every patient has, and on
    the best few."""
    values = np.array([target.at(x) for target in targets])
    for target, own, shares in zip(targets, values, _shares(values, inputs).T, strict=True):
        ranked = [
            place
            for place in np.argsort(-shares)[: np.count_nonzero(shares > _LEAST_SHARE)].tolist()
            if inputs[place].scores.variable != target.variable
        ]
        always_known = [p for p in ranked if inputs[p].scores.variable not in unknowable]
        choices = map(tuple, (ranked[:1], always_known[:1], ranked[:_MOST_INPUTS]))
        left_by_one = 1.0
        for places in filter(None, dict.fromkeys(choices)):
            parts, left = _regressed(own, [inputs[place] for place in places], x)
            if left <= (_LEFT_BY_ONE if len(places) == 1 else _LEFT_BY_SEVERAL * left_by_one):
                yield Relation((target, *parts))
                left_by_one = min(left_by_one, left)


def _shares(targets: Array, inputs: list[_Input]) -> Array:
    """By input and target: about the adjusted R² on the rows that have both."""
    are_known = ~np.isnan(targets)
    centred = np.nan_to_num(targets - np.nanmean(targets, axis=1, keepdims=True))
    variances = np.maximum((centred**2).sum(axis=1) / are_known.sum(axis=1), 1e-300)
    have_input = np.array([one.hats.any(axis=0) for one in inputs], float).reshape(
        -1, targets.shape[1]
    )
    both = np.maximum(have_input @ are_known.T, 1)
    explained = np.zeros((len(inputs), len(targets)))
    for row, (_, _, hats) in zip(explained, inputs, strict=True):
        sums = hats @ centred.T
        gram = hats @ hats.T + 1e-6 * np.eye(len(hats))
        row[:] = (sums * np.linalg.solve(gram, sums)).sum(axis=0)
    explained *= have_input.sum(axis=1, keepdims=True) / both
    freedom = np.array([len(one.hats) for one in inputs])[:, None]
    return (explained / variances - 2 * freedom) / both


def _regressed(target: Array, inputs: list[_Input], x: Array) -> tuple[list[Part], float]:
    """Minus the least-squares fit, and the share of the variance that it leaves."""
    rows = [one.scores.variable for one in inputs]
    is_known = ~np.isnan(target + x[rows].sum(axis=0))
    target, hats = target[is_known], np.vstack([one.hats for one in inputs])[:, is_known]
    if len(target) < max(_FEWEST_ROWS, 3 * len(hats)):
        return [], np.inf
    centred = target - target.mean()
    fitted = np.linalg.solve(hats @ hats.T + 1e-3 * np.eye(len(hats)), hats @ centred)
    errors = centred - fitted @ hats
    left = errors @ errors / (len(target) - len(hats)) / max(centred.var(), 1e-300)
    tables = np.split(-fitted, np.cumsum([len(one.bends) for one in inputs[:-1]], dtype=np.intp))
    tables[0] -= target.mean()
    return [one.part(table) for one, table in zip(inputs, tables, strict=True)], float(left)


def _with_limits(relation: Relation, x: Array, chance: float) -> Relation:
    """The very furthest patients are passed over, so that a typo does not blunt the check."""
    totals = relation.total(x)
    totals = totals[~np.isnan(totals)]
    rank = 2 + len(totals) // 2000

    def limit(values: Array) -> float:
        furthest = np.partition(values, -rank)[-rank] + margin(values, chance / 2, rank)
        return float(np.ceil(10 * max(furthest, _LEAST_LIMIT)) / 10)

    if not relation.is_residual:
        return replace(relation, high=limit(totals))
    # New patients lie further off than those who were fitted.
    knots = sum(len(part.knots) for part in relation.parts[1:])
    totals = totals * (1 + 2 * knots / min(len(totals), _FITTED_ROWS))
    return replace(relation, low=-limit(-totals), high=limit(totals))
