"""Is the outcome's highest value real? One slip there would sway every answer."""

from collections.abc import Iterator

import numpy as np

from ...cohort.files.grid import row_list
from ...cohort.names import label
from ...cohort.numbers import as_numbers
from ...cohort.question import Question, is_real, means_missing
from ...cohort.table import Cohort
from ...errors import DataError
from ...outcomes.choosing import choose
from ...outcomes.ordinal import MOST_GRADES
from ..roles import Roles

_USUAL_FOR_UNKNOWN = 9


def odd_highest_value(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """The reader lets these pass, since in a predictor they could well be real."""
    name = roles.outcome
    is_otherwise = roles.time or roles.out_of or roles.bounds or roles.order or roles.event
    if not name or is_otherwise or cohort.kinds[name] != "number" or cohort.doubts([name]):
        return
    if cohort.levels(name, 2):
        return
    values = cohort.column(name).numbers
    top = np.nanmax(values)
    others = values[values < top]
    kept = cohort.as_read.kept[name]
    if len(others) < 10 or (kept and top in as_numbers(kept)):
        return
    is_a_code = top == _USUAL_FOR_UNKNOWN and _is_a_whole_scale(others)
    is_a_slip = (values == top).sum() == 1 and 0 < 4 * others.max() < top - 10
    if not (is_a_code or (is_a_slip and others.min() >= 0)):
        return
    cells = [label(float(top))]
    yield Question(
        "highest",
        name,
        f"'{name}' holds {top:,.10g} ({row_list(cohort.row_numbers[values == top])}), and nothing "
        f"else above {others.max():,.10g}. Is that a mistake, or a code for unknown?",
        (means_missing(name, cells, "Yes, take it as missing"), is_real(name, cells)),
        has_default=is_a_slip and is_set_aside(cohort, roles),
    )


def is_set_aside(cohort: Cohort, roles: Roles) -> bool:
    """A lone stray among amounts is. Among a few grades, it would change the kind of model."""
    has_few = cohort.levels(roles.outcome, MOST_GRADES // 2)
    try:
        return not has_few and choose(cohort, roles.outcome_request).kind.resists_strays
    except DataError:  # The fit will say why.
        return False


def _is_a_whole_scale(values: np.ndarray) -> bool:
    """It stops short of 8 with plenty of patients on its last step, where a count thins out."""
    steps, counts = np.unique(values, return_counts=True)
    is_stepped = len(steps) >= 3 and steps[-1] <= 7 and (np.diff(steps) == 1).all()
    return bool(is_stepped and counts[-1] >= max(4, len(values) / 25))
