"""A model that is already fitted, joined again to the rows that it was fitted to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ..cohort.labels import Labels
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..posterior.fit import Fit
from ..posterior.fitting import provenance
from ..study.editing import for_columns_of, with_values_forgotten
from ..study.harm import prepare_harm
from ..study.questions import may_rule_out, open_questions
from ..study.roles import Roles
from ..study.sample import Sample
from ..study.settings import Settings
from ..study.study import Source, Study
from .analysis import Analysis
from .candidates import fitted_sample

_DEFAULTS = ("family", "event", "good", "bounds", "control", "horizon", "time_unit")
"""The roles that a sample fills in, and that another release might fill in otherwise."""


def joined(study: Study, fit: Fit, keeps_gaps: bool) -> Analysis | None:
    """The study's analysis with `fit` as its own model; None unless it gives the very same rows."""
    as_fitted = replace(study.roles, **{name: getattr(fit.roles, name) for name in _DEFAULTS})
    for roles in dict.fromkeys([study.roles, as_fitted]):
        with suppress(DataError):
            analysis = Analysis.of(replace(study, roles=roles), keeps_gaps)
            sample = fitted_sample(analysis.sample, analysis.chosen, fit.settings)
            if _was_fitted_to(fit, sample):
                said = sample.roles  # A saved model has only part of these two.
                whole = replace(fit.roles, labels=said.labels, ruled_out=said.ruled_out)
                analysis.keep(replace(fit, roles=whole))
                return analysis
    return None


def own_analysis(fit: Fit, source: Source) -> Analysis | None:
    """With a saved model's roles and labels, if this is its own cohort, however it was saved."""
    if fit.recalibrations:  # No one cohort gave it, so none could validate it or report on it.
        return None
    with suppress(DataError):
        roles = _roles_of(fit, source.cohort)
        source = replace(source, cohort=replace(source.cohort, fictional=fit.source.fictional))
        for guess, keeps_gaps in _unrecorded(source.cohort, roles, fit.settings):
            study = Study(source, guess, fit.settings, answered=frozenset({"design"}))
            if analysis := joined(study, fit, keeps_gaps):
                return analysis
    return None


def likely_roles(fit: Fit, cohort: Cohort) -> Roles | None:
    """The model's columns in their roles, for a file that has them and may be its own.

    Nothing is assumed of their values, or of the design, in case it is not.
    """
    with suppress(DataError):
        roles = _roles_of(fit, cohort)
        for name in roles.columns:
            roles = with_values_forgotten(roles, name)
        categorical = fit.roles.categorical
        roles = replace(roles, categorical=categorical, design=Roles.design, ruled_out=frozenset())
        return for_columns_of(cohort, roles)
    return None


def _roles_of(fit: Fit, cohort: Cohort) -> Roles:
    """With the model's labels. A `DataError` if the cohort lacks a column that has a role."""
    columns = [
        *fit.variables,
        *fit.outcome.columns,
        *(fit.harm.outcome.columns if fit.harm else ()),
    ]
    labels = Labels(
        tuple((column.name, column.label) for column in columns if column.label),
        tuple((column.name, *pair) for column in columns for pair in column.value_labels),
    )
    later, categorical = (
        tuple(name for name in names if name in cohort.kinds)
        for names in (fit.roles.after_treatment, fit.roles.categorical)
    )
    roles = replace(fit.roles, labels=labels, after_treatment=later, categorical=categorical)
    return roles.as_shown().resolved(list(cohort.kinds))


def _unrecorded(cohort: Cohort, roles: Roles, settings: Settings) -> Iterator[tuple[Roles, bool]]:
    """Each way to settle what a saved model does not record. Its digest tells which is right.

    It has no list of the roles that were ruled out, so any question about one is answered with no.
    """
    while denied := may_rule_out(open_questions(cohort, roles)) - roles.ruled_out:
        roles = replace(roles, ruled_out=roles.ruled_out | denied)
    guesses = [roles]
    if roles.patient_id and not roles.id_within:
        guesses.append(replace(roles, ruled_out=roles.ruled_out ^ {"id_within"}))
    for guess in guesses:
        yield guess, True
        if not settings.keeps_gaps:
            yield guess, False


def _was_fitted_to(fit: Fit, sample: Sample) -> bool:
    """The digest has the numbers, and the columns say what they stand for."""
    is_same = (
        provenance(sample).digest == fit.source.digest
        and sample.patient_count == fit.source.patients
        and _coding(sample.variables) == _coding(fit.variables)
        and _coding(sample.outcome.columns) == _coding(fit.outcome.columns)
        and all(getattr(sample.roles, name) == getattr(fit.roles, name) for name in _DEFAULTS)
    )
    if is_same and fit.harm and sample.roles.harm:
        return _was_fitted_to(fit.harm, prepare_harm(sample, sample.roles.harm))
    return is_same


def _coding(columns: Iterable[Variable]) -> list[Variable]:
    return [replace(column, label="", value_labels=()) for column in columns]
