"""Functions of one predictor, from which terms are built. Each gives a row for each function.

The straight functions come first: a number's line, or all of a category's contrasts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, contrasts, round_step


class Basis(ABC):
    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def straight(self) -> int:
        """How many of its functions are straight."""
        return 1

    @property
    def is_logarithmic(self) -> bool:
        """Whether its curves are nearly of the logarithm, as for values that rise by doubling."""
        return False

    @abstractmethod
    def __call__(self, x: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Contrasts(Basis):
    """For a category, whose values are the numbers of its levels."""

    table: Array

    @classmethod
    def learn(cls, x: Array, levels: int) -> Self:
        table = np.sqrt(2) * contrasts(levels).T
        return cls(table - table[:, x.astype(np.intp)].mean(axis=1, keepdims=True).round(1))

    @property
    def size(self) -> int:
        return len(self.table)

    @property
    def straight(self) -> int:
        return self.size

    def __call__(self, x: Array) -> Array:
        return self.table[:, x.astype(np.intp)]


class SiteBasis(Contrasts):
    """For sites. They have effects of their own, and no slope or curve."""

    @property
    def straight(self) -> int:
        return 0

    def __call__(self, x: Array) -> Array:
        """A site beyond the table is the last, which stands for any other."""
        return super().__call__(np.minimum(x, self.table.shape[1] - 1))


@dataclass(frozen=True)
class Line(Basis):
    """A number, standardised. Two values lie 2 apart, as two levels do."""

    centre: float
    scale: float

    @classmethod
    def learn(cls, x: Array) -> Self:
        low = x.min()
        high = x.max()
        if low == high:
            return cls(float(low), 1.0)
        has_two_values = ((x == low) | (x == high)).all()
        scale = (high - low) / 2 if has_two_values else x.std()
        step = round_step(scale / 50)
        return cls(round(x.mean() / step) * step, round(scale / step) * step)

    @property
    def size(self) -> int:
        return 1

    def __call__(self, x: Array) -> Array:
        return (x[None] - self.centre) / self.scale


@dataclass(frozen=True, eq=False)
class CurvedBasis(Basis):
    """The line, then curves uncorrelated with it and with each other, the broadest first."""

    line: Line
    mix: Array
    """From 1, the line and the `raw` functions to the curves."""

    @property
    def size(self) -> int:
        return 1 + len(self.mix)

    @abstractmethod
    def raw(self, standardised: Array) -> list[Array]:
        """Its functions before mixing, in blocks of rows."""

    def __call__(self, x: Array) -> Array:
        line = self.line(x)
        return self._mix_with_line @ np.concatenate([np.ones_like(line), line, *self.raw(line[0])])

    @cached_property
    def _mix_with_line(self) -> Array:
        return np.vstack([np.arange(self.mix.shape[1]) == 1, self.mix])


class Powers(CurvedBasis):
    """Orthogonal polynomials, each half the size of the last, so that priors favour low degrees."""

    @classmethod
    def learn(cls, x: Array, degree: int) -> Self:
        line = Line.learn(x)
        powers = np.vander(line(x)[0], degree + 1, increasing=True)
        orthonormal = np.linalg.inv(np.linalg.qr(powers / np.sqrt(len(x)), mode="r")).T
        return cls(line, orthonormal[2:] * 0.5 ** np.arange(degree - 1)[:, None])

    def raw(self, standardised: Array) -> list[Array]:
        return [np.vander(standardised, self.mix.shape[1], increasing=True).T[2:]]
