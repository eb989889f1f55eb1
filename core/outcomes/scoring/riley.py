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
    return _for_chances(parameters, r_squared, highest_r_squared, prevalence * (1 - prevalence))


def _for_chances(
    parameters: float, r_squared: float, highest_r_squared: float, variance_of_one: float
) -> dict[str, int]:
    kept = r_squared / (r_squared + 0.05 * highest_r_squared)
    for_the_rate = (1.96 / 0.05) ** 2 * variance_of_one
    return {
        _SHRINKAGE: _for_shrinkage(parameters, r_squared, kept=0.9),
        _OPTIMISM: _for_shrinkage(parameters, r_squared, kept=kept),
        "Overall rate known within 5 points": int(np.ceil(for_the_rate)),
    }


def for_times(
    parameters: float, event_share: float, concordance: float, variance_of_one: float
) -> dict[str, int]:
    """Part II. Cox and Snell's R² comes from the concordance, through Royston's D.

    `variance_of_one` is that of the overall chance by the horizon, times the patients behind it.
    """
    above_guessing = max(concordance - 0.5, 0)
    d = 5.5 * above_guessing + 10.26 * above_guessing**3
    r_squared = usable(1 - (1 + np.pi / 8 * d**2) ** -event_share)
    highest_r_squared = 1 - np.exp(2 * event_share * (np.log(event_share) - 1))
    return _for_chances(parameters, r_squared, highest_r_squared, variance_of_one)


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
