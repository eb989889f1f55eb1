"""The log-likelihood of a set of rows, to second order in θ.

With J the derivative of η in θ, and g and W the gradient and curvature of each row's log-density
in η, the score is Jᵀg and the information is JᵀWJ. That is exact where f is linear in θ, and
Gauss and Newton's approximation for a network.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, Indices
from ..outcomes.compiled import BLOCK_ROWS, Weighted
from ..parallel import each
from .model import Model, Rows
from .sampled import Sampled
from .spread import set_apart

_MOST_KEPT = 80_000_000
"""Design matrices beyond this many numbers are computed again on each pass, to bound memory."""


@dataclass(frozen=True, eq=False)
class Expansion:
    """log L(θ + δ) ≈ value + score · δ - ½ δᵀ information δ."""

    theta: Array
    value: float
    score: Array
    information: Array
    spread_coupling: Array | None = None
    """What was taken out of the information, if the spread was set apart."""

    def moved(self, step: Array) -> Expansion:
        """The same quadratic about θ + step, with no pass over the rows."""
        change = self.information @ step
        return replace(
            self,
            theta=self.theta + step,
            value=self.value + float(step @ (self.score - change / 2)),
            score=self.score - change,
        )

    def plus(self, other: Expansion) -> Expansion:
        """With another about the same θ."""
        information = self.information + other.information
        return Expansion(
            self.theta, self.value + other.value, self.score + other.score, information
        )

    def times(self, factor: float) -> Expansion:
        return Expansion(
            self.theta, factor * self.value, factor * self.score, factor * self.information
        )

    @classmethod
    def flat(cls, theta: Array) -> Expansion:
        return cls(theta, 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta))))


class ChunkDerivatives(NamedTuple):
    log_likelihood: float
    density: Weighted
    jacobians: list[Array]
    """J, for each row of η, to go with the gradient."""
    curving: list[Array]
    """The same, to go with the curvature. They differ only for rows with gaps."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    model: Model
    rows: Rows
    penalised: bool
    """Whether the model's priors will be added to it."""

    @property
    def is_roughly_curved(self) -> bool:
        """Whether its information may be far from its curvature, so that a climb can crawl."""
        return False

    @property
    def row_count(self) -> int:
        return len(self.rows.weights)

    @cached_property
    def patients(self) -> float:
        return float(self.rows.weights.sum())

    def take(self, rows: Indices | slice) -> Self:
        return replace(self, rows=self.rows.take(rows))

    def for_model(self, model: Model) -> Likelihood:
        """The same rows under a model with more parameters."""
        return replace(self, model=model)

    def expand(self, theta: Array) -> Expansion:
        """As the climb takes it: under a prior, with any spread set apart."""
        total = self.total(theta)
        if not self.penalised:
            return total
        information, coupling = set_apart(self.model, total.information, total.score)
        return replace(total, information=information, spread_coupling=coupling)

    def total(self, theta: Array) -> Expansion:
        # The shares do not depend on the machine, so neither does the order of the sums.
        count = min(len(self._starts), 4) if self.row_count > 4 * BLOCK_ROWS else 1
        shares = [self._starts[first::count] for first in range(count)]
        return reduce(Expansion.plus, each(lambda starts: self._sum_over(starts, theta), shares))

    def plain_value(self, expansion: Expansion) -> float:
        """The log-likelihood there, with each patient counted once."""
        return expansion.value

    def row_values(self, theta: Array) -> Array:
        """Each row's log-density, with no weight."""
        values = np.empty(self.row_count)
        for chunk, design in self.designs():
            _, y, weights = self.rows.take(chunk)
            eta = self.model.eta(theta, design)
            values[chunk] = self.model.outcome.weighted_derivatives(eta, y, weights).log_density
        return values

    def row_scores(self, theta: Array) -> Array:
        """Each row's part of the score, by parameter and row."""
        scores = np.empty((self.model.size, self.row_count))
        for chunk, design in self.designs():
            found = self._derivatives(theta, chunk, design)
            parts = zip(self.model.spans, found.jacobians, found.density.gradient, strict=True)
            for span, jacobian, gradient in parts:
                np.multiply(jacobian, gradient, out=scores[span, chunk])
        return scores

    def sampled(self) -> Sampled:
        return Sampled(self.model.formula.design(self.rows.x), self.rows.y, self.rows.weights)

    def designs(self, starts: range | None = None) -> Iterator[tuple[slice, Array]]:
        """The rows a chunk at a time, with their design matrix."""
        for start in self._starts if starts is None else starts:
            chunk = slice(start, start + self._starts.step)
            design = self._kept.get(start)
            if design is None:
                x = self.rows.x[:, chunk]
                place = start // self._starts.step
                if place < len(self._room):
                    design = self.model.formula.design(x, out=self._room[place, :, : x.shape[1]])
                    self._kept[start] = design
                else:
                    design = self.model.formula.design(x)
            yield chunk, design

    def _sum_over(self, starts: range, theta: Array) -> Expansion:
        model = self.model
        value = 0.0
        score = np.zeros(model.size)
        information = np.zeros((model.size, model.size))
        with np.errstate(all="ignore"):
            for chunk, design in self.designs(starts):
                found = self._derivatives(theta, chunk, design)
                value += found.log_likelihood
                parts = zip(model.spans, found.jacobians, found.density.gradient, strict=True)
                for span, jacobian, gradient in parts:
                    score[span] += jacobian @ gradient
                _add_information(information, model, found.curving, found.density)
        information = np.where(np.tri(model.size, dtype=bool), information, information.T)
        return Expansion(theta, value, score, information)

    def _derivatives(self, theta: Array, chunk: slice, design: Array) -> ChunkDerivatives:
        eta, jacobians = self.model.linearised(theta, design)
        _, y, weights = self.rows.take(chunk)
        density = self.model.outcome.weighted_derivatives(eta, y, weights)
        return ChunkDerivatives(float(density.log_density @ weights), density, jacobians, jacobians)

    @cached_property
    def _starts(self) -> range:
        """A chunk's design matrix should about fit in a core's cache."""
        blocks = min(max(64 // self.model.formula.size, 1), 8)
        return range(0, self.row_count, BLOCK_ROWS * blocks)

    @cached_property
    def _room(self) -> Array:
        """For the kept designs. One allocation gets large pages, which are much quicker to fill."""
        width = self.model.formula.width
        rows = min(self._starts.step, self.row_count)
        return np.empty((min(len(self._starts), _MOST_KEPT // (width * rows)), width, rows))

    @cached_property
    def _kept(self) -> dict[int, Array]:
        return {}


def _add_information(
    information: Array, model: Model, jacobians: list[Array], density: Weighted
) -> None:
    """JᵀWJ, to its lower triangle."""
    spans = model.varying_spans
    shared = slice(model.coefficient_count, None)
    for i, jacobian in enumerate(jacobians[: len(spans)]):
        information[shared, spans[i]] += density.curvature[i, len(spans) :] @ jacobian.T
        for j, curvature in enumerate(density.curvature[i, : i + 1]):
            if j == i or curvature.any():
                information[spans[i], spans[j]] += _weighted_product(
                    jacobian, curvature, jacobians[j]
                )
    information[shared, shared] += density.shared_curvature


def _weighted_product(left: Array, weights: Array, right: Array) -> Array:
    if left is right and len(left) > 8 and weights.min() >= 0:
        scaled = left * np.sqrt(weights)
        return scaled @ scaled.T  # BLAS then computes only one triangle.
    return (left * weights) @ right.T if len(left) <= len(right) else left @ (right * weights).T
