"""`core.incidence`: Kaplan and Meier's or Aalen and Johansen's curves, as a table."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.names import find_column
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..errors import DataError
from ..outcomes.choosing import read_outcome
from ..study.arranging import arranged
from ..study.questions import check_settled
from ..study.roles import Roles
from .curves import Curves
from .rates import MOST_AS_THEY_ARE
from .values import as_labels, is_grouping, labelled


def incidence(
    data: Cohort | pd.DataFrame,
    outcome: str,
    time: str,
    *,
    by: str | None = None,
    at: float | Sequence[float] | None = None,
    **keywords: Any,
) -> pd.DataFrame:
    """The share who have had the event by each time, with no model. Keywords are those of `fit`."""
    if not time:
        raise DataError("Incidence needs the column of follow-up.", "Name it with time=.")
    asked = None if at is None else _checked_times(at)
    cohort = as_cohort(data)
    stated = {"outcome": outcome, "time": time, "predictors": [], "treatment": False}
    roles = Roles.from_keywords(stated | keywords, list(cohort.kinds))
    check_settled(cohort, roles)
    cohort = arranged(cohort, roles)
    by = None if by is None else _grouping_column(cohort, by)
    curves = Curves.of(cohort, read_outcome(cohort, roles.outcome_request), by=by)
    spellings = _in_the_files_spelling(cohort, by) if by else {}
    tables = []
    for name, sets in curves.groups.items():
        times = sets.times[sets.events > 0] if asked is None else asked
        found = sets.incidence(times)
        table = pd.DataFrame({"estimate": found.value, "se": sets.standard_error(times)})
        table = table.assign(lower=found.lower, upper=found.upper)
        table.loc[~sets.is_known(times, fewest=1e-9)] = np.nan
        at_risk = curves.unweighted[name].still_at_risk(times)
        about = {"group": spellings.get(name, name), "time": times, "at_risk": at_risk}
        tables.append(pd.DataFrame(about).join(table))
    return pd.concat(tables, ignore_index=True)


def _in_the_files_spelling(cohort: Cohort, name: str) -> dict[str, str]:
    """From each value's words on the pages. A program is given the file's own."""
    if not is_grouping(cohort, name, MOST_AS_THEY_ARE):
        return {}
    shown, spelt = labelled(cohort, name), as_labels(cohort, name)
    return dict(zip(shown.categories, spelt.categories, strict=True))


def _checked_times(at: float | Sequence[float]) -> Array:
    with suppress(TypeError, ValueError):
        times = np.array(at, float, ndmin=1)
        if times.ndim == 1 and (times >= 0).all():
            return times
    raise DataError(f"at is {at!r}. Give times of 0 or more, in the unit of follow-up.")


def _grouping_column(cohort: Cohort, by: str) -> str:
    name = find_column(by, cohort.kinds)
    if cohort.kinds[name] not in ("number", "category"):
        raise DataError(
            f"'{name}' is read as {cohort.describe(name)}, so it makes no groups. "
            "Choose a number or a category."
        )
    return name
