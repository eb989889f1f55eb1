"""A term is one part of f(x). It knows its design columns and its prior."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array
from .priors import FLAT, ScalePrior

type Expansions = Sequence[Array]
"""For each predictor, the functions of its basis at each patient."""


@dataclass(frozen=True)
class Term(ABC):
    is_straight: ClassVar[bool] = False

    @property
    def inputs(self) -> tuple[int, ...]:
        """The predictors whose effect it is."""
        return ()

    @property
    @abstractmethod
    def blocks(self) -> tuple[tuple[int, ScalePrior], ...]:
        """Its coefficients in order: how many share each prior scale, and that scale's prior."""

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.blocks)


@dataclass(frozen=True, kw_only=True)
class LinearTerm(Term):
    """A coefficient times each of its design columns, all on one prior scale."""

    prior: ScalePrior = FLAT

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def blocks(self) -> tuple[tuple[int, ScalePrior], ...]:
        return ((self.size, self.prior),)

    @abstractmethod
    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        """Fill its part of the design matrix."""


@dataclass(frozen=True)
class Intercept(LinearTerm):
    is_straight = True

    @property
    def size(self) -> int:
        return 1

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        columns[:] = 1


@dataclass(frozen=True)
class _MainEffect(LinearTerm):
    predictor: int
    functions: int

    @property
    def inputs(self) -> tuple[int, ...]:
        return (self.predictor,)

    @property
    def size(self) -> int:
        return self.functions


class Slope(_MainEffect):
    """A number's line, or a category's contrasts: the first functions of its basis."""

    is_straight = True

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        columns[:] = expansions[self.predictor][: self.functions]


class Curve(_MainEffect):
    """What a number's basis has beyond its line: its last functions."""

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        columns[:] = expansions[self.predictor][-self.functions :]


@dataclass(frozen=True)
class GroupEffect(_MainEffect):
    """Some functions of a site's basis, from the `first`."""

    is_straight = True

    first: int

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        columns[:] = expansions[self.predictor][self.first : self.first + self.functions]


@dataclass(frozen=True)
class Interaction(LinearTerm):
    first: int
    second: int
    products: tuple[tuple[int, int], ...]
    """For each column, a function of the first predictor's basis and one of the second's."""

    @property
    def inputs(self) -> tuple[int, ...]:
        return self.first, self.second

    @property
    def size(self) -> int:
        return len(self.products)

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        first = expansions[self.first]
        second = expansions[self.second]
        for column, (left, right) in zip(columns, self.products, strict=True):
            np.multiply(first[left], second[right], out=column)


@dataclass(frozen=True, eq=False)
class Propensity(LinearTerm):
    """The treatment that a patient's other predictors lead one to expect."""

    weights: dict[int, Array]
    """By predictor: a row for each of its columns, and a column for each function of the basis."""

    is_straight = True

    @property
    def inputs(self) -> tuple[int, ...]:
        return tuple(self.weights)

    @property
    def size(self) -> int:
        return len(next(iter(self.weights.values())))

    def write_columns(self, columns: Array, expansions: Expansions) -> None:
        columns[:] = sum(weights @ expansions[index] for index, weights in self.weights.items())


@dataclass(frozen=True)
class Network(Term):
    """v · tanh(W d), where d is the design matrix of the other terms. Its coefficients are v, W."""

    units: int
    width: int
    """How many design columns it reads. Those of sites come later."""
    output_prior: ScalePrior = FLAT
    hidden_prior: ScalePrior = FLAT

    @property
    def blocks(self) -> tuple[tuple[int, ScalePrior], ...]:
        return (self.units, self.output_prior), (self.units * self.width, self.hidden_prior)

    def value(self, coefficients: Any, design: Any) -> Any:
        return coefficients[: self.units] @ self._activations(coefficients, design)

    def linearised(self, coefficients: Array, design: Array) -> tuple[Array, list[Array]]:
        """Its value; and its derivatives in v, and those in W."""
        activations = self._activations(coefficients, design)
        unit_slopes = coefficients[: self.units, None] * (1 - activations * activations)
        in_hidden = unit_slopes[:, None] * (design[: self.width] * self.gains[:, None])
        value = coefficients[: self.units] @ activations
        return value, [activations, in_hidden.reshape(-1, design.shape[1])]

    @property
    def gains(self) -> Array:
        """Keeps a unit's input about the same size however many predictors there are."""
        gains = np.full(self.width, np.sqrt(2 / max(self.width - 1, 1)))
        gains[0] = 1
        return gains

    def _activations(self, coefficients: Any, design: Any) -> Any:
        hidden = coefficients[self.units :].reshape(self.units, self.width) * self.gains
        return coefficients.__array_namespace__().tanh(hidden @ design[: self.width])
