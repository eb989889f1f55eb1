"""The patients whose outcome was never recorded, by arm."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Indices, row_weights
from ..cohort.names import listed
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..sentences.framing import amount

_MOST_DOSES = 4
_LEAST_AT_LOWEST = 0.1


@dataclass(frozen=True, eq=False)
class Arms:
    """The rows with a treatment, but for any that a patient with some outcome has none on."""

    rows: Indices
    """In the cohort."""
    weights: Array
    is_unseen: np.ndarray
    arms: Indices
    names: list[str]
    treatments: Array
    """For each arm, its value; or the mean of its doses."""
    counts: list[tuple[int, int]]
    """For each arm, its patients with no outcome, and all its patients."""

    @classmethod
    def of(cls, cohort: Cohort, has_outcome: np.ndarray, treatment: Variable) -> Self:
        given = treatment.encode(cohort.frame[treatment.name])
        patients = cohort.patient_numbers()
        patients = np.arange(len(given)) if patients is None else patients
        is_unseen = (np.bincount(patients, has_outcome) == 0)[patients]
        sampling = cohort.sampling
        is_kept = (has_outcome | is_unseen) & ~np.isnan(
            given + (0 if sampling is None else sampling)
        )
        rows = np.flatnonzero(is_kept)
        given, patients, is_unseen = given[rows], patients[rows], is_unseen[rows]
        arms, names = _arms(treatment, given)
        members = [arms == arm for arm in range(len(names))]
        return cls(
            rows=rows,
            weights=row_weights(patients, None if sampling is None else sampling[rows], len(rows)),
            is_unseen=is_unseen,
            arms=arms,
            names=names,
            treatments=np.array([given[these].mean() for these in members]),
            counts=[
                (len(np.unique(patients[these & is_unseen])), len(np.unique(patients[these])))
                for these in members
            ],
        )

    @property
    def sentence(self) -> str:
        """Empty if everyone has an outcome."""
        parts = [
            f"{unseen:,} of {total:,} patients with {name}"
            for name, (unseen, total) in zip(self.names, self.counts, strict=True)
        ]
        return f"No outcome was recorded for {listed(parts)}." if self.is_unseen.any() else ""


def _arms(treatment: Variable, given: Array) -> tuple[Indices, list[str]]:
    """Many doses are split in two: above the lowest if many had that, or else at the median."""

    def named(value: float) -> str:
        return f"{treatment.title} {amount(treatment, treatment.decode(np.array([value]))[0])}"

    values, arms = np.unique(given, return_inverse=True)
    if treatment.levels or len(values) <= _MOST_DOSES:
        return arms, list(map(named, values))
    if np.mean(given == values[0]) >= _LEAST_AT_LOWEST:
        return np.minimum(arms, 1), [named(values[0]), f"a higher {treatment.title}"]
    middle = min(float(np.median(given)), values[-2])
    halves = [f"the {half} half of {treatment.title}" for half in ("lower", "upper")]
    return (given > middle).astype(np.intp), halves
