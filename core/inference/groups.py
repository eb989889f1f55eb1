"""Patients gathered into groups of similar ones, so that no single patient need be kept."""

import numpy as np

from ..arrays import Array

FEWEST_IN_GROUP = 5
_MOST_GROUPS = 400


def form_groups(points: Array, outcomes: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each group's centre, size and mean outcomes.

    Groups are halved at the mean of their widest coordinate for as long as both halves are large
    enough. A coordinate that cannot split a group is not tried on it again.
    """
    fewest = max(FEWEST_IN_GROUP, weights.sum() / _MOST_GROUPS)
    group, everyone = np.zeros(points.shape[1], np.intp), np.arange(points.shape[1])
    moments = np.vstack([weights, weights * points, weights * points**2])
    spent, width = np.zeros((len(points), 1), bool), len(points)
    for _ in range(12 + width // 2):
        count = spent.shape[1]
        sums = np.array([np.bincount(group, row, count) for row in moments])
        means = sums[1 : width + 1] / sums[0]
        spread = np.where(spent | (sums[0] < 2 * fewest), 0, sums[width + 1 :] / sums[0] - means**2)
        widest, groups = spread.argmax(axis=0), np.arange(count)
        if not (open_ := spread[widest, groups] > 1e-9).any():
            break
        above = points[widest[group], everyone] > means[widest, groups][group]
        upper = np.bincount(group, weights * above, count)
        split = open_ & (np.minimum(upper, sums[0] - upper) >= fewest - 1e-9)
        spent[widest[~split], groups[~split]] = True
        group = np.where(split[group] & above, (count + np.cumsum(split) - 1)[group], group)
        spent = np.hstack([spent, spent[:, split]])
    counts = np.bincount(group, weights)
    centres, fared = (
        np.array([np.bincount(group, weights * row) for row in rows]) / counts
        for rows in (points, outcomes)
    )
    return centres, counts.astype(float), fared
