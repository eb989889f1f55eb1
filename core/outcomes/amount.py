"""Any number, however skewed: the ordinal model with a smooth baseline h.

    h(u) = f(x) + σ δ exp(g(x)) ε,    where sinh(δ asinh(ε) - κ) is standard Normal.

u is the amount on its `Ruler`, h is a broken line, g has only slopes, and κ and δ give the errors a
skew and a tail (Jones and Pewsey 2009). With h(u) = u, κ = 0 and δ = 1 it is a Normal or log-Normal
regression. A recorded value stands for all that round to it, and one on a floor, a ceiling or a
fence for all beyond. A wild one stands for any value, and with a small chance so does any other.

The rows of η are f, g, log σ, κ, log δ, and the coefficients of the log of h's slopes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Array, levelled, levelled_slope
from ..cohort.table import Cohort
from ..deferred import jax, jnp
from ..errors import DataError
from ..intervals import Range
from ..sentences.framing import Framing
from ..sentences.means import MeanVoice
from ..sentences.voice import Voice
from ..terms.priors import (
    AMOUNT_BEND,
    AMOUNT_CURVE,
    MOST_DRIFT,
    MOST_PLAIN_DRIFT,
    SKEW,
    SPREAD,
    TAIL,
    ScalePrior,
)
from .bounded import check_bounds, usual_bounds
from .compiled import LinkedMeans, Weighted, distributions
from .cumulative import End, derivatives_between, polynomials
from .links import LOG
from .outcome import OF_THE_SPREAD, Drift, Outcome, Request
from .ranges import Predictive
from .ruler import Ruler
from .scaling import Scaling
from .score import ScoreOutcome
from .two_part import heaped_bound, in_two_parts
from .written import Step, Symbols, Written, figure, less, linear

_F, _G, _LOG_SPREAD, _SKEW, _LOG_TAIL, _FIRST_BEND = range(6)
"""The rows of η."""
_SLIP = 1e-3
"""The chance of one. Its place on the ruler is then Cauchy's."""
_NARROWEST = 4e-3
_FAR = 1e6
"""These two are lengths on the ruler."""
_MOST_SKEW = 1.0
_MOST_TAIL = 0.45
"""κ and log δ level off at these, since tied outcomes or a far patient could carry them off."""
_LEEWAY = 1.0
_LEEWAY_IF_SHORT_TAILED = 0.5
_LEEWAY_IN_TREND = 1.5
"""In standard errors of a mean."""
_MOST_KURTOSIS = 4.0
_NODES = np.linspace(-4.5, 4.5, 28)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


@dataclass(frozen=True)
class Amount(ScoreOutcome):
    family = "amount"
    label = "Any amount (smooth ordinal)"
    link = LOG
    spread_exponent = -2.0
    curves_downward = True
    has_intercept = False
    has_linked_effects = False
    resists_strays = True
    described_as = "an amount of any shape"

    ruler: Ruler = field(default_factory=Ruler, repr=False)
    stated_bounds: tuple[float, float] | None = None
    is_plain: bool = False
    """Whether it is just a Normal with a spread for each treatment, fitted for its means alone."""

    # Its columns

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        outcome = cls(cls.read_columns(cohort, request), stated_bounds=request.bounds)
        y = outcome.encode(cohort.frame)
        y = y[:, ~np.isnan(y[0])]
        if request.bounds is not None:
            check_bounds(outcome.name, y[0], request.bounds)
        return outcome.scaled_for(y) if y.size else outcome

    def scaled_for(self, y: Array) -> Self:
        """The mean's uncertainty is on the log scale; from far below, if it can be negative."""
        ruler = Ruler.learn(y[0], self.stated_bounds)
        span = (ruler.high - ruler.low) or 1.0
        is_ratio = ruler.is_log or ruler.low == 0
        scaling = Scaling(0.0 if is_ratio else ruler.low - 10 * span, span)
        deviation = float(y[0].clip(ruler.low, ruler.high).std()) or 1.0
        return replace(self, ruler=ruler, scaling=scaling, span=min(4 * deviation, span))

    def holding(self, y: Array) -> Self:
        ruler = self.ruler.stretched_over(y[0])
        if ruler.low < self.scaling.origin:
            raise DataError(
                f"'{self.name}' goes down to {ruler.low:g}, far below anything in the model's "
                "cohort. Check its unit and its codes for missing values."
            )
        return replace(self, ruler=ruler)

    def without_priors(self, y: Array) -> Self:
        """Normal errors on the ruler: only a prior can share a skew between h and the errors."""
        return replace(self, ruler=replace(self.ruler, knots=()))

    def for_means(self, y: Array) -> Outcome:
        span = self.scaling.width
        scaling = Scaling(self.ruler.low - 10 * span, span)
        plain = replace(self, ruler=self.ruler.plain(y[0]), scaling=scaling, is_plain=True)
        low, high = bounds = self.stated_bounds or usual_bounds(self.variable.unit)
        is_bounded = low <= y[0].min() and y[0].max() <= high
        heap = heaped_bound(y[0], bounds) if is_bounded else None
        return plain if heap is None else in_two_parts(plain, bounds, heap)

    def misses_means(self, y: Array, eta: Array, groups: Array) -> bool:
        """A wrong shape biases the mean, so each group's is held against the patients' own.

        They may differ by a standard error of the latter, as the data or the model have that; and
        by a little more in their trend with the fitted mean, which is shrunk on purpose. Errors
        without long tails get less leeway, since a plain mean loses little there.
        """
        if self.ruler.is_two_part(y[0]):
            return True
        values = self._amounts(eta, self._error_at(eta, _NODES)[:, None])[0].clip(*self._limits)
        means = _WEIGHTS @ values
        errors = self.observed(y)[0] - means
        is_short_tailed = np.mean(errors**4) < _MOST_KURTOSIS * np.mean(errors**2) ** 2
        usual = _LEEWAY_IF_SHORT_TAILED if is_short_tailed else _LEEWAY
        leeway = np.append(np.full(len(groups), usual), _LEEWAY_IN_TREND)
        trend = groups[0] * (means - np.average(means, weights=groups[0]))
        groups = np.vstack([groups, trend]) * ~self.ruler.are_wild(y[0])
        variances = groups**2 @ np.column_stack([errors**2, _WEIGHTS @ (values - means) ** 2])
        return bool((np.abs(groups @ errors) > leeway * np.sqrt(variances.max(axis=1))).any())

    def remarks(self, y: Array) -> list[str]:
        words = f"Any '{self.variable.title}' far beyond the rest had no weight."
        return [words] if self.ruler.are_wild(y[0]).any() else []

    def to_model(self, y: Array) -> Array:
        """The two ends that a value stands for, its chance as a slip, and the log of its width."""
        ruler = self.ruler
        step = 0.0 if self.is_plain else ruler.step  # Its mean is that of the values as recorded.
        middle = ruler.to_ruler(y[0])
        lower = np.minimum(ruler.to_ruler(y[0] - step / 2), middle - _NARROWEST)
        upper = np.maximum(ruler.to_ruler(y[0] + step / 2), middle + _NARROWEST)
        as_slip = _SLIP * np.minimum(upper - lower, 1) / (np.pi * (1 + middle**2))
        if self.is_plain:
            as_slip = np.full_like(as_slip, 1e-250)
        widths = np.maximum(2 * _NARROWEST * ruler.to_amount(middle)[1], step)
        is_below = (ruler.has_floor & (y[0] == ruler.low)) | (upper < ruler.fences[0])
        is_above = (ruler.has_ceiling & (y[0] == ruler.high)) | (lower > ruler.fences[1])
        is_censored = is_below | is_above
        is_wild = ruler.are_wild(y[0])
        lower = np.minimum(lower, ruler.fences[1])
        upper = np.maximum(upper, ruler.fences[0])
        log_widths = np.log(widths)
        lower = np.where(is_below | is_wild, -_FAR, lower)
        upper = np.where(is_above | is_wild, _FAR, upper)
        as_slip = np.where(is_censored, _SLIP / 50, as_slip)
        log_widths = np.where(is_censored | is_wild, 0, log_widths)
        return np.stack([lower, upper, as_slip, log_widths])

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.stated_bounds

    @property
    def learned(self) -> dict[str, Array]:
        return self.ruler.tables | {"plain": np.array(float(self.is_plain))}

    def restored(self, learned: Mapping[str, Array]) -> Outcome:
        tables = dict(learned)
        is_plain = bool(tables.pop("plain"))
        two_parts = tables.pop("two parts", None)
        amount = replace(self, ruler=Ruler.from_tables(tables), is_plain=is_plain)
        if two_parts is None:
            return amount
        low, high, heap = two_parts.tolist()
        return in_two_parts(amount, (low, high), int(heap))

    # Its distribution

    @property
    def drift(self) -> Drift:  # type: ignore[override]
        """A few large values would make any predictor seem to change a Normal's spread."""
        priors = OF_THE_SPREAD.priors
        return OF_THE_SPREAD._replace(
            priors=replace(priors, usual=None) if self.is_plain else priors
        )

    @property
    def drifts(self) -> int:
        return 1

    @property
    def shared_blocks(self) -> list[tuple[int, ScalePrior]]:
        if not (knots := len(self.ruler.knots)):
            return [(1, SPREAD)]
        blocks = [(1, SPREAD), (1, SKEW), (1, TAIL), (1, AMOUNT_BEND), (knots - 1, AMOUNT_CURVE)]
        return [block for block in blocks if block[0]]

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        raise NotImplementedError("An amount's chance is that of the two ends that it stands for.")

    def row_distribution(self, eta: jax.Array, other_columns: jax.Array) -> Any:  # type: ignore[override]
        upper, as_slip, log_width = other_columns

        def log_chance(lower: jax.Array) -> jax.Array:
            low, high = (self._normal_score(eta, self._errors(eta, end)) for end in (lower, upper))
            return jnp.log(_between(low, high, jax.scipy.special.ndtr) + as_slip) - log_width

        return distributions.LogChance(log_chance, eta.shape[1])

    def weighted_derivatives(self, eta: Array, y: Array, weights: Array) -> Weighted:
        *ends, as_slip, log_width = y
        (lower_score, lower), (upper_score, upper) = (self._end(eta, end) for end in ends)
        chances = _between(lower_score, upper_score, ndtr)
        found = derivatives_between(lower, upper, chances, chances + as_slip, weights, varying=2)
        return found._replace(log_density=found.log_density - log_width)

    def expected_curvature(self, eta: Array, observed: Array) -> Array:
        return self._spread(eta) ** -2.0

    def simulate(self, eta: Array, rng: np.random.Generator) -> Array:
        values = self._amounts(eta, self._error_at(eta, rng.standard_normal(eta.shape[1:])))[0]
        return self._recorded(values, np.rint)[None]

    def runs_away(self, last_move: float) -> bool:
        """Where a group is all on the floor, the steps shrink only as one over the way gone."""
        return last_move >= 0.02

    def _end(self, eta: Array, places: Array) -> tuple[Array, End]:
        errors = self._errors(eta, places)
        scores = self._normal_score(eta, errors)
        tail = self._skew_and_tail(eta)[1]
        in_angle = np.hypot(1, scores)
        in_error = tail * in_angle / np.hypot(1, errors)
        in_h = in_error / self._spread(eta)
        slopes = [-in_h, -in_error * errors, -in_error * errors]
        if self.ruler.knots:
            slopes += [-in_angle, in_angle * tail * np.arcsinh(errors) - in_error * errors]
            slopes += list((self._bends * self._h_slopes(eta)) @ self._lengths(places) * in_h)
        density = (1 - _SLIP) * np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)
        return scores, End(density, -scores, self._through_bounds(eta, slopes))

    def _errors(self, eta: Any, places: Any) -> Any:
        return (self._h_slopes(eta) @ self._lengths(places) - eta[_F]) / self._spread(eta)

    def _normal_score(self, eta: Any, errors: Any) -> Any:
        arrays = eta.__array_namespace__()
        skew, tail = self._skew_and_tail(eta)
        return arrays.sinh((tail * arrays.arcsinh(errors) - skew).clip(-4.3, 4.3))

    def _error_at(self, eta: Array, scores: Array) -> Array:
        skew, tail = self._skew_and_tail(eta)
        return np.sinh((np.arcsinh(scores) + skew) / tail)

    def _spread(self, eta: Any) -> Any:
        """It starts wide, so that no group of patients is taken for slips before f has seen it."""
        drift = levelled(eta[_G], self._most_drift)
        log_spread = drift + eta[_LOG_SPREAD] + self.ruler.log_spread + 0.5
        return self._skew_and_tail(eta)[1] * eta.__array_namespace__().exp(log_spread.clip(-12, 9))

    @property
    def _most_drift(self) -> float:
        return MOST_PLAIN_DRIFT if self.is_plain else MOST_DRIFT

    def _through_bounds(self, eta: Array, slopes: list[Array]) -> Array:
        """From slopes in the bounded parts to those in η."""
        stacked = np.stack(slopes)
        for part, bound in {_G: self._most_drift, _SKEW: _MOST_SKEW, _LOG_TAIL: _MOST_TAIL}.items():
            if part < len(eta):
                stacked[part] *= levelled_slope(eta[part], bound)
        return stacked

    def _skew_and_tail(self, eta: Any) -> tuple[Any, Any]:
        if not self.ruler.knots:
            return 0.0, 1.0
        log_tail = levelled(eta[_LOG_TAIL, 0], _MOST_TAIL)
        return levelled(eta[_SKEW, 0], _MOST_SKEW), eta.__array_namespace__().exp(log_tail)

    def _h_slopes(self, eta: Any) -> Any:
        """In each of its pieces. Their geometric mean is 1."""
        return eta.__array_namespace__().exp((eta[_FIRST_BEND:, 0] @ self._bends).clip(-20, 20))

    def _lengths(self, places: Any) -> Any:
        """How much of the way from 0 to each place lies in each of h's pieces."""
        starts = np.array([-np.inf, *self.ruler.knots])[:, None]
        ends = np.array([*self.ruler.knots, np.inf])[:, None]
        return places[None].clip(starts, ends) - np.clip(0, starts, ends)

    @cached_property
    def _bends(self) -> Array:
        """By coefficient and piece: a line, and then ever smaller waves."""
        waves = polynomials(len(self.ruler.knots) + 1)[1:]
        return waves / np.maximum(np.arange(len(waves)), 1)[:, None]

    def _amounts(self, eta: Array, errors: Array) -> tuple[Array, Array, Array]:
        """For these errors: the amount, its slope in h, and its place on the ruler."""
        heights = eta[_F] + self._spread(eta) * errors
        h_slopes = self._h_slopes(eta)
        knots = np.array(self.ruler.knots)
        at_knots = h_slopes @ self._lengths(knots)
        pieces = np.searchsorted(at_knots, heights)
        anchors = np.append(knots - at_knots / h_slopes[:-1], 0)
        anchors[-1] = knots[-1] - at_knots[-1] / h_slopes[-1] if len(knots) else 0
        places = anchors[pieces] + heights / h_slopes[pieces]
        values, slopes = self.ruler.to_amount(places)
        return values, slopes / h_slopes[pieces], places

    # What can be asked of it

    @property
    def cost(self) -> int:
        return 3

    def linked_values(self, eta: Array) -> Array:
        values = self._amounts(eta, self._error_at(eta, _NODES)[:, None])[0]
        return np.log(self._means(values))[None]

    def linked_means(self, eta: Array) -> LinkedMeans:
        """The mean is a sum over the errors' quantiles."""
        errors = self._error_at(eta, _NODES)
        values, in_h, places = self._amounts(eta, errors[:, None])
        low, high = self._limits
        in_h *= _WEIGHTS[:, None] * ((low < values) & (values < high))
        in_error = in_h * self._spread(eta)
        slopes = [in_h.sum(axis=0), errors @ in_error, errors @ in_error]
        if self.ruler.knots:
            stretch = np.hypot(1, errors)
            slopes += [stretch / self._skew_and_tail(eta)[1] @ in_error]
            slopes += [(errors - stretch * np.arcsinh(errors)) @ in_error]
            lengths = self._lengths(places.ravel()).reshape(-1, *places.shape)
            in_pieces = np.einsum("knp,np->kp", lengths, in_h)
            slopes += list(-(self._bends * self._h_slopes(eta)) @ in_pieces)
        means = self._means(values)
        # As the last nodes sink to a floor of 0 the sum vanishes, though its slope does not. So
        # they count as at least half a step above it.
        least = np.gradient(errors) @ in_error / 2
        relative = self._through_bounds(eta, slopes) / np.maximum(self.scaling.width * means, least)
        return LinkedMeans(np.log(means)[None], relative[:, None])

    def unlink(self, linked: Array) -> Array:
        return super().unlink(linked).clip(self.ruler.low, self.ruler.high)

    def range(self, predictive: Predictive, level: float) -> Range:
        """What a floor or a ceiling takes of one tail is left to the other."""
        eta = predictive.eta
        doubt = predictive.variance[0] / np.maximum(predictive.slope**2, 1e-12)
        widening = np.sqrt(
            predictive.range_factor**2 + np.minimum(doubt / self._spread(eta) ** 2, 25)
        )
        median = self._error_at(eta, np.zeros(1))

        def beyond(limit: float, side: int) -> Array:
            errors = self._errors(eta, self.ruler.to_ruler(np.array([limit])))
            return np.minimum(ndtr(-side * self._normal_score(eta, errors)), 0.499 * (1 - level))

        def quantile(shares: Array) -> Array:
            errors = median + widening * (self._error_at(eta, ndtri(shares)) - median)
            return self._amounts(eta, errors)[0]

        shift = self.ruler.has_floor * beyond(self.ruler.low, -1)
        shift -= self.ruler.has_ceiling * beyond(self.ruler.high, +1)
        low, high = quantile(0.5 - level / 2 - shift), quantile(0.5 + level / 2 - shift)
        ends = self._recorded(low, np.ceil), self._recorded(high, np.floor)
        return Range(np.minimum(*ends), np.maximum(*ends))

    @property
    def _limits(self) -> tuple[float, float]:
        """Of the distribution. An open tail is followed well beyond the values that were seen."""
        ruler = self.ruler
        beyond = 2 * self.scaling.width
        low = ruler.low if ruler.has_floor else max(ruler.low - beyond, self.scaling.origin)
        return low, ruler.high if ruler.has_ceiling else ruler.high + beyond

    def _means(self, values: Array) -> Array:
        """On the distribution's scale, from the amounts at the nodes."""
        return np.maximum(self.scaling.to_model(_WEIGHTS @ values.clip(*self._limits)), 1e-12)

    def _recorded(self, values: Array, rounding: np.ufunc) -> Array:
        if step := self.ruler.step:
            values = (step * rounding(values / step)).round(12)
        return values.clip(self.ruler.low, self.ruler.high) + 0.0

    def drifted(self, after: Array, before: Array, row: int) -> str:
        relative = "relative " if self.ruler.is_log else ""
        change = levelled(after, self._most_drift)[_G] - levelled(before, self._most_drift)[_G]
        return f"{np.exp(change):.3g} times the {relative}spread"

    def written(self, symbols: Symbols) -> Written:
        """h's inverse is a line, with a hinge at each knot."""
        eta, ruler = np.r_[0, 0, symbols.shared][:, None], self.ruler
        spread = figure(self._spread(eta)[0])
        if symbols.g:
            spread += f" * exp({self._most_drift:g} * tanh(g / {self._most_drift:g}))"
        h_slopes = self._h_slopes(eta)
        at_knots = h_slopes @ self._lengths(np.array(ruler.knots))
        start = ruler.knots[0] - at_knots[0] / h_slopes[0] if ruler.knots else 0
        hinges = [f"max({less('h', float(figure(height)))}, 0)" for height in at_knots]
        slopes = ruler.width * np.diff(1 / h_slopes, prepend=0)
        amount = linear(
            ruler.centre + ruler.width * start, dict(zip(["h", *hinges], slopes, strict=True))
        )
        if ruler.is_log:
            amount = less(f"exp({amount})", ruler.shift)
        low, high = map(figure, self._limits)
        mean = f"sum(w * min(max(y, {low}), {high}))"
        mean = f"min(max({mean}, {figure(ruler.low)}), {figure(ruler.high)})"
        steps = [
            Step("spread", spread, "The size of the errors"),
            Step("h", "f + spread * e", "The outcome, on the model's scale"),
            Step("y", amount, f"The same, as {self.variable.title}"),
            Step("mean", mean, f"The expected {self.variable.title}", is_estimate=True),
        ]
        rows = "The mean is an average over errors: a row for each error e, with its weight w."
        return Written(steps, {"e": self._error_at(eta, _NODES), "w": _WEIGHTS}, rows)

    # How it is scored and said

    def observed(self, y: Array) -> Array:
        """A value that is wild among these counts as the furthest of the others."""
        if not self.ruler.are_wild(y[0]).any():
            return y[:1]
        ruler = Ruler.learn(y[0, ~np.isnan(y[0])], None)
        return y[:1].clip(ruler.low, ruler.high)

    def voice(self, framing: Framing, focus: int) -> Voice:
        is_whole = self.ruler.step >= 1 and float(self.ruler.step).is_integer()
        return MeanVoice(self.variable, framing, span=self.span, is_whole=is_whole)


def _between(lower: Any, upper: Any, normal_cdf: Any) -> Any:
    """The chance that it is no slip and lies there, taken in the tail where digits are kept."""
    side = 1 - 2 * (lower + upper > 0)
    return (1 - _SLIP) * side * (normal_cdf(side * upper) - normal_cdf(side * lower))
