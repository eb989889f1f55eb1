"""Keeps what patients would have done anyway out of the part between patients.

That has every row, so a treatment that comes at later visits would be credited with their trend.
With O the order of a row less its patient's mean, its score loses P Σ O g, where P regresses the
design on O. The trend itself stays out of the model, whose answers are averages over the visits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array
from ..gaps.mixture import WithGaps
from ..likelihood import Likelihood
from .comparing import Plan
from .patients import Chunk, Visits
from .residuals import Residuals, leaving_others_free

_MOST_LOST = 0.97


@dataclass(frozen=True, eq=False)
class Trend:
    """About one θ."""

    projection: Array
    """-P."""
    order_scores: list[Array]
    """Σ O g for each patient, a chunk at a time."""
    lost: Array
    """The information that goes with the score."""

    @classmethod
    def of(
        cls, between: Likelihood, visits: Visits, plan: Plan, chunks: list[Chunk], theta: Array
    ) -> Self:
        model = between.model
        if not plan.orders:
            none = [np.zeros((0, len(chunk.sizes))) for chunk in chunks]
            return cls(np.zeros((model.size, 0)), none, np.zeros((model.size, model.size)))
        visits = visits._replace(comparable=np.ones_like(visits.comparable))
        every = np.ones(len(plan.columns), bool)
        is_order = ~plan.among_residuals(every, model)
        order_scores, informations = [], []
        with_gaps = when_filled = 0.0
        for chunk in chunks:
            filled = Residuals.of(between, visits, plan, chunk, theta)
            found = _with_gaps(filled, between, theta)
            order_scores.append(found.scores[is_order])
            informations.append(filled.information)
            with_gaps += float((found.gradient**2).sum())
            when_filled += float((filled.gradient**2).sum())
        information = np.sum(informations, axis=0)
        freed = leaving_others_free(information, ~is_order)[:, is_order]
        projection = plan.placing(every, model) @ freed
        lost = projection @ information[np.ix_(is_order, is_order)] @ projection.T
        return cls(projection, order_scores, lost * min(with_gaps / when_filled, 1))

    @property
    def score(self) -> Array:
        """What the part between patients gains."""
        return self.projection @ np.hstack(self.order_scores).sum(axis=1)

    def patient_scores(self, index: int) -> Array:
        """Each patient's part of that, for one chunk."""
        return self.projection @ self.order_scores[index]

    def magnification(self, covariance: Array) -> Array:
        """Of an error in the score, since the information is less than the climb took it to be."""
        passed_on = self.lost @ covariance
        changed = np.flatnonzero(self.lost.any(axis=1))
        most = np.abs(np.linalg.eigvals(passed_on[np.ix_(changed, changed)])).max(initial=0)
        passed_on *= _MOST_LOST / max(most, _MOST_LOST)
        return np.linalg.inv(np.eye(len(covariance)) - passed_on)


def _with_gaps(filled: Residuals, between: Likelihood, theta: Array) -> Residuals:
    """With the gradients that the part between patients has, which are its intercepts' scores."""
    if not isinstance(between, WithGaps):
        return filled
    intercepts = [span.start for span in between.model.coefficient_spans]
    scores = between.take(filled.chunk.rows).row_scores(theta)[intercepts]
    return filled._replace(gradient=scores / np.maximum(filled.weights, 1e-300))
