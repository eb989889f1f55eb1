"""The patients, or the visits, whose outcome was never recorded, by arm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Indices, row_weights
from ..cohort.names import listed
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..outcomes.outcome import Outcome
from ..sentences.framing import named_amount
from .gaps import carried_over
from .visit_times import visit_times

_MOST_DOSES = 4
_LEAST_AT_LOWEST = 0.1


@dataclass(frozen=True, eq=False)
class Arms:
    """The rows that have one of a sample's treatments."""

    rows: Indices
    """In the cohort."""
    weights: Array
    is_unseen: np.ndarray
    arms: Indices
    names: list[str]
    treatments: Array
    """For each arm, its value; or the mean of its doses."""
    is_split: bool
    """Whether the arms are many doses, split in two."""
    outcome: str
    counted: str
    """What a row is."""

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        outcome: Outcome,
        treatment: Variable,
        fitted: Array,
        rare: Sequence[str],
    ) -> Self:
        """`fitted` is the treatment in the sample's rows, which has left out those in `rare`."""
        patients = cohort.patient_numbers()
        given = treatment.encode(cohort.frame[treatment.name])
        if np.isnan(given).any():
            times = visit_times(cohort, patients, outcome, treatment.name)
            given = carried_over(given[None], patients, times, [treatment.name], treatment.name)[0][
                0
            ]
        rows = np.flatnonzero(~np.isnan(given) & (cohort.stands_for > 0))
        rows = rows[_are_in_sample(treatment, given[rows], fitted, rare)]
        given = given[rows]
        arms, names = _arms(treatment, given)
        return cls(
            rows=rows,
            weights=row_weights(cohort.patient_numbers(rows), cohort.stands_for[rows], len(rows)),
            is_unseen=np.isnan(outcome.encode(cohort.frame)).any(axis=0)[rows],
            arms=arms,
            names=names,
            treatments=np.bincount(arms, given) / np.bincount(arms),
            is_split=len(names) < len(np.unique(given)),
            outcome=outcome.variable.title,
            counted="patients" if patients is None else "visits",
        )

    @property
    def sentence(self) -> str:
        """Empty if every row has an outcome."""
        counts = zip(np.bincount(self.arms, self.is_unseen), np.bincount(self.arms), strict=True)
        parts = [
            f"{unseen:,.0f} of {total:,} {self.counted} with {name}"
            for name, (unseen, total) in zip(self.names, counts, strict=True)
        ]
        return (
            f"'{self.outcome}' was not recorded for {listed(parts)}."
            if self.is_unseen.any()
            else ""
        )


def _are_in_sample(
    treatment: Variable, given: Array, fitted: Array, rare: Sequence[str]
) -> np.ndarray:
    """An arm is named, and so is each of a few doses, so only the sample's own will do."""
    values = np.unique(fitted)
    if treatment.levels or len(values) <= _MOST_DOSES:
        return np.isin(given, values)
    return ~np.isin(given, np.array(rare, float))


def _arms(treatment: Variable, given: Array) -> tuple[Indices, list[str]]:
    """Many doses are split in two: above the lowest if many had that, or else at the median."""

    def named(value: float) -> str:
        return named_amount(treatment, treatment.decode(np.array([value]))[0])

    values, arms = np.unique(given, return_inverse=True)
    if treatment.levels or len(values) <= _MOST_DOSES:
        return arms, list(map(named, values))
    if np.mean(given == values[0]) >= _LEAST_AT_LOWEST:
        return np.minimum(arms, 1), [named(values[0]), f"a higher {treatment.title}"]
    middle = min(float(np.median(given)), values[-2])
    halves = [f"the {half} half of {treatment.title}" for half in ("lower", "upper")]
    return (given > middle).astype(np.intp), halves
