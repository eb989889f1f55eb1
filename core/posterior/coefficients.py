"""A model's effects in the user's units."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..applicability.ranges import StudiedRange
from ..arrays import Array
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..intervals import TAILS, Z
from ..sentences.framing import amount

_INTERCEPT = "(Intercept)"


class Effect(NamedTuple):
    estimate: float
    se: float
    lower: float
    upper: float


class Change(NamedTuple):
    """From one patient to another. The intercept is from no patient at all."""

    name: str
    after: Array
    before: Array | None
    words: str = ""
    """For a reader, if its name will not do."""
    predictor: int | None = None


def coefficient_table(
    regression: Regression,
    variables: Sequence[Variable],
    ranges: Sequence[StudiedRange],
    in_words: bool = False,
) -> pd.DataFrame:
    """A row for each `Effect` on the link's scale, and its ratio too if the link has one.

    A linear model gives its intercept, the slope per unit of each number, and each category
    against the first. A curve has no one slope, so other models give the change across the middle
    of each number's range, for a patient who is typical in all else. With three or more classes,
    each is set against the first. Rows are named for a program, or `in_words` for a reader.
    """
    outcome = regression.outcome
    changes = changes_in(regression, variables, ranges)
    names = []
    effects = []
    for class_name, contrast in outcome.effect_contrasts.items():
        of_class = class_name and outcome.effect_words(class_name)
        for change in changes:
            name, aside = change.name, class_name
            if in_words:
                name, aside = change.words or name, of_class
            names.append(f"{name} [{aside}]" if aside else name)
            effects.append(effect(regression, change, contrast))
    table = pd.DataFrame(effects, pd.Index(names, name="term"))
    if ratio := outcome.link.ratio_name:
        ratios = np.exp(table[["estimate", "lower", "upper"]].clip(-700, 700))
        table[[ratio, f"{ratio}_lower", f"{ratio}_upper"]] = ratios
    return table


def effect(regression: Regression, change: Change, contrast: Array) -> Effect:
    """The change in a `contrast` of the linear predictors."""
    model = regression.model
    scaling = regression.outcome.effect_scaling
    if change.before is None:
        x = change.after[:, None]
        signs = np.array([1.0])
        offset = scaling.origin
    else:
        x = np.stack([change.after, change.before], axis=1)
        signs = np.array([1.0, -1.0])
        offset = 0.0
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


def changes_in(
    regression: Regression, variables: Sequence[Variable], ranges: Sequence[StudiedRange]
) -> list[Change]:
    changes = _changes(variables, ranges, regression.model.formula.is_straight)
    has_intercept = regression.outcome.has_intercept
    return [change for change in changes if has_intercept or change.before is not None]


def _changes(
    variables: Sequence[Variable], ranges: Sequence[StudiedRange], is_straight: bool
) -> Iterator[Change]:
    typical = np.array([studied.typical for studied in ranges])

    def patient(index: int, value: float) -> Array:
        return np.where(np.arange(len(typical)) == index, value, typical)

    if is_straight:
        yield Change(_INTERCEPT, after=np.zeros_like(typical), before=None)
    for index, (variable, studied) in enumerate(zip(variables, ranges, strict=True)):
        if variable.levels:
            for code, level in enumerate(variable.levels[1:], start=1):
                name = f"{variable.name}: {level} against {variable.levels[0]}"
                words = _against(variable, level, variable.levels[0])
                yield Change(name, patient(index, code), patient(index, 0), words, index)
        elif is_straight:
            words = f"{variable.title}, each {f'1 {variable.unit}'.strip()} more"
            if len(studied.values) == 2 and studied.high - studied.low == 1:
                words = _against(variable, studied.high, studied.low)
            after = patient(index, studied.typical + 1)
            yield Change(variable.name, after, typical, words, index)
        else:
            low, high = studied.quartiles
            name = f"{variable.name}: {high:g} against {low:g}"
            words = _against(variable, high, low)
            yield Change(name, patient(index, high), patient(index, low), words, index)


def _against(variable: Variable, after: float | str, before: float | str) -> str:
    return f"{variable.title}: {amount(variable, after)} against {amount(variable, before)}"
