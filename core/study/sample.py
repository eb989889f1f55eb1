"""From a cohort and its roles to the arrays that a model is fitted to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..applicability.groups import spelled
from ..applicability.rare import Headcount, strays
from ..arrays import Array, Indices, independent_rng, row_weights
from ..cohort.column import MOST_LEVELS
from ..cohort.name_hints import evident_control, evident_no_harm
from ..cohort.names import find_column, label, quoted
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.choosing import Choice, choose, family_for_harm, outcome_columns
from ..outcomes.misfit import Pilot
from ..outcomes.outcome import Outcome
from ..sentences.times import Clock
from .arranging import arranged
from .gaps import are_lasting, carried_over, check_known, lacking, rows_with, with_constants_filled
from .horizon import check_events_by, settled_horizon
from .no_outcome import Arms
from .questions import check_settled
from .rare import (
    Rare,
    rare_arms,
    without_rare,
    without_rare_classes,
    without_rare_labels,
    without_rare_names,
)
from .roles import Roles
from .sites import site_variable, with_small_sites_last
from .visit_times import VisitTimes, visit_times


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
            roles=_without_optional(self.roles, self.roles.optional),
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


def prepare(
    cohort: Cohort, roles: Roles, keeps_gaps: bool = True, keeps_rare: bool = False
) -> Sample:
    """Check the roles against the data, and refuse with the cause what cannot be fitted.

    Unless it `keeps_gaps`, a row that lacks a predictor is left out. Unless it `keeps_rare`, no
    category of under five patients is left to be named or fitted.
    """
    roles = roles.resolved(list(cohort.kinds))
    if not roles.predictors:
        raise DataError("No predictor is named. Choose at least one column to predict from.")
    for name in (*_outcome_names(cohort, roles), *roles.inputs, *filter(None, [roles.weights])):
        _check_usable(cohort, name, is_site=name == roles.site)
    check_settled(cohort, roles)
    if roles.out_of and roles.harm:
        raise DataError("A side effect needs a row for each patient. Leave it out.")
    if roles.out_of and (roles.order or roles.exposure):
        raise DataError("Events out of a total have no order and no exposure. Leave that out.")
    if roles.time and (roles.out_of or roles.design == "case-control"):
        raise DataError(
            "A time to an event needs patients who were followed from the start, and neither "
            "counted out of a total nor picked by their outcome. Leave out the follow-up time."
        )
    return _select(arranged(cohort, roles), roles, keeps_gaps, keeps_rare)


def _outcome_names(cohort: Cohort, roles: Roles) -> list[str]:
    return [find_column(name, cohort.kinds) for name in outcome_columns(roles.outcome_request)]


def _select(
    cohort: Cohort,
    roles: Roles,
    keeps_gaps: bool = True,
    keeps_rare: bool = False,
    settled: Sequence[Variable] = (),
) -> Sample:
    """Columns that are `settled` start as another model has them."""
    choice = chosen_family(cohort, roles)
    outcome = choice.kind.read(cohort, roles.outcome_request)
    cohort = cohort.in_order(outcome.name, outcome.tabulated().classes)
    roles = _with_measurements_in_order(cohort, roles)
    known = {variable.name: variable for variable in settled}
    variables = [known.get(name) or variable_for(cohort, name, roles) for name in roles.inputs]
    sample = _usable_rows(cohort, roles, outcome, variables, keeps_gaps)
    sample = _with_sites(_with_gaps_settled(sample if keeps_rare else _without_rare(sample)))
    outcome.check_enough(sample.y, sample.patients)
    if roles.design == "case-control" and not outcome.suits_case_control:
        raise DataError(
            f"Patients who were picked by their outcome say nothing of “{outcome.label}”. "
            "Model it as classes, or as a yes or a no."
        )
    treatment = None if sample.treatment is None else sample.variables[sample.treatment]
    if roles.time:
        outcome = outcome.asking(_horizon(sample))
    roles = _with_defaults(sample.roles, outcome, treatment)
    sample = replace(sample, roles=roles, outcome=outcome)
    sample = sample if keeps_rare else _without_rare_outcomes(sample)
    # The reason for a choice may list the outcome's values.
    is_explained = choice.reason and not sample.outcome.variable.unnamed
    notes = [f"'{outcome.variable.title}' {choice.words}."] if is_explained else []
    notes += [*sample.notes, *(rare.note for rare in sample.rare), *_about_rows(sample)]
    if treatment and treatment.levels and roles.control is None:
        first_arm = treatment.levels[0]
        notes.append(f"No arm is evidently the control, so benefits are against '{first_arm}'.")
    return replace(sample, notes=tuple(notes))


def _usable_rows(
    cohort: Cohort, roles: Roles, outcome: Outcome, variables: list[Variable], keeps_gaps: bool
) -> Sample:
    x = np.empty((len(variables), len(cohort.frame)))
    for row, variable in zip(x, variables, strict=True):
        row[:] = variable.encode(cohort.frame[variable.name])
    y = outcome.encode(cohort.frame)
    patients = cohort.patient_numbers()
    times = visit_times(cohort, patients, outcome, roles.treatment)
    carried: list[str] = []
    if np.isnan(x).any():
        x, carried = carried_over(x, patients, times, roles.inputs, roles.treatment)
    required = dict(zip(_outcome_names(cohort, roles), y, strict=True))
    for name, row in zip(roles.predictors, x, strict=False):
        if name == roles.treatment or not keeps_gaps:
            required[name] = row
    if roles.weights and cohort.sampling is not None:
        required[roles.weights] = cohort.sampling
    rows, notes = rows_with(np.array([*map(np.isnan, required.values())]), list(required))
    if len(rows) < len(cohort.frame):
        x = x[:, rows]
        y = y[:, rows]
        patients = cohort.patient_numbers(rows)
    if np.isnan(x).any():
        check_known(x, roles.inputs)
    present = (_present_levels(variable, row) for variable, row in zip(variables, x, strict=True))
    return Sample(
        cohort=cohort,
        roles=roles,
        variables=tuple(present),
        outcome=outcome,
        x=x,
        y=y,
        rows=rows,
        patients=patients,
        visit_times=times,
        sampling=None if cohort.sampling is None else cohort.sampling[rows],
        notes=(*notes, *carried),
    )


def _with_gaps_settled(sample: Sample) -> Sample:
    x = with_constants_filled(sample.x) if np.isnan(sample.x).any() else sample.x
    pairs = zip(sample.variables, x, strict=True)
    return replace(
        sample,
        variables=tuple(without_rare_labels(*pair, sample.patients) for pair in pairs),
        x=x,
        unknowable=_unknowable(x, len(sample.roles.predictors)),
    )


def _without_rare(sample: Sample) -> Sample:
    """Its `x` is recoded in place. A measurement that is left with one value is dropped."""
    sample = _without_rare_arms(sample)
    variables, rare = list(sample.variables), list(sample.rare)
    for row, variable in enumerate(sample.variables):
        if row in (sample.treatment, sample.site):
            continue
        if recoded := without_rare(variable, sample.x[row], sample.patients):
            variables[row], sample.x[row] = recoded.variable, recoded.values
            rare.append(recoded.rare)
    ignored = {one.variable.name for one in rare if one.is_ignored} & {*sample.roles.optional}
    kept = [row for row, variable in enumerate(variables) if variable.name not in ignored]
    return replace(
        sample,
        roles=_without_optional(sample.roles, ignored),
        variables=tuple(variables[row] for row in kept),
        x=sample.x[kept] if ignored else sample.x,
        rare=tuple(rare),
    )


def _without_rare_arms(sample: Sample) -> Sample:
    row = sample.treatment
    if row is None:
        return sample
    found = rare_arms(sample.variables[row], sample.x[row], sample.patients, sample.roles.control)
    if found is None:
        return sample
    left_out, rare = found
    sample = sample.take(np.flatnonzero(~left_out))
    check_known(sample.x, sample.roles.inputs)
    return replace(
        sample,
        variables=tuple(map(_present_levels, sample.variables, sample.x, strict=True)),
        patients=sample.cohort.patient_numbers(sample.rows),
        rare=(rare,),
    )


def _without_rare_outcomes(sample: Sample) -> Sample:
    outcome, y, rare = sample.outcome, sample.y, sample.rare
    where = sample.cohort.frame, sample.rows, sample.patients
    if recoded := without_rare_classes(outcome, *where):
        y = np.vstack([recoded.values, y[1:]])
        outcome = replace(outcome, columns=(recoded.variable, *outcome.columns[1:])).scaled_for(y)
        rare = (*rare, recoded.rare)
    roles = without_rare_names(sample.roles, outcome.variable, *where)
    return replace(sample, roles=roles, outcome=outcome, y=y, rare=rare)


def _without_optional(roles: Roles, names: Collection[str]) -> Roles:
    return replace(
        roles,
        optional=tuple(name for name in roles.optional if name not in names),
        baseline=None if roles.baseline in names else roles.baseline,
        modifiers=tuple(name for name in roles.modifiers if name not in names),
    )


def _with_sites(sample: Sample) -> Sample:
    site = sample.site
    if site is None:
        return sample
    found = with_small_sites_last(sample.variables[site], sample.x[site], sample.patients)
    x = sample.x.copy()
    x[site] = np.minimum(found.codes, len(found.variable.levels) - 1)
    variables = (*sample.variables[:site], found.variable, *sample.variables[site + 1 :])
    return replace(
        sample, variables=variables, x=x, sites=found.codes, notes=(*sample.notes, *found.notes)
    )


def _horizon(sample: Sample) -> float:
    column, treatment = sample.outcome.columns[1], sample.treatment
    statuses, times = sample.y
    horizon = settled_horizon(
        sample.roles.horizon,
        column=column,
        times=times,
        weights=row_weights(sample.patients, None, sample.size),
        treatments=None if treatment is None else sample.x[treatment],
        are_arms=treatment is not None and bool(sample.variables[treatment].levels),
    )
    if sample.roles.horizon:
        check_events_by(Clock(column, horizon), statuses == 1, times)
    return horizon


def _about_rows(sample: Sample) -> list[str]:
    cohort = sample.cohort
    notes = list(filter(None, [unrecorded(sample)]))
    if cohort.id_within and cohort.patient_id:
        within = quoted(cohort.id_within)
        notes.append(f"Patients who share '{cohort.patient_id}' are told apart by {within}.")
    count = sample.patient_count
    if sample.patients is not None:
        notes.append(
            f"{count:,} patients in {sample.size:,} rows: each counts once, with all their rows."
        )
        notes += _about_visits(sample, sample.patients)
    if weights := sample.roles.weights:
        notes.append(f"Weighted by '{weights}'. Intervals rest on the {count:,} patients sampled.")
    return notes


def _about_visits(sample: Sample, patients: Indices) -> list[str]:
    """If the treatment changes within patients: whether time was allowed for."""
    if sample.treatment is None or are_lasting(sample.x[[sample.treatment]], patients)[0]:
        return []
    name = sample.roles.treatment
    if sample.visit_times:
        return [
            f"'{sample.visit_times.column}' says when each visit was. A change that came with time "
            f"is told from an effect of '{name}' only where patients differed in when they had it."
        ]
    return [
        "No column gives the date or number of each visit, so a change that came with time "
        f"cannot be told from an effect of '{name}'."
    ]


def unrecorded(sample: Sample) -> str:
    """How many in each arm have no outcome, if any have none."""
    arms = sample.arms()
    return arms.sentence if arms else ""


def _unknowable(x: Array, predictors: int) -> tuple[int, ...]:
    """The predictors with the fewest gaps come first, as the measurements do."""
    gaps = np.isnan(x[:predictors]).sum(axis=1)
    with_gaps = (row for row in np.argsort(gaps, kind="stable").tolist() if gaps[row])
    return (*with_gaps, *range(predictors, len(x)))


def chosen_family(cohort: Cohort, roles: Roles) -> Choice:
    """The cohort is `arranged`."""

    def find_pilot() -> Pilot:
        names = _for_pilot(cohort, roles)
        variables = [variable_for(cohort, name, roles) for name in names]
        y, *x = (v.encode(cohort.frame[v.name]) for v in (Variable(roles.outcome), *variables))
        if (patients := cohort.patient_numbers()) is not None:
            is_extreme = np.isin(y, (np.fmin.reduce(y), np.fmax.reduce(y)))
            is_lone_extreme = is_extreme & (is_extreme.sum() <= 2)
            y = np.where(_is_sampled_visit(patients) | is_lone_extreme, y, np.nan)
        treatment = names.index(roles.treatment) if roles.treatment else None
        return Pilot.of(variables, np.reshape(x, (len(x), len(y))), y, treatment)

    return choose(cohort, roles.outcome_request, find_pilot)


def _is_sampled_visit(patients: Indices) -> np.ndarray:
    """One row of each patient at random, since the pilot's tests take rows to be independent."""
    order = independent_rng(0).permutation(len(patients))
    is_sampled = np.zeros(len(patients), bool)
    is_sampled[order[np.unique(patients[order], return_index=True)[1]]] = True
    return is_sampled


def _for_pilot(cohort: Cohort, roles: Roles) -> list[str]:
    """The predictors, but for the site and any that would leave under half of the rows complete."""
    gaps = {name: cohort.frame[name].isna().to_numpy() for name in roles.predictors}
    incomplete = np.zeros(len(cohort.frame), bool)
    left_out = {roles.site}
    for name in sorted(
        gaps.keys() - {roles.treatment, roles.site}, key=lambda n: (gaps[n].sum(), n)
    ):
        incomplete |= gaps[name]
        if incomplete.mean() > 0.5:
            left_out.add(name)
    return [name for name in roles.predictors if name not in left_out]


def prepare_harm(sample: Sample, harm: str) -> Sample:
    """The side effect as an outcome of its own, and adjusted for whatever the outcome is."""
    roles = sample.roles
    optional = () if roles.design == "randomised" else roles.optional
    harm_roles = Roles(
        outcome=harm,
        predictors=roles.predictors,
        event=_harmful_level(sample.cohort, harm),
        good=False,
        family=family_for_harm(sample.cohort, harm, harm in roles.categorical),
        categorical=tuple(name for name in roles.categorical if name in (*roles.inputs, harm)),
        optional=optional,
        treatment=roles.treatment,
        control=roles.control,
        patient_id=roles.patient_id,
        site=roles.site,
        design=roles.design,
        weights=roles.weights,
    )
    try:
        _check_usable(sample.cohort, harm)
        # A patient is put to both models in the same words, so both pool the same categories.
        pooled = [variable for variable in sample.variables if variable.unnamed]
        return _select(sample.cohort, harm_roles, settled=pooled)
    except DataError as error:
        raise DataError(
            f"The side effect cannot be modelled. {error.plain} Or leave it out.", error.hint
        ) from error


def variable_for(cohort: Cohort, name: str, roles: Roles) -> Variable:
    """An optional number with two values is taken as two levels, so that both can be listed."""
    if name == roles.site:
        return site_variable(cohort, name)
    if cohort.kinds[name] != "category" and name not in roles.categorical:
        return cohort.variable(name, cohort.levels(name, 2) if name in roles.optional else ())
    levels = cohort.levels(name, MOST_LEVELS)
    if not levels:
        raise DataError(
            f"'{name}' has more than {MOST_LEVELS} categories. Group them, or leave it out."
        )
    return cohort.variable(name, levels)


def _check_usable(cohort: Cohort, name: str, is_site: bool = False) -> None:
    kind = cohort.kinds[name]
    if kind == "empty":
        raise DataError(f"'{name}' has no values. Leave it out.")
    if kind in ("ID", "date", "free text") and not is_site:
        article = "an" if kind == "ID" else "a"
        remedy = "Work out an age or a time from it" if kind == "date" else "Group its values"
        raise DataError(
            f"'{name}' is {article} {kind} column, which a model cannot use. "
            f"{remedy} in a column of another name, or leave it out."
        )


def _with_measurements_in_order(cohort: Cohort, roles: Roles) -> Roles:
    """Those with the fewest gaps come first, since each one's model needs all before it."""

    def place(name: str) -> tuple[int, bool]:
        return cohort.frame[name].isna().sum(), name == roles.baseline

    return replace(roles, optional=tuple(sorted(roles.optional, key=place)))


def _present_levels(variable: Variable, codes: Array) -> Variable:
    """Forget levels that only dropped rows had, and renumber `codes` in place."""
    if not variable.levels or variable.is_site:
        return variable
    known = ~np.isnan(codes)
    present = np.bincount(codes[known].astype(np.intp), minlength=len(variable.levels)) > 0
    codes[known] = (np.cumsum(present) - 1)[codes[known].astype(np.intp)]
    return replace(variable, levels=tuple(np.array(variable.levels, object)[present]))


def _with_defaults(roles: Roles, outcome: Outcome, treatment: Variable | None) -> Roles:
    if clock := outcome.clock:
        unit = clock.column.unit or None
        roles = replace(roles, horizon=clock.horizon, time_unit=unit)
    return replace(
        roles,
        family=outcome.family,
        event=outcome.event,
        bounds=roles.bounds or outcome.bounds,
        good=outcome.evident_good if roles.good is None else bool(roles.good),
        control=_control(treatment, roles.control),
        ruled_out=roles.ruled_out - {"order"},  # The family now says it.
    )


def _control(treatment: Variable | None, given: str | float | None) -> str | float | None:
    """As the data spell it."""
    if treatment is None:
        if given is not None:
            raise DataError("control is given, but no treatment. Name the treatment's column too.")
        return None
    if given is None:
        return evident_control(treatment.levels) if treatment.levels else None
    code = treatment.encode(pd.Series([given]))[0]
    if np.isnan(code):
        choices = quoted(treatment.levels, "or") if treatment.levels else "a number"
        raise DataError(f"'{treatment.name}' is never '{label(given)}'. Compare with {choices}.")
    return treatment.levels[int(code)] if treatment.levels else float(code)


def _harmful_level(cohort: Cohort, harm: str) -> str | None:
    """Of a side effect's two values, the one that means that it happened."""
    levels = cohort.levels(harm)
    if len(levels) != 2:
        return None
    harmless = evident_no_harm(levels)
    if harmless is None:
        raise DataError(
            f"The harm column '{harm}' holds {quoted(levels)}, and the file does not say which "
            "is the side effect. Code it as 0 and 1, or No and Yes."
        )
    return next(level for level in levels if level != harmless)
