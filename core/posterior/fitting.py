"""`core.fit`: from data and roles to a fitted model."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..applicability.support import Support
from ..arrays import Array, row_weights, thinned
from ..cohort.table import Cohort
from ..engine.layout import Problem, allows_curves
from ..engine.regression import Regression, regress
from ..intervals import RANGE_LEVEL
from ..outcomes.ranges import Predictive
from ..parallel import meanwhile, serial_blas
from ..progress import Progress, silent
from ..sentences.framing import LeftOut
from ..study.gaps import lacking
from ..study.harm import prepare_harm
from ..study.imbalance import imbalanced_and_left_out
from ..study.preparing import prepare
from ..study.roles import Design
from ..study.row_notes import unrecorded
from ..study.sample import Sample
from ..study.settings import Settings
from ..study.size import check_at_a_glance
from ..study.study import Study
from .averages import AverageBenefit, average_benefit, compared_values
from .fit import Fit
from .joint_model import JointModel
from .origin import Provenance
from .problems import fit_measurements, outcome_problem

type MaybeColumn = str | Literal[False] | None
"""A column; or False, to say that none has the role however it looks."""
_MOST_CHECKED_ROWS = 20_000
_MOST_ARMS = 4
_MOST_RIVAL_ROWS = 100_000
"""Rivals give no one's number, and on this many rows any disagreement is already plain."""


def fit(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    model: str = "auto",
    method: str = "laplace",
    family: str | None = None,
    event: str | float | None = None,
    good: bool | None = None,
    bounds: tuple[float, float] | None = None,
    categorical: Sequence[str] = (),
    optional: Sequence[str] = (),
    treatment: MaybeColumn = None,
    modifiers: Sequence[str] = (),
    after_treatment: Sequence[str] = (),
    baseline: str | None = None,
    harm: str | None = None,
    patient_id: MaybeColumn = None,
    id_within: Sequence[str] | Literal[False] = (),
    site: str | None = None,
    counts: MaybeColumn = None,
    out_of: MaybeColumn = None,
    weights: MaybeColumn = None,
    time: MaybeColumn = None,
    time_unit: str | None = None,
    censored: str | float | Sequence[str | float] | None = None,
    horizon: float | None = None,
    order: Sequence[str | float] | Literal[False] | None = None,
    exposure: MaybeColumn = None,
    entry: Literal[False] | None = None,
    died_first: Literal[False] | None = None,
    control: str | float | None = None,
    design: Design = "observational",
    phrase: str | None = None,
    labels: Mapping[str, Any] | None = None,
    degree: int = Settings.degree,
    hidden: int = Settings.hidden,
    seed: int = 0,
    progress: Progress = silent,
) -> Fit:
    """Fit the outcome given the predictors. `docs/python.md` explains each keyword."""
    keywords = {
        "model": model,
        "method": method,
        "family": family,
        "event": event,
        "good": good,
        "bounds": bounds,
        "categorical": categorical,
        "optional": optional,
        "treatment": treatment,
        "modifiers": modifiers,
        "after_treatment": after_treatment,
        "baseline": baseline,
        "harm": harm,
        "patient_id": patient_id,
        "id_within": id_within,
        "site": site,
        "counts": counts,
        "out_of": out_of,
        "weights": weights,
        "time": time,
        "time_unit": time_unit,
        "censored": censored,
        "horizon": horizon,
        "entry": entry,
        "died_first": died_first,
        "order": order,
        "exposure": exposure,
        "labels": labels,
        "control": control,
        "design": design,
        "phrase": phrase,
        "degree": degree,
        "hidden": hidden,
        "seed": seed,
    }
    study = Study.from_keywords(data, outcome, predictors, keywords)
    check_at_a_glance(study.cohort, study.roles, study.settings)
    is_textbook = study.settings.method == "mle"
    sample = prepare(study.cohort, study.roles, keeps_gaps=not is_textbook, keeps_rare=is_textbook)
    return fit_sample(sample, study.settings, progress)


def fit_sample(sample: Sample, settings: Settings, progress: Progress = silent) -> Fit:
    with serial_blas():
        return _fit_in_full(sample, settings, progress)


def _fit_in_full(sample: Sample, settings: Settings, progress: Progress) -> Fit:
    if settings.method == "mle":
        sample = sample.complete()
    problem = _problem(sample, settings)
    fitted = _fit(sample, problem, settings, progress)
    if sample.roles.harm:
        of_harm = prepare_harm(sample, sample.roles.harm)
        usual = replace(settings, model="auto", method="laplace")
        harm = _fit(of_harm, _problem(of_harm, usual), usual)
        merged = (rare.note for rare in of_harm.rare if rare.variable.name == sample.roles.harm)
        notes = (*fitted.notes, *merged, *filter(None, [unrecorded(of_harm)]))
        fitted = replace(fitted, harm=harm, notes=notes)
    if sample.treatment is None:
        return fitted
    title = sample.cohort.title
    left_out = LeftOut(
        confounders=tuple(map(title, imbalanced_and_left_out(sample))),
        later=tuple(map(title, sample.roles.after_treatment)),
    )
    average = None
    if fitted.joint.regression.status.converged:
        average = average_benefit_over(fitted, problem.x, problem.weights)
    return replace(fitted, left_out=left_out, average=average)


def average_benefit_over(fitted: Fit, x: Array, weights: Array) -> AverageBenefit | None:
    """For each arm or dose that was followed for long enough. `x` has no gaps."""
    row = fitted.joint.treatment
    if row is None or fitted.roles.design == "case-control":
        return None
    values = compared_values(fitted.support.ranges[row], fitted.control)
    followed = [value for value in values if not fitted.too_late_to_compare(value)]
    population = fitted.tabulated().population(x, weights)
    return average_benefit(population, fitted.variables[row], followed)


def _problem(sample: Sample, settings: Settings) -> Problem:
    return outcome_problem(sample.without_unnamed(), settings.seed)


def _fit(sample: Sample, problem: Problem, settings: Settings, progress: Progress = silent) -> Fit:
    learned_support = meanwhile(partial(_support, sample), sample.size)
    source = meanwhile(partial(provenance, sample), sample.size)
    joint = _joint_model(sample, problem, settings, progress)
    support = learned_support()
    is_curved = not joint.regression.model.formula.is_straight
    return Fit(
        roles=sample.roles,
        settings=settings,
        variables=sample.without_unnamed().variables,
        joint=joint,
        support=support,
        source=source(),
        notes=(*sample.notes, *_notes(sample, settings, support, joint)),
        with_rare=sample.columns_with_rare(is_curved) if settings.method == "mle" else (),
    )


def _support(sample: Sample) -> Support:
    return Support.learn(
        sample.variables,
        sample.x,
        predictors=len(sample.roles.predictors),
        treatment=sample.treatment,
        unknowable=sample.unknowable,
        outcomes=sample.observed,
        weights=row_weights(sample.patients, None, sample.size),
        sampling=sample.sampling,
        times=sample.times,
    )


def with_rivals(fitted: Fit, sample: Sample) -> Fit:
    """Add a straight and a flexible regression of the outcome."""
    sample = sample.take(thinned(sample.size, _MOST_RIVAL_ROWS))
    problem = _problem(sample, Settings(seed=fitted.settings.seed))
    if fitted.joint.scatter:
        problem = problem.for_means()
    rivals = {shape: _regressions(problem, Settings(shape))[0] for shape in ("linear", "spline")}
    return replace(
        fitted, rivals={name: rival for name, rival in rivals.items() if rival.converged}
    )


def fit_joint_model(sample: Sample, settings: Settings, progress: Progress = silent) -> JointModel:
    """Everything that is learned from the rows, and so everything that a fold must repeat."""
    if settings.method == "mle":
        sample = sample.complete()
    return _joint_model(sample, _problem(sample, settings), settings, progress)


def _joint_model(
    sample: Sample, problem: Problem, settings: Settings, progress: Progress
) -> JointModel:
    measurements = tuple(fit_measurements(sample, problem.x, settings))
    regression, scatter = _regressions(problem, settings, progress)
    return JointModel(regression, measurements, sample.treatment, scatter=scatter)


def _regressions(
    problem: Problem, settings: Settings, progress: Progress = silent
) -> tuple[Regression, Regression | None]:
    """One for the means; and one for the ranges, if the same will not do for both."""
    regression = regress(problem, settings, progress)
    if not _misses_means(regression, problem):
        return regression, None
    for_means = regress(problem.for_means(), settings, progress)
    # The spike of a tied arm can bend the smooth shape, which all arms share.
    if problem.tied_arms and for_means.outcome.resists_strays and for_means.status.converged:
        return for_means, min(regression, for_means, key=partial(_range_loss, problem))
    return for_means, regression


def _range_loss(problem: Problem, regression: Regression) -> float:
    """The interval score of its ranges, among the rows that it was fitted to."""
    rows = thinned(len(problem.weights), _MOST_CHECKED_ROWS)
    eta, scores = regression.eta(problem.x[:, rows]), problem.y[0, rows]
    linked = regression.outcome.linked_values(eta)
    as_fitted = Predictive(eta, linked, np.zeros_like(linked), np.ones_like(scores), 1.0)
    low, high = regression.outcome.range(as_fitted, RANGE_LEVEL)
    misses = np.abs(scores - scores.clip(low, high))
    return float(problem.weights[rows] @ (high - low + 2 / (1 - RANGE_LEVEL) * misses))


def _misses_means(regression: Regression, problem: Problem) -> bool:
    """Among all patients, in an arm, or in the trend with a dose."""
    if not (regression.outcome.resists_strays and regression.status.converged):
        return False
    # A tied arm lies far out in a tail. A plain line would take its flatness for all patients'.
    if problem.tied_arms and not regression.model.formula.is_straight:
        return True
    # A tail is learned from all patients, and would cut a small arm's own scatter short.
    ends = problem.y[0].argmin(), problem.y[0].argmax()
    if any(np.isin(ends, rows).any() for rows in problem.small_arms):
        return True
    rows = thinned(len(problem.weights), _MOST_CHECKED_ROWS)
    x, weights = problem.x[:, rows], problem.weights[rows]
    groups = [np.ones(len(weights))]
    if problem.treatment is not None:
        given = x[problem.treatment]
        arms = np.unique(given)
        groups += [given == arm for arm in arms] if len(arms) <= _MOST_ARMS else []
        groups.append(given - np.average(given, weights=weights))
    y = problem.y[:, rows]
    return regression.outcome.misses_means(y, regression.eta(x), np.array(groups) * weights)


def _notes(sample: Sample, settings: Settings, support: Support, joint: JointModel) -> list[str]:
    """What was simplified."""
    notes = joint.regression.outcome.remarks(sample.y)
    if joint.scatter:
        is_plain = joint.scatter is joint.regression
        ranges = "So do the ranges." if is_plain else "The ranges come from the smooth one."
        notes.append(
            f"No smooth shape gave the averages of '{sample.outcome.variable.title}' well, so they "
            f"come from a plain regression. {ranges}"
        )
    wants_curves = settings.model != "linear"
    for variable, studied in zip(sample.variables, support.ranges, strict=True):
        count = len(variable.levels) or len(studied.values)
        if count == 1 and not variable.unnamed:
            notes.append(f"'{variable.name}' is the same for every patient, so it has no effect.")
        elif wants_curves and 2 < len(studied.values) <= 5:
            notes.append(
                f"'{variable.name}' has only {count} distinct values, so its curve is simplified, "
                "and between them it rests on the model alone."
            )
    patients = sample.weights.sum()
    if wants_curves and not allows_curves(sample.outcome, patients):
        notes.append("There are too few patients for a curve, so the model is a straight line.")
    slopes = sum(max(len(variable.levels) - 1, 1) for variable in sample.variables)
    if patients < 5 * slopes:
        is_mle = settings.method == "mle"
        result = "effects may be exaggerated" if is_mle else "the priors weigh heavily"
        notes.append(f"There are few patients for so many predictors, so {result}.")
    gaps = np.isnan(sample.x)
    if gaps.any():
        rows = sample.spelled(int(gaps.any(axis=0).sum()))
        notes.append(
            f"Rows with gaps are still used, {rows} of {sample.size:,}: "
            f"{lacking(gaps, sample.roles.inputs, sample.spelled)}."
        )
    return notes


def provenance(sample: Sample) -> Provenance:
    """The digest is of the fitted numbers, so any spelling of one table gives the same."""
    digest = hashlib.sha256(np.ascontiguousarray(sample.x).data)
    for values in (sample.y, sample.patients, sample.sampling):
        if values is not None:
            digest.update(np.ascontiguousarray(values, float).data)
    return Provenance(
        name=sample.cohort.name,
        fictional=sample.cohort.fictional,
        rows=sample.size,
        patients=sample.patient_count,
        digest=digest.hexdigest(),
    )
