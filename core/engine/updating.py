"""A fitted regression, corrected on a later cohort's rows with no need of its own.

θ moves from the old estimate along some directions D, as θ₀ + D u with u ~ Normal(0, I):

    level    each intercept, and any spread
    slope    those, and one factor on all the effects
    refit    those, what the old posterior left open, and a change of learned size in each effect

With 𝓘 the new rows' information, C = (Dᵀ𝓘D + 1)⁻¹ and the gain G = D C Dᵀ 𝓘, the new estimate's
error is (1 - G) times the error that it started with, plus the new rows' own noise, D C Dᵀ times
their score. That holds for any D, so it carries the old uncertainty through every method.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from types import UnionType
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.special import softmax

from ..arrays import Array, Indices, independent_rng
from ..errors import DataError
from ..terms.priors import SCALES, ScalePrior
from ..terms.terms import Curve, Interaction, Slope
from . import spread
from .algebra import inverse, square_root, without_downward_curvature
from .likelihood import Expansion, Likelihood
from .model import Model
from .newton import Climb, LogPrior, maximise, summit
from .regression import Regression

METHODS = ("none", "level", "slope", "refit")
"""The simplest first."""
_VAGUE = 4.0
"""The prior deviation of a level, a spread, and the slope of the method of that name."""
_USUAL_SLOPE = 0.4
"""That of the slope in a refit."""
_SLOPE_CHANGES = ScalePrior(0.08, 0.9)
_SHAPE_CHANGES = ScalePrior(0.02, 0.9)
_SHARED_CHANGES = ScalePrior(0.08, 0.9)
"""For how far parameters differ between cohorts: slopes; curves, interactions and drifts; and
shared ones, such as a baseline's."""
_POSSIBLE = SCALES <= 2
"""No quadratic can speak for a larger change."""
_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Room:
    """Where a regression may move. Directions are columns, each of one prior deviation."""

    regression: Regression
    kept_input: int | None = None
    """The predictor whose effect stays just as it is."""
    kept_parts: Collection[int] = ()
    """The rows of η that do."""
    level_column: int = 0
    """The design column that takes up the level."""

    @property
    def model(self) -> Model:
        return self.regression.model

    @cached_property
    def draws(self) -> Array | None:
        """Of θ. A network's lie about several peaks, so there the Gaussian about one stands in."""
        sampling = self.regression.sampling
        return sampling.draws if sampling and self.model.formula.is_linear else None

    @cached_property
    def theta(self) -> Array:
        return self.regression.theta if self.draws is None else self.draws.mean(axis=0)

    @cached_property
    def root(self) -> Array:
        if self.draws is None:
            return self.regression.root
        return square_root(np.atleast_2d(np.cov(self.draws.T)))

    @cached_property
    def levels(self) -> Array:
        model, outcome = self.model, self.model.outcome
        places = [span.start + self.level_column for span in model.coefficient_spans]
        if outcome.spread_exponent or (outcome.drift and outcome.drift.is_of_spread):
            places.append(model.coefficient_count)
        return _VAGUE * np.eye(model.size)[:, [i for i in places if not self._is_kept[i]]]

    @cached_property
    def scaled(self) -> Array:
        """By parameter and slope: 1 if that slope multiplies it.

        A network mixes all predictors, so it has no slope that would leave one's effect alone.
        """
        model, formula = self.model, self.model.formula
        is_effect = self._is_of(Slope | Curve | Interaction)
        if formula.network:
            is_effect[formula.width : formula.width + formula.network.units] = True
            is_effect &= self.kept_input is None
        scaled = np.zeros((model.size, len(model.coefficient_spans)))
        for column, span in enumerate(model.coefficient_spans):
            scaled[span, column] = is_effect
        if model.outcome.drift and not model.outcome.drift.is_of_spread:
            for place, span in enumerate(model.drift_spans):
                scaled[span, place // model.outcome.drifts] = is_effect[formula.drifting_columns]
        scaled[self._is_kept] = 0
        if model.outcome.shares_scales:
            scaled = scaled.sum(axis=1, keepdims=True)
        return scaled[:, scaled.any(axis=0)]

    def directions(self, deviation: float) -> Array:
        """Those of the levels, and of the slopes with this prior deviation."""
        return np.hstack([self.levels, deviation * self.scaled * self.theta[:, None]])

    @cached_property
    def changing(self) -> list[tuple[np.ndarray, ScalePrior]]:
        """Which parameters share each scale of change between cohorts, and its prior."""
        model = self.model
        slopes, shapes, shared = np.zeros((3, model.size), bool)
        shapes[: model.coefficient_count] = shared[model.coefficient_count :] = True
        for span in model.coefficient_spans:
            slopes[span] = self._is_of(Slope)
            shapes[span] = self._is_of(Curve | Interaction)
        groups = (slopes, _SLOPE_CHANGES), (shared, _SHARED_CHANGES), (shapes, _SHAPE_CHANGES)
        return [(group & ~self._is_kept, prior) for group, prior in groups]

    @cached_property
    def left_open(self) -> Array:
        """A root of the old covariance, given what is kept. A network's weights are given too."""
        is_given = self._is_kept.copy()
        for span in self.model.coefficient_spans:
            is_given[span][self.model.formula.width :] = True
        if not is_given.any():
            return self.root
        return self.root @ null_space(self.root[is_given]) * ~is_given[:, None]

    @cached_property
    def _is_kept(self) -> np.ndarray:
        model, formula = self.model, self.model.formula
        is_kept = np.zeros(model.size, bool)
        columns = np.zeros(formula.size, bool)
        for term, span in zip(formula.terms, formula.spans, strict=True):
            columns[span] = self.kept_input in term.inputs
        for span in model.coefficient_spans:
            is_kept[span] = columns
        for span in model.drift_spans:
            is_kept[span] = columns[formula.drifting_columns]
        for part in self.kept_parts:
            is_kept[model.spans[part]] = True
        return is_kept

    def _is_of(self, kinds: UnionType | type) -> np.ndarray:
        """For each of the formula's coefficients."""
        terms = self.model.formula.terms
        return np.repeat([isinstance(term, kinds) for term in terms], [term.size for term in terms])


class Update(NamedTuple):
    """A peak along some directions: the levels, then the slopes, then any others."""

    theta: Array
    directions: Array
    place: Array
    """u."""
    slopes: Array
    changes: Array
    """For each parameter, its deviation between cohorts."""


def updates(
    room: Room, likelihood: Likelihood, near: dict[str, Update] | None = None
) -> dict[str, Update]:
    """By method. Each climb starts from the one before it, or `near` that on more rows."""
    no_changes = np.zeros(room.model.size)
    unmoved = np.zeros((room.model.size, 0)), np.zeros(0)
    found = {"none": Update(room.theta, *unmoved, np.ones(room.scaled.shape[1]), no_changes)}
    theta = room.theta
    for method in ["level", "slope"] if room.scaled.size else ["level"]:
        start = near[method].theta if near else theta
        deviation = _VAGUE if method == "slope" else 0.0
        found[method] = _peak(room, likelihood, start, deviation)
        theta = found[method].theta
    if near:
        theta = near["refit"].theta
    else:  # The changes are learned from a quadratic, which must first be brought near the peak.
        usual = sum(group * 3 * prior.median for group, prior in room.changing) + no_changes
        theta = _peak(room, likelihood, theta, _USUAL_SLOPE, usual).theta
    changes = _learned_changes(room, likelihood.expand(theta))
    return found | {"refit": _peak(room, likelihood, theta, _USUAL_SLOPE, changes)}


def _peak(
    room: Room, likelihood: Likelihood, start: Array, deviation: float, changes: Array | None = None
) -> Update:
    """`deviation` is the slopes'. With `changes` it is a refit."""
    directions = room.directions(deviation)
    of_slopes = slice(room.levels.shape[1], directions.shape[1])
    if changes is None:
        changes = np.zeros(room.model.size)
    else:
        widened = room.left_open @ room.left_open.T + np.diag(changes**2)
        is_open = np.diag(widened) > 0
        others = np.zeros((len(widened), is_open.sum()))
        others[is_open] = square_root(widened[np.ix_(is_open, is_open)])
        directions = np.hstack([directions, others])
    along = _Along(likelihood.model, likelihood.rows, False, likelihood, room.theta, directions)
    prior = LogPrior(np.ones(directions.shape[1]), np.zeros(directions.shape[1]))
    with np.errstate(all="ignore"):
        climb = Climb.begin(along, np.linalg.lstsq(directions, start - room.theta)[0])
    climb = maximise(along, prior, climb, _TOLERANCE)
    if not climb.status.converged:
        raise DataError(
            f"The model could not be fitted to these patients: {climb.status.value}. "
            "Check that their columns have the model's units and codes."
        )
    place = summit(along, climb).theta
    slopes = 1 + deviation * place[of_slopes]
    return Update(room.theta + directions @ place, directions, place, slopes, changes)


@dataclass(frozen=True, eq=False)
class _Along(Likelihood):
    """Another likelihood as a function of u. It can only be climbed."""

    whole: Likelihood
    origin: Array
    directions: Array

    @property
    def is_roughly_curved(self) -> bool:
        return self.whole.is_roughly_curved

    def total(self, theta: Array) -> Expansion:
        found = self.whole.total(self.origin + self.directions @ theta)
        information = self.directions.T @ found.information @ self.directions
        return Expansion(theta, found.value, found.score @ self.directions, information)


def _learned_changes(room: Room, expansion: Expansion) -> Array:
    """Each scale's posterior root mean square, with all that comes before it integrated out."""
    information = without_downward_curvature(expansion.information)
    score = expansion.score + information @ (expansion.theta - room.theta)
    directions = np.hstack([room.directions(_USUAL_SLOPE), room.left_open])
    changes = np.zeros(room.model.size)
    variances = SCALES[_POSSIBLE] ** 2
    for group, prior in room.changing:
        if not group.any():
            continue
        left = np.eye(len(score)) - information @ _covariance(directions, information)
        information, score = left @ information, left @ score
        values, vectors = np.linalg.eigh(information[np.ix_(group, group)])
        gains = 1 + variances[:, None] * np.maximum(values, 0)
        pulls = variances[:, None] * (score[group] @ vectors) ** 2 / gains
        log_evidence = (pulls - np.log(gains)).sum(axis=1) / 2
        changes[group] = np.sqrt(softmax(log_evidence + prior.log_weights[_POSSIBLE]) @ variances)
        directions = np.diag(changes)[:, group]
    return changes


def _covariance(directions: Array, information: Array) -> Array:
    """D C Dᵀ."""
    return directions @ _covariance_along(directions, information) @ directions.T


def _covariance_along(directions: Array, information: Array) -> Array:
    return inverse(directions.T @ information @ directions + np.eye(directions.shape[1]))


def slope_error(room: Room, likelihood: Likelihood, update: Update) -> float:
    """The standard error of the first slope of the method of that name."""
    covariance = _covariance_along(update.directions, likelihood.expand(update.theta).information)
    return _VAGUE * float(np.sqrt(np.diag(covariance)[room.levels.shape[1]]))


def updated(
    room: Room, likelihood: Likelihood, update: Update, truth: Update, clusters: Indices | None
) -> Regression:
    """The regression at `update`, with its error if the truth is as `truth` would allow.

    With `clusters`, which number each row's patient, the score's variance is measured.
    """
    old, model = room.regression, room.model
    if not truth.place.size:
        return old
    information = without_downward_curvature(likelihood.expand(truth.theta).information)
    covariance = _covariance(truth.directions, information)
    left = np.eye(model.size) - covariance @ information
    freedom = model.size - float(np.trace(left))
    variance = information
    if clusters is not None:
        variance = _score_variance(likelihood.row_scores(truth.theta), clusters, freedom)
    residual = spread.residual_freedom(model, likelihood.patients, freedom)
    interval_factor, range_factor = spread.student_factors(model, residual)
    first_other = room.levels.shape[1] + room.scaled.shape[1]
    fresh = np.column_stack(
        [
            interval_factor * covariance @ square_root(variance),
            left @ truth.directions[:, :first_other],
            left * truth.changes,
            truth.theta - update.theta,
        ]
    )
    carried = left * (1 + room.scaled @ (truth.slopes - 1))
    if network := model.formula.network:
        # An error in a hidden weight acts through the output weights, which a slope has scaled.
        for span in model.coefficient_spans:
            outputs = slice(span.start + model.formula.width, span.stop - network.blocks[1][0])
            ratio = truth.theta[outputs.start] / update.theta[outputs.start]
            carried[outputs.stop : span.stop] *= ratio
    fresh = square_root(fresh @ fresh.T)
    root = np.hstack([carried @ room.root, fresh])
    sampling = None
    if old.sampling and room.draws is not None:
        noise = independent_rng(0).normal(size=room.draws.shape)
        errors = (room.draws - room.theta) @ carried.T + (noise - noise.mean(axis=0)) @ fresh.T
        sampling = replace(old.sampling, draws=update.theta + errors)
    return replace(
        old,
        theta=update.theta,
        root=np.linalg.qr(root.T, mode="r").T,
        contrast_root=carried @ old.contrast_root,
        sampling=sampling,
        range_factor=range_factor if update.place.size else old.range_factor,
    )


def _score_variance(row_scores: Array, clusters: Indices, freedom: float) -> Array:
    """Over patients, with what the fit has taken from it put back."""
    scores = np.array([np.bincount(clusters, row) for row in row_scores])
    patients = scores.shape[1]
    scores -= scores.mean(axis=1, keepdims=True)
    return scores @ scores.T * patients / max(patients - freedom, patients / 2)
