"""The sample sizes that Riley and others (2019) ask for, by criterion, as pmsampsize gives them.

`parameters` counts the candidates, and `r_squared` is above 0 and below 1.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, exp, log, log1p, pi, sqrt

from scipy.special import stdtrit

OVERALL_RATE = "Overall rate known within 5 points"
_SHRINKAGE = "Effects overstated by 10% or less"
_OPTIMISM = "Explained variation overstated by 0.05 or less"
_KEPT = 0.9
_MARGIN = 0.05
_Z = 1.96
_NOTIONAL = 10_000
"""pmsampsize finds the highest R² from the whole number of events among so many patients."""


def for_events(parameters: int, prevalence: float, r_squared: float) -> dict[str, int]:
    """Part II. `r_squared` is Cox and Snell's."""
    highest = 1 - exp(-2 * null_log_loss(prevalence))
    for_the_rate = ceil((_Z / _MARGIN) ** 2 * prevalence * (1 - prevalence))
    return _against_overfitting(parameters, r_squared, highest) | {OVERALL_RATE: for_the_rate}


def null_log_loss(prevalence: float) -> float:
    return -prevalence * log(prevalence) - (1 - prevalence) * log1p(-prevalence)


def for_times(
    parameters: int, r_squared: float, *, rate: float, horizon: float, mean_follow_up: float
) -> dict[str, int]:
    """Part II. The overall chance is 1 - exp(-rate × horizon), and var(rate) is rate / total time.

    Its interval is longer below than above, so the lower end sets the size.
    """
    events = ceil(rate * (mean_follow_up * _NOTIONAL)) / _NOTIONAL
    highest = 1 - exp(2 * events * (log(events) - 1))
    rate_margin = rate + log(exp(-rate * horizon) + _MARGIN) / horizon
    for_the_rate = ceil((_Z / rate_margin) ** 2 * rate / mean_follow_up)
    return _against_overfitting(parameters, r_squared, highest) | {OVERALL_RATE: for_the_rate}


def r_squared_of_concordance(concordance: float, event_share: float) -> float:
    """Cox and Snell's, through Royston's D."""
    above_guessing = max(concordance - 0.5, 0)
    d = 5.5 * above_guessing + 10.26 * above_guessing**3
    return 1 - (1 + pi / 8 * d**2) ** -event_share


def for_scores(
    parameters: int, r_squared: float, *, mean: float | None, deviation: float
) -> dict[str, int]:
    """Part I. With no `mean`, the criterion that is a share of it is left out."""

    def shrinks_little(patients: int) -> bool:
        """Copas's factor, 1 + (p - 2) / (n log(1 - apparent R²))."""
        unexplained = (1 - r_squared) * (patients - parameters - 1) / (patients - 1)
        return 1 + (parameters - 2) / (patients * log(unexplained)) >= _KEPT

    def half_width(patients: int) -> float:
        error = deviation * sqrt((1 - r_squared) / patients)
        return error * float(stdtrit(patients - parameters - 1, 0.975))

    needed = {
        _SHRINKAGE: _fewest(shrinks_little, parameters + 2),
        _OPTIMISM: ceil(1 + parameters * (1 - r_squared) / _MARGIN),
        "Residual spread known within 10%": 234 + parameters,
    }
    if mean:
        needed["Average known within 10%"] = _fewest(
            lambda patients: half_width(patients) <= 0.1 * abs(mean), parameters + 2
        )
    return needed


def _against_overfitting(parameters: int, r_squared: float, highest: float) -> dict[str, int]:
    def to_keep(share: float) -> int:
        """The size at which the expected shrinkage factor is this."""
        return ceil(parameters / ((share - 1) * log1p(-r_squared / share)))

    return {
        _SHRINKAGE: to_keep(_KEPT),
        _OPTIMISM: to_keep(r_squared / (r_squared + _MARGIN * highest)),
    }


def _fewest(is_enough: Callable[[int], bool], least: int) -> int:
    most = least
    while not is_enough(most):
        most *= 2
    return least + bisect_left(range(least, most), True, key=is_enough)
