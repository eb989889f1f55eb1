"""The joint model: each optional measurement given what precedes it, then the outcome given all.

A model with no optional measurements is a chain of one link.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from scipy.special import expit

from ..models.arrays import Array
from ..models.functions import Basis
from ..models.variables import Response
from .belief import Belief
from .particles import Particles, fill_in, most_particles
from .regression import Regression

_MOST_CELLS = 4096
_MOST_PARTICLES = 500_000


class Chain(Struct, frozen=True):
    """Its `x` has a row for each predictor, then for each measurement with NaN where unknown."""

    measurements: tuple[Regression, ...]
    outcome: Regression
    treatment: int | None

    @property
    def converged(self) -> bool:
        return all(link.converged for link in (*self.measurements, self.outcome))

    def summarise(
        self, summary: Callable[[Belief], Array], x: Array, treatments: Array | None = None
    ) -> Array:
        """Summaries by (statistic, class, patient, treatment), computed a few patients at a time.

        `treatments` has a row of values to try for each patient; without it each has their own.
        """
        width = 1 if treatments is None else treatments.shape[1]
        unknown = np.isnan(x[len(x) - len(self.measurements) :])
        patterns = 2.0 ** np.arange(len(unknown)) @ unknown
        parts, order = [], []
        for pattern in np.unique(patterns) if len(unknown) else [0]:
            rows = np.flatnonzero(patterns == pattern)
            size = min(
                _MOST_CELLS // width,
                _MOST_PARTICLES // (max(width, 8) * most_particles(unknown[:, rows[0]])),
            )
            for start in range(0, len(rows), max(size, 1)):
                some = rows[start : start + max(size, 1)]
                tried = None if treatments is None else treatments[some]
                parts.append(summary(self._belief(x[:, some], tried)))
                order.append(some)
        result = np.concatenate(parts, axis=2)
        return result[:, :, np.argsort(np.concatenate(order))] if len(unknown) else result

    def simulate(self, x: Array, rng: np.random.Generator) -> Array:
        """`x` with its unknown measurements drawn, and a last row of drawn outcomes."""
        x = np.vstack([x, np.full(x.shape[1], np.nan)])
        links = (*self.measurements, self.outcome)
        for row, link in enumerate(links, start=len(x) - len(links)):
            z = link.model.channels(link.theta, link.function.features(x[list(link.inputs)]))
            drawn = link.response.likelihood.quantile(z, rng.uniform(size=x.shape[1]))
            x[row] = np.where(np.isnan(x[row]), link.response.to_user(drawn), x[row])
        return x

    def _belief(self, x: Array, treatments: Array | None) -> Belief:
        link, particles = self.outcome, fill_in(self.measurements, x)
        grid = _grid(link, particles, self.treatment, treatments)
        weights, response = particles.weights[:, None], link.response
        z = grid.channels(link.theta)
        means, slopes = _means(response, z)
        centre, pulls, influence = _average(response, means, weights)
        upstream = [particles.loadings(own) for own in influence]
        if link.sampling:
            drawn = (_means(response, grid.channels(theta))[0] for theta in link.sampling.draws)
            errors = np.stack([_average(response, own, weights)[0] for own in drawn], axis=-1)
            centre = np.median(errors, axis=-1)
            errors -= centre[..., None]
            if particles.scores:
                loadings = np.stack([np.concatenate(own, axis=-1) for own in upstream])
                noise = np.random.default_rng(0).normal(size=(loadings.shape[-1], errors.shape[-1]))
                errors += loadings @ noise
        else:
            by_class = []
            for index, others in enumerate(upstream):
                gradient = grid.pull(link.theta, slopes[:, index] * pulls[index])
                own = (gradient.reshape(-1, len(link.root)) @ link.root).reshape(gradient.shape)
                by_class.append(np.concatenate([own, *others], axis=-1) if others else own)
            errors = np.stack(by_class) if len(by_class) > 1 else by_class[0][None]
        middle = (means * weights).sum(axis=-1, keepdims=True)
        scatter = ((means - middle) ** 2 * weights).sum(axis=-1)
        return Belief(
            response,
            centre,
            errors,
            bool(link.sampling),
            link.bayesian,
            (z * weights).sum(-1),
            scatter,
        )


def _means(response: Response, z: Array) -> tuple[Array, Array]:
    means, slopes = response.likelihood.mean_and_slopes(z.reshape(len(z), -1))
    return means.reshape(-1, *z.shape[1:]), slopes.reshape(len(z), -1, *z.shape[1:])


def _average(response: Response, means: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The linked average over particles; its slope in each one's mean, and in its log-weight."""
    if means.shape[-1] == 1:
        return means[..., 0], np.ones_like(means), np.zeros_like(means)
    if response.support == "real":
        centre = (means * weights).sum(axis=-1, keepdims=True)
        return centre[..., 0], np.broadcast_to(weights, means.shape), weights * (means - centre)
    # Both tails are kept, since 1 - p has no digits left when p is nearly 1.
    means = np.clip(means, -300, 300)
    chance = expit(means)
    yes = weights * chance
    no = yes * np.exp(-means)
    all_yes, all_no = yes.sum(axis=-1, keepdims=True), no.sum(axis=-1, keepdims=True)
    centre = np.log(all_yes / all_no)[..., 0]
    return centre, no * chance / (all_yes * all_no), yes / all_yes - no / all_no


class _Rows:
    """The outcome link at every patient, treatment and particle, as one row each."""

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


class _Crossed:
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


def _grid(
    link: Regression, particles: Particles, column: int | None, treatments: Array | None
) -> _Rows | _Crossed:
    x = particles.values
    if treatments is None or column is None:
        return _Rows(link, x[:, :, None])
    if isinstance(link.function, Basis) and x.shape[2] > 1:
        return _Crossed(link, link.function, x, column, treatments)
    x = np.repeat(x[:, :, None], treatments.shape[1], axis=2)
    x[column] = treatments[:, :, None]
    return _Rows(link, x)
