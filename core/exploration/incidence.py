"""`core.incidence`: Kaplan and Meier's or Aalen and Johansen's curves, as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..cohort.names import find_column
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..outcomes.choosing import read_outcome
from ..study.arranging import arranged
from ..study.questions import check_settled
from ..study.roles import Roles
from .curves import Curves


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
    cohort = as_cohort(data)
    stated = {"outcome": outcome, "time": time, "predictors": [], "treatment": False}
    roles = Roles.from_keywords(stated | keywords, list(cohort.kinds))
    check_settled(cohort, roles)
    cohort = arranged(cohort, roles)
    curves = Curves.of(
        cohort,
        read_outcome(cohort, roles.outcome_request),
        by=None if by is None else find_column(by, cohort.kinds),
    )
    tables = []
    for name, sets in curves.groups.items():
        times = sets.times[sets.events > 0] if at is None else np.array(at, float, ndmin=1)
        found = sets.incidence(times)
        table = pd.DataFrame({"estimate": found.value, "se": sets.standard_error(times)})
        table = table.assign(lower=found.lower, upper=found.upper)
        table.loc[~sets.is_known(times, fewest=1e-9)] = np.nan
        about = {"group": name, "time": times, "at_risk": sets.still_at_risk(times)}
        tables.append(pd.DataFrame(about).join(table))
    return pd.concat(tables, ignore_index=True)
