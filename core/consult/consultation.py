"""What the clinician has entered about one patient."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..applicability.ranges import StudiedRange
from ..cohort.ihh import DEMONSTRATION_NAME, EXAMPLE_PATIENT
from ..cohort.variable import Variable
from ..posterior.fit import Fit

type Value = float | str | None
MOST_PINS = 3
_NOT_ENTERED = object()


@dataclass(frozen=True)
class Consultation:
    values: dict[str, Value]
    """For each variable; None for one that is not known.

    For a time to an event, the column of follow-up has the horizon, as its clock shows it.
    """
    focus: int = 0
    """The class that is spoken of."""
    target: float | None = None
    """As it is spoken: out of 100, or a score."""
    pins: tuple[Value, ...] = ()
    """Treatments that are kept on screen, to compare."""

    @classmethod
    def of(cls, fit: Fit, entered: Mapping[str, Any] | None = None) -> Consultation:
        """Keep what is valid for this model, and take the rest from its typical patient."""
        if not entered:
            entered = {"values": EXAMPLE_PATIENT if fit.source.name == DEMONSTRATION_NAME else {}}
        values = {}
        for index, variable in enumerate(fit.variables):
            given = entered.get("values", {}).get(variable.name, _NOT_ENTERED)
            is_valid = may_be_unknown(fit, index) if given is None else _suits(variable, given)
            values[variable.name] = given if is_valid else _opening_value(fit, index)
        if clock := fit.outcome.clock:
            given = entered.get("values", {}).get(clock.column.name)
            is_a_time = _is_number(given) and given > 0
            values[clock.column.name] = given if is_a_time else clock.shown(clock.horizon)
        focus = entered.get("focus", -1)
        target = entered.get("target")
        swept = fit.variables[swept_predictor(fit)]
        return cls(
            values=values,
            focus=focus if focus in range(len(fit.spoken_classes)) else _opening_focus(fit, values),
            target=target if _is_number(target) else None,
            pins=tuple(pin for pin in entered.get("pins", ()) if _suits(swept, pin))[:MOST_PINS],
        )

    def patient(self, fit: Fit) -> dict[str, Value]:
        return {variable.name: self.values[variable.name] for variable in fit.variables}

    def time(self, fit: Fit) -> float | None:
        """The horizon, in the unit of follow-up."""
        clock = fit.outcome.clock
        return clock.time(float(self.values[clock.column.name] or 0)) if clock else None


def swept_predictor(fit: Fit) -> int:
    """The predictor along the curve: the treatment, or else the first number."""
    if fit.joint.treatment is not None:
        return fit.joint.treatment
    return next(iter(sliding_predictors(fit)), fit.roles.predictors.index(fit.roles.plotted[0]))


def may_be_unknown(fit: Fit, index: int) -> bool:
    return any(measurement.row == index for measurement in fit.joint.measurements)


def sliding_predictors(fit: Fit) -> list[int]:
    """Those that are always known come first."""
    ranges = fit.support.ranges[: len(fit.roles.predictors)]
    sliding = (index for index, studied in enumerate(ranges) if slides(studied))
    return sorted(sliding, key=lambda index: may_be_unknown(fit, index))


def slides(studied: StudiedRange) -> bool:
    """Whether a variable gets a slider, and not a choice."""
    return not studied.levels and len(studied.values) not in (1, 2)


def _opening_value(fit: Fit, index: int) -> Value:
    """The typical value; but never the control, which would show no benefit."""
    variable = fit.variables[index]
    typical = fit.typical[index]
    if np.isnan(typical[0]):
        return None
    if index != fit.joint.treatment or typical[0] != fit.control:
        return variable.decode(typical).tolist()[0]
    if not variable.levels:
        return fit.support.ranges[index].high
    other_arms = (arm for code, arm in enumerate(variable.levels) if code != fit.control)
    return next(other_arms, variable.levels[0])


def _opening_focus(fit: Fit, values: dict[str, Value]) -> int:
    """Of several classes, the one that the treatment brings most; or else the usual one."""
    has_benefit = fit.treatment is not None and not fit.left_out.is_unsettled
    if not (fit.spoken_classes and has_benefit) or fit.voice().grade_scale:
        return fit.outcome.usual_class
    benefit = fit.benefit(values).iloc[0]
    return int(np.argmax([benefit[f"estimate[{name}]"] for name in fit.classes]))


def _suits(variable: Variable, value: object) -> bool:
    return value in variable.levels if variable.levels else _is_number(value)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and abs(float(value)) < 1e15
