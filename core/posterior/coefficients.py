"""A model's effects in the user's units, as a table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..applicability.ranges import StudiedRange
from ..arrays import Array
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..sentences.averages import p_words
from .effects import Change, changes_in, effect, effects_on_the_mean

_CLEAR = 0.01
_POSSIBLE = 0.05
_ENDS = ["estimate", "lower", "upper"]


def coefficient_table(
    regression: Regression,
    variables: Sequence[Variable],
    ranges: Sequence[StudiedRange],
    control: Mapping[int, float],
    in_words: bool = False,
) -> pd.DataFrame:
    """A row for each effect on the link's scale; its ratio, and its `change` in the mean, if any.

    A linear model gives its intercept, the slope per unit of each number, and each category
    against the first. A curve has no one slope, so other models give the change across the middle
    of each number's range, for a patient who is typical in all else. A treatment is set against its
    `control`. With three or more classes, each is set against the first. Rows are named for a
    program, or `in_words` for a reader.
    """
    outcome = regression.outcome
    changes = list(changes_in(regression, variables, ranges, control))
    if not (in_words and outcome.has_mean):
        regression = regression.restated(lambda outcome: outcome.tabulated())
    typical = np.array([studied.typical for studied in ranges])
    names = []
    effects = []
    contrasts = outcome.effect_contrasts if outcome.has_linked_effects else {"": np.ones(1)}
    for class_name, contrast in contrasts.items():
        of_class = class_name and outcome.effect_words(class_name)
        for change in changes:
            name, aside = (change.words, of_class) if in_words else (change.name, class_name)
            names.append(f"{name} [{aside}]" if aside else name)
            effects.append(effect(regression, change, typical, contrast))
    ratio = outcome.link.ratio_name
    if not outcome.has_linked_effects:
        effects, ratio = effects_on_the_mean(regression, changes, typical), None
    table = pd.DataFrame(effects, pd.Index(names, name="term"))
    if ratio:
        table[_with_ends(ratio)] = np.exp(table[_ENDS].clip(-700, 700))
    if ratio and regression.outcome.has_mean:
        on_the_mean = pd.DataFrame(effects_on_the_mean(regression, changes, typical))
        table[_with_ends("change")] = on_the_mean[_ENDS].to_numpy()
    return table


def effect_checks(
    regression: Regression,
    variables: Sequence[Variable],
    ranges: Sequence[StudiedRange],
    control: Mapping[int, float],
) -> list[str]:
    """For each row of the table, whether its effect drifts. Nothing if the outcome cannot."""
    typical = np.array([studied.typical for studied in ranges])
    rows = range(len(regression.drift_p_values))
    return [
        _drift_words(regression, change, typical, row)
        for row in (rows if regression.outcome.has_linked_effects else rows[-1:])
        for change in changes_in(regression, variables, ranges, control)
    ]


def _with_ends(name: str) -> list[str]:
    return [name, f"{name}_lower", f"{name}_upper"]


def _drift_words(regression: Regression, change: Change, typical: Array, row: int) -> str:
    """A category's levels share one test."""
    drift = regression.outcome.drift
    if change.predictor is None or drift is None:
        return ""
    p_value = regression.drift_p_values[row][change.predictor]
    if p_value is None:
        return "Taken not to change; it cannot be tested"
    tested = p_words(p_value)
    if p_value >= _POSSIBLE:
        return f"No clear sign that it changes {drift.words} ({tested})"
    verdict = f"{'Changes' if p_value < _CLEAR else 'May change'} {drift.words} ({tested})"
    if not regression.model.formula.drifting:
        return f"{verdict}, but this model holds it constant"
    after, before = regression.eta(change.patients(typical)).T
    for_one_unit = before + (after - before) / change.per
    return f"{verdict}: {regression.outcome.drifted(for_one_unit, before, row)}"
