"""A model before and after recalibration, in words and as a table."""

import pandas as pd

from ..evaluation.external import External
from ..evaluation.recalibration import Recalibrated
from .tables import interval, scores

HELD_OUT = (
    "“After” is judged on held-out patients: each is predicted by a correction that was made "
    "without them. The simplest correction is taken, unless another clearly does better on them."
)


def verdicts(found: Recalibrated) -> list[str]:
    return [f"Before: {found.before.verdict}", f"After: {found.after.verdict}"]


def score_table(found: Recalibrated, focus: int | None = None) -> pd.DataFrame:
    """With 95% intervals. `focus` is the class whose calibration is given."""
    index = found.asked.outcome.usual_class if focus is None else focus
    columns = {"Before": _figures(found.before, index), "After": _figures(found.after, index)}
    return pd.DataFrame(columns).fillna("–").reset_index(names="Measure")


def _figures(result: External, index: int) -> dict[str, str]:
    calibration = result.calibrations[index]
    named = {
        "Calibration intercept (0 is ideal)": calibration.intercept,
        "Calibration slope (1 is ideal)": calibration.slope,
    }
    figures = {
        name: interval(score.value, score.lower, score.upper)
        for name, score in named.items()
        if score
    }
    return figures | scores(result.scores)
