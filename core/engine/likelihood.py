"""The log-likelihood of a set of rows, to second order in θ.

With J the derivative of η in θ, and g and W the gradient and curvature of each row's log-density
in η, the score is Jᵀg and the information is JᵀWJ. That is exact where f is linear in θ, and
Gauss and Newton's approximation for a network.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Indices
from ..outcomes.compiled import BLOCK_ROWS
from ..parallel import each
from .model import Model, Rows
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


@dataclass(frozen=True, eq=False)
class Likelihood:
    model: Model
    rows: Rows
    penalised: bool
    """Whether the model's priors will be added to it."""

    @property
    def row_count(self) -> int:
        return len(self.rows.weights)

    @cached_property
    def patients(self) -> float:
        return float(self.rows.weights.sum())

    def take(self, rows: Indices | slice) -> Likelihood:
        return replace(self, rows=self.rows.take(rows))

    def expand(self, theta: Array) -> Expansion:
        # The shares do not depend on the machine, so neither does the order of the sums.
        count = min(len(self._starts), 4) if self.row_count > 4 * BLOCK_ROWS else 1
        shares = [self._starts[first::count] for first in range(count)]
        parts = each(lambda starts: self._sum_over(starts, theta), shares)
        score = np.sum([part.score for part in parts], axis=0)
        information = np.sum([part.information for part in parts], axis=0)
        coupling = None
        if self.penalised:
            information, coupling = set_apart(self.model, information, score)
        return Expansion(theta, sum(part.value for part in parts), score, information, coupling)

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
        spans = model.varying_spans
        varying = len(spans)
        shared = slice(model.coefficient_count, None)
        value = 0.0
        score = np.zeros(model.size)
        information = np.zeros((model.size, model.size))
        with np.errstate(all="ignore"):
            for chunk, design in self.designs(starts):
                eta, jacobians = model.linearised(theta, design)
                _, y, weights = self.rows.take(chunk)
                density = model.outcome.weighted_derivatives(eta, y, weights)
                value += density.log_likelihood
                for i, jacobian in enumerate(jacobians[:varying]):
                    score[spans[i]] += jacobian @ density.gradient[i]
                    information[shared, spans[i]] += density.curvature[i, varying:] @ jacobian.T
                    for j, curvature in enumerate(density.curvature[i, : i + 1]):
                        if j == i or curvature.any():
                            part = _weighted_product(jacobian, curvature, jacobians[j])
                            information[spans[i], spans[j]] += part
                score[shared] += density.gradient[varying:].sum(axis=1)
                information[shared, shared] += density.shared_curvature
        information = np.where(np.tri(model.size, dtype=bool), information, information.T)
        return Expansion(theta, value, score, information)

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


def _weighted_product(left: Array, weights: Array, right: Array) -> Array:
    if left is right and len(left) > 8 and weights.min() >= 0:
        scaled = left * np.sqrt(weights)
        return scaled @ scaled.T  # BLAS then computes only one triangle.
    return (left * weights) @ right.T if len(left) <= len(right) else left @ (right * weights).T
