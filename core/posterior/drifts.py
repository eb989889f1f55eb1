"""Whether each effect on a hazard holds over time."""

from collections.abc import Sequence

import numpy as np

from ..applicability.ranges import StudiedRange
from ..cohort.variable import Variable
from ..engine.regression import Regression
from .coefficients import Change, changes_in, effect

_CLEAR = 0.01
_POSSIBLE = 0.05


def over_time(
    regression: Regression, variables: Sequence[Variable], ranges: Sequence[StudiedRange]
) -> list[str]:
    """A few words for each row of the coefficients' table. A category's levels share one test."""
    changes = changes_in(regression, variables, ranges)
    return [
        _in_words(regression, change, cause, p_values[change.predictor or 0])
        for cause, p_values in enumerate(regression.drift_p_values)
        for change in changes
    ]


def _in_words(regression: Regression, change: Change, cause: int, p_value: float | None) -> str:
    clock = regression.outcome.clock
    if p_value is None or clock is None:
        return "Taken to hold; it cannot be tested"
    tested = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{2 + (p_value < 0.1)}f}"
    if p_value >= _POSSIBLE:
        return f"No clear sign that it changes ({tested})"
    verdict = f"{'Changes' if p_value < _CLEAR else 'May change'} with time ({tested})"
    if not regression.model.formula.drifting:
        return f"{verdict}, but this model holds it constant"
    ratios = (
        f"{np.exp(effect(regression, change, contrast).estimate):#.3g} near {clock.roughly(time)}"
        for time, contrast in regression.outcome.drifted_contrasts(cause).items()
    )
    return f"{verdict}: {', '.join(ratios)}"
