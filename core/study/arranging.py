"""A cohort as its roles have it: with their labels and ID, and any counts written out as rows."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Indices
from ..cohort.column import are_whole
from ..cohort.files import limits
from ..cohort.files.grid import row_list
from ..cohort.identity import restarting_site
from ..cohort.table import Cohort
from ..errors import DataError
from .roles import Roles


def arranged(cohort: Cohort, roles: Roles) -> Cohort:
    cohort = replace(
        identified(cohort, roles),
        weighted_by=roles.weights,
        labels=roles.labels.over(cohort.labels),
        settled=frozenset(roles.modelled),
        categorical=frozenset(
            filter(None, [*roles.categorical, roles.site, roles.out_of and roles.outcome])
        ),
    )
    if roles.counts and roles.out_of:
        raise DataError("A row is counted by one column or out of a total, and not both.")
    if roles.counts:
        return _expanded(cohort, roles.counts, _counts(cohort, roles.counts))
    if roles.out_of:
        return _events_and_others(cohort, roles, roles.out_of)
    return cohort


def identified(cohort: Cohort, roles: Roles) -> Cohort:
    """With the roles' ID. IDs that start again at each site are told apart, unless ruled out."""
    within = roles.id_within
    if not (within or "id_within" in roles.ruled_out):
        is_as_read = roles.patient_id == cohort.patient_id and (cohort.id_within or not roles.site)
        within = cohort.id_within
        if not is_as_read:
            within = restarting_site(cohort.frame, roles.patient_id, roles.site)
    return replace(cohort, patient_id=roles.patient_id, id_within=within)


def _events_and_others(cohort: Cohort, roles: Roles, out_of: str) -> Cohort:
    """The outcome becomes 1 for as many of a row's patients as it counted, and 0 for the rest."""
    outcome = roles.outcome
    events = _counts(cohort, outcome)
    totals = _counts(cohort, out_of)
    if (too_many := events > totals).any():
        rows = row_list(cohort.row_numbers[too_many])
        raise DataError(f"'{outcome}' is more than '{out_of}' in {rows}. Correct the file.")
    expanded = _expanded(cohort, out_of, totals)
    sizes = _sizes(totals)
    place_in_row = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    limit = np.repeat(events, sizes)
    happened = np.where(np.isnan(limit), np.nan, place_in_row < limit)
    # If the total was a sum, its other part says nothing of any one patient.
    parts = set(cohort.column(out_of).sources) - set(roles.modelled)
    kinds = {name: kind for name, kind in expanded.kinds.items() if name not in parts}
    frame = expanded.frame[list(kinds)].assign(**{outcome: happened})
    return replace(expanded, frame=frame, kinds=kinds)


def _expanded(cohort: Cohort, name: str, counts: Array) -> Cohort:
    total = np.nansum(counts)
    if not 0 < total <= limits.MOST_ROWS:
        raise DataError(
            f"'{name}' adds up to {total:,.0f} patients. It must be from 1 to {limits.MOST_ROWS:,}."
        )
    limits.check_shape(int(total), len(cohort.kinds))
    expanded = cohort.take(np.repeat(np.arange(len(counts)), _sizes(counts)))
    notes = [f"By '{name}', the file's {len(counts):,} rows stand for {total:,.0f}."]
    if (unknown := np.isnan(counts)).any():
        notes.append(f"Skipped {row_list(cohort.row_numbers[unknown])}: no '{name}'.")
    return replace(
        expanded,
        frame=expanded.frame.drop(columns=name).reset_index(drop=True),
        kinds={column: kind for column, kind in cohort.kinds.items() if column != name},
        remarks=(*cohort.remarks, *notes),
        skipped=[*cohort.skipped, *notes],
    )


def _counts(cohort: Cohort, name: str) -> Array:
    if cohort.kinds[name] == "number":
        counts = cohort.column(name).numbers
        known = counts[~np.isnan(counts)]
        if are_whole(known) and (known >= 0).all():
            return counts
    raise DataError(f"'{name}' cannot count patients: it must hold whole numbers, none below 0.")


def _sizes(counts: Array) -> Indices:
    return np.nan_to_num(counts).astype(np.intp)
