"""Cross-validation: every prediction comes from a model that never saw that patient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices
from ..errors import DataError
from ..inference.belief import Belief
from ..inference.fitting import fit_chain
from ..inference.sample import Sample
from ..inference.settings import Settings
from ..progress import Progress, silent

RANGE_LEVEL = 0.8


@dataclass(frozen=True)
class HeldOut:
    """By class and row; NaN for the rows of a fold that failed."""

    estimate: Array
    lower: Array
    upper: Array
    low: Array
    high: Array
    """With `low`, the range that should hold `RANGE_LEVEL` of scores. NaN for classes."""
    failures: tuple[str, ...] = ()


def assign_folds(sample: Sample, count: int | None = None, seed: int = 0) -> Indices:
    """Each row's fold. Patients are dealt out whole, in order of outcome, so folds are alike."""
    patient = np.arange(len(sample.y)) if sample.patients is None else sample.patients
    outcome = np.bincount(patient, sample.weights * sample.y)
    if count is None:
        count = min(
            len(outcome), 10 if len(patient) <= 20_000 else 5 if len(patient) <= 200_000 else 3
        )
    if not 2 <= count <= len(outcome):
        raise DataError(f"folds is {count}. Give a number from 2 to {len(outcome):,}.")
    order = np.lexsort([np.random.default_rng(seed).uniform(size=len(outcome)), outcome])
    folds = np.empty(len(outcome), np.intp)
    folds[order] = np.arange(len(outcome)) % count
    return folds[patient]


def summary(belief: Belief) -> Array:
    """The first five fields of `HeldOut`."""
    interval = belief.interval()
    ends = (
        np.full_like(interval[:2], np.nan)
        if belief.response.classes
        else belief.outcome_range(RANGE_LEVEL)
    )
    return np.concatenate([interval, ends])


def predictor(training: Sample, settings: Settings) -> Callable[[Array], Array]:
    """Fit a model, and return the function from `x` to its `summary`."""
    chain = fit_chain(training, settings)
    if not chain.converged:
        raise DataError("The fit did not converge.")
    return lambda x: chain.summarise(summary, x)[..., 0]


def cross_validate(
    sample: Sample,
    settings: Settings,
    folds: Indices,
    progress: Progress = silent,
    learn: Callable[[Sample, Settings], Callable[[Array], Array]] = predictor,
) -> list[HeldOut]:
    """Predictions from the predictors alone and, for a joint model, with the measurements too."""
    hidden = sample.x.copy()
    hidden[len(sample.roles.predictors) :] = np.nan
    views = [hidden, sample.x] if sample.roles.optional else [sample.x]
    results, failures = np.full((len(views), 5, *sample.observed.shape), np.nan), []
    count = int(folds.max()) + 1
    for fold in range(count):
        progress(fold / count, f"fold {fold + 1} of {count}")
        try:
            predict = learn(sample.take(np.flatnonzero(folds != fold)), settings)
        except DataError as error:
            failures.append(f"Fold {fold + 1}: {error}")
            continue
        for result, x in zip(results, views, strict=True):
            result[..., folds == fold] = predict(x[:, folds == fold])
    return [HeldOut(*result, failures=tuple(failures)) for result in results]  # type: ignore[misc]


def no_model(sample: Sample, folds: Indices) -> HeldOut:
    """Giving every patient the other folds' average."""
    seen = sample.observed
    result = np.full((5, *seen.shape), np.nan)
    for fold in range(folds.max() + 1):
        rest = folds != fold
        result[:3, :, ~rest] = np.average(seen[:, rest], axis=1, weights=sample.weights[rest])[
            :, None
        ]
        if not sample.response.classes:
            ends = np.quantile(sample.y[rest], [0.5 - RANGE_LEVEL / 2, 0.5 + RANGE_LEVEL / 2])
            result[3:, :, ~rest] = ends[:, None, None]
    return HeldOut(*result)
