"""The likelihood of rows with gaps. Each is a mixture over some ways of filling them:

    p(y | what is known) = Σₘ wₘ p(y | xₘ; θ).

With πₘ each imputation's share of that sum, the score is Σ πₘ scoreₘ. The information is the
complete rows' less what the gaps hide, the variance of the score under π (Louis 1982). That is
taken in f alone, at the design that is expected before the outcome is seen, which keeps it positive
and costs one row in place of many: a row keeps the share r = 1 - Var(g) / E(W) of its information.

That is right on average over the outcome. Where gaps follow the outcome they can hide more, so the
slopes' intervals use Louis's formula in full wherever it gives less.

What a gap is expected to be was itself learned from the rows that have the column, and all gaps
share that error. With k gaps for each such row, a row is worth only r / (1 + (1 - r) k).
"""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Indices
from ...outcomes.compiled import Weighted
from ...terms.terms import Propensity, Slope
from ..algebra import without_downward_curvature
from ..likelihood import ChunkDerivatives, Expansion, Likelihood
from ..model import Model, Rows
from ..sampled import Mixtures, Sampled

_LEAST_KEPT = 0.02


class Imputations(NamedTuple):
    """For the rows that have gaps. Each has as many, a power of two."""

    rows: Indices
    x: Array
    """By variable, row and imputation."""
    log_weights: Array
    """By row and imputation. A row's weights add up to one."""
    blind: Array
    """As `x`, but drawn with no regard to the outcome, and so with equal weights."""
    odds: Array
    """For each row, k of the rarest column that it lacks."""

    def among(self, rows: Indices, total: int) -> Imputations:
        """For some of `total` rows, numbered anew."""
        places = np.full(total, -1)
        places[self.rows] = np.arange(len(self.rows))
        places = places[rows]
        kept = places[places >= 0]
        return Imputations(
            rows=np.flatnonzero(places >= 0),
            x=self.x[:, kept],
            log_weights=self.log_weights[kept],
            blind=self.blind[:, kept],
            odds=self.odds[kept],
        )


@dataclass(frozen=True, eq=False)
class WithGaps(Likelihood):
    """Its `rows` have their gaps filled in one way, which only their layout rests on."""

    imputations: Imputations

    @property
    def is_roughly_curved(self) -> bool:
        return True

    def take(self, rows: Indices | slice) -> Self:
        imputations = self.imputations.among(np.arange(self.row_count)[rows], self.row_count)
        return replace(self, rows=self.rows.take(rows), imputations=imputations)

    def total(self, theta: Array) -> Expansion:
        parts = (part for part in (self._complete, self._incomplete) if part.row_count)
        return reduce(Expansion.plus, (part.total(theta) for part in parts))

    def row_values(self, theta: Array) -> Array:
        values = np.empty(self.row_count)
        values[self._complete_rows] = self._complete.row_values(theta)
        log_weights = self.imputations.log_weights
        each = self._incomplete.row_values(theta).reshape(log_weights.shape)
        values[self.imputations.rows] = np.logaddexp.reduce(each + log_weights, axis=1)
        return values

    def row_scores(self, theta: Array) -> Array:
        scores = np.empty((self.model.size, self.row_count))
        scores[:, self._complete_rows] = self._complete.row_scores(theta)
        of_imputations = self._incomplete.row_scores(theta)
        by_row = of_imputations.reshape(len(scores), *self.imputations.log_weights.shape)
        scores[:, self.imputations.rows] = by_row.sum(axis=-1)
        return scores

    def unearned(self, theta: Array) -> Array:
        """The information that the climb assumed, and that an interval may not."""
        incomplete = self._incomplete
        assumed = incomplete.total(theta).information
        wary = replace(incomplete, is_wary=True).total(theta).information
        unearned = assumed - wary
        share_left = np.trace(wary) / max(np.trace(assumed), 1e-300)
        terms = zip(self.model.formula.terms, self.model.formula.spans, strict=True)
        columns = np.r_[0, *(span for term, span in terms if isinstance(term, Slope | Propensity))]
        for part, span in enumerate(self.model.coefficient_spans):
            cells = np.ix_(span.start + columns, span.start + columns)
            exact = incomplete.observed_information(theta, part, columns)
            unearned[cells] += share_left * without_downward_curvature(assumed[cells] - exact)
        return unearned

    def sampled(self) -> Sampled:
        imputations = self.imputations
        design, y, *_ = self._incomplete.sampled()
        mixtures = Mixtures(design, y, imputations.log_weights, self.rows.weights[imputations.rows])
        if self._complete.row_count:
            return self._complete.sampled()._replace(mixtures=mixtures)
        return Sampled(design[:, :1], y[:, :1], np.zeros(1), mixtures)  # A plate cannot be empty.

    @cached_property
    def _complete_rows(self) -> Indices:
        return np.delete(np.arange(self.row_count), self.imputations.rows)

    @cached_property
    def _complete(self) -> Likelihood:
        return Likelihood(self.model, self.rows.take(self._complete_rows), self.penalised)

    @cached_property
    def _incomplete(self) -> _Mixed:
        imputations = self.imputations
        repeated = np.repeat(imputations.rows, imputations.log_weights.shape[1])
        x = imputations.x.reshape(len(imputations.x), -1)
        each = Rows(x, self.rows.y[:, repeated], self.rows.weights[repeated])
        return _Mixed(self.model, each, self.penalised, imputations, expected_designs={})


@dataclass(frozen=True, eq=False)
class _Mixed(Likelihood):
    """Its `rows` are imputations. Those of one real row lie side by side, and in one chunk."""

    imputations: Imputations
    expected_designs: dict[int, Array]
    """Of the real rows, by the start of their chunk, as far as they have been needed."""
    is_wary: bool = False
    """Whether its information allows for the error that gaps share."""

    def observed_information(self, theta: Array, part: int, columns: Indices) -> Array:
        """By Louis's formula, for these columns of the design in one linear predictor."""
        information = np.zeros((len(columns), len(columns)))
        for chunk, design in self.designs():
            each, shares, _ = self._shares(self.model.eta(theta, design), chunk)
            weights = self.rows.weights[chunk]
            slopes, gradient = design[columns], each.gradient[part]
            curvature = weights * shares.ravel() * (each.curvature[part, part] - gradient**2)
            scores = _averaged(slopes * gradient, shares)
            information += (slopes * curvature) @ slopes.T
            information += (scores * weights[:: shares.shape[1]]) @ scores.T
        return information

    def _derivatives(self, theta: Array, chunk: slice, design: Array) -> ChunkDerivatives:
        eta, jacobians = self.model.linearised(theta, design)
        each, shares, log_densities = self._shares(eta, chunk)
        _, y, weights = self.rows.take(chunk)
        weights = weights[:: shares.shape[1]]
        kept = _share_kept(self.model, each.gradient, each.curvature, shares)
        if self.is_wary:
            kept = kept / (1 + (1 - kept) * self.imputations.odds[self._real(chunk)])
        for_curvature = ((weights * kept)[:, None] * shares).ravel()
        curved = self.model.outcome.weighted_derivatives(eta, y, for_curvature)
        density = curved._replace(
            gradient=each.gradient * (weights[:, None] * shares).ravel(),
            curvature=_averaged(curved.curvature, np.ones_like(shares)),
        )
        _, curving = self.model.linearised(theta, self._expected_design(self._real(chunk)))
        return ChunkDerivatives(float(log_densities @ weights), density, jacobians, curving)

    def _shares(self, eta: Array, chunk: slice) -> tuple[Weighted, Array, Array]:
        """Each imputation's derivatives; π, by row and imputation; and each row's log-density."""
        y = self.rows.y[:, chunk]
        each = self.model.outcome.weighted_derivatives(eta, y, np.ones(y.shape[1]))
        log_weights = self.imputations.log_weights[self._real(chunk)]
        log_parts = each.log_density.reshape(log_weights.shape) + log_weights
        highest = log_parts.max(axis=1)
        shares = np.exp(log_parts - highest[:, None])
        totals = shares.sum(axis=1)
        return each, shares / totals[:, None], highest + np.log(totals)

    def _real(self, chunk: slice) -> slice:
        count = self.imputations.log_weights.shape[1]
        return slice(chunk.start // count, chunk.stop // count)

    def _expected_design(self, real: slice) -> Array:
        if real.start not in self.expected_designs:
            x = self.imputations.blind[:, real]
            design = self.model.formula.design(x.reshape(len(x), -1))
            self.expected_designs[real.start] = design.reshape(-1, *x.shape[1:]).mean(axis=-1)
        return self.expected_designs[real.start]


def _share_kept(model: Model, gradient: Array, curvature: Array, shares: Array) -> Array:
    """Of each row's information."""
    count = model.outcome.linear_predictors
    gradient = gradient[:count]
    variances = _averaged(gradient**2, shares) - _averaged(gradient, shares) ** 2
    complete = _averaged(np.trace(curvature[:count, :count]), shares)
    return np.maximum(1 - variances.sum(axis=0) / np.maximum(complete, 1e-12), _LEAST_KEPT)


def _averaged(values: Array, shares: Array) -> Array:
    """Over each row's imputations, along the last axis."""
    return np.einsum("...rm,rm->...r", values.reshape(*values.shape[:-1], *shares.shape), shares)
