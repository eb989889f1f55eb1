"""The parts of a fitted model, to and from the saved format's records.

Only this file knows both. When a class changes, its conversion changes and the format does not.
"""

from inspect import signature
from itertools import starmap
from typing import Any

from ..applicability.empty_cells import EmptyCells
from ..applicability.follow_up import FollowUp
from ..applicability.groups import Groups
from ..applicability.ranges import StudiedRange
from ..applicability.relations import Part, Relation
from ..applicability.similar import Neighbours, Radii
from ..applicability.support import Support
from ..cohort.variable import Merged, Variable
from ..engine.model import Model
from ..engine.newton import Status
from ..engine.nuts import Sampling
from ..engine.regression import Regression
from ..intervals import Interval, Score
from ..outcomes.families import family_named
from ..outcomes.outcome import Outcome
from ..outcomes.scaling import NormalScores, Scaling
from ..saving import schema
from ..sentences.framing import LeftOut
from ..study.roles import Roles
from ..study.settings import Settings
from ..terms.bases import Contrasts, Line, Powers, SiteBasis
from ..terms.formula import Formula
from ..terms.splines import Spline
from ..terms.terms import Curve, GroupEffect, Interaction, Intercept, Network, Slope
from .averages import AverageBenefit
from .fitted_model import FittedModel
from .joint_model import JointModel
from .measurements import Measurement
from .origin import Provenance, Recalibration

_FORMULA_RECORDS: dict[type, type] = {
    Contrasts: schema.Contrasts,
    SiteBasis: schema.SiteBasis,
    Line: schema.Line,
    Powers: schema.Powers,
    Spline: schema.Spline,
    Intercept: schema.Intercept,
    Slope: schema.Slope,
    Curve: schema.Curve,
    GroupEffect: schema.GroupEffect,
    Interaction: schema.Interaction,
    Network: schema.Network,
}
_FORMULA_PARTS = {record: part for part, record in _FORMULA_RECORDS.items()}
_STATUS_NAMES = {
    Status.AT_PEAK: "peak",
    Status.ON_PLATEAU: "plateau",
    Status.NO_WAY_UP: "stuck",
    Status.OUT_OF_STEPS: "out-of-steps",
}
_STATUSES = {name: status for status, name in _STATUS_NAMES.items()}


def copy[T](source: Any, kind: type[T], /, **converted: Any) -> T:
    """A `kind` with the `converted` fields, and each other one as `source` has it by that name."""
    names = [name for name in signature(kind).parameters if hasattr(source, name)]
    return kind(**{name: getattr(source, name) for name in names} | converted)


def _from_column(column: Variable) -> schema.Column:
    merged = tuple(copy(one, schema.Merged) for one in column.merged)
    return copy(column, schema.Column, merged=merged)


def _to_column(record: schema.Column) -> Variable:
    return copy(record, Variable, merged=tuple(copy(one, Merged) for one in record.merged))


def from_fit(fit: FittedModel) -> schema.Model:
    return copy(
        fit,
        schema.Model,
        roles=copy(fit.roles, schema.Roles),
        settings=copy(fit.settings, schema.Settings),
        variables=tuple(_from_column(column) for column in fit.variables),
        joint=from_joint_model(fit.joint),
        support=from_support(fit.support),
        source=copy(fit.source, schema.Source),
        harm=fit.harm and from_fit(fit.harm),
        rivals={name: from_regression(rival) for name, rival in fit.rivals.items()},
        validation=tuple(copy(score, schema.Score) for score in fit.validation),
        average=fit.average and from_average(fit.average),
        left_out=copy(fit.left_out, schema.LeftOut),
        recalibrations=tuple(
            copy(step, schema.Recalibration, cohort=copy(step.cohort, schema.Source))
            for step in fit.recalibrations
        ),
    )


def to_fit[T: FittedModel](record: schema.Model, kind: type[T]) -> T:
    return copy(
        record,
        kind,
        roles=copy(record.roles, Roles),
        settings=copy(record.settings, Settings),
        variables=tuple(_to_column(column) for column in record.variables),
        joint=to_joint_model(record.joint),
        support=to_support(record.support),
        source=copy(record.source, Provenance),
        harm=record.harm and to_fit(record.harm, kind),
        rivals={name: to_regression(rival) for name, rival in record.rivals.items()},
        validation=tuple(copy(score, Score) for score in record.validation),
        average=record.average and to_average(record.average),
        left_out=copy(record.left_out, LeftOut),
        recalibrations=tuple(
            copy(step, Recalibration, cohort=copy(step.cohort, Provenance))
            for step in record.recalibrations
        ),
    )


def from_joint_model(joint: JointModel) -> schema.JointModel:
    measurements = tuple(
        copy(measurement, schema.Measurement, regression=from_regression(measurement.regression))
        for measurement in joint.measurements
    )
    scatter = from_regression(joint.scatter) if joint.scatter else None
    return schema.JointModel(
        from_regression(joint.regression), measurements, joint.treatment, scatter
    )


def to_joint_model(record: schema.JointModel) -> JointModel:
    measurements = tuple(
        copy(measurement, Measurement, regression=to_regression(measurement.regression))
        for measurement in record.measurements
    )
    scatter = to_regression(record.scatter) if record.scatter else None
    return JointModel(to_regression(record.regression), measurements, record.treatment, scatter)


def from_regression(regression: Regression) -> schema.Regression:
    formula = regression.model.formula
    return copy(
        regression,
        schema.Regression,
        outcome=_from_outcome(regression.outcome),
        bases=tuple(_convert(basis, _FORMULA_RECORDS) for basis in formula.bases),
        terms=tuple(_convert(term, _FORMULA_RECORDS) for term in formula.linear_terms),
        network=formula.network and _convert(formula.network, _FORMULA_RECORDS),
        drifting=tuple(_convert(slope, _FORMULA_RECORDS) for slope in formula.drifting),
        sampling=regression.sampling and copy(regression.sampling, schema.Sampling),
        status=_STATUS_NAMES[regression.status],
    )


def to_regression(record: schema.Regression) -> Regression:
    formula = Formula(
        bases=tuple(_convert(basis, _FORMULA_PARTS) for basis in record.bases),
        linear_terms=tuple(_convert(term, _FORMULA_PARTS) for term in record.terms),
        network=None if record.network is None else _convert(record.network, _FORMULA_PARTS),
        drifting=tuple(_convert(slope, _FORMULA_PARTS) for slope in record.drifting),
    )
    return copy(
        record,
        Regression,
        model=Model(_to_outcome(record.outcome), formula),
        sampling=record.sampling and copy(record.sampling, Sampling),
        status=_STATUSES[record.status],
    )


def from_support(support: Support) -> schema.Support:
    neighbours = support.neighbours
    return copy(
        support,
        schema.Support,
        ranges=tuple(copy(studied, schema.StudiedRange) for studied in support.ranges),
        relations=tuple(
            copy(relation, schema.Relation, parts=tuple(starmap(schema.Part, relation.parts)))
            for relation in support.relations
        ),
        empty_cells=tuple(
            copy(cells, schema.EmptyCells, empty=cells.empty.astype(float))
            for cells in support.empty_cells
        ),
        predictors=neighbours.predictors,
        centres=neighbours.groups.centres,
        counts=neighbours.groups.counts,
        predictor_radii=neighbours.predictor_radii,
        measured_radii=neighbours.measured_radii,
        follow_up=support.follow_up and copy(support.follow_up, schema.FollowUp),
    )


def to_support(record: schema.Support) -> Support:
    ranges = tuple(copy(studied, StudiedRange) for studied in record.ranges)
    return copy(
        record,
        Support,
        ranges=ranges,
        relations=tuple(
            copy(relation, Relation, parts=tuple(copy(part, Part) for part in relation.parts))
            for relation in record.relations
        ),
        empty_cells=tuple(
            copy(cells, EmptyCells, empty=cells.empty > 0) for cells in record.empty_cells
        ),
        neighbours=copy(
            record,
            Neighbours,
            ranges=ranges,
            groups=Groups(record.centres, record.counts),
            predictor_radii=Radii(*record.predictor_radii),
            measured_radii=Radii(*record.measured_radii),
        ),
        follow_up=record.follow_up and copy(record.follow_up, FollowUp),
    )


def from_average(average: AverageBenefit) -> schema.AverageBenefit:
    return schema.AverageBenefit(average.treatments, *average.benefits)


def to_average(record: schema.AverageBenefit) -> AverageBenefit:
    return AverageBenefit(record.treatments, copy(record, Interval))


def _convert(part: Any, counterparts: dict[type, type]) -> Any:
    """A basis or a term to its record, or back."""
    nested = {"line": _convert(part.line, counterparts)} if hasattr(part, "line") else {}
    return copy(part, counterparts[type(part)], **nested)


def _from_outcome(outcome: Outcome) -> schema.Outcome:
    scaling = outcome.scaling
    return schema.Outcome(
        family=outcome.family,
        columns=tuple(_from_column(column) for column in outcome.columns),
        origin=scaling.origin,
        width=scaling.width,
        quantiles=scaling.quantiles if isinstance(scaling, NormalScores) else (),
        span=outcome.span,
        learned=outcome.learned,
    )


def _to_outcome(record: schema.Outcome) -> Outcome:
    scaling = Scaling(record.origin, record.width)
    if record.quantiles:
        scaling = NormalScores(quantiles=record.quantiles)
    columns = tuple(_to_column(column) for column in record.columns)
    return family_named(record.family)(columns, scaling, record.span).restored(record.learned)
