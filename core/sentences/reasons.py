"""Why a patient gets no number."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..applicability.empty_cells import in_empty_cells
from ..applicability.ranges import StudiedRange
from ..applicability.rare import OTHER
from ..applicability.relations import Relation
from ..applicability.support import Support
from ..arrays import Array
from ..cohort.names import label, listed, quoted
from ..cohort.variable import Variable
from .framing import amount
from .times import Clock


def outside_reasons(x: Array, variables: Sequence[Variable], support: Support) -> np.ndarray:
    """For patients who are all outside. The most specific reason is written last, and so stays."""
    reasons = np.full(x.shape[1], "No patients in the cohort are close to this one.", dtype=object)
    for cells, inside in in_empty_cells(support.empty_cells, support.ranges, x):
        first, second = (
            _bands(variables[row], support.ranges[row], x[row, inside])
            for row in (cells.first, cells.second)
        )
        reasons[inside] = "No patient in the cohort had both " + first + " and " + second + "."
    for relation in sorted(support.relations, key=lambda one: (one.is_residual, -len(one.parts))):
        broken = relation.is_broken(x)
        reasons[broken] = _misfits(relation, x[:, broken], variables, support)
    for variable, studied, row in zip(variables, support.ranges, x, strict=True):
        span = f"{studied.low:g} to {studied.high:g} {variable.unit}".strip()
        reason = f"{variable.title} is outside the range that was studied, {span}."
        reasons[studied.excess(row) > 1] = reason
        if studied.hole:
            start, end = (amount(variable, value) for value in studied.hole)
            reason = f"No patient in the cohort had {variable.title} between {start} and {end}."
            reasons[studied.is_in_hole(row)] = reason
    return reasons


def too_late_reason(clock: Clock, limit: float, who: str) -> str:
    return (
        f"Too few {who} were followed that long. "
        f"Answers go up to {clock.spoken(clock.rounded_down(limit))}."
    )


def unreadable_reason(variable: Variable, cell: object) -> str:
    if pd.isna(cell):
        return f"{variable.title} is missing."
    wanted = f"one of the model's {quoted(variable.levels)}" if variable.levels else "a number"
    reason = f"{variable.title} '{label(cell)}' is not {wanted}."
    if OTHER in variable.levels:
        return f"{reason} If it is spelled right and is a rare one, write '{OTHER}'."
    return reason


def _bands(variable: Variable, studied: StudiedRange, values: Array) -> np.ndarray:
    if variable.levels:
        words = [f"'{level}'" for level in variable.spoken_levels]
    elif studied.values:
        words = [amount(variable, value) for value in studied.values]
    else:
        edges = [studied.low, *studied.edges, studied.high]
        words = [f"{start:g} to under {end:g}" for start, end in pairwise(edges)]
        words[-1] = f"{edges[-2]:g} or more"
    return np.array([f"{variable.title} {band}" for band in words], object)[studied.band(values)]


def _misfits(
    relation: Relation, x: Array, variables: Sequence[Variable], support: Support
) -> np.ndarray | str:
    if not relation.is_residual:
        return "No patient in the cohort was so far from the usual in so many ways at once."
    row, *inputs = (part.variable for part in relation.parts)
    target, studied = variables[row], support.ranges[row]
    others = listed([variables[index].title for index in inputs])
    expected = relation.expected(x)
    second_digits = 10 ** (np.floor(np.log10(np.abs(expected) + studied.step / 100)) - 1)
    precisions = np.minimum(second_digits, studied.step)
    usual, places = np.unique(
        np.rint(expected / precisions) * precisions + 0.0, return_inverse=True
    )
    sentences = [
        f"{target.title} does not fit with this patient's {others}. For such patients in the "
        f"cohort, it was about {amount(target, value)}. Check the values."
        for value in usual.tolist()
    ]
    return np.array(sentences, object)[places]
