"""A JAX function's steps, from the list of primitives that JAX itself traces it into."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import numpy as np
from jax.extend.core import Literal
from scipy.special import betaln, expit

from .blanks import Blanks
from .steps import CannotBeWritten

_REARRANGING = set(
    "broadcast_in_dim concatenate reshape slice squeeze stack transpose unstack".split()
)
_UNCHANGED = {"convert_element_type", "stop_gradient"}
_REDUCTIONS = {"reduce_sum": np.add, "reduce_max": np.maximum, "reduce_and": np.minimum}
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "add": np.add,
    "and": np.minimum,
    "div": np.divide,
    "eq": np.equal,
    "exp": np.exp,
    "expm1": np.expm1,
    "ge": np.greater_equal,
    "gt": np.greater,
    "is_finite": lambda values: abs(values) < np.inf,
    "le": np.less_equal,
    "log": np.log,
    "log1p": np.log1p,
    "logistic": expit,
    "lt": np.less,
    "max": np.maximum,
    "min": np.minimum,
    "mul": np.multiply,
    "ne": np.not_equal,
    "neg": np.negative,
    "or": np.maximum,
    "select_n": lambda condition, if_not, if_so: np.where(condition, if_so, if_not),
    "sign": lambda values: (values > 0) - (values < 0),
    "sqrt": np.sqrt,
    "sub": np.subtract,
    "xor": np.not_equal,
}


def written_out(function: Callable[..., jax.Array], *arrays: Any) -> Any:
    traced = jax.make_jaxpr(function)(*(np.zeros(array.shape) for array in arrays))
    return _follow(traced, list(arrays))[0]


def _follow(traced: Any, arguments: list[Any]) -> list[Any]:
    values = dict(zip(traced.jaxpr.constvars, traced.consts, strict=True))
    values.update(zip(traced.jaxpr.invars, arguments, strict=True))

    def read(variable: Any) -> Any:
        return variable.val if isinstance(variable, Literal) else values[variable]

    for equation in traced.jaxpr.eqns:
        results = _apply(equation, [read(variable) for variable in equation.invars])
        results = results if isinstance(results, list | tuple) else [results]
        values.update(zip(equation.outvars, results, strict=True))
    return [read(variable) for variable in traced.jaxpr.outvars]


def _apply(equation: Any, arrays: list[Any]) -> Any:
    primitive, options = equation.primitive, equation.params
    name = primitive.name
    if inner := options.get("jaxpr") or options.get("call_jaxpr"):
        if inner.jaxpr.debug_info.func_name == "_betaln":
            return betaln(*arrays)
        return _follow(inner, arrays)
    blank = next((array for array in arrays if isinstance(array, Blanks)), None)
    if blank is None:
        return primitive.bind(*arrays, **options)
    if name in _REARRANGING or name == "gather":
        moved = [blank.steps, arrays[1]] if name == "gather" else map(blank.steps_of, arrays)
        fill = {"fill_value": 0} if name == "gather" else {}
        steps = primitive.bind(*moved, **options | fill)
        return jax.tree.map(lambda some: Blanks(blank.sheet, np.array(some)), steps)
    first, *others = map(blank.like, arrays)
    if name in _UNCHANGED:
        return first
    if name in _ELEMENTWISE:
        return _ELEMENTWISE[name](first, *others)
    if name in _REDUCTIONS:
        axes = sorted(options["axes"], reverse=True)
        return reduce(lambda left, axis: _REDUCTIONS[name].reduce(left, axis=axis), axes, first)
    if name == "integer_pow":
        return first ** options["y"]
    if name == "dot_general" and options["dimension_numbers"] == (((1,), (0,)), ((), ())):
        return first @ others[0]
    raise CannotBeWritten(f"A worksheet has no steps for JAX's {name}.")
