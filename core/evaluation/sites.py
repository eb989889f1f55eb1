"""How a model's held-out predictions did at each site."""

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.names import counted
from ..outcomes.scoring.judged import Judged
from .headcounts import headcounts

FEWEST_ROWS = 10


def site_results(judged: Judged, sites: Array, names: list[str], fewest: int = 0) -> pd.DataFrame:
    """The largest site first. Each has `fewest` patients, with any event and without it."""
    lines = {}
    sizes = np.bincount(sites.astype(np.intp), minlength=len(names))[: len(names)]
    for site in np.argsort(-sizes, kind="stable")[: (sizes >= FEWEST_ROWS).sum()]:
        if fewest and headcounts(judged, sites == site).min() < fewest:
            continue
        at_site = judged.take(sites == site)
        figures = _ranking(at_site) if judged.is_relative else _level(at_site)
        lines[names[site]] = {"rows": sizes[site]} | figures
    return pd.DataFrame.from_dict(lines, "index").rename_axis("site")


def _level(judged: Judged) -> dict[str, float]:
    """`gap` is the observed mean less the predicted, with its interval."""
    figures = judged.subgroup_figures(0)
    gap = judged.calibration_gap()
    # Under censoring, the gap's own mean prediction is only of those who were followed.
    shift = figures["observed"] - figures["predicted"] - gap.value
    ends = {"gap": gap.value, "gap_lower": gap.lower, "gap_upper": gap.upper}
    return figures | {name: end + shift for name, end in ends.items()}


def _ranking(judged: Judged) -> dict[str, float]:
    """NaN at a site that lacks either cases or controls."""
    auc = next(score for score in judged.scores() if score.name == "auc")
    ends = {"auc": auc.value, "auc_lower": auc.lower, "auc_upper": auc.upper}
    return dict.fromkeys(ends, np.nan) if np.isnan(judged.subgroup_figures(0)["auc"]) else ends


def sites_sentence(results: pd.DataFrame) -> str:
    if results.empty:
        return f"No site has {FEWEST_ROWS} rows, too few to judge any one."

    def sites(stand_out: pd.Series) -> str:
        count = int(stand_out.sum())
        return counted(count, "site") if count else "no site"

    if "gap" not in results:
        return (
            f"The model ranked cases above controls clearly better than guessing at "
            f"{sites(results.auc_lower > 0.5)}, out of {results.auc.count():,} with both and "
            f"with {FEWEST_ROWS} rows or more."
        )
    return (
        f"The outcome was clearly higher than predicted at {sites(results.gap_lower > 0)} and "
        f"clearly lower at {sites(results.gap_upper < 0)}, out of {len(results):,} with "
        f"{FEWEST_ROWS} rows or more. By chance alone, one in twenty would stand out."
    )
