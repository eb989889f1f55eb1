"""Works a printed formula, so that the worked example is what a reader of it would get."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import gammaln

from ...arrays import Array

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "abs": np.abs,
    "asinh": np.arcsinh,
    "exp": np.exp,
    "gammaln": gammaln,
    "ln": np.log,
    "max": np.maximum,
    "min": np.minimum,
    "tanh": np.tanh,
    "sum": lambda rows: rows.sum(axis=0),
    "before": lambda rows: rows.cumsum(axis=0) - rows,
}


def evaluate(formula: str, values: Mapping[str, Array]) -> Array:
    """A value is by patient; or by row of a table, and patient."""

    def worked(node: ast.expr) -> Any:
        match node:
            case ast.Constant(number):
                return number
            case ast.Name(symbol):
                return values[symbol]
            case ast.UnaryOp(ast.USub(), operand):
                return -worked(operand)
            case ast.BinOp(left, operator, right):
                return _OPERATORS[type(operator)](worked(left), worked(right))
            case ast.Call(ast.Name(function), arguments):
                return _FUNCTIONS[function](*map(worked, arguments))
        raise ValueError(f"Not arithmetic: {formula}")

    with np.errstate(all="ignore"):
        found = worked(_parsed(formula))
    return np.array(found, float, ndmin=1)


def symbols_in(formula: str) -> set[str]:
    names = {node.id for node in ast.walk(_parsed(formula)) if isinstance(node, ast.Name)}
    return names - _FUNCTIONS.keys()


def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula.replace("^", "**"), mode="eval").body
