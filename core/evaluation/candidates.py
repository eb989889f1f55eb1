"""The models that a comparison tries, each known by a key: a shape's name, or one of these."""

from ..study.sample import Sample
from ..study.settings import Settings
from ..terms.shapes import SHAPES

NO_MODEL = "no model"
JOINT = "joint"
"""The model with the optional measurements, asked without them."""
JOINT_KNOWN = "joint, measurements known"
_LABELS = {NO_MODEL: "No model", JOINT: "Joint", JOINT_KNOWN: "Joint, measurements known"}


def model_label(key: str) -> str:
    return SHAPES[key].label if key in SHAPES else _LABELS[key]


def model_words(key: str) -> str:
    """Within a sentence."""
    return f"the {model_label(key).lower()} model"


def candidates(sample: Sample, method: str = "laplace") -> list[str]:
    """Quickest first."""
    keys = sorted(SHAPES, key=lambda key: (key != "linear", key == "neural"))
    if sample.roles.optional:
        keys.append(JOINT)
    return [key for key in keys if method != "mle" or key not in ("auto", JOINT)]


def candidate_sample(sample: Sample, key: str) -> Sample:
    return sample if key == JOINT else sample.without_measurements()


def fitted_sample(sample: Sample, key: str, settings: Settings) -> Sample:
    """The rows that inform its fit."""
    sample = candidate_sample(sample, key)
    return sample.complete() if settings.method == "mle" else sample


def candidate_settings(settings: Settings, key: str) -> Settings:
    return settings.for_model(settings.model if key == JOINT else key)


def refit_settings(settings: Settings, key: str) -> Settings:
    """Those by which it is validated. Where they are equal, it is the same model."""
    return candidate_settings(settings, key).for_refits
