"""Values that so few patients have that a model must neither name them nor learn from them alone.

A parameter that rests on one patient gives away that patient's outcome.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Array, Indices, thinned, without_gaps
from ..cohort.names import label
from ..cohort.variable import Merged, Variable
from ..errors import DataError
from .groups import FEWEST_IN_GROUP

OTHER = "Other (rare)"
_SCREENING_ROWS = 200
_MOST_STEPS = 12
_MOST_STRAYS = 0.05
"""Where rare values hold more of the patients than this, they are a scale's and not strays."""


def count_patients(codes: np.ndarray, patients: Indices | None, size: int) -> np.ndarray:
    """How many patients have each of `size` codes on some row. Any other code is passed over."""
    known = (codes >= 0) & (codes < size)
    found = codes[known].astype(np.intp)
    if patients is not None:
        found = pd.unique(patients[known] * size + found) % size
    return np.bincount(found, minlength=size)


@dataclass(frozen=True, eq=False)
class Headcount:
    """Who has each of a column's values. A patient counts once, whatever their rows or weight."""

    values: tuple[str, ...]
    codes: np.ndarray
    patients: Indices | None

    @classmethod
    def of(cls, variable: Variable, cells: pd.Series, patients: Indices | None) -> Self:
        """With the labels that are `pooled` in one level told apart."""
        values = (*variable.pooled, *variable.levels[1:]) if variable.pooled else variable.levels
        return cls(values, replace(variable, levels=values, pooled=()).encode(cells), patients)

    @cached_property
    def sizes(self) -> dict[str, int]:
        counts = count_patients(self.codes, self.patients, len(self.values))
        return dict(zip(self.values, counts.tolist(), strict=True))

    @property
    def common(self) -> list[str]:
        return [value for value, size in self.sizes.items() if size >= FEWEST_IN_GROUP]

    @property
    def rare(self) -> list[str]:
        return [value for value, size in self.sizes.items() if size < FEWEST_IN_GROUP]

    @property
    def has_strays(self) -> bool:
        """Whether a number is a few common values, but for a handful of patients."""
        strays = sum(map(self.sizes.__getitem__, self.rare))
        most = max(FEWEST_IN_GROUP - 1, _MOST_STRAYS * sum(self.sizes.values()))
        return len(self.common) > 1 and 0 < strays <= most

    def rows_with(self, values: Collection[str]) -> np.ndarray:
        return np.isin(self.codes, [self.values.index(value) for value in values])

    def are_enough(self, values: Collection[str]) -> bool:
        """Whether these values, taken together, have patients enough to hide any one."""
        codes = np.where(self.rows_with(values), 0.0, np.nan)
        return bool(count_patients(codes, self.patients, 1)[0] >= FEWEST_IN_GROUP)

    def as_classes(self, variable: Variable) -> Variable:
        """Rare classes are pooled. If even the pool would be rare, they join the smallest class."""
        rare, common = self.rare, self.common
        if not rare:
            return variable
        if common and (OTHER in common or self.are_enough(rare)):
            return variable.merging({value: OTHER for value in rare if value != OTHER})
        self._check_two(variable)
        into = min(common, key=self.sizes.__getitem__)
        merged = Merged(into, " or a rare outcome")
        return replace(variable.merging(dict.fromkeys(rare, into)), merged=(merged,))

    def as_grades(self, variable: Variable, order: Sequence[str] = ()) -> Variable:
        """A rare grade joins the smaller of the common ones on either side of it."""
        if not self.rare:
            return variable
        self._check_two(variable)
        order, common = order or self.values, self.common
        targets: dict[str, str] = {}
        for grade in self.rare:
            place = order.index(grade)
            below = [one for one in order[:place] if one in common][-1:]
            above = [one for one in order[place:] if one in common][:1]
            targets[grade] = min(below + above, key=self.sizes.__getitem__)
        bands = {
            into: [grade for grade in order if targets.get(grade, grade) == into]
            for into in targets.values()
        }
        merged = (self._merged(into, band, order) for into, band in bands.items())
        return replace(variable.merging(targets), merged=tuple(merged))

    def _merged(self, level: str, band: list[str], order: Sequence[str]) -> Merged:
        """The neighbouring grades in `band` become one."""
        has_lower, has_higher = band[0] != level, band[-1] != level
        numbers = Variable("").encode(pd.Series(order))
        runs_downward = (np.diff(numbers) < 0).all()
        ending = " or similar"
        if band[-1] == order[-1] and not has_lower:
            ending = " or lower" if runs_downward else " or higher"
        elif band[0] == order[0] and not has_higher:
            ending = " or higher" if runs_downward else " or lower"
        if not (np.diff(numbers) > 0).all():
            return Merged(level, ending, has_lower, has_higher)
        numbers = numbers[np.isin(order, band)]
        mean = np.average(numbers, weights=[self.sizes[grade] for grade in band])
        # Rounded, since its decimals would count the rare patients.
        mean = mean.round(1 - int(np.floor(np.log10(np.diff(numbers).min()))))
        low, high = numbers[[0, -1]].tolist()
        return Merged(
            level, ending, has_lower, has_higher, (low, float(mean.clip(low, high)), high)
        )

    def in_first_level(
        self, variable: Variable, among: Collection[str], name: str = OTHER
    ) -> Variable:
        """The rare ones `among` these labels are `pooled` in the first level, under one name."""
        rare = [value for value in self.rare if value in among and value != name]
        if not rare:
            return variable
        kept = [value for value in variable.pooled or variable.levels[:1] if value not in rare]
        pooled = tuple(dict.fromkeys([*kept, name]))
        widened = replace(
            variable, levels=(" or ".join(pooled), *variable.levels[1:]), pooled=pooled
        )
        return widened.merging(dict.fromkeys(rare, name))

    def _check_two(self, variable: Variable) -> None:
        if len(self.common) < 2:
            raise DataError(
                f"No two values of '{variable.name}' have {FEWEST_IN_GROUP} patients each, so a "
                "model of it would single out patients. Group its values, or add more patients."
            )


def nearly_constant(values: Array, patients: Indices | None) -> float | None:
    """The one value of a number that all but a few patients have, if that is so."""
    first = without_gaps(values[:_SCREENING_ROWS])
    if patients is None and len(np.unique(first)) > FEWEST_IN_GROUP:
        return None
    for rows in (thinned(len(values), _SCREENING_ROWS), slice(None)):
        some = pd.Series(values[rows], None if patients is None else patients[rows]).dropna()
        lowest, highest = some, some
        if patients is not None:
            lowest, highest = some.groupby(level=0).min(), some.groupby(level=0).max()
        steady = lowest[lowest == highest].value_counts()
        others = len(lowest) - (steady.iloc[0] if len(steady) else 0)
        if others >= FEWEST_IN_GROUP:
            return None
    return float(steady.index[0]) if others and len(steady) else None


def strays(values: Array, patients: Indices | None) -> list[float]:
    """The rare values of a number that otherwise has a few common ones."""
    if pd.Series(values[thinned(len(values), _SCREENING_ROWS)]).nunique() > _MOST_STEPS:
        return []
    codes, steps = pd.factorize(values, sort=True)
    if len(steps) > _MOST_STEPS:
        return []
    headcount = Headcount(tuple(map(str, steps.tolist())), codes, patients)
    return list(map(float, headcount.rare)) if headcount.has_strays else []


def common_labels(cells: pd.Series, patients: Indices | None) -> set[str]:
    """A column's values that may be named."""
    codes, values = pd.factorize(cells)
    sizes = count_patients(codes, patients, len(values))
    return set(map(label, values[sizes >= FEWEST_IN_GROUP].tolist()))
