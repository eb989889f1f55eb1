"""Which columns the treatment went with, and so may confound it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..arrays import Array, thinned
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from .proposal import measured_columns
from .roles import Roles
from .sample import Sample
from .variables import variable_for

_MOST_ROWS = 100_000
_MOST_UNUSED_ROWS = 20_000
_CLEAR = 3
"""A correlation with the treatment counts from this many standard errors."""
_BEYOND_CHANCE = 4
_WORTH_ASKING = 0.05
_LEAST_CORRELATION = 0.04
"""A column that is left out counts from that p-value, since asking costs little; but not for a
correlation so slight that only a huge cohort shows it."""


def imbalanced_inputs(sample: Sample) -> list[int]:
    """The rows of `x` that went with the treatment, its own apart."""
    if sample.treatment is None:
        return []
    x = sample.x[:, thinned(sample.size, _MOST_ROWS)]
    treatment = sample.variables[sample.treatment]
    return [
        index
        for index, variable in enumerate(sample.variables)
        if variable is not treatment
        and not variable.is_site
        and association((variable, treatment), x[[index, sample.treatment]]) >= _CLEAR
    ]


def imbalanced_and_left_out(sample: Sample) -> list[str]:
    """Each should join the model if it was measured before treatment, and must not otherwise."""
    if sample.treatment is None or sample.roles.design == "randomised":
        return []
    cohort = sample.cohort
    excluded = {
        *(column.name for column in sample.outcome.columns),
        *(cohort.column(sample.roles.outcome).sources if sample.roles.time else ()),
        *sample.roles.columns,
        *sample.roles.after_treatment,
        *(rare.variable.name for rare in sample.rare if rare.is_ignored),
        sample.visit_times and sample.visit_times.column,
    }
    rows = thinned(sample.size, _MOST_UNUSED_ROWS)
    treatment = sample.variables[sample.treatment]
    given = sample.x[sample.treatment, rows]
    found = []
    for variable in _variables(cohort, measured_columns(cohort, but=excluded), sample.roles):
        values = variable.encode(cohort.frame[variable.name].iloc[sample.rows[rows]])
        forms = [values] if variable.levels else _forms(values)
        tests = max(len(variable.levels) - 1, len(forms) - 1, 1) * max(len(treatment.levels) - 1, 1)
        least = max(-ndtri(_WORTH_ASKING / 2 / tests), _LEAST_CORRELATION * np.sqrt(len(given)))
        if any(association((variable, treatment), np.stack([f, given])) >= least for f in forms):
            found.append(variable.name)
    return found


def changed_by_treatment(cohort: Cohort, roles: Roles, names: Sequence[str]) -> list[str]:
    """In a randomised trial, a column that differs so much between the arms came after them."""
    if roles.treatment is None or roles.design != "randomised":
        return []
    frame = cohort.frame.iloc[thinned(len(cohort.frame), _MOST_UNUSED_ROWS)]
    treatment = variable_for(cohort, roles.treatment, roles)
    given = treatment.encode(frame[treatment.name])
    found = []
    for variable in _variables(cohort, names, roles):
        values = np.stack([variable.encode(frame[variable.name]), given])
        if association((variable, treatment), values) >= _BEYOND_CHANCE:
            found.append(variable.name)
    return found


def confounding_measurements(sample: Sample) -> list[str]:
    """Those that went with the treatment, and that only the joint model adjusts for."""
    optional = sample.roles.optional
    left_out = imbalanced_and_left_out(sample.without_measurements()) if optional else []
    return [name for name in optional if name in left_out]


def _variables(cohort: Cohort, names: Iterable[str], roles: Roles) -> Iterator[Variable]:
    """For those that do not have too many categories for any model to take."""
    for name in names:
        with suppress(DataError):
            yield variable_for(cohort, name, roles)


def _forms(values: Array) -> list[Array]:
    """A number; its ranks, so that a code such as 999 hides nothing; and how extreme those are."""
    numbers = pd.Series(values)
    if numbers.nunique() <= 2:
        return [values]
    ranks = numbers.rank(pct=True).to_numpy()
    return [values, ranks, (ranks - 0.5) ** 2]


def association(pair: Sequence[Variable], values: Array) -> float:
    """Their correlation, or the largest of any levels', in standard errors."""
    known = ~np.isnan(values).any(axis=0)
    if not known.any():
        return 0.0
    values = values if known.all() else values[:, known]
    first, second = map(_standardised, pair, values, strict=True)
    return float(np.abs(first @ second.T).max() * np.sqrt(known.sum()))


def _standardised(variable: Variable, values: Array) -> Array:
    """A number, or an indicator for each level, centred and of unit length."""
    rows = values == np.arange(len(variable.levels))[:, None] if variable.levels else values[None]
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
