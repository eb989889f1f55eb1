"""Outcomes drawn from a model, to set beside the real ones."""

import numpy as np
import pandas as pd

from ..arrays import Array, independent_rng, thinned
from ..cohort.table import Cohort
from ..inference.fitted import Fit
from ..inference.sample import Sample
from ..models.variables import Variable

_MOST_ROWS = 2500


def real_and_simulated(fit: Fit, sample: Sample) -> dict[str, Cohort]:
    """Some patients as they were, and as the model draws them from their predictors alone."""
    some, variables = thinned(len(sample.y), _MOST_ROWS), (*fit.variables, fit.outcome)
    real = np.vstack([sample.x[: len(fit.variables), some], sample.y[some]])
    hidden = real[:-1].copy()
    hidden[len(fit.roles.predictors) :] = np.nan
    drawn = fit.chain.simulate(hidden, fit.settings.seed)
    return {
        title: Cohort(
            pd.DataFrame({v.name: _column(v, row) for v, row in zip(variables, rows, strict=True)}),
            title,
            {v.name: "category" if v.levels else "number" for v in variables},
            {v.name: v.unit for v in variables},
            {},
        )
        for title, rows in (("Real", real), ("Simulated", drawn))
    }


def real_points(sample: Sample, names: list[str]) -> tuple[Array, Array, pd.Categorical]:
    """Some patients' places on two predictors, and their classes."""
    some, rng = thinned(len(sample.y), _MOST_ROWS // 4), independent_rng(0)
    y, places = sample.y[some], []
    for index in map(sample.roles.predictors.index, names):
        spread = 0.3 * bool(sample.variables[index].levels)
        places.append(sample.x[index, some] + rng.uniform(-spread, spread, len(y)))
    labels = [f"{sample.outcome.name}: {level}" for level in sample.outcome.levels]
    codes = y.astype(int) if labels else np.zeros(len(y), int)
    return places[0], places[1], pd.Categorical.from_codes(codes, labels or ["Patients"])


def _column(variable: Variable, values: Array) -> Array | pd.Categorical:
    if not variable.levels:
        return values
    return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), variable.levels)
