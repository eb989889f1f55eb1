"""A score with no bounds, standardised: y ~ Normal(f(x), σ)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import ndtri

from ..arrays import Array, skewness
from ..deferred import dist, jax, jnp
from .compiled import Derivatives
from .links import IDENTITY
from .scaling import Scaling
from .score import ScoreOutcome
from .written import Step, Symbols, Written, figure


@dataclass(frozen=True)
class Normal(ScoreOutcome):
    """The shared parameter is log σ."""

    family = "normal"
    label = "Normal"
    described_as = "a Normal measurement"
    link = IDENTITY
    shared_priors: ClassVar[tuple[float, ...]] = (10.0,)
    spread_exponent = -2.0
    has_expected_curvature = True

    is_positive: bool = False
    """Whether it is, so that a patient far from the cohort's is still given nothing below 0."""

    def check_possible(self, y: Array) -> None:
        """Every number is."""

    def scaled_for(self, y: Array) -> Self:
        deviation = float(y[0].std()) or 1.0
        return replace(
            self,
            scaling=Scaling(float(y[0].mean()), deviation),
            span=4 * deviation,
            is_positive=keeps_clear_of_zero(y[0]),
        )

    def holding(self, y: Array) -> Self:
        return replace(self, is_positive=self.is_positive and bool(y[0].min() >= 0))

    @property
    def learned(self) -> dict[str, Array]:
        return {"positive": np.array(float(self.is_positive))}

    def restored(self, learned: Mapping[str, Array]) -> Self:
        return replace(self, is_positive=bool(learned.get("positive", False)))

    def simulate(self, eta: Array, rng: np.random.Generator) -> Array:
        return self.unlink(self.quantile(eta, rng.random(len(eta.T))))[None]

    def unlink(self, linked: Array) -> Array:
        values = super().unlink(linked)
        return np.maximum(values, 0) if self.is_positive else values

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return dist.Normal(eta[0], jnp.exp(eta[1]), validate_args=False)

    def derivatives(self, eta: Array, y: Array) -> Derivatives:
        """Written out, to need no JAX. A subclass may have another distribution."""
        if type(self) is not Normal:
            return super().derivatives(eta, y)
        with np.errstate(all="ignore"):
            per_sigma = np.exp(-eta[1])
            z = (y[0] - eta[0]) * per_sigma
            slope = z * per_sigma
            return Derivatives(
                log_density=-(z**2 + np.log(2 * np.pi)) / 2 - eta[1],
                gradient=np.array([slope, z**2 - 1]),
                curvature=np.array([[per_sigma**2, 2 * slope], [2 * slope, 2 * z**2]]),
            )

    def quantile(self, eta: Array, levels: Array) -> Array:
        if type(self) is not Normal:
            return super().quantile(eta, levels)
        with np.errstate(all="ignore"):
            return eta[0] + np.exp(eta[1]) * ndtri(levels)

    def misfits(self, values: Array, find_fitted: Callable[[], Array]) -> bool:
        """It does where the errors are clearly skewed, or many patients share one value."""
        count = len(values)
        errors = self.scaling.to_model(values) - find_fitted()
        if abs(skewness(errors)) > max(0.4, 3 * np.sqrt(6 / count)):
            return True
        return bool(np.unique(values, return_counts=True)[1].max() >= max(0.15 * count, 5))

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        return {"sigma": float(np.exp(eta[1])) * self.scaling.width}

    def written(self, symbols: Symbols) -> Written:
        mean = self.written_mean("f")
        if self.is_positive:
            mean = replace(mean, formula=f"max({mean.formula}, 0)")
        sigma = np.exp(symbols.shared[0]) * self.scaling.width
        return Written([Step("sd", figure(sigma), "The standard deviation about the mean"), mean])

    @property
    def effect_scaling(self) -> Scaling:
        return self.scaling


def keeps_clear_of_zero(values: Array) -> bool:
    return bool(values.min() >= 0 and values.mean() > 2 * values.std())
