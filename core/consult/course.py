"""The chance over time under each choice of treatment, as one control moves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE
from ..arrays import Array
from ..intervals import Interval
from ..posterior.fit import Fit
from ..sentences.framing import value_among
from .consultation import Consultation, Value, slides

_MOST_ARMS = 4
_TIMES = 16


@dataclass(frozen=True)
class Course:
    times: Array
    """As the clock shows them."""
    names: list[str]
    """One for each curve."""
    chances: Interval
    """Out of 100, by patient, curve and time. NaN where no number can be given."""


def shows_every_arm(fit: Fit) -> bool:
    """Whether the curves stay the same whichever treatment is chosen."""
    index = fit.joint.treatment
    if index is None or slides(studied := fit.support.ranges[index]):
        return False
    return (studied.levels or len(studied.values)) <= _MOST_ARMS


def take_course(fit: Fit, state: Consultation, name: str | None, rows: list[Value]) -> Course:
    """The current patient with each of `rows` as their `name`."""
    clock = fit.outcome.clock
    assert clock
    patient = state.patient(fit)
    read = fit.read(pd.DataFrame([patient | ({name: value} if name else {}) for value in rows]))
    x = np.where(read.usable, read.x, fit.typical)
    times = course_times(fit)
    names, tried = course_choices(fit, state, x)
    chances = fit.joint.asking(times).answer(lambda said: said.estimate.interval, x, tried)

    cells = np.repeat(x, len(names), axis=1)
    if tried is not None:
        cells[fit.joint.treatment] = tried.ravel()
    is_known = fit.support.assess(cells).verdicts != OUTSIDE
    is_known &= np.repeat(read.usable, len(names))
    is_known = is_known & ~fit.support.too_late(cells, np.append(0, times)[:, None])

    def from_zero(values: Array) -> Array:
        values = np.concatenate([np.zeros_like(values[:1]), 100 * values])
        return np.moveaxis(np.where(is_known.reshape(values.shape), values, np.nan), 0, -1)

    return Course(np.array([0, *map(clock.shown, times)]), names, chances.map(from_zero))


def course_times(fit: Fit) -> Array:
    """Closer together early on, where curves bend most; and one ends just where each arm's does."""
    assert fit.support.follow_up
    limits = fit.support.follow_up.limits
    spaced = limits.max() * (np.arange(1, _TIMES + 1) / _TIMES) ** 1.5
    return np.union1d(spaced, limits[limits > 0])


def course_choices(fit: Fit, state: Consultation, x: Array) -> tuple[list[str], Array | None]:
    """The control first. Then every arm; or else each patient's own treatment, and those pinned."""
    index = fit.joint.treatment
    treatment = fit.treatment
    if index is None or treatment is None:
        return [""], None
    variable = treatment.variable
    studied = fit.support.ranges[index]

    def named(number: float) -> str:
        value = variable.decode(np.array([number])).tolist()[0]
        words = value_among(variable, value, studied.values)
        if words in ("Yes", "No") or variable.code_words(studied.values):
            return f"{variable.title}: {words}"
        has_unit_twice = variable.unit and variable.unit in variable.title
        stands_alone = words[0].isalpha() or (has_unit_twice and variable.unit in words)
        return words if stands_alone else f"{variable.title} {words}"

    if shows_every_arm(fit):
        arms = studied.values or range(studied.levels)
        numbers = list(dict.fromkeys([fit.control, *map(float, arms)]))
        return list(map(named, numbers)), np.tile(numbers, (x.shape[1], 1))
    pins = variable.encode(pd.Series(state.pins, dtype=object)).tolist()
    pins = [pin for pin in pins if pin != fit.control]
    tried = np.tile([fit.control, 0, *pins], (x.shape[1], 1))
    tried[:, 1] = x[index]
    return [named(fit.control), treatment.this.capitalize(), *map(named, pins)], tried
