"""How well a cohort covers a patient.

A patient is `outside` if the cohort had nothing like one of their values: at all (`ranges`), given
their other numbers (`relations`), or with their category or treatment (`empty_cells`). So is a time
that too few were followed for. Otherwise they are `sparse` if few patients are similar, or a value
is just beyond its range; and else `ok`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices, thinned, without_gaps
from ..cohort.variable import Variable
from .empty_cells import EmptyCells, find_empty_cells, in_empty_cells
from .follow_up import ROUNDING, FollowUp
from .ranges import StudiedRange
from .relations import Relation, find_relations
from .similar import FEWEST_SIMILAR, Neighbours

VERDICTS = np.array(["ok", "sparse", "outside"], dtype=object)
OK, SPARSE, OUTSIDE = range(3)
_REFUSED = 0.008
"""Of ordinary patients, by all the ranges together."""


@dataclass(frozen=True)
class Assessment:
    verdicts: Indices
    similar: Array
    """About how many similar patients the cohort has."""


@dataclass(frozen=True, eq=False)
class Support:
    ranges: tuple[StudiedRange, ...]
    treatment: int | None
    relations: tuple[Relation, ...]
    empty_cells: tuple[EmptyCells, ...]
    neighbours: Neighbours
    follow_up: FollowUp | None = None
    mean_outcomes: tuple[float, ...] = ()
    """For a later cohort to be set beside."""

    @classmethod
    def learn(
        cls,
        variables: Sequence[Variable],
        x: Array,
        *,
        predictors: int,
        treatment: int | None,
        unknowable: Collection[int],
        outcomes: Array,
        weights: Array,
        sampling: Array | None = None,
        times: Array | None = None,
    ) -> Support:
        """`outcomes` has a row for each mean that the model gives. `times` are of follow-up.

        `weights` add up to one for each patient, whatever their sampling weight.
        """
        ranges = _learn_ranges(variables, x, treatment, weights.sum())
        stands_for = weights if sampling is None else weights * sampling
        if sampling is not None:
            pairs = zip(ranges, x, strict=True)
            ranges = tuple(studied.weighted(row, stands_for) for studied, row in pairs)
        follow_up = None
        if times is not None:
            treatments = None if treatment is None else x[treatment]
            are_arms = treatment is not None and bool(ranges[treatment].levels)
            follow_up = FollowUp.learn(times, weights, treatments, are_arms)
        relations = find_relations(ranges, x, treatment, unknowable)
        empty_cells = find_empty_cells(ranges, x, weights, treatment)
        typical = np.array([[studied.typical] for studied in ranges])
        typical[predictors:] = np.nan
        if _never_seen(ranges, relations, empty_cells, typical)[0]:
            ranges = _typical_together(ranges, x, treatment)
        return cls(
            ranges=ranges,
            treatment=treatment,
            relations=relations,
            empty_cells=empty_cells,
            neighbours=Neighbours.learn(ranges, x, predictors, treatment, weights),
            follow_up=follow_up,
            mean_outcomes=tuple((outcomes @ stands_for / stands_for.sum()).tolist()),
        )

    def assess(self, x: Array, at: float | Array | None = None) -> Assessment:
        """`x` has NaN for what is unknown. `at` is the time asked."""
        similar = self.neighbours.count(x)
        excess = np.fmax.reduce(self.excess(x))
        outside = (excess > 1) | self.too_late(x, at) | np.isnan(similar)
        outside |= _never_seen(self.ranges, self.relations, self.empty_cells, x)
        is_sparse = (excess > 0) | (similar < FEWEST_SIMILAR)
        return Assessment(np.select([outside, is_sparse], [OUTSIDE, SPARSE], OK), similar)

    def excess(self, x: Array) -> Array:
        """By variable and patient: above 0 beyond its range, and above 1 beyond its margin."""
        return np.stack([studied.excess(row) for studied, row in zip(self.ranges, x, strict=True)])

    def followed_until(self, x: Array) -> Array:
        """For each patient, the latest time that can be asked about."""
        if self.follow_up is None:
            return np.full(x.shape[1], np.inf)
        return self.follow_up.limit(
            np.zeros_like(x[0]) if self.treatment is None else x[self.treatment]
        )

    def too_late(self, x: Array, at: float | Array | None) -> np.ndarray:
        return (0 if at is None else at) > ROUNDING * self.followed_until(x)


def _never_seen(
    ranges: Sequence[StudiedRange],
    relations: Sequence[Relation],
    empty_cells: Sequence[EmptyCells],
    x: Array,
) -> np.ndarray:
    """For each patient, whether their values do not go together."""
    found = np.zeros(x.shape[1], bool)
    for relation in relations:
        found |= relation.is_broken(x)
    for _, inside in in_empty_cells(empty_cells, ranges, x):
        found |= inside
    return found


def _typical_together(
    ranges: Sequence[StudiedRange], x: Array, treatment: int | None
) -> tuple[StudiedRange, ...]:
    """The commonest category need not go with the median of a number. So the medians are taken
    among those who share the typical categories, as far as enough of them do."""
    for row, studied in enumerate(ranges):
        shares_it = x[row] == studied.typical
        if row != treatment and not studied.is_continuous and shares_it.sum() >= FEWEST_SIMILAR:
            x = x[:, shares_it]
    return tuple(studied.typical_of(row) for studied, row in zip(ranges, x, strict=True))


def _learn_ranges(
    variables: Sequence[Variable], x: Array, treatment: int | None, patients: float
) -> tuple[StudiedRange, ...]:
    bands = int(np.clip(np.sqrt(patients / 10), 2, 14))
    some = x[:, thinned(x.shape[1], 200)]
    tails = 2 * sum(
        not variable.levels and len(np.unique(without_gaps(row))) > 2
        for variable, row in zip(variables, some, strict=True)
    )
    ranges = []
    for index, (variable, row) in enumerate(zip(variables, x, strict=True)):
        known = without_gaps(row)
        chance = _REFUSED / max(tails, 2)
        if index == treatment:  # The top dose that was allowed lies just beyond the top one given.
            chance = min(chance, 0.5 / len(known))
        if variable.is_site:
            ranges.append(StudiedRange.of_sites(known, len(variable.levels)))
        elif variable.levels:
            ranges.append(StudiedRange.of_category(known, len(variable.levels)))
        else:
            ranges.append(StudiedRange.of_number(known, bands, chance))
    return tuple(ranges)
