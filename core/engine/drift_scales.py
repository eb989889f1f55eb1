"""The evidence on each drift's scale, held against the real likelihood.

A drift acts on a log. Where a group has nobody in some grade, closing that gap gains a little and
then no more, but the quadratic foresees a gain without end. Vast scales would then get weight.
"""

from dataclasses import replace

import numpy as np

from .likelihood import Likelihood
from .peak import Peak
from .scales import Evidence

_LEAST_SCATTER = 0.2
"""Of a drift's mean over its scales. With less, the quadratic is near enough."""


def checked_evidence(likelihood: Likelihood, peak: Peak) -> list[Evidence]:
    """On every learned block. Only a drift's is ever changed."""
    model = likelihood.model
    evidence = [Evidence.about(block, peak.gaussian) for block in model.learned_blocks]
    return [
        _less_unearned(found, likelihood, peak)
        if found.block in model.drift_blocks.values()
        and found.scatter(found.weights).trace() > _LEAST_SCATTER**2
        else found
        for found in evidence
    ]


def _less_unearned(evidence: Evidence, likelihood: Likelihood, peak: Peak) -> Evidence:
    """Each scale loses whatever the likelihood lacks of the quadratic, at that scale's mean."""
    moves = evidence.data_scores * evidence.conditional_variances - evidence.means
    steps = moves @ evidence.regression(peak.gaussian).T
    logs = evidence.log_marginal_likelihoods.copy()
    for scale in np.argsort(-np.linalg.norm(moves, axis=1)):
        if np.linalg.norm(moves[scale]) < _LEAST_SCATTER:
            break
        with np.errstate(all="ignore"):
            real = likelihood.expand(peak.gaussian.mean + steps[scale]).value
        shortfall = peak.expansion.moved(steps[scale]).value - real
        logs[scale] -= max(shortfall, 0) if np.isfinite(shortfall) else np.inf
    return replace(evidence, log_marginal_likelihoods=logs)
