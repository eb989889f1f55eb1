"""One column given the others: how it is coded, regressed on them, and drawn."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax

from ...arrays import Array, skewness
from ...cohort.variable import Variable
from ..algebra import solve

_DEGREE = 8
_MOST_SKEWNESS = 0.7
_FURTHEST = 8
"""In standard deviations."""


class Tilt(NamedTuple):
    """A factor exp(pull · c - ½ cᵀ precision c) on the chance of a value whose coding is c."""

    pull: Array
    """By feature and row."""
    precision: Array


class Conditional(ABC):
    """A column's values are held as places among `values`, the distinct ones that are known."""

    coding: Array
    """By feature and place: how it enters the other columns' regressions."""

    def __init__(self, known: Array) -> None:
        self.values, counts = np.unique(known, return_counts=True)
        self.shares = counts / len(known)
        self.coefficients = np.zeros(0)

    @staticmethod
    def of(variable: Variable, column: Array) -> Conditional:
        known = column[~np.isnan(column)]
        if variable.levels or np.isin(known, (known.min(), known.max())).all():
            return Category(known)
        return Number(known)

    def places(self, values: Array) -> np.ndarray:
        return np.searchsorted(self.values, values)

    def use_ranks_if_skewed(self, features: Array, places: np.ndarray, weights: Array) -> None:
        """Only a number can be."""
        return

    @abstractmethod
    def learn(self, features: Array, places: np.ndarray, weights: Array) -> None:
        """The first of the features is a constant."""

    @abstractmethod
    def draw(self, features: Array, levels: Array, tilt: Tilt | None) -> np.ndarray:
        """The places at these quantiles."""


class Number(Conditional):
    """Its score is linear in the features, and a draw is the known value with the nearest score.

    The score is the standardised value, as a linear model of the outcome has it. Where a Normal
    could not pass for that, it is the Normal score of the value's rank.
    """

    def __init__(self, known: Array) -> None:
        super().__init__(known)
        self.ranks = self.shares.cumsum() - self.shares / 2
        scores = (self.values - known.mean()) / (known.std() or 1)
        self.coding = (ndtri(self.ranks) if np.abs(scores).max() > _FURTHEST else scores)[None]
        self.variance = 1.0

    def use_ranks_if_skewed(self, features: Array, places: np.ndarray, weights: Array) -> None:
        """A skew that the features explain is no reason to."""
        scores = self.coding[:, places]
        errors = (scores - regression(features, scores, weights)[0] @ features)[0]
        if abs(skewness(errors)) > _MOST_SKEWNESS:
            self.coding = ndtri(self.ranks)[None]

    @property
    def curves(self) -> Array:
        """By function and place: polynomials along a scale halfway from its values to its ranks."""
        places = self.ranks + (self.values - self.values[0]) / np.ptp(self.values) - 1
        return 2 * np.polynomial.legendre.legvander(places, min(_DEGREE, len(places) - 1)).T[1:]

    def learn(self, features: Array, places: np.ndarray, weights: Array) -> None:
        coefficients, variance = regression(features, self.coding[:, places], weights)
        self.coefficients, self.variance = coefficients[0], float(variance[0, 0])

    def draw(self, features: Array, levels: Array, tilt: Tilt | None) -> np.ndarray:
        mean, variance = self.coefficients @ features, self.variance
        if tilt:
            variance = 1 / (1 / self.variance + tilt.precision[0, 0])
            mean = variance * (mean / self.variance + tilt.pull[0])
        drawn = mean + np.sqrt(variance) * ndtri(levels)
        return np.searchsorted((self.coding[0, 1:] + self.coding[0, :-1]) / 2, drawn)


class Category(Conditional):
    """A multinomial logistic regression."""

    def __init__(self, known: Array) -> None:
        super().__init__(known)
        self.coding = 2 * (np.eye(len(self.values)) - self.shares[:, None])[1:]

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

    def draw(self, features: Array, levels: Array, tilt: Tilt | None) -> np.ndarray:
        logits = self.coefficients @ features
        if tilt:
            squares = (self.coding * (tilt.precision @ self.coding)).sum(axis=0)
            logits += self.coding.T @ tilt.pull - squares[:, None] / 2
        return (softmax(logits, axis=0).cumsum(axis=0)[:-1] < levels).sum(axis=0)


def regression(features: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
    """Under a slight ridge: the coefficients by target and feature, and the errors' covariance."""
    weighted = features * weights
    moments = weighted @ features.T + np.diag(_ridge(len(features)))
    coefficients = solve(moments, weighted @ targets.T).T
    errors = targets - coefficients @ features
    left = max(weights.sum() - len(features), weights.sum() / 2)
    return coefficients, (errors * weights) @ errors.T / left + 1e-8 * np.eye(len(targets))


def _ridge(count: int) -> Array:
    """The more features there are, the less each is expected to explain. The constant is free."""
    return np.where(np.arange(count) == 0, 1e-6, 0.5 + count / 10)
