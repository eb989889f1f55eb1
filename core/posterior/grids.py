"""The outcome's η at every patient, treatment and particle, and the way back from it to θ."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from ..arrays import Array, joined
from ..engine.model import Model


class Grid(Protocol):
    def eta(self, theta: Array) -> Array:
        """By part of η, patient, treatment and particle."""

    def errors(self, theta: Array, slopes: Array, root: Array) -> Array:
        """For each class, the gradient in θ of Σ slopes · η over its parts and the particles, times
        the root. By class, patient, treatment and the root's column."""


def make_grid(model: Model, particles: Array, treatment: int | None, tried: Array | None) -> Grid:
    """`particles` is by variable, patient and particle, and `tried` by patient and treatment.

    With nothing `tried`, each patient has only their own treatment.
    """
    if tried is None or treatment is None:
        return _EveryCombination(model, particles[:, :, None])
    if model.formula.is_linear and particles.shape[2] > 1:
        return _Factored(model, particles, treatment, tried)
    x = np.repeat(particles[:, :, None], tried.shape[1], axis=2)
    x[treatment] = tried[:, :, None]
    return _EveryCombination(model, x)


def _errors_by_class(gradient: Callable[[Array], Array], slopes: Array, root: Array) -> Array:
    gradients = map(gradient, slopes.swapaxes(0, 1))
    return joined([np.tensordot(one, root, axes=1)[None] for one in gradients], axis=0)


class _EveryCombination:
    def __init__(self, model: Model, x: Array) -> None:
        self.model = model
        self.shape = x.shape[1:]
        self.design = model.formula.design(x.reshape(len(x), -1))

    def eta(self, theta: Array) -> Array:
        return self.model.eta(theta, self.design).reshape(-1, *self.shape)

    def errors(self, theta: Array, slopes: Array, root: Array) -> Array:
        _, jacobians = self.model.linearised(theta, self.design)
        if self.shape[-1] > 1 or slopes.shape[1] == 1:
            return _errors_by_class(partial(self._gradient, jacobians), slopes, root)
        # All classes are functions of the same few parts, whose errors are found just once.
        of_parts = np.empty((self.design.shape[1], len(jacobians), root.shape[1]))
        for part, (jacobian, span) in enumerate(zip(jacobians, self.model.spans, strict=True)):
            of_parts[:, part] = jacobian.T @ root[span]
        errors = np.ascontiguousarray(slopes.reshape(*slopes.shape[:2], -1).T) @ of_parts
        return np.moveaxis(errors.reshape(*self.shape[:2], *errors.shape[1:]), 2, 0)

    def _gradient(self, jacobians: list[Array], slopes: Array) -> Array:
        parts = [
            np.einsum("cptm,ptm->cpt", jacobian.reshape(len(jacobian), *self.shape), part_slopes)
            for jacobian, part_slopes in zip(jacobians, slopes, strict=True)
        ]
        return np.moveaxis(joined(parts, axis=0), 0, -1)


class _Factored:
    """Each design column is the treatment's factor times the other variables' factor.

    So the design matrix is needed for the treatments and for the particles, and not for each pair.
    """

    def __init__(self, model: Model, particles: Array, treatment: int, tried: Array) -> None:
        self.model = model
        formula = model.formula
        variables, patients, _ = particles.shape
        treatments = np.broadcast_to(tried.ravel(), (variables, tried.size))
        treatment_factor = formula.design(treatments, only={treatment})
        others = set(range(variables)) - {treatment}
        other_factor = formula.design(particles.reshape(variables, -1), only=others)
        # By patient, treatment and design column; and by patient, design column and particle.
        self.treatment_factor = treatment_factor.T.reshape(patients, -1, formula.size)
        self.other_factor = np.ascontiguousarray(
            other_factor.reshape(formula.size, patients, -1).swapaxes(0, 1)
        )

    @cached_property
    def _factors(self) -> list[tuple[Array, Array]]:
        """Both factors, for each row of η that differs between patients."""
        model = self.model
        columns = model.formula.drifting_columns
        whole = self.treatment_factor, self.other_factor
        drifting = self.treatment_factor[:, :, columns], self.other_factor[:, columns]
        return [whole] * len(model.coefficient_spans) + [drifting] * len(model.drift_spans)

    def eta(self, theta: Array) -> Array:
        parts = [
            (of_treatment * theta[span]) @ of_others
            for span, (of_treatment, of_others) in zip(
                self.model.varying_spans, self._factors, strict=True
            )
        ]
        parts += [np.broadcast_to(theta[span], parts[0].shape) for span in self.model.shared_spans]
        return np.stack(parts)

    def errors(self, theta: Array, slopes: Array, root: Array) -> Array:
        return _errors_by_class(self._gradient, slopes, root)

    def _gradient(self, slopes: Array) -> Array:
        parts = [
            of_treatment * (part_slopes @ of_others.swapaxes(1, 2))
            for part_slopes, (of_treatment, of_others) in zip(slopes, self._factors, strict=False)
        ]
        parts += [part_slopes.sum(axis=-1, keepdims=True) for part_slopes in slopes[len(parts) :]]
        return np.concatenate(parts, axis=-1)
