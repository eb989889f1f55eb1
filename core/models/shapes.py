"""Shapes: how a function of the predictors is laid out for a given set of patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import ClassVar

import numpy as np

from ..arrays import Array
from .functions import Basis, Block, Function, Network
from .margins import Levels, Line, Margin, Powers, Spline
from .priors import FLEXIBLE, SCEPTICAL, Prior

SHAPES: dict[str, type["Shape"]] = {}


@dataclass(frozen=True)
class Shape:
    """A subclass gives `name`, `label` and `curve`, and may say which products it wants."""

    name: ClassVar[str]
    label: ClassVar[str]
    priors: ClassVar[dict[str, Prior]] = FLEXIBLE

    evidence: float
    """How much the rows can tell, in patients with a yes-or-no outcome."""
    inputs: int
    penalised: bool
    degree: int
    hidden: int

    def __init_subclass__(cls) -> None:
        SHAPES[cls.name] = cls

    @property
    def interacts(self) -> bool:
        return False

    def curve(self, x: Array, distinct: int) -> Margin:
        """The functions of a numeric predictor with three or more distinct values."""
        return Line.learn(x)

    def crosses(self, first: int, second: int) -> bool:
        """Whether to multiply functions of these orders. A line is of order 1."""
        return False

    def learn(self, x: Array, levels: Sequence[int], pairs: Sequence[tuple[int, int]]) -> Function:
        """The function for these patients, with interactions between `pairs` of predictors."""
        margins = tuple(self._margin(row, count) for row, count in zip(x, levels, strict=True))
        return self.basis(margins, pairs)

    def basis(self, margins: tuple[Margin, ...], pairs: Sequence[tuple[int, int]]) -> Basis:
        starts = list(accumulate((margin.size for margin in margins), initial=1))
        blocks = [Block("level", 0, 1)]
        for index, margin in enumerate(margins):
            bend = starts[index] + margin.slopes
            blocks.append(Block("slope", starts[index], bend, (index,)))
            blocks.append(Block("curve", bend, starts[index + 1], (index,)))
        products: list[tuple[int, int]] = []
        for pair in pairs:
            orders = (_orders(margins[index], starts[index]) for index in pair)
            crossed = [(a, b, i + j) for (a, i), (b, j) in product(*orders) if self.crosses(i, j)]
            for kind, straight in (("product", True), ("surface", False)):
                start = starts[-1] + len(products)
                products += [(a, b) for a, b, order in crossed if (order == 2) == straight]
                blocks.append(Block(kind, start, starts[-1] + len(products), pair))
        return Basis(margins, tuple(products), tuple(b for b in blocks if b.stop > b.start))

    def _margin(self, x: Array, levels: int) -> Margin:
        if levels:
            return Levels.learn(x, levels)
        distinct = len(np.unique(x[:64]))
        distinct = len(np.unique(x)) if distinct < 32 else distinct
        return self.curve(x, distinct) if distinct > 2 else Line.learn(x)


def _orders(margin: Margin, start: int) -> list[tuple[int, int]]:
    return [(start + row, max(1, row + 2 - margin.slopes)) for row in range(margin.size)]


class Splines(Shape):
    name, label = "spline", "Splines"

    @property
    def interacts(self) -> bool:
        return self.penalised

    def curve(self, x: Array, distinct: int) -> Margin:
        knots = np.clip(2.2 * self.evidence**0.25, 6, 24 if self.inputs <= 6 else 10)
        return Spline.learn(x, int(knots), 3) if self.penalised else Spline.learn(x, 5, 2)

    def crosses(self, first: int, second: int) -> bool:
        most = 5 if self.inputs > 3 else 6 if self.evidence < 1000 else 7
        return first + second <= most


class Auto(Splines):
    name, label, priors = "auto", "Automatic", SCEPTICAL


class Linear(Shape):
    name, label = "linear", "Linear"


class Polynomial(Shape):
    name, label = "polynomial", "Polynomial"

    @property
    def interacts(self) -> bool:
        return self.degree > 1

    def curve(self, x: Array, distinct: int) -> Margin:
        return Powers.learn(x, min(self.degree, distinct - 1)) if self.interacts else Line.learn(x)

    def crosses(self, first: int, second: int) -> bool:
        return first + second <= self.degree


class Neural(Shape):
    name, label = "neural", "Neural network"

    def learn(self, x: Array, levels: Sequence[int], pairs: Sequence[tuple[int, int]]) -> Function:
        inputs = super().learn(x, levels, pairs)
        assert isinstance(inputs, Basis)
        return Network(inputs, self.hidden)
