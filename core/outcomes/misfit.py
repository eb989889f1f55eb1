"""Whether a Normal or a negative binomial plainly misfits an outcome, and how.

A quick regression on the predictors shows what would not be there if the family fitted.
Each check asks for a departure that is both beyond chance and large enough to matter.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from ..arrays import Array, independent_rng, skewness, thinned
from ..cohort.variable import Variable
from ..terms.shapes import Linear, Splines
from .negative_binomial import count_cdf
from .normal import keeps_clear_of_zero

_MOST_ROWS = 4000
_USUAL_TOPS = (10, 100)


class Pilot(NamedTuple):
    """Some complete rows. `x` has a row for each of `variables`."""

    variables: Sequence[Variable]
    x: Array
    y: Array
    treatment: int | None

    @classmethod
    def of(cls, variables: Sequence[Variable], x: Array, y: Array, treatment: int | None) -> Pilot:
        """Of many rows, a sample that has the lowest outcome and the highest."""
        rows = np.flatnonzero(~np.isnan(y + x.sum(axis=0)))
        if len(rows) > _MOST_ROWS:
            ends = rows[[y[rows].argmin(), y[rows].argmax()]]
            rows = np.union1d(rows[thinned(len(rows), _MOST_ROWS)], ends)
        return cls(variables, x[:, rows], y[rows], treatment)

    def design(self, is_curved: bool) -> Array:
        levels = [len(variable.levels) for variable in self.variables]
        kind = Splines if is_curved and len(self.y) >= 30 * len(levels) else Linear
        shape = kind(levels=levels, evidence=len(self.y), penalised=False)
        return shape.formula(self.x).design(self.x)[: max(len(self.y) // 3, 1)]

    @property
    def treatments(self) -> Array:
        """A centred row for each arm, or one for the dose; or no rows."""
        if self.treatment is None:
            return self.x[:0]
        given = self.x[self.treatment]
        arms = len(self.variables[self.treatment].levels)
        rows = (given == np.arange(arms)[:, None]).astype(float) if arms else given[None]
        rows = rows[np.ptp(rows, axis=1) > 0]
        return rows - rows.mean(axis=1, keepdims=True)


def misfit_of_normal(pilot: Pilot) -> str | None:
    """In words that follow "since"."""
    y = pilot.y
    if piles_up(y, y.min()) or piles_up(y, y.max()):
        return "many patients share its lowest or highest value"
    design = pilot.design(is_curved=True)
    fitted = _fitted(design, y - y.mean(), np.ones_like(y)) + y.mean()
    deviation = np.sqrt(((y - fitted) ** 2).sum() / max(len(y) - len(design), 1))
    if deviation <= 1e-9 * y.std():
        return None
    residuals = (y - fitted) / (y - fitted).std()
    if _is_skewed(residuals, least=0.25):
        return "its values are skewed"
    if _has_outliers(residuals):
        return "a few of its values lie far from the rest"
    if _treatment_changes_spread(pilot, residuals):
        return "its spread differs with the treatment"
    if _predictors_change_spread(pilot, residuals):
        return "its spread differs between patients"
    lowest, highest = fitted.min() - 1.3 * deviation, fitted.max() + 1.3 * deviation
    if y.min() >= 0 and (lowest < 0 or not keeps_clear_of_zero(y)):
        return "it comes near 0 and never goes below"
    if y.min() >= 0 and any(0.9 * top < y.max() <= top < highest for top in _USUAL_TOPS):
        return "it comes near the top of its scale"
    return None


def fits_as_a_count(pilot: Pilot) -> bool:
    """By Dunn and Smyth's quantile residuals. One that is never 0 must not be expected to be."""
    y = pilot.y
    if piles_up(y, y.max()):
        return False
    means, dispersion = _negative_binomial(pilot.design(is_curved=True), y)
    below, up_to = count_cdf(y - 1, means, dispersion), count_cdf(y, means, dispersion)
    levels = below + independent_rng(0).random(len(y)) * (up_to - below)
    residuals = ndtri(levels.clip(1e-12, 1 - 1e-12))
    zeros = count_cdf(np.zeros(1), means, dispersion).sum()
    surplus = abs((y == 0).sum() - zeros)
    return not (
        surplus > max(4 * np.sqrt(zeros), 0.05 * len(y))
        or (y.min() > 0 and zeros > max(0.005 * len(y), 1))
        or residuals.std() < 0.8 - 1 / np.sqrt(len(y))
        or _is_skewed(residuals[np.abs(residuals) < 3.5], least=0.4)
        or residuals.max() > 6
    )


def _fitted(design: Array, y: Array, weights: Array) -> Array:
    """By least squares, under a slight ridge."""
    weighted = design * weights
    ridge = 1e-6 * weights.sum() * np.eye(len(design))
    return np.linalg.solve(weighted @ design.T + ridge, weighted @ y) @ design


def _negative_binomial(design: Array, y: Array) -> tuple[Array, Array]:
    """The means by reweighted least squares, and the dispersion by moments."""
    means = (y + y.mean()) / 2
    dispersion = np.array(0.5)
    for _ in range(5):
        weights = means / (1 + dispersion * means)
        means = np.exp(_fitted(design, np.log(means) + y / means - 1, weights).clip(-20, 20))
        weights = 1 / (1 + dispersion * means) ** 2
        excess = (y - means) ** 2 * len(y) / max(len(y) - len(design), 1) - means
        dispersion = np.maximum(weights @ excess / (weights @ means**2), 1e-6)
    return means, dispersion


def piles_up(y: Array, end: float) -> bool:
    """More patients are on this end than on the two values next to it."""
    distinct, counts = np.unique(y, return_counts=True)
    counts = counts if end == distinct[0] else counts[::-1]
    return bool(counts[0] >= max(4, 0.01 * len(y)) and counts[0] > counts[1:3].sum())


def _is_skewed(residuals: Array, least: float) -> bool:
    return bool(abs(skewness(residuals)) > max(least, 3 * np.sqrt(6 / len(residuals))))


def _has_outliers(residuals: Array) -> bool:
    count = len(residuals)
    low, middle, high = np.quantile(residuals, [0.1, 0.5, 0.9])
    deviation = (high - low) / (2 * ndtri(0.9)) * (1 + 6 / count)
    return bool(np.abs(residuals - middle).max() > -ndtri(1e-3 / count) * deviation)


def _treatment_changes_spread(pilot: Pilot, residuals: Array) -> bool:
    """Whether a benefit's variance, by Welch and White, is unlike the one that a Normal gives.

    Too narrow an interval is the worse fault, so less evidence of it is asked for.
    """
    for column in pilot.treatments:
        leverages = column**2 / np.mean(column**2)
        ratio = np.mean(leverages * residuals**2)
        error = np.sqrt(2 * leverages.var() / len(column))
        if ratio > 1 + max(0.15, 1.3 * error) or ratio < 1 - max(0.15, 2.5 * error):
            return True
    return False


def _predictors_change_spread(pilot: Pilot, residuals: Array) -> bool:
    """Glejser's test, where the spread also varies by a tenth or more."""
    design = pilot.design(is_curved=False)
    sizes = np.abs(residuals)
    explained = _fitted(design, sizes, np.ones_like(sizes)).var()
    p_value = chdtrc(max(len(design) - 1, 1), len(sizes) * explained / sizes.var())
    return bool(p_value < 0.005 and np.sqrt(explained) > 0.1 * sizes.mean())
