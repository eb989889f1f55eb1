"""NumPy's and SciPy's functions, in terms of the few that are steps. Their arrays are `Blanks`."""

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import ndtr

from ..arrays import Array
from .steps import CannotBeWritten

_SCORES = np.linspace(-4.5, 4.5, 721)
_MOST_FACTORS = 16


def _vecdot(first: Any, second: Any) -> Any:
    return first.stepwise(first.sheet.dot, first, second, signature="(k),(k)->()")


def _matmul(first: Any, second: Any) -> Any:
    if second.ndim == 1:
        return _vecdot(first, second)
    if first.ndim == 1:
        return _vecdot(first, second.swapaxes(-1, -2))
    return _vecdot(first[..., :, None, :], second.swapaxes(-1, -2)[..., None, :, :])


def _tensordot(first: Any, second: Any, axes: int) -> Any:
    assert axes == 1
    product = first @ second.reshape(len(second), int(np.prod(second.shape[1:])))
    return product.reshape(first.shape[:-1] + second.shape[1:])


def _power(base: Any, exponent: Any) -> Any:
    """A whole power is a product, since its base may be negative."""
    count = exponent.sheet.value(exponent.steps.item()) if exponent.ndim == 0 else None
    if count is not None and count % 1 == 0 and abs(count) <= _MOST_FACTORS:
        product = reduce(np.multiply, [base] * int(abs(count)), np.full_like(base, 1))
        return product if count >= 0 else 1 / product
    return np.exp(exponent * np.log(base))


def _betainc(a: Any, b: Any, x: Any) -> Any:
    """For a whole b, it is xᵃ Σ a (a + 1) ... (a + j - 1) (1 - x)ʲ / j!, over j below b."""
    count = b.sheet.value(b.steps.item())
    if count is None or count % 1:
        raise CannotBeWritten("The incomplete Beta function has steps only for a whole constant.")
    terms = [x**a]
    for j in range(1, int(count)):
        terms.append(terms[-1] * (a + j - 1) * (1 - x) / j)
    return sum(terms)


def _betaln(a: Any, b: Any) -> Any:
    """For a small a and any b. The log-gammas of b and a + b would cancel, so their difference is
    taken within Stirling's series, which is used from 8 beyond each."""

    def rest(x: Any) -> Any:
        return 1 / (12 * (x + 8)) - np.log(x + np.arange(8)[:, None]).sum(axis=0)

    of_a = (a + 7.5) * np.log(a + 8) - (a + 8) + np.log(2 * np.pi) / 2 + rest(a)
    rise = (b + 7.5) * np.log1p(a / (b + 8)) + a * np.log(a + b + 8) - a
    return of_a - rise + rest(b) - rest(a + b)


def _clip(values: Any, low: Any, high: Any) -> Any:
    raised = np.maximum(values, low)
    return np.minimum(raised, high)


def _interp(x: Any, knots: Array, values: Array) -> Any:
    sheet = x.sheet
    return x.stepwise(lambda step: sheet.look_up(sheet.place(step, np.array(knots)), values), x)


def _sort(values: Any, axis: int) -> Any:
    rows = list(np.moveaxis(values, axis, 0))
    for end in range(1, len(rows)):
        for place in range(end, 0, -1):
            pair = rows[place - 1 : place + 1]
            rows[place - 1 : place + 1] = np.minimum(*pair), np.maximum(*pair)
    return np.stack(rows, axis)


def _select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        default = np.where(condition, choice, default)
    return default


def _round(values: Any, decimals: int = 0) -> Any:
    power = 10.0 ** abs(decimals)
    return np.rint(values * power) / power if decimals >= 0 else np.rint(values / power) * power


def _sum(values: Any, axis: int) -> Any:
    return np.moveaxis(values, axis, -1) @ np.ones(values.shape[axis])


def _max(values: Any, axis: int) -> Any:
    return np.maximum.reduce(values, axis=axis) if values.shape[axis] else _sum(values, axis)


UFUNCS: dict[str, Callable[..., Any]] = {
    "absolute": lambda x: np.where(x < 0, -x, x),
    "arcsinh": lambda x: np.where(x < 0, -1, 1) * np.log(abs(x) + np.hypot(1, x)),
    "betainc": _betainc,
    "betaln": _betaln,
    "bitwise_and": np.minimum,
    "bitwise_or": np.maximum,
    "ceil": lambda x: -np.floor(-x),
    "expit": lambda x: np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x))),
    "fmax": lambda a, b: np.where(np.isnan(a) | (a < b), b, a),
    "greater": lambda a, b: b < a,
    "greater_equal": lambda a, b: b <= a,
    "hypot": lambda a, b: np.sqrt(a * a + b * b),
    "invert": lambda x: 1 - x,
    "isnan": lambda x: x != x,
    "log10": lambda x: np.log(x) / np.log(10),
    "logit": lambda x: np.log(x / (1 - x)),
    "matmul": _matmul,
    "ndtr": lambda x: _interp(x, _SCORES, ndtr(_SCORES)),
    "ndtri": lambda x: _interp(x, ndtr(_SCORES), _SCORES),
    "negative": lambda x: 0 - x,
    "not_equal": lambda a, b: 1 - (a == b),
    "power": _power,
    "sinh": lambda x: (np.expm1(x) - np.expm1(-x)) / 2,
    "vecdot": _vecdot,
}

ARRAY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "append": lambda values, more: np.hstack([values, more]),
    "clip": _clip,
    "cumsum": lambda values, axis: np.stack(list(accumulate(np.moveaxis(values, axis, 0))), axis),
    "full_like": lambda values, fill: values.like(np.full(values.shape, fill)),
    "interp": _interp,
    "isin": lambda values, among: reduce(np.maximum, (values == one for one in among)),
    "max": _max,
    "min": lambda values, axis: np.minimum.reduce(values, axis=axis),
    "ptp": lambda values, axis: values.max(axis) - values.min(axis),
    "round": _round,
    "searchsorted": lambda edges, values: (edges < values[..., None]).sum(axis=-1),
    "select": _select,
    "sort": _sort,
    "sum": _sum,
    "tensordot": _tensordot,
    "zeros_like": lambda values: np.full_like(values, 0),
}

REARRANGING = {
    np.broadcast_to,
    np.concatenate,
    np.copy,
    np.hstack,
    np.moveaxis,
    np.pad,
    np.ravel,
    np.stack,
    np.swapaxes,
    np.transpose,
    np.vstack,
}
"""These only move values about, so they do the same to the steps' numbers. Step 0 is a 0."""
