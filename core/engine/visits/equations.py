"""Estimating equations for the average over patients, each of whom counts once in both parts:

    between patients    κ Σ (1 / m) J g
    within a patient    (a m̄ - κ) Σ (1 / m) (J - J̄) g

A patient has m rows, and m̄ is their usual number. With ρ the correlation between a patient's rows,
a = 1 / (1 - ρ), and κ is how many single rows a patient is worth. For equal m these are Liang and
Zeger's with an exchangeable correlation, which for a Normal give a mixed model's estimate.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from ..likelihood import Likelihood
from ..peak import Peak, find_peak
from ..sandwich import Equations, Reweighted
from .comparing import Plan, changing, is_copied
from .patients import Visits, everyone, in_chunks
from .within import Within

_MOST_ROUNDS = 8
_SETTLED = 0.03
"""In squared standard errors."""


def solve_for_visits(
    between: Likelihood, peak: Peak, visits: Visits, treatment: int | None
) -> Equations:
    """`between` has each patient's rows weighted to add up to one, and `peak` is its peak."""
    whole = everyone(visits.patients)
    chunks = list(in_chunks(whole))
    is_one_outcome = is_copied(between.rows.y[0], whole)
    plan, solved = Plan.none(), None
    if not is_one_outcome:
        plan = Plan.of(between.model, visits, whole, treatment)
        within = Within(between, visits, plan, chunks, peak.expansion.theta)
        if within.treatment_follows_results():
            plan = Plan.none()
            within = Within(between, visits, plan, chunks, peak.expansion.theta)
        solved = _solved(between, peak, within, whole.sizes)
    likelihood, peak, weight = solved or (Reweighted.of(between, 1.0), peak, 0.0)

    def patient_scores(theta: Array) -> Iterator[Array]:
        there = Within(between, visits, plan, chunks, theta)
        for index, chunk in enumerate(chunks):
            of_rows = between.take(chunk.rows).row_scores(theta)
            yield likelihood.multiple * chunk.sums(of_rows) + weight * there.patient_scores(index)

    return Equations(
        likelihood=likelihood,
        peak=peak,
        patient_scores=patient_scores,
        patients=len(whole.sizes),
        informing=plan.informing,
        effects_may_differ=not is_one_outcome
        and bool(changing(visits.x[:, whole.rows], whole).any()),
    )


def _solved(
    between: Likelihood, peak: Peak, within: Within, sizes: np.ndarray
) -> tuple[Reweighted, Peak, float] | None:
    """With the weight of the part within patients. None if a climb fails."""
    for _ in range(_MOST_ROUNDS):
        worth, weight = _weights(sizes, *within.variances(peak.degrees_of_freedom))
        likelihood = Reweighted.of(between, worth, within.expansion.times(weight))
        peak = find_peak(likelihood, start=peak)
        if not peak.status.converged:
            return None
        step = peak.expansion.theta - within.theta
        if step @ peak.expansion.information @ step < _SETTLED:
            break
        within = Within(between, within.visits, within.plan, within.chunks, peak.expansion.theta)
    return likelihood, peak, weight


def _weights(sizes: np.ndarray, within: float, among: float) -> tuple[float, float]:
    """κ, and a m̄ - κ. Each makes its part's information equal to the variance of its score."""
    correlation = 1 - within / (within + among)
    worth = 1 / np.mean((1 + (sizes - 1) * correlation) / sizes)
    usual_size = np.sum((sizes - 1) / sizes) / np.sum((sizes - 1) / sizes**2)
    return float(worth), float(max(usual_size / within - worth, 0))
