"""Which kind of outcome suits a column, where the user has not named one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array, skewness, thinned
from ..cohort.column import are_whole
from ..cohort.grades import evident_order
from ..cohort.name_hints import evident_event, names_a_count, names_a_score
from ..cohort.names import label, quoted
from ..cohort.question import Answer, Question, means_missing
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from .amount import Amount
from .bernoulli import Bernoulli, event_question
from .beta import Beta
from .bounded import BoundedOutcome, check_inside, is_a_sliver, usual_bounds
from .bounded_misfit import beta_misses_means, bounds_go_their_own_way
from .categorical import Categorical
from .chance import MOST_CLASSES
from .families import FAMILIES, family_named
from .misfit import Pilot, fits_as_a_count, misfit_of_normal
from .negative_binomial import NegativeBinomial
from .normal import Normal
from .ordered_beta import OrderedBeta
from .ordinal import MOST_GRADES, Ordinal, order_question
from .outcome import FEWEST_EVENTS, Outcome, Request
from .ruler import Ruler
from .scaling import Scaling
from .survival.status import status_question
from .survival.time_to_event import TimeToEvent

COUNTED: type[Outcome] = Bernoulli
"""The kind of each patient's outcome, where a row counts events out of a total."""
_MOST_NUMBERED_CLASSES = 5
_MOST_STEPS = 12
"""Of a scale that is taken as grades unasked, as the Glasgow Coma Scale's 3 to 15 are."""
_FEWEST_TO_TELL = 10
_FEWEST_INSIDE = 6
"""Different scores between the bounds. On fewer, as with 0, ½ and 1, a Beta has no scatter to fit,
and its certainty would hide what the bounds say."""
_NEAR_AN_END = 0.1
"""As a share of the scale."""
_MOST_ROWS = 20_000
type FindPilot = Callable[[], Pilot]


class Choice(NamedTuple):
    kind: type[Outcome]
    reason: str = ""
    """To follow "since". Empty if the user chose, or there was no choice."""

    @property
    def words(self) -> str:
        return f"is modelled as {self.kind.described_as}, since {self.reason}"


def outcome_columns(request: Request) -> tuple[str, ...]:
    """The names of the columns that the outcome will read."""
    return (_stated_kind(request) or Outcome).column_names(request)


def choose(cohort: Cohort, request: Request, find_pilot: FindPilot | None = None) -> Choice:
    """With no predictors, by the outcome's own values."""
    if kind := _stated_kind(request):
        is_implied = request.exposure and request.family is None
        return Choice(kind, f"it was counted over '{request.exposure}'" if is_implied else "")
    name = request.column
    if request.bounds is None:
        if request.event is not None:
            return Choice(Bernoulli)
        if question := coding_question(cohort, request):
            raise question.error()
        if request.categorical or holds_classes(cohort, name):
            return _for_classes(cohort.levels(name, MOST_CLASSES), request)
    values = Variable(name).encode(cohort.frame[name])
    values = values[~np.isnan(values)]
    find_pilot = find_pilot or partial(Pilot.of, [], np.zeros((0, len(values))), values, None)
    bounds = request.bounds or usual_bounds(cohort.units.get(name, ""))
    if request.bounds is not None and is_a_sliver(values, bounds):
        return Choice(Amount, "its values take up very little of the scale")
    if request.bounds is not None or _are_within(values, bounds):
        return _for_bounded(request, values, bounds, find_pilot)
    if len(values) < _FEWEST_TO_TELL:
        return Choice(Amount, "there are too few patients to tell its shape")
    return _for_numbers(cohort, request, values, find_pilot())


def read_outcome(cohort: Cohort, request: Request) -> Outcome:
    return choose(cohort, request).kind.read(cohort, request)


def _stated_kind(request: Request) -> type[Outcome] | None:
    """By name, or by a keyword that only one kind takes."""
    implied: dict[str, tuple[type[Outcome], object]] = {
        "a follow-up time": (TimeToEvent, request.time),
        "an exposure": (NegativeBinomial, request.exposure),
        "an order": (Ordinal, request.order),
    }
    given = {words: kind for words, (kind, value) in implied.items() if value}
    if not given:
        return None if request.family is None else family_named(request.family)
    words, kind = next(iter(given.items()))
    has_other_bounds = request.bounds is not None and kind is not Ordinal
    if len(given) > 1 or request.family not in (None, kind.family) or has_other_bounds:
        raise DataError(
            f"With {words}, '{request.column}' is modelled as “{kind.label}”, which has no other "
            "family and no bounds. Leave out one or the other."
        )
    return kind


def holds_classes(cohort: Cohort, name: str) -> bool:
    """Labels, or so few whole numbers that they may be codes."""
    return cohort.kinds[name] == "category" or _are_class_numbers(cohort.levels(name, MOST_CLASSES))


def _for_classes(levels: tuple[str, ...], request: Request) -> Choice:
    if len(levels) <= 2:
        return Choice(Bernoulli)
    if request.categorical or request.unordered:
        return Choice(Categorical)
    if order := evident_order(levels):
        return Choice(Ordinal, f"its values have an order: {', '.join(order)}")
    return Choice(Categorical, "no order of its values is evident")


def _for_numbers(cohort: Cohort, request: Request, values: Array, pilot: Pilot) -> Choice:
    """The textbook family whose support fits, unless the data deny it."""
    if len(pilot.y) < _FEWEST_TO_TELL or np.ptp(pilot.y) == 0:
        return Choice(Amount, "there are too few patients to tell its shape")
    levels = cohort.levels(request.column, _MOST_STEPS + 1)
    if Ruler.learn(pilot.y, None).are_wild(pilot.y).any() and not _is_evenly_spaced(levels):
        return Choice(Amount, "a value lies far beyond the rest")
    has_few = len(values) >= (2 if _is_evenly_spaced(levels) else 8) * len(levels) > 0
    title = cohort.title(request.column)
    some = values[thinned(len(values), _MOST_ROWS)]
    tails_off = values.max() > 10 and skewness(some) > 1 and not names_a_score(title)
    may_be_counts = not request.case_control and _may_be_counts(values)
    if may_be_counts and (names_a_count(title) or tails_off) and fits_as_a_count(pilot):
        return Choice(NegativeBinomial, "its whole numbers tail off upward as counts do")
    if has_few and len(levels) > 2 and not request.unordered:
        return Choice(
            Ordinal, f"it takes only {len(levels)} values, from {levels[0]} to {levels[-1]}"
        )
    if misfit := misfit_of_normal(pilot):
        return Choice(Amount, misfit)
    return Choice(Normal, "its values scatter evenly about the model, with one spread")


def _is_evenly_spaced(levels: tuple[str, ...]) -> bool:
    """As the steps of a short scale are, though some may be unused."""
    if len(levels) < 3:
        return False
    grades = np.array(levels, float)
    steps = (grades - grades[0]) / np.diff(grades).min()
    return bool(steps[-1] < _MOST_STEPS + 0.5 and np.allclose(steps, steps.round()))


def _may_be_counts(values: Array) -> bool:
    """A blood pressure is whole too, but never comes near 0; and a cost runs to thousands."""
    low, median = np.quantile(values[thinned(len(values), _MOST_ROWS)], [0.01, 0.5])
    comes_near_zero = bool(values.min() >= 0 and low <= max(median / 4, 1) and median <= 200)
    return comes_near_zero and are_whole(values)


def family_for_harm(cohort: Cohort, name: str, categorical: bool) -> str | None:
    """A side effect is told by class or as an average, and never at a cut."""
    levels = cohort.levels(name, _MOST_STEPS + 1)
    if categorical or holds_classes(cohort, name):
        return Categorical.family if len(levels) > 2 else None
    return Amount.family if levels else None


def measurement_outcome(variable: Variable, values: Array) -> Outcome:
    """For a column that a new patient may lack."""
    if variable.levels:
        return (Bernoulli if len(variable.levels) == 2 else Categorical)((variable,))
    low, high = values.min(), values.max()
    if np.isin(values, (low, high)).all():
        return Bernoulli((replace(variable, levels=("0", "1")),), Scaling(low, high - low or 1.0))
    bounds = usual_bounds("")
    if not _are_within(values, bounds):
        return Normal((variable,))
    if not np.isin(values, bounds).any():
        return Beta((variable,))
    return (Normal if _has_few_steps(values, bounds) else OrderedBeta)((variable,))


def takes_an_order(family: str | None) -> bool:
    return family in (None, Ordinal.family)


def takes_an_exposure(family: str | None) -> bool:
    return family in (None, NegativeBinomial.family)


def has_bounds(kind: type[Outcome]) -> bool:
    return issubclass(kind, BoundedOutcome | Amount)


def families_for_bounded(values: Array, bounds: tuple[float, float]) -> list[type[Outcome]]:
    """Those made for these scores: with a mass on each bound only if some score lies on one."""
    on_bound = bool(np.isin(values, bounds).any())
    bounded = (kind for kind in FAMILIES if issubclass(kind, BoundedOutcome))
    ordinal = Ordinal if 2 < len(np.unique(values)) <= MOST_GRADES else Amount
    return [*(kind for kind in bounded if kind.holds_bounds == on_bound), ordinal]


def possible_families(cohort: Cohort, name: str) -> list[type[Outcome]]:
    """Those that set-up offers for a column."""
    levels = cohort.levels(name, MOST_GRADES)
    if len(levels) == 2:
        return [Bernoulli]
    is_number = cohort.kinds[name] == "number"
    suits = dict.fromkeys((Bernoulli, Categorical), 0 < len(levels) <= MOST_CLASSES)
    suits_others: dict[type[Outcome], bool] = {Ordinal: bool(levels), TimeToEvent: False}
    return [kind for kind in FAMILIES if (suits | suits_others).get(kind, is_number)]


def coding_question(cohort: Cohort, request: Request) -> Question | None:
    """What the outcome's values leave open, and the request does not settle."""
    name = request.column
    if request.time is not None:
        return status_question(cohort, request)
    if request.bounds or request.event is not None or request.order or request.exposure:
        return None
    levels = cohort.levels(name, MOST_CLASSES)
    if len(levels) == 2 and request.family in (None, Bernoulli.family):
        return None if evident_event(levels) else event_question(name, levels)
    if request.family == Ordinal.family:
        return order_question(cohort, name)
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


def _are_within(values: Array, usual: tuple[float, float]) -> bool:
    """Scores that spread over the usual bounds, and no further, are taken to have them."""
    are_inside = len(values) and usual[0] <= values.min() and values.max() <= usual[1]
    return bool(are_inside) and not is_a_sliver(values, usual)


def _for_bounded(
    request: Request, values: Array, bounds: tuple[float, float], find_pilot: FindPilot
) -> Choice:
    check_inside(request.column, values, bounds)
    runs = "it runs from {:g} to {:g}".format(*bounds)
    reaches_a_bound = np.isin(values, bounds).any()
    if reaches_a_bound and _has_few_steps(values, bounds):
        has_grades = len(np.unique(values)) > 2 and not request.unordered
        return Choice(Ordinal if has_grades else Amount, f"{runs} in only a few steps")
    if reaches_a_bound and _keeps_to_one_end(values, bounds):
        return Choice(Amount, f"{runs}, and all its values lie near one end")
    pilot = find_pilot()
    if reaches_a_bound and bounds_go_their_own_way(pilot, bounds):
        return Choice(Amount, f"{runs}, and patients reach its ends in a pattern of their own")
    if beta_misses_means(pilot, bounds):
        return Choice(Amount, f"{runs}, but a Beta would miss its averages")
    return Choice(OrderedBeta if reaches_a_bound else Beta, runs)


def _has_few_steps(values: Array, bounds: tuple[float, float]) -> bool:
    """Patients share a step. Several values that mostly come once are a scatter."""
    between = values[~np.isin(values, bounds)]
    inside = len(np.unique(between))
    are_shared = inside == 1 or len(between) >= 2 * inside
    return 0 < inside < _FEWEST_INSIDE and are_shared and len(values) >= 2 * (inside + 2)


def _keeps_to_one_end(values: Array, bounds: tuple[float, float]) -> bool:
    """An ordered Beta leaves the far bound a small chance, which would swamp so small a mean."""
    is_near = np.ptp(values) < _NEAR_AN_END * (bounds[1] - bounds[0])
    return bool(is_near) and len(np.setdiff1d(values, bounds)) >= _FEWEST_INSIDE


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
