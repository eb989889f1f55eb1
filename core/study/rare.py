"""What becomes of a category with under five patients, so that no model names or singles it out.

Each rule counts the patients in one column, and never sees how that goes with another. So the rules
are applied once, before any fold is dealt.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..applicability.rare import OTHER, Headcount, common_labels, nearly_constant, strays
from ..arrays import Array, Indices
from ..cohort.labels import Labels
from ..cohort.name_hints import evident_control
from ..cohort.names import label, listed
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.outcome import Outcome
from .roles import Roles

_POOLED = f"pooled as “{OTHER}”"
_NOT_KNOWN = "taken as not known"
_IGNORED = "counted with the rest, which leaves that column no effect"
_LEFT_OUT = "left out, with their patients"


class Rare(NamedTuple):
    """One column's rare values, and what was done with them."""

    variable: Variable
    """As it was before."""
    values: Sequence[str]
    fate: str

    @property
    def is_ignored(self) -> bool:
        return self.fate == _IGNORED

    @property
    def note(self) -> str:
        """It goes into the saved model and the report, so it names and counts none of them."""
        return (
            f"So that no one stands out, values of '{self.variable.title}' with under five "
            f"patients are {self.fate}."
        )

    @property
    def in_full(self) -> str:
        """Only for the screen of someone who holds the cohort."""
        names = listed([f"“{self.variable.spoken(value)}”" for value in self.values])
        each = " each" if len(self.values) > 1 else ""
        return f"{self.variable.title} {names} (under five patients{each}): {self.fate}"


class Recoded(NamedTuple):
    variable: Variable
    values: Array
    rare: Rare


def without_rare(variable: Variable, values: Array, patients: Indices | None) -> Recoded | None:
    """For a predictor or a measurement. None if it has no rare value.

    Rare categories are pooled. If even the pool would be rare, they are taken as not known.
    """
    if not variable.levels:
        return _without_rare_numbers(variable, values, patients)
    headcount = Headcount(variable.levels, values, patients)
    rare, common = headcount.rare, headcount.common
    if not rare or len(variable.levels) == 1:
        return None
    into: str | None = None
    if not common or OTHER in common or headcount.are_enough(rare):
        into = OTHER
    elif len(common) == 1:
        into = common[0]
    merged = variable.merging({value: into for value in rare if value != into})
    fate = _IGNORED if len(merged.levels) == 1 else _POOLED if into else _NOT_KNOWN
    codes = np.array([*map(merged.code, variable.levels), np.nan])
    recoded = codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
    return Recoded(merged, recoded, Rare(variable, rare, fate))


def _without_rare_numbers(
    variable: Variable, values: Array, patients: Indices | None
) -> Recoded | None:
    """A slope would rest on the few who differ, as in a column of 0 and 1 with two 1s."""
    usual = nearly_constant(values, patients)
    if usual is None:
        return None
    known = ~np.isnan(values)
    rare = list(map(label, np.unique(values[known & (values != usual)]).tolist()))
    merged = variable.merging(dict.fromkeys(rare, label(usual)))
    return Recoded(merged, np.where(known, usual, np.nan), Rare(variable, rare, _IGNORED))


def rare_arms(
    treatment: Variable, given: Array, patients: Indices | None, control: str | float | None
) -> tuple[np.ndarray, Rare] | None:
    """Their rows, to be left out: to merge two arms would be to invent a treatment."""
    if not treatment.levels:
        if nearly_constant(given, patients) is not None:
            raise _nothing_to_compare(treatment, "Under five patients differ from the rest")
        return _rare_doses(treatment, given, patients, control)
    headcount = Headcount(treatment.levels, given, patients)
    rare = [arm for arm in headcount.rare if headcount.sizes[arm]]
    if not rare or len(treatment.levels) == 1:
        return None
    if len(headcount.common) < 2:
        raise _nothing_to_compare(treatment, "No two arms have five patients each")
    control = evident_control(treatment.levels) if control is None else control
    if control is not None and treatment.code(control) in map(treatment.code, rare):
        raise _rare_control(treatment, control)
    return headcount.rows_with(rare), Rare(treatment, rare, _LEFT_OUT)


def _rare_doses(
    treatment: Variable, given: Array, patients: Indices | None, control: str | float | None
) -> tuple[np.ndarray, Rare] | None:
    """Where only a few doses were given, each is an arm."""
    doses = strays(given, patients)
    if not doses:
        return None
    rare = list(map(label, doses))
    control = 0 if control is None else control
    if label(control) in rare:
        raise _rare_control(treatment, control)
    return np.isin(given, doses), Rare(treatment, rare, _LEFT_OUT)


def _rare_control(treatment: Variable, control: str | float) -> DataError:
    return DataError(
        f"Under five patients have '{treatment.name}' '{label(control)}', too few to compare with. "
        "Choose another value as the control."
    )


def _nothing_to_compare(treatment: Variable, cause: str) -> DataError:
    return DataError(
        f"{cause} in '{treatment.name}', so its effect cannot be estimated without singling out "
        "a patient. Add more patients, or leave it out."
    )


def without_rare_classes(
    outcome: Outcome, frame: pd.DataFrame, rows: Indices, patients: Indices | None
) -> Recoded | None:
    """For the outcome's first column. Every row keeps an outcome, so the chances still add up."""
    variable = outcome.variable
    if not variable.levels:
        return None
    cells = frame[variable.name].iloc[rows]
    merged = outcome.without_rare(Headcount.of(variable, cells, patients))
    if merged.unnamed == variable.unnamed:
        return None
    targets = dict(merged.unnamed)
    into = dict.fromkeys(merged.spoken_levels[int(merged.code(value))] for value in targets)
    fate = f"counted as {listed([f'“{words}”' for words in into], 'or')}"
    rare = [value for value in targets if value in (*variable.levels, *variable.pooled)]
    return Recoded(merged, merged.encode(cells), Rare(variable, rare, fate))


def without_rare_names(
    roles: Roles, outcome: Variable, frame: pd.DataFrame, rows: Indices, patients: Indices | None
) -> Roles:
    """A saved model keeps the roles, and a report has them in its command."""

    def unnamed(values: Sequence[str | float]) -> tuple[str, ...]:
        are_rare = outcome.are_unnamed(pd.Series(values, dtype=object))
        return tuple(np.where(are_rare, OTHER, list(map(label, values))).tolist())

    labelled = {name for name, _, _ in roles.labels.values if name in frame}
    common = {name: common_labels(frame[name].iloc[rows], patients) for name in labelled}
    values = tuple(said for said in roles.labels.values if said[1] in common.get(said[0], ()))
    return replace(
        roles,
        order=unnamed(roles.order),
        censored=unnamed(roles.censored),
        labels=Labels(roles.labels.columns, values),
    )


def without_rare_labels(variable: Variable, values: Array, patients: Indices | None) -> Variable:
    """The words for a value name it as well as the value does."""
    if not variable.value_labels:
        return variable
    named = variable.levels or common_labels(pd.Series(values), patients)
    labels = tuple(pair for pair in variable.value_labels if pair[0] in named)
    return replace(variable, value_labels=labels)
