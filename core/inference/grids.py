"""The outcome's link at every patient, treatment and particle."""

import numpy as np

from ..arrays import Array
from ..models.functions import Basis
from .particles import Particles
from .regression import Regression


class Rows:
    """One row for each combination."""

    def __init__(self, link: Regression, x: Array) -> None:
        self.model, self.shape = link.model, x.shape[1:]
        self.features = link.function.features(x.reshape(len(x), -1))

    def channels(self, theta: Array) -> Array:
        return self.model.channels(theta, self.features).reshape(-1, *self.shape)

    def pull(self, theta: Array, weights: Array) -> Array:
        """The gradient in θ of the channels' weighted sum over particles."""
        jacobians = self.model.jacobians(theta, self.features)
        parts = [
            np.einsum("putm,utm->put", jacobian.reshape(-1, *self.shape), weight)
            for jacobian, weight in zip(jacobians, weights, strict=True)
        ]
        return np.moveaxis(np.concatenate(parts) if len(parts) > 1 else parts[0], 0, -1)


class Crossed:
    """The same for a basis, where each feature is the treatment's factor times the rest's."""

    def __init__(self, link: Regression, basis: Basis, x: Array, column: int, tried: Array) -> None:
        self.model, (inputs, patients, _) = link.model, x.shape
        own = basis.features(np.broadcast_to(tried.ravel(), (inputs, tried.size)), {column})
        rest = basis.features(x.reshape(inputs, -1), set(range(inputs)) - {column})
        self.own = own.T.reshape(patients, -1, basis.size)
        self.rest = np.ascontiguousarray(rest.reshape(basis.size, patients, -1).swapaxes(0, 1))

    def channels(self, theta: Array) -> Array:
        spans, outputs = self.model.spans, self.model.likelihood.outputs
        z = [(self.own * theta[span]) @ self.rest for span in spans[:outputs]]
        return np.stack(z + [np.broadcast_to(theta[span], z[0].shape) for span in spans[outputs:]])

    def pull(self, theta: Array, weights: Array) -> Array:
        outputs = self.model.likelihood.outputs
        parts = [self.own * (weight @ self.rest.swapaxes(1, 2)) for weight in weights[:outputs]]
        shared = [weight.sum(axis=-1, keepdims=True) for weight in weights[outputs:]]
        return np.concatenate(parts + shared, axis=-1)


def lay_out(
    link: Regression, particles: Particles, column: int | None, treatments: Array | None
) -> Rows | Crossed:
    x = particles.values
    if treatments is None or column is None:
        return Rows(link, x[:, :, None])
    if isinstance(link.function, Basis) and x.shape[2] > 1:
        return Crossed(link, link.function, x, column, treatments)
    x = np.repeat(x[:, :, None], treatments.shape[1], axis=2)
    x[column] = treatments[:, :, None]
    return Rows(link, x)
