"""Whether another cohort would give the same answer, by resampling the patients."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..cohort.names import counted
from ..errors import DataError
from ..posterior.fit import Fit
from ..progress import Progress, silent
from ..study.sample import Sample
from .folds import refit
from .surfaces import spoken_estimate


def resampled(
    fit: Fit,
    sample: Sample,
    patient: Mapping[str, Any],
    count: int = 50,
    progress: Progress = silent,
) -> Array:
    """One patient's spoken estimate (by refit and class) in cohorts redrawn patient by patient."""
    rng = np.random.default_rng(fit.settings.seed)
    x = fit.read(patient).x
    if not fit.roles.optional:
        sample = sample.without_measurements()
    estimates = []
    for done in range(count):
        progress(done / count, f"Refit {done + 1} of {count}")
        with suppress(DataError):
            joint = refit(_bootstrap(sample, rng), fit.settings.for_refits)
            estimates.append(spoken_estimate(fit, joint, x).value[:, 0, 0])
    if not estimates:
        raise DataError("No resampled cohort could be fitted. Use the default method.")
    return np.array(estimates)


def _bootstrap(sample: Sample, rng: np.random.Generator) -> Sample:
    """Patients drawn with replacement. Each copy of a patient is a new patient."""
    numbers = sample.patient_numbers
    patients = numbers.max() + 1
    copies = np.bincount(rng.integers(patients, size=patients), minlength=patients)[numbers]
    rows = np.repeat(np.arange(sample.size), copies)
    if sample.patients is None:
        return sample.take(rows)
    which_copy = np.arange(len(rows)) - np.repeat(copies.cumsum() - copies, copies)
    return replace(sample.take(rows), patients=numbers[rows] + which_copy * patients)


def spread_sentence(estimates: Array, tried: int) -> str:
    low, high = np.quantile(estimates, [0.05, 0.95])
    digits = ",.0f" if abs(high) >= 100 else ".3g"
    sentence = f"Nine in ten resampled cohorts give between {low:{digits}} and {high:{digits}}."
    failed = tried - len(estimates)
    return f"{sentence} {counted(failed, 'refit')} failed." if failed else sentence
