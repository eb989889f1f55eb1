"""Ways of filling each row's gaps, by chained equations, with the outcome's part taken out again.

Each column with gaps is regressed in turn on the others and on the outcome, among the rows that
have it, and its gaps are drawn from that. The outcome must be there, since gaps may follow it.

Such draws x come from p(x | known) s(y | x), for some plain model s of the outcome. So s is fitted
to them, and each is weighted by 1 / s. That leaves p(x | known), and the real model can put its own
curves and interactions in the place of s, as in Kim's fractional imputation.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, log_softmax

from ...arrays import Array, Indices, independent_rng, thinned
from ...cohort.variable import Variable
from ...outcomes.outcome import Outcome
from ...parallel import serial_blas
from ...terms.bases import Line
from ...terms.formula import Formula
from ...terms.priors import PLAIN
from ...terms.terms import Intercept, Slope
from ..algebra import solve
from ..likelihood import Likelihood
from ..model import Model, Rows
from ..peak import find_peak
from .conditionals import Conditional, Number
from .mixture import Imputations

_FIRST_SWEEPS = 4
_LAST_SWEEPS = 3
"""With one imputation, and then with all."""
_MOST_CURVES = 3
_CURVED = 1e-3
"""A column gets a curve in another's regression at this p-value."""
_SCREENED_ROWS = 5000


def impute(
    outcome: Outcome, variables: Sequence[Variable], rows: Rows, columns: Sequence[int], seed: int
) -> Imputations:
    """`rows` has NaN for a gap, and `y` in the user's units. Only `columns` of `x` are read."""
    rng = independent_rng(seed)
    with serial_blas():
        chains = _Chains([variables[index] for index in columns], rows.x[columns], rows.weights)
        chains.start(outcome.clues(rows.y).astype(float), rng)
        for sweep in range(_FIRST_SWEEPS):
            chains.sweep(rng, finds_curves=sweep == _FIRST_SWEEPS // 2)
        chains.copy(_imputations_for(len(chains.incomplete)))
        for _ in range(_LAST_SWEEPS):
            chains.sweep(rng)
        log_chances = _plain_log_chances(outcome, outcome.to_model(rows.y), chains)
    shape = len(chains.incomplete), chains.copies
    x = np.repeat(rows.x[:, chains.incomplete, None], chains.copies, axis=2)
    x[columns] = chains.imputed.reshape(-1, *shape)
    return Imputations(chains.incomplete, x, log_softmax(-log_chances.reshape(shape), axis=1))


def _imputations_for(incomplete_rows: int) -> int:
    """Their error averages out over the rows, so many rows need few each."""
    if incomplete_rows <= 250:
        return 32
    if incomplete_rows <= 1000:
        return 16
    return 8 if incomplete_rows <= 50_000 else 4


class _Chains:
    """Its arrays have the complete rows, and then each of the others as many times as `copies`."""

    def __init__(self, variables: Sequence[Variable], x: Array, weights: Array) -> None:
        gaps = np.isnan(x)
        self.incomplete = np.flatnonzero(gaps.any(axis=0))
        self.complete = np.flatnonzero(~gaps.any(axis=0))
        self.copies = 1
        self.rows = np.concatenate([self.complete, self.incomplete])
        """Which of the given rows each is."""
        self.gaps = gaps[:, self.rows]
        self.weights = weights[self.rows]
        self.columns = [
            Conditional.of(variable, row, is_drawn=bool(np.isnan(row).any()))
            for variable, row in zip(variables, x, strict=True)
        ]
        self.codings = [column.coding for column in self.columns]
        self.places = np.array(
            [column.places(row) for column, row in zip(self.columns, x[:, self.rows], strict=True)]
        )
        self.curved: dict[int, list[int]] = {}
        """For each column with gaps, the others that have a curve in its regression."""
        self.curves: dict[int, Array] = {}

    def start(self, clues: Array, rng: np.random.Generator) -> None:
        """With gaps drawn from each column's own values."""
        for column, places, gaps in zip(self.columns, self.places, self.gaps, strict=True):
            places[gaps] = rng.choice(len(column.values), gaps.sum(), p=column.shares)
        ranked = [Conditional.of(Variable(""), clue, is_drawn=True) for clue in clues]
        coded = [one.coding[:, one.places(clue)] for one, clue in zip(ranked, clues, strict=True)]
        of_outcome = np.vstack([np.ones(len(self.rows)), *coded])[:, self.rows]
        self.features = np.vstack([of_outcome, *map(self._coded, range(len(self.columns)))])
        sizes = [len(of_outcome), *map(len, self.codings)]
        self.owners = np.repeat(np.arange(-1, len(self.columns)), sizes)
        """The column of each feature, or -1 for the constant and the outcome's."""

    def copy(self, copies: int) -> None:
        times = np.repeat([1, copies], [len(self.complete), len(self.incomplete)])
        self.copies = copies
        self.weights = np.repeat(self.weights / times, times)
        self.rows = np.repeat(self.rows, times)
        self.gaps = np.repeat(self.gaps, times, axis=1)
        self.places = np.repeat(self.places, times, axis=1)
        self.features = np.repeat(self.features, times, axis=1)

    def sweep(self, rng: np.random.Generator, finds_curves: bool = False) -> None:
        for index in np.flatnonzero(self.gaps.any(axis=1)).tolist():
            column, places = self.columns[index], self.places[index]
            known, unknown = np.flatnonzero(~self.gaps[index]), np.flatnonzero(self.gaps[index])
            if finds_curves:
                self.curved[index] = self._curves_for(index, known)
            features = self.regressors(self.owners != index, self.curved.get(index, []))
            column.learn(features.take(known, axis=1), places[known], self.weights[known])
            levels = _spread_levels(len(unknown) // self.copies, self.copies, rng)
            places[unknown] = column.draw(features.take(unknown, axis=1), levels)
            self.features[self.owners == index] = self._coded(index)

    def regressors(self, straight: np.ndarray, curved: Sequence[int]) -> Array:
        curves = (self.curves[index].take(self.places[index], axis=1) for index in curved)
        return np.vstack([self.features[straight], *curves]) if curved else self.features[straight]

    @property
    def imputed(self) -> Array:
        pairs = zip(self.columns, self.places[:, len(self.complete) :], strict=True)
        return np.array([column.values[places] for column, places in pairs])

    def _coded(self, index: int) -> Array:
        return self.codings[index].take(self.places[index], axis=1)

    def _curves_for(self, index: int, known: Indices) -> list[int]:
        """By a score test of each other number's curve, on what the straight lines leave."""
        rows = known[thinned(len(known), _SCREENED_ROWS)]
        roots = np.sqrt(self.weights[rows])
        straight = self.features[self.owners != index][:, rows] * roots
        moments = straight @ straight.T + 1e-6 * np.eye(len(straight))

        def left(values: Array) -> Array:
            values = values * roots
            return values - solve(moments, straight @ values.T).T @ straight

        errors = left(self.codings[index][:, self.places[index, rows]])
        variances = (errors**2).sum(axis=1) / max(roots @ roots - len(straight), 1) + 1e-12
        p_values = {}
        for other, column in enumerate(self.columns):
            if other != index and isinstance(column, Number):
                if other not in self.curves:
                    self.curves[other] = column.curves
                curves = left(self.curves[other][:, self.places[other, rows]])
                scores = curves @ errors.T
                explained = scores * solve(curves @ curves.T + np.eye(len(curves)), scores)
                p_values[other] = chdtrc(scores.size, (explained / variances).sum())
        clear = [other for other in p_values if p_values[other] < _CURVED]
        return sorted(clear, key=p_values.__getitem__)[:_MOST_CURVES]


def _spread_levels(gaps: int, copies: int, rng: np.random.Generator) -> Array:
    """Uniform numbers. Each gap's cover 0 to 1 evenly and in mirrored pairs, in a random order."""
    if copies == 1:
        return rng.random(gaps)
    lower = (np.arange(copies // 2) + rng.random((gaps, 1))) / copies
    return rng.permuted(np.hstack([lower, 1 - lower]), axis=1).ravel()


def _plain_log_chances(outcome: Outcome, y: Array, chains: _Chains) -> Array:
    """log s(y | x) for each imputation, where s has just the features that the draws were given."""
    curved = sorted({other for others in chains.curved.values() for other in others})
    x = chains.regressors(chains.owners >= 0, curved)
    slopes = (Slope(index, 1, prior=PLAIN) for index in range(len(x)))
    model = Model(outcome, Formula((Line(0, 1),) * len(x), (Intercept(prior=PLAIN), *slopes)))
    rows = Rows(x, y[:, chains.rows], chains.weights)
    theta = find_peak(Likelihood(model, rows, penalised=True)).expansion.theta
    imputed = Likelihood(model, rows.take(slice(len(chains.complete), None)), penalised=True)
    return imputed.log_densities(theta)
