"""Whether a maximum of the likelihood exists, and which columns are to blame if not."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, thinned
from ..cohort.names import quoted
from ..cohort.variable import Variable
from ..errors import DataError
from ..terms.formula import Formula
from .likelihood import Likelihood
from .peak import Peak

_REMEDY = "Use the default method, whose priors keep every estimate finite"


def check_identified(likelihood: Likelihood, variables: Sequence[Variable]) -> None:
    """Refuse design columns that repeat each other, since no one maximum could tell them apart."""
    formula = likelihood.model.formula
    if not formula.is_linear:
        return
    if likelihood.row_count <= formula.size:
        raise DataError(
            f"Maximum likelihood cannot estimate {formula.size} coefficients from "
            f"{likelihood.row_count} rows. {_REMEDY}, or fewer predictors."
        )
    # What some of the rows identify, all of them do.
    if _null_direction(likelihood.take(thinned(likelihood.row_count, 20_000))) is None:
        return
    direction = _null_direction(likelihood)
    if direction is not None:
        raise DataError(
            f"Maximum likelihood has no single answer, because "
            f"{_blamed(formula, np.abs(direction), variables)} is constant, has too few values, or "
            f"repeats what other columns say. {_REMEDY}, or leave one out."
        )


def check_finite(likelihood: Likelihood, peak: Peak, variables: Sequence[Variable]) -> None:
    """Refuse separated outcomes, for which some coefficient grows without limit."""
    model = likelihood.model
    if not model.formula.is_linear:
        return
    step = peak.climb.newton_step
    rows = model.outcome.linear_predictors
    move = max(np.abs(model.eta(step, design)[:rows]).max() for _, design in likelihood.designs())
    if not model.outcome.runs_away(move):
        return
    # Where one column separates all patients, every coefficient grows with its own.
    y = likelihood.rows.y
    events = model.outcome.observed(y) if model.outcome.possible_values else y[:0]
    separating = [
        variable.name
        for variable, x in zip(variables, likelihood.rows.x, strict=True)
        if any(_separates(x, had == 1, categorical=bool(variable.levels)) for had in events)
    ]
    growth = np.max([np.abs(step[span]) for span in model.coefficient_spans], axis=0)
    blamed = quoted(separating, "or") if separating else _blamed(model.formula, growth, variables)
    raise DataError(
        f"No maximum-likelihood estimate exists: {blamed} separates the outcomes perfectly for "
        f"some patients, so a coefficient grows without limit. {_REMEDY}."
    )


def _null_direction(likelihood: Likelihood) -> Array | None:
    """A combination of the design columns that is zero in every row, if there is one."""
    moments = sum(design @ design.T for _, design in likelihood.designs())
    sizes = np.sqrt(np.maximum(np.diag(moments), 1e-300))
    values, vectors = np.linalg.eigh(moments / sizes / sizes[:, None])
    return vectors[:, 0] if values[0] < 1e-11 else None


def _separates(x: Array, had: np.ndarray, categorical: bool) -> bool:
    """Whether one column alone rules an event in or out for some patients."""
    having, lacking = x[had], x[~had]
    if not (len(having) and len(lacking)):
        return False
    if categorical:
        return bool(np.setxor1d(having, lacking).size)
    return bool(having.max() <= lacking.min() or lacking.max() <= having.min())


def _blamed(formula: Formula, sizes: Array, variables: Sequence[Variable]) -> str:
    """The predictors of the terms that have a large share of `sizes`, the intercept's apart."""
    is_large = sizes > 0.05 * sizes[1:].max(initial=0)
    blamed: set[int] = set()
    for term, span in zip(formula.terms, formula.spans, strict=True):
        if is_large[span].any():
            blamed.update(term.inputs)
    return quoted((variables[index].name for index in sorted(blamed)), "with")
