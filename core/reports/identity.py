"""What ties a scored list to the model, and the report, that it came from."""

import hashlib

from ..posterior.fit import Fit
from .tables import model_name


def model_code(fit: Fit) -> str:
    """It changes with the data or any coefficient, and not with saving or validating."""
    digest = hashlib.sha256(fit.source.digest.encode())
    for regression in fit.joint.regressions:
        digest.update(regression.theta.astype("<f4").tobytes())
    return digest.hexdigest()[:8].upper()


def identity(fit: Fit) -> str:
    source = fit.source
    name = (
        f"Model {model_code(fit)} of {fit.outcome.variable.title}: {model_name(fit)}, "
        f"from {source.name}"
    )
    if fit.recalibrations:
        name += f", {fit.recalibrations[-1].words}"
    return f"Demonstration only (fictional patients). {name}" if source.fictional else name
