"""Where rows are weighted or go together, the information is not the variance of the score.

That variance B is then measured over patients. With the information A and the covariance C, the
covariance gains C (B - A) C.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array
from ..intervals import student_factor
from .likelihood import Expansion, Likelihood
from .model import Model
from .peak import Peak, find_peak
from .sampled import Quadratic, Sampled

_MODEL_PATIENTS = 4
"""In the sandwich, the model's own information counts as much as this many patients."""
_CHUNK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Reweighted(Likelihood):
    """A multiple of another likelihood, plus a quadratic. It can only be climbed or sampled."""

    plain: Likelihood
    multiple: float
    quadratic: Expansion

    @classmethod
    def of(cls, plain: Likelihood, multiple: float, quadratic: Expansion | None = None) -> Self:
        quadratic = quadratic or Expansion.flat(np.zeros(plain.model.size))
        return cls(plain.model, plain.rows, plain.penalised, plain, multiple, quadratic)

    @property
    def is_roughly_curved(self) -> bool:
        return self.plain.is_roughly_curved

    def times(self, factor: float) -> Self:
        return replace(
            self, multiple=factor * self.multiple, quadratic=self.quadratic.times(factor)
        )

    def for_model(self, model: Model) -> Likelihood:
        return Reweighted.of(self.plain.for_model(model), self.multiple)

    def total(self, theta: Array) -> Expansion:
        return self.plain.total(theta).times(self.multiple).plus(self._quadratic_at(theta))

    def plain_value(self, expansion: Expansion) -> float:
        return (expansion.value - self._quadratic_at(expansion.theta).value) / self.multiple

    def sampled(self) -> Sampled:
        within = Quadratic(self.quadratic.theta, self.quadratic.score, self.quadratic.information)
        return self.plain.sampled()._replace(within=within, scale=self.multiple)

    def _quadratic_at(self, theta: Array) -> Expansion:
        return self.quadratic.moved(theta - self.quadratic.theta)


class Equations(NamedTuple):
    """Estimating equations, solved."""

    likelihood: Reweighted
    peak: Peak
    patient_scores: Callable[[Array], Iterator[Array]]
    """At some θ: by parameter and patient, a chunk of patients at a time."""
    patients: int
    informing: float = np.inf
    """How many patients the comparisons within them rest on."""
    effects_may_differ: bool = False
    """From patient to patient, in a way that the information does not allow for."""

    @classmethod
    def of_rows(cls, likelihood: Likelihood, peak: Peak) -> Equations:
        """Where each row is a patient."""

        def patient_scores(theta: Array) -> Iterator[Array]:
            for start in range(0, likelihood.row_count, _CHUNK_ROWS):
                yield likelihood.take(slice(start, start + _CHUNK_ROWS)).row_scores(theta)

        return cls(Reweighted.of(likelihood, 1.0), peak, patient_scores, likelihood.row_count)

    def for_sampling_weights(self) -> Equations:
        """Scaled so that A equals B on average, which weighs the prior rightly against the data.

        That is Rao and Scott's design effect. Kish's is far from it if weights follow the outcome.
        """
        slopes = slice(self.likelihood.model.coefficient_count)
        covariance = self.peak.gaussian.covariance[slopes, slopes]
        assumed = np.vdot(covariance, self.peak.expansion.information[slopes, slopes])
        factor = float(
            np.clip(assumed / np.vdot(covariance, self._variance()[slopes, slopes]), 0.02, 50)
        )
        likelihood = self.likelihood.times(factor)
        return self._replace(
            likelihood=likelihood,
            peak=find_peak(likelihood, start=self.peak),
            patient_scores=lambda theta: (factor * part for part in self.patient_scores(theta)),
        )

    def correction(self) -> Array:
        """To be added to the covariance of θ."""
        widening = student_factor(self._freedom) ** 2
        likelihood = self.likelihood
        is_widened = likelihood.penalised and likelihood.model.outcome.spread_exponent  # Already.
        assumed = self.peak.expansion.information * (
            student_factor(self._left) ** 2 if is_widened else 1
        )
        excess = (
            (widening * self._variance() - assumed)
            * self.patients
            / (self.patients + _MODEL_PATIENTS)
        )
        covariance = self.peak.gaussian.covariance
        return covariance @ excess @ covariance

    def _variance(self) -> Array:
        """B, with what the fit has taken from it put back."""
        squares = sum(part @ part.T for part in self.patient_scores(self.peak.expansion.theta))
        return np.asarray(squares) * max(self.patients / self._left, 1 + 1 / self._freedom)

    @property
    def _left(self) -> float:
        """The patients less the coefficients."""
        coefficients = self.peak.freedom[: self.likelihood.model.coefficient_count].sum()
        return max(self.patients - coefficients, self.patients / 2)

    @property
    def _freedom(self) -> float:
        return min(self._left, self.informing - 1)
