"""The report's section on who was studied."""

from typing import Any

import numpy as np
import pandas as pd

from ..applicability.groups import FEWEST_IN_GROUP, is_small
from ..charts import curves as curve_charts
from ..charts.flow import diagram
from ..cohort.table import Cohort
from ..exploration.curves import Curves
from ..exploration.tables import table_one
from ..outcomes.outcome import Outcome
from ..posterior.fit import Fit
from ..study.sample import Sample
from .figures import FULL_WIDTH, drawn
from .flow import flow
from .small_counts import to_nearest_ten


def section(fit: Fit, fitted: Sample) -> dict[str, Any]:
    rows, roles = fitted.cohort.take(fitted.rows), fit.roles
    described = [name for name in roles.modelled[1:] if name != roles.site]
    found = flow(fitted)
    is_relative, outcome = fit.voice().relative, fitted.outcome.variable
    return {
        "flow": found,
        "diagram": drawn(diagram(found.start, found.exclusions, found.end), FULL_WIDTH),
        "table": table_one(rows, described, roles.outcome, FEWEST_IN_GROUP, is_relative, outcome),
        "over_time": _over_time(fit, fitted.outcome, rows),
    }


def _over_time(fit: Fit, outcome: Outcome, rows: Cohort) -> dict[str, Any] | None:
    if outcome.clock is None:
        return None
    by = fit.roles.treatment
    curves = Curves.of(rows, outcome, by)
    if by and min(sets.events.sum() for sets in curves.unweighted.values()) < FEWEST_IN_GROUP:
        by = None
        curves = Curves.of(rows, outcome)
    sets = curves.everyone
    events, competing = sets.events.sum(), sets.competing.sum()
    counts = np.rint([events, competing, sets.at_risk[0] - events - competing])
    _tally, _, follow_up = curves.sentence.partition(". ")
    at_risk, is_rounded = _at_risk(curves)
    return {
        "sentence": follow_up if is_small(counts).any() else curves.sentence,
        "method": curves.method,
        "chart": drawn(curve_charts.coarse(curves, rows.title(by) if by else ""), FULL_WIDTH),
        "at_risk": at_risk,
        "is_rounded": is_rounded,
    }


def _at_risk(curves: Curves) -> tuple[pd.DataFrame, bool]:
    """Rounded after the start, if a few patients could be counted from one time to the next."""
    table = curves.at_risk(FEWEST_IN_GROUP)
    counts = np.rint([sets.still_at_risk(curves.ticks) for sets in curves.unweighted.values()])
    if not is_small(-np.diff(counts)).any():
        return table, False
    rounded = [[f"{count:,.0f}" for count in row] for row in to_nearest_ten(counts[:, 1:])]
    table.iloc[:, 2:] = np.where(is_small(counts[:, 1:]), table.iloc[:, 2:], rounded)
    return table, True
