"""p(measurements, outcome | predictors): each measurement given what precedes it, then the outcome.

With no optional measurements it is the outcome's regression alone. Its `x` has a row for each
predictor, and then for each measurement, with NaN where that is unknown.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..arrays import Array, Indices, independent_rng
from ..engine.regression import Regression
from ..outcomes.outcome import About, Restatement
from ..parallel import each
from ..trees import map_leaves
from .grids import make_grid
from .measurements import Measurement
from .particles import are_all_drawn, fill_in, most_particles
from .prediction import Prediction

_MOST_CELLS = 4096
_MOST_PARTICLES = 500_000
"""These two bound the work, and so the memory, of one batch of patients."""


@dataclass(frozen=True, eq=False)
class JointModel:
    regression: Regression
    """Of the outcome, on every row of `x`."""
    measurements: tuple[Measurement, ...] = ()
    treatment: int | None = None
    scatter: Regression | None = None
    """For ranges and draws, where the outcome's own regression is good for its means alone."""

    @property
    def regressions(self) -> list[Regression]:
        return [*(measurement.regression for measurement in self.measurements), self.regression]

    @property
    def converged(self) -> bool:
        return all(regression.converged for regression in self.regressions)

    def asking(self, at: float | Array, about: About = "event") -> JointModel:
        return self.restated(lambda outcome: outcome.asking(at, about))

    def restated(self, change: Restatement) -> JointModel:
        return replace(self, regression=self.regression.restated(change))

    def answer[Answer](
        self,
        question: Callable[[Prediction], Answer],
        x: Array,
        treatments: Array | None = None,
        control: float | None = None,
    ) -> Answer:
        """Put a question to the prediction for any number of patients, a batch at a time.

        An answer is arrays by class, patient and treatment: one, or several in a named tuple.
        `treatments` has a row of values to try for each patient; without it, each has their own.
        With `control`, the question may also use `Prediction.control`.
        """
        tried = treatments
        if control is not None:
            tried = x[self.treatment, :, None] if treatments is None else treatments
            tried = np.hstack([np.full((len(tried), 1), control), tried])

        def answer_batch(batch: Indices) -> Answer:
            batch_tried = None if tried is None else tried[batch]
            return question(self.predict(x[:, batch], batch_tried, control is not None))

        batches = self._batches(x, treatments=1 if tried is None else tried.shape[1])
        order = np.argsort(np.concatenate(batches)) if self.measurements else slice(None)
        answers = each(answer_batch, batches)
        return map_leaves(lambda *parts: np.concatenate(parts, axis=1)[:, order], *answers)

    def predict(
        self, x: Array, tried: Array | None = None, has_control: bool = False
    ) -> Prediction:
        """For a few patients of one of the `_batches`."""
        particles = fill_in(self.measurements, x)
        grid = make_grid(self.regression.model, particles.values, self.treatment, tried)
        for_ranges = None
        if self.scatter:
            scatter = replace(self, regression=self.scatter, scatter=None)
            for_ranges = partial(scatter.predict, x, tried, has_control)
        return Prediction(self.regression, particles, grid, has_control, for_ranges)

    def simulate(self, x: Array, seed: int, beside: Array | None = None) -> Array:
        """`x` with its unknown measurements drawn, and then the rows of drawn outcomes.

        `beside` is the real `y`, if each count is to be for that patient's own time.
        """
        rng = independent_rng(seed)

        x = x.copy()
        for measurement in self.measurements:
            eta = measurement.regression.eta(x[list(measurement.inputs)])
            drawn = measurement.regression.outcome.simulate(eta, rng)[0]
            x[measurement.row] = np.where(np.isnan(x[measurement.row]), drawn, x[measurement.row])
        regression = self.scatter or self.regression
        eta = regression.eta(x)
        if beside is not None:
            eta = regression.outcome.as_watched(eta, beside)
        return np.vstack([x, regression.outcome.simulate(eta, rng)])

    def filled(self, x: Array, count: int, rng: np.random.Generator) -> Array:
        """By variable, patient and draw: `x` with its unknowns drawn given all that is known."""
        filled = np.empty((*x.shape, count))
        for batch in self._batches(x, treatments=1):
            particles = fill_in(self.measurements, x[:, batch])
            levels = (np.arange(count) + rng.random((len(batch), count))) / count
            below = particles.weights.cumsum(axis=1)[:, None, :-1]
            chosen = (below < levels[..., None]).sum(axis=-1)
            filled[:, batch] = np.take_along_axis(particles.values, chosen[None], axis=-1)
        return filled

    def _batches(self, x: Array, treatments: int) -> list[Indices]:
        """Patients who lack the same measurements go together, and so do those who lack many."""
        unknown = np.isnan(x[[measurement.row for measurement in self.measurements]])
        patterns = np.zeros(x.shape[1], np.intp)
        for row in unknown:
            patterns = pd.factorize(2 * patterns + row)[0]
        patterns[are_all_drawn(self.measurements, x)] = -1
        batches = []
        for pattern in np.unique(patterns) if self.measurements else [0]:
            patients = np.flatnonzero(patterns == pattern)
            particles = max(treatments, 8) * most_particles(unknown[:, patients[0]])
            particles *= 1 + len(self.measurements) // 16
            size = min(_MOST_CELLS // treatments, _MOST_PARTICLES // particles)
            size = max(size // self.regression.outcome.cost, 1)
            batches += np.array_split(patients, -(-len(patients) // size))
        return batches
