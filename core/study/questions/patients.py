"""Does a patient have more than one row?"""

from collections.abc import Iterator
from functools import cached_property
from math import comb

import numpy as np
import pandas as pd

from ...arrays import Array, Indices, thinned
from ...cohort.column import are_whole
from ...cohort.files.grid import row_list
from ...cohort.identity import (
    disagreeing,
    lasting_traits,
    names_a_sex,
    names_an_age_in_years,
    number_patients,
    restarting_site,
    sites_sharing_ids,
)
from ...cohort.name_hints import names_an_age
from ...cohort.names import quoted
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from .. import role_names
from ..arranging import identified
from ..roles import Roles

_FEWEST_PATIENTS = 20
_MOST_VISITS = 100
_SEARCHED_ROWS = 20_000
_MOST_WITNESSES = 10
_FINE = 10
"""A column with this many values is finely measured."""
_COMPARED_ROWS = 5000
_WORTH_ASKING = 0.05
"""A smaller share of repeated rows would narrow an interval by under 5%."""


def several_rows_each(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.has_settled("patient_id") or roles.counts or roles.out_of:
        return
    search = _IdSearch(cohort)
    found = [
        name
        for name, kind in cohort.kinds.items()
        if kind in ("number", "category", "free text", "ID")
        and name not in (roles.outcome, roles.treatment, roles.time, *roles.about_rows.values())
        and (name not in roles.inputs or role_names.may_name_the_patient(name))
        and search.may_be_the_patient(name)
    ]
    if found:
        name = max(found, key=lambda name: cohort.frame[name].nunique())
        yield Question(
            "patient_id",
            name,
            f"'{name}' has {cohort.frame[name].nunique():,} different values in "
            f"{len(cohort.frame):,} rows. Are rows with the same value one patient's?",
            (
                Answer("Yes, it identifies the patient", roles={"patient_id": name}),
                Answer("No, every row is another patient", roles={"patient_id": False}),
            ),
        )


def two_people_with_one_id(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.patient_id is None or roles.id_within or "id_within" in roles.ruled_out:
        return
    traits = lasting_traits(list(cohort.kinds))
    cohort = identified(cohort, roles)
    undecided = {} if cohort.id_within else sites_sharing_ids(cohort.frame, roles.patient_id, None)
    if undecided:
        site = next(iter(undecided))
        yield Question(
            "id_within",
            roles.patient_id,
            f"The same values of '{roles.patient_id}' occur in more than one '{site}'. "
            "Do they start again in each?",
            (
                Answer("Yes, they are different patients", roles={"id_within": (site,)}),
                Answer("No, a patient attends several", roles={"id_within": False}),
            ),
        )
        return
    patients = cohort.patient_numbers() if traits else None
    if patients is None:
        return
    disagreements = {name: disagreeing(patients, cohort.frame[name]) for name in traits}
    if names := tuple(name for name in traits if disagreements[name].any()):
        is_doubtful = np.any(list(disagreements.values()), axis=0)
        rows = np.flatnonzero(patients == is_doubtful.argmax())
        traits_there = cohort.frame[list(names)].iloc[rows].ffill().bfill()
        first = row_list(cohort.row_numbers[rows[~traits_there.duplicated().to_numpy()]])
        count = f"{is_doubtful.sum():,} IDs" if is_doubtful.sum() > 1 else "one ID"
        yield Question(
            "id_within",
            roles.patient_id,
            f"For {count} in '{roles.patient_id}', the rows disagree on {quoted(names, 'or')}, "
            f"as {first} do. Are those different patients?",
            (
                Answer("Yes, they share an ID", roles={"id_within": (*cohort.id_within, *names)}),
                Answer(
                    "No, it is a slip in one patient's rows",
                    roles={"id_within": cohort.id_within or False},
                ),
            ),
        )


def repeated_rows(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """Where there is an ID, a patient counts once however many rows are theirs."""
    if cohort.as_read.options.duplicates or roles.patient_id or roles.counts or roles.out_of:
        return
    numbers = [name for name, kind in cohort.kinds.items() if kind == "number"]
    if not numbers or not _repeat_beyond_chance(cohort, numbers):
        return
    if any(several_rows_each(cohort, roles)):
        return
    recorded = [name for name, kind in cohort.kinds.items() if kind != "empty"]
    repeats = int(cohort.frame.duplicated(recorded).sum())
    if repeats >= max(5, _WORTH_ASKING * len(cohort.frame)):
        yield Question(
            "duplicates",
            "",
            f"{repeats:,} of {len(cohort.frame):,} rows repeat an earlier row exactly, which is "
            "too many for chance. Were they entered or exported more than once?",
            (
                Answer("Yes, keep one of each", {"duplicates": "drop"}),
                Answer("No, they are different patients", {"duplicates": "keep"}),
            ),
        )


class _IdSearch:
    """Each column is set against a few others, in a file's first rows."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._opening = cohort.frame.iloc[:_SEARCHED_ROWS]

    def may_be_the_patient(self, name: str) -> bool:
        cohort = self.cohort
        if names_an_age(name) or role_names.says_nominal(name) or name in cohort.units:
            return False
        if cohort.kinds[name] == "number":
            opening = cohort.column(name).numbers[:500]
            if not are_whole(opening[~np.isnan(opening)]):
                return False
        ids = self._codes(name)
        recorded = np.flatnonzero(ids >= 0)
        distinct = ids.max(initial=-1) + 1
        if distinct < 2 or len(recorded) > _MOST_VISITS * distinct:
            return False
        may_be_named = role_names.may_name_the_patient(name)
        if may_be_named and (site := restarting_site(self._opening, name, site=None)):
            ids = np.where(ids < 0, -1, number_patients(self._opening, name, site))
            if ids.max() + 1 == len(ids):
                return False
        in_order = recorded[np.argsort(ids[recorded], kind="stable")]
        if self._cannot_be_one_person(ids, in_order):
            return False
        if may_be_named:
            return not cohort.frame[name].dropna().is_unique
        if distinct < _FEWEST_PATIENTS or len(recorded) < 1.2 * distinct:
            return False
        witnesses = (codes for other, codes in self._witnesses.items() if other != name)
        return _runs_evenly(ids[recorded]) or any(
            _stays_with(ids[in_order], codes[in_order]) for codes in witnesses
        )

    def _cannot_be_one_person(self, ids: Indices, in_order: Indices) -> bool:
        """Whether rows with one value often differ in sex, or by many years of age."""
        is_same_id = np.diff(ids[in_order]) == 0
        for values, most in self._traits:
            steps = np.abs(np.diff(values[in_order]))[is_same_id]
            if (steps > most).sum() > 0.2 * len(steps):
                return True
        return False

    @cached_property
    def _traits(self) -> list[tuple[Array, float]]:
        """Sex and age, each with how far it can move from one visit to the next."""
        traits = []
        for name, kind in self.cohort.kinds.items():
            if names_a_sex(name):
                codes = self._codes(name)
                traits.append((np.where(codes < 0, np.nan, codes), 0.0))
            elif kind == "number" and names_an_age_in_years(name):
                traits.append((self.cohort.column(name).numbers[:_SEARCHED_ROWS], 10.0))
        return traits

    @cached_property
    def _witnesses(self) -> dict[str, Indices]:
        """The columns likeliest to stay the same on a patient's rows."""
        names = sorted(
            (name for name, kind in self.cohort.kinds.items() if kind != "empty"),
            key=lambda name: not (names_a_sex(name) or names_an_age(name)),
        )
        return {name: self._codes(name) for name in names[:_MOST_WITNESSES]}

    def _codes(self, name: str) -> Indices:
        """Each value's place in order, and -1 for a gap."""
        values = self._opening[name]
        return pd.factorize(values, sort=values.dtype != object)[0]


def _runs_evenly(ids: Indices) -> bool:
    """Whether each value has the same few rows, one after another."""
    sizes = np.bincount(ids)
    is_in_runs = 1 + np.count_nonzero(np.diff(ids)) == len(sizes)
    is_even = sizes.max() == sizes.min()
    return bool(is_in_runs and is_even and sizes.max() < len(sizes))


def _stays_with(ids: Indices, codes: Indices) -> bool:
    """Whether a column is the same on an ID's rows, as sex is, without following the IDs' order.

    One that does follow it is a band or a rescaling of a measurement, which is then no ID.
    """
    is_known = codes >= 0
    is_same_id = np.diff(ids[is_known]) == 0
    steps = np.diff(codes[is_known])
    pairs = is_same_id.sum()
    if pairs < _FEWEST_PATIENTS or (steps[is_same_id] == 0).mean() < 0.95:
        return False
    by_chance = _chance_of_agreeing(np.bincount(codes[is_known]))
    between_ids = steps[~is_same_id]
    turns = min((between_ids > 0).sum(), (between_ids < 0).sum())
    is_no_accident = by_chance**pairs < 1e-6 and by_chance < 0.75
    return bool(is_no_accident and turns >= max(len(between_ids) / 10, 2))


def _repeat_beyond_chance(cohort: Cohort, numbers: list[str]) -> bool:
    """Whether rows agree in every number ten times as often as independent columns would."""
    values = _some_rows([cohort.column(name).numbers for name in numbers])
    rows = values.shape[1]
    if any(rows - len(np.unique(column)) < 5 for column in values[:_MOST_WITNESSES]):
        return False  # One column alone tells nearly all the rows apart.
    # Each row as one string of bytes, which is many times quicker to compare than its cells.
    as_bytes = np.ascontiguousarray(values.T).view(f"V{values.itemsize * len(values)}")
    distinct = np.unique(as_bytes, return_index=True)[1]
    repeats = rows - len(distinct)
    if repeats < 5:
        return False
    chance = 1.0
    taken: list[Array] = []
    for column in values[:_MOST_WITNESSES, distinct]:
        _, ranks, counts = np.unique(column, return_inverse=True, return_counts=True)
        # A column that follows another, as a logarithm does, adds nothing.
        if len(counts) >= _FINE and all(
            abs(np.corrcoef(ranks, other)[0, 1]) < 0.8 for other in taken
        ):
            taken.append(ranks.astype(float))
            chance *= _chance_of_agreeing(counts)
    return bool(taken) and repeats > 10 * chance * comb(rows, 2)


def _chance_of_agreeing(counts: Indices) -> float:
    return float(((counts / counts.sum()) ** 2).sum())


def _some_rows(columns: list[Array]) -> Array:
    """Of many rows, those in a narrow band of one column, so that each comes with its repeats."""
    rows = len(columns[0])
    if rows <= _COMPARED_ROWS:
        return np.stack(columns)
    samples = [np.unique(column[thinned(rows, 1000)]) for column in columns]
    finest = max(range(len(columns)), key=lambda index: len(samples[index]))
    ordered = samples[finest][~np.isnan(samples[finest])]
    start = len(ordered) // 2
    band = ordered[start : start + 1 + len(ordered) * _COMPARED_ROWS // (2 * rows)]
    low, high = band.min(initial=np.inf), band.max(initial=-np.inf)
    within = np.flatnonzero((columns[finest] >= low) & (columns[finest] <= high))
    return np.stack([column[within] for column in columns])
