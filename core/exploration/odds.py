"""Cases and controls by band: what a case-control study has in place of rates."""

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.table import Cohort
from ..intervals import Z
from ..outcomes.summaries import Figure, Summary
from .rates import bands, by_band


class _LogOdds(Summary):
    scale = 1

    def of(self, rows: Indices, weights: Array, patients: float) -> Figure:
        share = np.average(self.values[rows], weights=weights)
        if not 0 < share < 1:
            return np.nan, np.nan, np.nan
        log_odds = np.log(share / (1 - share))
        half_width = Z / np.sqrt(patients * share * (1 - share))
        return log_odds, log_odds - half_width, log_odds + half_width


def odds_by_band(cohort: Cohort, summary: Summary, columns: list[str]) -> pd.DataFrame:
    """Rows of `cases` and `controls`, and the crude `odds_ratio` with Woolf's interval.

    Each is against the largest band that has both, which `is_reference`. One without both has none.
    """
    found = by_band(cohort, _LogOdds(summary.name, summary.title, summary.values), columns)
    is_case = pd.Series((summary.values == 1) & (cohort.stands_for > 0))
    cases = is_case.groupby([bands(cohort, name) for name in columns], observed=False).sum()
    log_odds, half_widths = found["mean"].to_numpy(), (found.upper - found["mean"]).to_numpy()
    has_both = ~np.isnan(log_odds)
    reference = int(np.argmax(found.patients * has_both)) if len(found) else slice(0)
    is_reference = np.zeros(len(found), bool)
    is_reference[reference] = has_both[reference]
    log_ratios = log_odds - log_odds[reference]
    half_widths = np.where(is_reference, 0, np.hypot(half_widths, half_widths[reference]))
    table = {
        "cases": cases,
        "controls": found.rows - cases,
        "odds_ratio": np.exp(log_ratios),
        "lower": np.exp(log_ratios - half_widths),
        "upper": np.exp(log_ratios + half_widths),
        "is_reference": is_reference,
    }
    return pd.DataFrame(table, found.index)[found.rows > 0]
