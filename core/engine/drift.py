"""Whether each slope holds still along the outcome's drifts: over time, or from cut to cut.

With the data's score q and precision s along each of a drift's directions, as in `scales.py`,
Σ q² / s is χ² if there is no drift. For a model with no drifts that is the score test, which
Grambsch and Therneau's approximates.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from ..terms.priors import FLAT, DriftPriors
from ..terms.shapes import drifting_slopes
from .algebra import inverse
from .likelihood import Likelihood
from .model import Model
from .peak import Peak
from .scales import Evidence, Gaussian

_HELD = 1e7
"""The prior precision of a drift that the model does not have."""
_LEAST_PRECISION = 0.2
"""The data say nothing along a direction with less, as when all events come at two times."""


def drift_p_values(likelihood: Likelihood, peak: Peak) -> tuple[tuple[float | None, ...], ...]:
    """By linear predictor and predictor, with None where there is no test."""
    model = likelihood.model
    if not (model.outcome.drifts and peak.status.converged):
        return ()
    posterior = peak.gaussian
    if not model.formula.drifting:
        model, posterior = _with_drifts_held_at_zero(likelihood, peak)
    found = {
        place: _p_value(Evidence.about(block, posterior))
        for place, block in model.drift_blocks.items()
    }
    return tuple(
        tuple(found.get((row, predictor)) for predictor in range(len(model.formula.bases)))
        for row in range(model.outcome.linear_predictors)
    )


def _p_value(evidence: Evidence) -> float | None:
    is_seen = evidence.data_precisions > _LEAST_PRECISION
    statistic = (evidence.data_scores**2 / evidence.data_precisions)[is_seen].sum()
    return float(chdtrc(is_seen.sum(), statistic)) if is_seen.any() else None


def _with_drifts_held_at_zero(likelihood: Likelihood, peak: Peak) -> tuple[Model, Gaussian]:
    fitted = likelihood.model
    formula = fitted.formula
    drifting = drifting_slopes(formula.bases, DriftPriors(FLAT, FLAT))
    model = replace(fitted, formula=replace(formula, drifting=drifting))
    added = np.full(model.size - fitted.size, fitted.coefficient_count)
    theta = np.insert(peak.expansion.theta, added, 0)
    precision = np.insert(peak.prior_precision, added, _HELD)
    expansion = likelihood.for_model(model).expand(theta)
    covariance = inverse(expansion.information + np.diag(precision))
    mean = theta + covariance @ (expansion.score - precision * theta)
    return model, Gaussian(mean, covariance, precision)
