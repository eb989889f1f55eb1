"""The joint model: each optional measurement given what precedes it, then the outcome given all.

A model with no optional measurements is a chain of one link.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from msgspec import Struct

from ..arrays import Array, Indices, independent_rng
from ..models.variables import Response
from ..parallel import each
from .belief import Belief
from .grids import lay_out
from .particles import fill_in, most_particles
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
        order = []
        for pattern in np.unique(patterns) if len(unknown) else [0]:
            rows = np.flatnonzero(patterns == pattern)
            size = min(
                _MOST_CELLS // width,
                _MOST_PARTICLES // (max(width, 8) * most_particles(unknown[:, rows[0]])),
            )
            order += np.array_split(rows, -(-len(rows) // max(size, 1)))

        def summarised(some: Indices) -> Array:
            return summary(
                self.belief(x[:, some], None if treatments is None else treatments[some])
            )

        parts = each(summarised, order)
        result = np.concatenate(parts, axis=2)
        return result[:, :, np.argsort(np.concatenate(order))] if len(unknown) else result

    def simulate(self, x: Array, seed: int) -> Array:
        """`x` with its unknown measurements drawn, and a last row of drawn outcomes."""
        rng = independent_rng(seed)
        x = np.vstack([x, np.full(x.shape[1], np.nan)])
        links = (*self.measurements, self.outcome)
        for row, link in enumerate(links, start=len(x) - len(links)):
            z = link.model.channels(link.theta, link.function.features(x[list(link.inputs)]))
            drawn = link.response.likelihood.quantile(z, rng.random(x[row].shape))
            x[row] = np.where(np.isnan(x[row]), link.response.to_user(drawn), x[row])
        return x

    def belief(self, x: Array, treatments: Array | None = None) -> Belief:
        """For a few patients who all lack the same measurements."""
        link, particles = self.outcome, fill_in(self.measurements, x)
        grid = lay_out(link, particles, self.treatment, treatments)
        weights, response = particles.weights[:, None], link.response
        z = grid.channels(link.theta)
        means, slopes = _means(response, z)
        average = _Average(response, means, weights)
        centre, draws = average.centre, None
        if link.sampling:
            drawn = (_means(response, grid.channels(theta))[0] for theta in link.sampling.draws)
            draws = np.stack([_Average(response, own, weights).centre for own in drawn], axis=-1)
            centre = np.median(draws, axis=-1)

        def errors(index: int) -> Array:
            upstream = particles.loadings(average.by_log_weight[index]) if particles.scores else []
            if draws is None:
                gradient = grid.pull(link.theta, slopes[:, index] * average.by_mean[index])
                own = (gradient.reshape(-1, len(link.root)) @ link.root).reshape(gradient.shape)
                return np.concatenate([own, *upstream], axis=-1) if upstream else own
            own = draws[index] - centre[index, ..., None]
            rng = np.random.default_rng(0)
            return own + sum(
                more @ rng.normal(size=(more.shape[-1], own.shape[-1])) for more in upstream
            )

        def all_errors() -> Array:
            return (
                errors(0)[None]
                if len(means) == 1
                else np.stack([errors(i) for i in range(len(means))])
            )

        return Belief(
            response,
            centre,
            all_errors,
            draws is not None,
            link.bayesian,
            link.stretch,
            z,
            means,
            weights,
        )


def _means(response: Response, z: Array) -> tuple[Array, Array]:
    means, slopes = response.likelihood.mean_and_slopes(z.reshape(len(z), -1))
    return means.reshape(-1, *z.shape[1:]), slopes.reshape(len(z), -1, *z.shape[1:])


class _Average:
    """The linked average over particles, and its slopes in each one's mean and log-weight."""

    def __init__(self, response: Response, means: Array, weights: Array) -> None:
        self.means, self.weights = means, weights
        self.direct = means.shape[-1] == 1 or response.support == "real"
        if self.direct:
            self.centre = (means * weights).sum(axis=-1)
            return
        # Both tails are kept, since 1 - p has no digits left when p is nearly 1.
        odds = np.exp(np.clip(means, -300, 300))
        self.no = weights / (1 + odds)
        self.yes = self.no * odds
        self.all_yes, self.all_no = (own.sum(axis=-1, keepdims=True) for own in (self.yes, self.no))
        self.centre = np.log(self.all_yes / self.all_no)[..., 0]

    @cached_property
    def by_mean(self) -> Array:
        if self.direct:
            return np.broadcast_to(self.weights, self.means.shape)
        return self.yes * self.no / np.maximum(self.weights, 1e-300) / (self.all_yes * self.all_no)

    @cached_property
    def by_log_weight(self) -> Array:
        if self.direct:
            return self.weights * (self.means - self.centre[..., None])
        return self.yes / self.all_yes - self.no / self.all_no
