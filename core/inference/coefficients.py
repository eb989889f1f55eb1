"""A model's effects in the user's units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..arrays import Array
from ..models.likelihoods import Categorical
from ..models.variables import Variable
from .axes import Axis
from .regression import Regression


def table(
    link: Regression, variables: Sequence[Variable], axes: Sequence[Axis], classes: Sequence[str]
) -> pd.DataFrame:
    """A row for each term: `estimate`, `se`, `lower` and `upper` on the model's scale.

    A linear model gives its intercept, the slope per unit of each number, and each category
    against the first. A curve has no one slope, so other models give the change across the middle
    of each number's range, for a patient who is typical in all else. With three or more classes,
    each is set against the first. On the log-odds scale, `odds_ratio` is added too.
    """
    straight = all(block.kind in ("level", "slope") for block in link.function.blocks)
    base = np.array([axis.typical for axis in axes])
    terms: dict[str, tuple[Array, Array | None]] = (
        {"(Intercept)": (0 * base, None)} if straight else {}
    )
    for index, (variable, axis) in enumerate(zip(variables, axes, strict=True)):
        for name, (first, second) in _changes(variable, axis, straight).items():
            before, after = base.copy(), base.copy()
            before[index], after[index] = first, second
            terms[name] = after, before
    likelihood = link.response.likelihood
    real = link.response.support == "real"
    mixes = np.eye(1) * (link.response.width if real else 1)
    if isinstance(likelihood, Categorical):
        mixes = likelihood.to_logits[1:] - likelihood.to_logits[0]
    rows = {}
    for mix, suffix in zip(mixes, [f" [{name}]" for name in classes[1:]] or [""], strict=True):
        for name, points in terms.items():
            row = contrast(link, mix, *points)
            rows[name + suffix] = row + (
                real and points[1] is None
            ) * link.response.origin * np.array([1, 0, 1, 1])
    result = pd.DataFrame(rows, index=["estimate", "se", "lower", "upper"]).T.rename_axis("term")
    if not real:
        odds = np.exp(result[["estimate", "lower", "upper"]].clip(-700, 700))
        result[["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]] = odds
    return result


def _changes(variable: Variable, axis: Axis, straight: bool) -> dict[str, tuple[float, float]]:
    name, levels = variable.name, variable.levels
    if levels:
        return {
            f"{name}: {level} against {levels[0]}": (0, code)
            for code, level in enumerate(levels)
            if code
        }
    if straight:
        return {name: (axis.typical, axis.typical + 1)}
    low, high = axis.middle
    return {f"{name}: {high:g} against {low:g}": (low, high)}


def contrast(link: Regression, mix: Array, after: Array, before: Array | None) -> Array:
    """The estimate, its standard error and interval, of mixed outputs at one point less another."""
    model = link.model
    points, signs = (
        (after[:, None], [1.0]) if before is None else (np.stack([after, before], 1), [1.0, -1.0])
    )
    features = link.function.features(points)

    def value(theta: Array) -> float:
        return float(mix @ model.channels(theta, features)[: len(mix)] @ signs)

    if link.sampling:
        draws = [value(theta) for theta in link.sampling.draws]
        return np.array([np.median(draws), np.std(draws), *np.quantile(draws, [0.025, 0.975])])
    jacobians = model.jacobians(link.theta, features)
    gradient = np.concatenate(
        [weight * (own @ signs) for weight, own in zip(mix, jacobians, strict=False)]
    )
    estimate, se = value(link.theta), float(np.linalg.norm(gradient @ link.root[: len(gradient)]))
    return np.array([estimate, se, estimate - ndtri(0.975) * se, estimate + ndtri(0.975) * se])
