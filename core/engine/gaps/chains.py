"""Columns whose gaps are drawn in turn, each given the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from ...arrays import Array, Indices, thinned
from ...cohort.variable import Variable
from ..algebra import inverse, solve
from .conditionals import Conditional, Number, Tilt, regression

_KNOWN, _OUTCOME = -1, -2
"""What a feature belongs to, if not to a column."""
_MOST_CURVES = 3
_CURVED = 1e-3
"""A column gets a curve in another's regression at this p-value."""
_STRONG_BEND = 0.15
_SCREENED_ROWS = 5000


class PlainOutcome(NamedTuple):
    """A Normal regression of the outcome's features on all the others."""

    coefficients: Array
    precision: Array


class _CurveTest(NamedTuple):
    p_value: float
    share: float
    """Of the variance that the straight lines leave."""


class Chains:
    """Its arrays have the complete rows, and then each of the others as many times as `copies`."""

    def __init__(
        self,
        variables: Sequence[Variable],
        x: Array,
        clues: Array,
        weights: Array,
        rng: np.random.Generator,
    ) -> None:
        """Gaps start as draws from their column's own values."""
        self.rng = rng
        gaps = np.isnan(x)
        self.incomplete = np.flatnonzero(gaps.any(axis=0))
        self.rows: Indices = np.concatenate([np.flatnonzero(~gaps.any(axis=0)), self.incomplete])
        """Which of the given rows each is."""
        self.first_incomplete = len(self.rows) - len(self.incomplete)
        self.copies = 1
        self.gaps = gaps[:, self.rows]
        self.with_gaps: list[int] = np.flatnonzero(gaps.any(axis=1)).tolist()
        self.weights = weights[self.rows]
        self.columns = [Conditional.of(*pair) for pair in zip(variables, x, strict=True)]
        self.places: Indices = np.empty(x.shape, np.intp)
        for index, column in enumerate(self.columns):
            self.places[index] = column.places(x[index, self.rows])
            count = self.gaps[index].sum()
            self.places[index, self.gaps[index]] = rng.choice(
                len(column.values), count, p=column.shares
            )

        constant = np.ones((1, len(self.rows)))
        parts = [
            constant,
            np.vstack([_coded_clue(clue, constant, weights) for clue in clues])[:, self.rows],
        ]
        parts += map(self._coded, range(len(self.columns)))
        self.features = np.vstack(parts)
        self.owners: np.ndarray = np.repeat(
            [_KNOWN, _OUTCOME, *range(len(self.columns))], list(map(len, parts))
        )
        self.curved: dict[int, list[int]] = {index: [] for index in self.with_gaps}
        """For each column with gaps, the others that have a curve in its regression."""
        self.curves: dict[int, Array] = {}

    def recorded(self) -> tuple[Array, np.ndarray]:
        """The features but for the constant, and whether each row's is its own and not drawn."""
        is_known = np.vstack([~self.gaps, np.ones((2, len(self.rows)), bool)])
        return self.features[1:], is_known[self.owners[1:]]

    def add_known(self, features: Array) -> None:
        self.features = np.vstack([self.features, features])
        self.owners = np.concatenate([self.owners, np.full(len(features), _KNOWN)])

    def copy(self, copies: int) -> None:
        times = np.repeat([1, copies], [self.first_incomplete, len(self.incomplete)])
        self.copies = copies
        self.weights = np.repeat(self.weights / times, times)
        self.rows = np.repeat(self.rows, times)
        self.gaps = np.repeat(self.gaps, times, axis=1)
        self.places = np.repeat(self.places, times, axis=1)
        self.features = np.repeat(self.features, times, axis=1)

    @property
    def imputed(self) -> Array:
        pairs = zip(self.columns, self.places[:, self.first_incomplete :], strict=True)
        return np.array([column.values[places] for column, places in pairs])

    def complete_with_outcome(self, finds_form: bool = False) -> None:
        """One sweep of chained equations, which may also choose each one's curves and scale."""
        for index in self.with_gaps:
            known, unknown = np.flatnonzero(~self.gaps[index]), np.flatnonzero(self.gaps[index])
            if finds_form:
                self.curved[index] = self._curves_for(index, known)
            is_used = self.owners != index
            features = self._regressors(is_used, self.curved[index], known)
            if finds_form:
                self.columns[index].use_ranks_if_skewed(
                    features, self.places[index, known], self.weights[known]
                )
                self.features[~is_used] = self._coded(index)
            self.columns[index].learn(features, self.places[index, known], self.weights[known])
            self._draw(index, self._regressors(is_used, self.curved[index], unknown), unknown, None)

    def outcome_bends(self) -> bool:
        """Whether it does so much in a column with gaps that a plain model of it is far out."""
        tests = self._curve_tests(_OUTCOME, np.arange(len(self.rows)))
        return any(
            test.p_value < _CURVED and test.share > _STRONG_BEND
            for index, test in tests.items()
            if index in self.with_gaps
        )

    def learn_without_outcome(self) -> PlainOutcome:
        """Each column's regression on the completed rows; and the outcome's, which is returned."""
        everyone = slice(None)
        for index in self.with_gaps:
            features = self._regressors(self._others_than(index), self.curved[index], everyone)
            self.columns[index].learn(features, self.places[index], self.weights)
        coefficients, covariance = regression(
            self._for_outcome(everyone), self.features[self.owners == _OUTCOME], self.weights
        )
        return PlainOutcome(coefficients, inverse(covariance))

    def draw(self, plain: PlainOutcome | None, sweeps: int) -> None:
        """From those regressions, times the chance of the outcome if there is a model of it."""
        for index in sweeps * self.with_gaps:
            unknown = np.flatnonzero(self.gaps[index])
            tilt = None
            if plain:
                slopes = plain.coefficients[
                    :, np.flatnonzero(self.owners[self.owners != _OUTCOME] == index)
                ]
                unexplained = self._errors(plain, unknown) + slopes @ self._coded(index, unknown)
                weighted = slopes.T @ plain.precision
                tilt = Tilt(weighted @ unexplained, weighted @ slopes)
            features = self._regressors(self._others_than(index), self.curved[index], unknown)
            self._draw(index, features, unknown, tilt)

    def log_chances(self, plain: PlainOutcome) -> Array:
        """Of the outcome, for each imputation, but for a constant."""
        errors = self._errors(plain, slice(self.first_incomplete, None))
        return -0.5 * (errors * (plain.precision @ errors)).sum(axis=0)

    def _errors(self, plain: PlainOutcome, rows: Indices | slice) -> Array:
        outcome = self._regressors(self.owners == _OUTCOME, [], rows)
        return outcome - plain.coefficients @ self._for_outcome(rows)

    def _for_outcome(self, rows: Indices | slice) -> Array:
        """A tilt must be straight in what is drawn, so only complete columns have curves here."""
        curved = {other for others in self.curved.values() for other in others}
        return self._regressors(self.owners != _OUTCOME, sorted(curved - {*self.with_gaps}), rows)

    def _others_than(self, index: int) -> np.ndarray:
        return (self.owners != index) & (self.owners != _OUTCOME)

    def _regressors(
        self, is_used: np.ndarray, curved: Sequence[int], rows: Indices | slice
    ) -> Array:
        straight = (
            feature[rows] for feature in map(self.features.__getitem__, np.flatnonzero(is_used))
        )
        curves = (self.curves[index].take(self.places[index, rows], axis=1) for index in curved)
        return np.vstack([*straight, *curves])

    def _draw(self, index: int, features: Array, rows: Indices, tilt: Tilt | None) -> None:
        levels = _spread_levels(len(rows) // self.copies, self.copies, self.rng)
        self.places[index, rows] = self.columns[index].draw(features, levels, tilt)
        self.features[np.flatnonzero(self.owners == index)[:, None], rows] = self._coded(
            index, rows
        )

    def _coded(self, index: int, rows: Indices | slice = slice(None)) -> Array:
        return self.columns[index].coding.take(self.places[index, rows], axis=1)

    def _curves_for(self, index: int, known: Indices) -> list[int]:
        tests = self._curve_tests(index, known)
        p_values = {other: test.p_value for other, test in tests.items()}
        clear = [other for other in p_values if p_values[other] < _CURVED]
        return sorted(clear, key=p_values.__getitem__)[:_MOST_CURVES]

    def _curve_tests(self, owner: int, rows: Indices) -> dict[int, _CurveTest]:
        """A score test of each other number's curve, on what the straight lines leave."""
        rows = rows[thinned(len(rows), _SCREENED_ROWS)]
        roots = np.sqrt(self.weights[rows])
        straight = self._regressors(self.owners != owner, [], rows) * roots
        projection = inverse(straight @ straight.T + 1e-6 * np.eye(len(straight))) @ straight

        def left(values: Array) -> Array:
            values = values * roots
            return values - (values @ projection.T) @ straight

        errors = left(self._regressors(self.owners == owner, [], rows))
        variances = (errors**2).sum(axis=1) / max(roots @ roots - len(straight), 1) + 1e-12
        tests = {}
        for other, column in enumerate(self.columns):
            if other != owner and isinstance(column, Number):
                if other not in self.curves:
                    self.curves[other] = column.curves
                curves = left(self.curves[other][:, self.places[other, rows]])
                scores = curves @ errors.T
                explained = scores * solve(curves @ curves.T + np.eye(len(curves)), scores)
                statistics = (explained / variances).sum(axis=0)
                tests[other] = _CurveTest(
                    p_value=chdtrc(scores.size, statistics.sum()),
                    share=statistics.max() / (roots @ roots),
                )
        return tests


def _coded_clue(clue: Array, constant: Array, weights: Array) -> Array:
    column = Conditional.of(Variable(""), clue)
    places = column.places(clue)
    column.use_ranks_if_skewed(constant, places, weights)
    return column.coding[:, places]


def _spread_levels(gaps: int, copies: int, rng: np.random.Generator) -> Array:
    """Uniform numbers. Each gap's cover 0 to 1 evenly and in mirrored pairs, in a random order."""
    if copies == 1:
        return rng.random(gaps)
    lower = (np.arange(copies // 2) + rng.random((gaps, 1))) / copies
    return rng.permuted(np.hstack([lower, 1 - lower]), axis=1).ravel()
