"""Keeps the shrinkage of confounders out of the treatment's effect (Hahn and others, 2018).

What a prior takes from a confounder's effect is credited to the treatment that went with it. So the
treatment's slope is regressed on the other predictors' columns, and the fitted value gets a slope
that is hardly shrunk. What is left of the treatment is uncorrelated with those columns, however
they are shrunk.

That value is a sum of other design columns. After the fit its slope is shared out among them, so
nothing else, a saved model included, need know of it.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..terms.formula import Formula
from ..terms.priors import PROPENSITY
from ..terms.terms import Curve, Propensity, Slope
from .model import Rows

_BROAD_CURVES = 3
_CLEAR = 2.5
"""A curve takes part if it goes with the treatment by this many standard errors."""
_RIDGE = 0.5
"""In patients. It settles columns that are collinear."""


def with_propensity(
    formula: Formula, rows: Rows, treatment: int, confounders: Collection[int]
) -> Formula:
    """Unchanged if the treatment went with them no more than chance would have it."""
    bases = {index: formula.bases[index] for index in confounders if formula.bases[index].size}
    if not bases or not formula.bases[treatment].straight:
        return formula
    functions = [
        (index, function)
        for index, basis in bases.items()
        for function in range(min(basis.size, basis.straight + _BROAD_CURVES))
    ]
    columns = np.vstack(
        [basis(rows.x[index])[: basis.straight + _BROAD_CURVES] for index, basis in bases.items()]
    )
    given = formula.bases[treatment](rows.x[treatment])[: formula.bases[treatment].straight]
    is_straight = np.array([function < bases[index].straight for index, function in functions])
    slopes = _regressed(given, columns, is_straight, rows.weights)
    if not slopes.any():
        return formula
    weights = {index: np.zeros((len(given), basis.size)) for index, basis in bases.items()}
    for (index, function), slope in zip(functions, slopes.T, strict=True):
        weights[index][:, function] = slope
    term = Propensity(weights, prior=PROPENSITY)
    return replace(formula, linear_terms=(*formula.linear_terms, term))


def without_propensity(fitted: Formula) -> tuple[Formula, Array] | None:
    """The same f(x) with no such term, and the matrix from the old coefficients to the new."""
    spans = dict(zip(map(id, fitted.terms), fitted.spans, strict=True))
    found = next((term for term in fitted.linear_terms if isinstance(term, Propensity)), None)
    if found is None:
        return None
    conversion = np.eye(fitted.size)
    for term in fitted.linear_terms:
        if isinstance(term, Slope | Curve) and term.predictor in found.weights:
            functions = slice(term.size) if isinstance(term, Slope) else slice(-term.size, None)
            conversion[spans[id(term)], spans[id(found)]] = found.weights[term.predictor].T[
                functions
            ]
    others = tuple(term for term in fitted.linear_terms if term is not found)
    return replace(fitted, linear_terms=others), np.delete(conversion, spans[id(found)], axis=0)


def _regressed(given: Array, columns: Array, is_straight: np.ndarray, weights: Array) -> Array:
    """Least squares, scaled to the share of what it explains that chance does not account for."""
    patients = weights.sum()
    given, columns = (
        (part - (part @ weights / patients)[:, None]) * np.sqrt(weights)
        for part in (given, columns)
    )
    deviations = np.maximum(np.linalg.norm(columns, axis=1), 1e-12) / np.sqrt(patients)
    columns /= deviations[:, None]

    def on(used: np.ndarray) -> Array:
        gram = columns[used] @ columns[used].T + _RIDGE * np.eye(used.sum())
        slopes = np.zeros((len(given), len(columns)))
        slopes[:, used] = np.linalg.solve(gram, columns[used] @ given.T).T
        return slopes

    left = given - on(is_straight) @ columns
    errors = np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-12)
    are_clear = np.abs(left @ columns.T / errors).max(axis=0) > _CLEAR
    slopes = on(is_straight | are_clear)
    explained = ((slopes @ columns) ** 2).sum(axis=1) / np.maximum((given**2).sum(axis=1), 1e-12)
    by_chance = (is_straight.sum() + _CLEAR**2 * (are_clear & ~is_straight).sum()) / patients
    real_share = 1 - min(by_chance, 0.5) / np.maximum(explained, 1e-12)
    return slopes / deviations * np.sqrt(np.maximum(real_share, 0))[:, None]
