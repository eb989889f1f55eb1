"""A list of steps, each of which makes one number from earlier ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array

OPERATIONS: dict[str, Callable[..., Any]] = {
    name: getattr(np, name)
    for name in (
        "add subtract multiply divide minimum maximum less less_equal equal where "
        "rint floor exp expm1 log log1p sqrt tanh"
    ).split()
}
"""With `dot`, `place` and `look_up`, these are all that a browser has to know."""
ZERO, ONE = 0, 1
"""The numbers of the first two steps, which are those constants."""


class Step(NamedTuple):
    operation: str
    arguments: tuple[int, ...] = ()
    """The numbers of earlier steps. Those of a `dot` are multiplied in pairs, and summed."""
    detail: Any = None
    """A constant's value, an input's name and place, or the number of a table."""


class Worksheet:
    """No step is taken twice, and none whose result is already known."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.inputs: dict[str, list[int]] = {}
        self.tables: list[bytes] = []
        self.phrases: list[Any] = []
        """The `Said`s that stand within other sentences."""
        self._numbers: dict[Step, int] = {}
        self._taken: dict[tuple[str, tuple[int, ...]], int] = {}
        """Each way through a sentence's `if`s asks for most of the same steps again."""
        self._assumed: dict[int, bool] | None = None
        self._untried: list[dict[int, bool]] = []
        self.constant(0)
        self.constant(1)

    def constant(self, value: float) -> int:
        value = np.nan if math.isnan(value) else float(value)  # All are then the same NaN.
        return self._numbered(Step("constant", detail=value))

    def value(self, step: int) -> float | None:
        """None unless the step is a constant."""
        operation, _, detail = self.steps[step]
        return detail if operation == "constant" else None

    def input(self, name: str, size: int) -> list[int]:
        steps = [self._numbered(Step("input", detail=(name, place))) for place in range(size)]
        return self.inputs.setdefault(name, steps)

    def step(self, operation: str, *arguments: int) -> int:
        asked = operation, arguments
        if asked not in self._taken:
            self._taken[asked] = self._simplified(operation, tuple(map(int, arguments)))
        return self._taken[asked]

    def dot(self, firsts: Sequence[int], seconds: Sequence[int]) -> int:
        pairs = [(int(a), int(b)) for a, b in zip(firsts, seconds, strict=True) if a and b]
        if len(pairs) < 2:
            return self.step("multiply", *pairs[0]) if pairs else ZERO
        return self._numbered(Step("dot", sum(pairs, ())))

    def place(self, step: int, knots: Array) -> int:
        """Where a value lies among rising knots, as 2.5 is halfway from the third to the fourth."""
        distance = self.step("subtract", step, self.constant(knots[0]))  # Tables have few digits.
        return self._numbered(Step("place", (distance,), self._table(knots - knots[0])))

    def look_up(self, place: int, values: Array) -> int:
        """On the straight line between the two values on either side of a place."""
        return self._numbered(Step("look_up", (int(place),), self._table(values)))

    def cases[Result](self, function: Callable[[], Result]) -> Iterator[tuple[int, Result]]:
        """Run a function along every way through its `if`s: when each is taken, and its result."""
        self._untried = [{}]
        while self._untried:
            assumed = self._assumed = self._untried.pop()
            result = function()
            self._assumed = None
            condition = ONE
            for step, holds in assumed.items():
                is_zero = self.step("equal", step, ZERO)
                agrees = self.step("subtract", ONE, is_zero) if holds else is_zero
                condition = self.step("multiply", condition, agrees)
            yield condition, result

    def decide(self, step: int) -> bool:
        """What an `if` is told."""
        if (value := self.value(step)) is not None:
            return bool(value)
        if self._assumed is None:
            raise CannotBeWritten("An `if` depends on a blank.")
        if step not in self._assumed:
            self._untried.append(self._assumed | {step: False})
            self._assumed[step] = True
        return self._assumed[step]

    def _simplified(self, operation: str, arguments: tuple[int, ...]) -> int:
        values = [self.value(argument) for argument in arguments]
        if None not in values:
            with np.errstate(all="ignore"):
                return self.constant(OPERATIONS[operation](*values))
        match operation, *values:
            case ("add", 0, _) | ("multiply", 1, _):
                return arguments[1]
            case ("add" | "subtract", _, 0) | ("multiply" | "divide", _, 1):
                return arguments[0]
            case ("multiply", 0, _) | ("multiply", _, 0):
                return ZERO
            case ("where", float(condition), _, _):
                return arguments[1 if condition else 2]
        return self._numbered(Step(operation, arguments))

    def _numbered(self, step: Step) -> int:
        if step not in self._numbers:
            self._numbers[step] = len(self.steps)
            self.steps.append(step)
        return self._numbers[step]

    def _table(self, values: Array) -> int:
        table = np.asarray(values, "<f4").tobytes()
        if table not in self.tables:
            self.tables.append(table)
        return self.tables.index(table)


class CannotBeWritten(TypeError):
    """Some code needs a blank's value, or a function that has no steps."""
