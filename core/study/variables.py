"""A cohort's columns as a model's variables."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..cohort.column import MOST_LEVELS
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from .roles import Roles
from .sites import site_variable


def variable_for(cohort: Cohort, name: str, roles: Roles) -> Variable:
    """An optional number with two values is taken as two levels, so that both can be listed."""
    if name == roles.site:
        return site_variable(cohort, name)
    if cohort.kinds[name] != "category" and name not in roles.categorical:
        return cohort.variable(name, cohort.levels(name, 2) if name in roles.optional else ())
    levels = cohort.levels(name, MOST_LEVELS)
    if not levels:
        raise DataError(
            f"'{name}' has more than {MOST_LEVELS} categories. Group them, or leave it out."
        )
    return cohort.variable(name, levels)


def check_usable(cohort: Cohort, name: str, is_site: bool = False) -> None:
    kind = cohort.kinds[name]
    if kind == "empty":
        raise DataError(f"'{name}' has no values. Leave it out.")
    if kind in ("ID", "date", "free text") and not is_site:
        article = "an" if kind == "ID" else "a"
        remedy = "Work out an age or a time from it" if kind == "date" else "Group its values"
        raise DataError(
            f"'{name}' is {article} {kind} column, which a model cannot use. "
            f"{remedy} in a column of another name, or leave it out."
        )


def present_levels(variable: Variable, codes: Array) -> Variable:
    """Forget levels that only dropped rows had, and renumber `codes` in place."""
    if not variable.levels or variable.is_site:
        return variable
    known = ~np.isnan(codes)
    present = np.bincount(codes[known].astype(np.intp), minlength=len(variable.levels)) > 0
    codes[known] = (np.cumsum(present) - 1)[codes[known].astype(np.intp)]
    return replace(variable, levels=tuple(np.array(variable.levels, object)[present]))
