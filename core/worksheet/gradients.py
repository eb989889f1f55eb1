"""More steps, for the derivatives of those that are there. A look-up is taken as a constant."""

from collections import defaultdict
from typing import Any

import numpy as np

from .blanks import Blanks
from .steps import ONE, ZERO, Worksheet


def gradient(outputs: Any, weights: Any, inputs: Any) -> Any:
    """Of Σ weights · outputs, by the chain rule from the last step back."""
    sheet = outputs.sheet
    wanted = inputs.steps.ravel().tolist()
    moving = set(wanted)
    for number, step in enumerate(sheet.steps):
        if not moving.isdisjoint(step.arguments):
            moving.add(number)

    products: dict[int, list[tuple[int, int]]] = defaultdict(list)
    """For each step, the pairs whose products add up to the derivative in it."""
    seeds = np.broadcast_to(outputs.steps_of(weights), outputs.shape)
    for output, seed in zip(outputs.steps.flat, seeds.flat, strict=True):
        products[output].append((seed, ONE))
    derivatives = dict.fromkeys(wanted, ZERO)
    for number in sorted(moving, reverse=True):
        if number in products:
            derivatives[number] = sheet.dot(*zip(*products[number], strict=True))
            arguments = sheet.steps[number].arguments
            for argument, slope in zip(arguments, _slopes(sheet, number), strict=False):
                products[argument].append((derivatives[number], slope))
    return Blanks(sheet, [derivatives[step] for step in wanted])


def _slopes(sheet: Worksheet, number: int) -> list[int]:
    """Of one step, in each of its arguments."""
    operation, arguments, _ = sheet.steps[number]
    if operation in ("dot", "multiply"):
        return np.reshape(arguments, (-1, 2))[:, ::-1].ravel().tolist()
    result = Blanks(sheet, number)
    slopes: list[Any] = []
    step: tuple[Any, ...] = operation, *Blanks(sheet, arguments)
    match step:
        case "add", _, _:
            slopes = [1, 1]
        case "subtract", _, _:
            slopes = [1, -1]
        case "divide", _, denominator:
            slopes = [1 / denominator, -result / denominator]
        case "minimum", first, second:
            slopes = [first < second, second <= first]
        case "maximum", first, second:
            slopes = [second <= first, first < second]
        case "where", condition, _, _:
            slopes = [0, condition, 1 - condition]
        case "exp", _:
            slopes = [result]
        case "expm1", _:
            slopes = [result + 1]
        case "log", value:
            slopes = [1 / value]
        case "log1p", value:
            slopes = [1 / (1 + value)]
        case "sqrt", _:
            slopes = [0.5 / result]
        case "tanh", _:
            slopes = [1 - result * result]
    return [result.steps_of(slope).item() for slope in slopes]
