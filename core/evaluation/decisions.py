"""What follows from acting on every patient whose chance of an event reaches a threshold."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Array
from ..intervals import wilson
from ..outcomes.scoring.judged import Judged

LEVELS = np.arange(1, 100) / 100
SHARES = {
    "sensitivity": "Of those with the event, flagged",
    "specificity": "Of those without it, not flagged",
    "positive predictive value": "Of those flagged, with the event",
    "negative predictive value": "Of those not flagged, without it",
}


def at_thresholds(event: Judged, thresholds: ArrayLike) -> pd.DataFrame:
    """Net benefit is the true positives, less the false ones times the threshold's odds.

    It and the predictive values rest on how common the event is, so a case-control study has none.
    """
    thresholds = np.asarray(thresholds, float)
    order = np.argsort(event.predicted[0])
    rows_below = np.searchsorted(event.predicted[0][order], thresholds, side="left")

    def below_and_above(counted: Array) -> tuple[Array, Array]:
        running = np.concatenate([[0], (event.weights * counted)[order].cumsum()])
        return running[rows_below], running[-1] - running[rows_below]

    false_negatives, true_positives = below_and_above(event.observed[0])
    true_negatives, false_positives = below_and_above(1 - event.observed[0])
    right_and_wrong = [
        (true_positives, false_negatives),
        (true_negatives, false_positives),
        (true_positives, false_positives),
        (true_negatives, false_negatives),
    ]
    if event.is_relative:
        del right_and_wrong[2:]
    table = {"threshold": thresholds}
    for name, (right, wrong) in zip(SHARES, right_and_wrong, strict=False):
        table[name] = right / np.where(right + wrong > 0, right + wrong, np.nan)
        table[f"{name} lower"], table[f"{name} upper"] = wilson(right, right + wrong)
    if event.is_relative:
        return pd.DataFrame(table)
    against: Array = 1 - thresholds
    odds = thresholds / against.clip(min=1e-12)
    prevalence = event.average(event.observed[0])
    table["net benefit"] = (true_positives - false_positives * odds) / event.weights.sum()
    table["net benefit of all"] = prevalence - (1 - prevalence) * odds
    return pd.DataFrame(table)


def threshold_to_find(event: Judged, share: float | Array) -> Array:
    """The highest that flags at least this share of those with the event."""
    weights = event.weights * event.observed[0]
    return -np.quantile(-event.predicted[0], share, weights=weights, method="inverted_cdf")


def opening_threshold(event: Judged) -> float:
    """A half, unless that flags next to nobody or everybody. Then the level below the median."""
    chances = event.predicted[0]
    if 0.05 <= np.average(chances >= 0.5, weights=event.weights) <= 0.95:
        return 0.5
    median = np.quantile(chances, 0.5, weights=event.weights, method="inverted_cdf")
    return float(LEVELS[median >= LEVELS].max(initial=LEVELS[0]))


def roc(event: Judged) -> pd.DataFrame:
    """Steps of ten patients or more, so that the curve shows no single one."""
    steps = int(np.clip(len(event.weights) // 10, 2, 100))
    return at_thresholds(event, [*np.quantile(event.predicted[0], np.arange(steps) / steps), 2])


def decision_curve(event: Judged) -> pd.DataFrame:
    return at_thresholds(event, LEVELS)
