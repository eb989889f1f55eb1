"""A count: y ~ NegativeBinomial(mean μ = exposure · exp(f(x)), variance μ + αμ²).

The rows of η are f, a drift g(x) of log α that has only slopes, and log α + 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import betainc, digamma, gammaln, logit

from ..arrays import Array, Indices, levelled, levelled_slope
from ..cohort.name_hints import counts_something_bad, evident_time_unit
from ..cohort.names import counted
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..deferred import jax, jnp
from ..errors import DataError
from ..intervals import Range
from ..sentences.chances import ChanceVoice
from ..sentences.counts import CountVoice, per_period
from ..sentences.framing import Framing
from ..sentences.times import Clock, usual_horizon
from ..sentences.voice import Voice
from ..terms.priors import MOST_DRIFT
from .compiled import LinkedMeans, Weighted, distributions
from .links import LOGIT, RATE, Link
from .outcome import FEWEST_EVENTS, OF_THE_SPREAD, About, Request, checked_times
from .ranges import Predictive, whole_range
from .scaling import Scaling
from .score import ScoreOutcome
from .scoring.judged import Judged
from .scoring.means import JudgedCounts
from .summaries import Rate, Summary
from .written import Step, Symbols, Written, figure, linear

_LEAST_DISPERSION = 1e-7
"""With less, the log-gammas would cancel to no digits, and the count is as good as Poisson's."""


@dataclass(frozen=True)
class NegativeBinomial(ScoreOutcome):
    """Its `scaling` is by the cohort's rate, for each unit of exposure."""

    family = "negative-binomial"
    label = "Counts (negative binomial)"
    described_as = "a count"
    keywords = ("time_unit",)
    wanted_question = "A higher count is"
    shared_priors: ClassVar[tuple[float, ...]] = (3.0,)
    information = 3
    drift = OF_THE_SPREAD
    has_none = True
    has_expected_curvature = True
    suits_case_control = False

    usual_period: float = 1.0
    """The exposure that a patient is told of. A program is given rates for one unit."""
    asked_period: float | None = None
    longest: float = 1.0
    cut: float | None = None
    downward: bool = True
    """With a `cut`, it estimates the chance of at most that count; or else of more."""

    # Its columns

    @classmethod
    def column_names(cls, request: Request) -> tuple[str, ...]:
        return (request.column, *filter(None, [request.exposure]))

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        outcome = super().read(cohort, request)
        y = outcome.encode(cohort.frame)
        y = y[:, ~np.isnan(y).any(axis=0)]
        if outcome.exposure and y.size:
            name = outcome.exposure.name
            unit = request.time_unit or evident_time_unit(name, cohort.units.get(name)) or ""
            is_rare = y[0].sum() < y[1].sum() / 2
            period = max(usual_horizon(float(np.median(y[1])), unit), 1.0) if is_rare else 1.0
            longest = float(f"{np.quantile(y[1], 0.95):.1g}")
            columns = outcome.variable, replace(outcome.exposure, unit=unit)
            outcome = replace(outcome, columns=columns, usual_period=period, longest=longest)
        return outcome

    def check_possible(self, y: Array) -> None:
        counts = y[0, ~np.isnan(y[0])]
        if len(impossible := counts[(counts < 0) | (counts % 1 != 0)]):
            raise DataError(
                f"'{self.name}' has "
                f"{counted(len(impossible), 'value that is no count', 'values that are no counts')}"
                ", such as "
                f"{impossible[0]:g}. Correct them, or model it as an amount."
            )
        if self.exposure and (np.isnan(y[1]).all() or (y[1] <= 0).any()):
            raise DataError(
                f"'{self.exposure.name}' cannot be the time over which '{self.name}' was counted: "
                "it must hold numbers above 0. Correct the others, or mark them as missing."
            )

    def check_enough(self, y: Array, patients: Indices | None) -> None:
        super().check_enough(y, patients)
        if (with_any := int((y[0] > 0).sum())) < FEWEST_EVENTS:
            raise DataError(
                f"There are too few events to fit or validate a model: only "
                f"{counted(with_any, 'patient has', 'patients have')} any '{self.name}'. "
                f"At least {FEWEST_EVENTS} are needed."
            )

    def scaled_for(self, y: Array) -> Self:
        rate = float(f"{max(y[0].sum(), 0.5) / self._exposures(y).sum():.6g}")
        return replace(self, scaling=Scaling(0, rate))

    def to_model(self, y: Array) -> Array:
        """The count, and what it would be at the cohort's rate."""
        return np.stack([y[0], self.scaling.width * self._exposures(y)])

    @property
    def exposure(self) -> Variable | None:
        return self.columns[1] if len(self.columns) > 1 else None

    @property
    def evident_good(self) -> bool | None:
        return False if counts_something_bad(self.variable.title) else super().evident_good

    @property
    def learned(self) -> dict[str, Array]:
        return {"times": np.array([self.usual_period, self.asked_period or 0, self.longest])}

    def restored(self, learned: Mapping[str, Array]) -> Self:
        usual, asked, longest = learned["times"].tolist()
        return replace(self, usual_period=usual, asked_period=asked or None, longest=longest)

    def _exposures(self, y: Array) -> Array:
        return y[1] if self.exposure else np.ones_like(y[0])

    # Its distribution

    @property
    def drifts(self) -> int:
        return 1

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return cls.row_distribution(eta, jnp.ones_like(eta[:1]))

    @classmethod
    def row_distribution(cls, eta: jax.Array, other_columns: jax.Array) -> Any:
        means = jnp.exp(eta[0]) * other_columns[0]
        log_chance = partial(_log_chance, means, _dispersion(eta), distributions.log_gamma)
        return distributions.LogChance(log_chance, eta.shape[1])

    def weighted_derivatives(self, eta: Array, y: Array, weights: Array) -> Weighted:
        """With the expected information, since the observed one in log α is often negative.

        That of log α has no closed form. This one is right for small α and for large μ, and it
        does not touch f's, to which it is orthogonal.
        """
        counts = y[0]
        means = np.exp(eta[0]) * y[1]
        dispersion = _dispersion(eta)
        size = 1 / dispersion
        inflation = 1 + dispersion * means
        in_f = (counts - means) / inflation
        in_spread = in_f - size * (digamma(counts + size) - digamma(size) - np.log(inflation))
        free = 1 - _LEAST_DISPERSION / dispersion
        gradient = np.stack([in_f, in_spread * free, in_spread * free]) * weights
        of_a_gamma = (3 + 2 * dispersion) / (6 + 2 * dispersion)
        curvature = np.zeros((2, *eta.shape))
        curvature[0, 0] = weights * means / inflation
        curvature[1, 1:] = weights * of_a_gamma * (free * (1 - 1 / inflation)) ** 2
        curvature[1, 1:] /= 1 + dispersion / (1 + means)
        # Counts that vary less than Poisson's send log α down for ever, and this keeps its pace.
        shared = curvature[1, 1].sum() + max(-gradient[2].sum(), 0)
        in_drift = levelled_slope(eta[1], MOST_DRIFT)
        gradient[1] *= in_drift
        curvature[1, 1:] *= [in_drift**2, in_drift]
        log_density = _log_chance(means, dispersion, gammaln, counts)
        return Weighted(log_density, gradient, curvature, np.array([[shared]]))

    def simulate(self, eta: Array, rng: np.random.Generator) -> Array:
        dispersion = _dispersion(eta)
        means = rng.gamma(1 / dispersion, dispersion * self._means(eta[0]))
        counts = rng.poisson(np.minimum(means, 1e15)).astype(float)
        return np.stack([counts, np.full_like(counts, self.period)])[: len(self.columns)]

    def as_watched(self, eta: Array, y: Array) -> Array:
        return np.vstack([eta[0] + np.log(self._exposures(y) / self.period), eta[1:]])

    def clues(self, y: Array) -> Array:
        return np.vstack([self.observed(y), y[1:]])

    def runs_away(self, last_move: float) -> bool:
        """Where a group has only zeros, each step lowers its log rate by 1 for ever."""
        return last_move >= 0.5

    # What can be asked of it

    @property
    def link(self) -> Link:  # type: ignore[override]
        return RATE if self.cut is None else LOGIT

    @property
    def has_range(self) -> bool:  # type: ignore[override]
        return self.cut is None

    @property
    def cost(self) -> int:
        return 2

    @property
    def period(self) -> float:
        return self.asked_period or self.usual_period

    @property
    def period_clock(self) -> Clock | None:
        return Clock(self.exposure, self.period) if self.exposure else None

    @property
    def longest_exposure(self) -> float | None:
        return self.longest if self.exposure else None

    @property
    def per(self) -> str:
        return per_period(self.exposure, self.period) if self.exposure else ""

    def asking(self, at: float | Array, about: About = "event") -> Self:
        if self.exposure is None:
            raise DataError(
                f"'{self.name}' was modelled with no exposure, so it has no answer for a time.",
                "Name the column of time with exposure= when fitting.",
            )
        return replace(self, asked_period=float(checked_times(at)[0]))

    def tabulated(self) -> Self:
        return replace(self, asked_period=self.asked_period or 1.0)

    def at_cut(self, value: str | float, downward: bool) -> Self:
        count = pd.to_numeric(value, errors="coerce")
        cut = np.floor(count) if downward else np.ceil(count) - 1
        if not 0 <= cut < np.inf:
            raise DataError(f"Give a count to be at most 0 or more, or at least 1, not '{value}'.")
        return replace(self, cut=float(cut), downward=downward)

    def linked_means(self, eta: Array) -> LinkedMeans:
        values = self.linked_values(eta)
        slopes = np.zeros((len(eta), *values.shape))
        if self.cut is None:
            slopes[0] = 1
            return LinkedMeans(values, slopes)
        step = 1e-5  # The incomplete Beta function has no usable derivative in its parameters.
        for part in range(len(eta)):
            moved = eta + step * (np.arange(len(eta)) == part)[:, None]
            slopes[part] = (self.linked_values(moved) - values) / step
        return LinkedMeans(values, slopes)

    def linked_values(self, eta: Array) -> Array:
        if self.cut is None:
            return eta[:1]
        below = count_cdf(np.array(self.cut), self._means(eta[0]), _dispersion(eta))
        return (1 if self.downward else -1) * logit(below.clip(1e-14, 1 - 1e-14))[None]

    def unlink(self, linked: Array) -> Array:
        return self._means(linked) if self.cut is None else LOGIT.inverse(linked)

    def range(self, predictive: Predictive, level: float) -> Range:
        """Doubt about the log of the mean is one more factor of dispersion."""
        from scipy.stats import nbinom  # Slow to import, and not needed for the first page.

        variance = np.minimum(predictive.variance[0], 4)
        means = self._means(predictive.linked[0] + variance / 2)
        dispersion = (1 + _dispersion(predictive.eta)) * np.exp(variance) - 1
        shape = 1 / dispersion, 1 / (1 + dispersion * means)
        return whole_range(
            cdf=lambda counts: count_cdf(counts, means, dispersion),
            quantile=lambda levels: np.maximum(nbinom.ppf(levels, *shape), 0),
            level=level,
        )

    def _means(self, linear_predictor: Array) -> Array:
        return self.period * self.scaling.width * np.exp(linear_predictor.clip(-40, 20))

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        return {"theta": float(1 / _dispersion(eta))}

    @property
    def effect_scaling(self) -> Scaling:
        return Scaling(float(np.log(self.scaling.width)), 1.0)

    def drifted(self, after: Array, before: Array, row: int) -> str:
        change = levelled(after, MOST_DRIFT)[1] - levelled(before, MOST_DRIFT)[1]
        return f"{np.exp(change):.3g} times the overdispersion"

    @property
    def effect_notes(self) -> list[str]:
        return ["A rate ratio of 0.8 means a fifth fewer."]

    def written(self, symbols: Symbols) -> Written:
        drifts = [f"tanh({g} / {MOST_DRIFT:g})" for g in symbols.g]
        log_dispersion = linear(symbols.shared[0] - 1, dict.fromkeys(drifts, MOST_DRIFT))
        variance = "The dispersion: the count's variance is mean + alpha * mean^2"
        steps = [Step("alpha", f"exp({log_dispersion})", variance)]
        if self.exposure is None:
            return Written([*steps, self.written_mean("exp(f)")])
        unit = self.exposure.unit or f"the unit of {self.exposure.title}"
        time = Step("t", figure(self.period), f"The time counted over, in {unit}: any will do")
        return Written([time, *steps, self.written_mean("exp(f) * t")])

    # How it is scored and said

    def observed(self, y: Array) -> Array:
        return y[:1] * self.period / self._exposures(y)

    @property
    def is_as_observed(self) -> bool:
        return self.cut is None and self.period == self.usual_period

    def summaries(self, y: Array) -> list[Summary]:
        title = f"Average {self.variable.title} {self.per}".strip()
        return [Rate("mean", title, self.observed(y)[0], counts=y[0], exposures=self._exposures(y))]

    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        """Each count against what was expected in its own time. A range is for another time."""
        expected = predicted * self._exposures(y) / self.period
        return JudgedCounts.of(expected, None if self.exposure else ranges, y[:1], patients)

    def voice(self, framing: Framing, focus: int) -> Voice:
        if self.cut is not None:
            side = f"{self.cut:g} or fewer" if self.downward else f"{self.cut + 1:g} or more"
            good = None if framing.good is None else framing.good != self.downward
            phrase = f"have {self.variable.title} {side} {self.per}".strip()
            event = replace(self.variable, levels=("0", "1"))
            return ChanceVoice(event, replace(framing, good=good, phrase=phrase))
        span = 5 * self.period * self.scaling.width
        return CountVoice(self.variable, framing, span=span, is_whole=True, per=self.per)


def count_cdf(counts: Array, means: Array, dispersion: Array) -> Array:
    below = betainc(1 / dispersion, np.maximum(counts, 0) + 1, 1 / (1 + dispersion * means))
    return np.where(counts < 0, 0, below)


def _log_chance(means: Any, dispersion: Any, log_gamma: Any, counts: Any) -> Any:
    arrays = means.__array_namespace__()
    size = 1 / dispersion
    odds = dispersion * means
    ways = log_gamma(counts + size) - log_gamma(size) - log_gamma(counts + 1)
    return ways + counts * arrays.log(odds) - (counts + size) * arrays.log1p(odds)


def _dispersion(eta: Any) -> Any:
    log_dispersion = (levelled(eta[1], MOST_DRIFT) + eta[2] - 1).clip(-200, 8)
    return _LEAST_DISPERSION + eta.__array_namespace__().exp(log_dispersion)
