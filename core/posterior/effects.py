"""The effect of a change in one predictor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..applicability.ranges import StudiedRange
from ..arrays import Array
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..intervals import TAILS, Z
from ..sentences.framing import value_among, with_its_unit
from ..terms.bases import SiteBasis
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
    origin: Mapping[int, float] | None = None
    """The values of the intercept's patient that are not 0: the control arm's number."""

    def patients(self, typical: Array) -> Array:
        """The typical patient after it, and before it."""
        if self.predictor is None:
            origin = self.origin or {}
            return np.array([[origin.get(row, 0.0)] * 2 for row in range(len(typical))])
        x = np.column_stack([typical, typical])
        x[self.predictor] = self.after, self.before
        return x


def effect(regression: Regression, change: Change, typical: Array, contrast: Array) -> Effect:
    """The change in a `contrast` of the linear predictors."""
    regression = _at_the_average_site(regression)
    model = regression.model
    scaling = regression.outcome.effect_scaling
    offset, signs = 0.0, np.array([1, -1]) / change.per
    if change.predictor is None:
        offset, signs = scaling.origin, np.array([1.0, 0.0])
    design = model.formula.design(change.patients(typical))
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
    """In the outcome's own units. An intercept's is its patient's mean."""
    joint = JointModel(_at_the_average_site(regression))
    pairs = np.stack([change.patients(typical) for change in changes], axis=-1)
    after, before = (joint.predict(pairs[:, side]).estimate for side in (0, 1))
    differences, means = after.minus(before), after.interval
    effects = []
    for index, change in enumerate(changes):
        found = means if change.predictor is None else differences
        value, lower, upper = (float(end[0, index, 0]) / change.per for end in found)
        effects.append(Effect(value, (upper - lower) / (2 * Z), lower, upper))
    return effects


def _at_the_average_site(regression: Regression) -> Regression:
    """With no site's departure from it, nor the doubt about a new site's."""
    model, sampling = regression.model, regression.sampling
    kept = np.ones(model.size)
    for term, span in zip(model.formula.terms, model.formula.spans, strict=True):
        if any(isinstance(model.formula.bases[index], SiteBasis) for index in term.inputs):
            kept[model.coefficient_indices(span)] = 0
    return replace(
        regression,
        theta=kept * regression.theta,
        root=kept[:, None] * regression.root,
        contrast_root=kept[:, None] * regression.contrast_root,
        sampling=sampling and replace(sampling, draws=kept * sampling.draws),
    )


def changes_in(
    regression: Regression,
    variables: Sequence[Variable],
    ranges: Sequence[StudiedRange],
    control: Mapping[int, float],
) -> Iterator[Change]:
    """`control` has the treatment's value to compare with. Any other category has its first."""
    is_straight = regression.model.formula.is_straight
    if is_straight and regression.outcome.has_intercept:
        yield intercept(variables, control)
    for index, (variable, studied) in enumerate(zip(variables, ranges, strict=True)):
        if variable.is_site:
            continue
        if variable.levels:
            base = int(control.get(index, 0))
            others = (code for code in range(len(variable.levels)) if code != base)
            yield from (_against(variable, studied, index, code, base) for code in others)
            continue
        low, high = studied.quartiles
        is_turned = len(studied.values) == 2 and control.get(index) == high
        if index in control and (is_turned or not is_straight):
            doses = [dose for dose in studied.values or (high,) if dose != control[index]] or [low]
            yield from (_against(variable, studied, index, dose, control[index]) for dose in doses)
        elif not is_straight:
            yield _against(variable, studied, index, high, low)
        else:
            words = _against(variable, studied, index, high, low).words
            if len(studied.values) != 2 or high - low != 1:
                words = f"{variable.bare_title}, each {with_its_unit(1, variable.unit)} more"
            high = high if high > low else low + 1
            yield Change(variable.name, words, index, low, high, per=high - low)


def intercept(variables: Sequence[Variable], control: Mapping[int, float]) -> Change:
    arms = {index: code for index, code in control.items() if variables[index].levels}
    return Change("(Intercept)", "(Intercept)", origin=arms)


def _against(
    variable: Variable, studied: StudiedRange, index: int, after: float, before: float
) -> Change:
    values = variable.decode(np.array([after, before])).tolist()
    names = (value if variable.levels else f"{value:g}" for value in values)
    words = (value_among(variable, value, studied.values) for value in values)
    return Change(
        name=f"{variable.name}: {' against '.join(names)}",
        words=f"{variable.bare_title}: {' against '.join(words)}",
        predictor=index,
        before=before,
        after=after,
    )
