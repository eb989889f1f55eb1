"""Which kind of outcome suits a column, where the user has not named one."""

import numpy as np

from ..arrays import Array
from ..cohort.name_hints import evident_event
from ..cohort.names import label, quoted
from ..cohort.question import Answer, Question, means_missing
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from .bernoulli import Bernoulli, event_question
from .beta import Beta
from .bounded import BoundedOutcome, usual_bounds
from .categorical import Categorical
from .chance import MOST_CLASSES, ChanceOutcome
from .families import FAMILIES, family_named
from .normal import Normal
from .ordered_beta import OrderedBeta
from .outcome import FEWEST_EVENTS, Outcome, Request
from .survival.status import status_question
from .survival.time_to_event import TimeToEvent

COUNTED: type[Outcome] = Bernoulli
"""The kind of each patient's outcome, where a row counts events out of a total."""
_MOST_NUMBERED_CLASSES = 5


def outcome_columns(request: Request) -> tuple[str, ...]:
    """The names of the columns that the outcome will read."""
    return (_stated_kind(request) or Outcome).column_names(request)


def kind_of(cohort: Cohort, request: Request) -> type[Outcome]:
    return _stated_kind(request) or _suitable(cohort, request)


def _stated_kind(request: Request) -> type[Outcome] | None:
    if request.time is None:
        return None if request.family is None else family_named(request.family)
    if request.family not in (None, TimeToEvent.family) or request.bounds is not None:
        raise DataError(
            f"With '{request.time}' as its follow-up, '{request.column}' is a status, which has "
            "no other family and no bounds. Leave out one or the other."
        )
    return TimeToEvent


def read_outcome(cohort: Cohort, request: Request) -> Outcome:
    return kind_of(cohort, request).read(cohort, request)


def measurement_outcome(variable: Variable, values: Array) -> Outcome:
    """For an optional measurement. `values` are those that are known."""
    if len(values) and values.min() == values.max():
        raise DataError(f"The optional measurement '{variable.name}' is constant. Leave it out.")
    if variable.levels:
        return (Bernoulli if len(variable.levels) == 2 else Categorical)((variable,))
    return _for_scores(values, usual_bounds(""))((variable,))


def has_bounds(kind: type[Outcome]) -> bool:
    return issubclass(kind, BoundedOutcome)


def families_for_bounded(values: Array, bounds: tuple[float, float]) -> list[type[BoundedOutcome]]:
    """Those made for these scores: with a mass on each bound only if some score lies on one."""
    on_bound = bool(np.isin(values, bounds).any())
    bounded = (kind for kind in FAMILIES if issubclass(kind, BoundedOutcome))
    return [kind for kind in bounded if kind.holds_bounds == on_bound]


def possible_families(cohort: Cohort, name: str) -> list[type[Outcome]]:
    """Those that set-up offers for a column."""
    levels = cohort.levels(name, MOST_CLASSES)
    if len(levels) == 2:
        return [Bernoulli]
    is_number = cohort.kinds[name] == "number"
    alone = (kind for kind in FAMILIES if kind is not TimeToEvent)
    return [kind for kind in alone if (levels if issubclass(kind, ChanceOutcome) else is_number)]


def coding_question(cohort: Cohort, request: Request) -> Question | None:
    """What the outcome's values leave open, and the request does not settle."""
    name = request.column
    if request.time is not None:
        return status_question(cohort, request)
    if request.bounds is not None or request.event is not None:
        return None
    levels = cohort.levels(name, MOST_CLASSES)
    if len(levels) == 2 and request.family in (None, Bernoulli.family):
        return None if evident_event(levels) else event_question(name, levels)
    if request.family is not None:
        needs_one = request.family == Bernoulli.family and len(levels) > 2
        return event_question(name, levels) if needs_one else None
    if strays := _beside_0_and_1(cohort, name, levels):
        text = f"'{name}' is 0 or 1, except for {quoted(strays)} in a few rows."
    elif strays := _beside_yes_and_no(levels):
        text = f"'{name}' holds {quoted(strays)} beside a yes and a no."
    else:
        return None
    as_a_class = Answer("No, it is a class of its own", roles={"family": Categorical.family})
    answers = (means_missing(name, strays), as_a_class)
    return Question("class", name, f"{text} Does that mean a missing value?", answers)


def _suitable(cohort: Cohort, request: Request) -> type[Outcome]:
    name = request.column
    if request.bounds is None:
        if request.event is not None:
            return Bernoulli
        if question := coding_question(cohort, request):
            raise question.error()
        levels = cohort.levels(name, MOST_CLASSES)
        if request.categorical or cohort.kinds[name] == "category" or _are_class_numbers(levels):
            return Bernoulli if len(levels) <= 2 else Categorical
    values = Variable(name).encode(cohort.frame[name])
    values = values[~np.isnan(values)]
    if request.bounds is not None:
        return _for_bounded(values, request.bounds)
    return _for_scores(values, usual_bounds(cohort.units.get(name, "")))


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


def _beside_yes_and_no(levels: tuple[str, ...]) -> list[str]:
    """Yes, No and Unknown are two classes and a gap more often than three classes."""
    for yes in levels:
        for no in levels:
            if yes != "1" and evident_event((yes, no)) == yes:
                is_a_grade = "none" in no.casefold()
                return [] if is_a_grade else [level for level in levels if level not in (yes, no)]
    return []


def _beside_0_and_1(cohort: Cohort, name: str, levels: tuple[str, ...]) -> list[str]:
    """A few other values among 0s and 1s would silently change the kind of model."""
    if len(levels) > 6 or not {"0", "1"} < set(levels):
        return []
    others = [level for level in levels if level not in ("0", "1")]
    counts = cohort.frame[name].value_counts().rename(label)
    return others if counts[others].sum() < min(FEWEST_EVENTS, counts.sum() / 20) else []
