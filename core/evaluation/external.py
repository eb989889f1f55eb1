"""A model against patients that it was not fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort.name_hints import evident_id
from ..cohort.table import Cohort
from ..errors import DataError
from ..inference.fitted import Fit, Score
from ..inference.patients import find_variable
from ..inference.sample import as_means, number_patients
from ..inference.support import OUTSIDE
from .calibration import Calibration, calibrate
from .folds import HeldOut, summary
from .scores import Judged

_FEWEST = 10


@dataclass(frozen=True)
class External:
    rows: int
    scores: tuple[Score, ...]
    calibrations: list[Calibration]
    """One for each of the model's means."""
    differences: pd.DataFrame
    """Each variable's mean (or each category's share) here and in the model's cohort."""


def has_outcomes(fit: Fit, patients: Cohort) -> bool:
    name = find_variable(fit.outcome, list(patients.kinds))
    return name is not None and patients.kinds[name] != "empty"


def validate_externally(fit: Fit, patients: Cohort) -> External:
    """On the rows that have an outcome and are given a number."""
    name = find_variable(fit.outcome, list(patients.kinds))
    if name is None:
        raise DataError(f"These patients have no '{fit.outcome.name}' to check the model against.")
    patients.check([name])
    y, read = fit.outcome.encode(patients.frame[name]), fit.read(patients)
    if (strange := np.isnan(y) & patients.frame[name].notna().to_numpy()).any():
        raise DataError(
            f"'{name}' holds '{patients.frame[name][strange].iloc[0]}', which the model's outcome "
            "never does. Code it as the model's cohort did."
        )
    rows = np.flatnonzero(
        ~np.isnan(y) & read.usable & (fit.support.assess(read.x).verdicts != OUTSIDE)
    )
    if len(rows) < _FEWEST or np.ptp(y[rows]) == 0:
        raise DataError(
            f"To check the model, at least {_FEWEST} scored patients need "
            "outcomes, and not all the same."
        )
    held = HeldOut(*fit.chain.summarise(summary, read.x[:, rows])[..., 0])
    seen, ids = (
        as_means(y[rows], fit.response),
        number_patients(patients, evident_id(patients.kinds), rows),
    )
    judged = Judged.of(held, seen, bool(fit.response.classes), ids)
    calibrations = [calibrate(judged.one_class(index)) for index in range(len(seen))]
    return External(
        len(rows), judged.scores(), calibrations, _differences(fit, read.x[:, read.usable], seen)
    )


def _differences(fit: Fit, x: np.ndarray, seen: np.ndarray) -> pd.DataFrame:
    lines = []
    for variable, axis, row in zip(fit.variables, fit.support.axes, x, strict=True):
        if len(known := row[~np.isnan(row)]) and variable.levels:
            shares = zip(variable.levels, axis.means, strict=True)
            lines += [
                (f"{variable.name}: {level} (share)", share, (known == code).mean(), np.nan)
                for code, (level, share) in enumerate(shares)
            ]
        elif len(known):
            lines.append(
                (
                    f"{variable.name} (mean)",
                    axis.means[0],
                    known.mean(),
                    (known.mean() - axis.means[0]) / axis.scale,
                )
            )
    then = np.average(fit.support.outcomes, axis=1, weights=fit.support.counts)
    names = fit.classes or fit.outcome.levels[1:] or ("mean",)
    lines += [
        (f"{fit.outcome.name}: {name}", old, new.mean(), np.nan)
        for name, old, new in zip(names, then, seen, strict=True)
    ]
    return pd.DataFrame(
        lines,
        columns=[
            "Characteristic",
            "Model's cohort",
            "These patients",
            "Difference in standard deviations",
        ],
    )
