"""How a model's held-out predictions did at each site."""

import numpy as np
import pandas as pd

from ..arrays import Array
from ..outcomes.scoring.judged import Judged

FEWEST_ROWS = 10


def site_results(judged: Judged, sites: Array, names: list[str]) -> pd.DataFrame:
    """The largest site first. `gap` is the observed mean less the predicted, with its interval."""
    lines = {}
    sizes = np.bincount(sites.astype(np.intp), minlength=len(names))[: len(names)]
    for site in np.argsort(-sizes, kind="stable")[: (sizes >= FEWEST_ROWS).sum()]:
        at_site = judged.take(sites == site)
        figures = at_site.subgroup_figures(0)
        gap = at_site.calibration_gap()
        # Under censoring, the gap's own mean prediction is only of those who were followed.
        shift = figures["observed"] - figures["predicted"] - gap.value
        ends = {
            "gap": gap.value + shift,
            "gap_lower": gap.lower + shift,
            "gap_upper": gap.upper + shift,
        }
        lines[names[site]] = {"rows": sizes[site]} | figures | ends
    return pd.DataFrame.from_dict(lines, "index").rename_axis("site")


def sites_sentence(results: pd.DataFrame) -> str:
    if results.empty:
        return f"No site has {FEWEST_ROWS} rows, too few to judge any one."

    def counted(stand_out: pd.Series) -> str:
        count = int(stand_out.sum())
        return f"{count:,} site{'s' * (count > 1)}" if count else "no site"

    return (
        f"The outcome was clearly higher than predicted at {counted(results.gap_lower > 0)} and "
        f"clearly lower at {counted(results.gap_upper < 0)}, out of {len(results):,} with "
        f"{FEWEST_ROWS} rows or more. By chance alone, one in twenty would stand out."
    )
