"""From a cohort and its roles to a sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array, row_weights
from ..cohort.name_hints import evident_control
from ..cohort.names import find_column, label, quoted
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.choosing import outcome_columns
from ..outcomes.outcome import Outcome
from ..sentences.times import Clock
from .arranging import arranged
from .family import chosen_family
from .gaps import carried_over, check_known, rows_with, with_constants_filled
from .horizon import check_events_by, settled_horizon
from .pooling import without_rare_inputs, without_rare_outcomes
from .questions import check_settled
from .rare import (
    without_rare_labels,
)
from .roles import Roles
from .row_notes import about_rows
from .sample import Sample
from .sites import with_small_sites_last
from .variables import check_usable, present_levels, variable_for
from .visit_times import visit_times


def prepare(
    cohort: Cohort, roles: Roles, keeps_gaps: bool = True, keeps_rare: bool = False
) -> Sample:
    """Check the roles against the data, and refuse with the cause what cannot be fitted.

    Unless it `keeps_gaps`, a row that lacks a predictor is left out. Unless it `keeps_rare`, no
    category of under five patients is left to be named or fitted.
    """
    roles = roles.resolved(list(cohort.kinds))
    if not roles.predictors:
        raise DataError("No predictor is named. Choose at least one column to predict from.")
    for name in (*_outcome_names(cohort, roles), *roles.inputs, *filter(None, [roles.weights])):
        check_usable(cohort, name, is_site=name == roles.site)
    check_settled(cohort, roles)
    if roles.out_of and roles.harm:
        raise DataError("A side effect needs a row for each patient. Leave it out.")
    if roles.out_of and (roles.order or roles.exposure):
        raise DataError("Events out of a total have no order and no exposure. Leave that out.")
    if roles.time and (roles.out_of or roles.design == "case-control"):
        raise DataError(
            "A time to an event needs patients who were followed from the start, and neither "
            "counted out of a total nor picked by their outcome. Leave out the follow-up time."
        )
    return select(arranged(cohort, roles), roles, keeps_gaps, keeps_rare)


def _outcome_names(cohort: Cohort, roles: Roles) -> list[str]:
    return [find_column(name, cohort.kinds) for name in outcome_columns(roles.outcome_request)]


def select(
    cohort: Cohort,
    roles: Roles,
    keeps_gaps: bool = True,
    keeps_rare: bool = False,
    settled: Sequence[Variable] = (),
) -> Sample:
    """Columns that are `settled` start as another model has them."""
    choice = chosen_family(cohort, roles)
    outcome = choice.kind.read(cohort, roles.outcome_request)
    cohort = cohort.in_order(outcome.name, outcome.tabulated().classes)
    roles = _with_measurements_in_order(cohort, roles)
    known = {variable.name: variable for variable in settled}
    variables = [known.get(name) or variable_for(cohort, name, roles) for name in roles.inputs]
    sample = _usable_rows(cohort, roles, outcome, variables, keeps_gaps)
    sample = _with_sites(_with_gaps_settled(sample if keeps_rare else without_rare_inputs(sample)))
    outcome.check_enough(sample.y, sample.patients)
    if roles.design == "case-control" and not outcome.suits_case_control:
        raise DataError(
            f"Patients who were picked by their outcome say nothing of “{outcome.label}”. "
            "Model it as classes, or as a yes or a no."
        )
    treatment = None if sample.treatment is None else sample.variables[sample.treatment]
    if roles.time:
        outcome = outcome.asking(_horizon(sample))
    roles = _with_defaults(sample.roles, outcome, treatment)
    sample = replace(sample, roles=roles, outcome=outcome)
    sample = sample if keeps_rare else without_rare_outcomes(sample)
    # The reason for a choice may list the outcome's values.
    is_explained = choice.reason and not sample.outcome.variable.unnamed
    notes = [f"'{outcome.variable.title}' {choice.words}."] if is_explained else []
    notes += [*sample.notes, *(rare.note for rare in sample.rare), *about_rows(sample)]
    if treatment and treatment.levels and roles.control is None:
        first_arm = treatment.levels[0]
        notes.append(f"No arm is evidently the control, so benefits are against '{first_arm}'.")
    return replace(sample, notes=tuple(notes))


def _usable_rows(
    cohort: Cohort, roles: Roles, outcome: Outcome, variables: list[Variable], keeps_gaps: bool
) -> Sample:
    x = np.empty((len(variables), len(cohort.frame)))
    for row, variable in zip(x, variables, strict=True):
        row[:] = variable.encode(cohort.frame[variable.name])
    y = outcome.encode(cohort.frame)
    patients = cohort.patient_numbers()
    times = visit_times(cohort, patients, outcome, roles.treatment)
    carried: list[str] = []
    if np.isnan(x).any():
        x, carried = carried_over(x, patients, times, roles.inputs, roles.treatment)
    required = dict(zip(_outcome_names(cohort, roles), y, strict=True))
    for name, row in zip(roles.predictors, x, strict=False):
        if name == roles.treatment or not keeps_gaps:
            required[name] = row
    if roles.weights and cohort.sampling is not None:
        required[roles.weights] = cohort.sampling
    rows, notes = rows_with(np.array([*map(np.isnan, required.values())]), list(required))
    if len(rows) < len(cohort.frame):
        x = x[:, rows]
        y = y[:, rows]
        patients = cohort.patient_numbers(rows)
    if np.isnan(x).any():
        check_known(x, roles.inputs)
    present = (present_levels(variable, row) for variable, row in zip(variables, x, strict=True))
    return Sample(
        cohort=cohort,
        roles=roles,
        variables=tuple(present),
        outcome=outcome,
        x=x,
        y=y,
        rows=rows,
        patients=patients,
        visit_times=times,
        sampling=None if cohort.sampling is None else cohort.sampling[rows],
        notes=(*notes, *carried),
    )


def _with_gaps_settled(sample: Sample) -> Sample:
    x = with_constants_filled(sample.x) if np.isnan(sample.x).any() else sample.x
    pairs = zip(sample.variables, x, strict=True)
    return replace(
        sample,
        variables=tuple(without_rare_labels(*pair, sample.patients) for pair in pairs),
        x=x,
        unknowable=_unknowable(x, len(sample.roles.predictors)),
    )


def _unknowable(x: Array, predictors: int) -> tuple[int, ...]:
    """The predictors with the fewest gaps come first, as the measurements do."""
    gaps = np.isnan(x[:predictors]).sum(axis=1)
    with_gaps = (row for row in np.argsort(gaps, kind="stable").tolist() if gaps[row])
    return (*with_gaps, *range(predictors, len(x)))


def _with_sites(sample: Sample) -> Sample:
    site = sample.site
    if site is None:
        return sample
    found = with_small_sites_last(sample.variables[site], sample.x[site], sample.patients)
    x = sample.x.copy()
    x[site] = np.minimum(found.codes, len(found.variable.levels) - 1)
    variables = (*sample.variables[:site], found.variable, *sample.variables[site + 1 :])
    return replace(
        sample, variables=variables, x=x, sites=found.codes, notes=(*sample.notes, *found.notes)
    )


def _horizon(sample: Sample) -> float:
    column, treatment = sample.outcome.columns[1], sample.treatment
    statuses, times = sample.y
    horizon = settled_horizon(
        sample.roles.horizon,
        column=column,
        times=times,
        weights=row_weights(sample.patients, None, sample.size),
        treatments=None if treatment is None else sample.x[treatment],
        are_arms=treatment is not None and bool(sample.variables[treatment].levels),
    )
    if sample.roles.horizon:
        check_events_by(Clock(column, horizon), statuses == 1, times)
    return horizon


def _with_measurements_in_order(cohort: Cohort, roles: Roles) -> Roles:
    """Those with the fewest gaps come first, since each one's model needs all before it."""

    def place(name: str) -> tuple[int, bool]:
        return cohort.frame[name].isna().sum(), name == roles.baseline

    return replace(roles, optional=tuple(sorted(roles.optional, key=place)))


def _with_defaults(roles: Roles, outcome: Outcome, treatment: Variable | None) -> Roles:
    if clock := outcome.clock:
        unit = clock.column.unit or None
        roles = replace(roles, horizon=clock.horizon, time_unit=unit)
    return replace(
        roles,
        family=outcome.family,
        event=outcome.event,
        bounds=roles.bounds or outcome.bounds,
        good=outcome.evident_good if roles.good is None else bool(roles.good),
        control=_control(treatment, roles.control),
        ruled_out=roles.ruled_out - {"order"},  # The family now says it.
    )


def _control(treatment: Variable | None, given: str | float | None) -> str | float | None:
    """As the data spell it."""
    if treatment is None:
        if given is not None:
            raise DataError("control is given, but no treatment. Name the treatment's column too.")
        return None
    if given is None:
        return evident_control(treatment.levels) if treatment.levels else None
    code = treatment.encode(pd.Series([given]))[0]
    if np.isnan(code):
        choices = quoted(treatment.levels, "or") if treatment.levels else "a number"
        raise DataError(f"'{treatment.name}' is never '{label(given)}'. Compare with {choices}.")
    return treatment.levels[int(code)] if treatment.levels else float(code)
