"""The rules of `rare`, applied to a whole sample."""

from dataclasses import replace

import numpy as np

from .gaps import check_known
from .rare import (
    rare_arms,
    without_rare,
    without_rare_classes,
    without_rare_names,
)
from .sample import Sample, without_optional
from .variables import present_levels


def without_rare_inputs(sample: Sample) -> Sample:
    """Its `x` is recoded in place. A measurement that is left with one value is dropped."""
    sample = _without_rare_arms(sample)
    variables, rare = list(sample.variables), list(sample.rare)
    for row, variable in enumerate(sample.variables):
        if row in (sample.treatment, sample.site):
            continue
        if recoded := without_rare(variable, sample.x[row], sample.patients):
            variables[row], sample.x[row] = recoded.variable, recoded.values
            rare.append(recoded.rare)
    ignored = {one.variable.name for one in rare if one.is_ignored} & {*sample.roles.optional}
    kept = [row for row, variable in enumerate(variables) if variable.name not in ignored]
    return replace(
        sample,
        roles=without_optional(sample.roles, ignored),
        variables=tuple(variables[row] for row in kept),
        x=sample.x[kept] if ignored else sample.x,
        rare=tuple(rare),
    )


def _without_rare_arms(sample: Sample) -> Sample:
    row = sample.treatment
    if row is None:
        return sample
    found = rare_arms(sample.variables[row], sample.x[row], sample.patients, sample.roles.control)
    if found is None:
        return sample
    left_out, rare = found
    sample = sample.take(np.flatnonzero(~left_out))
    check_known(sample.x, sample.roles.inputs)
    return replace(
        sample,
        variables=tuple(map(present_levels, sample.variables, sample.x, strict=True)),
        patients=sample.cohort.patient_numbers(sample.rows),
        rare=(rare,),
    )


def without_rare_outcomes(sample: Sample) -> Sample:
    outcome, y, rare = sample.outcome, sample.y, sample.rare
    where = sample.cohort.frame, sample.rows, sample.patients
    if recoded := without_rare_classes(outcome, *where):
        y = np.vstack([recoded.values, y[1:]])
        outcome = replace(outcome, columns=(recoded.variable, *outcome.columns[1:])).scaled_for(y)
        rare = (*rare, recoded.rare)
    roles = without_rare_names(sample.roles, outcome.variable, *where)
    return replace(sample, roles=roles, outcome=outcome, y=y, rare=rare)
