"""Steps that are written down give what NumPy, SciPy and JAX give."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import special

from core.worksheet.blanks import blanks, in_every_case
from core.worksheet.from_jax import written_out
from core.worksheet.gradients import gradient
from core.worksheet.steps import OPERATIONS, CannotBeWritten, Worksheet
from core.worksheet.tables import tabulate

X = np.random.default_rng(0).uniform(0.05, 0.95, (3, 4))
FUNCTIONS = {
    "arithmetic": lambda x: (2 - x) * -x / (1 + x**2) + abs(x - 0.5) + x**1.5 + 10**x,
    "whole powers": lambda x: (x - 2) ** 3 + (x - 2) ** -2.0 + (x - 2) ** 0,
    "curves": lambda x: np.sinh(x) + np.arcsinh(5 - 9 * x) + np.log10(x) + np.tanh(x),
    "links": lambda x: special.expit(30 - 60 * x) + special.logit(x),
    "products": lambda x: np.tensordot(x.T @ x, x.T, axes=1) @ np.arange(3),
    "order": lambda x: np.sort(x, axis=0) + np.ptp(x, axis=0) + x.cumsum(axis=1),
    "rounding": lambda x: (100 * x).round(-1) + x.round(2) + np.ceil(9 * x) + x.clip(0.3, 0.6),
    "choices": lambda x: np.select([x < 0.3, ~(x > 0.7) & (x != 0)], [x, -x], 7),
    "places": lambda x: x[0][np.searchsorted(np.array([0.2, 0.5, 0.8]), x[1])],
    "tables": lambda x: (
        np.interp(x, [0.1, 0.5, 0.6], [3, 1, 2]) + special.ndtr(x) + special.ndtri(x)
    ),
    "counts": lambda x: special.betainc(5 * x[0], 3, x[1]),
    "betas": lambda x: special.betaln(1 + x[0], 10 ** (40 * x[1] - 5)),
}


def worked_out(result, x):
    sheet, cells = result.sheet, []
    for operation, arguments, detail in sheet.steps:
        values = [cells[argument] for argument in arguments]
        if operation in ("constant", "input"):
            cells.append(detail if operation == "constant" else x.flat[detail[1]])
        elif operation == "dot":
            cells.append(np.dot(values[::2], values[1::2]))
        elif operation in OPERATIONS:
            with np.errstate(all="ignore"):
                cells.append(float(OPERATIONS[operation](*values)))
        else:
            table = np.frombuffer(sheet.tables[detail], "<f4")
            pair = table, np.arange(len(table))
            cells.append(np.interp(values[0], *(pair if operation == "place" else pair[::-1])))
    return np.array(cells)[result.steps]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_numpy_code_is_written_down_as_it_runs(name):
    found = FUNCTIONS[name](blanks(Worksheet(), "x", *X.shape))
    tolerance = 1e-4 if name in ("tables", "betas") else 1e-12
    np.testing.assert_allclose(worked_out(found, X), FUNCTIONS[name](X), atol=tolerance)


def test_gradients_are_those_of_jax():
    def function(x):
        bent = jnp.where(x > 0.4, jnp.expm1(x), jnp.sqrt(x)) / jnp.maximum(x, 0.3)
        return jax.nn.log_softmax(bent @ x.T, axis=0) * jnp.log1p(jnp.minimum(x[:, :3], 0.7))

    x, weights = blanks(Worksheet(), "x", *X.shape), np.arange(9.0).reshape(3, 3)
    found = gradient(written_out(function, x), weights, x)
    with jax.enable_x64():
        expected = jax.grad(lambda x: (weights * function(x)).sum())(X)
    np.testing.assert_allclose(worked_out(found, X), expected.ravel(), rtol=1e-10)


def test_every_way_through_a_function_is_written_down():
    def function(a, b):
        if a > 0.5:
            return a if a > b or b > 0.9 else 2 * b
        return -1 if a > 0.5 else max(a, b)

    sheet = Worksheet()
    a, b = blanks(sheet, "x", 2)
    found = in_every_case(sheet, lambda: function(a, b))
    for pair in np.random.default_rng(1).random((50, 2)):
        assert worked_out(found, pair) == function(*pair)


@pytest.mark.parametrize("use", [bool, np.array, np.cos, np.median])
def test_what_has_no_steps_is_refused_and_not_guessed(use):
    with pytest.raises(CannotBeWritten):
        use(blanks(Worksheet(), "x", 1))


def test_a_table_is_fine_where_its_function_bends():
    knots, values = tabulate(lambda x: np.log(x)[None], np.array([1e-3, 1, 100]))
    x = np.geomspace(1e-3, 100, 999)
    assert len(knots) < 300
    np.testing.assert_allclose(np.interp(x, knots, values[0]), np.log(x), rtol=5e-4, atol=5e-4)
