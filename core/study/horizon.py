"""The time that a study's answers are for, unless another is asked."""

import numpy as np

from ..applicability.follow_up import FEWEST_FOLLOWED, ROUNDING, FollowUp
from ..arrays import Array
from ..cohort.names import counted
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.outcome import FEWEST_EVENTS
from ..sentences.reasons import too_late_reason
from ..sentences.times import Clock, usual_horizon

_WELL_FOLLOWED = 0.2
"""At a proposed horizon, this share of every arm of ten or more is still at risk."""


def settled_horizon(
    given: float | None,
    column: Variable,
    times: Array,
    weights: Array,
    treatments: Array | None,
    are_arms: bool,
) -> float:
    """As it was given, if enough patients were followed that long; or else a usual one."""
    longest = FollowUp.learn(times, weights, treatments, are_arms).longest
    if longest <= 0:
        raise DataError(f"'{column.name}' is 0 for nearly all, so it cannot be the follow-up time.")
    if given is None:
        edges, limits = FollowUp.learn(times, weights, treatments, are_arms, _WELL_FOLLOWED)
        if treatments is not None:
            sizes = np.bincount(np.searchsorted(edges, treatments), weights)
            limits = limits[sizes >= min(FEWEST_FOLLOWED, sizes.max())]
        return usual_horizon(float(limits[limits > 0].min(initial=longest)), column.unit)
    if given > ROUNDING * longest:
        clock = Clock(column, given)
        reason = too_late_reason(clock, longest, "patients")
        raise DataError(f"The horizon is {clock.spoken(given)}. {reason} Choose a shorter one.")
    return given


def check_events_by(clock: Clock, had_event: np.ndarray, times: Array) -> None:
    if (events := int((had_event & (times <= clock.horizon)).sum())) < FEWEST_EVENTS:
        raise DataError(
            f"The horizon is {clock.spoken(clock.horizon)}, and only "
            f"{counted(events, 'patient')} had the event by then. "
            f"Choose a later one, in {clock.column.unit or 'the unit of follow-up'}."
        )
