"""Does a patient have more than one row?"""

from collections.abc import Iterator
from math import comb

import numpy as np
import pandas as pd

from ...arrays import Array, Indices, thinned
from ...cohort.column import are_whole
from ...cohort.name_hints import names_an_age
from ...cohort.question import Answer, Question
from ...cohort.table import Cohort
from .. import role_names
from ..roles import Roles

_FEWEST_PATIENTS = 20
_MOST_VISITS = 100
_FINE = 10
"""A column with this many values is finely measured."""
_MOST_ROWS = 5000
_WORTH_ASKING = 0.05
"""A smaller share of repeated rows would narrow an interval by under 5%."""


def several_rows_each(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    if roles.has_settled("patient_id") or roles.counts or roles.out_of:
        return
    found = [
        name
        for name, kind in cohort.kinds.items()
        if kind in ("number", "category", "free text", "ID")
        and name not in (roles.outcome, roles.treatment, *roles.about_rows.values())
        and (name not in roles.inputs or role_names.may_name_the_patient(name))
        and _may_be_the_patient(cohort, name)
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


def repeated_rows(cohort: Cohort, roles: Roles) -> Iterator[Question]:
    """Where there is an ID, a patient counts once however many rows are theirs."""
    if cohort.as_read.options.duplicates or roles.patient_id or roles.counts or roles.out_of:
        return
    numbers = [name for name, kind in cohort.kinds.items() if kind == "number"]
    if not numbers or not _repeat_beyond_chance(cohort, numbers):
        return
    if any(several_rows_each(cohort, roles)):
        return
    repeats = int(cohort.frame.duplicated().sum())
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


def _may_be_the_patient(cohort: Cohort, name: str) -> bool:
    if names_an_age(name) or role_names.says_nominal(name) or name in cohort.units:
        return False
    column = cohort.frame[name]
    if cohort.kinds[name] == "number":
        opening = cohort.column(name).numbers[:500]
        if not are_whole(opening[~np.isnan(opening)]):
            return False
    is_named = role_names.may_name_the_patient(name)
    firsts = column[:20_000].dropna().unique()[:300]
    if len(firsts) < (2 if is_named else _FEWEST_PATIENTS):
        return False
    rows = np.flatnonzero(column.isin(firsts))
    visits = len(rows) / len(firsts)
    if is_named:
        return visits <= _MOST_VISITS and not column.dropna().is_unique
    if not 1.2 <= visits <= _MOST_VISITS:
        return False
    ids = pd.factorize(column.iloc[rows], sort=column.dtype != object)[0]
    others = cohort.frame.iloc[rows].drop(columns=name)
    return _runs_evenly(ids) or any(_stays_with(ids, other) for _, other in others.items())


def _runs_evenly(ids: Indices) -> bool:
    """Whether each value has the same few rows, one after another."""
    sizes = np.bincount(ids)
    runs = 1 + np.count_nonzero(np.diff(ids))
    return runs == len(sizes) > sizes.max() == sizes.min()


def _stays_with(ids: Indices, other: pd.Series) -> bool:
    """Whether a column is the same on an ID's rows, as sex is, without following the IDs' order.

    One that does follow it is a band or a rescaling of a measurement, which is then no ID.
    """
    codes = pd.factorize(other, sort=other.dtype != object)[0]
    order = np.argsort(ids, kind="stable")
    ids, codes = ids[order], codes[order]
    is_known = codes >= 0
    ids, codes = ids[is_known], codes[is_known]
    is_same_id = np.diff(ids) == 0
    steps = np.diff(codes)
    if is_same_id.sum() < _FEWEST_PATIENTS:
        return False
    by_chance = ((np.bincount(codes) / len(codes)) ** 2).sum()
    stays = (steps[is_same_id] == 0).mean()
    turns = min((steps[~is_same_id] > 0).sum(), (steps[~is_same_id] < 0).sum())
    is_no_accident = by_chance ** is_same_id.sum() < 1e-6 and by_chance < 0.75
    return bool(stays >= 0.95 and is_no_accident and turns >= max((~is_same_id).sum() / 10, 2))


def _repeat_beyond_chance(cohort: Cohort, numbers: list[str]) -> bool:
    """Whether rows agree in every number ten times as often as independent columns would."""
    values = _some_rows([cohort.column(name).numbers for name in numbers])
    values = np.nan_to_num(values, nan=-1.5)
    fingerprints = (np.sqrt(np.arange(2, len(values) + 2))[:, None] * values).sum(axis=0)
    distinct = np.unique(fingerprints, return_index=True)[1]
    repeats = values.shape[1] - len(distinct)
    if repeats < 5:
        return False
    chance = 1.0
    taken: list[Array] = []
    for column in values[:, distinct]:
        _, ranks, counts = np.unique(column, return_inverse=True, return_counts=True)
        # A column that follows another, as a logarithm does, adds nothing.
        if len(counts) >= _FINE and all(
            abs(np.corrcoef(ranks, other)[0, 1]) < 0.8 for other in taken
        ):
            taken.append(ranks.astype(float))
            chance *= _chance_of_agreeing(counts)
    return bool(taken) and repeats > 10 * chance * comb(values.shape[1], 2)


def _chance_of_agreeing(counts: Indices) -> float:
    return float(((counts / counts.sum()) ** 2).sum())


def _some_rows(columns: list[Array]) -> Array:
    """Of many rows, those in a narrow band of one column, so that each comes with its repeats."""
    rows = len(columns[0])
    if rows <= _MOST_ROWS:
        return np.stack(columns)
    samples = [np.unique(column[thinned(rows, 1000)]) for column in columns]
    finest = max(range(len(columns)), key=lambda index: len(samples[index]))
    middle = len(samples[finest]) // 2
    band = samples[finest][middle : middle + 1 + len(samples[finest]) * _MOST_ROWS // (2 * rows)]
    within = np.flatnonzero((columns[finest] >= band[0]) & (columns[finest] <= band[-1]))
    return np.stack([column[within] for column in columns])
