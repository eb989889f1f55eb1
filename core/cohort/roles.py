"""What each column is to a study."""

from dataclasses import dataclass
from typing import Literal, get_args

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
