"""Scoring a list: the same rows in the same order, each with a number or the reason for none."""

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE, SPARSE, VERDICTS
from ..arrays import Array
from ..cohort.names import counted, label, listed
from ..cohort.table import Cohort
from ..consult.answers import figures_question
from ..intervals import Interval
from ..posterior.fit import Fit, Grade
from ..posterior.patients import NewPatients, Patients, as_table
from .identity import identity


def score(
    fit: Fit,
    patients: NewPatients,
    at: float | None = None,
    *,
    at_least: Grade = None,
    at_most: Grade = None,
) -> pd.DataFrame:
    """The patients' own columns, then the estimate, `support`, the benefit and `reason`;
    any `caution` that holds for every row; and last the model, as `scored_by`.

    A case-control study gives odds ratios in place of chances and their differences.
    """
    fit.check_converged()
    fit.check_settled()
    fit = fit.asked(at, at_least, at_most).tabulated()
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
    if per := fit.outcome.per:
        added["counted"] = np.full(len(verdicts), per, object)
    if at_least is not None or at_most is not None:
        side = f"at least {label(at_least)}" if at_most is None else f"at most {label(at_most)}"
        added["chance_of"] = np.full(len(verdicts), side, object)
    added["support"] = VERDICTS[verdicts]
    if treatment is not None:
        unmatched = fit.assess(fit.untreated(read.x)).verdicts == OUTSIDE
        reasons[unmatched & ~outside] = voice.framing.unmatched
        names = (voice.benefit_name, f"{voice.benefit_name}_lower", f"{voice.benefit_name}_upper")
        added |= _columns(fit, names, figures.benefit, outside | unmatched)
        compared_with = treatment.variable.decode(np.array([treatment.control]))
        added["compared_with"] = np.repeat(compared_with, len(verdicts))
    if len(fit.required) < len(fit.roles.predictors):
        added["unknown"] = _unknown(fit, read)
    added["reason"] = reasons
    if caution := _caution(fit):
        added["caution"] = np.full(len(verdicts), caution, object)
    added["scored_by"] = np.full(len(verdicts), identity(fit), object)
    return _joined(_as_written(fit, as_table(patients)), added)


def summary(scored: pd.DataFrame) -> str:
    outside = (scored["support"] == VERDICTS[OUTSIDE]).sum()
    sparse = (scored["support"] == VERDICTS[SPARSE]).sum()
    added = scored.loc[:, "support":]  # The list may have its own column by one of these names.
    unknown = (added["unknown"] != "").sum() if "unknown" in added else 0
    refused = f" For {outside:,}, a reason stands in place of a number." if outside else ""
    averaged = f" For {unknown:,}, something is not known and is averaged over." if unknown else ""
    model = f" {added['scored_by'].iloc[0]}." if len(added) else ""
    caution = f" {added['caution'].iloc[0]}" if len(added) and "caution" in added else ""
    return (
        f"Scored {len(scored) - outside:,} of {counted(len(scored), 'row')}, "
        f"{sparse:,} of them with few similar patients.{refused}{averaged}{model}{caution}"
    )


def _caution(fit: Fit) -> str:
    """In every row, since a row may be read with no other."""
    sentences = [*fit.warnings, *fit.caveats]
    if confounders := list(fit.left_out.confounders):
        sentences.append(
            f"The benefit is not adjusted for {listed(confounders, 'or', len(confounders))}, "
            "which went with the treatment and may explain some of it."
        )
    return " ".join(sentences)


def _joined(own: pd.DataFrame, added: dict[str, Array]) -> pd.DataFrame:
    """A column of the list's own gives up its name to one that is added."""
    for name in added.keys() & set(own.columns):
        free = f"{name} (original)"
        while free in own.columns:
            free += " (original)"
        own = own.rename(columns={name: free})
    return own.assign(**added)


def _unknown(fit: Fit, patients: Patients) -> np.ndarray:
    """For each usable patient, the columns that were averaged over."""
    names = np.full(len(patients.index), "", object)
    for variable, row in zip(fit.variables, patients.x, strict=True):
        is_unknown = row == len(variable.levels) - 1 if variable.is_site else np.isnan(row)
        rows = is_unknown & patients.usable
        names[rows] += np.where(names[rows] == "", "", ", ").astype(object) + variable.name
    return names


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
