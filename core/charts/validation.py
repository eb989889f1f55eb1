"""Charts of held-out predictions. They hold aggregates only, so the report can carry them."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array
from ..cohort.numbers import with_unit
from ..cohort.variable import Variable
from ..evaluation import decisions
from ..evaluation.calibration import Calibration
from ..evaluation.candidates import NO_MODEL, model_label
from ..evaluation.comparison import Comparison
from ..outcomes.scoring.judged import Judged
from . import models, theme
from .theme import axis

MOST_SITES = 25


def ranking(comparison: Comparison) -> Figure:
    """Each model's paired difference from the recommended one."""
    rows = comparison.table[["difference", "difference_lower", "difference_upper"]].dropna()
    rows = rows.drop(NO_MODEL, errors="ignore").rename(model_label)
    loss = comparison.judged[NO_MODEL].loss_name
    return models.forest(rows, f"Extra {loss} (further left is better)", 0)


def sites(results: pd.DataFrame, judged: Judged) -> Figure:
    """What happened less what was predicted, at the largest sites; or for cases, the AUC."""
    shown = results.iloc[:MOST_SITES].rename(
        lambda name: f"Site {name}" if name.isdigit() else name
    )
    if judged.is_relative:
        return models.forest(shown[["auc", "auc_lower", "auc_upper"]], "AUC", 0.5)
    gaps = judged.scale * shown[["gap", "gap_lower", "gap_upper"]]
    return models.forest(gaps, f"Observed minus predicted{judged.scale_words}", 0)


def roc(events: dict[str, Judged]) -> Figure:
    """`events` is one event, as each of some models predicts it."""
    traces = [theme.guide([0, 100], [0, 100], "Guessing")]
    for index, (name, event) in enumerate(events.items()):
        curve = 100 * decisions.roc(event)
        traces.append(theme.line(100 - curve.specificity, curve.sensitivity, name, index))
    return theme.figure(traces, "False alarms (100 − specificity, %)", "Found (sensitivity, %)")


def calibration(result: Calibration, outcome: Variable) -> Figure:
    curve = result.scale * result.curve
    bins = result.scale * result.bins
    ends = [curve.predicted.min(), curve.predicted.max()]
    traces = [
        theme.guide(ends, ends, "Ideal"),
        theme.band(curve.predicted, curve.lower, curve.upper),
        theme.line(curve.predicted, curve.observed, "Smoothed"),
        theme.dots(bins.predicted, bins.observed, "Equal groups", 1, size=9),
    ]
    return theme.figure(traces, *_calibration_axes(result, outcome))


def _calibration_axes(result: Calibration, outcome: Variable) -> tuple[str, str]:
    """Unless they show a chance, they name the `outcome` and its unit."""
    words = (
        f" {with_unit(outcome.title, outcome.unit)}" if result.scale == 1 else result.scale_words
    )
    return f"Predicted{words}", f"Observed{words}"


def before_and_after(before: Calibration, after: Calibration, outcome: Variable) -> Figure:
    curves = {"Before": before.scale * before.curve, "After": after.scale * after.curve}
    predicted = pd.concat(curves.values()).predicted
    ends = [predicted.min(), predicted.max()]
    traces = [theme.guide(ends, ends, "Ideal")]
    for index, (name, curve) in zip((1, 0), curves.items(), strict=True):
        traces.append(theme.band(curve.predicted, curve.lower, curve.upper, index))
        traces.append(theme.line(curve.predicted, curve.observed, name, index))
    return theme.figure(traces, *_calibration_axes(after, outcome))


def decision_curve(events: dict[str, Judged]) -> Figure:
    curves = {name: 100 * decisions.decision_curve(event) for name, event in events.items()}
    first = next(iter(curves.values()))
    top = max(first["net benefit of all"].iloc[0], 1) * 1.08
    traces = [
        theme.guide(first.threshold, first["net benefit of all"], "Act on everyone"),
        theme.guide([0, 100], [0, 0], "Act on no one") | {"line": {"color": theme.GREY}},
    ]
    for index, (name, curve) in enumerate(curves.items()):
        traces.append(theme.line(curve.threshold, curve["net benefit"], name, index))
    up = axis("Net benefit, per 100 patients", range=[-top / 8, top])
    return theme.figure(traces, "Threshold for acting, of 100", up)


def resampled(estimates: Array, from_all: float, measure: str) -> Figure:
    tally, edges = np.histogram(estimates, 15)
    traces = [
        theme.bars((edges[1:] + edges[:-1]) / 2, tally),
        theme.line([from_all, from_all], [0, int(tally.max())], "The whole cohort's answer", 1),
    ]
    return theme.figure(traces, measure, "Resampled cohorts", height=260)
