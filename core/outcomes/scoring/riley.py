"""The sample sizes that Riley and others (2019) ask for, by criterion."""

import numpy as np

_SHRINKAGE = "Effects overstated by 10% or less"
_OPTIMISM = "Explained variation overstated by 0.05 or less"


def usable(r_squared: float) -> float:
    """The criteria have no answer at an R² of 0, or near 0.9."""
    return float(np.clip(r_squared, 0.01, 0.85))


def for_events(parameters: float, prevalence: float, r_squared: float) -> dict[str, int]:
    """Part II. `r_squared` is Cox and Snell's."""
    null_log_likelihood = prevalence * np.log(prevalence) + (1 - prevalence) * np.log1p(-prevalence)
    highest_r_squared = 1 - np.exp(2 * null_log_likelihood)
    kept = r_squared / (r_squared + 0.05 * highest_r_squared)
    for_the_rate = (1.96 / 0.05) ** 2 * prevalence * (1 - prevalence)
    return {
        _SHRINKAGE: _for_shrinkage(parameters, r_squared, kept=0.9),
        _OPTIMISM: _for_shrinkage(parameters, r_squared, kept=kept),
        "Overall rate known within 5 points": int(np.ceil(for_the_rate)),
    }


def for_scores(parameters: float, r_squared: float) -> dict[str, int]:
    """Part I, with the shrinkage criterion in its large-sample form."""
    return {
        _SHRINKAGE: _for_shrinkage(parameters, r_squared, kept=0.9),
        _OPTIMISM: int(np.ceil(1 + parameters * (1 - r_squared) / 0.05)),
        "Residual spread known within 10%": int(np.ceil(234 + parameters)),
    }


def _for_shrinkage(parameters: float, r_squared: float, kept: float) -> int:
    """The size at which the expected shrinkage factor is `kept`."""
    return int(np.ceil(parameters / ((kept - 1) * np.log(1 - r_squared / kept))))
