"""Whether the treatment's effect on f(x) differs between patients.

The model in use shrinks such differences, so it cannot test them. Wald's tests are made on another,
with broad curves and every product of the treatment's slope with another, all but unshrunken. It
has the strongest products of other pairs too: where A decides the treatment, A × B would otherwise
pass for the treatment × B.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from ...arrays import Indices
from ...engine.layout import Problem, may_interact
from ...engine.regression import Regression, regress
from ...errors import DataError
from ...study.settings import Settings
from ...terms.priors import NAMED_MODIFIER, Priors
from ...terms.shapes import Lean
from ...terms.terms import Interaction


class _WithProducts(Lean):
    @property
    def priors(self) -> Priors:
        return replace(super().priors, product=NAMED_MODIFIER)

    @property
    def interacts(self) -> bool:
        return True

    def multiplies(self, first_order: int, second_order: int) -> bool:
        return first_order == second_order == 1


class Variation(NamedTuple):
    p_value: float | None
    """For any difference at all. None if that cannot be tested."""
    by_column: dict[str, float]


def variation(problem: Problem) -> Variation:
    """All the products are tested together, which finds many small ones, and each column's alone,
    which finds one large one. Šidák's bound joins the two."""
    usable = may_interact(problem)
    unnamed = usable if problem.treatment in usable else []
    modifiers = [row for row in sorted({*unnamed, *problem.modifiers}) if row != problem.treatment]
    if not modifiers:
        return Variation(None, {})
    try:
        regression = regress(replace(problem, shape=_WithProducts, modifiers=modifiers), Settings())
    except DataError:
        return Variation(None, {})
    model = regression.model
    places = {
        problem.variables[term.first].name: model.coefficient_indices(span)
        for term, span in zip(model.formula.terms, model.formula.spans, strict=True)
        if isinstance(term, Interaction)
        and term.second == problem.treatment
        and term.first in modifiers
    }
    if not (regression.converged and places):
        return Variation(None, {})
    by_column = {name: _wald(regression, indices) for name, indices in places.items()}
    together = _wald(regression, np.concatenate(list(places.values())))
    if len(places) == 1:
        return Variation(together, by_column)
    alone = _least_of(list(by_column.values()))
    return Variation(_least_of([together, alone]), by_column)


def _least_of(p_values: list[float]) -> float:
    return 1 - (1 - min(p_values)) ** len(p_values)


def _wald(regression: Regression, indices: Indices) -> float:
    theta, root = regression.theta[indices], regression.root[indices]
    return float(chdtrc(len(indices), theta @ np.linalg.pinv(root @ root.T) @ theta))
