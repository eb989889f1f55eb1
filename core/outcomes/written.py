"""How an outcome's estimate follows from f(x), written out for a reader with a spreadsheet.

A formula has numbers, symbols, + - * / ^ and a few functions. It never holds a user's text.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Array


class Symbols(NamedTuple):
    """What stands for the rows of η."""

    f: list[str]
    """One for each of the outcome's `effect_contrasts`."""
    g: list[str]
    """The drifts. There are none if no slope drifts."""
    shared: Array


@dataclass(frozen=True)
class Step:
    symbol: str
    formula: str
    meaning: str
    is_estimate: bool = False
    odds: str = ""
    """Of a chance that a case-control study may be about: its odds, in f alone."""
    event: str = ""

    @classmethod
    def chance(cls, symbol: str, formula: str, event: str, odds: str = "") -> Step:
        return cls(symbol, formula, f"The chance of {event}", True, odds, event)


@dataclass(frozen=True)
class Written:
    """A step that reads a constant is worked for every row. `sum` adds up over all the rows, and
    `before` over the earlier ones."""

    steps: list[Step]
    constants: dict[str, Array] = field(default_factory=dict)
    """By symbol and row."""
    rows: str = ""
    """What the rows and their constants are."""
    row_names: tuple[str, ...] = ()


def figure(value: float, digits: int = 8) -> str:
    """With no exponent, whose sign a reader could take for a subtraction."""
    return np.format_float_positional(float(f"{value:z.{digits}g}"), trim="-")


def linear(constant: float, coefficients: Mapping[str, float]) -> str:
    """As in "2 - 0.5 * f"."""
    parts = [figure(constant)] if constant else []
    for term, coefficient in coefficients.items():
        parts.append(term if coefficient == 1 else f"{figure(coefficient)} * {term}")
    return " + ".join(parts).replace("+ -", "- ")


def less(symbol: str, value: float) -> str:
    """As in "x - 2", with every digit that a basis rests on."""
    return f"{symbol} - {figure(value, 12)}".replace("- -", "+ ") if value else symbol


def plus_products(first: str, left: list[str], right: list[str]) -> str:
    """As in "f + d1 * g1 + d2 * g2", for as many as `right` has."""
    return " + ".join([first, *(f"{a} * {b}" for a, b in zip(left, right, strict=False))])


def numbered(letter: str, rows: Array) -> dict[str, Array]:
    return {f"{letter}{number}": row for number, row in enumerate(rows, start=1)}
