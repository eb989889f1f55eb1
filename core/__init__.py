"""From a table of patients to a validated model and a sentence that a patient understands.

Names are imported on first use, so that the command line's help answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .cohort.ihh import demonstration_cohort as demonstration_cohort
    from .cohort.ihh import simulate_cohort as simulate_cohort
    from .cohort.reader import read_cohort as read_cohort
    from .cohort.table import Cohort as Cohort
    from .errors import DataError as DataError
    from .inference.fitted import Fit as Fit
    from .inference.fitting import fit as fit
    from .inference.saving import load as load
    from .models.classifiers import model_linear_classifier as model_linear_classifier
    from .models.classifiers import model_nonlinear_classifier as model_nonlinear_classifier

_HOMES = {
    "Cohort": ".cohort.table",
    "DataError": ".errors",
    "Fit": ".inference.fitted",
    "demonstration_cohort": ".cohort.ihh",
    "fit": ".inference.fitting",
    "load": ".inference.saving",
    "model_linear_classifier": ".models.classifiers",
    "model_nonlinear_classifier": ".models.classifiers",
    "read_cohort": ".cohort.reader",
    "simulate_cohort": ".cohort.ihh",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
