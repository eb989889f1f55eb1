"""Learning each block's prior scale from the marginal likelihood.

Take the log-likelihood as quadratic and the other blocks' scales as given. Along the eigenvectors
of a block's posterior covariance the data have precision s and score q, and a scale τ has

    log p(y | τ) = ½ Σ [ q² / (s + τ⁻²) - log(1 + τ² s) ] + constant.

That times the prior weighs every scale, absence included. The block then takes the scale whose
effective degrees of freedom, Σ τ² s / (1 + τ² s), equal their weighted average.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array, Indices
from ..models.priors import SCALES, Prior

_PRECISIONS = SCALES[:, None] ** -2.0
_LOG_PRECISIONS = np.log(_PRECISIONS[:, 0])


@dataclass(frozen=True)
class Group:
    """The parameters that share a scale, and its prior."""

    indices: Indices
    prior: Prior


@dataclass(frozen=True)
class _Weighing:
    variances: Array
    directions: Array
    position: Array
    """The posterior mean along `directions`."""
    data_precision: Array
    weights: Array

    @classmethod
    def of(cls, group: Group, columns: Array, mean: Array, precision: float) -> "_Weighing":
        variances, directions, _ = lapack.dsyev(columns[group.indices])
        variances = np.maximum(variances, 1e-14 / precision)
        position = mean[group.indices] @ directions
        data = np.maximum(1 / variances - precision, 1e-9 * precision)
        terms = (position / variances) ** 2 / (data + _PRECISIONS) - np.log1p(data / _PRECISIONS)
        evidence = 0.5 * terms.sum(axis=1) + group.prior.log_weights
        weights = np.exp(evidence - evidence.max())
        return cls(variances, directions, position, data, weights / weights.sum())


def rescale(groups: Sequence[Group], precision: Array, mean: Array, covariance: Array) -> None:
    """Update each group's prior precision in turn, and the Gaussian posterior with it, in place."""
    for group in groups:
        old, columns = precision[group.indices[0]], covariance[:, group.indices]
        block = _Weighing.of(group, columns, mean, old)
        freedom = (block.data_precision / (block.data_precision + _PRECISIONS)).sum(axis=1)
        new = np.exp(np.interp(np.log(block.weights @ freedom), np.log(freedom), _LOG_PRECISIONS))
        posterior = np.maximum(1 / block.variances - old, 0) + new
        change = (1 - 1 / (posterior * block.variances)) / block.variances
        reach = columns @ block.directions
        mean -= reach @ (change * block.position)
        covariance -= (reach * change) @ reach.T
        precision[group.indices] = new


def scale_uncertainty(
    groups: Sequence[Group], precision: Array, mean: Array, covariance: Array
) -> tuple[Array, Array]:
    """The covariance added by not knowing the scales, and each group's chance of being present."""
    relaxed, presence = np.zeros(len(mean)), np.empty(len(groups))
    for group in groups:
        relaxed[group.indices] = precision[group.indices] * (1 - group.prior.leeway**-2)
    added = np.zeros_like(covariance)
    if relaxed.any():
        added = np.linalg.solve(np.eye(len(mean)) - covariance * relaxed, covariance) - covariance
    for index, group in enumerate(groups):
        columns = covariance[:, group.indices]
        block = _Weighing.of(group, columns, mean, precision[group.indices[0]])
        means = block.position / block.variances / (block.data_precision + _PRECISIONS)
        spread = (means - block.weights @ means) * np.sqrt(block.weights)[:, None]
        # One scale cannot match the average variance along every direction at once.
        unmet = block.weights @ (1 / (block.data_precision + _PRECISIONS)) - block.variances
        spread = np.vstack([spread, np.diag(np.sqrt(np.maximum(unmet, 0)))])
        moves = (columns @ block.directions / block.variances) @ spread.T
        added += moves @ moves.T
        presence[index] = 1 - block.weights[0]
    return added, presence
