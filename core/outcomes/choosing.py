"""Which kind of outcome suits a column, where the user has not named one."""

import numpy as np

from ..arrays import Array
from ..cohort.name_hints import evident_event
from ..cohort.names import label, quoted
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from .bernoulli import Bernoulli
from .beta import Beta
from .bounded import BoundedOutcome, usual_bounds
from .categorical import Categorical
from .chance import MOST_CLASSES, ChanceOutcome
from .families import FAMILIES, family_named
from .normal import Normal
from .ordered_beta import OrderedBeta
from .outcome import FEWEST_EVENTS, Outcome, Request
from .score import ScoreOutcome

_MOST_NUMBERED_CLASSES = 5


def outcome_columns(request: Request) -> tuple[str, ...]:
    """The names of the columns that the outcome will read."""
    kind = Outcome if request.family is None else family_named(request.family)
    return kind.column_names(request)


def read_outcome(cohort: Cohort, request: Request) -> Outcome:
    kind = _suitable(cohort, request) if request.family is None else family_named(request.family)
    return kind.read(cohort, request)


def measurement_outcome(variable: Variable, values: Array) -> Outcome:
    """For an optional measurement. `values` are those that are known."""
    if len(values) and values.min() == values.max():
        raise DataError(f"The optional measurement '{variable.name}' is constant. Leave it out.")
    if variable.levels:
        return (Bernoulli if len(variable.levels) == 2 else Categorical)((variable,))
    return _for_scores(values, usual_bounds(""))((variable,))


def bounded_families() -> list[type[BoundedOutcome]]:
    return [kind for kind in FAMILIES if issubclass(kind, BoundedOutcome)]


def families_for_bounded(values: Array, bounds: tuple[float, float]) -> list[type[BoundedOutcome]]:
    """Those made for these scores: with a mass on each bound only if some score lies on one."""
    on_bound = bool(np.isin(values, bounds).any())
    return [kind for kind in bounded_families() if kind.holds_bounds == on_bound]


def possible_readings(cohort: Cohort, request: Request) -> list[type[Outcome]]:
    """As classes, as a score, or either. That which the request implies comes first."""
    name = request.column
    levels = cohort.levels(name, MOST_CLASSES)
    if cohort.kinds[name] == "category" or len(levels) == 2:
        return [ChanceOutcome]
    if len(levels) < 2:
        return [ChanceOutcome if _are_class_numbers(levels) else ScoreOutcome]
    if request.family is not None:
        as_classes = issubclass(family_named(request.family), ChanceOutcome)
    else:
        as_classes = request.event is not None or (
            _are_class_numbers(levels) and not request.bounds
        )
    return [ChanceOutcome, ScoreOutcome] if as_classes else [ScoreOutcome, ChanceOutcome]


def family_for_every_class(levels: tuple[str, ...]) -> str | None:
    """What must be named so that each level is a class of its own, whatever it looks like."""
    return None if len(levels) == 2 else Categorical.family


def family_without_bounds(cohort: Cohort, name: str) -> str | None:
    """What must be named so that a column is a score, though it has only a few whole values."""
    return Normal.family if _are_class_numbers(cohort.levels(name, MOST_CLASSES)) else None


def stray_classes(levels: tuple[str, ...]) -> list[str]:
    """Yes, No and Unknown are two classes and a gap more often than three classes."""
    for yes in levels:
        for no in levels:
            if yes != "1" and evident_event((yes, no)) == yes:
                is_a_grade = "none" in no.casefold()
                return [] if is_a_grade else [level for level in levels if level not in (yes, no)]
    return []


def _suitable(cohort: Cohort, request: Request) -> type[Outcome]:
    name = request.column
    if request.bounds is None:
        if request.event is not None:
            return Bernoulli
        levels = cohort.levels(name, MOST_CLASSES)
        _check_not_nearly_binary(cohort, name, levels)
        if request.categorical or cohort.kinds[name] == "category" or _are_class_numbers(levels):
            return _for_classes(name, levels)
    values = Variable(name).encode(cohort.frame[name])
    values = values[~np.isnan(values)]
    if request.bounds is not None:
        return _for_bounded(values, request.bounds)
    return _for_scores(values, usual_bounds(cohort.units.get(name, "")))


def _for_classes(name: str, levels: tuple[str, ...]) -> type[Outcome]:
    if len(levels) <= 2:
        return Bernoulli
    if strays := stray_classes(levels):
        raise DataError(
            f"'{name}' holds {quoted(strays)} beside a yes and a no. If that means a missing "
            f"value, read the file with missing={strays} (--missing {strays[0]}). If it is a "
            "class of its own, set family='categorical'."
        )
    return Categorical


def _for_scores(values: Array, usual: tuple[float, float]) -> type[Outcome]:
    """Scores that all lie within the usual bounds are taken to have them."""
    if len(values) and usual[0] <= values.min() and values.max() <= usual[1]:
        return _for_bounded(values, usual)
    return Normal


def _for_bounded(values: Array, bounds: tuple[float, float]) -> type[Outcome]:
    return OrderedBeta if np.isin(values, bounds).any() else Beta


def _are_class_numbers(levels: tuple[str, ...]) -> bool:
    are_whole = all("." not in level for level in levels)
    return len(levels) == 2 or (are_whole and 0 < len(levels) <= _MOST_NUMBERED_CLASSES)


def _check_not_nearly_binary(cohort: Cohort, name: str, levels: tuple[str, ...]) -> None:
    """A few other values among 0s and 1s would silently change the kind of model."""
    if len(levels) > 6 or not {"0", "1"} < set(levels):
        return
    others = [level for level in levels if level not in ("0", "1")]
    counts = cohort.frame[name].value_counts().rename(label)
    odd_rows = counts[others].sum()
    if odd_rows < min(FEWEST_EVENTS, counts.sum() / 20):
        raise DataError(
            f"'{name}' is 0 or 1, except for {quoted(others)} in {odd_rows} row(s). If that means "
            f"a missing value, read the file with missing={others} (--missing {others[0]}). If it "
            "is real, name the family."
        )
