"""What each column is to a study."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Literal, cast

from ..cohort.labels import Labels
from ..cohort.name_hints import evident_id, evident_treatment
from ..cohort.names import find_column, label, quoted
from ..cohort.numbers import known_unit
from ..cohort.options import by_column
from ..errors import DataError
from ..outcomes.outcome import Request

type Design = Literal["observational", "randomised", "case-control"]
DESIGNS: dict[Design, str] = {
    "observational": "By choice (observational)",
    "randomised": "At random (randomised trial)",
    "case-control": "Picked by outcome (case-control)",
}
MAY_BE_RULED_OUT = (
    "treatment",
    "patient_id",
    "id_within",
    "counts",
    "out_of",
    "weights",
    "time",
    "entry",
    "died_first",
    "censored",
    "order",
    "exposure",
)
TIME_UNITS = ("days", "weeks", "months", "years", "hours", "min")


def denied(keywords: Mapping[str, Any]) -> frozenset[str]:
    """Those that False rules out. To others, such as `good`, it is a value."""
    return frozenset(key for key in MAY_BE_RULED_OUT if keywords.get(key) is False)


@dataclass(frozen=True)
class Roles:
    """Only the outcome and one predictor are needed. The fields are keywords of `core.fit`."""

    outcome: str
    predictors: tuple[str, ...]
    event: str | float | None = None
    """The value of a two-valued outcome whose chance is modelled."""
    good: bool | None = None
    """Whether the event, or a higher score, is wanted. None when nobody has said."""
    bounds: tuple[float, float] | None = None
    family: str | None = None
    categorical: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """Measurements taken before treatment, and perhaps unknown for a new patient."""
    treatment: str | None = None
    control: str | float | None = None
    """The treatment's value to compare with."""
    baseline: str | None = None
    """The outcome as it was before treatment."""
    harm: str | None = None
    patient_id: str | None = None
    design: Design = "observational"
    phrase: str | None = None
    """How to say that patients have the event, such as "get pancreatitis"."""
    counts: str | None = None
    """The number of patients that a row stands for."""
    out_of: str | None = None
    """The number of patients in a row, of whom the outcome counts those with the event."""
    weights: str | None = None
    """Sampling weights."""
    time: str | None = None
    """How long each patient was followed. The outcome is then how that ended."""
    time_unit: str | None = None
    censored: tuple[str | float, ...] = ()
    """The outcome's values that mean no event yet."""
    horizon: float | None = None
    """The time that answers are for, unless another is asked."""
    order: tuple[str, ...] = ()
    """The outcome's grades, lowest first."""
    exposure: str | None = None
    """The time over which the outcome was counted."""
    site: str | None = None
    """The centre. It is among the predictors, as the treatment is."""
    id_within: tuple[str, ...] = ()
    """Columns that tell apart the patients who share an ID."""
    modifiers: tuple[str, ...] = ()
    """Predictors or measurements that are expected to change the treatment's effect."""
    after_treatment: tuple[str, ...] = ()
    """Columns that came after the treatment, and so are rightly not adjusted for."""
    labels: Labels = field(default_factory=Labels)
    ruled_out: frozenset[str] = frozenset()
    """The keywords that were given as False: no column has that role, however it looks."""

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any], columns: list[str]) -> Roles:
        ruled_out = denied(keywords)
        stated = {key: value for key, value in keywords.items() if key not in ruled_out}
        if stated.pop("entry", None) is not None:
            raise DataError("Delayed entry cannot be modelled. entry can only be False.")
        if stated.pop("died_first", None) is not None:
            raise DataError("died_first can only be False. Leave it out to see how deaths compete.")
        stated["labels"] = Labels.of(stated.get("labels"), columns)
        return cls(**stated, ruled_out=ruled_out).resolved(columns)

    @property
    def keywords(self) -> dict[str, Any]:
        stated = {role.name: getattr(self, role.name) for role in fields(self)}
        return stated | dict.fromkeys(sorted(stated.pop("ruled_out")), False)

    @property
    def about_rows(self) -> dict[str, str | None]:
        """The roles that say what a row is."""
        return {role: getattr(self, role) for role in ("patient_id", "counts", "out_of", "weights")}

    @property
    def columns(self) -> list[str]:
        """Every column that has a role."""
        names = (*self.modelled, *self.about_rows.values(), *self.id_within)
        return list(dict.fromkeys(filter(None, names)))

    def as_shown(self) -> Roles:
        """For roles that the user has seen: no column gets one later by its name."""
        absent = {role for role in ("treatment", "patient_id") if getattr(self, role) is None}
        design = self.design if self.treatment or self.design == "case-control" else "observational"
        return replace(self, ruled_out=self.ruled_out | absent, design=design)

    def has_settled(self, role: str) -> bool:
        return role in self.ruled_out or getattr(self, role, None) is not None

    @property
    def inputs(self) -> tuple[str, ...]:
        """The predictors, then the optional measurements."""
        return (*self.predictors, *self.optional)

    @property
    def plotted(self) -> tuple[str, ...]:
        """The predictors that a chart can run along: not the site, unless there is no other."""
        return tuple(name for name in self.predictors if name != self.site) or self.predictors

    @property
    def modelled(self) -> list[str]:
        """Every column that some model reads."""
        return [self.outcome, *self.inputs, *filter(None, [self.harm, self.time, self.exposure])]

    @property
    def outcome_request(self) -> Request:
        return Request(
            column=self.outcome,
            family=self.family,
            event=self.event,
            bounds=self.bounds,
            categorical=self.outcome in self.categorical,
            time=self.time,
            time_unit=self.time_unit,
            censored=self.censored,
            none_censored="censored" in self.ruled_out,
            order=self.order,
            unordered="order" in self.ruled_out or self.design == "case-control",
            case_control=self.design == "case-control",
            good=self.good,
            exposure=self.exposure,
        )

    def resolved(self, columns: list[str]) -> Roles:
        """With each column spelled as the data spell it, and those that a role implies added."""

        def one(name: str | None) -> str | None:
            return None if name is None else find_column(name, columns)

        def several(names: str | Iterable[str] | None) -> list[str]:
            listed = [names] if isinstance(names, str) else [] if names is None else names
            return list(dict.fromkeys(find_column(name, columns) for name in listed))

        outcome = find_column(self.outcome, columns)
        treatment = one(self.treatment)
        baseline = one(self.baseline)
        harm = one(self.harm)
        time = one(self.time)
        exposure = one(self.exposure)
        predictors = several(self.predictors)
        optional = several(self.optional)
        if treatment is not None and treatment not in predictors:
            predictors.append(treatment)
        site = one(self.site or None)
        if site is not None and site not in predictors:
            predictors.append(site)
        if baseline is not None and baseline not in predictors + optional:
            optional.append(baseline)
        modifiers = several(self.modifiers)
        predictors += [name for name in modifiers if name not in predictors + optional]
        after_treatment = several(self.after_treatment)
        used = [outcome, *predictors, *optional, *filter(None, [harm, time, exposure])]
        about_rows = {role: one(name) for role, name in self.about_rows.items()}
        # In a table of counts, an ID numbers the rows.
        if not self.has_settled("patient_id") and not (self.counts or self.out_of):
            about_rows["patient_id"] = evident_id(name for name in columns if name not in used)
        if not self.has_settled("treatment"):
            treatment = evident_treatment(name for name in predictors if name != site)
        _check_one_role_each(list(filter(None, [site, treatment])))
        _check_modifiers(modifiers, treatment, site)
        if both := [name for name in after_treatment if name in predictors + optional]:
            raise DataError(
                f"{quoted(both)} came after the treatment, so it cannot be adjusted for. "
                "Leave it out of the predictors."
            )
        if self.id_within is True:
            raise DataError(
                "id_within must name the columns that tell patients apart, or be False."
            )
        if self.id_within and about_rows["patient_id"] in (None, *several(self.id_within)):
            raise DataError("id_within needs the patient's ID, in another column.")
        _check_one_role_each([*used, *filter(None, about_rows.values())])
        if self.good not in (None, True, False):
            raise DataError(f"good is '{self.good}'. Give True or False.")
        has_unit_of_nothing = self.time_unit is not None and exposure is None
        if time is None and (
            self.horizon is not None or _values(self.censored) or has_unit_of_nothing
        ):
            raise DataError(
                "A horizon, a unit of time and a censored value need a column of follow-up.",
                "Name it with time=.",
            )
        return replace(
            self,
            outcome=outcome,
            predictors=tuple(predictors),
            optional=tuple(optional),
            categorical=tuple(several(self.categorical)),
            treatment=treatment,
            baseline=baseline,
            harm=harm,
            site=site,
            modifiers=tuple(modifiers),
            after_treatment=tuple(after_treatment),
            id_within=tuple(several(self.id_within)),
            time=time,
            exposure=exposure,
            order=_order(self.order),
            time_unit=_time_unit(self.time_unit),
            censored=_values(self.censored),
            horizon=_horizon(self.horizon),
            patient_id=about_rows["patient_id"],
            counts=about_rows["counts"],
            out_of=about_rows["out_of"],
            weights=about_rows["weights"],
            design=_design(self.design),
            bounds=_bounds(self.bounds),
        )


def _check_one_role_each(names: list[str]) -> None:
    if repeated := {name for name, count in Counter(names).items() if count > 1}:
        raise DataError(f"{quoted(sorted(repeated))} has two roles. Give each column only one.")


def _check_modifiers(modifiers: list[str], treatment: str | None, site: str | None) -> None:
    if modifiers and treatment is None:
        raise DataError(
            "A modifier changes the effect of a treatment, and there is none.",
            "Name its column with treatment=.",
        )
    if treatment in modifiers:
        raise DataError(f"'{treatment}' is the treatment, so it cannot be a modifier too.")
    if site in modifiers:
        raise DataError(
            f"'{site}' is the site, so it cannot be a modifier too. The automatic model already "
            "lets the treatment's effect differ by site."
        )


def _design(given: str) -> Design:
    design = str(given).replace("randomized", "randomised")
    if design not in DESIGNS:
        raise DataError(f"There is no design '{design}'. Choose {quoted(DESIGNS, 'or')}.")
    return cast(Design, design)


def _bounds(given: Iterable[float] | None) -> tuple[float, float] | None:
    if given is None:
        return None
    try:
        low, high = map(float, given)
    except (TypeError, ValueError) as error:
        raise DataError("bounds must be two numbers, such as (0, 100).") from error
    return low, high


def _values(given: str | float | Iterable[str | float] | None) -> tuple[str, ...]:
    return () if given is None else tuple(by_column(given)["*"])


def _order(given: Iterable[str | float] | None) -> tuple[str, ...]:
    if given is not None and (isinstance(given, str) or not isinstance(given, Iterable)):
        raise DataError("order must list the outcome's values, lowest first.")
    return () if given is None else tuple(map(label, given))


def _time_unit(given: str | None) -> str | None:
    unit = None if given is None else known_unit(str(given))
    if given is not None and unit not in TIME_UNITS:
        raise DataError(f"There is no unit of time '{given}'. Choose {quoted(TIME_UNITS, 'or')}.")
    return unit


def _horizon(given: float | None) -> float | None:
    if given is not None and not (isinstance(given, Real) and 0 < given < math.inf):
        raise DataError(f"The horizon is {given}. Give a number above 0, in the follow-up's unit.")
    return None if given is None else float(given)
