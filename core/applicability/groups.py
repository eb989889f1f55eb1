"""Patients gathered into groups of similar ones, so that no single patient need be kept."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Indices

FEWEST_IN_GROUP = 5
_MOST_GROUPS = 400


def is_small(count: Any) -> Any:
    """Of a count, or of each in an array."""
    return (count > 0) & (count < FEWEST_IN_GROUP)


def spelled(count: int) -> str:
    return f"under {FEWEST_IN_GROUP}" if is_small(count) else f"{count:,}"


class Groups(NamedTuple):
    """Each array has a column for each group."""

    centres: Array
    counts: Array


def form_groups(points: Array, weights: Array) -> Groups:
    """`weights` count real patients."""
    membership = _split(points, weights)
    counts = np.bincount(membership, weights).astype(float)
    sums = np.array([np.bincount(membership, weights * row) for row in points])
    return Groups(sums / counts, counts)


def _split(points: Array, weights: Array) -> Indices:
    """Each point's group.

    Groups are halved at the mean of their widest coordinate for as long as both halves are large
    enough. A coordinate that cannot split a group is not tried on it again.
    """
    dimensions, point_count = points.shape
    fewest = max(FEWEST_IN_GROUP, weights.sum() / _MOST_GROUPS)
    membership = np.zeros(point_count, np.intp)
    every_point = np.arange(point_count)
    moments = np.vstack([weights, weights * points, weights * points**2])
    exhausted = np.zeros((dimensions, 1), bool)
    for _ in range(12 + dimensions // 2):
        group_count = exhausted.shape[1]
        groups = np.arange(group_count)
        sums = np.array([np.bincount(membership, row, group_count) for row in moments])
        sizes = sums[0]
        means = sums[1 : dimensions + 1] / sizes
        variances = sums[dimensions + 1 :] / sizes - means**2
        variances[exhausted | (sizes < 2 * fewest)] = 0
        widest = variances.argmax(axis=0)
        can_split = variances[widest, groups] > 1e-9
        if not can_split.any():
            break
        is_above = points[widest[membership], every_point] > means[widest, groups][membership]
        upper_sizes = np.bincount(membership, np.where(is_above, weights, 0), group_count)
        splits = can_split & (np.minimum(upper_sizes, sizes - upper_sizes) >= fewest - 1e-9)
        exhausted[widest[~splits], groups[~splits]] = True
        new_numbers = group_count + np.cumsum(splits) - 1
        membership = np.where(splits[membership] & is_above, new_numbers[membership], membership)
        exhausted = np.hstack([exhausted, exhausted[:, splits]])
    return membership
