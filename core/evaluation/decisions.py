"""What follows from acting on every patient whose chance reaches a threshold."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..exploration.rates import wilson
from .scores import Judged

SHARES = {
    "sensitivity": "Of those with the event, flagged",
    "specificity": "Of those without it, not flagged",
    "positive predictive value": "Of those flagged, with the event",
    "negative predictive value": "Of those not flagged, without it",
}


def at_thresholds(judged: Judged, thresholds: ArrayLike) -> pd.DataFrame:
    """For one class. Net benefit is true positives less false ones times the threshold's odds."""
    thresholds = np.asarray(thresholds, float)
    order = np.argsort(judged.predicted[0])
    below = np.searchsorted(judged.predicted[0][order], thresholds, side="left")
    y, weights = judged.observed[0][order], judged.weights[order]
    events, others = (np.concatenate([[0], (weights * own).cumsum()]) for own in (y, 1 - y))
    missed, cleared = events[below], others[below]
    found, alarms, total = events[-1] - missed, others[-1] - cleared, weights.sum()
    table = {"threshold": thresholds}
    pairs = (found, missed), (cleared, alarms), (found, alarms), (cleared, missed)
    for name, (right, wrong) in zip(SHARES, pairs, strict=True):
        table[name] = right / np.where(right + wrong > 0, right + wrong, np.nan)
        table[f"{name} lower"], table[f"{name} upper"] = wilson(right, right + wrong)
    odds = thresholds / np.maximum(1 - thresholds, 1e-12)
    table["net benefit"] = (found - alarms * odds) / total
    table["net benefit of all"] = (events[-1] - others[-1] * odds) / total
    return pd.DataFrame(table)


def roc(judged: Judged) -> pd.DataFrame:
    """Steps of ten patients or more, so that the curve shows no single one."""
    steps = int(np.clip(len(judged.weights) // 10, 2, 100))
    return at_thresholds(judged, [*np.quantile(judged.predicted[0], np.arange(steps) / steps), 2])


def decision_curve(judged: Judged) -> pd.DataFrame:
    return at_thresholds(judged, np.arange(1, 100) / 100)
