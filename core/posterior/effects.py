"""The effect of a change in one predictor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..applicability.ranges import StudiedRange
from ..arrays import Array
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..intervals import TAILS, Z
from ..sentences.framing import amount
from ..terms.shapes import MOST_INTERACTING_LEVELS
from .joint_model import JointModel


class Effect(NamedTuple):
    estimate: float
    se: float
    lower: float
    upper: float


class Change(NamedTuple):
    """Of one predictor. The intercept has none, and is for a patient whose every value is 0."""

    name: str
    words: str
    """For a reader."""
    predictor: int | None = None
    before: float = 0.0
    after: float = 1.0
    per: float = 1.0
    """The effect is divided by this, to be for each unit."""

    def patients(self, others: Array) -> Array:
        """These patients after it, and then before it."""
        x = np.tile(others, 2)
        x[self.predictor] = np.repeat([self.after, self.before], others.shape[1])
        return x


class Mixture(NamedTuple):
    """Some patients, and weights that add up to one."""

    x: Array
    weights: Array

    @classmethod
    def of_the_cohort(cls, ranges: Sequence[StudiedRange], interacts: bool) -> "Mixture":
        """Typical in each number, and in each category as the cohort is.

        Interactions are between pairs, so the categories can depart from the typical in turn.
        """
        typical = np.array([studied.typical for studied in ranges])
        patients, weights = [], []
        for index, studied in enumerate(ranges if interacts else ()):
            for value, share in _shares(studied).items():
                patients.append(np.where(np.arange(len(ranges)) == index, value, typical))
                weights.append(share)
        return cls(np.column_stack([typical, *patients]), np.array([1 - sum(weights), *weights]))


def effect(regression: Regression, change: Change, others: Mixture, contrast: Array) -> Effect:
    """The change in a `contrast` of the linear predictors."""
    model = regression.model
    scaling = regression.outcome.effect_scaling
    if change.predictor is None:
        x, signs, offset = np.zeros((len(others.x), 1)), np.ones(1), scaling.origin
    else:
        x, offset = change.patients(others.x), 0.0
        signs = np.concatenate([others.weights, -others.weights]) / change.per
    design = model.formula.design(x)
    weights = scaling.width * contrast

    def value(theta: Array) -> float:
        return offset + float(weights @ model.eta(theta, design)[: len(weights)] @ signs)

    if regression.sampling:
        draws = [value(theta) for theta in regression.sampling.draws]
        lower, upper = np.quantile(draws, TAILS)
        return Effect(float(np.median(draws)), float(np.std(draws)), lower, upper)
    jacobians = model.linearised(regression.theta, design)[1][: len(weights)]
    gradient = np.concatenate(
        [weight * (jacobian @ signs) for weight, jacobian in zip(weights, jacobians, strict=True)]
    )
    estimate = value(regression.theta)
    root = np.hstack([regression.root, regression.contrast_root])
    se = float(np.linalg.norm(gradient @ root[: len(gradient)]))
    return Effect(estimate, se, estimate - Z * se, estimate + Z * se)


def effects_on_the_mean(
    regression: Regression, changes: Sequence[Change], typical: Array
) -> list[Effect]:
    """In the outcome's own units, for the typical patient. NaN for an intercept."""
    joint = JointModel(regression.restated(lambda outcome: outcome.tabulated()))
    pairs = np.stack([change.patients(typical) for change in changes], axis=-1)
    after, before = (joint.predict(pairs[:, side]).estimate for side in (0, 1))
    units = np.array([np.nan if change.predictor is None else change.per for change in changes])
    value, lower, upper = after.minus(before).at(0).map(lambda values: values[:, 0] / units)
    return list(map(Effect, value, (upper - lower) / (2 * Z), lower, upper))


def changes_in(
    regression: Regression, variables: Sequence[Variable], ranges: Sequence[StudiedRange]
) -> Iterator[Change]:
    is_straight = regression.model.formula.is_straight
    if is_straight and regression.outcome.has_intercept:
        yield Change("(Intercept)", "(Intercept)")
    for index, (variable, studied) in enumerate(zip(variables, ranges, strict=True)):
        for code, level in enumerate(variable.levels[1:], start=1):
            name = f"{variable.name}: {level} against {variable.levels[0]}"
            yield Change(name, _against(variable, level, variable.levels[0]), index, after=code)
        if variable.levels:
            continue
        low, high = studied.quartiles
        words = _against(variable, high, low)
        if not is_straight:
            yield Change(f"{variable.name}: {high:g} against {low:g}", words, index, low, high)
            continue
        if len(studied.values) != 2 or high - low != 1:
            words = f"{variable.title}, each {f'1 {variable.unit}'.strip()} more"
        high = high if high > low else low + 1
        yield Change(variable.name, words, index, low, high, per=high - low)


def _shares(studied: StudiedRange) -> dict[float, float]:
    if 0 < studied.levels <= MOST_INTERACTING_LEVELS:
        return dict(enumerate(studied.means))
    if len(studied.values) != 2:
        return {}
    low, high = studied.values
    share = float(np.clip((studied.means[0] - low) / (high - low), 0, 1))
    return {low: 1 - share, high: share}


def _against(variable: Variable, after: float | str, before: float | str) -> str:
    return f"{variable.title}: {amount(variable, after)} against {amount(variable, before)}"
