"""Scoring a list: the same rows in the same order, each with a number or the reason for none."""

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE, SPARSE, VERDICTS
from ..arrays import Array
from ..cohort.table import Cohort
from ..consult.answers import figures_question
from ..intervals import Interval
from ..posterior.fit import Fit
from ..posterior.patients import NewPatients, as_table


def score(fit: Fit, patients: NewPatients, at: float | None = None) -> pd.DataFrame:
    """The patients' own columns, then the estimate, `support`, the benefit and `reason`.

    A case-control study gives odds ratios in place of chances and their differences.
    """
    fit.check_converged()
    fit = fit.at(at)
    voice = fit.voice()
    treatment = fit.treatment
    read = fit.read(patients)
    verdicts = fit.verdicts(read)
    outside = verdicts == OUTSIDE
    reasons = fit.explain(read, verdicts)
    control = None if treatment is None else treatment.control
    figures = fit.answer(figures_question(fit, with_ranges=False), read, control)

    added = _columns(fit, (voice.estimate_name, "lower", "upper"), figures.estimate, outside)
    if clock := fit.outcome.clock:
        added["by"] = np.full(len(verdicts), clock.spoken(clock.horizon), object)
    added["support"] = VERDICTS[verdicts]
    if treatment is not None:
        unmatched = fit.assess(fit.untreated(read.x)).verdicts == OUTSIDE
        reasons[unmatched & ~outside] = voice.framing.unmatched
        names = (voice.benefit_name, f"{voice.benefit_name}_lower", f"{voice.benefit_name}_upper")
        added |= _columns(fit, names, figures.benefit, outside | unmatched)
        compared_with = treatment.variable.decode(np.array([treatment.control]))
        added["compared_with"] = np.repeat(compared_with, len(verdicts))
    added["reason"] = reasons
    originals = {name: f"{name} (original)" for name in added}
    return _as_written(fit, as_table(patients)).rename(columns=originals).assign(**added)


def summary(scored: pd.DataFrame) -> str:
    outside = (scored["support"] == VERDICTS[OUTSIDE]).sum()
    sparse = (scored["support"] == VERDICTS[SPARSE]).sum()
    return (
        f"Scored {len(scored) - outside:,} of {len(scored):,} rows, {sparse:,} of them with few "
        f"similar patients. {outside:,} have a reason in place of a number."
    )


def _columns(
    fit: Fit, names: tuple[str, str, str], interval: Interval, withheld: np.ndarray
) -> dict[str, Array]:
    shown = interval.map(lambda values: np.where(withheld, np.nan, values))
    return fit.class_columns(dict(zip(names, shown, strict=True)))


def _as_written(fit: Fit, patients: Cohort | pd.DataFrame) -> pd.DataFrame:
    """Columns that only pass through stay as the file has them."""
    if not isinstance(patients, Cohort):
        return patients
    frame = patients.frame.copy(deep=False)
    for name in patients.kinds:
        written = patients.column(name).written
        if written is not None and not fit.reads(name):
            frame[name] = written.array
    return frame
