"""The one model: an outcome, and the terms of its linear predictors.

    τ_b ~ its prior, for each block b of coefficients
    θ_b ~ Normal(0, τ_b²)
    y   ~ outcome(η),  η = (f(x; θ) for each linear predictor, any drifts, the shared parameters)

`Model.generate` is this in NumPyro; NUTS samples it with what `sampled.py` adds. Newton's method
climbs the same density through `blocks` and `eta`, with NumPy's products in place of JAX's.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..deferred import dist, jax, jnp, numpyro
from ..outcomes.outcome import Outcome
from ..terms.formula import Formula
from ..terms.priors import ABSENT, ScalePrior


class Rows(NamedTuple):
    """What a model is fitted to. `y` is on the distribution's scale."""

    x: Array
    y: Array
    weights: Array

    def take(self, rows: Indices | slice) -> Rows:
        return Rows(self.x[:, rows], self.y[:, rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Block:
    """Parameters that share a prior scale."""

    indices: Indices
    prior: ScalePrior
    terms: tuple[int, ...] = ()
    """Their places in the formula. A drift's block has none, nor has one of shared parameters."""


@dataclass(frozen=True, eq=False)
class Model:
    """θ holds the parameters behind each row of η in turn: `spans` says where."""

    outcome: Outcome
    formula: Formula

    @cached_property
    def coefficient_spans(self) -> list[slice]:
        """The formula's coefficients, once for each linear predictor."""
        return _spans(0, self.formula.size, self.outcome.linear_predictors)

    def coefficient_indices(self, columns: slice) -> Indices:
        """The places in θ of these columns of the design, for each linear predictor in turn."""
        starts = np.array([span.start for span in self.coefficient_spans])
        return _indices(starts, range(columns.start, columns.stop))

    @cached_property
    def drift_spans(self) -> list[slice]:
        """The drifting slopes' coefficients, once for each linear predictor and drift."""
        count = self.outcome.linear_predictors * self.outcome.drifts
        return _spans(self.coefficient_spans[-1].stop, len(self.formula.drifting_columns), count)

    @property
    def varying_spans(self) -> list[slice]:
        """For the rows of η that differ between patients."""
        return self.coefficient_spans + self.drift_spans

    @property
    def coefficient_count(self) -> int:
        return self.varying_spans[-1].stop

    @cached_property
    def shared_spans(self) -> list[slice]:
        count = sum(size for size, _ in self.outcome.shared_blocks)
        return _spans(self.coefficient_count, 1, count)

    @property
    def spans(self) -> list[slice]:
        return self.varying_spans + self.shared_spans

    @property
    def size(self) -> int:
        return self.spans[-1].stop

    @cached_property
    def blocks(self) -> list[Block]:
        """Every parameter is in one."""
        offsets = np.array([span.start for span in self.coefficient_spans])
        groups = offsets[None] if self.outcome.shares_scales else offsets[:, None]
        # By a prior that terms share, or else by where the block starts.
        columns: dict[ScalePrior | int, list[int]] = defaultdict(list)
        places: dict[ScalePrior | int, list[int]] = defaultdict(list)
        priors = {}
        start = 0
        for place, term in enumerate(self.formula.terms):
            for size, prior in term.blocks:
                key = prior if prior.is_shared else start
                columns[key] += range(start, start + size)
                places[key].append(place)
                priors[key] = prior
                start += size
        blocks = [
            Block(_indices(group, columns[key]), prior, tuple(places[key]))
            for key, prior in priors.items()
            for group in groups
        ]
        blocks += self.drift_blocks.values()
        start = self.coefficient_count
        for size, prior in self.outcome.shared_blocks:
            blocks.append(Block(np.arange(start, start + size), prior))
            start += size
        return blocks

    @cached_property
    def drift_blocks(self) -> dict[tuple[int, int], Block]:
        """By linear predictor, and by the predictor whose slope drifts."""
        starts = np.array([span.start for span in self.drift_spans], np.intp)
        blocks = {}
        for row, offsets in enumerate(starts.reshape(self.outcome.linear_predictors, -1)):
            for slope in self.formula.drifting:
                own = range(slope.size)
                blocks[row, slope.predictor] = Block(_indices(offsets, own), slope.prior)
                offsets = offsets + slope.size
        return blocks

    @cached_property
    def learned_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.prior.is_learned]

    @property
    def median_scales(self) -> Array:
        """For each parameter, the median τ of its block."""
        scales = np.empty(self.size)
        for block in self.blocks:
            scales[block.indices] = block.prior.median
        return scales

    def start(self, seed: int) -> Array:
        rng = np.random.default_rng(seed)
        coefficients = [self.formula.start(rng) for _ in self.coefficient_spans]
        others = np.zeros(self.size - self.coefficient_spans[-1].stop)
        return np.concatenate([*coefficients, others])

    def eta(self, theta: Any, design: Any) -> Any:
        """From NumPy or JAX parameters."""
        values = [self.formula.value(theta[span], design) for span in self.coefficient_spans]
        return self._completed(values, theta, design[self.formula.drifting_columns])

    def linearised(self, theta: Array, design: Array) -> tuple[Array, list[Array]]:
        """η, and for each of its rows the derivative in the parameters of that row's span."""
        parts = [self.formula.linearised(theta[span], design) for span in self.coefficient_spans]
        drifting = design[self.formula.drifting_columns]
        jacobians = [jacobian for _, jacobian in parts]
        jacobians += [drifting] * len(self.drift_spans)
        jacobians += [np.ones((1, design.shape[1]))] * len(self.shared_spans)
        return self._completed([value for value, _ in parts], theta, drifting), jacobians

    def _completed(self, linear_predictors: list[Any], theta: Any, drifting: Any) -> Any:
        arrays = theta.__array_namespace__()
        rows = linear_predictors + [theta[span] @ drifting for span in self.drift_spans]
        rows += [arrays.broadcast_to(theta[span], rows[0].shape) for span in self.shared_spans]
        return rows[0][None] if len(rows) == 1 else arrays.stack(rows)

    def scales(self, scale_scores: Any) -> Any:
        """Each parameter's τ, given a standard Normal score for each of the `learned_blocks`.

        τ is the prior's quantile at that score. The lowest scores mean that the term is absent, so
        presence is sampled too, with no discrete variable.
        """
        blocks = self.learned_blocks
        if not blocks:
            return jnp.asarray(self.median_scales)
        medians = np.array([block.prior.median for block in blocks])
        spreads = np.array([block.prior.spread for block in blocks])
        presences = np.array([block.prior.presence for block in blocks])
        ndtr, ndtri = jax.scipy.special.ndtr, jax.scipy.special.ndtri
        upper_tails = ndtr(-scale_scores) / presences
        if_present = medians * jnp.exp(-spreads * ndtri(jnp.clip(upper_tails, 1e-15, 1 - 1e-15)))
        learned = jnp.where(upper_tails < 1, if_present, ABSENT)

        positions = np.full(self.size, -1)
        for position, block in enumerate(blocks):
            positions[block.indices] = position
        return jnp.where(positions < 0, self.median_scales, learned[positions])

    def generate(self, design: Any, y: Any = None, weights: Any = 1.0, site: str = "y") -> Any:
        """The NumPyro model. It returns the outcome's distribution for each patient."""
        return self.observe(self.sample_theta(), design, y, weights, site)

    def sample_theta(self) -> Any:
        scale_scores = None
        if self.learned_blocks:
            standard = dist.Normal(jnp.zeros(len(self.learned_blocks)), 1.0, validate_args=False)
            scale_scores = numpyro.sample("scale_scores", standard.to_event(1))
        scales = self.scales(scale_scores)
        return numpyro.sample("theta", dist.Normal(0.0, scales, validate_args=False).to_event(1))

    def observe(self, theta: Any, design: Any, y: Any, weights: Any, site: str = "y") -> Any:
        eta = self.eta(theta, design)
        if y is None:
            distribution = self.outcome.distribution(eta)
        else:
            distribution = self.outcome.row_distribution(eta, y[1:])
        with numpyro.plate("patients", design.shape[1]), numpyro.handlers.scale(scale=weights):
            numpyro.sample(site, distribution, obs=None if y is None else y[0])
        return distribution


def _spans(start: int, size: int, count: int) -> list[slice]:
    return [slice(start + index * size, start + (index + 1) * size) for index in range(count)]


def _indices(starts: Indices, places: Sequence[int]) -> Indices:
    """Of these places after each start."""
    return np.add.outer(starts, places).ravel()
