"""Which of a later cohort's rows may correct a model, and what they may not be trusted with."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from ..applicability.groups import FEWEST_IN_GROUP, is_small, spelled
from ..applicability.rare import OTHER, count_patients, strays
from ..applicability.support import OUTSIDE
from ..arrays import Array, Indices
from ..cohort.names import counted, listed, match_column
from ..errors import DataError
from ..outcomes.bounded import check_inside
from ..posterior.fit import Fit
from ..posterior.origin import Provenance
from ..posterior.patients import find_variable
from ..study.gaps import are_lasting
from ..study.imbalance import imbalanced_and_left_out
from ..study.roles import Design, Roles
from ..study.sample import Sample
from .later import LaterCohort

FEWEST_PATIENTS = 30
_FEWEST_IN_ARM = 10
_LEAST_DOSE_SPREAD = 1 / 3
"""Of the spread in the model's own cohort."""


def usable_sample(fit: Fit, later: LaterCohort, design: Design) -> Sample:
    sample = _sample(fit, later, design)
    _check_new(fit, later, sample)
    if sample.patient_count < FEWEST_PATIENTS:
        raise DataError(
            f"To recalibrate the model, at least {FEWEST_PATIENTS} patients need an outcome and a "
            f"number from it, and {counted(sample.patient_count, 'has', 'have')}. "
            f"{' '.join(sample.notes)}".strip()
        )
    fit.outcome.check_enough(sample.y, sample.patients)
    if fit.roles.bounds:
        check_inside(fit.outcome.name, fit.outcome.observed(sample.y)[0], fit.roles.bounds)
    return sample


def _sample(fit: Fit, later: LaterCohort, design: Design) -> Sample:
    """The rows that have an outcome and get a number, in the model's codes, with notes on the rest.

    Follow-up stops where the model's did. A patient in a category of under five is left out, since
    the old model and the new together could give their outcome away. Competing events that under
    five had count as censored, as in a fit.
    """
    cohort, x = later.cohort, later.patients.x
    with_outcome = np.flatnonzero(later.has_outcome & later.patients.usable)
    answered = with_outcome[fit.support.assess(x[:, with_outcome]).verdicts != OUTSIDE]
    rows = _without_rare(fit, later, answered)
    patients = cohort.patient_numbers(rows)
    y = later.y[:, rows]
    if follow_up := fit.support.follow_up:
        times = np.minimum(y[1], follow_up.longest)
        y = np.stack([y[0] * (y[1] <= follow_up.longest), times])
    if fit.outcome.competing and is_small(count_patients(1 * (y[0] > 1), patients, 2)[1]):
        statuses = np.where(y[0] > 1, 0, y[0])
        y = np.stack([statuses, y[1]])
    counts = {
        "with no outcome": int((~later.has_outcome).sum()),
        "that the model gives no number for": int(later.has_outcome.sum()) - len(answered),
        f"in a category of under {FEWEST_IN_GROUP} patients": len(answered) - len(rows),
    }
    left_out = listed([f"{spelled(count)} {why}" for why, count in counts.items() if count] or [""])
    notes = [f"Of the rows in {cohort.name}, it left out {left_out}."]
    return Sample(
        cohort=cohort,
        roles=_roles(fit, later, design),
        variables=fit.variables,
        outcome=fit.outcome,
        x=x[:, rows],
        y=y,
        rows=rows,
        patients=patients,
        sampling=None if cohort.sampling is None else cohort.sampling[rows],
        notes=tuple(notes) if left_out else (),
    )


def provenance(sample: Sample) -> Provenance:
    """The digest is the same for any order of the rows."""
    values = np.nan_to_num(np.vstack([sample.x, sample.y]), nan=-np.pi)
    digest = hashlib.sha256(np.ascontiguousarray(values[:, np.lexsort(values)]).data).hexdigest()
    cohort = sample.cohort
    return Provenance(cohort.name, cohort.fictional, sample.size, sample.patient_count, digest)


def has_rare_class(sample: Sample) -> bool:
    """Whether some value of the outcome has patients, but under five."""
    sizes = count_patients(sample.y[0], sample.patients, len(sample.outcome.variable.levels))
    return bool(is_small(sizes).any())


def why_treatment_is_kept(fit: Fit, sample: Sample) -> str:
    """Why these patients may not change the treatment's effect. Empty text if they may."""
    row = fit.joint.treatment
    if row is None:
        return ""
    is_randomised = sample.roles.design == "randomised"
    if fit.roles.design == "randomised" and not is_randomised:
        return "it comes from a randomised trial, and these patients were not randomised"
    if not _compares_treatments(fit, sample, row):
        return "too few of these patients had some of the treatments that it compares"
    if sample.patients is not None and not are_lasting(sample.x[[row]], sample.patients)[0]:
        return "these patients changed treatment between visits, which time alone may explain"
    titles = map(sample.cohort.title, imbalanced_and_left_out(sample))
    known = {*fit.left_out.confounders, *fit.left_out.later}
    if others := [title for title in titles if title not in known]:
        return f"here it went with {listed(others)}, which the model does not adjust for"
    return ""


def _compares_treatments(fit: Fit, sample: Sample, row: int) -> bool:
    studied, given = fit.support.ranges[row], sample.x[row]
    if studied.levels or len(studied.values) == 2:
        arms = studied.values or range(studied.levels)
        return all(
            _patients(sample.patient_numbers[given == arm]) >= _FEWEST_IN_ARM for arm in arms
        )
    others = _patients(sample.patient_numbers[given != np.median(given)])
    return others >= _FEWEST_IN_ARM and given.std() >= _LEAST_DOSE_SPREAD * studied.scale


def _patients(numbers: Indices) -> int:
    return len(np.unique(numbers))


def _roles(fit: Fit, later: LaterCohort, design: Design) -> Roles:
    """With a predictor for each row of `x`, under this cohort's name for it if it has one."""
    columns = list(later.cohort.kinds)
    names = [find_variable(variable, columns) or variable.name for variable in fit.variables]
    return replace(
        later.roles,
        predictors=tuple(names),
        treatment=None if fit.joint.treatment is None else names[fit.joint.treatment],
        harm=find_variable(fit.harm.outcome.variable, columns) if fit.harm else None,
        after_treatment=tuple(
            filter(None, (match_column(name, columns) for name in fit.roles.after_treatment))
        ),
        design=design,
    )


def _without_rare(fit: Fit, later: LaterCohort, rows: Indices) -> Indices:
    """Leaving some out can make another category rare, so it goes on until none is."""
    categories = [
        row
        for row, studied in enumerate(fit.support.ranges)
        if studied.levels or len(studied.values) == 2
    ]
    while len(rows):
        numbers = later.cohort.patient_numbers(rows)
        patients = pd.Series(rows if numbers is None else numbers)
        is_rare = np.zeros(len(rows), bool)
        for codes in later.patients.x[categories][:, rows]:
            is_rare |= patients.groupby(codes).transform("nunique").to_numpy() < FEWEST_IN_GROUP
        if not is_rare.any():
            break
        rows = rows[~is_rare]
    return rows


def is_own(fit: Fit, later: LaterCohort) -> bool:
    """Whether the model was fitted or recalibrated to these very patients."""
    if _has_own_means(fit, later):
        return True
    return bool(fit.recalibrations) and _was_used(fit, _sample(fit, later, fit.roles.design))


def _was_used(fit: Fit, sample: Sample) -> bool:
    return provenance(sample).digest in [step.cohort.digest for step in fit.recalibrations]


def _check_new(fit: Fit, later: LaterCohort, sample: Sample) -> None:
    """Patients who were counted twice would make the model seem surer than it is."""
    if _was_used(fit, sample):
        raise DataError(
            "This model has already been recalibrated to these patients. To try another method, "
            "start from the model as it was before."
        )
    if _has_own_means(fit, later):
        raise DataError(
            "These are the patients that the model was fitted to. Recalibration needs others."
        )


def _rows_as_fitted(fit: Fit, later: LaterCohort) -> Indices:
    """Those that a fit would have used. It had a rare category's patients, but no rare arm's."""
    columns, treatment = list(later.cohort.kinds), fit.joint.treatment
    needed = fit.variables if fit.settings.method == "mle" else fit.required
    is_used = later.has_outcome
    for row, (variable, values) in enumerate(zip(fit.variables, later.patients.x, strict=True)):
        if variable not in needed:
            continue
        name = find_variable(variable, columns)
        if name and row != treatment and (OTHER in variable.levels or len(variable.levels) == 1):
            is_used = is_used & later.cohort.frame[name].notna().to_numpy()
        else:
            is_used = is_used & ~np.isnan(values)
    rows = np.flatnonzero(is_used)
    if treatment is None or len(rows) == fit.n:
        return rows
    given = later.patients.x[treatment, rows]
    return rows[~np.isin(given, strays(given, later.cohort.patient_numbers(rows)))]


def _has_own_means(fit: Fit, later: LaterCohort) -> bool:
    """In any order of the rows."""
    rows = _rows_as_fitted(fit, later)
    if len(rows) != fit.n:
        return False
    sampling = later.cohort.sampling
    stands_for = np.ones(len(rows)) if sampling is None else sampling[rows]
    numbers = later.cohort.patient_numbers(rows)
    weights = stands_for if numbers is None else stands_for / np.bincount(numbers)[numbers]

    def is_alike(values: Array, mean: float, weights: Array) -> bool:
        return bool(np.isclose(np.average(values, weights=weights), mean, rtol=6e-4, atol=1e-9))

    of_outcomes = zip(
        fit.outcome.observed(later.y[:, rows]), fit.support.mean_outcomes, strict=False
    )
    of_numbers = [
        (values, studied.means[0])
        for values, studied in zip(later.patients.x[:, rows], fit.support.ranges, strict=True)
        if not (studied.levels or len(studied.values) == 1 or np.isnan(values).any())
    ]
    return all(is_alike(*pair, weights) for pair in of_outcomes) and all(
        is_alike(*pair, np.ones(len(rows)) if sampling is None else weights) for pair in of_numbers
    )
