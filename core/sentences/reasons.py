"""Why a patient gets no number."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..applicability.empty_cells import EmptyCells, in_empty_cells
from ..applicability.ranges import StudiedRange
from ..applicability.rare import OTHER
from ..applicability.relations import Relation
from ..applicability.support import Support
from ..arrays import Array
from ..cohort.names import label, listed, quoted
from ..cohort.variable import Variable
from .answers import Said, say, say_plainly
from .framing import amount, named_value
from .times import Clock


def outside_reasons(
    x: Array,
    variables: Sequence[Variable],
    support: Support,
    clock: Clock | None = None,
    at: float | Array | None = None,
) -> Said:
    """For patients who are all outside. The most specific reason comes last, and so stays."""
    reasons = [
        Said(["No patients in the cohort are close to this one."], np.zeros(x.shape[1], int))
    ]
    for cells, inside in in_empty_cells(support.empty_cells, support.ranges, x):
        reasons.append(_never_both(cells, x, variables, support.ranges, when=inside))
    for relation in sorted(support.relations, key=lambda one: (one.is_residual, -len(one.parts))):
        reasons.append(_misfits(relation, x, variables, support))
    for variable, studied, row in zip(variables, support.ranges, x, strict=True):
        span = f"{studied.low:g} to {studied.high:g} {variable.unit}".strip()
        reason = f"{variable.bare_title} is outside the range that was studied, {span}."
        reasons.append(say_plainly(reason, when=studied.excess(row) > 1))
        if studied.hole:
            start, end = (amount(variable, value) for value in studied.hole)
            between = f"{variable.bare_title} between {start} and {end}"
            reason = f"No patient in the cohort had {between}."
            reasons.append(say_plainly(reason, when=studied.is_in_hole(row)))
    if clock and support.follow_up:
        who = "patients" if support.treatment is None else "patients with this treatment"
        too_late, limits = support.too_late(x, at), support.followed_until(x)
        for limit in np.unique(support.follow_up.limits):
            reason = too_late_reason(clock, limit, who)
            reasons.append(say_plainly(reason, when=too_late & (limits == limit)))
    return Said.last_of(reasons)


def too_late_reason(clock: Clock, limit: float, who: str) -> str:
    return (
        f"Too few {who} were followed that long. "
        f"Answers go up to {clock.spoken(clock.rounded_down(limit))}."
    )


def unreadable_reason(variable: Variable, cell: object) -> str:
    if pd.isna(cell):
        return f"{variable.title} is missing."
    wanted = f"one of the model's {quoted(variable.levels)}" if variable.levels else "a number"
    reason = f"{variable.title} '{label(cell)}' is not {wanted}."
    if OTHER in variable.levels:
        return f"{reason} If it is spelled right and is a rare one, write '{OTHER}'."
    return reason


def _never_both(
    cells: EmptyCells,
    x: Array,
    variables: Sequence[Variable],
    ranges: Sequence[StudiedRange],
    when: np.ndarray,
) -> Said:
    firsts, seconds = (_bands(variables[row], ranges[row]) for row in (cells.first, cells.second))
    texts = [
        f"No patient in the cohort had both {firsts[first]} and {seconds[second]}."
        for first, second in np.argwhere(cells.empty)
    ]
    bands = (ranges[row].band(x[row]) for row in (cells.first, cells.second))
    places = np.searchsorted(np.flatnonzero(cells.empty), cells.number(*bands))
    return Said(["", *texts], np.where(when, 1 + places, 0))


def _bands(variable: Variable, studied: StudiedRange) -> list[str]:
    if variable.levels:
        words = [f"'{level}'" for level in variable.shown_levels()]
    elif studied.values:
        return [named_value(variable, value, studied.values) for value in studied.values]
    else:
        edges = [studied.low, *studied.edges, studied.high]
        words = [f"{start:g} to under {end:g}" for start, end in pairwise(edges)]
        words[-1] = f"{edges[-2]:g} or more"
    return [f"{variable.title} {band}" for band in words]


def _misfits(relation: Relation, x: Array, variables: Sequence[Variable], support: Support) -> Said:
    is_broken = relation.is_broken(x)
    if not relation.is_residual:
        reason = "No patient in the cohort was so far from the usual in so many ways at once."
        return say_plainly(reason, when=is_broken)
    row, *inputs = (part.variable for part in relation.parts)
    target, studied = variables[row], support.ranges[row]
    others = listed([variables[index].title for index in inputs])
    expected = relation.expected(x)
    second_digits = 10 ** (np.floor(np.log10(np.abs(expected) + studied.step / 100)) - 1)
    precisions = np.minimum(second_digits, studied.step)

    def sentence(usual: float) -> str:
        return (
            f"{target.bare_title} does not fit with this patient's {others}. For such patients in "
            f"the cohort, it was about {amount(target, usual)}. Check the values."
        )

    return say(sentence, np.rint(expected / precisions) * precisions + 0.0, when=is_broken)
