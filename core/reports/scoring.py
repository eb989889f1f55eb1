"""Scoring a list: the same rows in the same order, each with a number or the reason for none."""

import numpy as np
import pandas as pd

from ..cohort.table import Cohort
from ..consult.answers import gives_odds, spoken
from ..consult.wording import Wording
from ..inference.fitted import INTERVAL, Fit
from ..inference.patients import explain
from ..inference.support import OUTSIDE, SPARSE, VERDICTS


def score(fit: Fit, patients: Cohort | pd.DataFrame) -> pd.DataFrame:
    """The patients' own columns, then the estimate, `support`, the benefit and `reason`.

    A case-control study gives odds ratios in place of chances and their differences.
    """
    fit.check_converged()
    read, index = fit.read(patients), fit.chain.treatment
    verdicts = np.where(read.usable, fit.support.assess(read.x).verdicts, OUTSIDE)
    outside = verdicts == OUTSIDE
    reasons = np.full(len(outside), "", object)
    reasons[outside] = explain(read.take(outside), fit.variables, fit.support)
    numbers = fit.summarise(spoken(fit), read, None if index is None else fit.tried(read))
    numbers[:, :, outside] = np.nan
    names = ("odds_ratio", "lower", "upper") if gives_odds(fit) else INTERVAL
    added = fit.columns(numbers, names) | {"support": VERDICTS[verdicts]}
    if index is not None:
        unmatched = ~outside & (fit.support.assess(fit.untreated(read.x)).verdicts == OUTSIDE)
        numbers[3:6, :, unmatched] = np.nan
        reasons[unmatched] = Wording(fit).unmatched
        stem = "treatment_odds_ratio" if gives_odds(fit) else "benefit"
        added |= fit.columns(numbers[3:], (stem, f"{stem}_lower", f"{stem}_upper"))
        treatment = fit.variables[index]
        added["compared_with"] = np.repeat(treatment.decode(np.array([fit.control])), len(outside))
    added["reason"] = reasons
    frame: pd.DataFrame = patients
    if isinstance(patients, Cohort):
        # Columns that only pass through stay as they were written.
        others = (name for name in patients.written if not fit.reads(name))
        frame = patients.frame.copy(deep=False)
        for name in others:
            frame[name] = patients.written[name].array
    return frame.rename(columns={name: f"{name} (original)" for name in added}).assign(**added)


def summary(scored: pd.DataFrame) -> str:
    outside, sparse = ((scored["support"] == VERDICTS[own]).sum() for own in (OUTSIDE, SPARSE))
    return (
        f"Scored {len(scored) - outside:,} of {len(scored):,} rows, {sparse:,} of them with few "
        f"similar patients. {outside:,} have a reason in place of a number."
    )
