"""Harrell's concordance: of the pairs whose order is known, how often the first had more risk.

A patient with a competing event never has the event, and so outlasts all who do (Wolbers 2009).
"""

import numpy as np

from ...arrays import Array, Indices


def concordance_influence(risks: Array, times: Array, statuses: Array, weights: Array) -> Array:
    """A value for each row whose mean is the concordance, and whose variance is the pairs'."""
    had = statuses == 1
    places = 2 * np.unique(times, return_inverse=True)[1] + ~had
    places[statuses > 1] = places.max() + 1
    ranks = np.unique(risks, return_inverse=True)[1]
    later, safer = _beyond(places, ranks, weights)
    earlier, riskier = _beyond(-places, ranks.max() - ranks, weights * had)
    pairs = had * later + earlier
    agreeing = had * safer + riskier
    if not (total := weights @ pairs):
        return np.full(len(risks), 0.5)
    concordance = weights @ agreeing / total
    return concordance + 2 * (agreeing - concordance * pairs) * weights.sum() / total


def _beyond(places: Indices, ranks: Indices, weights: Array) -> tuple[Array, Array]:
    """For each row: the weight of those at a later place, and of those of them with a lower rank.

    An equal rank counts half. Rows are split by each bit of their rank in turn, highest first, and
    each row follows the span of those that have matched it so far: n log n steps in all.
    """
    order = np.argsort(-places, kind="stable")
    start = np.zeros(len(places), np.intp)
    stop = np.searchsorted(-places[order], -places)
    later = _running(weights[order])[stop]
    lower = np.zeros(len(places))
    for bit in reversed(range(int(ranks.max()).bit_length())):
        is_high = (ranks >> bit & 1).astype(bool)
        is_low = ~is_high[order]
        low_weight = _running(weights[order] * is_low)
        lower += is_high * (low_weight[stop] - low_weight[start])
        lows = _running(is_low)
        start, stop = (
            np.where(is_high, lows[-1] + end - lows[end], lows[end]) for end in (start, stop)
        )
        order = np.concatenate([order[is_low], order[~is_low]])
    equal = _running(weights[order])
    return later, lower + (equal[stop] - equal[start]) / 2


def _running(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], values.cumsum()])
