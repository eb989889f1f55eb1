"""The IHH classifiers as plain NumPyro models, for NumPyro's own SVI, MCMC and Predictive.

Their basis is fixed (age 0 to 100, dose 0 to 1), so a patient's probability does not depend on
who else is in the batch.
"""

from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions as dist

from .functions import Basis
from .likelihoods import likelihood
from .priors import Prior
from .shapes import Linear, Shape, Splines

_SCALES = {"level": Prior(10.0), "slope": Prior(10.0), "curve": Prior(5.0)}


def model_linear_classifier(N: int, age: Any, dose: Any, control: Any = None) -> None:
    """Control is Bernoulli, with log-odds linear in age and dose."""
    _classifier(_basis(Linear), N, age, dose, control)


def model_nonlinear_classifier(N: int, age: Any, dose: Any, control: Any = None) -> None:
    """Control is Bernoulli, with log-odds a penalised spline in age plus one in dose."""
    _classifier(_basis(Splines), N, age, dose, control)


@cache
def _basis(shape: type[Shape]) -> Basis:
    grid = np.linspace([0, 0], [100, 1], 201).T
    basis = shape(evidence=500, inputs=2, penalised=True, degree=1, hidden=0).learn(
        grid, (0, 0), ()
    )
    assert isinstance(basis, Basis)
    return basis


def _classifier(basis: Basis, N: int, age: Any, dose: Any, control: Any) -> None:
    x = [_column(values, N) for values in (age, dose)]
    if any(isinstance(values, jax.core.Tracer) for values in x):
        result = jax.ShapeDtypeStruct((basis.size, N), float)
        features = jax.pure_callback(lambda x: basis.features(np.asarray(x)), result, jnp.stack(x))
    else:
        features = basis.features(np.stack(x))
    scales = np.concatenate([[_SCALES[b.kind].median] * (b.stop - b.start) for b in basis.blocks])
    theta = numpyro.sample("theta", dist.Normal(0.0, jnp.asarray(scales)).to_event(1))
    outcome = likelihood("bernoulli", 0).distribution(basis.value(theta, features)[None])
    numpyro.deterministic("probability", outcome.mean)
    with numpyro.plate("patients", N):
        numpyro.sample("control", outcome, obs=None if control is None else _column(control, N))


def _column(values: Any, N: int) -> Any:
    arrays = jnp if isinstance(values, jax.core.Tracer) else np
    return arrays.broadcast_to(arrays.asarray(values, dtype=float), (N,))
