"""Smooth functions of one number, as tables that are fine enough to join with straight lines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array

_TOLERANCE = 3e-4
_MOST_HALVINGS = 16


def tabulate(
    function: Callable[[Array], Array], knots: Array, unit: float = 1
) -> tuple[Array, Array]:
    """More knots, wherever any of the function's rows bends; and its rows at them all.

    An error is measured against the value, or against the `unit` if that is larger.
    """
    values = function(knots)
    for _ in range(_MOST_HALVINGS):
        middles = (knots[1:] + knots[:-1]) / 2
        exact = function(middles)
        errors = np.abs(exact - (values[:, 1:] + values[:, :-1]) / 2)
        bent = np.flatnonzero((errors > _TOLERANCE * np.maximum(np.abs(exact), unit)).any(axis=0))
        if not len(bent):
            break
        knots = np.insert(knots, bent + 1, middles[bent])
        values = np.insert(values, bent + 1, exact[:, bent], axis=1)
    return knots, values


def look_up_row(row: Any, x: Any, knots: Array, values: Array) -> Any:
    """At x, in the row of a table that a blank chooses."""
    sheet = x.sheet
    places = row * len(knots) + x.stepwise(lambda step: sheet.place(step, knots), x)
    return x.stepwise(lambda place: sheet.look_up(place, values.ravel()), places)
