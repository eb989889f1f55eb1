"""Recorded columns that went with the treatment but are not in the model."""

import numpy as np

from ..arrays import thinned
from ..cohort.proposal import usable_columns
from ..inference.sample import Sample, variable_for
from ..inference.ties import tied_to_treatment


def left_out(sample: Sample) -> list[str]:
    """Each should join the model if it was measured before treatment, and must not otherwise."""
    cohort, roles, treatment = sample.cohort, sample.roles, sample.treatment
    if treatment is None:
        return []
    used = {
        roles.outcome,
        roles.harm,
        roles.patient_id,
        *roles.predictors,
        *roles.optional,
        *cohort.doubts,
    }
    others = [
        variable_for(cohort, name, roles) for name in usable_columns(cohort) if name not in used
    ]
    some = thinned(len(sample.rows), 100_000)
    rows = [
        variable.encode(cohort.frame[variable.name].iloc[sample.rows[some]]) for variable in others
    ]
    tied = tied_to_treatment(
        0, np.vstack([sample.x[treatment, some], *rows]), [sample.variables[treatment], *others]
    )
    return [others[index - 1].name for index in sorted(tied - {0})]
