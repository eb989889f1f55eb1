"""What a joint model says of a few patients, at each treatment asked about.

Each patient is a set of weighted particles, which stand for their unknown measurements. The mean
outcome is averaged over those. Its uncertainty has two sources: the outcome's own parameters, and
the parameters of the measurements' models, which decide where the particles lie.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Array, joined
from ..engine.regression import Regression
from ..intervals import RANGE_LEVEL, Range
from ..outcomes.compiled import LinkedMeans
from ..outcomes.links import Average
from ..outcomes.ranges import Predictive
from .estimate import Estimate
from .grids import Grid
from .particles import Particles
from .uncertainty import DeltaMethod, Draws, Uncertain


def normal_draws(rows: int, draws: int) -> Array:
    """Every patient and class gets the same."""
    return np.random.default_rng(0).normal(size=(rows, draws))


class Prediction:
    """Each part is computed when first asked for. A control is the grid's first treatment."""

    def __init__(
        self,
        regression: Regression,
        particles: Particles,
        grid: Grid,
        has_control: bool,
        for_ranges: Callable[[], Prediction] | None = None,
    ) -> None:
        self._for_ranges = for_ranges
        self._regression = regression
        self._outcome = regression.outcome
        self._particles = particles
        self._grid = grid
        self._asked = slice(1, None) if has_control else slice(None)
        self._weights = particles.weights[:, None]  # The same at every treatment.
        self._eta = grid.eta(regression.theta)  # It ends in (patient, treatment, particle).

    @cached_property
    def estimate(self) -> Estimate:
        return self._estimate(self._asked)

    @cached_property
    def control(self) -> Estimate:
        """For the same patients under the control treatment."""
        return self._estimate(slice(0, 1))

    @property
    def fitted_value(self) -> Array:
        """The mean at the fitted parameters, which is much quicker than an `estimate`."""
        return self._fitted[:, :, self._asked]

    @property
    def fitted_control(self) -> Array:
        """The same under the control, if there is one; or else `fitted_value` again."""
        if self._asked.start is None:
            return self._fitted
        return np.broadcast_to(self._fitted[:, :, :1], self.fitted_value.shape)

    @cached_property
    def _fitted(self) -> Array:
        return self._outcome.unlink(self._averaged(self._eta))

    def range(self, level: float = RANGE_LEVEL) -> Range | None:
        """Where that share of such patients' outcomes fall. None for an outcome with no range."""
        if self._for_ranges:
            return self._for_ranges().range(level)
        if not self._outcome.has_range:
            return None
        means = self._means.values
        deviations = means - self._over_particles(means)[..., None]
        parts = (
            self._over_particles(self._eta),
            self._linked.centre,
            self._linked.variance + self._over_particles(deviations**2),
            self._over_particles(self._means.slopes[0]),
        )
        eta, linked, variance, slopes = (
            part[:, :, self._asked].reshape(len(part), -1) for part in parts
        )
        predictive = Predictive(eta, linked, variance, slopes[0], self._regression.range_factor)
        ends = self._outcome.range(predictive, level)
        return ends.map(lambda end: end.reshape(1, self._eta.shape[1], -1))

    def _estimate(self, treatments: slice) -> Estimate:
        linked = self._linked.treatments(treatments)
        return Estimate(self._outcome, linked, self._regression.bayesian)

    @cached_property
    def _linked(self) -> Uncertain:
        sampling = self._regression.sampling
        return self._by_delta_method() if sampling is None else self._from_draws(sampling.draws)

    def _by_delta_method(self) -> DeltaMethod:
        """Each error is the estimate's gradient in some model's θ, times that model's root."""
        regression = self._regression
        slopes_in_eta = self._means.slopes * self._average.slopes_in_means
        roots = joined([regression.root, regression.contrast_root], axis=1)
        both = self._grid.errors(regression.theta, slopes_in_eta, roots)
        errors, contrast_errors = np.split(both, [regression.root.shape[1]], axis=-1)
        if self._particles.scores:
            others = np.stack([joined(parts, axis=-1) for parts in self._measurement_errors()])
            errors = np.concatenate([errors, others], axis=-1)
        return DeltaMethod(self._average.value, errors, contrast_errors)

    def _from_draws(self, thetas: Array) -> Draws:
        """Only the outcome's θ was sampled, so the measurements' errors are drawn as Normals."""
        draws = np.stack([self._averaged(self._grid.eta(theta)) for theta in thetas], axis=-1)
        centre = np.median(draws, axis=-1)
        errors = draws - centre[..., None]
        for index, measurement_errors in enumerate(self._measurement_errors()):
            if measurement_errors:
                loadings = joined(measurement_errors, axis=-1)
                errors[index] += loadings @ normal_draws(loadings.shape[-1], len(thetas))
        return Draws(centre, errors)

    def _measurement_errors(self) -> list[list[Array]]:
        """By class, and then for each measurement's model that the particles depend on."""
        if not self._particles.scores:
            return [[] for _ in self._means.values]
        return [self._particles.errors(slopes) for slopes in self._average.slopes_in_log_weights]

    @cached_property
    def _means(self) -> LinkedMeans:
        parts, *cells = self._eta.shape
        found = self._outcome.linked_means(self._eta.reshape(parts, -1))
        return LinkedMeans(
            found.values.reshape(-1, *cells), found.slopes.reshape(parts, -1, *cells)
        )

    @cached_property
    def _average(self) -> Average:
        return self._outcome.link.average(self._means.values, self._weights)

    def _averaged(self, eta: Array) -> Array:
        """The linked mean over the particles, with no slopes."""
        means = self._outcome.linked_values(eta.reshape(len(eta), -1))
        return self._outcome.link.average(means.reshape(-1, *eta.shape[1:]), self._weights).value

    def _over_particles(self, values: Array) -> Array:
        return (values * self._weights).sum(axis=-1)
