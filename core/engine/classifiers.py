"""The IHH classifiers as plain NumPyro models, for NumPyro's own SVI, MCMC and Predictive.

Their basis is fixed (age 0 to 100, dose 0 to 1), so a patient's probability does not depend on
who else is in the batch.
"""

from functools import cache
from typing import Any

import numpy as np

from ..cohort.variable import Variable
from ..deferred import jax, jnp, numpyro
from ..outcomes.bernoulli import Bernoulli
from ..terms.priors import FIXED
from ..terms.shapes import Linear, Shape, Splines
from .model import Model


def model_linear_classifier(N: int, age: Any, dose: Any, control: Any = None) -> None:
    """Control is Bernoulli, with log-odds linear in age and dose."""
    _classify(_model(_Line), N, age, dose, control)


def model_nonlinear_classifier(N: int, age: Any, dose: Any, control: Any = None) -> None:
    """Control is Bernoulli, with log-odds a penalised spline in age plus one in dose."""
    _classify(_model(_Curves), N, age, dose, control)


class _Line(Linear):
    priors = FIXED


class _Curves(Splines):
    priors = FIXED


@cache
def _model(shape: type[Shape]) -> Model:
    grid = np.linspace([0, 0], [100, 1], 201).T
    formula = shape(levels=(0, 0), evidence=500).formula(grid)
    return Model(Bernoulli((Variable("control", levels=("0", "1")),)), formula)


def _classify(model: Model, N: int, age: Any, dose: Any, control: Any) -> None:
    design = _design(model, [_column(age, N), _column(dose, N)])
    y = None if control is None else _column(control, N)[None]
    numpyro.deterministic("probability", model.generate(design, y, site="control").mean)


def _design(model: Model, x: list[Any]) -> Any:
    """Bases are computed in NumPy, so arguments that JAX is tracing reach them by a callback."""
    if not any(isinstance(values, jax.core.Tracer) for values in x):
        return model.formula.design(np.stack(x))
    shape = jax.ShapeDtypeStruct((model.formula.width, len(x[0])), float)
    return jax.pure_callback(lambda x: model.formula.design(np.asarray(x)), shape, jnp.stack(x))


def _column(values: Any, N: int) -> Any:
    arrays = jnp if isinstance(values, jax.core.Tracer) else np
    return arrays.broadcast_to(arrays.asarray(values, dtype=float), (N,))
