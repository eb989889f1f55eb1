"""Score tests of whether the treatment's effect within patients is its average over them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from .comparing import Plan
from .residuals import Residuals, leaving_others_free
from .within import Within

_CLEAR = 3.3
_LIKELY = 1.65
"""In standard errors. Even weights cost little, so they need less evidence."""


def checked_plan(within: Within) -> Plan:
    """The same plan, one with even weights, or one that compares nothing."""
    plan = within.plan
    if plan.treatment is None:
        return plan
    treatments = within.visits.x[plan.treatment]
    treatments = treatments - treatments.mean()

    def evidence(find_design: Callable[[Residuals, Array], Array]) -> float:
        designs = (find_design(found, treatments[found.chunk.rows]) for found in within.residuals)
        return _standardised_score(within.residuals, designs)

    misleading = (partial(_neighbours, step=1), partial(_neighbours, step=-1), _seen_once)
    if any(evidence(design) > _CLEAR for design in misleading):
        return plan.comparing_nothing()
    return replace(plan, is_even=True) if evidence(_seen_often) > _LIKELY else plan


def _neighbours(found: Residuals, treatments: Array, step: int) -> Array:
    """The treatment so many rows on, which matters if it follows the result or lingers.

    This is Wooldridge's test of strict exogeneity.
    """
    chunk = found.chunk
    places = chunk.places + step
    exists = (places >= 0) & (places < chunk.to_rows(chunk.sizes))
    columns = np.array([exists, exists * np.roll(treatments, -step)])
    return np.vstack([found.design, chunk.centred(columns, found.shares)])


def _seen_once(found: Residuals, treatments: Array) -> Array:
    """Another effect for patients with one row, who are never compared with themselves."""
    is_only = found.chunk.to_rows(found.chunk.sizes) == 1
    return np.array([np.ones_like(treatments), treatments, is_only, is_only * treatments])


def _seen_often(found: Residuals, treatments: Array) -> Array:
    """An effect that goes with the number of a patient's rows."""
    chunk = found.chunk
    column = chunk.centred(treatments, found.shares) / chunk.to_rows(chunk.sizes)
    return np.vstack([found.design, column])


def _standardised_score(residuals: list[Residuals], designs: Iterable[Array]) -> float:
    """For a slope on the last column in the first linear predictor, with the others left free."""
    parts = [
        found._replace(
            design=design, gradient=found.gradient[:1], curvature=found.curvature[:1, :1]
        )
        for found, design in zip(residuals, designs, strict=True)
    ]
    information = np.sum([part.information for part in parts], axis=0)
    is_tested = np.arange(len(information)) == len(information) - 1
    projection = leaving_others_free(information, is_tested)[0]
    if projection @ information @ projection <= 0.01 * information[-1, -1]:
        return 0.0
    by_patient = np.hstack([projection @ part.scores for part in parts])
    return float(abs(by_patient.sum()) / (np.linalg.norm(by_patient) or 1))
