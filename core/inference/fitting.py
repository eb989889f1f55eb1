"""`core.fit`: from data and roles to a fitted model."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from ..arrays import Array, thinned
from ..cohort.name_hints import evident_no_harm
from ..cohort.names import quoted
from ..cohort.roles import Design, Roles
from ..cohort.table import Cohort
from ..errors import DataError
from ..models.variables import Response
from ..progress import Progress, silent
from .chain import Chain
from .fitted import Fit, Source
from .measurements import gap_weights, measurement_response, regress_measurement
from .outcome import FEWEST_EVENTS, check_outcome
from .regression import Task, regress, too_few_for_curves
from .sample import Sample, prepare
from .settings import Settings
from .support import Support
from .ties import tied_to_treatment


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
    treatment: str | None = None,
    baseline: str | None = None,
    harm: str | None = None,
    patient_id: str | None = None,
    control: str | float | None = None,
    design: Design = "observational",
    phrase: str | None = None,
    degree: int = Settings.degree,
    hidden: int = Settings.hidden,
    seed: int = 0,
    progress: Progress = silent,
) -> Fit:
    """Fit the outcome given the predictors. `docs/python.md` explains each keyword."""
    lists: dict[str, Any] = {
        "predictors": predictors,
        "categorical": categorical,
        "optional": optional,
    }
    roles = Roles(
        outcome=outcome,
        event=event,
        good=good,
        bounds=bounds,
        family=family,
        treatment=treatment,
        control=control,
        baseline=baseline,
        harm=harm,
        patient_id=patient_id,
        design=design,
        phrase=phrase,
        **lists,
    )
    settings = Settings(model, method, degree, hidden, seed)
    return fit_sample(prepare(data, roles), settings, progress)


def fit_sample(sample: Sample, settings: Settings, progress: Progress = silent) -> Fit:
    roles, chain = sample.roles, fit_chain(sample, settings, progress)
    support = Support.learn(
        sample.variables,
        len(roles.predictors),
        sample.treatment,
        sample.x,
        sample.observed,
        sample.weights,
    )
    cohort, notes = sample.cohort, [*sample.notes, *_simplifications(sample, support, settings)]
    if chain.outcome.rows < len(sample.y):
        notes.append(
            f"{chain.outcome.rows:,} rows have every optional measurement, "
            "and inform the outcome's link."
        )
    harm = None
    if roles.harm:
        harm = fit_sample(_harm_sample(sample), replace(settings, model="auto", method="laplace"))
    source = Source(
        cohort.name, cohort.fictional, len(sample.y), round(sample.weights.sum()), _digest(sample)
    )
    return Fit(
        roles,
        settings,
        sample.variables,
        sample.outcome,
        chain,
        support,
        source,
        tuple(notes),
        harm,
    )


def with_rivals(fitted: Fit, sample: Sample) -> Fit:
    """Add a straight and a flexible outcome link, to show where the shape of the model matters."""
    # They give no one's number, and on this many rows any disagreement is already plain.
    sample = sample.take(np.arange(len(sample.y))[thinned(len(sample.y), 100_000)])
    task = _task(sample, len(sample.x), sample.response, sample.y)
    rivals = {model: regress(task, Settings(model)) for model in ("linear", "spline")}
    return structs.replace(
        fitted, rivals={name: link for name, link in rivals.items() if link.converged}
    )


def fit_chain(sample: Sample, settings: Settings, progress: Progress = silent) -> Chain:
    """Everything that is learned from the rows, and so everything that a fold must repeat."""
    # The measurements' links take whatever shape the data support, unless priors are ruled out.
    own = settings if settings.method == "mle" else Settings(seed=settings.seed)
    links = []
    for row in range(len(sample.roles.predictors), len(sample.x)):
        response = measurement_response(sample.variables[row], sample.x[row])
        links.append(regress_measurement(_task(sample, row, response, sample.x[row]), own))
    task = _task(sample, len(sample.x), sample.response, sample.y)
    return Chain(tuple(links), regress(task, settings, progress), sample.treatment)


def _task(sample: Sample, row: int, response: Response, y: Array) -> Task:
    """The link for one row of the chain. Only the outcome's, the last, reads the treatment."""
    last, treatment = row == len(sample.x), sample.treatment
    inputs = tuple(index for index in range(row) if last or index != treatment)
    x, weights = sample.x if last else sample.x[list(inputs)], sample.weights
    if sample.roles.optional:
        complete = np.logical_not(np.isnan(sample.x[: row + 1]).any(axis=0))
        if complete.sum() < 2 * FEWEST_EVENTS:
            names = sample.roles.optional[: row + 1 - len(sample.roles.predictors)]
            raise DataError(
                f"Only {complete.sum()} rows have {quoted(names)}, too few to learn from. "
                "Leave out the optional measurement with the most gaps."
            )
        part = sample.take(np.flatnonzero(complete))
        x, y, weights = x[:, complete], y[complete], part.weights * gap_weights(sample, complete)
        if last:
            check_outcome(sample.outcome, response, y, part.patients)
    if response.support == "real":
        response = structs.replace(response, origin=float(y.mean()), width=float(y.std()) or 1.0)
    variables = [sample.variables[index] for index in inputs]
    protected = tied_to_treatment(treatment, x, variables) if last else ()
    return Task(response, inputs, variables, x, y, weights, protected, bool(sample.roles.optional))


def _harm_sample(sample: Sample) -> Sample:
    roles = sample.roles
    assert roles.harm is not None
    levels = sample.cohort.levels(roles.harm)
    none = evident_no_harm(levels) if len(levels) == 2 else None
    own = Roles(
        roles.harm,
        roles.predictors,
        event=next(level for level in levels if level != none) if none else None,
        good=False,
        categorical=tuple(
            name for name in roles.categorical if name in (*roles.predictors, roles.harm)
        ),
        treatment=roles.treatment,
        control=roles.control,
        patient_id=roles.patient_id,
        design=roles.design,
    )
    if len(levels) == 2 and none is None:
        raise DataError(
            f"The harm column '{roles.harm}' holds {quoted(levels)}, "
            "and the file does not say which "
            "is the side effect. Code it as 0 and 1, or No and Yes."
        )
    try:
        return prepare(sample.cohort, own)
    except DataError as error:
        raise DataError(f"The side effect cannot be modelled. {error} Or leave it out.") from error


def _simplifications(sample: Sample, support: Support, settings: Settings) -> list[str]:
    notes = []
    for variable, axis in zip(sample.variables, support.axes, strict=True):
        count = len(variable.levels) or len(axis.values)
        if count == 1:
            notes.append(f"'{variable.name}' is the same for every patient, so it has no effect.")
        elif 2 < len(axis.values) <= 5 and settings.model != "linear":
            notes.append(
                f"'{variable.name}' has only {count} distinct values, so its curve is simplified, "
                "and between them it rests on the model alone."
            )
    if settings.model != "linear" and too_few_for_curves(sample.response, sample.weights):
        notes.append("There are too few patients for a curve, so the model is a straight line.")
    if sample.weights.sum() < 5 * sum(max(len(v.levels) - 1, 1) for v in sample.variables):
        notes.append("There are few patients for so many predictors, so the priors weigh heavily.")
    return notes


def _digest(sample: Sample) -> str:
    """Of the numbers that were fitted, so any spelling of one table gives the same."""
    digest = hashlib.sha256(np.ascontiguousarray(sample.x).data)
    digest.update(np.ascontiguousarray(sample.y).data)
    return digest.hexdigest()
