"""The log-likelihood of a set of rows, to second order in the parameters.

The parameters are the function's, once for each output of the likelihood, then the extras.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Indices
from ..models.compiled import BLOCK
from ..models.functions import Function
from ..models.likelihoods import Likelihood
from ..parallel import each

_MOST_KEPT = 80_000_000
"""Features beyond this many numbers are computed again on each pass, to bound memory."""


@dataclass(frozen=True)
class Model:
    """A likelihood times a function."""

    likelihood: Likelihood
    function: Function

    @cached_property
    def spans(self) -> list[slice]:
        """The parameters behind each channel."""
        size, outputs = self.function.size, self.likelihood.outputs
        extras = range(outputs * size, outputs * size + len(self.likelihood.extras))
        own = [slice(output * size, (output + 1) * size) for output in range(outputs)]
        return own + [slice(extra, extra + 1) for extra in extras]

    @property
    def size(self) -> int:
        return self.spans[-1].stop

    def channels(self, theta: Any, features: Any) -> Any:
        """The likelihood's `z`, from NumPy or JAX parameters."""
        arrays, outputs = theta.__array_namespace__(), self.likelihood.outputs
        own = [self.function.value(theta[span], features) for span in self.spans[:outputs]]
        shared = [arrays.broadcast_to(theta[span], own[0].shape) for span in self.spans[outputs:]]
        return arrays.stack(own + shared) if shared or outputs > 1 else own[0][None]

    def jacobians(self, theta: Array, features: Array) -> list[Array]:
        """For each channel, its derivative in the parameters of its span."""
        outputs = self.likelihood.outputs
        own = [self.function.jacobian(theta[span], features) for span in self.spans[:outputs]]
        return own + [np.ones((1, features.shape[1])) for _ in self.likelihood.extras]


@dataclass(frozen=True)
class Expansion:
    log_likelihood: float
    score: Array
    information: Array


@dataclass(frozen=True)
class Objective:
    model: Model
    x: Array
    y: Array
    weights: Array

    def take(self, rows: Indices | slice) -> "Objective":
        return Objective(self.model, self.x[:, rows], self.y[rows], self.weights[rows])

    def blocks(self, share: range | None = None) -> Iterator[tuple[slice, Array]]:
        """The rows a block at a time, with their features."""
        for start in self._starts if share is None else share:
            rows = slice(start, start + self._starts.step)
            features = self._kept.get(start)
            if features is None:
                features = self.model.function.features(self.x[:, rows])
                if start * len(features) < _MOST_KEPT:
                    self._kept[start] = features
            yield rows, features

    def expand(self, theta: Array) -> Expansion:
        """The information is JᵀWJ: exact for a basis, and Gauss-Newton's for a network."""
        # The shares do not depend on the machine, so neither does the order of the sums.
        count = min(len(self._starts), 4) if len(self.y) > 4 * BLOCK else 1
        shares = [self._starts[first::count] for first in range(count)]
        parts = each(lambda share: self._expand(theta, share), shares)
        return Expansion(*map(sum, zip(*parts, strict=True)))  # type: ignore[arg-type]

    def _expand(self, theta: Array, share: range) -> tuple[float, Array, Array]:
        model, spans = self.model, self.model.spans
        total, score, information = 0.0, np.zeros(model.size), np.zeros((model.size, model.size))
        with np.errstate(all="ignore"):
            for rows, features in self.blocks(share):
                weights, jacobians = self.weights[rows], model.jacobians(theta, features)
                z = model.channels(theta, features)
                density, gradient, curvature = model.likelihood.derivatives(z, self.y[rows])
                total += float(density @ weights)
                for a, jacobian in enumerate(jacobians):
                    score[spans[a]] += jacobian @ (gradient[a] * weights)
                    for b in range(a + 1):
                        block = _weighted(jacobian, curvature[a, b] * weights, jacobians[b])
                        information[spans[a], spans[b]] += block
                        if b < a:
                            information[spans[b], spans[a]] += block.T
        return total, score, information

    @cached_property
    def _starts(self) -> range:
        """A block's features should about fit in a core's cache."""
        return range(0, len(self.y), BLOCK * int(np.clip(64 // self.model.function.size, 1, 8)))

    @cached_property
    def _kept(self) -> dict[int, Array]:
        return {}


def _weighted(left: Array, weights: Array, right: Array) -> Array:
    if left is right and len(left) > 8 and weights.min() >= 0:
        scaled = left * np.sqrt(weights)
        return scaled @ scaled.T  # BLAS then computes only one triangle.
    return (left * weights) @ right.T
