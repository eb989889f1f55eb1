"""What each column is to a study."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

from ..cohort.name_hints import evident_id, evident_treatment
from ..cohort.names import find_column, quoted
from ..errors import DataError
from ..outcomes.outcome import Request

Design = Literal["observational", "randomised", "case-control"]
DESIGNS: tuple[Design, ...] = get_args(Design)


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

    @property
    def inputs(self) -> tuple[str, ...]:
        """The predictors, then the optional measurements."""
        return (*self.predictors, *self.optional)

    @property
    def modelled(self) -> list[str]:
        """Every column that some model reads."""
        return [self.outcome, *self.inputs, *filter(None, [self.harm])]

    @property
    def outcome_request(self) -> Request:
        return Request(
            column=self.outcome,
            family=self.family,
            event=self.event,
            bounds=self.bounds,
            categorical=self.outcome in self.categorical,
        )

    def resolved(self, columns: list[str]) -> "Roles":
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
        predictors = several(self.predictors)
        optional = several(self.optional)
        if treatment is not None and treatment not in predictors:
            predictors.append(treatment)
        if baseline is not None and baseline not in predictors + optional:
            optional.append(baseline)
        if not predictors:
            raise DataError("No predictor is named. Choose at least one column to predict from.")
        used = [outcome, *predictors, *optional, *filter(None, [harm])]
        patient_id = one(self.patient_id) or evident_id(c for c in columns if c not in used)
        _check_one_role_each([*used, *filter(None, [patient_id])])
        if self.good not in (None, True, False):
            raise DataError(f"good is '{self.good}'. Give True or False.")
        return replace(
            self,
            outcome=outcome,
            predictors=tuple(predictors),
            optional=tuple(optional),
            categorical=tuple(several(self.categorical)),
            treatment=treatment or evident_treatment(predictors),
            baseline=baseline,
            harm=harm,
            patient_id=patient_id,
            design=_design(self.design),
            bounds=_bounds(self.bounds),
        )


def _check_one_role_each(names: list[str]) -> None:
    if repeated := {name for name in names if names.count(name) > 1}:
        raise DataError(f"{quoted(sorted(repeated))} has two roles. Give each column only one.")


def _design(given: str) -> Design:
    design = given.replace("randomized", "randomised")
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
