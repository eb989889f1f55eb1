"""An array of values that are not known yet, which NumPy's functions take like any other."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..arrays import Array, Indices
from .functions import ARRAY_FUNCTIONS, REARRANGING, UFUNCS
from .steps import OPERATIONS, CannotBeWritten, Worksheet

OPENS, CLOSES = f"<{secrets.token_hex()}>", "</>"
"""Around a blank in a text. No user's own words can hold the first."""


class Blanks(NDArrayOperatorsMixin):
    """It holds the number of each value's step. True is 1, and false is 0."""

    def __init__(self, sheet: Worksheet, steps: Any) -> None:
        self.sheet = sheet
        self.steps: Indices = np.asarray(steps, np.intp)

    def steps_of(self, values: Any) -> Indices:
        """Of other blanks, or of numbers."""
        if isinstance(values, Blanks):
            return values.steps
        return _each(self.sheet.constant, np.asarray(values, float))

    def stepwise(self, step: Callable[..., int], *arrays: Any, signature: Any = None) -> Any:
        steps = map(self.steps_of, arrays)
        if signature:
            return Blanks(self.sheet, np.vectorize(step, [np.intp], signature=signature)(*steps))
        return Blanks(self.sheet, _each(step, *steps))

    def like(self, values: Any) -> Any:
        return Blanks(self.sheet, self.steps_of(values))

    # NumPy's protocols

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arrays: Any, **keywords: Any) -> Any:
        name = ufunc.__name__
        if method == "reduce":
            return reduce(ufunc, np.moveaxis(arrays[0], keywords.get("axis", 0), 0))
        if method == "outer":
            first, second = arrays
            return ufunc(first.reshape(first.shape + (1,) * second.ndim), second)
        if name in OPERATIONS:
            result = self.stepwise(partial(self.sheet.step, name), *arrays)
        elif name in UFUNCS:
            result = UFUNCS[name](*map(self.like, arrays))
        else:
            raise CannotBeWritten(f"A worksheet has no steps for {name}.")
        if isinstance(out := keywords.get("out", [None])[0], Blanks):
            out[...] = result
        return result

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        first, *others = arguments
        if function in REARRANGING:
            is_a_list = isinstance(first, list | tuple)
            steps = list(map(self.steps_of, first)) if is_a_list else self.steps_of(first)
            return Blanks(self.sheet, function(steps, *others, **keywords))
        if function is np.where:
            return self.stepwise(partial(self.sheet.step, "where"), *arguments)
        if (name := function.__name__) not in ARRAY_FUNCTIONS:
            raise CannotBeWritten(f"A worksheet has no steps for {name}.")
        return ARRAY_FUNCTIONS[name](*arguments, **keywords)

    def __array_namespace__(self) -> Any:
        return np

    def __array__(self, *arguments: Any, **keywords: Any) -> Array:
        raise CannotBeWritten("A blank has no value yet.")

    # Python's

    def __bool__(self) -> bool:
        return self.sheet.decide(self.steps.item())

    def __format__(self, specification: str) -> str:
        return f"{OPENS}{self.steps.item()}:{specification}{CLOSES}"

    def __round__(self, decimals: int = 0) -> Any:
        return self.round(decimals)

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, Blanks):
            return np.select([index == place for place in range(len(self))], list(self))
        return Blanks(self.sheet, self.steps[index])

    def __setitem__(self, index: Any, values: Any) -> None:
        self.steps[index] = self.steps_of(values)

    # An array's own attributes

    shape = property(lambda self: self.steps.shape)
    ndim = property(lambda self: self.steps.ndim)
    T = property(np.transpose)
    copy = np.copy
    ravel = np.ravel
    swapaxes = np.swapaxes
    sum = np.sum
    cumsum = np.cumsum
    min = np.min
    max = np.max
    any = np.max
    clip = np.clip
    round = np.round

    def reshape(self, *shape: Any) -> Any:
        return Blanks(self.sheet, self.steps.reshape(*shape))

    def astype(self, kind: Any) -> Any:
        return self


def _each(step: Callable[..., int], *arrays: np.ndarray) -> Indices:
    """As `np.vectorize`, which takes longer to set up than a sentence's single values take."""
    if not any(array.ndim for array in arrays):
        return np.asarray(step(*[array.item() for array in arrays]), np.intp)
    return np.asarray(np.frompyfunc(step, len(arrays), 1)(*arrays), np.intp)


def blanks(sheet: Worksheet, name: str, *shape: int) -> Any:
    """An input, to be used wherever an array would be."""
    return Blanks(sheet, np.reshape(sheet.input(name, int(np.prod(shape))), shape))


def phrase(sheet: Worksheet, said: Any) -> str:
    """What stands for one sentence within another."""
    sheet.phrases.append(said)
    return f"{OPENS}{len(sheet.phrases) - 1}:phrase{CLOSES}"


def in_every_case(sheet: Worksheet, function: Callable[[], Any]) -> Any:
    """The number that a function of blanks gives, whichever way its `if`s go."""
    conditions, results = zip(*sheet.cases(function), strict=True)
    chosen: list[Any] = list(Blanks(sheet, conditions))
    return np.select(chosen, results)
