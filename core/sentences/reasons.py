"""Why a patient gets no number."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..applicability.ranges import StudiedRange
from ..applicability.support import Support
from ..arrays import Array
from ..cohort.names import label, quoted
from ..cohort.variable import Variable
from .times import Clock


def outside_reasons(x: Array, variables: Sequence[Variable], support: Support) -> np.ndarray:
    """For patients who are all outside. The most specific reason is written last, and so stays."""
    reasons = np.full(x.shape[1], "No patients in the cohort are close to this one.", dtype=object)
    for cells, inside in support.in_empty_cells(x):
        for patient in np.flatnonzero(inside):
            first, second = (
                _band(variables[index], support.ranges[index], x[index, patient])
                for index in (cells.first, cells.second)
            )
            reasons[patient] = f"No patient in the cohort had both {first} and {second}."
    for variable, studied, beyond in zip(variables, support.ranges, support.beyond(x), strict=True):
        span = f"{studied.low:g} to {studied.high:g} {variable.unit}".strip()
        reasons[beyond] = f"{variable.title} is outside the range that was studied, {span}."
    return reasons


def too_late_reason(clock: Clock, limit: float, is_treated: bool) -> str:
    who = "patients with this treatment" if is_treated else "patients"
    return (
        f"Too few {who} were followed that long. "
        f"Answers go up to {clock.spoken(clock.rounded_down(limit))}."
    )


def unreadable_reason(variable: Variable, cell: object) -> str:
    if pd.isna(cell):
        return f"{variable.title} is missing."
    wanted = f"one of the model's {quoted(variable.levels)}" if variable.levels else "a number"
    return f"{variable.title} '{label(cell)}' is not {wanted}."


def _band(variable: Variable, studied: StudiedRange, value: float) -> str:
    if variable.levels:
        return f"{variable.title} '{variable.spoken_levels[int(value)]}'"
    if studied.values:
        return f"{variable.title} near {value:g}"
    edges = [studied.low, *studied.edges, studied.high]
    band = int(studied.band(np.array(value)))
    return f"{variable.title} {edges[band]:g} to {edges[band + 1]:g}"
