"""Estimating equations for the average over patients, each of whom counts once in both parts:

    between patients    κ Σ (1 / m) J g
    within a patient    (a m̄ - κ) Σ (1 / m) (J - J̄) g

A patient has m rows, and m̄ is their usual number. With ρ the correlation between a patient's rows,
a = 1 / (1 - ρ), and κ is how many single rows a patient is worth. For equal m these are Liang and
Zeger's with an exchangeable correlation, which for a Normal give a mixed model's estimate.
Both parts are adjusted for the order of the visits: see `within.py` and `trend.py`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from ..likelihood import Likelihood
from ..peak import Peak, find_peak
from ..sandwich import Equations, Reweighted
from .checks import checked_plan
from .comparing import Plan, changing, is_copied
from .patients import Chunk, Visits, everyone, in_chunks
from .trend import Trend
from .within import Within

_MOST_ROUNDS = 8
_SETTLED = 0.03
"""In squared standard errors."""


def solve_for_visits(
    between: Likelihood, peak: Peak, visits: Visits, treatment: int | None
) -> Equations:
    """`between` has each patient's rows weighted to add up to one, and `peak` is its peak."""
    whole = everyone(visits)
    chunks = list(in_chunks(whole))
    is_one_outcome = is_copied(between.rows.y[0], whole)
    solved = None
    if not is_one_outcome:
        plan = Plan.of(between.model, visits, whole, treatment)
        within = Within(between, visits, plan, chunks, peak.expansion.theta)
        if (checked := checked_plan(within)) is not plan:
            within = Within(between, visits, checked, chunks, peak.expansion.theta)
        solved = _solved(between, peak, within, whole.sizes)
    equations = solved or Equations(
        likelihood=Reweighted.of(between, 1.0),
        peak=peak,
        patient_scores=partial(_between_scores, between, chunks),
        patients=len(whole.sizes),
    )
    changes = not is_one_outcome and changing(visits.x[:, whole.rows], whole).any()
    return equations._replace(effects_may_differ=bool(changes))


def _solved(between: Likelihood, peak: Peak, within: Within, sizes: np.ndarray) -> Equations | None:
    """None if a climb fails.

    The trend's curvature is upward, and would let a climb run away. So each round takes only its
    score, and the step is lengthened afterwards.
    """
    visits, plan, chunks = within.visits, within.plan, within.chunks
    for _ in range(_MOST_ROUNDS):
        trend = Trend.of(between, visits, plan, chunks, within.theta)
        worth, weight = _weights(sizes, plan.is_even, *within.variances(peak.degrees_of_freedom))
        quadratic = within.expansion.times(weight)
        quadratic = replace(quadratic, score=quadratic.score + worth * trend.score)
        likelihood = Reweighted.of(between, worth, quadratic)
        peak = find_peak(likelihood, start=peak)
        if not peak.status.converged:
            return None
        magnified = trend.magnification(worth * peak.gaussian.covariance)
        step = (peak.expansion.theta - within.theta) @ magnified
        if step @ peak.expansion.information @ step < _SETTLED:
            break
        within = Within(between, visits, plan, chunks, within.theta + step)

    def patient_scores(theta: Array) -> Iterator[Array]:
        within_there = Within(between, visits, plan, chunks, theta)
        trend_there = Trend.of(between, visits, plan, chunks, theta)
        for index, scores in enumerate(_between_scores(between, chunks, theta)):
            adjusted = worth * (scores + trend_there.patient_scores(index))
            yield magnified @ (adjusted + weight * within_there.patient_scores(index))

    return Equations(likelihood, peak, patient_scores, len(sizes), plan.informing)


def _between_scores(between: Likelihood, chunks: list[Chunk], theta: Array) -> Iterator[Array]:
    return (chunk.sums(between.take(chunk.rows).row_scores(theta)) for chunk in chunks)


def _weights(sizes: np.ndarray, is_even: bool, within: float, among: float) -> tuple[float, float]:
    """κ, and a m̄ - κ. Each makes its part's information equal to the variance of its score."""
    correlation = 1 - within / (within + among)
    worth = 1 / np.mean((1 + (sizes - 1) * correlation) / sizes)
    shares = 1 / np.maximum(sizes - is_even, 1)
    usual_size = (sizes - 1) @ shares / ((sizes - 1) @ shares**2)
    return float(worth), float(max(usual_size / within - worth, 0))
