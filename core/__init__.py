"""From a table of patients to a validated model and a sentence that a patient understands.

Names are imported on first use, so that the command line's help answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bounded.advice import compare_bounded as compare_bounded
    from .bounded.transforms import beta_prior_logit as beta_prior_logit
    from .bounded.transforms import clip as clip
    from .bounded.transforms import epsilon_logit as epsilon_logit
    from .bounded.transforms import estimate_beta_prior as estimate_beta_prior
    from .bounded.transforms import inverse_beta_prior_logit as inverse_beta_prior_logit
    from .bounded.transforms import inverse_epsilon_logit as inverse_epsilon_logit
    from .cohort.ihh import demonstration_cohort as demonstration_cohort
    from .cohort.ihh import simulate_cohort as simulate_cohort
    from .cohort.reader import read_cohort as read_cohort
    from .cohort.table import Cohort as Cohort
    from .consult.dose import lowest_dose as lowest_dose
    from .engine.classifiers import model_linear_classifier as model_linear_classifier
    from .engine.classifiers import model_nonlinear_classifier as model_nonlinear_classifier
    from .errors import DataError as DataError
    from .evaluation.analysis import compare as compare
    from .evaluation.external import validate_externally as validate_externally
    from .evaluation.recalibration import recalibrate as recalibrate
    from .evaluation.saved_study import open_study as open_study
    from .exploration.incidence import incidence as incidence
    from .posterior.fit import Fit as Fit
    from .posterior.fit import load as load
    from .posterior.fitting import fit as fit
    from .reports.calculator.page import calculator as calculator
    from .reports.handout import handout as handout
    from .reports.report import report as report
    from .reports.scoring import score as score

_HOMES = {
    "Cohort": ".cohort.table",
    "DataError": ".errors",
    "Fit": ".posterior.fit",
    "beta_prior_logit": ".bounded.transforms",
    "calculator": ".reports.calculator.page",
    "clip": ".bounded.transforms",
    "compare": ".evaluation.analysis",
    "compare_bounded": ".bounded.advice",
    "demonstration_cohort": ".cohort.ihh",
    "epsilon_logit": ".bounded.transforms",
    "estimate_beta_prior": ".bounded.transforms",
    "fit": ".posterior.fitting",
    "handout": ".reports.handout",
    "incidence": ".exploration.incidence",
    "inverse_beta_prior_logit": ".bounded.transforms",
    "inverse_epsilon_logit": ".bounded.transforms",
    "load": ".posterior.fit",
    "lowest_dose": ".consult.dose",
    "model_linear_classifier": ".engine.classifiers",
    "model_nonlinear_classifier": ".engine.classifiers",
    "open_study": ".evaluation.saved_study",
    "read_cohort": ".cohort.reader",
    "recalibrate": ".evaluation.recalibration",
    "report": ".reports.report",
    "score": ".reports.scoring",
    "simulate_cohort": ".cohort.ihh",
    "validate_externally": ".evaluation.external",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
