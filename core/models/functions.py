"""The two forms that f(x; θ) takes: a weighted sum of fixed features, and a network.

`value` takes NumPy or JAX parameters, so one definition serves Newton's method and NUTS.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from msgspec import Struct

from ..arrays import Array
from .margins import Margin


class Block(Struct, frozen=True):
    """Parameters that share a prior scale."""

    kind: str
    start: int
    stop: int
    inputs: tuple[int, ...] = ()


class Basis(Struct, frozen=True, tag="basis"):
    """f = θ · features. The features are 1, the margins' functions, and products of two of them."""

    margins: tuple[Margin, ...]
    products: tuple[tuple[int, int], ...]
    blocks: tuple[Block, ...]

    @property
    def size(self) -> int:
        return self.blocks[-1].stop

    def features(self, x: Array, only: Collection[int] | None = None) -> Array:
        """With `only`, the factor of each feature that those inputs contribute."""
        features = np.empty((self.size, x.shape[1]))
        features[0], row = 1, 1
        for index, margin in enumerate(self.margins):
            features[row : row + margin.size] = (
                margin(x[index]) if only is None or index in only else 1
            )
            row += margin.size
        for product, (left, right) in zip(features[row:], self.products, strict=True):
            np.multiply(features[left], features[right], out=product)
        return features

    def value(self, theta: Any, features: Any) -> Any:
        return theta @ features

    def jacobian(self, theta: Array, features: Array) -> Array:
        return features

    def start(self, rng: np.random.Generator) -> Array:
        return np.zeros(self.size)


class Network(Struct, frozen=True, tag="network"):
    """f = θ · inputs + v · tanh(W inputs): a line, and one hidden layer for what it misses."""

    inputs: Basis
    hidden: int

    @property
    def size(self) -> int:
        return self.inputs.size + self.hidden * (1 + self.inputs.size)

    @property
    def blocks(self) -> tuple[Block, ...]:
        first = self.inputs.size + self.hidden
        layers = Block("output", self.inputs.size, first), Block("input", first, self.size)
        return self.inputs.blocks + layers

    def features(self, x: Array) -> Array:
        return self.inputs.features(x)

    def value(self, theta: Any, features: Any) -> Any:
        line, output, units = self._layers(theta, features)
        return line @ features + output @ units

    def jacobian(self, theta: Array, features: Array) -> Array:
        _, output, units = self._layers(theta, features)
        slopes = output[:, None] * (1 - units * units)
        inner = slopes[:, None] * (features * self._gain[:, None])
        return np.concatenate([features, units, inner.reshape(-1, features.shape[1])])

    def start(self, rng: np.random.Generator) -> Array:
        theta = rng.normal(size=self.size)
        theta[: self.inputs.size + self.hidden] *= 0.1
        return theta

    @property
    def _gain(self) -> Array:
        """Keeps a unit's input about the same size however many predictors there are."""
        return np.array([1.0] + [np.sqrt(2 / (self.inputs.size - 1))] * (self.inputs.size - 1))

    def _layers(self, theta: Any, features: Any) -> tuple[Any, Any, Any]:
        width, first = self.inputs.size, self.inputs.size + self.hidden
        inner = theta[first:].reshape(self.hidden, width) * self._gain
        return theta[:width], theta[width:first], theta.__array_namespace__().tanh(inner @ features)


Function = Basis | Network
