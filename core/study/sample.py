"""The arrays that a model is fitted to, with the rows and roles that they came from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..applicability.groups import spelled
from ..applicability.rare import Headcount, strays
from ..arrays import Array, Indices, row_weights
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.outcome import Outcome
from .gaps import lacking, rows_with
from .no_outcome import Arms
from .rare import (
    Rare,
    without_rare,
    without_rare_classes,
)
from .roles import Roles
from .visit_times import VisitTimes


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows with an outcome and a treatment. A gap in any other row of `x` is NaN."""

    cohort: Cohort
    roles: Roles
    """With every default filled in, and `optional` in the joint model's order."""
    variables: tuple[Variable, ...]
    """The predictors, then the optional measurements: one for each row of `x`."""
    outcome: Outcome
    x: Array
    y: Array
    """A row for each of the outcome's columns."""
    rows: Indices
    """Each row's position in the cohort."""
    patients: Indices | None
    """Each row's patient, if any patient has several."""
    sampling: Array | None
    """Each row's sampling weight, if there are any."""
    notes: tuple[str, ...]
    unknowable: tuple[int, ...] = ()
    """The rows of `x` that a new patient may lack: predictors with gaps, then measurements."""
    sites: Indices | None = None
    """Each row's site. One that is too small to name has a number here beyond those in `x`."""
    visit_times: VisitTimes | None = None
    """For every row of the cohort."""
    rare: tuple[Rare, ...] = ()
    """The values that under five patients had, and that `variables` and `outcome` do not name."""

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def weights(self) -> Array:
        return row_weights(self.patients, self.sampling, self.size)

    @property
    def patient_count(self) -> int:
        return self.size if self.patients is None else len(np.unique(self.patients))

    @property
    def patient_numbers(self) -> Indices:
        return np.arange(self.size) if self.patients is None else self.patients

    @property
    def observed(self) -> Array:
        return self.outcome.observed(self.y)

    @property
    def times(self) -> Array | None:
        """Of follow-up, if the outcome has one."""
        return self.y[1] if self.outcome.clock else None

    @property
    def x_without_measurements(self) -> Array:
        """As if no optional measurement were known."""
        x = self.x.copy()
        x[len(self.roles.predictors) :] = np.nan
        return x

    @property
    def treatment(self) -> int | None:
        name = self.roles.treatment
        return None if name is None else self.roles.predictors.index(name)

    @property
    def site(self) -> int | None:
        name = self.roles.site
        return None if name is None else self.roles.predictors.index(name)

    def complete(self) -> Sample:
        """The rows with no gap, as maximum likelihood takes them."""
        gaps = np.isnan(self.x)
        if not gaps.any():
            return self
        rows, notes = rows_with(gaps, self.roles.inputs)
        if self.rare:
            notes = [f"Left out rows with gaps: {lacking(gaps, self.roles.inputs, self.spelled)}."]
        complete = self.take(rows)
        complete.outcome.check_enough(complete.y, complete.patients)
        return replace(complete, notes=(*self.notes, *notes))

    def take(self, rows: Indices | slice) -> Sample:
        return replace(
            self,
            x=self.x[:, rows],
            y=self.y[:, rows],
            rows=self.rows[rows],
            patients=None if self.patients is None else self.patients[rows],
            sites=None if self.sites is None else self.sites[rows],
            sampling=None if self.sampling is None else self.sampling[rows],
        )

    def without_measurements(self) -> Sample:
        count = len(self.roles.predictors)
        return replace(
            self,
            roles=without_optional(self.roles, self.roles.optional),
            variables=self.variables[:count],
            x=self.x[:count],
            unknowable=tuple(row for row in self.unknowable if row < count),
        )

    def without_unnamed(self) -> Sample:
        """As a fit has its columns, so that it reads patients alike before and after saving."""
        columns = tuple(column.without_unnamed() for column in self.outcome.columns)
        return replace(
            self,
            variables=tuple(variable.without_unnamed() for variable in self.variables),
            outcome=replace(self.outcome, columns=columns),
        )

    def arms(self) -> Arms | None:
        """With their rows that have no outcome. None if no row was left out."""
        row = self.treatment
        if row is None or self.size == len(self.cohort.frame):
            return None
        treatment = self.variables[row]
        return Arms.of(self.cohort, self.outcome, treatment, self.x[row], self.rare_treatments)

    @property
    def rare_treatments(self) -> Sequence[str]:
        """The arms or doses whose patients were left out."""
        name = self.roles.treatment
        return next((rare.values for rare in self.rare if rare.variable.name == name), ())

    def spelled(self, count: int) -> str:
        """For a note on gaps, where a small count could point at a rare value's patient."""
        return spelled(count) if self.rare else f"{count:,}"

    def columns_with_rare(self, is_curved: bool = False) -> tuple[str, ...]:
        """The titles of those in which maximum likelihood on these rows singles out a patient."""
        found = []
        for variable, row in zip(self.variables, self.x, strict=True):
            if variable.is_site:
                is_rare = bool(Headcount(variable.levels[:-1], row, self.patients).rare)
            else:
                is_rare = without_rare(variable, row, self.patients) is not None
            if is_curved and not variable.levels:
                is_rare |= bool(strays(row, self.patients))
            found += [variable.title] if is_rare else []
        try:
            classes = without_rare_classes(
                self.outcome, self.cohort.frame, self.rows, self.patients
            )
        except DataError:
            return (*found, self.outcome.variable.title)
        return (*found, self.outcome.variable.title) if classes else tuple(found)


def without_optional(roles: Roles, names: Collection[str]) -> Roles:
    return replace(
        roles,
        optional=tuple(name for name in roles.optional if name not in names),
        baseline=None if roles.baseline in names else roles.baseline,
        modifiers=tuple(name for name in roles.modifiers if name not in names),
    )
