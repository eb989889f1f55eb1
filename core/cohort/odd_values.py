"""Numbers that are probably not what they seem. Each rule gives those that it suspects.

A long tail is ordinary in medicine, and none of these may take one for a fault.
"""

from itertools import takewhile

import numpy as np

from ..arrays import Array, thinned
from .column import are_whole

_NINES = [value for digits in range(2, 8) for value in (10**digits - 1, 10**digits - 2)]
_HIGH_CODES = {9, 77, 88, 777, 888, 997, 7777, 8888, 9997, 99.9, 999.9, 99.99, 999.99, *_NINES}
_LOW_CODES = {-1, -7, -8, *(-code for code in _HIGH_CODES)}
_OLDEST = 120
_MOST_STRAYS = 10
_TAIL = 20
"""How many of the largest values show what a column's tail is like."""
_TOO_UNLIKELY = 1e-4
_EXPECTED_IN_GAP = 12


def codes(values: Array) -> list[float]:
    """A 999 or a -9 that lies far from every other value."""
    if values.max() not in _HIGH_CODES and values.min() not in _LOW_CODES:
        return []
    distinct, counts = np.unique(values, return_counts=True)
    high_suspects = _leading_codes(distinct[::-1], _HIGH_CODES)
    low_suspects = _leading_codes(distinct, _LOW_CODES)
    ordinary = distinct[len(low_suspects) : len(distinct) - len(high_suspects)]
    found = []
    for suspects, is_far in ((high_suspects, _is_far_above), (low_suspects, _is_far_below)):
        # From the inside out: a suspect near the ordinary values becomes one of them.
        accepted = ordinary
        for suspect in reversed(suspects):
            if len(accepted) > 1 and is_far(suspect, int(counts[distinct == suspect][0]), accepted):
                found.append(suspect)
            else:
                accepted = np.sort([*accepted, suspect])
    return sorted(found)


def impossible_ages(values: Array) -> list[float]:
    """Among ages in years. A column that runs on past 120, or well below 0, is on another scale."""
    if values.min() >= 0 and values.max() <= _OLDEST:
        return []
    is_possible = (values >= 0) & (values <= _OLDEST)
    if is_possible.mean() < 0.7:
        return []
    too_old = np.unique(values[values > _OLDEST])
    negative = np.unique(values[values < 0])
    found = []
    if len(negative) <= 2 and are_whole(negative) and np.median(values) > 2:
        found += negative.tolist()
    if len(too_old) and too_old[0] > 1.2 * values[is_possible].max():
        found += too_old.tolist()
    return found


def lone_zeros(values: Array) -> list[float]:
    """Zeros far below all other values. A count or a score comes down to its 0 step by step."""
    if values.min() != 0 or values.max() <= 1:  # A share may well be none.
        return []
    others = values[values > 0]
    ordered = np.sort(others[thinned(len(others), 2000)])
    distinct = np.unique(ordered)
    if len(distinct) < 10:
        return []
    lowest = others.min()
    low, median = np.quantile(ordered, [0.02, 0.5])
    is_apart = lowest >= 5 * np.diff(distinct).min() and lowest > median / 5 and low > median / 3
    # If the lower half's density ran on down to 0, this many values would lie in the gap.
    is_apart &= len(others) / 2 * lowest > _EXPECTED_IN_GAP * (median - lowest)
    return [0.0] if is_apart and len(others) > len(values) / 2 else []


def negatives(values: Array) -> list[float]:
    return np.unique(values[values < 0]).tolist()


def on_another_scale(values: Array) -> list[float]:
    """The smaller of two clusters that lie ten times apart, as metres do among centimetres."""
    ordered = np.sort(values[thinned(len(values), 2000)])
    if ordered[0] <= 0 or ordered[-1] < 10 * ordered[0]:
        return []
    split = int(np.argmax(ordered[1:] / ordered[:-1])) + 1
    clusters = ordered[:split], ordered[split:]
    ratio = ordered[split] / ordered[split - 1]
    if ratio < 10 or any(cluster[-1] / cluster[0] > ratio for cluster in clusters):
        return []
    if min(len(np.unique(cluster)) for cluster in clusters) < 3 or len(np.unique(ordered)) < 15:
        return []
    is_low = values < np.sqrt(ordered[split] * ordered[split - 1])
    return np.unique(values[is_low if is_low.mean() < 0.5 else ~is_low]).tolist()


def strays(values: Array) -> list[float]:
    """A few values far beyond the rest, as a slip of the finger or of the unit leaves."""
    if len(values) < 12:
        return []
    most = int(np.clip(len(values) // 50, 1, _MOST_STRAYS))
    ordered = _both_ends(values, most + _TAIL + 1)
    high = _count_beyond(ordered - min(ordered[0], 0), most)
    if ordered[0] > 0 and ordered[most] > ordered[len(ordered) // 2] / 5:
        # Where nothing else comes near 0, a height of 1.72 among others in cm stands out by ratio.
        low = _count_beyond(1 / ordered[::-1], most)
    else:
        low = _count_beyond(ordered[-1] - ordered[::-1], most)
    found = np.unique([*ordered[:low], *ordered[len(ordered) - high :]])
    if len(found) and np.abs(ordered).max() < 10 and are_whole(ordered):
        return []  # A count or a grade.
    return found.tolist()


def _both_ends(values: Array, count: int) -> Array:
    """In order: all of a few values; of many, `count` from each end about a sample of the rest."""
    if len(values) <= 5000:
        return np.sort(values)
    sample = np.sort(values[thinned(len(values), 2000)])
    middle = sample[2 * count : -2 * count]
    below: Array = values[values < middle[0]]
    above: Array = values[values > middle[-1]]
    lowest = np.sort(below)[:count]
    highest = np.sort(above)[-count:]
    return np.concatenate([lowest, middle, highest])


def _count_beyond(ordered: Array, most: int) -> int:
    """How many of the last of these ascending values, none below 0, stand apart.

    The gap below them must be twice the range of the rest, and too long for the tail. The logs of
    a tail's m largest values lie above the next by H on average (Hill's estimator), and a gap of g
    in the logs above them then has a chance of (1 + g / mH)⁻ᵐ.
    """
    for count in range(most, 0, -1):
        rest = ordered[:-count]
        first = ordered[-count]
        if rest[-1] == rest[0] or first - rest[-1] <= 2 * (rest[-1] - rest[0]):
            continue
        tail = np.log(rest[-_TAIL - 1 :][rest[-_TAIL - 1 :] > 0])
        spread = (tail[1:] - tail[:1]).sum()
        if spread == 0:
            return count
        if (1 + (np.log(first) - tail[-1]) / spread) ** (1 - len(tail)) < _TOO_UNLIKELY:
            return count
    return 0


def _leading_codes(values: Array, known: set[float]) -> list[float]:
    return [float(value) for value in takewhile(lambda value: value in known, values)]


def _is_far_above(code: float, rows: int, others: Array) -> bool:
    gap = code - others[-1]
    # Many rows of 999 need only stand clear of the steps between the other values.
    is_a_heap = code in _NINES and rows >= 3 and gap > max(2 * np.diff(others).max(), code / 10)
    is_off_a_scale = code == 9 and rows >= 2 and gap >= 4 and (np.diff(others) == 1).all()
    return bool(is_a_heap or is_off_a_scale or gap > _least_gap(code, span=others[-1] - others[0]))


def _is_far_below(code: float, rows: int, others: Array) -> bool:
    low, high = others[0], others[-1]
    if low >= 0:  # Among positive values, only -1 may be real: on a scale that comes near it.
        return code < -1 or (low > 1 and low - code > (high - low) / 10)
    return low - code > _least_gap(code, span=high - low)


def _least_gap(code: float, span: float) -> float:
    """A single digit is more often a real value, so it must lie twice as far out."""
    return 2 * span if abs(code) < 10 else span
