"""Which columns the treatment went with, and so may confound it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, thinned
from ..models.variables import Variable


def tied_to_treatment(treatment: int | None, x: Array, variables: Sequence[Variable]) -> set[int]:
    """The rows of `x` that are correlated with the treatment by three standard errors or more."""
    if treatment is None:
        return set()
    x, tied = x[:, thinned(x.shape[1], 100_000)], {treatment}
    for index, variable in enumerate(variables):
        if index != treatment and (known := ~np.isnan(x[index] + x[treatment])).any():
            own, given = (
                _unit_rows(x[index, known], variable),
                _unit_rows(x[treatment, known], variables[treatment]),
            )
            if np.abs(own @ given.T).max() * np.sqrt(known.sum()) >= 3:
                tied.add(index)
    return tied


def _unit_rows(values: Array, variable: Variable) -> Array:
    rows = values == np.arange(len(variable.levels))[:, None] if variable.levels else values[None]
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
