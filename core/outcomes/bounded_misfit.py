"""Whether a Beta or an ordered Beta plainly misfits a score, in a way that would bias its mean.

A logistic curve fitted by quasi-likelihood has the right mean whatever the scatter, so each is
held against that.
"""

import numpy as np
from scipy.special import betainc, chdtrc, digamma, expit, logit, ndtri, polygamma

from ..arrays import Array
from .misfit import Pilot, piles_up

_FEWEST_ON_A_SIDE = 10
_FEWEST_BETWEEN = 20
_MOST_PRODUCTS = 20
_RIDGE = 0.1
_NEGLIGIBLE = 0.15
_LEEWAY_IF_MISSHAPEN = 0.4
"""In standard errors of a mean."""
_MOST_ANDERSON_DARLING = 1.1
"""With a fitted centre and spread, about 1 in 100 true fits exceed it."""


def beta_misses_means(pilot: Pilot, bounds: tuple[float, float]) -> bool:
    """A Beta is fitted to the scores' logs, so a wider spread passes for a shift in the mean.

    An interaction that is left out looks like such a spread, so the likeliest are tried too.
    """
    shares = (pilot.y - bounds[0]) / (bounds[1] - bounds[0])
    is_inside = (shares > 0) & (shares < 1)
    inside = pilot._replace(x=pilot.x[:, is_inside], y=shares[is_inside])
    if len(inside.y) < _FEWEST_BETWEEN or np.ptp(inside.y) == 0:
        return False
    if is_inside.all() and (piles_up(shares, shares.min()) or piles_up(shares, shares.max())):
        return True  # They were moved off the bounds, and the logs would hang on how far.
    design = inside.design(is_curved=True)
    return _misses_means(inside, design) and _misses_means(
        inside, np.vstack([design, _likeliest_interactions(inside, design)])
    )


def _misses_means(pilot: Pilot, design: Array) -> bool:
    """Hausman's test: along the treatment and the fitted mean, and more strictly along any term.

    That trusts the Beta's own standard errors. If the scores plainly have another shape, as with
    two humps, it must agree more closely along the treatment.
    """
    means, precision, covariance = _beta_regression(design, pilot.y)
    directions = np.vstack([design, pilot.treatments, logit(means) - logit(means).mean()])
    levels = np.full(len(directions), 0.01)
    levels[: len(design)] = 0.005 / len(design)
    slopes = means * (1 - means)
    moves = (directions * slopes) @ design.T
    unfitted = directions**2 @ slopes / (1 + precision)
    fitted = ((moves @ covariance) * moves).sum(axis=1)
    errors = np.sqrt(np.maximum(unfitted - fitted, 0) + _NEGLIGIBLE**2 * unfitted)
    leeway = -ndtri(levels / 2) * errors
    if _is_misshapen(betainc(precision * means, precision * (1 - means), pilot.y)):
        treatments = slice(len(design), -1)
        leeway[treatments] = _LEEWAY_IF_MISSHAPEN * np.sqrt(unfitted[treatments])
    return bool((np.abs(directions @ (pilot.y - means)) > leeway + 1e-9).any())


def _is_misshapen(levels: Array) -> bool:
    """Anderson and Darling's test that these are uniform."""
    levels = np.sort(levels).clip(1e-12, 1 - 1e-12)
    count = len(levels)
    logs = np.log(levels) + np.log1p(-levels[::-1])
    return bool(-count - (2 * np.arange(count) + 1) @ logs / count > _MOST_ANDERSON_DARLING)


def _likeliest_interactions(pilot: Pilot, design: Array) -> Array:
    """The products of two of the design's rows that go most with the errors, if clearly so."""
    errors = pilot.y - expit(_fractional_logit(design, pilot.y)[0] @ design)
    weighted = design * errors
    scores = np.triu((weighted @ design.T) ** 2 / (weighted**2 @ design.T**2 + 1e-12), k=1)
    best = np.argsort(-scores, axis=None)[: min(len(pilot.y) // 20, _MOST_PRODUCTS)]
    first, second = np.unravel_index(best[scores.flat[best] > 3**2], scores.shape)
    return design[first] * design[second]


def _beta_regression(design: Array, shares: Array) -> tuple[Array, float, Array]:
    """The means, the precision and the coefficients' covariance, by Fisher's scoring."""
    coefficients = _fractional_logit(design, shares)[0]
    means = expit(coefficients @ design)
    precision = max(np.mean(means * (1 - means)) / np.mean((shares - means) ** 2 + 1e-14) - 1, 0.5)
    for _ in range(10):
        means = expit((coefficients @ design).clip(-20, 20))
        shapes = precision * np.stack([means, 1 - means])
        errors = np.log([shares, 1 - shares]) - digamma(shapes) + digamma(precision)
        spreads = polygamma(1, shapes)
        in_log_odds = shapes[0] * (1 - means)
        score = np.r_[design @ (in_log_odds * (errors[0] - errors[1])), (shapes * errors).sum()]
        of_means = (design * in_log_odds**2 * spreads.sum(axis=0)) @ design.T
        of_both = design @ (in_log_odds * (shapes[0] * spreads[0] - shapes[1] * spreads[1]))
        in_common = precision**2 * polygamma(1, precision)
        of_precision = (shapes**2 * spreads).sum() - len(shares) * in_common
        information = np.block([[of_means, of_both[:, None]], [of_both, of_precision]])
        covariance = np.linalg.inv(information + 1e-6 * np.eye(len(information)))
        step = covariance @ score
        step /= max(np.abs(step[:-1] @ design).max(), abs(step[-1]), 1)
        coefficients += step[:-1]
        precision *= np.exp(step[-1])
    return means, precision, covariance[:-1, :-1]


def bounds_go_their_own_way(pilot: Pilot, bounds: tuple[float, float]) -> bool:
    """An ordered Beta has one f(x) for the chance of each bound and for the scores between.

    The scores between say far more, so where the two differ, theirs would pass for all. A drift
    allows for modest differences in slopes, but not in curves. So slopes and curves are compared,
    and then their sum, in which many small differences of one sign show.
    """
    shares = (pilot.y - bounds[0]) / (bounds[1] - bounds[0])
    straight, curved = pilot.design(is_curved=False), pilot.design(is_curved=True)
    if ((shares > 0) & (shares < 1)).sum() < _FEWEST_ON_A_SIDE or len(straight) < 2:
        return False
    log_odds = _left_out_log_odds(curved, shares)
    summed = np.stack([np.ones_like(shares), log_odds - log_odds.mean()])
    return any(_differ_at_a_bound(design, shares) for design in (straight, curved, summed))


def _differ_at_a_bound(design: Array, shares: Array) -> bool:
    """Wald's test, where the difference also moves a bound's chance by 3 points in 100."""
    is_inside = (shares > 0) & (shares < 1)
    inside, inside_covariance = _fractional_logit(design[:, is_inside], shares[is_inside])
    for is_above in (shares > 0, shares == 1):
        if min(is_above.sum(), (~is_above).sum()) < _FEWEST_ON_A_SIDE:
            continue
        own, covariance = _fractional_logit(design, is_above.astype(float))
        difference = (own - inside)[1:]
        wald = difference @ np.linalg.solve((covariance + inside_covariance)[1:, 1:], difference)
        chances = expit(own @ design)
        move = (difference @ design[1:]).std() * np.mean(chances * (1 - chances))
        if chdtrc(len(difference), wald) < 0.002 and move > 0.03:
            return True
    return False


def _left_out_log_odds(design: Array, shares: Array) -> Array:
    """Each row's by a fit to the others, roughly, so that it does not follow its own noise."""
    log_odds = (_fractional_logit(design, shares)[0] @ design).clip(-20, 20)
    means = expit(log_odds)
    variances = means * (1 - means)
    information = (design * variances) @ design.T + _RIDGE * np.eye(len(design))
    spreads = (design * np.linalg.solve(information, design)).sum(axis=0)
    return log_odds - (shares - means) * spreads / (1 - spreads * variances)


def _fractional_logit(design: Array, shares: Array) -> tuple[Array, Array]:
    """The coefficients and their covariance, by quasi-likelihood under a slight ridge."""
    ridge = np.diag(np.r_[1e-6, np.full(len(design) - 1, _RIDGE)])
    coefficients = np.r_[logit(shares.mean()), np.zeros(len(design) - 1)]
    for _ in range(8):
        means = expit((coefficients @ design).clip(-20, 20))
        variances = means * (1 - means)
        inverse = np.linalg.inv((design * variances) @ design.T + ridge)
        coefficients += inverse @ (design @ (shares - means) - ridge @ coefficients)
    if np.isin(shares, (0, 1)).all():
        return coefficients, inverse
    pearson = ((shares - means) ** 2 / variances).sum()
    return coefficients, inverse * min(pearson / max(len(shares) - len(design), 1), 1)
