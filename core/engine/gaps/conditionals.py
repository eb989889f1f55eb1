"""One column given the others: how it is coded, regressed on them, and drawn."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import ndtri, softmax

from ...arrays import Array
from ...cohort.variable import Variable
from ..algebra import solve

_WAVES = 6
_MOST_SKEW = 0.2
_FURTHEST = 8
"""In standard deviations."""


class Conditional(ABC):
    """A column's values are held as places among `values`, the distinct ones that are known."""

    def __init__(self, known: Array) -> None:
        self.values, counts = np.unique(known, return_counts=True)
        self.shares = counts / len(known)

    @staticmethod
    def of(variable: Variable, column: Array, is_drawn: bool) -> Conditional:
        known = column[~np.isnan(column)]
        number = Number(known, is_drawn)
        return Category(known) if variable.levels or len(number.values) <= 2 else number

    def places(self, values: Array) -> np.ndarray:
        return np.searchsorted(self.values, values)

    @property
    @abstractmethod
    def coding(self) -> Array:
        """By feature and place: how it enters the other columns' regressions."""

    @abstractmethod
    def learn(self, features: Array, places: np.ndarray, weights: Array) -> None:
        """The first of the features is a constant."""

    @abstractmethod
    def draw(self, features: Array, levels: Array) -> np.ndarray:
        """The places at these quantiles."""


class Number(Conditional):
    """Its score is linear in the features, and a draw is the known value with the nearest score.

    The score is the standardised value, as a linear model of the outcome has it. Where a Normal
    could not pass for that, it is the Normal score of the value's rank.
    """

    def __init__(self, known: Array, is_drawn: bool) -> None:
        super().__init__(known)
        self.ranks = self.shares.cumsum() - self.shares / 2
        self.scores = (self.values - known.mean()) / (known.std() or 1)
        low, middle, high = np.interp([0.05, 0.5, 0.95], self.ranks, self.scores)
        is_skewed = abs(low + high - 2 * middle) > _MOST_SKEW * (high - low)
        if (is_drawn and is_skewed) or np.abs(self.scores).max() > _FURTHEST:
            self.scores = ndtri(self.ranks)
        self.coefficients = np.zeros(0)
        self.deviation = 1.0

    @property
    def coding(self) -> Array:
        return self.scores[None]

    @property
    def curves(self) -> Array:
        """By function and place: waves along its ranks, for an effect that is not straight."""
        orders = np.arange(1, min(_WAVES, len(self.values) - 2) + 1)
        return np.cos(np.pi * orders[:, None] * self.ranks)

    def learn(self, features: Array, places: np.ndarray, weights: Array) -> None:
        scores = self.scores[places]
        weighted = features * weights
        moments = weighted @ features.T + np.diag(_ridge(len(features)))
        self.coefficients = solve(moments, weighted @ scores)
        errors = scores - self.coefficients @ features
        left = max(weights.sum() - len(features), weights.sum() / 2)
        self.deviation = float(np.sqrt(errors**2 @ weights / left))

    def draw(self, features: Array, levels: Array) -> np.ndarray:
        drawn = self.coefficients @ features + self.deviation * ndtri(levels)
        return np.searchsorted((self.scores[1:] + self.scores[:-1]) / 2, drawn)


class Category(Conditional):
    """A multinomial logistic regression."""

    def __init__(self, known: Array) -> None:
        super().__init__(known)
        self.coefficients = np.zeros((0, 0))

    @property
    def coding(self) -> Array:
        return 2 * (np.eye(len(self.values)) - self.shares[:, None])[1:]

    def learn(self, features: Array, places: np.ndarray, weights: Array) -> None:
        from scipy.optimize import minimize  # Slow to import, and not needed for the first page.

        shape = len(self.values), len(features)
        if self.coefficients.shape != shape:
            self.coefficients = np.zeros(shape)
            self.coefficients[:, 0] = np.log(self.shares)
        weighted = features * weights
        observed = (places == np.arange(shape[0])[:, None]) @ weighted.T
        ridge = 2 * _ridge(len(features))
        total = weights.sum()

        def loss(flat: Array) -> tuple[float, Array]:
            coefficients = flat.reshape(shape)
            odds = np.exp((coefficients @ features).clip(-100, 100))
            sums = odds.sum(axis=0)
            pull = ridge * coefficients
            value = np.log(sums) @ weights + np.vdot(pull / 2 - observed, coefficients)
            return value / total, ((odds / sums) @ weighted.T - observed + pull).ravel() / total

        options = {"gtol": 0.02 / np.sqrt(total), "maxiter": 50}
        found = minimize(
            loss, self.coefficients.ravel(), jac=True, method="L-BFGS-B", options=options
        )
        self.coefficients = found.x.reshape(shape)

    def draw(self, features: Array, levels: Array) -> np.ndarray:
        chances = softmax(self.coefficients @ features, axis=0)
        return (chances.cumsum(axis=0)[:-1] < levels).sum(axis=0)


def _ridge(count: int) -> Array:
    """The more features there are, the less each is expected to explain. The constant is free."""
    return np.where(np.arange(count) == 0, 1e-6, 0.5 + count / 10)
