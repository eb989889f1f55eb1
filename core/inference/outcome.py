"""Deciding what an outcome is: its classes and event, or its bounds, and the family that suits."""

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.columns import MOST_LEVELS
from ..cohort.name_hints import evident_event
from ..cohort.names import label, quoted
from ..cohort.roles import Roles
from ..cohort.table import Cohort
from ..errors import DataError
from ..models.likelihoods import LIKELIHOODS
from ..models.variables import Response, Variable

FEWEST_EVENTS = 5
_MOST_CLASSES = 12
_MOST_NUMBERED_CLASSES = 5


def read_outcome(cohort: Cohort, roles: Roles) -> tuple[Variable, Response, Array]:
    """The outcome's variable, its response, and each row's value (NaN where missing)."""
    name, column = roles.outcome, cohort.frame[roles.outcome]
    if roles.family is not None and roles.family not in LIKELIHOODS:
        raise DataError(f"There is no family '{roles.family}'. Choose {quoted(LIKELIHOODS, 'or')}.")
    support = LIKELIHOODS[roles.family].support if roles.family else None
    if not (support or roles.bounds or roles.event is not None):
        _check_nearly_binary(cohort, name)
    levels = cohort.levels(name, MOST_LEVELS if cohort.kinds[name] == "category" else _MOST_CLASSES)
    in_words = cohort.kinds[name] == "category" or name in roles.categorical
    if roles.bounds is not None or support in ("real", "open", "closed"):
        if in_words or support in ("two", "many"):
            raise DataError(
                f"'{name}' is taken as classes, which have no bounds or scale. "
                "Leave out bounds, and give the family 'bernoulli' or 'categorical', or none."
            )
    elif in_words or support or roles.event is not None or _few(levels):
        return _classes(column, roles, levels, support)
    variable = Variable(name, cohort.units.get(name, ""))
    values = variable.encode(column)
    return variable, _score(variable, values[~np.isnan(values)], roles, support), values


def looks_like_classes(cohort: Cohort, name: str) -> bool:
    """Whether a column is taken as classes when nothing else is said."""
    return cohort.kinds[name] == "category" or _few(cohort.levels(name, _MOST_NUMBERED_CLASSES))


def _few(levels: tuple[str, ...]) -> bool:
    whole = all("." not in level for level in levels)
    return len(levels) == 2 or (whole and 0 < len(levels) <= _MOST_NUMBERED_CLASSES)


def stray_classes(levels: tuple[str, ...]) -> list[str]:
    """Yes, No and Unknown are two classes and a gap more often than three classes."""
    pairs = [(a, b) for a in levels for b in levels if evident_event((a, b)) == a != "1"]
    if not pairs or "none" in pairs[0][1].casefold():
        return []
    return [level for level in levels if level not in pairs[0]]


def check_outcome(
    variable: Variable, response: Response, y: Array, patients: Indices | None
) -> None:
    """Refuse rows that cannot support any model."""
    if not response.classes:
        if len(y) < FEWEST_EVENTS:
            raise DataError(
                f"Only {len(y)} rows are complete. At least {FEWEST_EVENTS} are needed."
            )
        if y.min() == y.max():
            raise _constant(variable.name, label(float(y[0])))
        return
    common = int(np.bincount(y.astype(np.intp)).argmax())
    events, total = int((y != common).sum()), len(y)
    if patients is not None:
        events, total = len(np.unique(patients[y != common])), len(np.unique(patients))
    if events < FEWEST_EVENTS:
        raise DataError(
            f"There are too few events to fit or validate a model: only {events} of "
            f"{total:,} patients have '{variable.name}' other than "
            f"'{variable.levels[common]}'. At least "
            f"{FEWEST_EVENTS} are needed, and about 100 for a dependable model. Add more patients."
        )


def check_inside(name: str, values: Array, bounds: tuple[float, float]) -> None:
    """Refuse bounds that are out of order, and values beyond them."""
    low, high = bounds
    if not (np.isfinite(bounds).all() and low < high):
        raise DataError(
            f"The lower bound ({low:g}) must be below the upper bound ({high:g}), and both finite."
        )
    below, above = int((values < low).sum()), int((values > high).sum())
    if below + above:
        raise DataError(
            f"'{name}' has {below + above:,} values outside the bounds [{low:g}, {high:g}]: "
            f"{below:,} below and {above:,} above. Nothing was clipped. Widen the bounds, correct "
            "the values, or model it with no bounds (the Normal family)."
        )


def check_bounds(name: str, values: Array, bounds: tuple[float, float]) -> None:
    """Refuse a score that cannot be modelled within these bounds."""
    check_inside(name, values, bounds)
    low, high = bounds
    if not len(values):
        raise DataError(f"'{name}' has no values. Choose another column.")
    if values.min() == values.max():
        raise _constant(name, label(float(values[0])))
    if ((values == low) | (values == high)).all():
        raise DataError(
            f"'{name}' holds only the bounds themselves, {low:g} and {high:g}, so it is a "
            "yes-or-no outcome. Leave out the bounds and model it as one."
        )


def _check_nearly_binary(cohort: Cohort, name: str) -> None:
    """A few other values among 0s and 1s would silently change the kind of model."""
    if {"0", "1"} < set(levels := cohort.levels(name, 6)):
        others = [level for level in levels if level not in ("0", "1")]
        counts = cohort.frame[name].value_counts().rename(label)
        if (odd := counts[others].sum()) < min(FEWEST_EVENTS, counts.sum() / 20):
            raise DataError(
                f"'{name}' is 0 or 1, except for {quoted(others)} in {odd} row(s). If that means a "
                f"missing value, read the file with missing={others} "
                f"(--missing {others[0]}). If it "
                "is real, name the family."
            )


def _constant(name: str, value: str) -> DataError:
    return DataError(
        f"'{name}' is constant: every patient has '{value}', so there is nothing to predict. "
        "Choose another outcome."
    )


def _classes(
    column: pd.Series, roles: Roles, levels: tuple[str, ...], support: str | None
) -> tuple[Variable, Response, Array]:
    name = roles.outcome
    if len(levels) == 1:
        raise _constant(name, levels[0])
    if not 2 <= len(levels) <= _MOST_CLASSES:
        raise DataError(
            f"'{name}' does not have between 2 and {_MOST_CLASSES} different values, so it cannot "
            "be modelled as classes. Group its values, or choose another outcome."
        )
    every = Variable(name, "", levels)
    codes = every.encode(column)
    if support == "many" or (len(levels) > 2 and roles.event is None and support is None):
        if support is None and (others := stray_classes(levels)):
            raise DataError(
                f"'{name}' holds {quoted(others)} beside a yes and a no. If that means a missing "
                f"value, read the file with missing={others} (--missing {others[0]}). If it is a "
                "class of its own, set family='categorical'."
            )
        return every, Response("categorical", len(levels)), codes
    event = roles.event if roles.event is not None or len(levels) > 2 else evident_event(levels)
    if event is None:
        raise DataError(
            f"'{name}' holds {quoted(levels)}, and the file does not say which is the event "
            f"(success) whose chance is wanted. Say which with event='{levels[-1]}' "
            f"(--event {levels[-1]}) or another of them."
        )
    if np.isnan(code := every.code(event)):
        raise DataError(
            f"'{name}' never holds '{label(event)}'. Set event to {quoted(levels, 'or')}."
        )
    others = [level for level in levels if level != levels[int(code)]]
    variable = Variable(
        name, "", (" or ".join(others), levels[int(code)]), tuple(others) if len(others) > 1 else ()
    )
    return variable, Response("bernoulli", 2), np.where(np.isnan(codes), np.nan, codes == code)


def _score(variable: Variable, values: Array, roles: Roles, support: str | None) -> Response:
    bounds, top = roles.bounds, 100.0 if variable.unit == "%" else 1.0
    if support == "real" and bounds is not None:
        raise DataError(
            "The Normal family has no bounds, and could predict beyond them. "
            "Leave out one or the other."
        )
    if bounds is None and support != "real":
        inside = len(values) and values.min() >= 0 and values.max() <= top
        bounds = (0.0, top) if inside or support else None
    if bounds is None:
        return Response(roles.family or "normal")
    check_bounds(variable.name, values, bounds)
    on_bound = int(np.isin(values, bounds).sum())
    if on_bound and support == "open":
        raise DataError(
            f"'{variable.name}' has {on_bound:,} values exactly on a bound, which the "
            f"'{roles.family}' family cannot hold. Use family='ordered-beta', or leave it out."
        )
    family = roles.family or ("ordered-beta" if on_bound else "beta")
    return Response(family, 0, float(bounds[0]), float(bounds[1] - bounds[0]))
