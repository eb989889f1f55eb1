"""Learning each block's prior scale τ, and integrating over it.

Take the log-likelihood as quadratic and the other blocks' scales as given. Along each eigenvector
of a block's posterior covariance the data then have a precision s and a score q, and

    θ | τ, y ~ Normal(q / (s + τ⁻²), 1 / (s + τ⁻²))
    log p(y | τ) = ½ Σ [ q² / (s + τ⁻²) - log(1 + τ² s) ] + constant.

That times the prior gives the posterior chance of every τ on a grid, absence included.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..terms.priors import SCALES, ScalePrior
from .algebra import inverse, solve
from .model import Block

_PRECISIONS = SCALES[:, None] ** -2.0
_LOG_PRECISIONS = np.log(_PRECISIONS[:, 0])


class Gaussian(NamedTuple):
    """The posterior of θ, given a prior precision for each parameter."""

    mean: Array
    covariance: Array
    prior_precision: Array


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the data say about one block, along the eigenvectors of its posterior covariance."""

    block: Block
    directions: Array
    means: Array
    variances: Array
    """These two are the posterior's, at the block's present scale."""
    data_precisions: Array
    data_scores: Array
    conditional_variances: Array
    """1 / (s + τ⁻²), by scale and direction."""
    log_marginal_likelihoods: Array

    @classmethod
    def about(cls, block: Block, posterior: Gaussian) -> Evidence:
        indices = block.indices
        covariance = posterior.covariance[indices[:, None], indices]
        precision = posterior.prior_precision[indices[0]]
        return cls.of_marginal(block, posterior.mean[indices], covariance, precision)

    @classmethod
    def of_marginal(
        cls, block: Block, mean: Array, covariance: Array, precision: float
    ) -> Evidence:
        """Divide the block's prior, which has that `precision`, out of its posterior."""
        # Divide and conquer is many times quicker for hundreds of sites, and slower for a curve.
        decompose = lapack.dsyev if len(mean) < 32 else lapack.dsyevd
        variances, directions, _ = decompose(covariance)
        variances = np.maximum(variances, 1e-14 / precision)
        means = mean @ directions
        data_precisions = np.maximum(1 / variances - precision, 1e-9 * precision)
        data_scores = means / variances
        conditional_variances = 1 / (data_precisions + _PRECISIONS)
        complexities = np.log1p(data_precisions / _PRECISIONS).sum(axis=1)
        return cls(
            block=block,
            directions=directions,
            means=means,
            variances=variances,
            data_precisions=data_precisions,
            data_scores=data_scores,
            conditional_variances=conditional_variances,
            log_marginal_likelihoods=0.5 * (conditional_variances @ data_scores**2 - complexities),
        )

    def weights_under(self, prior: ScalePrior) -> Array:
        """The posterior chance of each of `SCALES`."""
        log_posterior = self.log_marginal_likelihoods + prior.log_weights
        weights = np.exp(log_posterior - log_posterior.max())
        return weights / weights.sum()

    @cached_property
    def weights(self) -> Array:
        return self.weights_under(self.block.prior)

    @cached_property
    def offsets(self) -> Array:
        """E[θ | τ] - E[θ], by scale and direction."""
        means = self.data_scores * self.conditional_variances
        return means - self.weights @ means

    @property
    def presence(self) -> float:
        return float(1 - self.weights[0])

    def matching_precision(self) -> float:
        """The one τ⁻² whose effective degrees of freedom, Σ s / (s + τ⁻²), are the average ones."""
        freedom = self.conditional_variances @ self.data_precisions
        average = self.weights @ freedom
        return float(np.exp(np.interp(np.log(average), np.log(freedom), _LOG_PRECISIONS)))

    def averaged_precision(self, weights: Array, undersmoothing: float = 1.0) -> Array:
        """The prior precision P that shrinks each direction as the average over τ does.

        It solves 1 / (s + P) = E[1 / (s + τ⁻²)], and so gives E[θ] and E[Var(θ | τ)] exactly.
        """
        precisions = _PRECISIONS / undersmoothing**2
        variances = 1 / (self.data_precisions + precisions)
        matched = (weights @ (precisions * variances)) / (weights @ variances)
        return (self.directions * matched) @ self.directions.T

    def squared_errors(self, prior: ScalePrior, undersmoothing: float) -> Array:
        """The estimate's mean squared error along each direction, if `prior` is the right one."""
        variances = 1 / (self.data_precisions + _PRECISIONS / undersmoothing**2)
        return self.weights_under(prior) @ (variances + self.offsets**2)

    def regression(self, posterior: Gaussian) -> Array:
        """How far every parameter moves when the block moves by 1 along each of its directions."""
        return posterior.covariance[:, self.block.indices] @ self.directions / self.variances

    def scatter(self, weights: Array) -> Array:
        """The mean square over τ of E[θ | τ] - E[θ], by two directions."""
        return (self.offsets.T * weights) @ self.offsets


def learn_scales(blocks: Sequence[Block], posterior: Gaussian) -> Array:
    """New prior precisions. Each block in turn takes its `matching_precision`.

    A block must see the changes before it, each of low rank. As in Cholesky's method, they are
    applied to its own rows of the covariance when its turn comes, and never to the whole matrix.
    """
    precisions = posterior.prior_precision.copy()
    if not blocks:
        return precisions
    order = np.concatenate([block.indices for block in blocks])
    mean = posterior.mean[order]
    covariance = posterior.covariance[order[:, None], order]
    regressions = np.empty_like(covariance)
    changes_of_variance = np.empty(len(order))
    start = 0
    for block in blocks:
        size = len(block.indices)
        own = slice(start, start + size)
        earlier = regressions[:start, start:]
        changes = earlier[:, :size].T * changes_of_variance[:start]
        rows = covariance[own, start:] + changes @ earlier
        precision = precisions[block.indices[0]]
        evidence = Evidence.of_marginal(block, mean[own], rows[:, :size], precision)
        precisions[block.indices] = precision = evidence.matching_precision()

        variances = 1 / (evidence.data_precisions + precision)
        changes_of_variance[own] = variances - evidence.variances
        regressions[own, start:] = (evidence.directions / evidence.variances).T @ rows
        shifts = evidence.data_scores * variances - evidence.means
        mean[start:] += shifts @ regressions[own, start:]
        start += size
    return precisions


def integrate_scales(
    evidence: Sequence[Evidence], posterior: Gaussian, information: Array
) -> tuple[Array, Array]:
    """The mean and covariance of θ with the scales unknown.

    By the law of total variance, the covariance is E[Var(θ | τ)] + Var(E[θ | τ]). Only the first
    is undersmoothed. Where a prior has another for intervals, that one weighs the scales in both.
    """
    for_mean = np.diag(posterior.prior_precision)
    for_variance = for_mean.copy()
    regressions = [np.zeros((len(information), 0))]
    scattered = regressions.copy()
    for block_evidence in evidence:
        indices, prior = block_evidence.block.indices, block_evidence.block.prior
        cells = indices[:, None], indices
        for_mean[cells] = block_evidence.averaged_precision(block_evidence.weights)
        weights = block_evidence.weights
        if prior.for_intervals:
            weights = block_evidence.weights_under(prior.for_intervals)
        for_variance[cells] = block_evidence.averaged_precision(weights, prior.undersmoothing)
        regressions.append(block_evidence.regression(posterior))
        scattered.append(regressions[-1] @ block_evidence.scatter(weights))
    between = np.hstack(scattered) @ np.hstack(regressions).T
    change_of_pull = posterior.prior_precision * posterior.mean - for_mean @ posterior.mean
    mean = posterior.mean + solve(information + for_mean, change_of_pull)
    return mean, inverse(information + for_variance) + between


def contrast_root(evidence: Sequence[Evidence], posterior: Gaussian) -> Array:
    """C such that C Cᵀ is what a block's `for_contrasts` prior would add to the covariance."""
    columns = [np.zeros((len(posterior.mean), 0))]
    for block_evidence in evidence:
        prior = block_evidence.block.prior
        if wider := prior.for_contrasts:
            wanted = block_evidence.squared_errors(wider, wider.undersmoothing)
            had = block_evidence.squared_errors(prior.for_intervals or prior, prior.undersmoothing)
            lacking = np.maximum(wanted - had, 0)
            columns.append(block_evidence.regression(posterior) * np.sqrt(lacking))
    return np.hstack(columns)
