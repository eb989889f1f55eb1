"""The mean of a bounded amount that is heaped on one bound, from its two parts.

Whether a patient is in the heap is a logistic regression, and the others' mean is a logistic curve
fitted by least squares. Each has its own linear predictor. Only the mean is asked of it.

The rows of η are the log-odds of being in the higher part, the log-odds of the others' mean as a
share of the scale, a drift for each, and the log of the others' spread. The treatment changes that
spread by the second drift. The first is unused, since a chance has no spread.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Array, levelled
from ..deferred import dist, jax, jnp
from ..sentences.framing import Framing
from ..sentences.voice import Voice
from ..terms.priors import MOST_PLAIN_DRIFT
from .bounded import check_inside
from .compiled import distributions
from .links import LOGIT
from .outcome import Drift, Outcome
from .scaling import Scaling
from .score import ScoreOutcome
from .written import Step, Symbols, Written

_FEWEST_IN_HEAP = 10
_FEWEST_OTHERS = 30


@dataclass(frozen=True, kw_only=True)
class TwoPart(ScoreOutcome):
    family = "amount"
    label = "Any amount (in two parts)"
    link = LOGIT
    shared_priors: ClassVar[tuple[float, ...]] = (10.0,)
    spread_exponent = -2.0
    shares_scales = False
    has_intercept = False
    has_linked_effects = False
    heap: ClassVar[int]
    """Its place, as a share of the scale."""

    plain: Outcome = field(repr=False)
    """The amount's plain regression, which this stands in for."""
    ends: tuple[float, float]

    @property
    def bounds(self) -> tuple[float, float]:
        return self.ends

    def holding(self, y: Array) -> Self:
        check_inside(self.name, y[0], self.bounds)
        return self

    def without_priors(self, y: Array) -> Outcome:
        """A group that is all in one part would leave the likelihood with no maximum."""
        return self.plain

    @property
    def learned(self) -> dict[str, Array]:
        return self.plain.learned | {"two parts": np.array([*self.ends, self.heap], float)}

    @property
    def linear_predictors(self) -> int:
        return 2

    @property
    def drift(self) -> Drift | None:  # type: ignore[override]
        return self.plain.drift

    @property
    def drifts(self) -> int:
        return 1

    def drifted(self, after: Array, before: Array, row: int) -> str:
        change = _log_spread(after) - _log_spread(before)
        return f"{np.exp(change):.3g} times the spread off the bound"

    def spread_exponent_at(self, intercept: float, spread: float) -> float:
        """Only half of the coefficients are fitted to the others' scores."""
        return self.spread_exponent / 2

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        of_heap = eta[0] if cls.heap else -eta[0]
        spread = jnp.exp(_log_spread(eta))
        others = dist.Normal(jax.nn.sigmoid(eta[1]), spread, validate_args=False)

        def log_chance(share: jax.Array) -> jax.Array:
            outside = jax.nn.log_sigmoid(-of_heap) + others.log_prob(share)
            return jnp.where(share == cls.heap, jax.nn.log_sigmoid(of_heap), outside)

        return distributions.LogChance(log_chance, eta.shape[1])

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        """Off a floor the mean is a product of two shares. Off a ceiling, so is what it lacks."""
        side = 1 - 2 * cls.heap
        log_product = jax.nn.log_sigmoid(side * eta[:2].clip(-30, 30)).sum(axis=0)
        return side * (log_product - jnp.log(-jnp.expm1(log_product)))[None]

    @property
    def effect_contrasts(self) -> dict[str, Array]:
        return dict(zip(("the higher part", "the others"), np.eye(2), strict=True))

    def written(self, symbols: Symbols) -> Written:
        higher, others = map(self.link.written_inverse.format, symbols.f)
        part = "the highest score" if self.heap else "a score above the lowest"
        rest = "below the highest" if self.heap else "above the lowest"
        steps = [
            Step("p", higher, f"The chance of {part}"),
            Step("m", others, f"The mean of the scores {rest}, as a share of the scale"),
        ]
        return Written([*steps, self.written_mean("(p + (1 - p) * m)" if self.heap else "p * m")])

    def voice(self, framing: Framing, focus: int) -> Voice:
        return self.plain.voice(framing, focus)


class OnTheFloor(TwoPart):
    heap = 0


class OnTheCeiling(TwoPart):
    heap = 1


def _log_spread(eta: Any) -> Any:
    return eta[4] + levelled(eta[3], MOST_PLAIN_DRIFT)


def heaped_bound(values: Array, bounds: tuple[float, float]) -> int | None:
    """0 or 1, for the bound whose heap explains the most variance, if that is over half."""

    def explained(bound: float) -> float:
        others = values[values != bound]
        if len(values) - len(others) < _FEWEST_IN_HEAP or len(others) < _FEWEST_OTHERS:
            return 0.0
        return np.corrcoef(values, values == bound)[0, 1] ** 2 if np.ptp(others) else 0.0

    shares = [explained(bound) for bound in bounds]
    return int(np.argmax(shares)) if max(shares) > 0.5 else None


def in_two_parts(plain: Outcome, bounds: tuple[float, float], heap: int) -> TwoPart:
    low, high = bounds
    kind = OnTheCeiling if heap else OnTheFloor
    return kind(plain.columns, Scaling(low, high - low), plain.span, plain=plain, ends=bounds)
