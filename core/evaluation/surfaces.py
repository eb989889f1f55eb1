"""A fitted model along one or two predictors, for a patient who is typical in all else."""

from dataclasses import dataclass

import numpy as np

from ..applicability.ranges import StudiedRange
from ..applicability.support import OUTSIDE
from ..arrays import Array
from ..cohort.variable import Variable
from ..intervals import Interval
from ..posterior.fit import Fit
from ..posterior.joint_model import JointModel


@dataclass(frozen=True)
class Surface:
    variables: list[Variable]
    grids: list[Array]
    estimate: Interval
    """With an axis for each variable. NaN where there is no support."""
    labels: list[list[str]]
    """For each variable's grid, if nothing lies between its values; and otherwise none."""
    is_ratio: bool = False


def spoken_estimate(
    fit: Fit, joint: JointModel, x: Array, treatments: Array | None = None
) -> Interval:
    """As the Patient page gives it: for a case-control study, the odds ratio to `fit.reference`.

    `joint` is the fit's own model, or a refit of it. `treatments` are as in its `answer`.
    """
    if not fit.voice().relative:
        return joint.answer(lambda prediction: prediction.estimate.interval, x, treatments)
    against = joint.predict(fit.reference).estimate
    return joint.answer(lambda prediction: prediction.estimate.over(against), x, treatments)


def surface(
    fit: Fit, names: list[str], focus: int = 0, points: int = 40, blank: bool = True
) -> Surface:
    indices = [fit.roles.predictors.index(name) for name in names]
    ranges = [fit.support.ranges[index] for index in indices]
    variables = [fit.variables[index] for index in indices]
    labels = list(map(_labels, variables, ranges, strict=True))
    grids = [
        np.linspace(studied.low, studied.high, len(named) or points)
        for studied, named in zip(ranges, labels, strict=True)
    ]
    mesh = np.meshgrid(*grids, indexing="ij")
    x = np.repeat(fit.typical, mesh[0].size, axis=1)
    x[indices] = [values.ravel() for values in mesh]
    estimate = _over_mesh(fit, x.reshape(len(x), *mesh[0].shape), indices, focus)
    if blank:
        outside = fit.assess(x).verdicts.reshape(mesh[0].shape) == OUTSIDE
        estimate = estimate.map(lambda values: np.where(outside, np.nan, values))
    return Surface(variables, grids, estimate, labels, fit.voice().relative)


def _over_mesh(fit: Fit, x: Array, indices: list[int], focus: int) -> Interval:
    """Along the treatment's axis the patient is the same, and their unknowns are drawn once."""
    row = fit.joint.treatment
    if row is None or row not in indices:
        found = spoken_estimate(fit, fit.joint, x.reshape(len(x), -1)).at(focus)
        return found.map(lambda values: values.reshape(x.shape[1:]))
    axis = indices.index(row)
    x = np.moveaxis(x, 1 + axis, -1)
    patients = x.reshape(len(x), -1, x.shape[-1])
    found = spoken_estimate(fit, fit.joint, patients[..., 0], patients[row]).at(focus)
    return found.map(lambda values: np.moveaxis(values.reshape(x.shape[1:]), -1, axis))


def _labels(variable: Variable, studied: StudiedRange) -> list[str]:
    """A number with two values, such as a drug's 0 and 1, is drawn as two categories are."""
    return variable.shown_levels(studied.values if len(studied.values) == 2 else ())
