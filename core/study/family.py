"""The outcome's family, chosen with a pilot fit where its values alone do not say."""

import numpy as np

from ..arrays import Indices, independent_rng
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..outcomes.choosing import Choice, choose
from ..outcomes.misfit import Pilot
from .roles import Roles
from .variables import variable_for


def chosen_family(cohort: Cohort, roles: Roles) -> Choice:
    """The cohort is `arranged`."""

    def find_pilot() -> Pilot:
        names = _for_pilot(cohort, roles)
        variables = [variable_for(cohort, name, roles) for name in names]
        y, *x = (v.encode(cohort.frame[v.name]) for v in (Variable(roles.outcome), *variables))
        if (patients := cohort.patient_numbers()) is not None:
            is_extreme = np.isin(y, (np.fmin.reduce(y), np.fmax.reduce(y)))
            is_lone_extreme = is_extreme & (is_extreme.sum() <= 2)
            y = np.where(_is_sampled_visit(patients) | is_lone_extreme, y, np.nan)
        treatment = names.index(roles.treatment) if roles.treatment else None
        return Pilot.of(variables, np.reshape(x, (len(x), len(y))), y, treatment)

    return choose(cohort, roles.outcome_request, find_pilot)


def _is_sampled_visit(patients: Indices) -> np.ndarray:
    """One row of each patient at random, since the pilot's tests take rows to be independent."""
    order = independent_rng(0).permutation(len(patients))
    is_sampled = np.zeros(len(patients), bool)
    is_sampled[order[np.unique(patients[order], return_index=True)[1]]] = True
    return is_sampled


def _for_pilot(cohort: Cohort, roles: Roles) -> list[str]:
    """The predictors, but for the site and any that would leave under half of the rows complete."""
    gaps = {name: cohort.frame[name].isna().to_numpy() for name in roles.predictors}
    incomplete = np.zeros(len(cohort.frame), bool)
    left_out = {roles.site}
    for name in sorted(
        gaps.keys() - {roles.treatment, roles.site}, key=lambda n: (gaps[n].sum(), n)
    ):
        incomplete |= gaps[name]
        if incomplete.mean() > 0.5:
            left_out.add(name)
    return [name for name in roles.predictors if name not in left_out]
