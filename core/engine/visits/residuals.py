"""What a fit leaves of each row, beside columns from which each patient's mean has been taken."""

from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array
from ..algebra import inverse
from ..likelihood import Likelihood
from .comparing import Plan, visit_orders
from .patients import Chunk, Visits


class Residuals(NamedTuple):
    """For a chunk. A row that is not comparable has no gradient, curvature or share."""

    chunk: Chunk
    design: Array
    """The plan's columns and then its orders, less each patient's mean."""
    gradient: Array
    curvature: Array
    """These two are in the linear predictors."""
    shares: Array
    """Of each row in its patient's mean. They must not depend on the outcome."""
    weights: Array

    @classmethod
    def of(
        cls, between: Likelihood, visits: Visits, plan: Plan, chunk: Chunk, theta: Array
    ) -> Self:
        model = between.model
        count = model.outcome.linear_predictors
        design = model.formula.design(visits.x[:, chunk.rows])
        comparable = visits.comparable[chunk.rows].astype(float)
        _, y, weights = between.rows.take(chunk.rows)
        eta = model.eta(theta, design)
        density = model.outcome.weighted_derivatives(eta, y, comparable)
        curvature = density.curvature[:count, :count]
        sizes = comparable * model.outcome.expected_curvature(eta, np.trace(curvature))
        shares = sizes / chunk.to_rows(np.maximum(chunk.sums(sizes), 1e-300))
        columns = design[plan.columns]
        if plan.orders:
            columns = np.vstack([columns, visit_orders(visits, chunk)])
        centred = chunk.centred(columns, shares)
        return cls(chunk, centred, density.gradient[:count], curvature, shares, weights)

    @property
    def scores(self) -> Array:
        """By linear predictor and then column, and by patient."""
        pulls = (self.gradient * self.weights)[:, None] * self.design
        return self.chunk.sums(pulls.reshape(-1, len(self.weights)))

    @property
    def information(self) -> Array:
        weighted = self.weights * self.curvature
        return np.block([[(self.design * w) @ self.design.T for w in row] for row in weighted])


def totals(residuals: list[Residuals]) -> tuple[Array, Array]:
    """The score and the information."""
    return (
        np.sum([found.scores.sum(axis=1) for found in residuals], axis=0),
        np.sum([found.information for found in residuals], axis=0),
    )


def leaving_others_free(information: Array, are_kept: np.ndarray) -> Array:
    """From a score to that of some parameters alone, with the others at their best."""
    others = ridged_inverse(information[np.ix_(~are_kept, ~are_kept)])
    projection = np.eye(len(information))[are_kept]
    projection[:, ~are_kept] = -information[np.ix_(are_kept, ~are_kept)] @ others
    return projection


def ridged_inverse(information: Array) -> Array:
    """Columns that change together within patients cannot be told apart there, and need not be."""
    if not len(information):
        return information
    return inverse(information + np.diag(1e-8 * np.diag(information) + 1e-12))
