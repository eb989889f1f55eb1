"""Outcomes drawn from a model, to set beside the real ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array, independent_rng, thinned
from ..cohort.labels import Labels
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..exploration.curves import Curves
from ..outcomes.aalen_johansen import RiskSets
from ..posterior.fit import Fit
from ..sentences.voice import Voice
from ..study.sample import Sample

_MOST_ROWS = 2500
_JITTER = 0.3


def real_and_simulated(fit: Fit, sample: Sample) -> dict[str, Cohort]:
    """Some patients as they were, and as the model draws them from their predictors alone."""
    sample = sample.take(thinned(sample.size, _MOST_ROWS))
    inputs = len(fit.variables)
    variables = (*fit.variables, fit.outcome.variable)
    real = np.vstack([sample.x[:inputs], sample.y[0]])
    drawn = fit.joint.simulate(sample.x_without_measurements[:inputs], fit.settings.seed, sample.y)
    drawn = drawn[: len(variables)]
    return {
        "Real": _cohort("Real", variables, real, sample.cohort.labels),
        "Simulated": _cohort("Simulated", variables, drawn, sample.cohort.labels),
    }


def real_and_fitted_curves(fit: Fit, sample: Sample) -> tuple[Curves, Array, dict[str, Array]]:
    """In thirds by predicted chance: what happened, some times, and the model's average by each."""
    assert fit.support.follow_up
    sample = sample.take(thinned(sample.size, 4 * _MOST_ROWS))
    times = np.linspace(0, fit.support.follow_up.longest, 25)[1:]
    x = sample.x[: len(fit.variables)]
    chances = fit.joint.asking(times).answer(lambda said: said.fitted_value, x)[:, :, 0]
    risks = chances[np.abs(times - (fit.horizon or 0)).argmin()]
    thirds = np.searchsorted(np.quantile(risks, [1 / 3, 2 / 3]), risks)
    groups = {}
    fitted = {}
    for third in np.unique(thirds):
        name = f"{('Lower', 'Middle', 'Higher')[third]} chance"
        rows = thirds == third
        groups[name] = RiskSets.of(sample.y[1, rows], sample.y[0, rows], sample.weights[rows])
        fitted[name] = np.average(chances[:, rows], axis=1, weights=sample.weights[rows])
    curves = Curves.of(sample.cohort.take(sample.rows), sample.outcome)
    return replace(curves, groups=groups), times, fitted


def real_points(
    sample: Sample, names: list[str], voice: Voice
) -> tuple[Array, Array, pd.Categorical]:
    """Some patients' places on two predictors, and their outcomes where those are labels.

    Grades are split in two, at the cut that the voice speaks of.
    """
    sample = sample.take(thinned(sample.size, _MOST_ROWS // 4))
    rng = independent_rng(0)
    places = []
    for index in map(sample.roles.predictors.index, names):
        jitter = _JITTER if sample.variables[index].levels else 0
        places.append(sample.x[index] + rng.uniform(-jitter, jitter, sample.size))
    outcome = sample.outcome.variable
    labels = [f"{outcome.title}: {level}" for level in outcome.shown_levels()]
    codes = sample.y[0].astype(int) if labels else np.zeros(sample.size, int)
    if (scale := voice.grade_scale) and voice.focus in scale.cuts:
        cut = scale.cuts.index(voice.focus)
        codes = np.isin(outcome.spoken_levels, scale.grades[: cut + 1])[codes].astype(int)
        labels = ["Other grades", f"{outcome.title}: {scale.words[cut]}"]
    return places[0], places[1], pd.Categorical.from_codes(codes, labels or ["Patients"])


def _cohort(name: str, variables: Sequence[Variable], rows: Array, labels: Labels) -> Cohort:
    columns = {
        variable.name: _column(variable, row) for variable, row in zip(variables, rows, strict=True)
    }
    return Cohort(
        frame=pd.DataFrame(columns),
        name=name,
        kinds={
            variable.name: "category" if variable.levels else "number" for variable in variables
        },
        units={variable.name: variable.unit for variable in variables},
        labels=labels,
    )


def _column(variable: Variable, values: Array) -> Array | pd.Categorical:
    if not variable.levels:
        return values
    return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), variable.levels)
